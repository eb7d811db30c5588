"""SHAP values of single tests: waterfalls and a force plot."""

from collections.abc import Iterator

import numpy as np

from eqsmith.export.figures import marks
from eqsmith.export.figures.canvas import PAGE, Canvas, Chart
from eqsmith.export.figures.explained import Explained
from eqsmith.export.figures.style import BLUE, GREEN, GREY, INK, RED, text_width
from eqsmith.export.formats import number
from eqsmith.formulas.evaluator import Floats

_MOST_ROWS = 9


def single_tests(shap: Explained) -> Iterator[Chart]:
    """The tests that were predicted worst, typically and best, by the teacher's held-out error."""
    sample, teaching = shap.sample, shap.sample.record.teaching
    judge = next((model for model in sample.teachers if teaching and model.name == teaching.teacher), sample.judged)
    errors = sample.errors(judge)
    order = np.argsort(np.abs(np.log(errors) if sample.relative else errors), kind="stable")  # NaN comes last
    cases = {"worst": order[-1], "typical": order[len(order) // 2], "best": order[0]}
    headings = {
        case: f"Row {sample.rows[place]}, {'a' if case == 'typical' else 'the'} {case} prediction"
        for case, place in cases.items()
    }
    for case, place in cases.items():
        caption = (
            f"{headings[case]} among the explained tests: while it was held out, it got "
            f"{number(judge.values[place], 3)}. The figure is of the teacher fitted to all tests."
        )
        yield Chart(f"shap-waterfall-{case}", "SHAP waterfall", caption, _waterfall(shap, place), headings[case])
    caption = f"{headings['worst']}: red raises it, blue lowers it."
    yield Chart("shap-force", "SHAP force plot", caption, _force(shap, cases["worst"]), headings["worst"])


def _parts(shap: Explained, place: int) -> tuple[list[str], Floats]:
    """The labels and values of one test, the largest first."""
    values = shap.values[:, place]
    order = np.argsort(-np.abs(values), kind="stable")
    named, others = (order, order[:0]) if len(order) <= _MOST_ROWS else np.split(order, [_MOST_ROWS - 1])
    names = [shap.names[row] for row in named]
    texts = [f"{shap.labels.symbol(name)} = {marks.minus(number(shap.inputs[name][place], 3))}" for name in names]
    if len(others):
        return [*texts, f"{len(others)} others"], np.append(values[named], values[others].sum())
    return texts, values[named]


def _effect(shap: Explained, value: float) -> str:
    return f"×{np.exp(value):.2f}" if shap.logarithmic else "+" * bool(value > 0) + marks.minus(number(value, 3))


def _waterfall(shap: Explained, place: int) -> Canvas:
    texts, values = _parts(shap, place)
    ends = shap.in_unit(np.append(np.cumsum(values[::-1])[::-1], 0.0))
    canvas, axes = Canvas.rows(texts, shap.prediction_axis, pitch=15)
    axes.barh(range(len(texts)), ends[:-1] - ends[1:], 0.65, ends[1:], color=np.where(values > 0, RED, BLUE))
    backing = {"facecolor": "white", "linewidth": 0, "pad": 0.6}  # keeps the lines out of the figures
    for row, value in enumerate(values):
        tip = (max(ends[row : row + 2]), row)
        axes.annotate(_effect(shap, value), tip, (2, -2.5), textcoords="offset points", size=7, bbox=backing)
    test = shap.sample.y[place]
    lines = (("Base", ends[-1], GREY, ":"), ("Predicted", ends[0], INK, "--"), ("Test", test, GREEN, "-"))
    for label, x, colour, dashes in lines:
        axes.axvline(x, color=colour, linestyle=dashes, linewidth=0.7, zorder=0)
        canvas.key(f"{label} {marks.minus(number(x, 3))}", color=colour, linestyle=dashes, linewidth=0.7)
    shap.scale(axes, np.append(ends, test), margin=0.22)
    return canvas


def _force(shap: Explained, place: int) -> Canvas:
    texts, values = _parts(shap, place)
    canvas = Canvas(95, width=PAGE)
    axes = canvas.panel(shap.prediction_axis)
    total, reach = values.sum(), np.abs(values).sum() or 1.0
    # Pushes upwards end at the prediction from the left, and pushes downwards from the right.
    for colour, chosen in ((RED, values > 0), (BLUE, values < 0)):
        edges = shap.in_unit(total - np.cumsum(np.append(0.0, values[chosen])))
        axes.barh(0, np.diff(edges), 0.5, edges[:-1], color=colour, edgecolor="white", linewidth=0.8)
        middles = shap.in_unit(total - np.cumsum(values[chosen]) + values[chosen] / 2)
        for row, middle in zip(np.flatnonzero(chosen), middles, strict=True):
            room = abs(values[row]) / reach * 0.85 * PAGE
            if text_width(texts[row]) < room:
                axes.write(middle, -0.6, texts[row], colour=colour, anchor="middle", size=7.5)
            if text_width(_effect(shap, values[row])) < room:
                axes.write(middle, -0.08, _effect(shap, values[row]), colour="white", anchor="middle", size=7.5)
    base, predicted = shap.in_unit(np.array([0.0, total]))
    for label, x, top, colour in (("Base", base, 0.4, GREY), ("Predicted", predicted, 0.75, INK)):
        axes.plot([x, x], [0.25, top], color=colour, linewidth=0.7)
        # The base's label points away from the taller line.
        anchor = "middle" if label == "Predicted" else "end" if base < predicted else "start"
        axes.write(x, top + 0.05, f"{label} {marks.minus(number(x, 3))}", colour=colour, anchor=anchor)
    pushes = np.array([0, total - values[values > 0].sum(), total - values[values < 0].sum()])
    shap.scale(axes, shap.in_unit(pushes), margin=0.07)
    axes.set(ylim=(-0.85, 1.1), yticks=[])
    return canvas
