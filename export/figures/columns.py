"""The table itself: distributions, correlations and variance inflation."""

from collections.abc import Iterator

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap

from eqsmith.export.figures import marks
from eqsmith.export.figures.canvas import Canvas, Chart
from eqsmith.export.figures.panel import fix_ticks
from eqsmith.export.figures.style import BLUE, INK, ORANGE, RED, SHADE, text_width
from eqsmith.export.figures.view import Labels, Sample, sheets
from eqsmith.export.formats import number, rounded
from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.expression import Expr, Num, map_children, names_in
from eqsmith.formulas.insight import Explanations, Matrix

_MOST_COLUMNS = 16
_INFLATION_LIMIT = 5
_LONGEST_BAR = 20
_SIGNED = LinearSegmentedColormap.from_list("signed", [BLUE, "white", RED])


def distributions(sample: Sample, labels: Labels) -> Iterator[Chart]:
    formula = sample.record.formula
    candidates = dict.fromkeys(variable.name for variable in (*formula.used_inputs, *formula.inputs))
    numeric = [name for name in candidates if name in sample.columns and sample.columns[name].dtype.kind == "f"]
    inputs = numeric[:_MOST_COLUMNS]
    note = f" The figures show {len(inputs)} of the {len(numeric)} inputs." * (len(inputs) < len(numeric))
    panels = [(labels.axis(labels.target), sample.y)]
    explained = ""
    reference = sample.record.teaching.reference if sample.record.teaching else None
    if sample.relative and reference and names_in(reference) and set(names_in(reference)) <= set(sample.values):
        panels.append(("Strength index", sample.y / evaluate(reference, sample.values)))
        explained = f" The strength index is {labels.target} over {_short_numbers(reference)}."
    panels += [(labels.axis(name), sample.columns[name]) for name in inputs]
    for name, shown in sheets("distributions", panels):
        canvas = Canvas.grid(len(shown))
        for place, (label, values) in enumerate(shown):
            axes = canvas.panel(label, "" if place % 2 else "Tests")
            marks.histogram(axes, *_histogram(values[np.isfinite(values)]))
            axes.locator_params(axis="y", nbins=3, integer=True)
        yield Chart(name, "Distributions", "The number of tests at each value." + explained + note, canvas)
        explained = ""
    columns = {labels.target: sample.y} | {name: sample.columns[name] for name in inputs}
    varying = {name: values for name, values in columns.items() if np.ptp(values) > 0}
    if varying:
        canvas, axes = Canvas.rows(list(map(labels.symbol, varying)), "Place in the tested range")
        marks.boxes(axes, [((values - values.min()) / np.ptp(values)).round(3) for values in varying.values()])
        axes.set_xlim(-0.04, 1.04)
        fix_ticks(axes.xaxis, [0, 0.5, 1], ["least", "middle", "most"])
        yield Chart("input-box-plots", "Box plots of the columns", "Each is scaled to its own range." + note, canvas)


def correlations(explanations: Explanations, labels: Labels) -> Iterator[Chart]:
    if len(explanations.names) > 1:
        yield _triangle("Pearson", "linear", explanations.pearson, explanations.names, labels)
        yield _triangle("Spearman", "monotonic", explanations.spearman, explanations.names, labels)
    if len(explanations.inflation) > 1:
        yield _inflation(explanations.inflation, labels)


def _short_numbers(node: Expr) -> Expr:
    return Num(rounded(node.value)) if isinstance(node, Num) else map_children(node, _short_numbers)


def _histogram(values: Floats) -> tuple[Floats, Floats]:
    # NumPy cannot divide a range that is only rounding error.
    flat = len(values) and np.ptp(values) <= 1e-9 * np.abs(values).max()
    counts, edges = np.histogram(values, 19, marks.window_of(values) if flat else None)
    return counts.astype(float), edges


def _triangle(method: str, kind: str, matrix: Matrix, names: tuple[str, ...], labels: Labels) -> Chart:
    values = np.nan_to_num(np.array(matrix, dtype=float))
    caption = f"The strength of the {kind} relation between each two columns."
    # The last column is the target.
    kept = np.sort(np.argsort(-np.abs(values[-1]), kind="stable")[:_MOST_COLUMNS])
    if len(kept) < len(names):
        caption += f" Of {len(names)} columns, those most related to {names[-1]}."
    symbols = [labels.symbol(names[place]) for place in kept]
    values = values[np.ix_(kept[1:], kept[:-1])]
    count = len(values)
    left, right = max(map(text_width, symbols[1:])) + 4, max(0, text_width(symbols[-2]) - 8)
    cell = min(34, (248 - left - right) / count)
    canvas = Canvas(cell * count + 18)
    axes = canvas.blank()
    cells = np.argwhere(np.tri(count))
    squares = cells[:, None, ::-1] + np.array([(0.02, 0.02), (0.98, 0.02), (0.98, 0.98), (0.02, 0.98)])
    axes.add_collection(PolyCollection(squares, facecolors=_SIGNED((values[*cells.T] + 1) / 2), linewidths=0))
    for row, column in cells:
        value = values[row, column]
        text = f"{value:.2f}".replace("-0.00", "0.00")
        # Small cells have no room for the leading zero.
        text = marks.minus(text) if cell > 24 else text.replace("0.", ".").replace("1.00", "1.0")
        colour = "white" if abs(value) > 0.7 else INK
        axes.write(
            column + 0.5, row + 0.5, text, colour=colour, anchor="middle", centred=True, size=min(7.5, cell * 0.4)
        )
    for place in range(count):
        axes.write(-3 / cell, place + 0.5, symbols[place + 1], anchor="end", centred=True)
        axes.write(place + 0.2, place - 4 / cell, symbols[place])
    start = -max(left, (248 - cell * count) / 2 - right) / cell
    axes.set(xlim=(start, start + 248 / cell), ylim=(count, -14 / cell))
    return Chart(f"correlation-{method.lower()}", f"{method} correlation", caption, canvas, f"{method} correlation")


def _inflation(inflation: dict[str, float | None], labels: Labels) -> Chart:
    ranked = sorted(inflation.items(), key=lambda item: -(item[1] or np.inf))[:_MOST_COLUMNS]
    canvas, axes = Canvas.rows([labels.symbol(name) for name, _ in ranked], "Variance inflation factor")
    longest = min(_LONGEST_BAR, max(1.3 * _INFLATION_LIMIT, *(factor or 0 for _, factor in ranked)))
    lengths = [min(factor or np.inf, longest) for _, factor in ranked]
    colours = [ORANGE if length > _INFLATION_LIMIT else BLUE for length in lengths]
    texts = ["infinite" if factor is None else number(factor, 3) for _, factor in ranked]
    marks.labelled_bars(axes, lengths, texts, colours)
    axes.set_xlim(0, 1.2 * longest)
    axes.axvspan(0, _INFLATION_LIMIT, color=SHADE, linewidth=0, zorder=0)
    canvas.key(f"Up to {_INFLATION_LIMIT}", color=SHADE, linewidth=7)
    caption = f"Above {_INFLATION_LIMIT}, an input largely follows from the others, so its own effect is uncertain."
    caption += f" Bars end at {_LONGEST_BAR}." * (longest == _LONGEST_BAR)
    return Chart("variance-inflation", "Variance inflation", caption, canvas)
