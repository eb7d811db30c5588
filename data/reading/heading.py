"""The rows above the tests: which holds the headers, and what the others add to them."""

import re
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from eqsmith.data.reading.grid import Grid
from eqsmith.data.reading.table import Kind
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.names import distinct, make_name, name_and_unit, split_header, stated_unit
from eqsmith.formulas.prediction import Flags
from eqsmith.formulas.units import PURE, factors, is_known

_DEEPEST = 12  # rows of a heading
_LONGEST_LABEL = 60
_BRACKETED = re.compile(r"\[[^]]*\]|\([^\d)][^)]*\)")
_ALSO_SYMBOLS = ("tf", "ft", "dm", "kp", "Nm", "Pa", "bar", "min", "ms", "hr")


@dataclass(frozen=True)
class Heading:
    """Positions in the grid."""

    header: int | None = None
    units: tuple[int, ...] = ()
    others: tuple[int, ...] = ()  # group names and descriptions, nearest to the headers first
    last: int = 0  # of a row that says nothing, such as one that numbers the columns

    @property
    def end(self) -> int:
        return 0 if self.header is None else max((self.header, *self.units, *self.others, self.last)) + 1


@dataclass(frozen=True)
class Label:
    header: str
    name: str
    unit: str = ""
    description: str = ""
    rival_unit: str = ""  # of the row of units, where the header states another


def cells_of(grid: Grid, position: int) -> list[str]:
    """A row of the heading, without the names that pandas gives to empty cells."""
    return ["" if re.match(r"Unnamed: \d+", cell) else cell for cell in grid.row(position)]


def coverage(grid: Grid, position: int, columns: Flags) -> int:
    """How many of the columns a row tells apart."""
    return len({cell.strip() for cell, wanted in zip(cells_of(grid, position), columns, strict=True) if wanted} - {""})


def is_row_of_units(grid: Grid, position: int, numeric: Flags) -> bool:
    row = [cell.strip() for cell in cells_of(grid, position)]
    if re.search(r":\s*\w|\w\s+\w+\s+\w", next(filter(None, row), "")):
        return False  # a remark such as "Units: mm, MPa, kN", cut up at its commas
    given = [cell for cell, wanted in zip(row, numeric, strict=True) if wanted and cell]
    if not (cells := [cell for cell in given if stated_unit(cell) != PURE or cell == "1"]):
        # Dashes beside a name are a test with no values.
        return bool(given) and (set(row) <= {PURE, ""} or all(map(_BRACKETED.fullmatch, given)))
    known = [cell for cell in cells if is_known(stated_unit(cell)) and cell != "1"]
    sure = [cell for cell in known if cell not in _ALSO_SYMBOLS and (len(cell) > 1 or not cell.isalpha())]
    return (
        len(sure) >= 0.3 * len(cells)
        or sum(bool(_BRACKETED.fullmatch(cell)) for cell in cells) >= 0.6 * len(cells)
        or (len(known) == len(cells) and bool({"m", "N", "ft"} & set(cells)) and not {"d", "h", "L"} & set(cells))
    )


def find_heading(grid: Grid, first: int, live: Flags, numeric: Flags, header: int | None) -> Heading:
    """The heading above the first full row of numbers. `header` is the row that the user named, if any."""
    above = [
        row
        for row in range(max(0, first - _DEEPEST), first)
        if np.mean(grid.kinds[row, numeric] == Kind.NUMBER) <= np.mean(grid.kinds[row, numeric] == Kind.TEXT)
    ]
    cover = {row: coverage(grid, row, live) for row in {*above, *([] if header is None else [header])}}
    units = [
        row
        for row in above
        if row != header
        and is_row_of_units(grid, row, numeric)
        and any(cover[other] >= 0.7 * cover[row] and not is_row_of_units(grid, other, numeric) for other in cover)
    ]
    worded = [row for row in above if row not in units and (grid.kinds[row, numeric] == Kind.TEXT).any()]
    if header is None:
        if not worded:
            return Heading()
        header = _header_among(grid, worded, cover, live)
    start = header
    while start - 1 in above and grid.rows[start] - grid.rows[start - 1] == 1 and header - start < 2:
        start -= 1
    # A lone cell under the headers opens a block of tests, and a row with a number is a test.
    below = [
        row for row in worded if row > header and cover[row] > 1 and not (grid.kinds[row, numeric] == Kind.NUMBER).any()
    ]
    higher = [row for row in range(start, header) if row not in units]
    others = sorted([*higher, *below], key=lambda row: (abs(row - header), row))
    return Heading(header, tuple(row for row in units if row >= start), tuple(others))


