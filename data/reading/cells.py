"""What a cell holds: nothing, a placeholder, text, or a number in one of the ways that people write them."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from eqsmith.data.reading.table import TEXT, Kind
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.prediction import Flags, label_text
from eqsmith.formulas.units import is_known, spelled

_PLACEHOLDER = re.compile(
    r"[-\u2010-\u2015\u2212_=/\\?*.\s]+|n[./ ]?[adrm]\.?|k\. ?a\.|nan|null|nil|none|<na>|nat|unknown|missing"
    r"|tbd|无|없음|not? (?:available|reported|given|measured|applicable|known|data)"
    r"|#(?:n/a|nv|[a-z/0]+[!?]|#+)|err:\d+",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    r"(?P<sign>[-+]?) ?(?:"
    r"(?P<commas>[1-9]\d{0,2}(?:(?:,\d{3})+\.\d*|(?:,\d{3}){2,}))"
    r"|(?P<points>[1-9]\d{0,2}(?:(?:\.\d{3})+,\d*|(?:\.\d{3}){2,}))"
    r"|(?P<spaces>[1-9]\d{0,2}(?:[ '\u2019]\d{3})+(?:[.,]\d*)?)"
    r"|(?P<plain>\d+[.,]?\d*|[.,]\d+))"
    r"(?:[eE](?P<power>[-+]?\d+)| ?[x×*] ?10\^(?P<tens>[-+]?\d+))? ?(?P<unit>[^\d\s,.+-].*)?",
    re.ASCII,
)
_FORMULA_START = re.compile(r"\s*[-=+@']|[\t\r]")
_LONGEST_NUMBER = 60
# A superscript digit is a footnote mark or a power, so it must not become one more digit.
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_SIGNS = str.maketrans("\u2212\u2013", "--", "\u200b\u200e\u200f\ufeff")


class Written(NamedTuple):
    """A number as it was typed."""

    digits: str  # with at most one mark, which may be a comma
    unit: str
    decimal: str  # the decimal mark, where grouped thousands give it away


def written_number(cell: str) -> Written | None:
    if len(cell) > _LONGEST_NUMBER:
        return None
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", _RAISED.sub(r"^\g<0>", cell)).translate(_SIGNS)
    match = _NUMBER.fullmatch(cell.strip().removeprefix("'"))
    if not match or (match["unit"] and (not is_known(match["unit"]) or spelled(match["unit"]) == "-")):
        return None
    if match["commas"]:
        digits, decimal = match["commas"].replace(",", ""), "."
    elif match["points"]:
        digits, decimal = match["points"].replace(".", ""), ","
    else:
        digits, decimal = match["plain"] or re.sub(r"[^\d.,]", "", match["spaces"]), ""
    power = match["power"] or match["tens"]
    return Written(match["sign"] + digits + (f"e{power}" if power else ""), spelled(match["unit"] or ""), decimal)


def guarded(text: str) -> str:
    """Text for a CSV file. An apostrophe keeps a spreadsheet from running it as a formula."""
    return f"'{text}" if _FORMULA_START.match(text) else text


@dataclass(frozen=True)
class Cells:
    """One column of a sheet."""

    text: NDArray[Any]
    numbers: Floats
    kinds: NDArray[np.int8]
    marked: Flags  # a number typed with a comma, grouping or a unit: its value is provisional

    def __getitem__(self, positions: Any) -> Self:
        return type(self)(self.text[positions], self.numbers[positions], self.kinds[positions], self.marked[positions])

    def shown(self, position: int) -> str:
        if self.kinds[position] == Kind.NUMBER and not self.text[position]:
            return label_text(float(self.numbers[position]))
        return "" if self.kinds[position] == Kind.EMPTY else str(self.text[position])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in cls.__dataclass_fields__))

    @classmethod
    def of_numbers(cls, numbers: Floats) -> Self:
        """Numbers that were stored as such. NaN is an empty cell."""
        text, infinite = np.zeros(len(numbers), dtype=TEXT), np.isinf(numbers)
        text[infinite] = "inf"
        kinds = np.select([np.isnan(numbers), infinite], [Kind.EMPTY, Kind.TEXT], Kind.NUMBER).astype(np.int8)
        return cls(text, np.where(infinite, np.nan, numbers), kinds, np.zeros(len(numbers), dtype=bool))

    @classmethod
    def of_text(cls, cells: Sequence[str]) -> Self:
        text, whole = np.array(cells, dtype=TEXT), "".join(cells)
        marked = np.strings.find(text, ",") >= 0 if "," in whole else np.zeros(len(text), dtype=bool)
        plain = [cell.replace(",", ".") for cell in cells] if "," in whole else cells
        if "_" in whole:  # Python would read the label 1_2 as twelve
            plain = ["" if "_" in cell else cell for cell in plain]
        numbers, kinds = _plain_numbers(plain), np.full(len(text), Kind.NUMBER, dtype=np.int8)
        if len(rest := np.flatnonzero(~np.isfinite(numbers))):
            others = text[rest].tolist()
            codes = {cell: code for code, cell in enumerate(dict.fromkeys(others))}
            readings = np.array([_reading(cell) for cell in codes], dtype=np.float64)
            numbers[rest], kinds[rest], marked[rest] = readings[[codes[cell] for cell in others]].T
        return cls(text, numbers, kinds, marked)

    @classmethod
    def of_values(cls, cells: Sequence[Any]) -> Self:
        """The cells of a workbook or a DataFrame, where a number is not text."""
        types = set(map(type, cells))
        if types <= {float, int}:
            return cls.of_numbers(np.array(cells, dtype=np.float64))
        numeric = {kind for kind in types if issubclass(kind, Real | Decimal) and kind is not bool}
        stored = np.array([type(cell) in numeric for cell in cells], dtype=bool)
        typed = cls.of_text(["" if type(cell) in numeric or cell is None else label_text(cell) for cell in cells])
        if stored.any():
            own = cls.of_numbers(np.array([cell for cell in cells if type(cell) in numeric], dtype=np.float64))
            typed.text[stored], typed.numbers[stored], typed.kinds[stored] = own.text, own.numbers, own.kinds
        return typed


def _plain_numbers(cells: Sequence[str]) -> Floats:
    """The cells that Python reads as numbers, and NaN for the others."""
    numbers: list[float] = []
    remaining = iter(cells)
    while len(numbers) < len(cells):
        try:
            numbers.extend(map(float, remaining))
        except ValueError:
            numbers.append(math.nan)
    return np.array(numbers, dtype=np.float64)


def _reading(cell: str) -> tuple[float, int, bool]:
    """The value, the kind, and whether the value is provisional."""
    if not cell or cell.isspace():
        return math.nan, Kind.EMPTY, False
    if not cell[0].isalpha() and (written := written_number(cell)):
        value = float(written.digits.replace(",", "."))
        if math.isfinite(value):
            return value, Kind.NUMBER, written.digits != cell.strip() or "," in cell
    is_gap = len(cell) <= _LONGEST_NUMBER and _PLACEHOLDER.fullmatch(cell.strip())
    return math.nan, Kind.GAP if is_gap else Kind.TEXT, False
