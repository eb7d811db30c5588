"""A table as it was understood: named columns of numbers and text, with the spreadsheet's row numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eqsmith.data.dataset import Ints
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.names import candidates, find, listed, tidy_label
from eqsmith.formulas.prediction import Flags, label_text
from eqsmith.formulas.record import Note

TEXT = np.dtypes.StringDType()


class Kind(IntEnum):
    """What a cell holds."""

    EMPTY = 0
    GAP = 1  # a placeholder such as "-" or "n/a"
    TEXT = 2
    NUMBER = 3


@dataclass(frozen=True, kw_only=True, eq=False)
class Column:
    header: str  # as saved
    name: str
    unit: str
    numbers: Floats  # NaN where the cell holds none
    text: NDArray[Any]  # as saved; empty where a workbook stores a number
    kinds: NDArray[np.int8]
    description: str = ""  # from another row of the heading

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.kinds == Kind.NUMBER))

    @property
    def has_text(self) -> Flags:
        return self.kinds == Kind.TEXT

    @property
    def is_numeric(self) -> bool:
        return self.count > int(np.count_nonzero(self.has_text))

    def labels(self) -> NDArray[Any]:
        """Each cell as text with tidy spaces, and "" for none."""
        cells = self.text.astype(object)
        stored = (self.kinds == Kind.NUMBER) & (self.text == "")
        cells[stored] = [label_text(number) for number in self.numbers[stored].tolist()]
        cells[self.kinds == Kind.EMPTY] = ""
        tidy = {cell: tidy_label(cell) for cell in set(cells.tolist())}
        labels = np.array([tidy[cell] for cell in cells.tolist()], dtype=object)
        # Among labels "none" is one more kind, as in a column of fibre types.
        labels[(self.kinds == Kind.GAP) & (np.strings.lower(self.text) != "none")] = ""
        return labels


@dataclass(frozen=True, kw_only=True, eq=False)
class Table:
    columns: tuple[Column, ...]  # in file order
    rows: Ints  # as the spreadsheet numbers them
    name: str = ""
    sha256: str = ""
    sheet: str = ""
    header_row: int | None = None
    blocks: NDArray[Any] | None = None  # each row's heading, where headings divide the table
    notes: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    def column(self, asked: str, role: str = "the request") -> Column:
        """The column with this name, header or description."""
        wanted = asked.strip().casefold()
        # A header may begin in the row above, as "Failure" over "load" does.
        described = [
            c for c in self.columns if wanted in (c.description.casefold(), f"{c.description} {c.name}".casefold())
        ]
        if asked and len(described) == 1 and not candidates(asked, self.columns):
            return described[0]
        return find(asked, self.columns, role)

    def require_numbers(self, column: Column, wanted: Flags | None = None) -> Floats:
        """The numbers of a column that must hold no text in the wanted rows."""
        wrong = np.flatnonzero(column.has_text if wanted is None else column.has_text & wanted)
        if len(wrong):
            cell = shortened(column.text[wrong[0]])
            others = f" (also in {rows_text(self.rows[wrong[1:]])})" if len(wrong) > 1 else ""
            raise InputError(
                f"The column '{column.header or column.name}' holds the text '{cell}' in row {self.rows[wrong[0]]}"
                f"{others}, where a number is needed. Correct it, or pass --missing {column.name}=text "
                "to count such cells as empty."
            )
        return column.numbers


def split_names(items: Iterable[str], columns: Sequence[Any]) -> list[str]:
    """Lists such as "d,fc" taken apart, keeping together a header such as "fc,new"."""
    names = []
    for item in items:
        parts = item.split(",")
        while parts:
            longest = range(min(len(parts), 6), 1, -1)
            count = next((n for n in longest if _is_header(",".join(parts[:n]), columns)), 1)
            names.append(",".join(parts[:count]).strip())
            parts = parts[count:]
    return [name for name in names if name]


def _is_header(text: str, columns: Sequence[Any]) -> bool:
    return bool(candidates(text, [column for column in columns if "," in getattr(column, "header", "")]))


def shortened(text: str) -> str:
    text = tidy_label(text[:200])
    return text if len(text) <= 40 else text[:37] + "..."


def rows_text(rows: Ints | Sequence[int]) -> str:
    """`row 7`, or `rows 3, 8 to 12 and 40`."""
    numbers = np.unique(rows)
    starts = np.flatnonzero(np.diff(numbers, prepend=numbers[0] - 2) > 1)
    ends = np.append(starts[1:], len(numbers)) - 1
    parts: list[str] = []
    for first, last in zip(numbers[starts[:12]], numbers[ends[:12]], strict=True):
        parts += [f"{first} to {last}"] if last - first > 1 else [str(row) for row in range(first, last + 1)]
    if len(starts) > 12:
        parts.append(f"{len(numbers) - starts[12]:,} more")
    return f"row{'s' * (len(numbers) > 1)} {listed(parts, most=len(parts))}"


def rows_note(kind: str, message: str, rows: Ints | Sequence[int]) -> Note:
    """A note on some rows. The message has `{rows}` where they are to be listed, `{count}` for "3 rows"."""
    count = f"{len(rows):,} row{'s' * (len(rows) > 1)}"
    text = message.replace("{rows}", rows_text(rows)).replace("{count}", count)
    return Note(kind, text, tuple(np.unique(rows).tolist()))
