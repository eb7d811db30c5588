"""The report: one offline page, and its figures as files of their own."""

from eqsmith.data.scored import ScoredTests
from eqsmith.formulas.record import Record


def report_files(record: Record, tests: ScoredTests | None) -> dict[str, bytes]:
    """`report.html` and `figures/NAME.svg`, by their paths in the output folder."""
    from eqsmith.export.figures import draw_figures
    from eqsmith.export.figures.svg import svg_file
    from eqsmith.export.report.page import page_html

    drawings = draw_figures(record, tests)
    figures = {f"figures/{drawing.name}.svg": svg_file(drawing.svg) for drawing in drawings}
    return {"report.html": page_html(record, tests, drawings).encode(), **figures}
