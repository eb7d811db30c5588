"""How close the predictions come: the front, predicted against test, and the errors."""

from collections.abc import Iterator

import numpy as np
from matplotlib.ticker import MaxNLocator

from eqsmith.data.scored import spaced
from eqsmith.export import account
from eqsmith.export.figures import marks
from eqsmith.export.figures.canvas import PAGE, Canvas, Chart
from eqsmith.export.figures.style import BLUE, GREY, INK, ORANGE, RED
from eqsmith.export.figures.view import Labels, Predictions, Sample, shortened
from eqsmith.export.formats import number
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.evidence import Statistics
from eqsmith.formulas.record import Record

_HISTORY_TESTS = 150


def front(record: Record, labels: Labels) -> Iterator[Chart]:
    if len(record.front) < 2:
        return
    relative = all(entry.in_sample and entry.in_sample.mape is not None for entry in record.front)

    def error(score: Statistics | None) -> float:
        value = None if score is None else score.mape if relative else score.rmse
        return np.nan if value is None else value

    canvas = Canvas()
    measure = "MAPE [%]" if relative else labels.with_unit("RMSE", labels.target)
    axes = canvas.panel("Size (operands and operators)", measure)
    sizes = [entry.formula.size for entry in record.front]
    held_out = [error(entry.held_out) for entry in record.front]
    fitted = [error(entry.in_sample) for entry in record.front]
    curves = [(account.held_out_label(record), held_out, BLUE, "o"), ("In-sample", fitted, GREY, "s")]
    for label, errors, colour, marker in curves:
        if np.isfinite(errors).any():
            axes.plot(sizes, errors, color=colour, marker=marker, markersize=3, linewidth=0.9)
            canvas.key(label, color=colour, marker=marker, markersize=3, linewidth=0.9)
    shown = error(account.headline_score(record))
    axes.plot(record.size, shown, "o", color=RED, fillstyle="none", markersize=9)
    canvas.key("This formula", color=RED, marker="o", fillstyle="none", markersize=7, linestyle="none")
    reached = []
    for score in record.teaching.scores if record.teaching else ():
        if record.teaching and score.name == record.teaching.teacher:
            reached.append(error(score.held_out))
            axes.axhline(reached[-1], color=ORANGE, linestyle="--", linewidth=0.9)
            canvas.key("Teacher, held-out", color=ORANGE, linestyle="--", linewidth=0.9)
    drawn = np.array([value for value in (*held_out, *fitted, *reached) if value < 1e150] or [0.0])
    # The smallest formulas can be so poor that they would flatten the rest.
    if 0 < 4 * drawn.min() < drawn.max():
        marks.logarithmic(axes.yaxis, drawn.min() / 1.3, drawn.max() * 1.3, 8)
    else:
        axes.set_ylim(0, 1.08 * drawn.max() or 1)
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=(1, 2, 5, 10), integer=True))
    yield Chart("front", "Size against error", "Each point is one formula of the table.", canvas)


def agreement(sample: Sample, labels: Labels) -> Iterator[Chart]:
    if sample.judged is not sample.own:
        caption = "Each test is predicted by a formula that was found without it."
        yield against_test("predicted-against-test", sample, sample.judged, labels, caption)
    name = "predicted-against-test" + "-in-sample" * (sample.judged is not sample.own)
    yield against_test(name, sample, sample.own, labels, "The formula as printed.")


def against_test(name: str, sample: Sample, model: Predictions, labels: Labels, caption: str) -> Chart:
    y, predicted = sample.y, model.values
    canvas = Canvas(225)
    axes = canvas.panel(f"Test {labels.axis(labels.target)}", f"Predicted {labels.axis(labels.target)}")
    if marks.is_wide(y):
        low, high = y.min() / 1.6, y.max() * 1.6
        for axis in (axes.xaxis, axes.yaxis):
            marks.logarithmic(axis, low, high)
    else:
        reach = np.ptp(y) / 2
        near = predicted[(predicted > y.min() - reach) & (predicted < y.max() + reach)]
        low, high = marks.window_of(near, y.min(), y.max())
        axes.set_xlim(low, high)
    marks.dots_within(axes, y, predicted, (low, high))
    ends = np.array([low, high])
    axes.plot(ends, ends, color=INK, linewidth=0.7, zorder=1)
    if sample.relative:
        for band, dashes in zip(_bands(y, sample.judged.values), ("--", ":"), strict=True):
            for side in (-1, 1):
                axes.plot(ends, ends * (1 + side * band / 100), dashes, color=GREY, linewidth=0.7, zorder=1)
            canvas.key(f"±{band}%", color=GREY, linestyle=dashes, linewidth=0.7)
    inside = (predicted >= low) & (predicted <= high)
    if len(np.unique(y[inside])) > 2:
        forward, back = (np.log, np.exp) if marks.is_wide(y) else (np.positive, np.positive)
        line = np.polynomial.Polynomial.fit(forward(y[inside]), forward(predicted[inside]), 1)
        tested = np.array([y.min(), y.max()])
        axes.plot(tested, back(line(forward(tested))), color=RED, linewidth=0.7)
        canvas.key("Fitted line", color=RED, linewidth=0.7)
    if undefined := int(np.isnan(predicted).sum()):
        caption += f" Tests with no prediction, which are not drawn: {undefined:,}."
    return Chart(name, "Predicted against test", caption, canvas, heading(sample, model))


