"""Cells and labels become the columns of a table, under the user's --unit, --decimal and --missing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from eqsmith.data.dataset import Ints
from eqsmith.data.options.table import ReadOptions
from eqsmith.data.reading.cells import Cells, written_number
from eqsmith.data.reading.heading import Label
from eqsmith.data.reading.limits import check_size
from eqsmith.data.reading.numbers import settle_marks, settle_units
from eqsmith.data.reading.table import Column, Kind, Table
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.names import find, stated_unit
from eqsmith.formulas.record import Note
from eqsmith.formulas.units import is_known


def assemble(
    labels: Sequence[Label],
    cells: Sequence[Cells],
    rows: Ints,
    options: ReadOptions,
    percent_rows: Mapping[str, Sequence[int]],
    delimiter: str = "",
) -> Table:
    check_size(len(rows), len(labels))
    by_name = {label.name: own for label, own in zip(labels, cells, strict=True)}
    units = {find(name, labels, "--unit").name: stated_unit(unit) for name, unit in options.unit.items()}
    settle_marks(by_name, rows, options.decimal, delimiter)
    for setting in options.missing:
        name, equals, values = setting.rpartition("=")
        if not equals:
            raise InputError(f"--missing takes NAME=VALUE, such as fc=0, not '{setting}'")
        _blank(by_name[find(name, labels, "--missing").name], values)
    columns, notes = [], []
    for label, own in zip(labels, cells, strict=True):
        if label.rival_unit and label.name not in units:
            raise InputError(
                f"the header of {label.name} says {label.unit} and the row of units says {label.rival_unit}. "
                f"Say which is right with --unit {label.name}={label.unit}"
            )
        unit = units.get(label.name, label.unit)
        if label.unit not in ("", unit):
            message = (
                f"{label.name} is taken to be in {unit or 'no unit'}, not {label.unit}; its numbers are unchanged."
            )
            notes.append(Note("units", message))
        unit = settle_units(own, np.isin(rows, percent_rows.get(label.name, ())), label.name, unit, rows)
        column = Column(
            header=label.header,
            name=label.name,
            unit=unit,
            numbers=own.numbers,
            text=own.text,
            kinds=own.kinds,
            description=label.description,
        )
        if not column.count and column.has_text.any() and label.name not in units and column.unit == "-":
            column = replace(column, unit="")
        if column.is_numeric and unit and not is_known(unit):
            notes.append(Note("units", f"The unit of {label.name}, '{unit}', is not known, so it stays a label."))
        columns.append(column)
    return Table(columns=tuple(columns), rows=rows, notes=tuple(notes))


def _blank(cells: Cells, values: str) -> None:
    """Turn the listed values into gaps. A list from study.toml arrives as `[0, 'x']`."""
    for value in (part.strip(" '\"") for part in values.strip().strip("[]").split(",")):
        if value == "text":
            gaps = cells.kinds == Kind.TEXT
        elif (written := written_number(value)) and not written.unit:
            gaps = cells.numbers == float(written.digits)
        else:
            gaps = np.strings.lower(np.strings.strip(cells.text)) == value.lower()
            gaps &= (cells.kinds == Kind.TEXT) | (cells.kinds == Kind.GAP)
        cells.numbers[gaps], cells.kinds[gaps], cells.text[gaps] = np.nan, Kind.GAP, ""
