"""Mathematics as a person would set it: one layout, printed as LaTeX, MathML or a Word equation."""

from eqsmith.export.typeset.layout import Layout
from eqsmith.export.typeset.markup import to_mathml
from eqsmith.export.typeset.notation import Symbol, symbol_of, symbols
from eqsmith.formulas.expression import Expr
from eqsmith.formulas.formula import Formula

__all__ = ["Layout", "Symbol", "mathml", "symbol_of", "symbols", "to_mathml"]


def mathml(formula: Formula, expression: Expr | None = None, *, name: str = "", block: bool = False) -> str:
    """A `<math>` element: the whole equation, or any expression in the formula's symbols.

    With `name` the expression becomes the equation `name = expression`.
    """
    layout = Layout(symbols(formula))
    if expression is None:
        name, expression = formula.target.name, formula.expression
    return to_mathml(layout.equation(name, expression) if name else layout.box(expression), block=block)
