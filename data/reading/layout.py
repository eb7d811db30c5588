"""Where the table lies in a sheet: its heading, its columns and the rows that are tests."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eqsmith.data.dataset import Ints
from eqsmith.data.reading.grid import Grid
from eqsmith.data.reading.heading import (
    Heading,
    Label,
    check_same_units,
    coverage,
    find_heading,
    headers_of,
    is_row_of_units,
    labels_of,
)
from eqsmith.data.reading.summaries import summary_rows, summary_words
from eqsmith.data.reading.table import Kind, rows_note
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.names import name_and_unit, split_header
from eqsmith.formulas.prediction import Flags
from eqsmith.formulas.record import Note
from eqsmith.formulas.units import is_known

_LONGEST_PREAMBLE = 30


@dataclass
class Layout:
    """Positions in the grid."""

    heading: Heading
    labels: dict[int, Label]  # by column
    tests: Ints
    block_titles: Ints  # rows with one cell of text, each over a block of tests
    notes: list[Note] = field(default_factory=list)


class _Shape:
    """What each row looks like in the columns that are well filled with numbers."""

    def __init__(self, kinds: NDArray[Any], start: int) -> None:
        counts = (kinds[start:] == Kind.NUMBER).sum(axis=0)
        self.numeric: Flags = (counts >= max(1, 0.5 * counts.max(initial=0))).astype(bool)
        core = kinds[:, self.numeric]
        self.numbers, self.words, self.gaps = ((core == k).sum(axis=1) for k in (Kind.NUMBER, Kind.TEXT, Kind.GAP))
        half = max(1, self.numeric.sum() / 2)
        self.full: Flags = (self.numbers >= half) & (self.numbers > self.words)
        self.wordy: Flags = (self.words >= half) & (self.words > self.numbers)
        if not self.full[start:].any():
            self.full = self.numbers > 0
        self.full[:start] = False


def lay_out(grid: Grid, header_row: int | None) -> Layout | None:
    """None if the sheet holds no numbers."""
    header = None
    if header_row is not None:
        if header_row not in grid.rows:
            raise InputError(f"--header-row names row {header_row}, which is empty")
        header = int(np.searchsorted(grid.rows, header_row))
    kinds = grid.kinds.copy()
    if not (kinds[0 if header is None else header + 1 :] == Kind.NUMBER).any():
        return None
    shape, heading = _locate(grid, kinds, header)
    notes = []
    for block in _side_blocks(grid, kinds, heading):
        kinds[:, block] = Kind.EMPTY
        span = " to ".join(dict.fromkeys(map(grid.letter, (block[0], block[-1]))))
        notes.append(
            Note("layout", f"What stands beside the table in column{'s' * (len(block) > 1)} {span} is not read.")
        )
    if notes:
        shape, heading = _locate(grid, kinds, header)
    headers = headers_of(grid, heading)
    filled = kinds != Kind.EMPTY
    columns = [
        c
        for c, header_text in enumerate(headers)
        if filled[heading.end :, c].any() or (header_text and filled[:, c].any())
    ]
    labels = dict(zip(columns, labels_of(grid, heading, columns), strict=True))
    layout = Layout(heading, labels, np.empty(0, dtype=np.int64), np.empty(0, dtype=np.int64), notes)
    _sort_rows(grid, kinds, shape, layout, chosen=header is not None)
    used = filled[layout.tests].any(axis=0) | filled[layout.block_titles].any(axis=0)
    layout.labels = {column: label for column, label in labels.items() if label.header or used[column]}
    _check_fields(grid, layout, shape)
    _check_upright(grid, layout)
    return layout


def _locate(grid: Grid, kinds: NDArray[Any], header: int | None) -> tuple[_Shape, Heading]:
    start = 0 if header is None else header + 1
    while True:
        shape = _Shape(kinds, start)
        first = int(shape.full.argmax())
        live = (kinds[first:] != Kind.EMPTY).any(axis=0)
        heading = find_heading(grid, first, live, shape.numeric, header)
        if heading.header is not None and _numbers_the_columns(grid, first, shape):
            return shape, Heading(heading.header, heading.units, heading.others, last=first)
        if heading.header is None and shape.words[first] and shape.words[first + 1 :].sum() < shape.words[first]:
            return _locate(grid, kinds, first)  # some headers are numbers, such as ages in days
        later = np.flatnonzero(shape.wordy[first : first + _LONGEST_PREAMBLE]) + first
        if header is not None or not len(later) or not shape.full[later[0] :].any():
            return shape, heading
        # Numbers above a fuller heading, or a few of them set apart from it, are details of the file.
        fuller = coverage(grid, later[0], live) > (
            0 if heading.header is None else coverage(grid, heading.header, live)
        )
        set_apart = grid.rows[later[0]] - grid.rows[later[0] - 1] > 1 and later[0] - first <= 3
        repeats = heading.header is not None and _likeness(grid, later[0], heading.header) > 0.5
        if repeats or not (fuller or set_apart) or shape.full[later[0] :].sum() <= later[0] - first:
            return shape, heading
        start = int(later[0]) + 1
        kinds[: later[0]] = Kind.EMPTY


def _numbers_the_columns(grid: Grid, position: int, shape: _Shape) -> bool:
    """The row 1, 2, 3, ... that printed tables have under their headers."""
    cells = [cell.strip("() ") for cell in grid.row(position) if cell.strip()]
    return len(cells) >= 4 and shape.full.sum() > 5 and cells == [str(n + 1) for n in range(len(cells))]


def _likeness(grid: Grid, position: int, header: int) -> float:
    """The share of a row's cells that repeat a header."""
    own, names = ([name_and_unit(cell)[0].casefold() for cell in grid.row(row)] for row in (position, header))
    own = [name for name in own if name]
    return sum(name in names for name in own) / max(len(own), 1)


