"""The About sheet: where the formula came from, and how far to trust it."""

from collections.abc import Iterable

from eqsmith.export import account
from eqsmith.export.formats import one_line
from eqsmith.export.workbook.sheet import Book, Sheet, lines_of
from eqsmith.formulas.record import Record

_WIDTHS = (30, 22, 22, 22, 22)


def write_about(book: Book, record: Record) -> None:
    sheet, formula = Sheet(book, "About", _WIDTHS), record.formula
    sheet.masthead(record, account.basis(record))
    _sentences(sheet, "Formula", account.as_text(formula))
    errors = [account.headline(record), account.validation_method(record), account.interval_sentence(formula)]
    _sentences(sheet, "Error", errors)
    _table(sheet, account.statistics_table(record))
    if record.comparisons:
        sheet.heading("Other formulas on the same tests")
        _table(sheet, account.comparison_table(record))
    _sentences(sheet, "What was proved", ["".join(verdict.parts(str)) for verdict in account.verdicts(record)])
    for design in record.shown.designs:
        sentences = [account.design_parameters(design), account.design_entry(design)]
        sentences += [*map(account.design_check, design.values), *design.notes]
        _sentences(sheet, f"Design values: {design.standard}", sentences)
    _sentences(sheet, "Limits", account.limits(record))
    _sentences(sheet, "Notes on the table", [note.message for note in record.notes])
    sheet.heading("Record")
    for label, text in account.provenance_rows(record):
        sheet.put(sheet.row, 0, label, sheet.style("label"))
        sheet.span(text, "label", 1)
    sheet.gap()
    sheet.span("The sheets are locked against slips, with no password: Review, Unprotect Sheet opens them.", "note")


def _sentences(sheet: Sheet, heading: str, sentences: Iterable[str]) -> None:
    for position, sentence in enumerate(filter(None, sentences)):
        if not position:
            sheet.gap()
            sheet.span(one_line(heading), "heading")
        sheet.span(one_line(sentence), "plain")


def _table(sheet: Sheet, table: account.Table) -> None:
    if table.rows:
        sheet.gap()
    for cells in (table.header, *table.rows) if table.rows else ():
        look = "subheading" if cells is table.header else "label"
        for column, text in enumerate(cells):
            sheet.put(sheet.row, column, text, sheet.style(look, text_wrap=True, align="right" if column else "left"))
        sheet.next_row(max(lines_of(text, width) for text, width in zip(cells, _WIDTHS, strict=False)))
    # They are figures to read, rounded as in the other files.
    sheet.grid.ignore_errors({"number_stored_as_text": "A1:E10000"})
