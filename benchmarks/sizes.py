"""The size of an Operon formula once its constants are merged, as a user would print it."""

from eqsmith.formulas.expression import Call, Expr, Neg, Power, Product, Sum, children, names_in
from eqsmith.formulas.parser import parse_stored


def merged_size(text: str) -> int:
    """Operon gives every variable a weight, so (a*x)*(b*y) is 7 as it prints it and 5 here."""
    return _whole(parse_stored(text.replace("log(", "ln(")))


def _whole(node: Expr) -> int:
    size, scaled = _split(node)
    return size + 2 * scaled if size else 1


def _split(node: Expr) -> tuple[int, bool]:
    """The size without the constant factor that can be drawn out, and whether there is one."""
    if not names_in(node):
        return 0, True
    match node:
        case Neg(operand):
            return _split(operand)
        case Product(factors):
            parts = [_split(factor) for factor in factors]
            return sum(size + 1 for size, _ in parts if size) - 1, any(scaled for _, scaled in parts)
        case Sum():
            terms = _terms(node)
            parts = [_split(term) for term in terms if names_in(term)]
            scaled = all(own for _, own in parts)
            constant = 2 * (len(parts) < len(terms))
            return sum(size + 2 * own + 1 for size, own in parts) - 1 + constant - 2 * scaled, scaled
        case Call("sqrt", (base,)):
            size, scaled = _split(base)
            return size + 1, scaled
        case Power(base, exponent) if not names_in(exponent):
            size, scaled = _split(base)
            return size + 2, scaled
    return 1 + sum(map(_whole, children(node))), False


def _terms(node: Expr) -> list[Expr]:
    return [term for part in children(node) for term in _terms(part)] if isinstance(node, Sum | Neg) else [node]
