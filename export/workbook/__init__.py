"""`formula.xlsx`: live formulas with their values stored, and no macros."""

from datetime import datetime
from io import BytesIO

import xlsxwriter

from eqsmith.data.scored import ScoredTests
from eqsmith.export import account
from eqsmith.export.workbook.about import write_about
from eqsmith.export.workbook.batch import write_batch
from eqsmith.export.workbook.calculator import write_calculator
from eqsmith.export.workbook.cells import Calculation
from eqsmith.export.workbook.sheet import Book
from eqsmith.export.workbook.status import Status
from eqsmith.export.workbook.tests import write_tests
from eqsmith.formulas.record import Record

__all__ = ["workbook"]


def workbook(record: Record, tests: ScoredTests | None) -> bytes:
    file = BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as opened:
        # A fixed date, so that the same run gives the same file.
        properties = {"title": account.title(record)[:255], "author": "eqsmith", "created": datetime(2000, 1, 1)}
        opened.set_properties(properties)
        opened.set_size(2400, 1500)
        book, calculation = Book(opened), Calculation(record)
        status = Status(calculation)
        write_calculator(book, calculation, status)
        write_batch(book, calculation, status)
        write_tests(book, calculation, tests)
        write_about(book, record)
    return file.getvalue()
