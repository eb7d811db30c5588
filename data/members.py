"""`eqsmith predict`: a table of members in, the same rows with their predictions out."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TextIO

from numpy.typing import NDArray

from eqsmith.data.reading.cells import guarded
from eqsmith.data.reading.table import Column, Kind, Table, rows_note
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.names import listed, split_header
from eqsmith.formulas.prediction import (
    as_categories,
    cautions_for,
    in_own_unit,
    label_text,
    match_inputs,
    results_for,
    sparsely_tested,
)

_CELLS_AT_A_TIME = 200_000


@dataclass(frozen=True)
class Predictions:
    table: Table
    results: dict[str, NDArray[Any]]
    notes: list[str]

    def write(self, file: TextIO) -> None:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*(guarded(_header(column)) for column in self.table.columns), *self.results])
        step = _CELLS_AT_A_TIME // (len(self.table.columns) + len(self.results))
        for start in range(0, len(self.table), step):
            part = slice(start, start + step)
            cells = [_as_given(column, part) for column in self.table.columns]
            writer.writerows(zip(*cells, *(_as_text(values[part]) for values in self.results.values()), strict=True))


def predict_members(formula: Formula, table: Table) -> Predictions:
    matched = match_inputs(formula, table.columns)
    notes = [note.message for note in table.notes]
    columns: dict[str, NDArray[Any]] = {}
    unstated = []
    for variable in (variable for variable in formula.inputs if variable.name in matched):
        column = matched[variable.name]
        if variable.categories:
            columns[variable.name] = as_categories(column.labels(), variable, formula)
            continue
        columns[variable.name] = in_own_unit(table.require_numbers(column), column, variable)
        if variable.unit and not column.unit:
            unstated.append(f"{variable.name} [{variable.unit}]")
        elif column.unit and not variable.unit:
            notes.append(f"The formula states no unit for {variable.name}, so {column.unit} is not converted.")
        elif column.unit != variable.unit:
            notes.append(f"{variable.name} is converted from {column.unit} to {variable.unit}.")
    if unstated:
        notes.append(f"Where the table states no unit, the formula's is taken: {listed(unstated, most=100)}.")
    results = results_for(formula, columns, len(table))
    cautions = cautions_for(formula, columns, results["predicted"])
    cautions["Few tests are like these members"] = sparsely_tested(formula, columns) & results["in_range"]
    notes += [
        rows_note("range", f"{reason}: {{rows}}.", table.rows[flags]).message
        for reason, flags in cautions.items()
        if flags.any()
    ]
    return Predictions(table, results, notes)


def _header(column: Column) -> str:
    """The header as saved, with a unit that stood elsewhere."""
    words, unit = split_header(column.header)
    if unit == column.unit or not column.unit:
        return column.header
    return f"{words or column.name} [{column.unit}]"


def _as_given(column: Column, part: slice) -> Iterator[str]:
    """Cells as they were typed, but for numbers in a local form, which are written plainly."""
    cells = zip(*(values[part].tolist() for values in (column.text, column.numbers, column.kinds)), strict=True)
    is_numeric = column.is_numeric
    for text, number, kind in cells:
        if kind == Kind.NUMBER and (not text or (is_numeric and not _reads_as(text, number))):
            yield label_text(number)
        else:
            yield text if kind != Kind.TEXT and (is_numeric or kind != Kind.NUMBER) else guarded(text)


def _reads_as(text: str, number: float) -> bool:
    try:
        return float(text) == number
    except ValueError:
        return False


def _as_text(values: NDArray[Any]) -> list[Any]:
    if values.dtype.kind == "f":
        return [value if value == value else "" for value in values.tolist()]
    return [guarded(value) if isinstance(value, str) and value != "-" else value for value in values.tolist()]
