"""The tables and sentences that only the page has."""

from collections.abc import Callable

import numpy as np

from eqsmith.data.scored import ScoredTests
from eqsmith.export import account
from eqsmith.export.account import Table
from eqsmith.export.formats import NO_VALUE, fixed, number, percent, share, titled, with_unit
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.evidence import Statistics
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.names import listed
from eqsmith.formulas.quantities import Feature
from eqsmith.formulas.record import Record

MOST_STUDIES = 500
_FURTHER: dict[str, Callable[[Statistics], str]] = {
    "Within 10%": lambda score: share(score.within10),
    "R² as a squared correlation": lambda score: fixed(score.r2_pearson, 3),
    "MSE": lambda score: number(score.rmse and score.rmse * score.rmse),
    "Penalised RMSE": lambda score: number(score.penalised_rmse),
    "Slope k": lambda score: fixed(score.k, 3),
    "Slope k′": lambda score: fixed(score.k_prime, 3),
}


def short_error(score: Statistics | None, unit: str) -> str:
    """The one figure that stands for a score."""
    if score is None:
        return NO_VALUE
    return with_unit(number(score.rmse), unit) if score.mape is None else percent(score.mape)


def measure(score: Statistics | None) -> str:
    return "RMSE" if score and score.mape is None else "MAPE"


def by_unit(formula: Formula) -> dict[str, list[str]]:
    """The names of the target and the inputs under each stated unit, with pure numbers last."""
    names: dict[str, list[str]] = {}
    for variable in sorted((formula.target, *formula.used_inputs), key=lambda variable: variable.unit == "-"):
        if variable.unit:
            names.setdefault(variable.unit, []).append(variable.name)
    return names


def front_features(record: Record) -> list[Feature]:
    """The derived features that any formula of the front uses."""
    used = {feature.name: feature for entry in record.front for feature in entry.formula.used_features}
    return list(used.values())


def other_splits(record: Record) -> Table | None:
    if not (record.validation and record.validation.others):
        return None
    return _by_model(list(record.validation.others.items()), "Split", record)


def rivals(record: Record, *, full: bool = False) -> Table | None:
    """The formula, its teachers and the compared formulas. In `full`, every statistic, in-sample ones too."""
    entry = record.shown
    held = "unseen studies" if record.validation and record.validation.by_study else account.SAME_LABORATORIES
    scores = [(f"This formula, {held}", entry.held_out)]
    if full or not entry.held_out:
        scores.append((f"This formula, {'in-sample' if entry.origin.was_fitted else 'all tests'}", entry.in_sample))
    scores.append(("This formula, independent table", entry.independent if full else None))
    for teacher in record.teaching.scores if record.teaching else ():
        scores.append((f"{teacher.name}, {held}", teacher.held_out))
        scores.append((f"{teacher.name}, in-sample", teacher.fitted if full else None))
    scores += [(f"{other.name}, all tests", other.statistics) for other in record.comparisons]
    known = [(label, score) for label, score in scores if score]
    return _by_model(known, "Model", record, full) if len(known) > (not full) else None


def teaching(record: Record) -> list[str]:
    """How faithful the formula is to its teacher, what it gives up, and whether the teacher helped."""
    found = record.teaching
    if found is None:
        return []
    unit = record.formula.target.unit
    chosen = (
        "The formula" if record.size == record.recommended else f"The recommended formula (size {record.recommended})"
    )
    fidelity = f"{measure(found.fidelity)} {short_error(found.fidelity, unit)}, R² {fixed(found.fidelity.r2, 3)}"
    sentences = [
        f"The teacher is {found.teacher}, a flexible model whose predictions can guide the search; "
        + ("here they helped." if found.helped else "here they did not help."),
        f"{chosen} follows the teacher with {fidelity}.",
    ]
    own = record.shown.held_out
    for score in found.scores:
        if own and score.name == found.teacher:
            errors = (
                f"{short_error(own, unit)} for this formula and {short_error(score.held_out, unit)} for the teacher"
            )
            sentences.append(f"On the same held-out tests, the {measure(own)} is {errors}.")
        if score.coverage is not None:
            sentences.append(f"The intervals of {score.name} hold {share(score.coverage)} of the held-out tests.")
    return sentences


def teacher_settings(record: Record) -> Table | None:
    def shown(value: float | str) -> str:
        return value if isinstance(value, str) else number(value)

    rows = tuple(
        (score.name, ", ".join(f"{name} = {shown(value)}" for name, value in score.settings.items()))
        for score in (record.teaching.scores if record.teaching else ())
        if score.settings
    )
    return Table(("Teacher", "Settings"), rows) if rows else None


def drift(record: Record) -> str:
    trends = record.shown.trends
    if not trends:
        return ""
    found = [f"{trend.input} ({trend.correlation:+.2f})" for trend in trends if trend.significant]
    if not found:
        return "The error shows no significant drift with any input."
    return f"The error drifts with {listed(found)}. The figure in brackets is the rank correlation."


def studies(record: Record) -> Table | None:
    """The largest studies first."""
    biases = sorted(record.shown.biases, key=lambda bias: -bias.n)[:MOST_STUDIES]
    if all(bias.mean is None for bias in biases):
        return None
    rows = tuple((bias.study, f"{bias.n:,}", fixed(bias.mean), percent(bias.mape)) for bias in biases)
    return Table(("Study", "Tests", "Mean of test/predicted", "MAPE"), rows)


def constants(record: Record) -> Table | None:
    rows = tuple(
        (
            constant.name,
            number(constant.value, 12),
            "undetermined" if constant.standard_error is None else number(constant.standard_error, 2),
        )
        for constant in record.shown.origin.constants
    )
    return Table(("Constant", "Value", "Standard error"), rows) if rows else None


def columns(record: Record, tests: ScoredTests | None) -> Table | None:
    """Over all tests, shown or not."""
    if tests is None or len(tests.y) < 2:
        return None
    formula = record.formula
    numbers = {**tests.columns, formula.target.name: tests.y}
    rows = tuple(
        (titled(variable.name, variable.unit), *_moments(numbers[variable.name]))
        for variable in (formula.target, *formula.inputs)
        if variable.name in numbers and not variable.categories
    )
    return Table(("Column", "Least", "Most", "Mean", "SD", "Skewness", "Excess kurtosis"), rows)


def _moments(values: Floats) -> tuple[str, ...]:
    low, high = float(values.min()), float(values.max())
    if low == high:
        return number(low), number(high), number(low), "0", NO_VALUE, NO_VALUE
    scores = (values - values.mean()) / values.std()
    squares = scores * scores
    shape = fixed(float(np.mean(squares * scores))), fixed(float(np.mean(squares * squares)) - 3)
    return number(low), number(high), number(float(values.mean())), number(float(values.std(ddof=1))), *shape


def _by_model(scores: list[tuple[str, Statistics]], kind: str, record: Record, full: bool = False) -> Table:
    """The shared table of statistics, turned so that each score has a row."""
    numbered = {str(place): score for place, (_, score) in enumerate(scores)}
    figures = list(account.statistics_rows(numbered, record.formula.target.unit).rows)
    further = ((label, *map(figure, numbered.values())) for label, figure in _FURTHER.items() if full)
    figures += [row for row in further if set(row[1:]) != {NO_VALUE}]
    header, *rows = zip((kind, *(label for label, _ in scores)), *figures, strict=True)
    return Table(header, tuple(rows))
