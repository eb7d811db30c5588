"""Rewriting that makes names appear fewer times, since intervals overestimate only where one repeats.

A rewritten expression equals the original on the domain, but for constants moved by rounding error.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from eqsmith.formulas.expression import Call, Expr, Neg, Num, Power, Product, Sum, Var, as_expr, map_children
from eqsmith.formulas.proving.enclosure import Box, constant_value, enclose
from eqsmith.formulas.proving.intervals import Span, between

_DIGITS = 15
_LARGEST_LOGARITHM = 300  # of a coefficient; a part that needs a larger one is left as it is
_MOST_OPENED = 64  # terms that one product is multiplied out into
_CANCELLED = 1e-14  # like terms that add up to less than this share of their sizes cancel
_EVALUATION_ERROR = 1e-13  # of a sum, as a share of its terms' sizes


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

    @property
    def kind(self) -> frozenset[tuple[Expr, float]]:
        """What like terms have in common."""
        return frozenset(self.powers.items())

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
    """Rewrites expressions whose names keep to a box, which gives the signs that the rules need.

    Terms that cancel on paper leave rounding error in the evaluator. With `keeps_error`, a new name
    stands for each such error, and `errors` has its range.
    """

    def __init__(self, box: Box, *, keeps_error: bool = False) -> None:
        self.box, self.keeps_error = box, keeps_error
        self.errors: dict[str, Span] = {}
        self._terms: dict[Expr, Term] = {}
        self._spans: dict[Expr, Span] = {}

    def span(self, node: Expr) -> Span:
        if node not in self._spans:
            self._spans[node] = enclose(node, {**self.box, **self.errors})
        return self._spans[node]

    def term(self, node: Expr) -> Term:
        """The expression as one product, with equal bases merged."""
        value = constant_value(node)
        if value is not None:
            return Term(value)
        if node not in self._terms:
            try:
                self._terms[node] = self._term(node)
            except ArithmeticError:
                self._terms[node] = Term(1.0, {node: 1.0})
        return self._terms[node]

    def _term(self, node: Expr) -> Term:
        match node:
            case Neg(operand):
                return self.term(operand).scaled(-1)
            case Sum():
                return self.total(self.cancelled(self.terms(node)))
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
        rest = [term.times(common, -1) for term in terms]
        if not self.keeps_error:
            flat = [part for term in rest for part in (self._opened(term) if len(term.powers) == 1 else [term])]
            if len(merged := _merged(flat)) < len(flat):
                return common.times(self.total(merged))
        rest.sort(key=lambda term: [*map(str, term.factors)])
        # A sum and its negative get one base too, the one that is mostly positive.
        whole = self.span(Sum(tuple(term.expression for term in rest)))
        scale = abs(rest[0].coefficient) * (-1 if whole.hi < -whole.lo else 1)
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

    def cancelled(self, terms: list[Term]) -> list[Term]:
        """The terms without those that cancel, multiplied out where that shows it, as in D^2 - (D - 2*t)^2."""
        if len({term.coefficient > 0 for term in terms}) < 2:
            return terms
        parts, gone = [[term] for term in terms], _cancelling(terms)
        if not gone:
            parts = [self.multiplied_out(term) for term in terms]
            gone = _cancelling([part for own in parts for part in own])
        if not gone:
            return terms
        opened, kept = [], []
        for term, own in zip(terms, parts, strict=True):
            if any(part.kind in gone for part in own):
                opened += own
            else:
                kept.append(term)
        kept += [term for term in _merged(opened) if term.kind not in gone]
        if self.keeps_error:
            error = _EVALUATION_ERROR * sum(abs(self.span(term.expression)).hi for term in opened)
            name = f"#error{len(self.errors)}"
            self.errors[name] = between(-error, error)
            kept.append(Term(1.0, {Var(name): 1.0}))
        return kept

    def multiplied_out(self, term: Term) -> list[Term]:
        sums: dict[Expr, float] = {
            x: own for x, own in term.powers.items() if isinstance(x, Sum) and own in (1, 2, 3, 4)
        }
        products = [term.times(Term(1.0, sums), -1)]
        for base, own in sums.items():
            inner = self.terms(base)
            if len(products) * len(inner) ** own > _MOST_OPENED:
                return [term]
            for _ in range(int(own)):
                products = [product.times(part) for product in products for part in inner]
        return products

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
    alike: dict[frozenset[tuple[Expr, float]], list[Term]] = {}
    for term in terms:
        alike.setdefault(term.kind, []).append(term)
    return [Term(math.fsum(term.coefficient for term in like), like[0].powers) for like in alike.values()]


def _cancelling(terms: Sequence[Term]) -> set[frozenset[tuple[Expr, float]]]:
    """The kinds of term that add up to nothing."""
    sizes = _merged([Term(abs(term.coefficient), term.powers) for term in terms])
    pairs = zip(_merged(terms), sizes, strict=True)
    return {total.kind for total, size in pairs if abs(total.coefficient) < _CANCELLED * size.coefficient}
