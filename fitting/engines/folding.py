"""Folding the numbers of an engine's output together, so that undoing its scaling costs few extra constants."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.expression import (
    Call,
    Expr,
    Neg,
    Num,
    Power,
    Product,
    Sum,
    as_expr,
    call,
    map_children,
    names_in,
)

_ROOTS = {"sqrt": 1 / 2, "cbrt": 1 / 3}
_NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class Term:
    """A number times a product of powers."""

    scale: float
    powers: Mapping[Expr, float] = field(default_factory=dict)

    def __mul__(self, other: "Term") -> "Term":
        powers = dict(self.powers)
        for base, exponent in other.powers.items():
            powers[base] = powers.get(base, 0.0) + exponent
        return Term(self.scale * other.scale, {base: p for base, p in powers.items() if abs(p) > _NEGLIGIBLE})

    def __pow__(self, exponent: float) -> "Term":
        scale = float(evaluate(as_expr(self.scale) ** exponent, {}))
        return Term(scale, {base: power * exponent for base, power in self.powers.items()})

    @property
    def shape(self) -> "Term":
        return Term(1.0, self.powers)

    @property
    def expression(self) -> Expr:
        above = [_power(base, exponent) for base, exponent in self.powers.items() if exponent > 0]
        below = [_power(base, -exponent) for base, exponent in self.powers.items() if exponent < 0]
        if abs(self.scale) != 1 or not above:
            above.insert(0, Num(abs(self.scale)))
        factors = (*above, *below)
        whole = Product(factors, (False,) * len(above) + (True,) * len(below)) if factors[1:] else factors[0]
        return -whole if self.scale < 0 else whole


def fold(node: Expr, positive: Collection[str]) -> Term:
    """The same value wherever `node` is defined. The names in `positive` are never zero or less."""
    match node:
        case Neg(operand):
            return Term(-1.0) * fold(operand, positive)
        case Product(factors, divides):
            product = Term(1.0)
            for factor, divisor in zip(factors, divides, strict=True):
                product *= fold(factor, positive) ** -1 if divisor else fold(factor, positive)
            return product
        case Sum(terms):
            return _sum(part for term in terms for part in _parts(fold(term, positive), positive))
        case Power(base) if node.is_cube_root:
            return fold(call("cbrt", base), positive)
        case Power(base, exponent) if not (power := fold(exponent, positive)).powers:
            return _raised(fold(base, positive), power.scale, positive)
        case Call("sqrt" | "cbrt" as root, (argument,)):
            inner = fold(argument, positive)
            if root == "sqrt" or _is_positive(inner, positive):
                return _raised(inner, _ROOTS[root], positive)
            return Term(float(np.cbrt(inner.scale)), {call(root, inner.shape.expression): 1.0} if inner.powers else {})
    node = map_children(node, lambda child: fold(child, positive).expression)
    return Term(1.0, {node: 1.0}) if names_in(node) else Term(float(evaluate(node, {})))


def _is_positive(term: Term, positive: Collection[str]) -> bool:
    return term.scale > 0 and all(getattr(base, "name", None) in positive for base in term.powers)


def _raised(term: Term, exponent: float, positive: Collection[str]) -> Term:
    if exponent % 1 == 0 or not term.powers or _is_positive(term, positive):
        return term**exponent * Term(1.0)
    inner = Term(float(np.sign(term.scale)), term.powers).expression
    return Term(abs(term.scale), {inner: 1.0}) ** exponent


def _parts(term: Term, positive: Collection[str]) -> list[Term]:
    """A multiple of a sum, as the multiples of its terms."""
    match list(term.powers.items()):
        case [(Sum(terms), 1.0)]:
            return [Term(term.scale) * fold(part, positive) for part in terms]
    return [term]


def _sum(parts: Iterable[Term]) -> Term:
    alike: dict[frozenset[tuple[Expr, float]], list[Term]] = {}
    for part in parts:
        alike.setdefault(frozenset(part.powers.items()), []).append(part)
    terms = []
    for group in alike.values():
        total = sum(part.scale for part in group)
        if not abs(total) <= _NEGLIGIBLE * abs(group[0].scale):
            terms.append(Term(total, group[0].powers))
    if len(terms) < 2:
        return terms[0] if terms else Term(0.0)
    # One term's number moves outside the bracket: that of a term which needs none to stand on.
    pivot = next((term for term in terms if any(power > 0 for power in term.powers.values())), terms[0])
    outside = abs(pivot.scale)
    terms.sort(key=lambda term: term.scale < 0)
    return Term(outside, {Sum(tuple(Term(term.scale / outside, term.powers).expression for term in terms)): 1.0})


def _power(base: Expr, exponent: float) -> Expr:
    if exponent == 1:
        return base
    return call("sqrt", base) if exponent == 1 / 2 else base**exponent
