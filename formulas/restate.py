"""A formula, and everything recorded about it, in other units."""

from collections.abc import Mapping, Sequence

from eqsmith.formulas.dimensions import scaled
from eqsmith.formulas.expression import Expr, Var, substitute
from eqsmith.formulas.quantities import Quantity
from eqsmith.formulas.units import conversion


def _converted(node: Expr, source: str, wanted: str) -> Expr:
    factor, offset = conversion(source, wanted) if source and wanted else (1.0, 0.0)
    return scaled(node, factor) + offset if offset else scaled(node, factor)


def rewritten(
    expression: Expr,
    before: Sequence[Quantity],
    after: Mapping[str, Quantity],
    others: Mapping[str, Expr],
    result: tuple[Quantity, Quantity] | None = None,
) -> Expr:
    """The expression for quantities given as `after`, and with its own value converted as `result` says."""
    names = {old.name: _converted(Var(after[old.name].name), after[old.name].unit, old.unit) for old in before}
    expression = substitute(expression, {**others, **names})
    return _converted(expression, result[0].unit, result[1].unit) if result else expression
