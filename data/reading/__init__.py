"""Files as people save them, read into a table of named columns."""

import hashlib
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from eqsmith.data.options.table import ReadOptions
from eqsmith.data.reading.assembly import assemble
from eqsmith.data.reading.delimited import read_delimited
from eqsmith.data.reading.frames import read_frame
from eqsmith.data.reading.grid import Grid
from eqsmith.data.reading.layout import Layout, lay_out
from eqsmith.data.reading.limits import MAX_FILE_BYTES
from eqsmith.data.reading.table import Kind, Table
from eqsmith.data.reading.workbook import Workbook, is_workbook
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.names import candidates, listed
from eqsmith.formulas.record import Note

__all__ = ["Table", "read_table", "read_test_table"]

_NO_NUMBERS = "it holds no rows of numbers"


def read_table(source: str | PathLike[str] | pd.DataFrame, options: ReadOptions) -> Table:
    """A CSV, TSV, XLSX, XLS or ODS file, or a DataFrame."""
    if not isinstance(source, str | PathLike | pd.DataFrame):
        raise InputError(f"A table is the path of a file or a pandas DataFrame, not {type(source).__name__}.")
    shown = "the DataFrame" if isinstance(source, pd.DataFrame) else str(source)
    try:
        return read_frame(source, options) if isinstance(source, pd.DataFrame) else _read_file(Path(source), options)
    except FileNotFoundError as error:
        raise InputError(f"The file {shown} does not exist.") from error
    except OSError as error:
        raise InputError(f"Cannot open {shown}: {error.strerror}.") from error
    except MemoryError as error:
        raise InputError(f"Cannot read {shown}: it is too large for the memory of this machine.") from error
    except InputError as error:
        raise InputError(f"Cannot read {shown}: {str(error).removesuffix('.')}.") from error


def read_test_table(path: str, options: ReadOptions, sheet: str = "") -> Table:
    """An independent table. The sheet, header row and units that were given for the main one do not apply."""
    own = ReadOptions(sheet=sheet, encoding=options.encoding, decimal=options.decimal)
    table = read_table(path, own)
    missing = tuple(setting for setting in options.missing if candidates(setting.rpartition("=")[0], table.columns))
    return read_table(path, replace(own, missing=missing)) if missing else table


def _read_file(path: Path, options: ReadOptions) -> Table:
    with path.open("rb") as file:
        size = path.stat().st_size
        content = b"" if size > MAX_FILE_BYTES else file.read(size or MAX_FILE_BYTES + 1)  # a pipe has no size
    if max(size, len(content)) > MAX_FILE_BYTES:
        raise InputError(f"it is larger than {MAX_FILE_BYTES // 10**6} MB, which is the limit")
    if not content or content.isspace():
        raise InputError("it is empty")
    sha256 = hashlib.sha256(content).hexdigest()
    if is_workbook(content, path.suffix):
        sheet, grid, layout = _choose_sheet(Workbook(content), options)
    else:
        sheet, grid = "", read_delimited(content, options.encoding)
        del content
        if (found := lay_out(grid, options.header_row)) is None:
            raise InputError(f"{_NO_NUMBERS} divided by commas, semicolons or tabs")
        layout = found
    return replace(_table(grid, layout, options), name=path.name, sha256=sha256, sheet=sheet)


def _choose_sheet(book: Workbook, options: ReadOptions) -> tuple[str, Grid, Layout]:
    if options.sheet:
        same = [name for name in book.names if name.strip().casefold() == options.sheet.strip().casefold()]
        if not same:
            raise InputError(f"it has no sheet '{options.sheet}'. Its sheets are {_quoted(book.names)}")
        name = options.sheet if options.sheet in same else same[0]
        if layout := lay_out(grid := book.grid(name), options.header_row):
            return name, grid, layout
        raise InputError(f"its sheet '{name}' holds no rows of numbers")
    grids: dict[str, Grid] = {}
    for names in ([name for name in book.names if name not in book.hidden], sorted(book.hidden)):
        grids = grids or {name: grid for name in names if _numbers_in(grid := book.grid(name))}
    # A cover sheet has a date or a version number, but not rows of numbers.
    tables = [name for name, grid in grids.items() if _looks_like_table(grid)] or list(grids)
    if len(tables) > 1:
        raise InputError(f"several sheets hold tables: {_quoted(tables)}. Choose one with --sheet")
    if not tables or (layout := lay_out(grids[tables[0]], options.header_row)) is None:
        raise InputError(
            f"{_NO_NUMBERS}. If they are formulas, save it from a spreadsheet program to store their values"
        )
    if others := [name for name in book.names if name != tables[0] and (name in grids or name in book.hidden)]:
        layout.notes.append(Note("layout", f"The sheet '{tables[0]}' is read, and not {_quoted(others)}."))
    return tables[0], grids[tables[0]], layout


def _quoted(names: list[str]) -> str:
    return listed([f"'{name}'" for name in names], most=40)


def _numbers_in(grid: Grid) -> bool:
    return bool((grid.kinds == Kind.NUMBER).any())


def _looks_like_table(grid: Grid) -> bool:
    return bool(np.count_nonzero((grid.kinds == Kind.NUMBER).sum(axis=1) >= 2) >= 2)


def _table(grid: Grid, layout: Layout, options: ReadOptions) -> Table:
    tests, labels = layout.tests, layout.labels
    if not len(tests):
        raise InputError(_NO_NUMBERS)
    titles = layout.block_titles
    title_over = np.searchsorted(titles, tests) - 1
    blocks = None
    if len(set(title_over.tolist())) > 1:
        blocks = np.array([*(" ".join("".join(grid.row(row)).split()) for row in titles), ""], dtype=object)[title_over]
    cells = []
    for column in labels:
        own = grid.columns[column]
        holds_titles = len(titles) and not own.kinds[tests].any() and own.kinds[titles].all() and title_over[0] >= 0
        # A slice shares its memory with the grid.
        in_one_run = slice(tests[0], tests[-1] + 1) if tests[-1] - tests[0] < len(tests) else tests
        cells.append(own[titles[title_over] if holds_titles else in_one_run])
    percent_rows = {labels[column].name: rows for column, rows in grid.percent_rows.items() if column in labels}
    table = assemble(list(labels.values()), cells, grid.rows[tests], options, percent_rows, grid.delimiter)
    header = layout.heading.header
    notes = [*layout.notes, *table.notes]
    if header is None:
        message = "No row of headers was found, so columns are named by their letters. --header-row can name one."
        notes.insert(0, Note("layout", message))
    header_row = None if header is None else int(grid.rows[header])
    return replace(table, header_row=header_row, blocks=blocks, notes=tuple(notes))
