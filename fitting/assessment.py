"""All the evidence on one formula."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.applicability import with_applicability
from eqsmith.fitting.comparisons import comparison_notes
from eqsmith.fitting.contradictions import contradictions
from eqsmith.fitting.design import by_input, design_values
from eqsmith.fitting.folds import RANDOM_FOLDS, other_splits
from eqsmith.fitting.independent import independent_notes
from eqsmith.fitting.statistics import percent_errors, score, score_on, unpredicted
from eqsmith.fitting.trends import biases, trends
from eqsmith.fitting.uncertainty import doubt, prediction_interval
from eqsmith.formulas.dimensions import dimension_fault, is_consistent
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.evidence import Proof, Statistics
from eqsmith.formulas.expression import substitute
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.insight import Origin
from eqsmith.formulas.proofs import BOXES, prove_all
from eqsmith.formulas.record import Assessment, Note


def check_options(dataset: Dataset, study: Study) -> tuple[Note, ...]:
    """Refuse bad options before any search, and note what the tests say against those that remain."""
    by_input(study.cov, dataset, "--cov")
    by_input(study.nominal, dataset, "--nominal")
    other_splits(dataset, replace(study, repeats=1))
    return (*contradictions(dataset), *comparison_notes(dataset, study))


def assess(
    formula: Formula,
    origin: Origin,
    dataset: Dataset,
    study: Study,
    held_out: Floats | None,
    independent: Dataset | None = None,
    *,
    boxes: int = BOXES,
) -> Assessment:
    """The evidence. A fitted formula gets an interval and design values only from `held_out` predictions."""
    predicted = formula.evaluate(dataset.columns)
    unseen = predicted if held_out is None and not origin.was_fitted else held_out
    headline = predicted if held_out is None else held_out
    dimensions = _dimensions(formula)
    formula = replace(
        with_applicability(formula, dataset),
        consistent=dimensions.outcome == "proved",
        interval=formula.interval if unseen is None else prediction_interval(dataset, unseen),
    )
    proofs = (*prove_all(_to_prove(formula, dataset), dataset.constraints, dataset.columns, boxes), dimensions)
    designs, missing = design_values(formula, proofs, dataset, study, unseen)
    inputs = len(formula.used_inputs)
    statistics, mape_range = _with_doubt(score(dataset.y, headline, inputs), dataset, headline)
    return Assessment(
        formula=formula,
        origin=origin,
        in_sample=statistics if held_out is None else score(dataset.y, predicted, inputs),
        held_out=None if held_out is None else statistics,
        mape_range=mape_range,
        independent=score_on(formula, independent) if independent else None,
        proofs=proofs,
        trends=trends(dataset, headline),
        biases=biases(dataset, headline),
        designs=designs,
        design_missing=missing,
    )


def score_notes(
    entry: Assessment,
    dataset: Dataset,
    predicted: Floats,
    independent: Dataset | None,
    other_scores: Mapping[str, Statistics] | None = None,
) -> tuple[Note, ...]:
    """What to know about the scores of the formula that is shown. `predicted` gave its headline error."""
    notes = unpredicted(dataset, predicted)
    if independent:
        notes += independent_notes(independent, dataset, entry.formula)
    if dataset.by_study and entry.held_out and (random := (other_scores or {}).get(RANDOM_FOLDS)):
        notes.append(_gap(entry.held_out, random))
    return tuple(notes)


def _gap(by_study: Statistics, random: Statistics) -> Note:
    name, style = ("rmse", "{:.4g}") if by_study.mape is None else ("mape", "{:.1f}%")
    unseen, mixed = (getattr(statistics, name) or 0.0 for statistics in (by_study, random))
    meaning = "Random folds mix the studies, which flatters a formula" if mixed < unseen else "Here they gain nothing"
    figures = f"{name.upper()} is {style.format(unseen)} on unseen studies and {style.format(mixed)} with random folds"
    return Note("gap", f"{figures}. {meaning}; quote the first.")


def _to_prove(formula: Formula, dataset: Dataset) -> Formula:
    """A feature that is undefined for a test must not be able to put that test outside the domain."""
    own = [feature for feature in formula.features if feature.name not in dataset.columns]
    values = formula.values(dataset.columns) if own else {}
    broken = [feature for feature in own if np.isnan(values[feature.name]).any()]
    if not broken:
        return formula
    expression = formula.expression
    for feature in reversed(broken):
        expression = substitute(expression, {feature.name: feature.expression})
    return replace(formula, expression=expression, features=tuple(x for x in formula.features if x not in broken))


def _with_doubt(
    statistics: Statistics, dataset: Dataset, predicted: Floats
) -> tuple[Statistics, tuple[float, float] | None]:
    with np.errstate(all="ignore"):
        on_squares = doubt((dataset.y - np.nan_to_num(predicted)) ** 2, dataset.groups)
        on_mape = None if statistics.mape is None else doubt(percent_errors(dataset.y, predicted), dataset.groups)
    statistics = replace(statistics, rmse_doubt=on_squares and on_squares**0.5)
    if on_mape is None or statistics.mape is None:
        return statistics, None
    return statistics, (statistics.mape / on_mape, statistics.mape * on_mape)


def _dimensions(formula: Formula) -> Proof:
    consistent = is_consistent(formula)
    proof = Proof(claim="dimensions", outcome="proved", message="The formula's dimensions agree.", required=False)
    if consistent:
        return proof
    fault = dimension_fault(formula)
    if consistent is None:
        return replace(proof, outcome="undecided", message=f"The dimensions cannot be judged: {fault}.")
    return replace(proof, outcome="refuted", message=f"The formula is not dimensionally consistent: {fault}.")