def heading(sample: Sample, model: Predictions) -> str:
    """The basis of the predictions, after the model's name unless it is the formula of the report."""
    if model is sample.own or model is sample.judged:
        return model.basis
    return f"{shortened(model.name, 215 - 3.8 * len(model.basis))}: {account.lowered(model.basis)}"


def errors(sample: Sample, labels: Labels) -> Iterator[Chart]:
    model = sample.judged
    # The residuals that the tests of normality are made on.
    residuals = np.log(sample.errors(model)) if sample.relative else sample.errors(model)
    label = "ln(test/predicted)" if sample.relative else sample.error_label(labels)
    known = np.isfinite(residuals) & (np.abs(residuals) < 1e150)
    if known.sum() > 1:
        yield _residuals(model.values[known], residuals[known], label, labels, model.basis)
        yield _histogram(residuals[known], label, sample.record, model.basis)
    yield _history(sample, labels)


def _bands(y: Floats, predicted: Floats) -> tuple[int, int]:
    """Bands in percent that suit the scatter of the formula. Other models get the same."""
    off = 100 * np.abs(predicted / y - 1)
    return next(((inner, outer) for inner, outer in ((5, 10), (10, 25)) if np.mean(off <= outer) >= 0.9), (20, 40))


def _residuals(predicted: Floats, residuals: Floats, label: str, labels: Labels, basis: str) -> Chart:
    canvas = Canvas()
    axes = canvas.panel(f"Predicted {labels.axis(labels.target)}", label)
    band = residuals.mean() + 3 * residuals.std(ddof=1) * np.array([-1, 1])
    marks.suit_scale(axes.xaxis, predicted)
    marks.dots_within(axes, predicted, residuals, marks.window_of(residuals, 0, *band))
    marks.guide(axes, y=0)
    for edge in band:
        marks.guide(axes, y=edge, dashed=True)
    canvas.key("Mean ± 3 standard deviations", color=INK, linestyle="--", linewidth=0.6)
    return Chart("residuals", "Residuals", "Below zero the prediction exceeds the test.", canvas, basis)


def _histogram(residuals: Floats, label: str, record: Record, basis: str) -> Chart:
    canvas = Canvas()
    axes = canvas.panel(label, "Tests")
    low, high = marks.window_of(residuals, 0)
    bins = int(np.clip(np.sqrt(len(residuals)) * 1.3, 7, 41))
    counts, edges = np.histogram(np.clip(residuals, low, high), bins, (low, high))
    marks.histogram(axes, counts, edges)
    mean, deviation = residuals.mean(), residuals.std(ddof=1)
    if deviation > (high - low) / 200:
        x = np.linspace(low, high, 120)
        density = np.exp(-(((x - mean) / deviation) ** 2) / 2) / (deviation * np.sqrt(2 * np.pi))
        expected = density * len(residuals) * (high - low) / bins
        axes.plot(x, expected, color=RED)
        axes.set_ylim(0, 1.08 * max(counts.max(), expected.max()))
        canvas.key(marks.minus(f"Normal curve: mean {number(mean, 2)}, SD {number(deviation, 3)}"), color=RED)
    caption = "The end bars include any errors beyond them."
    score = account.headline_score(record)
    if score and score.ks_p is not None and score.ad_p is not None:
        found = (f"= {number(p, 2)}" if p >= 0.001 else "< 0.001" for p in (score.ks_p, score.ad_p))
        caption += " Tests of normality: Kolmogorov-Smirnov p {}, Anderson-Darling p {}.".format(*found)
    return Chart("error-histogram", "Distribution of the errors", caption, canvas, basis)


def _history(sample: Sample, labels: Labels) -> Chart:
    shown = spaced(len(sample.y), _HISTORY_TESTS)
    rows, y = sample.rows[shown], sample.y[shown]
    canvas = Canvas(140, width=PAGE)
    axes = canvas.panel("Row of the table", labels.axis(labels.target))
    marks.suit_scale(axes.yaxis, np.array([y.min() / 1.3, y.max() * 1.3]))
    if axes.get_yscale() == "linear":
        axes.set_ylim(marks.window_of(sample.judged.values[shown], y.min(), y.max()))
    for label, values, colour in (("Test", y, ORANGE), ("Predicted", sample.judged.values[shown], BLUE)):
        within = np.clip(values, *axes.get_ylim())
        axes.plot(rows, within, color=colour, linewidth=0.6, linestyle="-" if values is y else "--")
        marks.dots(axes, rows.astype(float), within, colour, size=2.4, layers=1)
        canvas.key(label, color=colour, marker="o", markersize=2, linewidth=0.6, linestyle="-" if values is y else "--")
    axes.xaxis.set_major_locator(MaxNLocator(10, steps=(1, 2, 5, 10), integer=True))
    caption = "In the order of the table" + f"; {len(shown)} tests, evenly spaced" * (len(shown) < len(sample.y)) + "."
    return Chart("sample-history", "Test by test", caption, canvas, sample.judged.basis)
