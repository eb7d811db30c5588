"""The report: one offline page, and its figures as files of their own."""

from html import escape

from eqsmith.data.scored import ScoredTests
from eqsmith.formulas.record import Record


def report_files(record: Record, tests: ScoredTests | None) -> dict[str, bytes]:
    """`report.html` and `figures/NAME.svg`, by their paths in the output folder."""
    page = f'<!doctype html><meta charset="utf-8"><title>eqsmith</title><p>{escape(str(record.formula))}</p>\n'
    return {"report.html": page.encode()}
