"""From a table to the tests of a study. Every error in the table or its options is raised here."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eqsmith.data.dataset import Dataset, Ints, with_range
from eqsmith.data.filters import filter_rows
from eqsmith.data.grouping import MIN_GROUPS, codes_of, group_rows, one_spelling, studies_of, study_column
from eqsmith.data.reading.limits import MAX_INPUTS
from eqsmith.data.reading.table import Column, Table, rows_text
from eqsmith.data.roles import Roles, assign_roles
from eqsmith.data.screening.values import (
    outlier_notes,
    refuse_sentinels,
    refuse_zero_results,
    sign_notes,
    slip_notes,
    zero_notes,
)
from eqsmith.data.selection import check_categories, complete_rows, default_inputs, given, screened
from eqsmith.data.steering import steered
from eqsmith.data.study import Study
from eqsmith.data.typed import adopt, derive, typed_formula
from eqsmith.formulas.constraints import Constraints
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.expression import Sum, Var
from eqsmith.formulas.formula import Formula, with_features
from eqsmith.formulas.names import distinct, header_of_key, listed, name_and_unit
from eqsmith.formulas.prediction import Flags, as_categories, in_own_unit, match_inputs
from eqsmith.formulas.quantities import Feature, Variable
from eqsmith.formulas.record import Note

__all__ = ["adopt", "from_arrays", "prepare", "prepare_like", "typed_formula"]

MIN_ROWS = 15
_MIN_ROWS_TO_JUDGE = 2


def prepare(table: Table, study: Study, *, judging: Sequence[str | Formula] = ()) -> Dataset:
    """The tests to fit.

    With `judging`, they are to score those formulas instead: only the columns that these use may
    cost a row, and a few rows are enough.
    """
    roles = assign_roles(table, study, judging)
    target = roles.target
    kept, notes = filter_rows(table, study, roles.features)
    _check_target(table, target, kept, study.signed)
    labels = {column.name: one_spelling(column.labels(), shortest=3) for column in roles.categorical}
    needed = [(target, given(target))]
    for column in roles.required:
        if column.name not in labels:
            table.require_numbers(column, kept)
        needed.append((column, labels[column.name] != "" if column.name in labels else given(column)))
    usable = kept & np.all([filled for _, filled in needed], axis=0)
    chosen, left_out = _chosen_inputs(table, roles, usable, bool(judging))
    needed += [(column, given(column)) for column in chosen if column not in roles.required]
    kept, lacking = complete_rows(table, needed, kept)
    _check_count(kept, [*notes, *lacking], _MIN_ROWS_TO_JUDGE if judging else MIN_ROWS)

    inputs = [column for column in table.columns if column in chosen or column in roles.required]
    if len(inputs) > MAX_INPUTS:
        raise InputError(f"There are {len(inputs)} inputs, and the limit is {MAX_INPUTS}. Choose some with --inputs.")
    columns = {column.name: labels.get(column.name, column.numbers)[kept] for column in inputs}
    variables = [_variable(column, columns[column.name]) for column in inputs]
    for column, variable in zip(inputs, variables, strict=True):
        check_categories(column, variable.categories, table, kept)
    y, rows = target.numbers[kept], table.rows[kept]
    dataset = _dataset(_variable(target, y), variables, roles.features, columns, y, rows)
    if y.min() == y.max():
        raise InputError(f"The target {target.name} is constant: it has the same value in every row.")
    findings = _findings(dataset, study, bool(judging))

    studies, source_notes = studies_of(table, roles.source, kept)
    grouping = group_rows(list(columns.values()), y, studies, rows)
    offered = [column.name for column in inputs if column in chosen and column.name not in labels]
    offered += [feature.name for feature in roles.features]
    dataset = replace(
        dataset,
        groups=grouping.groups,
        studies=studies,
        by_study=grouping.by_study,
        searchable=tuple(name for name in offered if np.ptp(dataset.columns[name])),
        notes=(*table.notes, *notes, *lacking, *left_out, *source_notes, *grouping.notes, *findings),
        table_name=table.name,
        sha256=table.sha256,
    )
    if not judging:
        dataset = _checked_for_search(dataset, offered)
    return steered(dataset, study, offered)


def _check_target(table: Table, target: Column, kept: Flags, signed: bool) -> None:
    if not target.count and target.has_text.any():
        raise InputError(f"The target {target.name} holds text, not numbers.")
    table.require_numbers(target, kept)
    if not given(target)[kept].any():
        raise InputError(
            f"The target {target.name} has no values. "
            "If they are formulas, save the file from a spreadsheet program to store their results."
        )
    if not signed:
        measured = kept & given(target)
        refuse_zero_results(target.name, target.numbers[measured], table.rows[measured])


def _chosen_inputs(table: Table, roles: Roles, usable: Flags, judging: bool) -> tuple[list[Column], list[Note]]:
    """The inputs that a search may use, and notes on the columns left out."""
    if roles.spare is None or not usable.any():
        return roles.named, []
    if judging:
        complete = [
            column for column in screened(roles.spare, roles.target, usable).inputs if given(column)[usable].all()
        ]
        extra = [column for column in complete if column not in roles.required]
        return [*roles.named, *extra[: max(0, MAX_INPUTS - len(roles.required))]], []
    numeric = [column for column in roles.named if column not in roles.categorical]
    selection = default_inputs(table, roles.spare, numeric, roles.target, usable)
    return [*roles.named, *selection.inputs], selection.notes


def _check_count(kept: Flags, reasons: Sequence[Note], least: int) -> None:
    if (count := int(kept.sum())) < least:
        causes = "".join(f" {note.message}" for note in sorted(reasons, key=lambda note: -len(note.rows))[:3])
        raise InputError(f"Too few rows: {count} can be used, and at least {least} are needed.{causes}")


def _variable(column: Column, values: NDArray[Any]) -> Variable:
    variable = Variable(name=column.name, header=column.header, unit=column.unit, description=column.description)
    if values.dtype.kind == "f":
        return with_range(variable, values)
    return replace(variable, unit="", categories=tuple(sorted(set(values.tolist()))))


def _dataset(
    target: Variable,
    inputs: Sequence[Variable],
    features: tuple[Feature, ...],
    columns: Mapping[str, NDArray[Any]],
    y: Floats,
    rows: Ints,
) -> Dataset:
    """A dataset with its features and ranges, in which rows with identical inputs form a group."""
    values = with_features(columns, features)
    for feature in features:
        if (undefined := np.isnan(values[feature.name])).any():
            raise InputError(
                f"The derived feature {feature.name} = {feature.expression} is undefined in "
                f"{rows_text(rows[undefined])}. Change it, or leave those rows out with --where."
            )
    return Dataset(
        target=with_range(target, y),
        inputs=tuple(with_range(variable, values[variable.name]) for variable in inputs),
        features=tuple(with_range(feature, values[feature.name]) for feature in features),
        columns=values,
        y=y,
        groups=codes_of(list(columns.values()), len(y)),
        rows=rows,
        searchable=tuple(name for name, column in values.items() if column.dtype.kind == "f" and np.ptp(column)),
        constraints=Constraints(positive=bool(y.min() > 0)),
    )


def _findings(dataset: Dataset, study: Study, judging: bool) -> list[Note]:
    numeric = [variable for variable in dataset.inputs if not variable.categories]
    inputs = {variable.name: dataset.columns[variable.name] for variable in numeric}
    name, rows = dataset.target.name, dataset.rows
    refuse_sentinels({name: dataset.y} if judging else {name: dataset.y, **inputs}, rows)
    notes = [] if study.signed else sign_notes(name, dataset.y, rows)
    notes += zero_notes(numeric, inputs, rows)
    slips = slip_notes({**inputs, name: dataset.y}, rows)
    named = [row for note in slips for row in note.rows]
    return [*notes, *slips, *outlier_notes(name, dataset.y, list(inputs.values()), rows, named)]


def _checked_for_search(dataset: Dataset, offered: Collection[str]) -> Dataset:
    if not dataset.searchable:
        causes = "".join(f" {note.message}" for note in dataset.notes if note.kind == "left_out")
        raise InputError(f"There is no input of numbers that vary, to predict {dataset.target.name} from.{causes}")
    if (count := int(dataset.groups.max()) + 1) < MIN_GROUPS:
        raise InputError(
            f"Too few different rows: the inputs take {count} sets of values, and {MIN_GROUPS} are needed."
        )
    if fixed := [name for name in offered if name not in dataset.searchable]:
        has = "has" if len(fixed) == 1 else "each have"
        names = listed(fixed, most=len(fixed))
        message = f"{names} {has} one value throughout, so the formula holds for that value only."
        return replace(dataset, notes=(*dataset.notes, Note("left_out", message)))
    return dataset


def prepare_like(table: Table, dataset: Dataset, study: Study) -> Dataset:
    """An independent table in the names and units of `dataset`. The study's row filters do not apply to it."""
    wanted = (*dataset.inputs, dataset.target)
    everything = replace(dataset.formula(Sum(tuple(Var(variable.name) for variable in wanted))), inputs=wanted)
    matched = match_inputs(everything, table.columns, f"The test table {table.name}".strip())
    columns: dict[str, NDArray[Any]] = {}
    needed = []
    for variable in wanted:
        column = matched[variable.name]
        if variable.categories:
            columns[variable.name] = as_categories(column.labels(), variable, everything)
        else:
            columns[variable.name] = in_own_unit(table.require_numbers(column), column, variable)
        needed.append((column, columns[variable.name] != "" if variable.categories else given(column)))
    kept, notes = complete_rows(table, needed, np.ones(len(table), dtype=bool))
    _check_count(kept, notes, 1)
    columns = {name: values[kept] for name, values in columns.items()}
    y, rows = columns.pop(dataset.target.name), table.rows[kept]
    if dataset.constraints.positive and y.min() <= 0:
        raise InputError(
            f"{dataset.target.name} is not positive in {rows_text(rows[y <= 0])} of the test table, although it is in "
            f'every fitted row. If a zero means "not measured", pass --missing {dataset.target.name}=0.'
        )
    own = _dataset(dataset.target, dataset.inputs, dataset.features, columns, y, rows)
    return replace(
        own,
        studies=studies_of(table, study_column(table, taken=list(matched.values())), kept)[0],
        searchable=dataset.searchable,
        reference=dataset.reference,
        dimensionless=dataset.dimensionless,
        constraints=dataset.constraints,
        notes=tuple(replace(note, message=f"In the test table: {note.message}") for note in (*table.notes, *notes)),
        table_name=table.name,
        sha256=table.sha256,
    )


