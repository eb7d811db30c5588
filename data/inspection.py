"""What `eqsmith inspect` says about a table, with or without a target."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from eqsmith.data.grouping import group_rows, studies_of, study_column
from eqsmith.data.prepare import prepare
from eqsmith.data.reading.table import Column, Table
from eqsmith.data.screening.values import slip_notes, zero_notes
from eqsmith.data.selection import screened
from eqsmith.data.study import Study
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.quantities import Variable
from eqsmith.formulas.record import Note


@dataclass(frozen=True)
class Inspection:
    source: Column | None
    studies: int
    roles: dict[str, str]  # by name, where a target is given
    notes: tuple[Note, ...]
    usable_rows: int | None = None
    obstacle: str = ""  # why `fit` would stop


def described(table: Table) -> dict[str, Any]:
    """The document of `inspect --json`."""
    columns = [
        {"header": c.header, "name": c.name, "unit": c.unit, "count": c.count, "mean": _mean(c)} for c in table.columns
    ]
    return {"rows": len(table), "columns": columns}


def _mean(column: Column) -> float | None:
    return float(np.nansum(column.numbers / column.count)) if column.count else None


def inspect(table: Table, study: Study) -> Inspection:
    target = table.column(study.target, "--target") if study.target else None
    source = study_column(table, study.group, [target] if target else [])
    everything = np.ones(len(table), dtype=bool)
    studies, notes = studies_of(table, source, everything)
    count = 0 if studies is None else len(set(studies.tolist()))
    roles = {column.name: role for column, role in ((source, "study"), (target, "target")) if column}
    obstacle = ""
    if target:
        try:
            dataset = prepare(table, study)
            roles |= {variable.name: "input" for variable in dataset.inputs}
            return Inspection(source, count, roles, dataset.notes, len(dataset))
        except InputError as error:
            obstacle = str(error)
    selection = screened([column for column in table.columns if column not in (source, target)], None, everything)
    measured = [*selection.inputs, *([target] if target and target.is_numeric else [])]
    numbers = {column.name: column.numbers for column in measured}
    notes = [*table.notes, *selection.notes, *notes]
    if len(measured) > 1:
        *inputs, last = numbers.values()
        notes += group_rows(inputs, last, studies, table.rows).notes
    notes += zero_notes([Variable(name=column.name, unit=column.unit) for column in measured], numbers, table.rows)
    return Inspection(source, count, roles, (*notes, *slip_notes(numbers, table.rows)), obstacle=obstacle)
