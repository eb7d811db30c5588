"""The final value of typed numbers: which mark is the decimal one, and units typed into cells."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eqsmith.data.dataset import Ints
from eqsmith.data.reading.cells import Cells, written_number
from eqsmith.data.reading.table import TEXT, Kind
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.prediction import Flags
from eqsmith.formulas.units import PURE, convert, same_dimension

_MARKS = {"point": ".", "comma": ","}


@dataclass(frozen=True)
class _Typed:
    """The numbers of a column that were typed as text."""

    doubtful: dict[str, Ints]  # by mark: cells such as 1,234 or 1.234
    decimals: set[str]  # the marks that other cells show to be decimal
    grouped: bool  # whether a cell such as 1,234.5 shows that thousands are separated


def _written(cells: Cells) -> tuple[Ints, Ints, list[Any]]:
    """The marked cells, each with a code into the list of distinct readings."""
    positions = np.flatnonzero(cells.marked & (cells.kinds == Kind.NUMBER))
    # A bare decimal comma is by far the commonest, and needs no second look.
    positions = positions[~np.strings.isdigit(np.strings.replace(cells.text[positions], ",", "", 1))]
    codes, texts = pd.factorize(cells.text[positions].astype(object))
    return positions, codes, [written_number(text) for text in texts]


def _typed(cells: Cells) -> _Typed:
    digits = np.where(cells.kinds == Kind.NUMBER, np.strings.strip(cells.text), np.array("", dtype=TEXT))
    positions, codes, readings = _written(cells)
    digits[positions] = np.array(["" if r.decimal else r.digits for r in readings], dtype=TEXT)[codes]
    digits = np.strings.lstrip(digits, "+-")
    doubtful, decimals = {}, {reading.decimal for reading in readings} - {""}
    for mark in ".,":
        place = np.strings.find(digits, mark)
        like_thousands = (place >= 1) & (place <= 3) & (np.strings.str_len(digits) - place == 4)
        like_thousands &= ~np.strings.startswith(digits, "0") & (np.strings.find(np.strings.lower(digits), "e") < 0)
        doubtful[mark] = np.flatnonzero(like_thousands)
        if ((place >= 0) & ~like_thousands).any():
            decimals.add(mark)
    return _Typed(doubtful, decimals, any(reading.decimal for reading in readings))


def settle_marks(columns: dict[str, Cells], rows: Ints, asked: str, delimiter: str) -> None:
    """Read 1,234 and 1.234 as the other cells of the column, or else of the table, show them to be meant."""
    numeric = {
        name: cells
        for name, cells in columns.items()
        if (cells.kinds == Kind.NUMBER).sum() > (cells.kinds == Kind.TEXT).sum()
    }
    if asked != "comma" and delimiter != ";" and not any(cells.marked.any() for cells in numeric.values()):
        return
    typed = {name: _typed(cells) for name, cells in numeric.items()}
    anywhere = set().union(*(column.decimals for column in typed.values()))
    commas_occur = "," in anywhere or any(len(column.doubtful[","]) for column in typed.values())
    if not anywhere and not commas_occur and delimiter != ";":
        anywhere = {"."}
    any_grouped = any(column.grouped for column in typed.values())
    for name, column in typed.items():
        decimals = {_MARKS[asked]} if asked else column.decimals or anywhere
        for mark, positions in column.doubtful.items():
            # In a file divided by commas, a point is decimal unless its own column says otherwise.
            own = {"."} if mark == "." and delimiter == "," and not asked and not column.decimals else decimals
            if not len(positions):
                continue
            is_thousands = mark not in own
            unproved = is_thousands and not asked and not column.grouped
            if len(own) != 1 or (unproved and _may_be_decimal(numeric[name], positions, mark, any_grouped)):
                cell = str(numeric[name].text[positions[0]]).strip()
                raise InputError(
                    f"'{cell}' in row {rows[positions[0]]} of the column {name} is ambiguous: its "
                    f"{'point' if mark == '.' else 'comma'} may be a decimal mark or a thousands separator. "
                    "Say which mark is decimal with --decimal point or --decimal comma"
                )
            if is_thousands:
                numeric[name].numbers[positions] = np.round(numeric[name].numbers[positions] * 1000)


def _may_be_decimal(cells: Cells, doubtful: Ints, mark: str, any_grouped: bool) -> bool:
    """Whether cells that read as thousands fit their column better as decimals typed with the other mark."""
    others = np.abs(np.delete(cells.numbers, doubtful))
    if not len(others := others[others > 0]):
        return mark == "." and not any_grouped  # a whole column pasted from an English source
    smallest = np.abs(cells.numbers[doubtful]).min()
    return bool(1000 * smallest / others.max() > max(others.min() / smallest, 30))


def settle_units(cells: Cells, shown_as_percent: Flags, name: str, unit: str, rows: Ints) -> str:
    """Bring cells such as `200 mm` and `1.5%` to the unit of their column, which is returned."""
    positions, codes, readings = _written(cells)
    is_number = cells.kinds == Kind.NUMBER
    shown_as_percent = shown_as_percent & is_number & (cells.text == "")
    if not shown_as_percent.any() and not any(reading.unit for reading in readings):
        return unit
    own: NDArray[Any] = np.full(len(rows), "", dtype=object)
    own[positions] = np.array([reading.unit for reading in readings], dtype=object)[codes]
    if not unit or same_dimension(unit, PURE):
        own[shown_as_percent] = PURE
    bare = is_number & (own == "") & (cells.numbers != 0)
    stated = Counter(own[own != ""].tolist())
    if not unit and stated.total() > np.count_nonzero(cells.kinds == Kind.TEXT):
        commonest = stated.most_common(1)[0][0]
        if commonest in ("%", PURE) and bare.any():
            raise InputError(
                f"the column {name} has a percentage in row {rows[(own != '').argmax()]} and a bare number in row "
                f"{rows[bare.argmax()]}. Say what the bare numbers are with --unit {name}=% or --unit {name}=-"
            )
        # Labels such as 1N and 2F are not forces and temperatures.
        if stated[commonest] > bare.sum() and all(same_dimension(commonest, other) for other in stated):
            unit = PURE if commonest == "%" else commonest
    for typed in stated:
        chosen = own == typed
        try:
            converted = convert(cells.numbers[chosen], typed, unit)
            cells.numbers[chosen] = [float(f"{value:.15g}") for value in converted.tolist()]
        except InputError:
            cells.numbers[chosen], cells.kinds[chosen] = np.nan, Kind.TEXT
    return unit
