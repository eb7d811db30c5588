"""Where the errors come from: their drift with each input, and the bias of each study."""

from collections.abc import Iterator, Sequence

import numpy as np

from eqsmith.export import account
from eqsmith.export.figures import marks
from eqsmith.export.figures.accuracy import heading
from eqsmith.export.figures.canvas import Canvas, Chart
from eqsmith.export.figures.style import BLUE, RED
from eqsmith.export.figures.view import Labels, Predictions, Sample, sheets, shortened
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.record import Record

_MOST_INPUTS = 12
_MOST_STUDIES = 25


def own_trends(sample: Sample, labels: Labels) -> Iterator[Chart]:
    drifting = sorted(sample.record.shown.trends, key=lambda trend: -abs(trend.correlation))
    first = [trend.input for trend in drifting if trend.significant]
    yield from trends("trends", sample, sample.judged, labels, sample.record.formula, first)


def trends(
    stem: str, sample: Sample, model: Predictions, labels: Labels, formula: Formula, first: Sequence[str] = ()
) -> Iterator[Chart]:
    """A panel for each input: those named `first`, those that the formula uses, and then the others."""
    candidates = dict.fromkeys([*first, *(variable.name for variable in formula.used_inputs), *sample.columns])
    numeric = [name for name in candidates if name in sample.values and sample.values[name].dtype.kind == "f"]
    varying = [name for name in numeric if np.ptp(sample.values[name]) > 0]
    errors = sample.errors(model)
    window = marks.window_of(errors, sample.perfect)
    shown, note = sample.thinned()
    if len(varying) > _MOST_INPUTS:
        note += f" The figures show {_MOST_INPUTS} of the {len(varying)} inputs."
    for name, inputs in sheets(stem, varying[:_MOST_INPUTS]):
        canvas = Canvas.grid(len(inputs))
        for place, column in enumerate(inputs):
            x = sample.values[column]
            axes = canvas.panel(labels.axis(column), "" if place % 2 else sample.error_label(labels))
            marks.suit_scale(axes.xaxis, x, 4)
            marks.dots_within(axes, x[shown], errors[shown], window, size=2)
            marks.guide(axes, y=sample.perfect)
            axes.plot(*_running_median(x, errors), color=RED)
        canvas.key("Running median", color=RED)
        caption = "A sloping line shows an effect that the formula misses." + note
        yield Chart(name, "Error against each input", caption, canvas, heading(sample, model))


def studies(record: Record, sample: Sample | None, labels: Labels) -> Iterator[Chart]:
    largest = sorted(record.shown.biases, key=lambda bias: -bias.n)[:_MOST_STUDIES]
    largest.sort(key=lambda bias: bias.mean or 0)
    means = np.array([bias.mean for bias in largest], dtype=float)
    named = None if sample is None or sample.tests.studies is None else sample.tests.studies[sample.positions]
    if len(largest) < 2 or (named is None and np.isnan(means).all()):
        return
    names = [f"{shortened(bias.study, 95)} ({bias.n:,})" for bias in largest]
    canvas, axes = Canvas.rows(names, sample.error_label(labels) if sample else "Test/predicted", pitch=10.5)
    perfect = sample.perfect if sample else 1.0
    window = marks.window_of(means, perfect)
    if sample and named is not None:
        errors = sample.errors(sample.judged)
        groups = [errors[named == bias.study] for bias in largest]
        window = marks.window_of(np.concatenate(groups), *window)
        rows = np.repeat(np.arange(len(groups), dtype=float), list(map(len, groups)))
        marks.dots(axes, np.clip(np.concatenate(groups), *window), rows, size=2.4)
        canvas.dot_key("Test", BLUE)
    if not np.isnan(means).all():
        axes.plot(np.clip(means, *window), range(len(means)), "D", color=RED, markersize=3)
        canvas.dot_key("Mean of the study", RED, "D")
    axes.set_xlim(window)
    marks.guide(axes, x=perfect)
    which = f"The {len(largest)} largest studies" if len(largest) < len(record.shown.biases) else "Each study"
    yield Chart(
        "error-by-study",
        "Error by study",
        f"{which}, with the number of tests.",
        canvas,
        account.headline_label(record),
    )


def _running_median(x: Floats, y: Floats) -> tuple[list[float], list[float]]:
    """The medians of up to eight groups of about equal size. Equal values of x stay in one group."""
    x, y = x[np.isfinite(y)], y[np.isfinite(y)]
    if len(x) < 20:
        return [], []
    edges = np.quantile(x, np.linspace(0, 1, min(8, len(x) // 10) + 1)[1:-1])
    codes = np.searchsorted(edges, x)
    groups = [codes == code for code in np.unique(codes)]
    return [float(np.median(x[group])) for group in groups], [float(np.median(y[group])) for group in groups]
