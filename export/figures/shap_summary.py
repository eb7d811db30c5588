"""SHAP values over many tests: beeswarm, dependence, heatmap and decision plots."""

from collections.abc import Iterator

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize

from eqsmith.data.scored import spaced
from eqsmith.export.figures import marks
from eqsmith.export.figures.canvas import Canvas, Chart
from eqsmith.export.figures.explained import Explained
from eqsmith.export.figures.style import BLUE, GREY, RED
from eqsmith.export.figures.view import sheets
from eqsmith.formulas.evaluator import Floats

_MOST_ROWS = 12
_MOST_DEPENDENCES = 6
_DECISION_TESTS = 60
_HEATMAP_TESTS = 400


def summaries(shap: Explained) -> Iterator[Chart]:
    yield _beeswarm(shap)
    yield from _dependence(shap)
    yield _heatmap(shap)
    yield _decision(shap)


def _beeswarm(shap: Explained) -> Chart:
    names = shap.names[:_MOST_ROWS]
    canvas, axes = Canvas.rows(list(map(shap.labels.symbol, names)), shap.axis, pitch=19)
    values = shap.values[: len(names)]
    span = np.ptp(values) or 1.0
    heights = np.concatenate([row + _swarm(own, span) for row, own in enumerate(values)])
    shades = np.concatenate([marks.shades_of(shap.inputs[name]) for name in names])
    marks.guide(axes, x=0)
    marks.coloured_dots(axes, values.ravel(), heights, shades, size=2.2)
    canvas.colour_bar(ScalarMappable(Normalize(0, 1), marks.LOW_TO_HIGH), "Value of the input", ("low", "high"))
    caption = "Each dot is a test: right of zero, that input raises its prediction."
    return Chart("shap-beeswarm", "SHAP beeswarm", caption, canvas, shap.heading)


def _swarm(values: Floats, span: float) -> Floats:
    """Heights that stack near values on alternate sides of their row."""
    bins = np.round(values / span * 80)
    order = np.argsort(bins, kind="stable")
    rank = np.empty(len(values))
    rank[order] = np.arange(len(values)) - np.searchsorted(bins[order], bins[order])
    return np.ceil(rank / 2) * (-1) ** rank * min(0.08, 0.8 / (rank.max() + 1))


def _dependence(shap: Explained) -> Iterator[Chart]:
    for file, names in sheets("shap-dependence", shap.names[:_MOST_DEPENDENCES]):
        canvas = Canvas.grid(len(names))
        for place, name in enumerate(names):
            x, values = shap.inputs[name], shap.values[shap.names.index(name)]
            partner = shap.explanations.interactions.get(name)
            coloured = partner is not None and partner in shap.inputs
            label = shap.labels.axis(name) + (f", colour {shap.labels.symbol(partner)}" if partner and coloured else "")
            axes = canvas.panel(label, "" if place % 2 else "SHAP value")
            marks.suit_scale(axes.xaxis, x, 4)
            marks.guide(axes, y=0)
            shades = marks.shades_of(shap.inputs[partner]) if partner and coloured else np.full(len(x), np.nan)
            marks.coloured_dots(axes, x, values, shades, size=2.2)
        canvas.dot_key("Low", BLUE)
        canvas.dot_key("High", RED)
        caption = "The effect of each input against its value, coloured by the input with which it interacts most."
        yield Chart(file, "SHAP dependence", caption, canvas, shap.heading)


def _heatmap(shap: Explained) -> Chart:
    names, values = shap.gathered(_MOST_ROWS)
    order = np.argsort(values.sum(axis=0), kind="stable")[spaced(values.shape[1], _HEATMAP_TESTS)]
    canvas, axes = Canvas.rows(names, "Tests, by rising prediction", pitch=max(13, 80 / len(names)))
    reach = np.quantile(np.abs(values), 0.99) or 1.0
    colours = colormaps["RdBu_r"].resampled(21)
    image = axes.imshow(values[:, order], colours, vmin=-reach, vmax=reach, aspect="auto", interpolation="none")
    axes.locator_params(axis="x", integer=True)
    canvas.colour_bar(image, "SHAP value")
    return Chart("shap-heatmap", "SHAP heatmap", "Each column is a test.", canvas, shap.heading)


def _decision(shap: Explained) -> Chart:
    names, values = shap.gathered(_MOST_ROWS)
    order = np.argsort(values.sum(axis=0), kind="stable")[spaced(values.shape[1], _DECISION_TESTS)]
    # From the base value at the bottom, the least important input first.
    paths = shap.in_unit(np.cumsum(np.vstack([np.zeros(len(order)), values[::-1, order]]), axis=0))
    heights = np.arange(len(names), -1, -1) - 0.5
    canvas, axes = Canvas.rows(names, shap.prediction_axis, pitch=max(15, 130 / len(names)))
    lines = [np.column_stack([path, heights]) for path in paths.T]
    axes.add_collection(LineCollection(lines, colors=marks.LOW_TO_HIGH(np.linspace(0, 1, len(lines))), linewidths=0.6))
    axes.axvline(paths[0, 0], color=GREY, linewidth=0.6)
    shap.scale(axes, paths)
    caption = f"From the base value at the bottom, each line adds up the prediction of one of {len(order)} tests."
    return Chart("shap-decision", "SHAP decision plot", caption, canvas, shap.heading)
