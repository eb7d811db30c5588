"""Small operations on expressions and columns that the engines share."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.expression import Expr, Num, Power, Product, Sum, names_in, walk


def typical(values: Floats) -> float:
    """The geometric mean of the magnitudes that are not zero."""
    magnitudes = np.abs(values[np.isfinite(values) & (values != 0)])
    return float(np.exp(np.log(magnitudes).mean())) if magnitudes.size else 1.0


def exponents_in(expression: Expr, constants: Collection[str]) -> Iterator[str]:
    """The constants that make up an exponent."""
    for node in walk(expression):
        if isinstance(node, Power) and all(name in constants for name in names_in(node.exponent)):
            yield from names_in(node.exponent)


def times(left: Expr, right: Expr) -> Expr:
    """One flat product, with the divisors last and no factor of 1."""
    sides = [side if isinstance(side, Product) else Product((side,), (False,)) for side in (left, right)]
    above = [factor for side in sides for factor in side.above if factor != Num(1.0)] or [Num(1.0)]
    factors = (*above, *sides[0].below, *sides[1].below)
    return Product(factors, tuple(place >= len(above) for place in range(len(factors)))) if factors[1:] else above[0]


def link(genes: Sequence[Expr], linking: str) -> Expr:
    first, *others = genes
    if others and linking in "+-":
        signed = (first, *(gene if linking == "+" else -gene for gene in others))
        return Sum(tuple(part for gene in signed for part in (gene.terms if isinstance(gene, Sum) else (gene,))))
    for gene in others:
        first = times(first, gene) if linking == "*" else first / gene
    return first
