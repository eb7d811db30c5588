"""The look of the workbook, and the few ways in which its sheets write cells."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from eqsmith.export import account, checks
from eqsmith.export.formats import NO_VALUE
from eqsmith.export.workbook.cells import Calculation, Cell, Value
from eqsmith.export.workbook.printer import quoted
from eqsmith.formulas.quantities import Quantity
from eqsmith.formulas.record import Record

NAVY, GREY, RULE = "#1F3864", "#595959", "#D0D5DD"
GOOD = {"font_color": "#1E6B34", "bg_color": "#E4F2E7"}
CAUTION = {"font_color": "#7A4F00", "bg_color": "#FFF0CC"}
BAD = {"font_color": "#A3161B", "bg_color": "#FCE4E4"}
LINE_HEIGHT = 15  # points

_ROW = {"bottom": 1, "bottom_color": RULE}
_STYLES: dict[str, dict[str, Any]] = {
    "plain": {},
    "title": {"bold": True, "font_size": 16, "font_color": NAVY},
    "note": {"font_color": GREY},
    "warning": {"bold": True, **BAD},
    "heading": {"bold": True, "font_color": "#FFFFFF", "bg_color": NAVY},
    "subheading": {"font_color": NAVY, "bg_color": "#E3E8F2"},
    "label": _ROW,
    "remark": {**_ROW, "font_color": GREY},
    "number": {**_ROW, "align": "right"},
    "result": {**_ROW, "align": "right", "bold": True},
    "input": {"locked": False, "align": "right", "font_color": "#0000C0", "bg_color": "#FFFBE0"}
    | {"border": 1, "border_color": RULE},
}
# Stands for the row's number while a formula is printed once for all rows.
_ANY_ROW = "\1"


class _Grid(Worksheet):
    """Spares XlsxWriter its search of every formula for functions newer than Excel 2007: we write none."""

    def _prepare_formula(self, formula: str, expand_future_functions: bool = False) -> str:
        return formula.removeprefix("=")


class Book:
    def __init__(self, workbook: Any) -> None:
        self.workbook = workbook
        self._formats: dict[tuple[Any, ...], Any] = {}

    def style(self, name: str, **changes: Any) -> Any:
        key = (name, *changes.items())
        if key not in self._formats:
            self._formats[key] = self.workbook.add_format({"valign": "vcenter", **_STYLES[name], **changes})
        return self._formats[key]


class Sheet:
    """A protected sheet with no password. `row` is the next free row, from 0."""

    def __init__(self, book: Book, name: str, widths: Sequence[float]) -> None:
        self.book, self.style = book, book.style
        self.widths = widths
        self.row = 0
        self.grid = book.workbook.add_worksheet(name, _Grid)
        for column, width in enumerate(widths):
            self.grid.set_column(column, column, width)
        self.grid.hide_gridlines(2)
        self.grid.protect("", {"format_columns": True, "format_rows": True})
        self.grid.set_paper(9)  # A4
        self.grid.set_margins(0.6, 0.6, 0.7, 0.7)
        self.grid.fit_to_pages(1, 0)
        self.grid.center_horizontally()
        self.grid.set_footer("&L&8&F, &A&R&8Page &P of &N")

    def put(self, row: int, column: int, value: Value | None, style: Any = None) -> None:
        """A number, or text that stays text whatever it begins with."""
        if isinstance(value, str) and value:
            # XlsxWriter would take a text between <r> and </r> for its own markup.
            self.grid.write_string(row, column, value + " " * value.endswith("</r>"), style)
        elif isinstance(value, str) or value is None or not math.isfinite(value):
            self.grid.write_blank(row, column, None, style)
        else:
            self.grid.write_number(row, column, value, style)

    def calculate(self, row: int, column: int, formula: str, value: Value, style: Any, array: bool = False) -> None:
        if array:
            self.grid.write_array_formula(row, column, row, column, formula, style, value)
        else:
            self.grid.write_formula(row, column, formula, style, value)

    def span(
        self, text: str, style: str, first: int = 0, last: int | None = None, lines: int = 1, **changes: Any
    ) -> None:
        """A row of wrapped text across several columns, at least `lines` high."""
        last = len(self.widths) - 1 if last is None else last
        format_ = self.style(style, text_wrap=True, **changes)
        if last > first:
            self.grid.merge_range(self.row, first, self.row, last, "", format_)
        self.put(self.row, first, text, format_)
        scale = _STYLES[style].get("font_size", 11) / 11
        self.next_row(scale * max(lines, lines_of(text, sum(self.widths[first : last + 1]) / scale)))

    def next_row(self, lines: float = 1) -> None:
        self.grid.set_row(self.row, min(LINE_HEIGHT * lines + 3, 409))
        self.row += 1

    def gap(self) -> None:
        self.next_row(0.4)

    def heading(self, *labels: str, right: Sequence[int] = ()) -> None:
        """A band across the sheet, with the columns in `right` set to the right."""
        self.gap()
        for column in range(len(self.widths)):
            style = self.style(
                "heading",
                align="right" if column in right else "left",
                indent=int(column - 1 in right and column not in right),
            )
            self.put(self.row, column, labels[column] if column < len(labels) else "", style)
        self.next_row()

    def masthead(self, record: Record, *notes: str, last: int | None = None) -> None:
        self.span(account.title(record), "title", last=last)
        if label := account.simulated_label(record):
            self.span(label, "warning", last=last)
        for failure in account.failures(record):
            self.span(failure, "warning", last=last)
        for note in filter(None, notes):
            self.span(note, "note", last=last)

    def colour(self, area: Sequence[int], *rules: tuple[str, dict[str, str]]) -> None:
        """Colour cells by the first condition that holds."""
        for condition, colours in rules:
            format_ = self.book.workbook.add_format(colours)
            rule = {"type": "formula", "criteria": f"={condition}", "format": format_, "stop_if_true": True}
            self.grid.conditional_format(*area, rule)


def status_rules(cell: str) -> list[tuple[str, dict[str, str]]]:
    """The colours of a flag, for good, doubtful and bad members in that order."""

    def starts(text: str) -> str:
        return f"LEFT({cell},{len(text)})={quoted(text)}"

    doubtful = f"OR({starts(checks.SPARSE)},{starts(checks.NO_RANGE)})"
    bad = f"NOT(OR({cell}={quoted(NO_VALUE)},{starts(checks.INSIDE)},{doubtful}))"
    return [(starts(checks.INSIDE), GOOD), (doubtful, CAUTION), (bad, BAD)]


def lines_of(text: str, width: float) -> int:
    """How many lines wrapped text needs: merged cells do not find their own height."""
    return max(1, math.ceil(len(text) / (1.08 * width)))


def number_format(*typical: Value | None, digits: int = 4) -> str:
    """Enough decimals for the smallest of some typical values, so that none shows as zero."""
    sizes = [abs(value) for value in typical if isinstance(value, float) and value]
    if not sizes:
        return "General"
    decimals = digits - 1 - math.floor(math.log10(min(sizes)))
    if decimals > 8 or max(sizes) >= 1e10:
        return "0.000E+00"
    return "0." + "0" * decimals if decimals > 0 else "0"


def cell_format(cell: Cell, target: Quantity, value: Value) -> str:
    """Results share one format, which shows the smallest test to three digits."""
    if cell.role != "result":
        return number_format(value, digits=5 if cell.role == "step" else 4)
    if target.low is None or target.high is None:
        return number_format(value)
    smallest = target.low if target.low > 0 else max(-target.low, abs(target.high)) / 100
    return number_format(float(smallest), float(target.high), digits=3)


def row_formulas(calculation: Calculation, columns: dict[str, int]) -> Callable[[str], Callable[[int], str]]:
    """For a sheet with a member in each row: turns a template into the formula of any row."""

    def reference(key: str) -> str:
        return ":".join(f"{xl_col_to_name(columns[end])}{_ANY_ROW}" for end in key.split(":"))

    def for_rows(template: str) -> Callable[[int], str]:
        formula = calculation.bind(template, reference)
        return lambda row: formula.replace(_ANY_ROW, str(row + 1))

    return for_rows
