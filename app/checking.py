"""Judging any formula against a table of tests."""

from __future__ import annotations

from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.data.prepare import prepare
from eqsmith.data.reading import read_table
from eqsmith.data.scored import ScoredTests
from eqsmith.data.study import make_study
from eqsmith.fitting.assessment import assess, check_options, score_notes
from eqsmith.fitting.comparisons import compare, for_table, is_stored, named_formulas, resolved, scope_notes
from eqsmith.fitting.independent import read_independent
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.insight import Origin
from eqsmith.formulas.prediction import in_own_unit
from eqsmith.formulas.proofs import BOXES
from eqsmith.formulas.record import Note, Record, Validation
from eqsmith.formulas.storage import read_record
from eqsmith.result import Result, provenance_of

if TYPE_CHECKING:
    import pandas as pd

_BOXES = 10 * BOXES  # there is only one formula to prove


def check(
    formula: str | PathLike[str] | Formula | Result, table: str | PathLike[str] | pd.DataFrame, **options: Any
) -> Result:
    """The statistics, proofs, trends and design values of any formula, as `eqsmith check` gives them.

    `formula` is formula text, the name of a published formula, a formula.json, a Formula or a Result.
    The options are those of the command, such as `target="V"` or `increasing="fc"`.
    """
    given, stored = _given(formula)
    is_file = isinstance(table, str | PathLike)
    study = make_study(table=str(table) if is_file else "", **options)
    if not study.target and isinstance(given, Formula):
        study = replace(study, target=given.target.name)
    judging = [given, *named_formulas(study).values()]
    dataset = prepare(read_table(study.table if is_file else table, study), study, judging=judging)
    judged = for_table(given, dataset)
    independent = read_independent(dataset, study, judged)
    notes = [*dataset.notes, *check_options(dataset, study), *scope_notes("The formula", given, dataset)]
    comparisons = compare(dataset, study)

    origin = Origin(engine="published" if judged.source else "typed")
    if isinstance(given, Formula) and _fitted_to(given, stored, dataset):
        origin = Origin(engine=stored.shown.origin.engine if stored else "fitted")
        relative = given.interval and given.interval.relative
        judged = replace(judged, interval=given.interval if relative else None)
        study = replace(study, simulated=study.simulated or bool(stored and stored.provenance.simulated))
        message = "The formula was fitted to these tests, so these figures are in-sample. Quote the error of its run."
        notes.append(Note("in_sample", message))
    entry = assess(judged, origin, dataset, study, None, independent, boxes=_BOXES)
    record = Record(
        front=(entry,),
        size=entry.formula.size,
        recommended=entry.formula.size,
        provenance=provenance_of(dataset, study),
        validation=Validation(by_study=dataset.by_study, studies=len(entry.biases)),
        comparisons=comparisons,
        notes=(*notes, *score_notes(entry, dataset, judged.evaluate(dataset.columns), independent)),
    )
    inputs = {variable.name: dataset.columns[variable.name] for variable in dataset.inputs}
    return Result(record, ScoredTests(columns=inputs, y=dataset.y, rows=dataset.rows, studies=dataset.studies), study)


def _given(formula: str | PathLike[str] | Formula | Result) -> tuple[str | Formula, Record | None]:
    if isinstance(formula, Result):
        return formula.formula, formula.record
    if isinstance(formula, Formula):
        return formula, None
    if isinstance(formula, PathLike) or is_stored(formula):
        record = read_record(Path(fspath(formula).strip()))
        return record.formula, record
    return resolved(formula), None


def _fitted_to(formula: Formula, stored: Record | None, dataset: Dataset) -> bool:
    """Whether one of our fits saw these tests: the file is the same, or holds the two extremes of its target."""
    if formula.source or (stored and not stored.shown.origin.was_fitted):
        return False
    if stored and stored.provenance.sha256 and stored.provenance.sha256 == dataset.sha256:
        return True
    y = in_own_unit(dataset.y, dataset.target, formula.target)
    extremes = (formula.target.low, formula.target.high)
    return all(end is not None and np.isclose(y, end, rtol=1e-9, atol=0).any() for end in extremes)
