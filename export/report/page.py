"""The page, filled in from its templates. Whatever is not marked as markup is escaped."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from eqsmith.data.scored import ScoredTests
from eqsmith.export import account, formats
from eqsmith.export.factors import for_print, split, used_lookups
from eqsmith.export.figures import Drawing
from eqsmith.export.report import tables
from eqsmith.export.report.calculator import LOWER, UPPER, Calculator
from eqsmith.export.typeset import Layout, symbols, to_mathml
from eqsmith.formulas.expression import Expr
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.record import Record


class Mathematics:
    """MathML in the symbols of one formula."""

    def __init__(self, formula: Formula) -> None:
        self._layout = Layout(symbols(formula))

    def symbol(self, name: str) -> Markup:
        return Markup(to_mathml(self._layout.symbol(name)))

    def equation(self, name: str, expression: Expr) -> Markup:
        return Markup(to_mathml(self._layout.equation(name, expression)))

    def inline(self, expression: Expr) -> Markup:
        return Markup(to_mathml(Layout(self._layout.symbols, slashes=True).box(expression)))


def page_html(record: Record, tests: ScoredTests | None, drawings: Sequence[Drawing]) -> str:
    sections: dict[str, list[Drawing]] = {}
    for drawing in drawings:
        sections.setdefault(drawing.section, []).append(drawing)
    return (
        environment()
        .get_template("report.html")
        .render(
            record=record,
            formula=record.formula,
            entry=record.shown,
            tests=tests,
            figures=sections,
            calculator=Calculator(record.shown),
            math=Mathematics(record.formula),
        )
    )


def load_templates() -> None:
    for name in environment().list_templates():
        environment().get_template(name)


def _as_text(value: object) -> object:
    return formats.one_line(value) if type(value) is str and not value.isprintable() else value


@cache
def environment() -> Environment:
    made = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.globals |= {
        "account": account,
        "formats": formats,
        "tables": tables,
        "split": split,
        "for_print": for_print,
        "used_lookups": used_lookups,
        "Mathematics": Mathematics,
        "LOWER": LOWER,
        "UPPER": UPPER,
    }
    return made
