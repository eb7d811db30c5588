"""The formula beside its teachers and the formulas that it was compared with."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from eqsmith.export import account
from eqsmith.export.figures import marks
from eqsmith.export.figures.accuracy import against_test
from eqsmith.export.figures.canvas import Canvas, Chart
from eqsmith.export.figures.style import GREY, INK, SHADE, series_style
from eqsmith.export.figures.trends import trends
from eqsmith.export.figures.view import Labels, Predictions, Sample, file_name, shortened
from eqsmith.formulas.evidence import Statistics
from eqsmith.formulas.record import Record

_MOST_MODELS = 20
# Each spoke's figure, and whether more of it is better.
_SPOKES: dict[str, tuple[Callable[[Statistics], float | None], bool]] = {
    "R²": (lambda score: score.r2, True),
    "RMSE": (lambda score: score.rmse, False),
    "MAE": (lambda score: score.mae, False),
    "MAPE": (lambda score: score.mape, False),
    "CoV": (lambda score: score.cov, False),
    "a20": (lambda score: score.a20, True),
    "k": (lambda score: score.k and min(score.k, 1 / score.k), True),
    "k′": (lambda score: score.k_prime and min(score.k_prime, 1 / score.k_prime), True),
}


def radar(record: Record) -> Iterator[Chart]:
    own = account.headline_score(record)
    models = [("Formula", own)] if own else []
    models += [(score.name, score.held_out) for score in (record.teaching.scores if record.teaching else ())]
    models += [(other.name + _mark(record), other.statistics) for other in record.comparisons]
    models = models[:_MOST_MODELS]
    spokes = {}
    for label, (figure, rising) in _SPOKES.items() if len(models) > 1 else ():
        values = np.array([figure(score) for _, score in models], dtype=float).clip(min=0)
        if not np.isnan(values).all():
            best = np.nanmax(values) if rising else np.nanmin(values)
            spokes[label] = np.where(values == best, best > 0 or not rising, values / best if rising else best / values)
    if len(spokes) < 3:
        return
    canvas = Canvas(205)
    axes = canvas.blank()
    angles = np.linspace(0, 2 * np.pi, len(spokes) + 1)
    across, up = np.sin(angles), np.cos(angles)
    for ring in (0.25, 0.5, 0.75, 1):
        axes.plot(ring * across, ring * up, color=SHADE, linewidth=0.7)
        axes.write(0.03, ring - 0.11, f"{ring:g}", colour=GREY, size=6)
    for label, x, y in zip(spokes, across, up, strict=False):
        axes.plot([0, x], [0, y], color=SHADE, linewidth=0.7)
        axes.write(1.24 * x, 1.13 * y, label, anchor="middle", centred=True)
    for number, ((name, _), radii) in enumerate(zip(models, np.array(list(spokes.values())).T, strict=True)):
        style = series_style(number, markersize=3, linewidth=0.8 if number else 1.6)
        closed = np.append(radii, radii[0])
        axes.plot(closed * across, closed * up, zorder=3 if number else 4, **style)
        canvas.key(shortened(name, 95), **style)
    axes.set(xlim=(-1.48, 1.48), ylim=(-1.2, 1.2), aspect="equal")
    caption = "Each statistic relative to the best model, which is on the rim; k and k′ by their nearness to 1."
    yield Chart("radar", "Radar chart", caption, canvas, _heading(record))


def spreads(sample: Sample, labels: Labels) -> Iterator[Chart]:
    compared = (replace(other, name=other.name + _mark(sample.record)) for other in sample.comparisons)
    models = (sample.judged, *sample.teachers, *compared)[:_MOST_MODELS]
    if len(models) < 2:
        return
    yield from _taylor(sample, models)
    canvas, axes = Canvas.rows([shortened(model.name) for model in models], sample.error_label(labels), pitch=17)
    errors = [sample.errors(model) for model in models]
    window = marks.window_of(np.concatenate(errors), sample.perfect)
    marks.boxes(axes, [np.clip(group, *window) for group in errors])
    marks.guide(axes, x=sample.perfect, dashed=True)
    axes.set_xlim(window)
    caption = "Quartiles and median; whiskers reach 1.5 box lengths at most."
    yield Chart("error-box-plots", "Box plots of the errors", caption, canvas, _heading(sample.record))


def fold_scores(record: Record) -> Iterator[Chart]:
    scores = [score for score in (record.teaching.scores if record.teaching else ()) if score.fold_r2]
    if len(scores) < 2:
        return
    canvas, axes = Canvas.rows([shortened(score.name) for score in scores], "R² of each fold", pitch=17)
    groups = [np.array(score.fold_r2, dtype=float) for score in scores]
    window = marks.window_of(np.concatenate(groups), 1)
    marks.boxes(axes, [np.clip(group, *window) for group in groups])
    axes.set_xlim(window)
    caption = "How much each teacher's score depends on the tests that were held out."
    yield Chart("fold-box-plots", "Box plots of R²", caption, canvas, account.held_out_label(record))


def each_model(sample: Sample, labels: Labels) -> Iterator[Chart]:
    """Predicted against test for each of several teachers and each compared formula; trends for the latter."""
    for teacher in sample.teachers if len(sample.teachers) > 1 else ():
        name = f"teacher-{file_name(teacher.name)}"
        yield against_test(name, sample, teacher, labels, f"The teacher {teacher.name}.")
    formulas = {other.name: other.formula for other in sample.record.comparisons}
    for number, other in enumerate(sample.comparisons[:_MOST_MODELS], 1):
        stem = f"compared-{number}-{file_name(other.name)}".rstrip("-")
        yield against_test(stem, sample, other, labels, f"The formula {other.name}.")
        yield from trends(f"{stem}-trends", sample, other, labels, formulas[other.name])


def _taylor(sample: Sample, models: tuple[Predictions, ...]) -> Iterator[Chart]:
    points = {}
    for number, model in enumerate(models):
        known = np.isfinite(model.values)
        y, predicted = sample.y[known], model.values[known]
        if known.sum() > 2 and np.ptp(y) > 0 and np.ptp(predicted) > 0:
            points[number] = (predicted.std() / y.std(), np.corrcoef(y, predicted)[0, 1])
    drawn = {number: point for number, point in points.items() if point[0] <= 3 and point[1] >= 0}
    if not drawn:
        return
    rim = max(1.25, np.ceil(4 * max(spread for spread, _ in drawn.values()) + 0.2) / 4)
    canvas = Canvas(240)
    axes = canvas.panel("Standard deviation, predicted/test", "Standard deviation, predicted/test")
    turn = np.linspace(0, np.pi, 91)
    for radius, colour, dashes in ((rim, GREY, "-"), (1, INK, "--")):
        axes.plot(radius * np.cos(turn[:46]), radius * np.sin(turn[:46]), dashes, color=colour, linewidth=0.6)
    for correlation in (0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99):
        x, up = rim * correlation, rim * np.sqrt(1 - correlation**2)
        axes.plot([0, x], [0, up], color=SHADE, linewidth=0.7, zorder=1)
        axes.write(1.015 * x, 1.015 * up, f"{correlation:g}", size=7)
    axes.write(0.81 * rim, 0.81 * rim, "Correlation", angle=-45, anchor="middle")
    for radius in (0.25, 0.5, 0.75, 1):
        xs, ups = 1 + radius * np.cos(turn), radius * np.sin(turn)
        axes.plot(np.where(np.hypot(xs, ups) <= rim, xs, np.nan), ups, ":", color=GREY, linewidth=0.6)
        axes.write(xs[68], ups[68], f"{radius:g}", colour=GREY, size=6, anchor="end")
    axes.plot(1, 0, "*", color=INK, markersize=7, clip_on=False)
    canvas.dot_key("Tests", INK, "*")
    for number, (spread, correlation) in drawn.items():
        style = series_style(number, linestyle="none", markersize=6, markeredgecolor="white", markeredgewidth=0.4)
        place = spread * correlation, spread * np.sqrt(max(0, 1 - correlation**2))
        axes.plot(*place, zorder=3 if number else 4, clip_on=False, **style)
        canvas.key(shortened(models[number].name, 95), **style)
    axes.set(xlim=(0, 1.1 * rim), ylim=(0, 1.1 * rim), aspect="equal")
    caption = "Nearer the star is better: dotted arcs give the centred RMS error over the SD of the tests."
    if missing := [model.name for number, model in enumerate(models) if number not in drawn]:
        caption += f" Off the diagram: {', '.join(missing)}."
    yield Chart("taylor", "Taylor diagram", caption, canvas, _heading(sample.record))


def _mark(record: Record) -> str:
    """Sets compared formulas, of which nothing was held out, apart from the other models."""
    return " *" * bool(record.comparisons and record.shown.held_out)


def _heading(record: Record) -> str:
    return account.headline_label(record) + "; * all tests" * bool(_mark(record))
