"""The Batch sheet: many members, one a row."""

from xlsxwriter.utility import xl_col_to_name, xl_rowcol_to_cell

from eqsmith.export import account
from eqsmith.export.example import member_columns
from eqsmith.export.formats import NO_VALUE, range_text, titled
from eqsmith.export.workbook.calculator import required_example, validation
from eqsmith.export.workbook.cells import DASH, Calculation
from eqsmith.export.workbook.printer import quoted
from eqsmith.export.workbook.sheet import BAD, Book, Sheet, cell_format, row_formulas, status_rules
from eqsmith.export.workbook.status import STATUS, Status
from eqsmith.formulas.expression import names_in

ROWS = 500
_LAST_ROW = 1_048_576


def write_batch(book: Book, calculation: Calculation, status: Status) -> None:
    record, formula, inputs = calculation.record, calculation.formula, calculation.formula.inputs
    visible = calculation.of_role("result", "status")
    cells = [*visible, *calculation.of_role("step", "design step", "check", "helper")]
    columns = {key: n for n, key in enumerate([*(item.name for item in inputs), *(cell.key for cell in cells)], 1)}
    widths = [14, *(16 if item.categories else 11 for item in inputs), *[14] * (len(visible) - 1), 60]
    sheet = Sheet(book, "Batch", widths)
    grid, style = sheet.grid, sheet.style

    # Not locked below the last live row either, so that a longer paste draws the warning and not a refusal.
    for column in range(len(inputs) + 1):
        grid.set_column(column, column, widths[column], style("plain", locked=False))
    grid.set_column(len(widths), len(columns), 12, None, {"hidden": True})
    advice = f"Paste the values of up to {ROWS:,} members into the yellow cells, one a row, in the units shown."
    designs = [
        f"{design.standard}: {account.design_entry(design)} The Calculator has the notes on these values."
        for design in calculation.designs
        if design.values
    ]
    last = min(len(widths) - 1, 11)
    sheet.masthead(record, f"{advice} {account.NOT_A_DESIGN_VALUE}", *designs, last=last)

    warning, header, first = sheet.row, sheet.row + 2, sheet.row + 3
    end = first + ROWS - 1
    below = f"B{end + 2}:{xl_col_to_name(len(inputs))}{_LAST_ROW}"
    too_many = quoted(f"Only the first {ROWS:,} members are calculated. Clear the rows below row {end + 1}.")
    room = f"Rows {first + 1} to {end + 1} are calculated."
    sheet.calculate(warning, 0, f"=IF(COUNTA({below})>0,{too_many},{quoted(room)})", room, style("note"))
    sheet.colour((warning, 0, warning, last), (f"$A${warning + 1}<>{quoted(room)}", BAD))

    title = style("heading", text_wrap=True, align="center")
    tested = style("subheading", text_wrap=True, align="center", font_size=9)
    sheet.put(header - 1, 0, "Tested range", style("subheading", font_size=9))
    sheet.put(header, 0, "Member", style("heading"))
    example = required_example(formula)
    for column, variable in enumerate(inputs, 1):
        optional = "" if variable in formula.used_inputs else " (optional)"
        sheet.put(header - 1, column, (range_text(variable.low, variable.high) + optional).strip(), tested)
        sheet.put(header, column, titled(variable.name, variable.unit), title)
        grid.data_validation(first, column, end, column, validation(calculation, variable))
    for column in range(len(inputs) + 1):
        entry = style("input", align="left") if column == 0 else style("input")
        sheet.put(first, column, example.get(inputs[column - 1].name) if column else "Example", entry)
        for row in range(first + 1, end + 1):
            grid.write_blank(row, column, None, entry)

    values, formulas = status.values(member_columns(example)), row_formulas(calculation, columns)
    given = calculation.mark(f"{inputs[0].name}:{inputs[-1].name}")
    for cell in cells:
        column = columns[cell.key]
        sheet.put(header - 1, column, cell.meaning if cell.role == "result" else "", tested)
        sheet.put(header, column, titled(cell.label, cell.unit), title)
        format_ = cell_format(cell, formula.target, values[cell.key])
        look = style("label", indent=1) if cell.key == STATUS else style("number", num_format=format_)
        # A cell that waits for a number shows a dash in an empty row by itself.
        waits = cell.is_array or (cell.expression is not None and names_in(cell.expression))
        formula_of = formulas(cell.template if waits else f"IF(COUNTA({given})=0,{DASH},{cell.template})")
        for row in range(first, end + 1):
            value = values[cell.key] if row == first else NO_VALUE
            sheet.calculate(row, column, formula_of(row), value, look, cell.is_array)

    flag = columns[STATUS]
    rules = status_rules(xl_rowcol_to_cell(first, flag, col_abs=True))
    sheet.colour((first, flag, end, flag), *rules)
    sheet.colour((first, len(inputs) + 1, end, flag - 1), rules[-1])
    grid.set_row(header - 1, 26)
    grid.set_row(header, 18 + 15 * max(len(titled(cell.label, cell.unit)) // 13 for cell in visible))
    grid.freeze_panes(first, 0)
    grid.set_selection(first, 1, first, 1)
    grid.set_landscape()
    grid.repeat_rows(header)
