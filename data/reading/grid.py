"""The cells of a sheet, before anything is known of where the table lies."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eqsmith.data.dataset import Ints
from eqsmith.data.reading.cells import Cells
from eqsmith.data.reading.limits import MARGIN, check_area, check_size
from eqsmith.data.reading.table import Kind

_CHUNK = 2048  # rows held as Python objects at one time

Span = tuple[tuple[int, int], tuple[int, int]]  # first and last (row, column), from 0


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[Cells]
    rows: Ints  # the spreadsheet's number of each row; empty rows are not held
    left: int = 0  # empty columns before the first
    merges: Sequence[Span] = ()
    percent_rows: dict[int, list[int]] = field(default_factory=dict)  # by column: fractions shown as percent
    fields: Ints | None = None  # how many each row of a text file has
    delimiter: str = ""

    @cached_property
    def kinds(self) -> NDArray[np.int8]:
        """A row for each row."""
        return np.array([cells.kinds for cells in self.columns], dtype=np.int8).reshape(-1, len(self.rows) or 1).T

    def row(self, position: int) -> list[str]:
        return [cells.shown(position) for cells in self.columns]

    def letter(self, column: int) -> str:
        """The column as a spreadsheet names it."""
        number, letters = column + self.left + 1, ""
        while number:
            number, rest = divmod(number - 1, 26)
            letters = chr(ord("A") + rest) + letters
        return letters

    def fill_merged_rows(self) -> None:
        """A cell merged down several rows holds its value for each of them."""
        for (top, column), (bottom, _) in self.merges:
            first, end = np.searchsorted(self.rows, [top + 1, bottom + 2])
            if 0 <= column - self.left < len(self.columns) and end - first > 1 and self.rows[first] == top + 1:
                cells = self.columns[column - self.left]
                for values in (cells.text, cells.numbers, cells.kinds, cells.marked):
                    values[first:end] = values[first]


def collect(rows: Iterable[Sequence[Any]], read: Callable[[Sequence[Any]], Cells]) -> tuple[list[Cells], Ints, Ints]:
    """Rows turned into columns a chunk at a time, with the number and the length of each row that is not empty."""
    chunks: list[list[Cells]] = []
    numbers, lengths = [np.empty(0, dtype=np.int64)], [np.empty(0, dtype=np.int64)]
    seen = held = filled = width = 0
    rows = iter(rows)
    # The heading gets a chunk of its own, so that the others can be all numbers.
    while chunk := list(islice(rows, _CHUNK if seen else 16)):
        columns = list(zip_longest(*chunk, fillvalue=""))
        while columns and columns[-1].count("") == len(chunk):
            columns.pop()
        width = max(width, len(columns))
        check_size(columns=width, margin=MARGIN)
        if cells := [read(column) for column in columns]:
            used = np.array([column.kinds != Kind.EMPTY for column in cells])
            kept = np.flatnonzero(used.any(axis=0))
            chunks.append(cells if len(kept) == len(chunk) else [column[kept] for column in cells])
            numbers.append(kept + seen + 1)
            lengths.append(np.fromiter(map(len, chunk), np.int64)[kept])
            held, filled = held + len(kept), filled + int(used.sum())
            check_size(rows=held, margin=MARGIN)
            check_area(held, width, filled)
        seen += len(chunk)
    # From the right, so that each chunk's part can be freed as soon as it is copied.
    joined = []
    for index in reversed(range(width)):
        parts = [
            part.pop() if len(part) > index else Cells.of_numbers(np.full(len(own), np.nan))
            for part, own in zip(chunks, numbers[1:], strict=True)
        ]
        joined.append(Cells.joined(parts))
    return joined[::-1], np.concatenate(numbers), np.concatenate(lengths)
