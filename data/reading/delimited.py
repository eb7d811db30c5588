"""CSV and its kin."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from eqsmith.data.reading.cells import Cells, written_number
from eqsmith.data.reading.grid import Grid, collect
from eqsmith.data.reading.limits import MARGIN, MAX_ROWS, check_size
from eqsmith.formulas.errors import InputError

_DELIMITERS = "\t;,|"  # in a tie the first wins: a comma may also be a decimal mark
_SAMPLE = 200_000  # characters


def read_delimited(content: bytes, encoding: str) -> Grid:
    try:
        sample = _decoded(content, encoding).read(_SAMPLE)
        if "\0" in sample[:4]:
            raise UnicodeError
        delimiter = max(_DELIMITERS, key=lambda mark: _fit_of(mark, sample))
        _check_lines(content, encoding, delimiter)
        columns, rows, fields = collect(_records(content, encoding, delimiter), Cells.of_text)
    except LookupError as error:
        raise InputError(f"--encoding '{encoding}' is not the name of a text encoding") from error
    except UnicodeError as error:
        raise InputError(
            f"it is not {encoding.upper()} text. Name its encoding with --encoding "
            "(such as cp1252, gbk, cp949, shift_jis or utf-16), or save it as CSV UTF-8"
        ) from error
    cut_off = len(rows) > 2 and fields[-1] < fields[-20:-1].min() and content[-2:].strip(b"\0")[-1:] not in b"\r\n"
    grid = Grid(columns, rows, fields=fields, delimiter=delimiter)
    if cut_off and any(written_number(cell) for cell in grid.row(len(rows) - 1)):
        raise InputError(
            f"it seems to be truncated: it ends within row {rows[-1]}, after {fields[-1]} of {fields[-2]} cells"
        )
    return grid


def _decoded(content: bytes, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), encoding=encoding, newline="")


def _records(content: bytes, encoding: str, delimiter: str) -> Iterator[list[str]]:
    lines = _decoded(content, encoding)
    if lines.read(1) != "\ufeff":
        lines.seek(0)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 0
    try:
        for record in reader:
            start = reader.line_num
            yield record
    except csv.Error as error:
        raise InputError(
            f"a quotation mark in line {start + 1} is out of place or never closed, or the file is truncated ({error})"
        ) from error


def _fit_of(delimiter: str, sample: str) -> tuple[int, int]:
    """How many numbers a delimiter sets free in the first lines, and how many lines it splits."""
    try:
        rows = list(islice(csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter), 60))
    except csv.Error:
        return 0, 0
    split = [row for row in rows if len(row) > 1]
    if delimiter == "," and rows and len(rows[0]) == 1 and max(map(len, rows)) == 2:
        words = [row for row in split if not written_number(",".join(row))]
        split = split if words else []  # one column of numbers with decimal commas
    return sum(written_number(cell) is not None for row in split for cell in row[:600]), len(split)


def _check_lines(content: bytes, encoding: str, delimiter: str) -> None:
    """Refuse a file past the limits before its cells are read."""
    longest = 1_000_000  # far more than 500 columns need
    for start in range(0, len(content) - longest, longest):
        stretch = content[start : start + longest]
        if b"\n" not in stretch and b"\r" not in stretch:
            check_size(columns=stretch.count(delimiter.encode()))
            raise InputError(f"it has a line of more than {longest:,} characters, so it is not a table")
    if max(content.count(b"\n"), content.count(b"\r")) <= MAX_ROWS + 1:
        return
    records = _records(content, encoding, delimiter)
    tests = int(any(any(map(written_number, record)) for record in islice(records, MARGIN)))
    for count, record in enumerate(records):
        tests += any(record)
        check_size(rows=max(tests, count // 4))