def _header_among(grid: Grid, rows: list[int], cover: dict[int, int], live: Flags) -> int:
    """Of the fullest rows next to the tests, the one with the shortest words: symbols, not descriptions."""
    full = [row for row in rows if cover[row] >= 0.7 * max(cover[row] for row in rows)]
    # A row with numbers in it is more likely a test with a slip.
    full = [row for row in full if not (grid.kinds[row] == Kind.NUMBER).any()] or full
    full = [row for row in full if grid.rows[full[-1]] - grid.rows[row] == full[-1] - row]
    unnamed = live & (np.array(cells_of(grid, full[-1])) == "")
    if full[-1] + 1 in rows and cover[full[-1] + 1] > 1 and (grid.kinds[full[-1] + 1, unnamed] == Kind.TEXT).any():
        full.append(full[-1] + 1)  # the names under a row of groups

    def length(row: int) -> tuple[float, int]:
        cells = [cell for cell, wanted in zip(cells_of(grid, row), live, strict=True) if wanted and cell]
        return median(len(split_header(cell)[0]) for cell in cells), -cover[row]

    return min((row for row in full if cover[row]), key=length, default=full[-1])


def headers_of(grid: Grid, heading: Heading) -> list[str]:
    """Each column's header; where it has none, or only a unit, the words next to it in the heading."""
    if heading.header is None:
        return [""] * len(grid.columns)
    headers = _spread(grid, heading.header)
    for row in heading.others:
        cells = cells_of(grid, row)
        is_title = sum(map(bool, cells)) == 1 and cells[0] and len(cells[0].split()) > 2
        for column, cell in enumerate(cells):
            if not split_header(headers[column])[0] and _is_label(cell) and not is_title:
                headers[column] = f"{cell} {headers[column]}" if headers[column].strip() else cell
    return [header if header.strip() else "" for header in headers]


def _is_label(cell: str) -> bool:
    """A few words, not prose or the markup that databases export."""
    return 0 < len(cell.strip()) <= _LONGEST_LABEL and not re.search(r'":|^\[\]$|[{}]', cell)


def _spread(grid: Grid, position: int) -> list[str]:
    """A row with each merged cell repeated over its columns."""
    cells = cells_of(grid, position)
    for (top, first), (bottom, last) in grid.merges:
        if top < grid.rows[position] <= bottom + 1 and grid.left <= first < grid.left + len(cells):
            end = min(last + 1 - grid.left, len(cells))
            cells[first - grid.left : end] = [cells[first - grid.left]] * (end - first + grid.left)
    return cells


def labels_of(grid: Grid, heading: Heading, columns: list[int]) -> list[Label]:
    headers = headers_of(grid, heading)
    others = [_spread(grid, row) for row in heading.others]
    # Words over the whole table are its title, and say nothing of one column.
    others = [
        cells for cells in others if len({cells[column] for column in columns} - {""}) > 1 or not cells[columns[0]]
    ]
    unit_rows = [_spread(grid, row) for row in heading.units]
    labels = []
    for column in columns:
        name, unit = name_and_unit(headers[column])
        words = [row[column].strip() for row in others if _is_label(row[column])]
        words = [text for text in words if text != headers[column].strip()]
        stated = [stated_unit(row[column]) for row in unit_rows]
        stated += [own for row in others if (own := _unit_described(row, column, len(columns)))]
        other = next((own for own in stated if own and not re.fullmatch(r"\d+|(?i:units?:?|id|n/?a)", own)), "")
        rival = other if unit and factors(other) and factors(unit) not in (None, factors(other)) else ""
        name = name or f"column_{grid.letter(column)}"
        labels.append(Label(headers[column], name, unit or other, split_header(words[0])[0] if words else "", rival))
    return named_apart(labels, _groups(others, columns))


def _unit_described(row: list[str], column: int, width: int) -> str:
    """The unit in a group's name or a description. A loose remark such as "loads in kN" belongs to no column."""
    text = row[column].strip()
    unit = split_header(text)[1]
    belongs = text.endswith((")", "]")) or sum(map(bool, row)) > width / 2
    return unit if belongs and _is_label(text) and is_known(unit) else ""


def _groups(others: list[list[str]], columns: list[int]) -> list[str]:
    """The group over each column: its name is written over the first of its columns."""
    groups, current = [], ""
    for column in columns:
        current = (others[0][column] if others else "") or current
        groups.append(current if len(current) <= _LONGEST_LABEL else "")
    return groups


def named_apart(labels: list[Label], groups: list[str]) -> list[Label]:
    """Repeated names told apart by the rest of their headers or by their groups, and else by a number."""
    names = [label.name for label in labels]
    whole = [make_name(split_header(label.header)[0]) or label.name for label in labels]
    grouped = [make_name(f"{split_header(group)[0]} {name}") for group, name in zip(groups, whole, strict=True)]
    for longer in (whole, grouped):
        names = [
            new if names.count(name) > 1 and longer.count(new) == 1 else name
            for name, new in zip(names, longer, strict=True)
        ]
    return [replace(label, name=name) for label, name in zip(labels, distinct(names), strict=True)]


def check_same_units(grid: Grid, position: int, labels: dict[int, Label], is_header: bool) -> None:
    """A heading that comes again further down must not change a unit."""
    cells = grid.row(position)
    for column, label in labels.items():
        unit = split_header(cells[column])[1] if is_header else stated_unit(cells[column])
        if factors(unit) and label.unit and factors(unit) != factors(label.unit):
            raise InputError(
                f"row {grid.rows[position]} changes the unit of {label.name} from {label.unit} to {unit}. "
                "Bring the column to one unit"
            )
