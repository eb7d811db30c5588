"""A validated run: the procedure on all tests, and again without each fold."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from eqsmith.data.dataset import Dataset, Ints
from eqsmith.data.scored import ScoredTests
from eqsmith.data.study import Study
from eqsmith.fitting import assessment, engines
from eqsmith.fitting.categories import Categories
from eqsmith.fitting.comparisons import compare
from eqsmith.fitting.engines.native.vectors import when_compiling
from eqsmith.fitting.finishing import Finished
from eqsmith.fitting.folds import main_folds, other_splits
from eqsmith.fitting.procedure import discover
from eqsmith.fitting.statistics import score
from eqsmith.fitting.teachers import Teacher
from eqsmith.fitting.teachers.summary import teaching
from eqsmith.fitting.workers import Heartbeat, run_all, workers
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.expression import Expr, names_in
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.record import Note, Provenance, Record, Validation

# Told the name of a stage, the steps done and the steps that it has.
Progress = Callable[[str, int, int], None]
_COMPILING = "Compiling the engine, once for this installation"
_ONLY_A_CONSTANT = (
    "A constant was chosen: no formula that obeys the requirements gains more than chance would give with these tests."
)


@dataclass(frozen=True)
class _Outcome:
    """What one pass of the procedure leaves, small enough to send back from a worker."""

    front: list[Finished]
    chosen: Formula
    untaught: Finished | None  # the choice without a teacher
    teachers: tuple[Teacher, ...]
    reference: Expr
    teacher_weight: float
    categories: Categories

    def within(self, size: int) -> Formula:
        """The formula that a user of this pass would pick to stay within a size."""
        return [self.front[0], *(entry for entry in self.front if entry.formula.size <= size)][-1].formula


def _pass(dataset: Dataset, held: Ints | None, study: Study, heartbeat: Heartbeat) -> _Outcome:
    if held is not None:
        dataset = dataset.take(np.delete(np.arange(len(dataset)), held))
    found = discover(dataset, study, heartbeat)
    front, chosen = found.shortlist.front(), found.shortlist.choice().formula
    untaught = found.untaught.best() if held is not None and found.teacher_weight else found.shortlist.choice()
    return _Outcome(front, chosen, untaught, found.teachers, found.reference, found.teacher_weight, found.categories)


class _HeldOut:
    """Predictions for the rows that each pass did not see."""

    def __init__(self, dataset: Dataset, splits: list[Ints], outcomes: list[_Outcome]) -> None:
        self.rows = np.concatenate(splits)
        self.y = dataset.y[self.rows]
        held_columns = [{name: column[held] for name, column in dataset.columns.items()} for held in splits]
        self.passes = list(zip(outcomes, held_columns, strict=True))

    def pooled(self, pick: Callable[[_Outcome], Formula]) -> Floats:
        return np.concatenate([pick(outcome).evaluate(columns) for outcome, columns in self.passes])

    def by_row(self, pooled: Floats) -> Floats:
        """For folds that hold each row once."""
        ordered = np.empty(len(pooled))
        ordered[self.rows] = pooled
        return ordered

    def teachers(self) -> dict[str, Floats]:
        parts: dict[str, list[Floats]] = {}
        for outcome, columns in self.passes:
            for teacher in outcome.teachers:
                for label, predicted in teacher.predictions(columns).items():
                    parts.setdefault(label, []).append(predicted * outcome.categories.effect(columns))
        return {label: self.by_row(np.concatenate(pieces)) for label, pieces in parts.items()}

    def teacher_helped(self) -> bool:
        if any(outcome.untaught is None for outcome, _ in self.passes):
            return True
        taught = score(self.y, self.pooled(lambda outcome: outcome.chosen))
        untaught = score(
            self.y, self.pooled(lambda outcome: outcome.untaught.formula if outcome.untaught else outcome.chosen)
        )
        return (taught.mape or taught.rmse or 0) < (untaught.mape or untaught.rmse or 0)


def run(
    dataset: Dataset,
    study: Study,
    provenance: Provenance,
    independent: Dataset | None,
    progress: Progress,
    meanwhile: Callable[[], None],
) -> tuple[Record, ScoredTests]:
    """`meanwhile` is called as each pass ends, in the caller's thread, while the others go on."""
    engines.check_options(dataset, study)
    notes = (*dataset.notes, *assessment.check_options(dataset, study))
    comparisons = compare(dataset, study)
    folds = main_folds(dataset, study.seed)
    main = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    others = other_splits(dataset, study)
    splits: list[Ints | None] = [None, *main, *(held for group in others.values() for held in group)]

    stage, done = "Searching, on all tests and without each fold", iter(range(len(splits) + 1))
    progress(stage, next(done), len(splits))

    def passed() -> None:
        progress(stage, next(done), len(splits))
        meanwhile()

    with workers(study.jobs, study.scheduler) as heartbeat, when_compiling(partial(progress, _COMPILING)):
        jobs = [partial(_pass, dataset, held, study, heartbeat) for held in splits]
        outcomes = iter(run_all(jobs, passed))
    final = next(outcomes)
    held_out = _HeldOut(dataset, main, [next(outcomes) for _ in main])
    other_scores = {}
    for label, group in others.items():
        other = _HeldOut(dataset, group, [next(outcomes) for _ in group])
        other_scores[label] = score(other.y, other.pooled(lambda outcome: outcome.chosen), len(dataset.inputs))

    from eqsmith.fitting.explanations import explain  # loads SciPy's statistics, as the teacher has by now

    front, predictions = [], {}
    for step, entry in enumerate(final.front):
        progress("Proving and scoring each formula", step, len(final.front) + 1)
        size = entry.formula.size
        pick: Any = (
            (lambda outcome: outcome.chosen) if size == final.chosen.size else partial(_Outcome.within, size=size)
        )
        predictions[size] = held_out.by_row(held_out.pooled(pick))
        front.append(assessment.assess(entry.formula, entry.origin, dataset, study, predictions[size], independent))
    chosen = next(entry for entry in front if entry.formula.size == final.chosen.size)
    formula = chosen.formula
    notes += assessment.score_notes(chosen, dataset, predictions[formula.size], independent, other_scores)
    explanations, shap = explain(final.categories.divided_out(dataset), formula, final.teachers[0], study)
    taught = held_out.teachers()
    progress("Proving and scoring each formula", len(front) + 1, len(front) + 1)
    if not names_in(formula.expression):
        notes += (Note("constant", _ONLY_A_CONSTANT),)
    record = Record(
        front=tuple(front),
        size=formula.size,
        recommended=formula.size,
        provenance=provenance,
        validation=Validation(
            by_study=dataset.by_study,
            studies=0 if dataset.studies is None else len(set(dataset.studies.tolist())),
            folds=len(main),
            others=other_scores,
        ),
        comparisons=comparisons,
        teaching=teaching(
            dataset,
            formula,
            final.teachers,
            final.reference,
            final.teacher_weight,
            held_out.teacher_helped(),
            folds,
            taught,
        ),
        explanations=explanations,
        notes=notes,
    )
    inputs = {variable.name: dataset.columns[variable.name] for variable in dataset.inputs}
    tests = ScoredTests(
        columns=inputs,
        y=dataset.y,
        rows=dataset.rows,
        studies=dataset.studies,
        folds=folds,
        held_out=predictions,
        teachers=taught,
        shap=shap,
    )
    return record, tests
