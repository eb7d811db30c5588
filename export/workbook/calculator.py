"""The Calculator sheet: one member, with every step in a cell that a checker can follow."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from eqsmith.export import account, checks
from eqsmith.export.example import Member, example_member, member_columns
from eqsmith.export.factors import used_lookups
from eqsmith.export.formats import NO_VALUE, one_line, range_text, shown_range, unit_text
from eqsmith.export.workbook.cells import DASH, Calculation, Cell, Value
from eqsmith.export.workbook.picture import equation_picture
from eqsmith.export.workbook.printer import quoted
from eqsmith.export.workbook.sheet import BAD, CAUTION, GOOD, Book, Sheet, cell_format, lines_of, status_rules
from eqsmith.export.workbook.status import FEW_TESTS, OK, OUTSIDE, STATUS, Case, Status, first_case
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.quantities import Variable

_WIDTHS = (28, 14, 9, 12, 11, 13, 32)
_LABEL, _VALUE, _UNIT, _LOW, _HIGH, _CHECK, _MEANING = range(7)
_RANGE_HEADINGS = ("Value", "Unit", "Tested from", "to", "Check", "Notes")
_FIGURES = (_VALUE, _LOW, _HIGH)
_MISSING, _NOT_GIVEN = "Missing", "Not given"
_FLAG_LINES = 6
_PIXELS = 7 * sum(_WIDTHS)


def write_calculator(book: Book, calculation: Calculation, status: Status) -> None:
    _Calculator(book, calculation, status).write()


def required_example(formula: Formula) -> Member:
    """Optional inputs start blank: an example's value left there would pass for a check of the user's member."""
    example = example_member(formula)
    return {variable.name: example[variable.name] for variable in formula.used_inputs}


def validation(calculation: Calculation, variable: Variable) -> dict[str, Any]:
    """A drop-down for a text input. A number outside the tests draws a warning, but may be kept."""
    if variable.categories:
        source = "=" + calculation.table("categories", variable.name)
        return {"validate": "list", "source": source, "error_message": "Choose one of the tested categories."}
    limit = next((limit for key, limit in calculation.limits if key == variable.name), None)
    if limit is None:
        return {"validate": "decimal", "criteria": ">", "value": -1e307, "error_message": "Enter a number."}
    tested = range_text(limit.low, limit.high, limit.unit)
    return {
        "validate": "decimal",
        "criteria": "between",
        "minimum": limit.bounds[0],
        "maximum": limit.bounds[1],
        "error_type": "warning",
        "error_title": "Outside the tested range",
        "error_message": f"The tests cover {tested[:150]}. Beyond that the formula is not supported.",
    }


def _explained(name: str, cell: Cell, meaning: str) -> str:
    written = f"{name} = {cell.expression}" if cell.expression and name != str(cell.expression) else ""
    return "; ".join(filter(None, [written, meaning]))


class _Calculator(Sheet):
    def __init__(self, book: Book, calculation: Calculation, status: Status) -> None:
        super().__init__(book, "Calculator", _WIDTHS)
        self.calculation, self.status = calculation, status
        self.record, self.formula = calculation.record, calculation.formula
        self.member = required_example(self.formula)
        self.shown = {**self.member, **status.values(member_columns(self.member))}
        self.typical = calculation.values(member_columns(example_member(self.formula)), 1)
        self.beyond = checks.outside_labels(self.formula, member_columns(self.member), 1)[0]

    def write(self) -> None:
        record, formula, calculation = self.record, self.formula, self.calculation
        self.masthead(record, account.basis(record), account.headline(record))
        self._equation()
        self.grid.set_selection(self.row + 2, _VALUE, self.row + 2, _VALUE)
        self._inputs("Inputs", formula.used_inputs)
        self._results()
        self._inputs("Optional inputs, only checked", [v for v in formula.inputs if v not in formula.used_inputs])
        self._steps("Calculation", [*calculation.of_role("step"), calculation.cells[formula.target.name]])
        values = [calculation.cells[value.name] for design in calculation.designs for value in design.values]
        self._steps("Design values", [*calculation.of_role("design step"), *values])
        self._checks()
        for variable in formula.inputs:
            if variable.categories:
                self._categories(variable)
        for design in calculation.designs:
            self.gap()
            self.span(f"Calibration by {one_line(design.standard)}", "heading")
            checked = map(account.design_check, design.values)
            for sentence in filter(None, (account.design_parameters(design), *checked, *design.notes)):
                self.span(one_line(sentence), "note")
        self.heading("Limits")
        for sentence in account.limits(record, brief=True):
            self.span(sentence, "note")
        self.grid.print_area(0, 0, self.row - 1, len(_WIDTHS) - 1)
        self.grid.fit_to_pages(1, 1)
        self._hidden_rows()

    def _equation(self) -> None:
        self.gap()
        picture = equation_picture(self.formula, _PIXELS)
        if picture is None:
            self.span(str(self.formula), "plain", italic=True)
            return
        settings = {"x_offset": 8, "y_offset": 6, "object_position": 2, "description": str(self.formula)}
        self.grid.insert_image(self.row, 0, "equation.png", {"image_data": BytesIO(picture.png), **settings})
        self.grid.set_row_pixels(self.row, picture.height + 12)
        self.row += 1

    def _inputs(self, heading: str, variables: Iterable[Variable]) -> None:
        for position, variable in enumerate(variables):
            if not position:
                self.heading(heading, *_RANGE_HEADINGS, right=_FIGURES)
            style = self.style("input", num_format="@") if variable.categories else self.style("input")
            self.put(self.row, _VALUE, self.member.get(variable.name), style)
            self.grid.data_validation(self.row, _VALUE, self.row, _VALUE, validation(self.calculation, variable))
            self._define(self.calculation.names[variable.name], self.row, _VALUE)
            blank = _MISSING if variable.name in self.member else _NOT_GIVEN
            cases = [
                (f"ISBLANK({self.calculation.mark(variable.name)})", quoted(blank)),
                (self.status.is_wrong(variable), quoted("Not tested" if variable.categories else "Not a number")),
            ]
            self._range(variable.name, cases, otherwise=blank)
            self._finish_row(
                variable.name, NO_VALUE if variable.unit == "-" else variable.unit, account.meaning(variable)
            )

    def _results(self) -> None:
        calculation = self.calculation
        self.heading("Result", "Value", "Unit", right=(_VALUE,))
        first = self.row
        remarks = {self.formula.target.name: "Not a design value"}
        for design in calculation.designs:
            basis = f"{design.standard}. {account.design_entry(design)}"
            remarks |= {value.name: basis for value in design.values}
        for cell in calculation.of_role("result"):
            self._calculated(cell, "result" if cell.key in remarks else "number")
            self.put(self.row, _LABEL, cell.label, self.style("label", text_wrap=True, bold=cell.key in remarks))
            self._put_unit(cell.unit)
            self._remark(cell.label, one_line(remarks.get(cell.key, "")))
        # Room for a flag that names every input. Of a still longer one, the start must show.
        longest = checks.SPARSE + checks.NOT_CHECKED + ", ".join(item.name for item in self.formula.inputs)
        lines = lines_of(longest, sum(_WIDTHS[_VALUE:]))
        look = {"bold": True, "align": "left", "valign": "top" if lines > _FLAG_LINES else "vcenter"}
        flag, style = calculation.cells[STATUS], self.style("label", text_wrap=True, indent=1, **look)
        self.put(self.row, _LABEL, flag.label, self.style("label", **look))
        self.grid.merge_range(self.row, _VALUE, self.row, _MEANING, "", style)
        self._write(flag, self.row, _VALUE, style)
        rules = status_rules(xl_rowcol_to_cell(self.row, _VALUE, True, True))
        self.colour((self.row, _VALUE, self.row, _MEANING), *rules)
        self.colour((first, _VALUE, self.row - 1, _VALUE), rules[-1])
        self.next_row(min(lines, _FLAG_LINES) + 0.3)

    def _steps(self, heading: str, cells: list[Cell]) -> None:
        if cells:
            self.heading(heading, "Value", "Unit", "How it is calculated", right=(_VALUE,))
        for cell in cells:
            is_last = cell.role == "result"
            if is_last:
                self._repeat(cell, "result")
            else:
                self._calculated(cell, "number")
            self.put(self.row, _LABEL, cell.key, self.style("label", text_wrap=True, bold=is_last))
            self._put_unit(cell.unit)
            self._remark(cell.key, _explained(cell.key, cell, "" if is_last else cell.meaning))

    def _checks(self) -> None:
        """The features and ratios that have a tested range, and the distance from the tests."""
        calculation = self.calculation
        limited = {key for key, _ in calculation.limits}
        cells = [cell for cell in calculation.of_role("step") if cell.key in limited] + calculation.of_role("check")
        if cells:
            self.heading("Further range checks", *_RANGE_HEADINGS, right=_FIGURES)
        for cell in cells:
            if cell.role == "step":
                self._repeat(cell, "number")
            else:
                self._calculated(cell, "number")
            if cell.key in calculation.distances:
                self._distance(cell.key)
            else:
                self._range(cell.key, [], otherwise=NO_VALUE)
            self._finish_row(cell.label, cell.unit, _explained(cell.label, cell, cell.meaning) * (cell.role != "step"))

    def _repeat(self, cell: Cell, style: str) -> None:
        """A value that is calculated elsewhere on the sheet."""
        formula = "=" + self.calculation.names[cell.key]
        self.calculate(self.row, _VALUE, formula, self.shown[cell.key], self._number_style(cell, style))

    def _remark(self, label: str, text: str) -> None:
        """Ends a row that has no tested range."""
        self.span(text, "remark", _LOW, lines=lines_of(label, _WIDTHS[_LABEL]))

    def _put_unit(self, unit: str) -> None:
        self.put(self.row, _UNIT, unit_text(unit), self.style("label", indent=1, shrink=True))

    def _range(self, key: str, cases: list[Case], otherwise: str) -> None:
        """The tested range of a row, and its verdict. `otherwise` is the verdict while it has no value."""
        limits = [limit for own, limit in self.calculation.limits if own == key]
        value = self.shown.get(key)
        ends = (max(limit.low for limit in limits), min(limit.high for limit in limits)) if limits else None
        self._put_range(*(shown_range(*ends) if ends else (None, None)))
        if not (limits or cases):
            self.put(self.row, _CHECK, "", self.style("label"))
            return
        outside = [(self.status.is_outside(key, limit), quoted(OUTSIDE)) for limit in limits]
        unknown = [] if cases else [(f"NOT(ISNUMBER({self.calculation.mark(key)}))", DASH)]
        verdict = OK if isinstance(value, float) or key in self.member else otherwise
        is_outside = any(checks.limit_label(limit) in self.beyond for limit in limits)
        self._verdict([*cases, *outside, *unknown], OUTSIDE if is_outside else verdict)

    def _distance(self, key: str) -> None:
        region, value = self.formula.regions[self.calculation.distances.index(key)], self.shown[key]
        self._put_range(*shown_range(0, region.limit))
        cases = [
            (f"NOT(ISNUMBER({self.calculation.mark(key)}))", DASH),
            (self.status.is_beyond(key, region.limit), quoted(OUTSIDE)),
            (self.status.is_beyond(key, region.sparse), quoted(FEW_TESTS)),
        ]
        if isinstance(value, str):
            self._verdict(cases, NO_VALUE)
        else:
            self._verdict(cases, OUTSIDE if value > region.limit else FEW_TESTS if value > region.sparse else OK)

    def _put_range(self, low: float | None, high: float | None) -> None:
        for column, end in ((_LOW, low), (_HIGH, high)):
            self.put(self.row, column, end, self.style("remark"))

    def _verdict(self, cases: list[Case], value: str) -> None:
        formula = self.calculation.bind(first_case(cases, quoted(OK)), self._reference)
        self.calculate(self.row, _CHECK, formula, value, self.style("remark", indent=1))
        cell = xl_rowcol_to_cell(self.row, _CHECK)
        self.colour(
            (self.row, _CHECK, self.row, _CHECK),
            (f"{cell}={quoted(OK)}", {"font_color": GOOD["font_color"]}),
            (f"{cell}={quoted(FEW_TESTS)}", CAUTION),
            (f"AND({cell}<>{DASH},{cell}<>{quoted(_NOT_GIVEN)})", BAD),
        )

    def _finish_row(self, label: str, unit: str, meaning: str) -> None:
        self.put(self.row, _LABEL, label, self.style("label", text_wrap=True))
        self._put_unit(unit)
        self.put(self.row, _MEANING, meaning, self.style("remark", text_wrap=True))
        self.next_row(max(lines_of(label, _WIDTHS[_LABEL]), lines_of(meaning, _WIDTHS[_MEANING])))

    def _categories(self, variable: Variable) -> None:
        lookups = [lookup for lookup in used_lookups(self.formula) if lookup.input == variable.name]
        self.heading(f"Categories of {variable.name}", *(lookup.name for lookup in lookups), right=(_VALUE,))
        # Only a category with a coefficient can be chosen.
        labels = [label for label in variable.categories if all(label in lookup.coefficients for lookup in lookups)]
        first, last = self.row, self.row + len(labels) - 1
        self._define(self.calculation.table("categories", variable.name), first, _LABEL, last, _LABEL)
        for column, lookup in enumerate(lookups, _VALUE):
            self._define(self.calculation.table("values", lookup.name), first, column, last, column)
        for label in labels:
            for column in range(len(_WIDTHS)):
                self.put(self.row, column, label if column == _LABEL else "", self.style("label"))
            for column, lookup in enumerate(lookups, _VALUE):
                self.put(self.row, column, lookup.coefficients[label], self.style("number"))
            self.next_row()

    def _hidden_rows(self) -> None:
        """The working of the flag, and the constants of each tested region."""
        start = self.row = self.row + 1
        self.put(self.row, _LABEL, "Working of the check")
        for column, cell in enumerate(self.calculation.of_role("helper"), _VALUE):
            self._write(cell, self.row, column, None)
        column = _VALUE
        for number, region in enumerate(self.formula.regions, 1):
            size = len(region.centre)
            self._define(self.calculation.table("point", f"region_{number}"), start, column, start, column + size - 1)
            column += size
            weights = np.array([[*row, *[0.0] * (size - len(row))] for row in region.whitening]).T
            for kind, table in (("centre", [region.centre]), ("weights", weights.tolist())):
                name = self.calculation.table(kind, f"region_{number}")
                self.put(self.row + 1, _LABEL, name)
                self._define(name, self.row + 1, _VALUE, self.row + len(table), len(table[0]))
                for numbers in table:
                    self.row += 1
                    self.grid.write_row(self.row, _VALUE, numbers)
        for row in range(start, self.row + 1):
            self.grid.set_row(row, None, None, {"hidden": True})

    def _calculated(self, cell: Cell, style: str) -> None:
        self._write(cell, self.row, _VALUE, self._number_style(cell, style))

    def _number_style(self, cell: Cell, style: str) -> Any:
        return self.style(style, num_format=cell_format(cell, self.formula.target, self.typical[cell.key][0]))

    def _write(self, cell: Cell, row: int, column: int, style: Any) -> None:
        value: Value = self.shown[cell.key]
        self.calculate(row, column, self.calculation.bind(cell.template, self._reference), value, style, cell.is_array)
        self._define(self.calculation.names[cell.key], row, column)

    def _reference(self, key: str) -> str:
        if ":" not in key:
            return self.calculation.names[key]
        return self.calculation.table("point", key.split()[0])

    def _define(self, name: str, row: int, column: int, last_row: int | None = None, last_column: int = 0) -> None:
        area = xl_range_abs(row, column, *((row, column) if last_row is None else (last_row, last_column)))
        self.book.workbook.define_name(name, f"=Calculator!{area}")