def _side_blocks(grid: Grid, kinds: NDArray[Any], heading: Heading) -> list[list[int]]:
    """Runs of columns that are set apart from the table and do not keep step with its rows."""
    headers = headers_of(grid, heading)
    body = kinds[heading.end :]
    filled = body != Kind.EMPTY
    counts = filled.sum(axis=0)
    captions = {
        column
        for column in np.flatnonzero((counts > 0) & (counts <= 20) & (counts < counts.max()))
        if summary_words(grid.columns[column]).sum() >= max(1, counts[column] / 3)
    }
    apart = [not header and (not counts[column] or column in captions) for column, header in enumerate(headers)]
    blocks = [list(run) for is_gap, run in groupby(range(len(headers)), apart.__getitem__) if not is_gap]
    main = max(blocks, key=lambda block: np.count_nonzero(body[:, block] == Kind.NUMBER))
    tests = (body[:, main] == Kind.NUMBER).any(axis=1)
    names = {name_and_unit(headers[column])[0] for column in main} - {""}
    aside = []
    for block in blocks:
        rows = np.flatnonzero(filled[:, block].any(axis=1))
        if block is main or not len(rows):
            continue
        compact = rows[-1] - rows[0] <= 1.3 * len(rows) + 2
        out_of_step = len(rows) < 0.6 * tests.sum() or tests[rows].mean() < 0.6
        captioned = bool({block[0] - 1, block[0]} & captions) and len(rows) < tests.sum()
        repeats = sum(name_and_unit(headers[column])[0] in names for column in block) > max(1, len(block) / 2)
        # Headed columns of nothing but numbers were merely filled in for the first tests alone.
        is_data = len(rows) > 3 and tests[rows].all() and all(headers[column] for column in block)
        is_data = is_data and not (body[:, block] == Kind.TEXT).any()
        if captioned or repeats or (compact and out_of_step and not is_data):
            aside.append([block[0] - 1, *block] if block[0] - 1 in captions else block)
    return aside


def _sort_rows(grid: Grid, kinds: NDArray[Any], shape: _Shape, layout: Layout, chosen: bool) -> None:
    """Set the tests apart from repeated headings, other tables, notes and summaries."""
    heading, positions = layout.heading, np.arange(len(kinds))
    filled = (kinds != Kind.EMPTY).sum(axis=1)
    body = (positions >= heading.end) & (filled > 0)
    after_blank = np.append(False, (np.diff(grid.rows) > 1) | (filled[:-1] == 0))

    def set_aside(rows: Flags, message: str) -> None:
        if (rows := rows & body).any():
            layout.notes.append(rows_note("layout", message, grid.rows[rows]))
            body[rows] = False

    again, end = _later_headings(grid, shape, layout, body, after_blank)
    set_aside(again, "The heading comes again in {rows}.")
    if not chosen and shape.full[end:].sum() >= max(5, shape.full[:end].sum() / 2) and heading.header is not None:
        raise InputError(
            f"it holds one table under row {grid.rows[heading.header]} and another under row {grid.rows[end]}. "
            "Choose one with --header-row"
        )
    set_aside(positions >= end, "Another table, in {rows}, is not read.")
    if len(layout.labels) > 1:
        set_aside((kinds == Kind.GAP).sum(axis=1) == filled, "There is no value in {rows}.")
    # A test may lack every number, but then it has placeholders or several cells of text.
    bare = (shape.numbers == 0) & (shape.gaps == 0) & ((filled == 1) | (shape.words < 2))
    if shape.numeric.sum() == 1:
        bare &= (shape.words == 0) | ((filled == 1) & (len(layout.labels) > 1))
    last = int(np.flatnonzero(shape.full & body).max(initial=0))
    bare &= (filled == 1) | (positions > last) | ((filled == 2) & (shape.words == 1))
    layout.block_titles = np.flatnonzero(body & bare & (positions < last) & (kinds == Kind.TEXT).any(axis=1))
    set_aside(bare, "There is no test, only text, in {rows}.")
    columns = list(layout.labels)
    summary = summary_rows([grid.columns[column] for column in columns], shape.numeric[columns], body)
    set_aside(summary, "A summary of the tests, in {rows}, is not read.")
    below = positions >= _end_of_tests(shape, body, after_blank | ~body)
    set_aside(below & (shape.gaps == 0), "What stands below the table, in {rows}, is not read.")
    layout.tests = np.flatnonzero(body)