def from_arrays(X: pd.DataFrame | NDArray[Any], y: Any, groups: Any = None, study: Study | None = None) -> Dataset:
    """Every column of X as an input, with no screening. The name of y, if it has one, is the target's header."""
    study = study or Study()
    numbers, results = np.asarray(X, dtype=np.float64), np.asarray(y, dtype=np.float64)
    keys = list(X.columns) if isinstance(X, pd.DataFrame) else [f"x{index}" for index in range(numbers.shape[1])]
    own = getattr(y, "name", None)
    headers = [*map(header_of_key, keys), own if isinstance(own, str) else "y"]
    labels = [name_and_unit(header) for header in headers]
    names = distinct(name or f"x{index}" for index, (name, _) in enumerate(labels))
    *inputs, target = (
        Variable(name=name, header=header, unit=unit)
        for name, header, (_, unit) in zip(names, headers, labels, strict=True)
    )
    columns = dict(zip(names, np.ascontiguousarray(numbers.T), strict=False))
    rows = np.arange(len(results)) + 1
    dataset = _dataset(target, inputs, derive(study.derive, inputs, target), columns, results, rows)
    if groups is not None:
        if np.shape(groups) != results.shape:
            raise InputError(f"groups must have one label for each of the {len(results)} rows.")
        studies = np.array([str(label) for label in np.asarray(groups).tolist()], dtype=object)
        grouping = group_rows(list(columns.values()), results, studies, rows)
        dataset = replace(dataset, groups=grouping.groups, studies=studies, by_study=grouping.by_study)
    return steered(dataset, study, list(dataset.columns))
