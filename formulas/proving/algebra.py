"""Rewriting that makes names appear fewer times, since intervals overestimate only where one repeats.

A rewritten expression equals the original on the domain, but for constants moved by rounding error.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from eqsmith.formulas.expression import Call, Expr, Neg, Num, Power, Product, Sum, as_expr, map_children
from eqsmith.formulas.proving.enclosure import Box, constant_value, enclose
from eqsmith.formulas.proving.intervals import Span

_DIGITS = 15
_LARGEST_LOGARITHM = 300  # of a coefficient; a part that needs a larger one is left as it is


@dataclass(frozen=True)
class Term:
    """A coefficient times bases, each to a fixed power."""

    coefficient: float = 1.0
    powers: dict[Expr, float] = field(default_factory=dict)

    def times(self, other: "Term", exponent: float = 1.0) -> "Term":
        """This times a power of another. Raises ArithmeticError if no float can be the coefficient."""
        powers = dict(self.powers)
        for base, own in other.powers.items():
            powers[base] = round(powers.get(base, 0.0) + own * exponent, _DIGITS)
        coefficient = self.coefficient * other.coefficient**exponent
        lost = not coefficient and self.coefficient and other.coefficient
        if lost or (coefficient and abs(math.log(abs(coefficient))) > _LARGEST_LOGARITHM):
            raise OverflowError
        return Term(coefficient, {base: own for base, own in powers.items() if own})

    def scaled(self, factor: float) -> "Term":
        return Term(self.coefficient * factor, self.powers)

    @property
    def factors(self) -> tuple[Expr, ...]:
        ordered = sorted(self.powers.items(), key=lambda item: str(item[0]))
        return tuple(base if own == 1 else Power(base, as_expr(own)) for base, own in ordered)

    @property
    def expression(self) -> Expr:
        parts = self.factors
        if abs(self.coefficient) != 1 or not parts:
            parts = (Num(abs(self.coefficient)), *parts)
        product = parts[0] if len(parts) == 1 else Product(parts, (False,) * len(parts))
        return Neg(product) if self.coefficient < 0 else product


class Algebra:
    """Rewrites expressions whose names keep to a box, which gives the signs that the rules need."""

    def __init__(self, box: Box) -> None:
        self.box = box
        self._spans: dict[Expr, Span] = {}

    def span(self, node: Expr) -> Span:
        if node not in self._spans:
            self._spans[node] = enclose(node, self.box)
        return self._spans[node]

    def term(self, node: Expr) -> Term:
        """The expression as one product, with equal bases merged."""
        value = constant_value(node)
        if value is not None:
            return Term(value)
        try:
            return self._term(node)
        except ArithmeticError:
            return Term(1.0, {node: 1.0})

    def _term(self, node: Expr) -> Term:
        match node:
            case Neg(operand):
                return self.term(operand).scaled(-1)
            case Sum():
                return self.total(self.terms(node))
            case Product(factors, divides):
                result = Term()
                for factor, divisor in zip(factors, divides, strict=True):
                    result = result.times(self.term(factor), -1 if divisor else 1)
                return result
            case Power(base, exponent) if (fixed := constant_value(exponent)) is not None:
                return self._raised(node, base, fixed)
            case Call("sqrt" | "cbrt" as root, (base,)):
                return self._raised(node, base, 1 / 2 if root == "sqrt" else 1 / 3)
        return self._opaque(node)

    def _opaque(self, node: Expr) -> Term:
        return Term(1.0, {map_children(node, lambda child: self.term(child).expression): 1.0})

    def _raised(self, node: Expr, base: Expr, exponent: float) -> Term:
        inner = self.term(base)
        if exponent % 1 == 0 or (inner.coefficient > 0 and all(self.span(part).lo >= 0 for part in inner.powers)):
            return Term().times(inner, exponent)
        return Term(1.0, {map_children(node, lambda child: inner.expression if child is base else child): 1.0})

    def terms(self, node: Expr) -> list[Term]:
        """The expression as a list of products to add."""
        match node:
            case Sum(parts):
                return [term for part in parts for term in self.terms(part)]
            case Neg(operand):
                return [term.scaled(-1) for term in self.terms(operand)]
        return [self.term(node)]

    def total(self, terms: Sequence[Term]) -> Term:
        """A sum as one product: common factors come out, and multiples of one sum get the same base."""
        terms = [term for term in terms if term.coefficient]
        if len(terms) < 2:
            return terms[0] if terms else Term(0.0)
        common = Term(1.0, dict(self._common_powers(terms)))
        rest = sorted((term.times(common, -1) for term in terms), key=lambda term: [*map(str, term.factors)])
        scale = abs(rest[0].coefficient)
        parts = (Term(float(f"{term.coefficient / scale:.{_DIGITS}g}"), term.powers).expression for term in rest)
        return common.times(Term(scale, {Sum(tuple(parts)): 1.0}))

    def _common_powers(self, terms: Sequence[Term]) -> Iterable[tuple[Expr, float]]:
        for base in dict.fromkeys(base for term in terms for base in term.powers):
            exponents = [term.powers.get(base, 0.0) for term in terms]
            counts = Counter(exponents)
            if counts[0.0] * 2 >= len(terms):
                continue
            if self.span(base).lo > 0:
                yield base, max(counts, key=lambda own: (counts[own], -abs(own), own))
            elif min(exponents) > 0:  # a base that can be zero must not come to divide
                yield base, min(exponents)

    def collected(self, terms: Sequence[Term]) -> list[Term]:
        """Like terms added up. Brackets are opened if that brings some together."""
        opened = [part for term in terms for part in self._opened(term)]
        merged = _merged(opened)
        return merged if len(merged) < len(opened) else _merged(terms)

    def _opened(self, term: Term) -> list[Term]:
        sums = [base for base, own in term.powers.items() if own == 1 and isinstance(base, Sum)]
        if len(sums) != 1:
            return [term]
        outside = term.times(Term(1.0, {sums[0]: 1.0}), -1)
        return [outside.times(part) for part in self.terms(sums[0])]


def _merged(terms: Sequence[Term]) -> list[Term]:
    alike: dict[frozenset[tuple[Expr, float]], list[float]] = {}
    for term in terms:
        alike.setdefault(frozenset(term.powers.items()), []).append(term.coefficient)
    powers = {frozenset(term.powers.items()): term.powers for term in terms}
    return [Term(math.fsum(coefficients), powers[key]) for key, coefficients in alike.items()]