def _end_of_tests(shape: _Shape, body: Flags, breaks: Flags) -> int:
    """The end of the last unbroken run of rows that reads as tests, and not as a legend or a bibliography."""
    runs = np.cumsum(breaks)
    clean = body & (4 * shape.words <= shape.numbers)
    sizes, full, tidy, partial = (
        np.bincount(runs, flags)
        for flags in (body, body & shape.full, clean & shape.full, clean & (shape.numbers >= 2))
    )
    # Text among the numbers is forgiven in a lone row, and in a run too long to be a footer.
    are_tests = (tidy > sizes / 2) | (full >= np.where(sizes == 1, 1, max(5, full.sum() / 10)))
    are_tests |= (partial > sizes / 2) & (sizes >= 3)
    are_tests[runs[(body & shape.full).argmax()]] = True
    return int(np.searchsorted(runs, np.flatnonzero(are_tests)[-1], side="right"))


def _later_headings(grid: Grid, shape: _Shape, layout: Layout, body: Flags, after_blank: Flags) -> tuple[Flags, int]:
    """The rows that repeat the heading, and the row where a different table begins."""
    again = np.zeros(len(body), dtype=bool)
    header, first = layout.heading.header, int(shape.full.argmax())
    if header is None:
        return again, len(body)
    heading_rows = [grid.row(row) for row in range(max(0, header - 2), layout.heading.end)]
    names = [name_and_unit(cell)[0].casefold() for cell in grid.row(header)]
    for row in np.flatnonzero(body & shape.wordy)[:20_000]:
        cells = grid.row(row)
        if cells in heading_rows:
            again[row] = True
        elif row < first:
            continue
        elif _likeness(grid, row, header) > 0.5:
            if any(name_and_unit(cells[c])[0].casefold() not in ("", names[c]) for c in np.flatnonzero(shape.numeric)):
                return again, int(row)
            check_same_units(grid, row, layout.labels, is_header=True)
            again[row] = True
        elif is_row_of_units(grid, row, shape.numeric):
            check_same_units(grid, row, layout.labels, is_header=False)
            again[row] = True
        elif (after_blank[row] or not shape.numbers[row - 1]) and shape.words[row] > 1 and not shape.numbers[row]:
            return again, int(row)
    return again, len(body)


def _check_fields(grid: Grid, layout: Layout, shape: _Shape) -> None:
    """A delimiter inside a cell, or one too few, moves the rest of its row under the wrong headers."""
    header, tests = layout.heading.header, layout.tests
    if grid.fields is None or header is None:
        return
    width = int(grid.fields[max(0, header - 1) : layout.heading.end].max())
    longer = tests[grid.fields[tests] > width]
    spilled = (grid.kinds[longer, width : width + 1] == Kind.NUMBER).any(axis=1)
    if len(longer) < len(tests) / 2 and not shape.numeric[width - 1 : width].any():
        spilled |= (grid.kinds[longer, width - 1 : width] == Kind.NUMBER).any(axis=1)
    if spilled.any():
        row = longer[spilled.argmax()]
        raise InputError(
            f"row {grid.rows[row]} has {grid.fields[row]} cells under {width} headers. Give each column a header, "
            f"and put quotation marks round any cell that holds {grid.delimiter!r}"
        )
    needed = max((column for column in layout.labels if shape.numeric[column]), default=0) + 1
    if len(short := tests[grid.fields[tests] < needed]):
        message = "There are too few cells in {rows}. The last are taken as empty; check that none is missing earlier."
        layout.notes.append(rows_note("layout", message, grid.rows[short]))


def _check_upright(grid: Grid, layout: Layout) -> None:
    """Headers with units that run down the first column show a table lying on its side."""
    if not layout.labels or any(is_known(label.unit) for label in layout.labels.values()):
        return
    first = grid.columns[min(layout.labels)]
    units = [split_header(first.shown(row))[1] for row in layout.tests[:100]]
    known = [unit for unit in units if is_known(unit)]
    if len(set(known)) > 1 and len(known) > len(units) / 2:
        raise InputError("it seems to have a column for each test. Transpose it, so that each test is a row")
