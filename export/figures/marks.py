"""Scales and marks that several figures use."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from eqsmith.export.figures.panel import Panel, fix_ticks
from eqsmith.export.figures.style import BLUE, GREY, INK, ORANGE, PALE, RED
from eqsmith.export.formats import number
from eqsmith.formulas.evaluator import Floats

Window = tuple[float, float]
LOW_TO_HIGH = LinearSegmentedColormap.from_list("low to high", [BLUE, "#b9bcc4", RED], N=9)
_LAYERS = 4
_WIDE_SPAN = 25


def minus(text: str) -> str:
    return text.replace("-", "−")


def dots(axes: Axes, x: Floats, y: Floats, colour: Any = BLUE, *, size: float = 3.0, layers: int = _LAYERS) -> None:
    """Points as strokes of no length: a tenth of the bytes of markers. The layers darken where they overlap."""
    if len(x) > 1500:
        size *= 0.7
    alpha = 0.45 if layers > 1 and len(x) > 60 else 0.85
    for layer in range(min(layers, len(x))):
        own_x, own_y = (np.asarray(values[layer::layers], dtype=float) for values in (x, y))
        path = (np.column_stack([own, own, np.full(len(own), np.nan)]).ravel() for own in (own_x, own_y))
        axes.plot(*path, color=colour, linewidth=size, alpha=alpha, solid_capstyle="round", clip_on=False)


def coloured_dots(axes: Axes, x: Floats, y: Floats, shades: Floats, size: float = 2.6) -> None:
    """`shades` run from 0 to 1; NaN is grey. The extremes are drawn last."""
    levels = np.minimum(shades * LOW_TO_HIGH.N, LOW_TO_HIGH.N - 1) // 1
    dots(axes, x[np.isnan(levels)], y[np.isnan(levels)], GREY, size=size, layers=1)
    for level in sorted(range(LOW_TO_HIGH.N), key=lambda level: abs(level - LOW_TO_HIGH.N // 2)):
        dots(axes, x[levels == level], y[levels == level], LOW_TO_HIGH(level), size=size, layers=1)


def shades_of(values: Floats) -> Floats:
    """From 0 at the 5th percentile to 1 at the 95th."""
    low, high = np.nanquantile(values, [0.05, 0.95])
    if low == high:
        low, high = np.nanmin(values), np.nanmax(values)
    return np.clip((values - low) / (high - low), 0, 1) if low < high else np.full(len(values), 0.5)


def dots_within(axes: Axes, x: Floats, y: Floats, window: Window, size: float = 3.0) -> None:
    """Points in a vertical window. One beyond it shows as a triangle on the edge, so that none is hidden."""
    low, high = window
    inside = (y >= low) & (y <= high)
    dots(axes, x[inside], y[inside], size=size)
    for beyond, edge, marker in ((y < low, low, "v"), (y > high, high, "^")):
        if beyond.any():
            edges = np.full(beyond.sum(), edge)
            axes.plot(x[beyond], edges, marker, color=ORANGE, markersize=size + 0.5, clip_on=False)
    axes.set_ylim(low, high)


def boxes(axes: Axes, groups: Sequence[Floats]) -> None:
    """A box plot in each row: quartiles, the median, whiskers to 1.5 box lengths and dots beyond."""
    whiskers, outlines, medians, outliers = [], [], [], [np.empty((2, 0))]
    for row, group in enumerate(groups):
        values = group[np.isfinite(group)]
        if not len(values):
            continue
        first, median, third = np.quantile(values, [0.25, 0.5, 0.75])
        near = (values >= first - 1.5 * (third - first)) & (values <= third + 1.5 * (third - first))
        top, bottom = row - 0.3, row + 0.3
        whiskers.append([(values[near].min(), row), (values[near].max(), row)])
        outlines.append([(first, top), (third, top), (third, bottom), (first, bottom)])
        medians.append([(median, top), (median, bottom)])
        far = np.unique(values[~near])
        outliers.append(np.array([far, np.full(len(far), row)]))
    axes.add_collection(LineCollection(whiskers, colors=GREY, linewidths=0.7, zorder=0.5))
    axes.add_collection(PolyCollection(outlines, facecolors=PALE, edgecolors=BLUE, linewidths=0.6))
    axes.add_collection(LineCollection(medians, colors=INK))
    x, y = np.hstack(outliers)
    dots(axes, x, y, GREY, size=2, layers=1)


def histogram(axes: Axes, counts: NDArray[Any], edges: Floats) -> None:
    axes.fill(np.repeat(edges, 2), [0, *np.repeat(counts, 2), 0], facecolor=PALE, edgecolor=BLUE, linewidth=0.6)
    axes.set_ylim(0, 1.08 * max(counts.max(), 1))


def guide(axes: Axes, *, x: float | None = None, y: float | None = None, dashed: bool = False) -> None:
    """A thin line across the panel."""
    style: dict[str, Any] = {"color": INK, "linewidth": 0.6, "linestyle": "--" if dashed else "-"}
    if x is not None:
        axes.axvline(x, **style)
    if y is not None:
        axes.axhline(y, **style)


def window_of(values: Floats, *include: float) -> Window:
    """A range that holds `include` and all values but wild ones, with a margin."""
    known = values[np.isfinite(values)]
    if len(known):
        low, high = np.quantile(known, [0.05, 0.95], method="nearest")
        known = known[(known >= low - 2 * (high - low)) & (known <= high + 2 * (high - low))]
    ends = np.clip([*([known.min(), known.max()] if len(known) else []), *include] or [0.0], -1e150, 1e150)
    margin = max(0.05 * np.ptp(ends), 1e-4 * np.abs(ends).max()) or 1.0
    return float(ends.min() - margin), float(ends.max() + margin)


def is_wide(values: Floats) -> bool:
    """Whether the values call for a logarithmic scale."""
    known = values[np.isfinite(values)]
    return bool(len(known) and known.min() > 0 and known.max() > _WIDE_SPAN * known.min())


def round_values(low: float, high: float, most: int) -> list[float]:
    """At most `most` round numbers between two positive ones, about evenly spaced in their logarithms."""
    if high < 6 * low:
        ticks = MaxNLocator(most - 1, steps=(1, 2, 5, 10)).tick_values(low, high)
        return [tick for tick in ticks if low <= tick <= high]
    decades = 10.0 ** np.arange(np.floor(np.log10(low)), np.ceil(np.log10(high)) + 1)
    for steps in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        values = [value for value in np.outer(decades, steps).ravel() if low <= value <= high]
        if len(values) <= most:
            return values
    return values[:: -(-len(values) // most)]


def logarithmic(axis: Axis, low: float, high: float, most: int = 6) -> None:
    """A logarithmic scale from `low` to `high`, with ticks in plain numbers."""
    is_across = axis is axis.axes.xaxis
    (axis.axes.set_xscale if is_across else axis.axes.set_yscale)("log")
    long_labels = is_across and not 1e-3 < low < high < 1e5
    values = round_values(low, high, most - long_labels)
    fix_ticks(axis, values, [minus(number(value)) for value in values])
    (axis.axes.set_xlim if is_across else axis.axes.set_ylim)(low, high)


def suit_scale(axis: Axis, values: Floats, most: int = 6) -> None:
    if is_wide(values):
        logarithmic(axis, np.nanmin(values) / 1.25, np.nanmax(values) * 1.25, most)


def labelled_bars(axes: Panel, lengths: Sequence[float], texts: Sequence[str], colours: Any = BLUE) -> None:
    """A bar in each row, with a text at its end."""
    axes.barh(range(len(lengths)), lengths, height=0.65, color=colours)
    longest = max(0.0, *lengths) or 1.0
    for row, (length, text) in enumerate(zip(lengths, texts, strict=True)):
        axes.write(max(length, 0) + 0.02 * longest, row, text, size=7, centred=True)
    axes.set_xlim(min(0.0, *lengths), 1.2 * longest)
