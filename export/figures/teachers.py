"""What the teachers learnt: importances, directions, tuning, and a Gaussian process's intervals."""

from collections.abc import Iterator

import numpy as np

from eqsmith.data.scored import spaced
from eqsmith.export.figures import marks
from eqsmith.export.figures.canvas import Canvas, Chart
from eqsmith.export.figures.style import BLUE, INK, ORANGE, PALE, RED, SHADE, series_style
from eqsmith.export.figures.view import Labels, Sample, file_name, sheets, shortened
from eqsmith.export.formats import NO_VALUE, number, share
from eqsmith.formulas.insight import INTERVAL_LEVEL, LOWER, UPPER, DirectionAudit, Importance, TeacherScore, Teaching
from eqsmith.formulas.record import Record

_MOST_INPUTS = 20
_INTERVAL_TESTS = 80
_DIRECTIONS = {"increasing": "↗ rises", "decreasing": "↘ falls", "mixed": "↕ mixed", "flat": "→ flat", None: NO_VALUE}
_IMPORTANCES = {
    "permutation": ("importance-permutation", "Permutation importance", "The harm done by shuffling each input."),
    "SHAP": ("shap-bar", "SHAP importance", "How far each input moves a prediction, on average."),
    "built-in": ("importance-built-in", "Built-in importance", "How much the teacher itself relies on each input."),
}


def importance(found: Importance, labels: Labels, heading: str) -> Iterator[Chart]:
    names = sorted(found.values, key=lambda name: -found.values[name])[:_MOST_INPUTS]
    if not names:
        return
    file, title, caption = _IMPORTANCES[found.method]
    canvas, axes = Canvas.rows(list(map(labels.symbol, names)), shortened(found.measure or title, 245))
    values = [found.values[name] for name in names]
    marks.labelled_bars(axes, values, ["" if found.spread else marks.minus(number(value, 2)) for value in values])
    if found.spread:
        spreads = [found.spread.get(name, 0.0) for name in names]
        axes.hlines(range(len(names)), np.subtract(values, spreads), np.add(values, spreads), INK, linewidth=0.7)
        caption += " Lines show one standard deviation over the repeats."
    caption += f" The largest {len(names)} of {len(found.values)}." * (len(names) < len(found.values))
    yield Chart(file, title, caption, canvas, heading)


def own_importances(teaching: Teaching, labels: Labels) -> Iterator[Chart]:
    scores = [score for score in teaching.scores if sum(score.importances.values()) > 0]
    if len(scores) < 2:
        return
    shares = [
        {name: value / sum(score.importances.values()) for name, value in score.importances.items()} for score in scores
    ]
    names = list(dict.fromkeys(name for own in shares for name in own))
    names = sorted(names, key=lambda name: -sum(own.get(name, 0) for own in shares))[:_MOST_INPUTS]
    canvas, axes = Canvas.rows(list(map(labels.symbol, names)), "Share of the model's own importance")
    for row in range(len(names)):
        axes.axhline(row, color=SHADE, linewidth=0.6)
    for place, (score, own) in enumerate(zip(scores, shares, strict=True)):
        style = series_style(place, linestyle="none", fillstyle="none")
        axes.plot([own.get(name, 0) for name in names], range(len(names)), **style)
        canvas.key(shortened(score.name, 95), **style)
    caption = "An input on which the models agree is more likely to matter."
    yield Chart("importance-by-teacher", "Importance in each teacher", caption, canvas)


def audit(audits: tuple[DirectionAudit, ...], record: Record, labels: Labels, heading: str) -> Iterator[Chart]:
    # Declared inputs come first, so that none is cut off.
    shown = sorted(audits, key=lambda row: row.declared is None)[: 2 * _MOST_INPUTS]
    if not shown:
        return
    canvas = Canvas(13 * (len(shown) + 1) + 6)
    axes = canvas.blank()
    columns = (0.38, 0.59, 0.8)
    # The audit is of the recommended formula, which need not be the one shown.
    audited = "Formula" if record.size == record.recommended else f"Size {record.recommended}"
    for x, title in zip(columns, ("Declared", "Teacher", audited), strict=True):
        axes.write(x, 0.2, title, bold=True)
    for place, row in enumerate(shown, 1):
        if place % 2:
            axes.axhspan(place - 0.5, place + 0.5, color=SHADE, alpha=0.6, linewidth=0)
        axes.write(0.33, place + 0.2, labels.symbol(row.input), anchor="end")
        for x, direction in zip(columns, (row.declared, row.teacher, row.formula), strict=True):
            against = row.declared is not None and direction not in (row.declared, "flat")
            text = _DIRECTIONS[direction] + " !" * against
            axes.write(x, place + 0.2, text, colour=RED if against else INK, bold=against)
    axes.set(xlim=(0, 1), ylim=(len(shown) + 0.5, -0.6))
    caption = (
        "How the prediction moves as each input rises. An exclamation mark shows a conflict with what was declared."
    )
    yield Chart("direction-audit", "Direction audit", caption, canvas, heading)


