"""The teacher's sweeps and response surface, with the formula drawn over them."""

from collections.abc import Iterator, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from eqsmith.export.figures import marks
from eqsmith.export.figures.canvas import Canvas, Chart
from eqsmith.export.figures.style import BLUE, GREY, INK, ORANGE, SHADE
from eqsmith.export.figures.view import Labels, sheets
from eqsmith.export.formats import number, rounded, share
from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.expression import names_in
from eqsmith.formulas.formula import Formula, with_features
from eqsmith.formulas.insight import INTERVAL_LEVEL, Surface, Sweep

_MOST_SWEEPS = 12
_HEIGHTS = LinearSegmentedColormap.from_list("heights", ["#fdf6e3", "#f6c676", "#e07b2a"])


def sweeps(found: tuple[Sweep, ...], formula: Formula, labels: Labels, heading: str) -> Iterator[Chart]:
    used = {variable.name for variable in formula.used_inputs}
    chosen = sorted(found, key=lambda sweep: sweep.input not in used)[:_MOST_SWEEPS]
    for name, shown in sheets("sweeps", chosen):
        canvas = Canvas.grid(len(shown))
        for place, sweep in enumerate(shown):
            _sweep(
                canvas.panel(labels.axis(sweep.input), "" if place % 2 else labels.axis(labels.target)), sweep, formula
            )
        canvas.key("Formula", color=BLUE)
        canvas.key("Teacher", color=ORANGE)
        canvas.key("Untested", color=SHADE, linewidth=7)
        if any(sweep.lower for sweep in shown):
            canvas.key(f"{share(INTERVAL_LEVEL)} interval", color=ORANGE, alpha=0.25, linewidth=7)
        held = {name: value for sweep in found for name, value in sweep.held.items()}
        caption = "One input varies at a time." + _held(held, formula)
        caption += f" The figures show {len(chosen)} of the {len(found)} inputs." * (len(chosen) < len(found))
        yield Chart(name, "Sweeps", caption, canvas, heading)


def surface(found: Surface, formula: Formula, labels: Labels, heading: str) -> Iterator[Chart]:
    x, y = np.meshgrid(found.x_values, found.y_values)
    teacher = np.array(found.teacher, dtype=float)
    if min(x.shape) < 2 or not np.isfinite(teacher).any():
        return
    canvas = Canvas(200)
    axes = canvas.panel(labels.axis(found.x), labels.axis(found.y))
    axes.locator_params(nbins=4)
    low, high = np.nanmin(teacher), np.nanmax(teacher)
    if marks.is_wide(teacher):
        levels = [rounded(0.95 * low, 2), *marks.round_values(1.2 * low, high / 1.2, 8), rounded(1.05 * high, 2)]
    else:
        levels = list(MaxNLocator(8, steps=(1, 2, 2.5, 5, 10)).tick_values(low, high))
    filled = axes.contourf(x, y, teacher, levels, colors=_HEIGHTS(np.linspace(0, 1, len(levels) - 1)))
    canvas.colour_bar(filled, labels.axis(labels.target))
    own = _formula_at(formula, {**found.held, found.x: x, found.y: y}, x.shape)
    if crossed := [level for level in levels if (own < level).any() and (own > level).any()]:
        lines = axes.contour(x, y, own, crossed, colors=BLUE, linewidths=0.9, linestyles="solid")
        axes.clabel(lines, fmt=lambda level: marks.minus(number(level)), fontsize=6.5, colors=INK)
    untested = 1.0 - np.array(found.tested)
    if untested.any():
        axes.contourf(x, y, untested, [0.5, 1.5], colors=GREY, alpha=0.3)
    canvas.key("Teacher", color="#f6c676", linewidth=7)
    canvas.key("Formula", color=BLUE)
    canvas.key("Untested", color=GREY, alpha=0.3, linewidth=7)
    caption = "Where they agree, the formula's lines follow the edges of the teacher's colours."
    yield Chart("response-surface", "Response surface", caption + _held(found.held, formula), canvas, heading)


def _sweep(axes: Axes, sweep: Sweep, formula: Formula) -> None:
    x, teacher = np.array(sweep.values), np.array(sweep.teacher, dtype=float)
    own = _formula_at(formula, {**sweep.held, sweep.input: x}, x.shape)
    # Each point shades the stretch that is nearest to it.
    edges = np.concatenate([x[:1], (x[1:] + x[:-1]) / 2, x[-1:]])
    runs = np.flatnonzero(np.diff(~np.array([True, *sweep.tested, True]))).reshape(-1, 2)
    for start, end in runs:
        axes.axvspan(edges[start], edges[end], color=SHADE, linewidth=0)
    band = np.array([sweep.lower, sweep.upper], dtype=float)
    if sweep.lower:
        axes.fill_between(x, *band, color=ORANGE, alpha=0.25, linewidth=0)
    axes.plot(x, teacher, color=ORANGE)
    axes.plot(x, own, color=BLUE)
    axes.margins(x=0)
    # From zero, so that a slight effect looks slight.
    axes.set_ylim(marks.window_of(np.concatenate([teacher, own, band.ravel()]), 0, *teacher[np.isfinite(teacher)]))
    if not (np.concatenate([teacher, own]) < 0).any():
        axes.set_ylim(bottom=0)


def _formula_at(formula: Formula, inputs: Mapping[str, ArrayLike], shape: tuple[int, ...]) -> Floats:
    """With each category's coefficient at 1, as the teacher knows no text input."""
    values = with_features(inputs, formula.features) | {lookup.name: np.ones(()) for lookup in formula.lookups}
    complete = all(name in values for name in names_in(formula.expression))
    return np.broadcast_to(evaluate(formula.expression, values) if complete else np.nan, shape)


def _held(held: Mapping[str, float], formula: Formula) -> str:
    parts = [f"{name} = {number(value)}" for name, value in held.items()][: 2 * _MOST_SWEEPS]
    parts += [f"{lookup.name} = 1" for lookup in formula.lookups]
    return f" Held: {', '.join(parts)}{', …' * (len(held) > 2 * _MOST_SWEEPS)}." if parts else ""
