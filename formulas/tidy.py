"""Small rewrites that make a fitted expression read as a person would write it."""

from eqsmith.formulas.expression import Expr, Neg, Num, Power, Product, Sum, call, literal, map_children


def fraction(above: list[Expr], below: list[Expr]) -> Expr:
    """The product of `above` over the product of `below`."""
    factors = above or [Num(1.0)]
    if not below:
        return factors[0] if len(factors) == 1 else Product(tuple(factors), (False,) * len(factors))
    return Product((*factors, fraction(below, [])), (False,) * len(factors) + (True,))


def factors_of(node: Expr) -> tuple[list[Expr], list[Expr], bool]:
    """The factors above and below the line, with products inside opened, and whether the sign is minus."""
    if isinstance(node, Neg):
        above, below, minus = factors_of(node.operand)
        return above, below, not minus
    if not isinstance(node, Product):
        return [node], [], False
    above, below, minus = [], [], False
    for factor, divides in zip(node.factors, node.divides, strict=True):
        top, bottom, negative = factors_of(factor) if not divides or not _has_divisor(factor) else ([factor], [], False)
        above += bottom if divides else top
        below += top if divides else bottom
        minus ^= negative
    return above, below, minus


def _has_divisor(node: Expr) -> bool:
    # a/(b/c) is undefined at c = 0 and a*c/b is not, so it stays as it is.
    return bool(factors_of(node)[1])


def tidy(node: Expr) -> Expr:
    """Signs move to the front, factors of 1 go, and powers of 1, 1/2 and 1/3 take their short forms."""
    if literal(node) is not None:
        return node
    node = map_children(node, tidy)
    match node:
        case Neg(operand):
            return -operand
        case Sum(terms):
            return Sum(tuple(part for term in terms for part in (term.terms if isinstance(term, Sum) else (term,))))
        case Product():
            above, below, minus = factors_of(node)
            product = fraction(*([factor for factor in side if factor != Num(1.0)] for side in (above, below)))
            return -product if minus else product
        case Power(base, exponent) if literal(exponent) == 1:
            return base
        case Power(base, exponent) if literal(exponent) == 0.5:
            return call("sqrt", base)
        case Power(Product() as base, Neg(exponent)) if (sides := factors_of(base))[1] and not sides[2]:
            return tidy(Power(fraction(sides[1], sides[0]), exponent))
        case Power(base) if node.is_cube_root:
            return call("cbrt", base)
    return node


def with_plain_signs(node: Expr) -> Expr:
    """The same form, with `a + (-2)*x` written as `a - 2*x`."""
    node = map_children(node, with_plain_signs)
    if isinstance(node, Product) and isinstance(node.factors[0], Neg):
        return -Product((node.factors[0].operand, *node.factors[1:]), node.divides)
    return -node.operand if isinstance(node, Neg) else node