def tuning(teaching: Teaching, labels: Labels) -> Iterator[Chart]:
    for score in teaching.scores:
        errors = np.array(score.tuning, dtype=float)
        if not np.isfinite(errors).any():
            continue
        measure = "MAPE [%]" if score.held_out.mape is not None else labels.with_unit("MAE", labels.target)
        canvas = Canvas(150)
        axes = canvas.panel("Trial", measure)
        trials = np.arange(1.0, len(errors) + 1)
        marks.dots_within(axes, trials, errors, marks.window_of(errors, np.nanmin(errors)))
        axes.step(trials, np.fmin.accumulate(errors), where="post", color=RED)
        axes.locator_params(axis="x", integer=True)
        canvas.dot_key("Trial", BLUE)
        canvas.key("Best so far", color=RED)
        caption = f"The error of {score.name} in each trial, by cross-validation within the training tests."
        yield Chart(f"tuning-{file_name(score.name)}", "Tuning", caption, canvas, teacher_heading(score.name))
        if score.name == teaching.teacher:
            yield from _settings(score, measure)


def intervals(sample: Sample, labels: Labels) -> Iterator[Chart]:
    for teacher in sample.teachers:
        if teacher.name + LOWER not in sample.tests.teachers:
            continue
        order = np.argsort(teacher.values, kind="stable")[spaced(len(sample.y), _INTERVAL_TESTS)]
        ends = (sample.tests.teachers[teacher.name + end][sample.positions] for end in (LOWER, UPPER))
        # Beside the prediction, as the intervals would vanish on the scale of the target.
        beside = np.divide if sample.relative else np.subtract
        y, lower, upper = (beside(values, teacher.values)[order] for values in (sample.y, *ends))
        rank = np.arange(1.0, len(order) + 1)
        canvas = Canvas()
        axes = canvas.panel("Tests, by rising prediction", sample.error_label(labels))
        axes.vlines(rank, lower, upper, color=PALE, linewidth=1.8, zorder=1)
        marks.guide(axes, y=sample.perfect)
        canvas.key(f"{share(INTERVAL_LEVEL)} interval", color=PALE, linewidth=4)
        inside = (y >= lower) & (y <= upper)
        for label, chosen, colour in (("Inside", inside, BLUE), ("Outside", ~inside, ORANGE)):
            marks.dots(axes, rank[chosen], y[chosen], colour, size=2.6, layers=1)
            canvas.dot_key(label, colour)
        caption = f"The intervals of {teacher.name} for {len(order)} tests, evenly spaced."
        yield Chart(f"intervals-{file_name(teacher.name)}", "The teacher's intervals", caption, canvas, teacher.basis)


def teacher_heading(name: str) -> str:
    return f"Teacher: {shortened(name, 130)}" if name else "Teacher"


def _settings(score: TeacherScore, measure: str) -> Iterator[Chart]:
    """The error against each setting that was tuned: for a grid, its curves."""
    errors = np.array(score.tuning, dtype=float)
    if len(score.trials) != len(errors):
        return
    names = [
        name for name in score.trials[0] if all(isinstance(trial.get(name), int | float) for trial in score.trials)
    ]
    for file, shown in sheets("tuning-settings", names):
        canvas = Canvas.grid(len(shown))
        for place, name in enumerate(shown):
            axes = canvas.panel(shortened(name), "" if place % 2 else measure)
            tried = np.array([trial[name] for trial in score.trials], dtype=float)
            marks.suit_scale(axes.xaxis, tried, 3)
            marks.dots_within(axes, tried, errors, marks.window_of(errors, np.nanmin(errors)))
            levels = np.unique(tried)
            if 2 * len(levels) <= len(tried):
                axes.plot(levels, [np.fmin.reduce(errors[tried == level]) for level in levels], color=RED)
        caption = "Each dot is a trial. A line joins the best trials where values were repeated."
        yield Chart(file, "Error against each setting", caption, canvas, teacher_heading(score.name))
