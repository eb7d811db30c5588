"""Elasticities as short expressions: the share by which a formula changes for a small share of one input."""

from collections.abc import Callable, Iterable
from functools import reduce

import numpy as np

from eqsmith.formulas.expression import Call, Expr, Neg, Num, Power, Product, Sum, Var, as_expr, call, literal, walk
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.proving.domain import Domain
from eqsmith.formulas.proving.enclosure import constant_value, enclose

_ZERO, _ONE = Num(0.0), Num(1.0)
_DIGITS = 14  # 1.16 - 1 is written 0.16
_NEARLY_ZERO = 1e-30  # added to a base that can be zero, so that zero times its negative power is zero

_DERIVATIVES: dict[str, Callable[[Expr], Expr]] = {
    "exp": lambda x: call("exp", x),
    "ln": lambda x: _ONE / x,
    "log10": lambda x: _ONE / x / call("ln", 10),
    "abs": lambda x: Num(2.0) * call("step", x) - 1,
    "step": lambda x: _ZERO,
    "sin": lambda x: call("cos", x),
    "cos": lambda x: -call("sin", x),
    "tan": lambda x: _ONE / call("cos", x) ** 2,
    "asin": lambda x: _ONE / call("sqrt", _ONE - x**2 + _NEARLY_ZERO),
    "acos": lambda x: -_DERIVATIVES["asin"](x),
    "atan": lambda x: _ONE / (_ONE + x**2),
    "sinh": lambda x: call("cosh", x),
    "cosh": lambda x: call("sinh", x),
    "tanh": lambda x: _ONE - call("tanh", x) ** 2,
}


def elasticity(formula: Formula, name: str) -> Expr:
    """(x/f)*df/dx for a formula that is never zero, through its features. It is defined where x is zero.

    At the kink of a min or max it is that of the later argument.
    """
    with np.errstate(all="ignore"):
        return _Differentiator(Domain(formula), name).rate(formula.expression)


def exact_slope(domain: Domain, name: str) -> Expr | None:
    """x*df/dx, if its sign alone gives the formula's direction: x is positive, with no jump or infinite slope."""
    formula = domain.formula
    parts = (formula.expression, *(feature.expression for feature in formula.used_features))
    steps = (node for part in parts for node in walk(part) if isinstance(node, Call) and node.function == "step")
    spans = (enclose(step, domain.box) for step in steps if name in formula.needs(step))
    if domain.box[name].lo <= 0 or any(span.lo < span.hi for span in spans):
        return None
    slope = _Differentiator(domain, name).slope(formula.expression)
    return None if Num(_NEARLY_ZERO) in walk(slope) else slope


class _Differentiator:
    def __init__(self, domain: Domain, name: str) -> None:
        self.formula, self.box, self.name = domain.formula, domain.box, name
        self.features = {feature.name: feature.expression for feature in self.formula.features}

    def exponent(self, node: Expr) -> float | None:
        """The power of the input that the node is proportional to, if there is one."""
        if self.name not in self.formula.needs(node):
            return 0.0
        match node:
            case Var(name):
                return 1.0 if name == self.name else self.exponent(self.features[name])
            case Sum(parts) | Call("min" | "max", parts):
                exponents = set(map(self.exponent, parts))
                return exponents.pop() if len(exponents) == 1 else None
        powers = fixed_powers(node)
        known = [own * power for base, power in powers if (own := self.exponent(base)) is not None]
        return sum(known) if powers and len(known) == len(powers) else None

    def rate(self, node: Expr) -> Expr:
        """The elasticity of a node that is not zero."""
        if (exponent := self.exponent(node)) is not None:
            return _number(exponent)
        if powers := fixed_powers(node):
            return _total(_product(as_expr(power), self.rate(base)) for base, power in powers)
        match node:
            case Var(name):
                return self.rate(self.features[name])
            case Call("exp", (argument,)):
                return self.slope(argument)
            case Call("min" | "max", arguments) if all(enclose(part, self.box).lo > 0 for part in arguments):
                return _by_branch(node, self.rate)
        slope = self.slope(node)
        return _ZERO if slope == _ZERO else slope / node

    def slope(self, node: Expr) -> Expr:
        """The input times the derivative of any node."""
        if (exponent := self.exponent(node)) is not None:
            return _product(_number(exponent), node)
        match node:
            case Var(name):
                return self.slope(self.features[name])
            case Neg(operand):
                return _product(as_expr(-1), self.slope(operand))
            case Sum(terms):
                return _total(map(self.slope, terms))
            case Product():
                return self._product_slope(node)
            case Call("min" | "max"):
                return _by_branch(node, self.slope)
            case Call(function, (argument,)) if function in _DERIVATIVES:
                return _product(self.slope(argument), _DERIVATIVES[function](argument))
            case Power(base, power) if constant_value(power) is None:
                by_base = _product(power, self.slope(base), self._off_zero(base) ** (power - 1))
                return _total([by_base, _product(self.slope(power), node, call("ln", self._off_zero(base)))])
        ((base, fixed),) = fixed_powers(node)
        lowered = self._off_zero(base) if fixed < 1 else base
        if fixed == 1 / 3 and enclose(base, self.box).lo < 0:
            lowered = call("abs", base) + _NEARLY_ZERO
        derivative = _ONE if fixed == 1 else lowered if fixed == 2 else lowered ** _number(fixed - 1)
        return _product(as_expr(fixed), self.slope(base), derivative)

    def _product_slope(self, node: Product) -> Expr:
        rates, terms = [], []
        for index, (factor, divides) in enumerate(zip(node.factors, node.divides, strict=True)):
            if divides or self.exponent(factor) is not None:
                rates.append(_product(as_expr(-1 if divides else 1), self.rate(factor)))
            else:
                others = Product((*node.factors[:index], _ONE, *node.factors[index + 1 :]), node.divides)
                terms.append(_product(self.slope(factor), others))
        return _total([_product(_total(rates), node), *terms])

    def _off_zero(self, base: Expr) -> Expr:
        return base if abs(enclose(base, self.box)).lo > 0 else base + _NEARLY_ZERO


def fixed_powers(node: Expr) -> list[tuple[Expr, float]]:
    """The node's size as a product of fixed powers of its children; empty if it is none."""
    match node:
        case Neg(operand) | Call("abs", (operand,)):
            return [(operand, 1.0)]
        case Call("sqrt" | "cbrt" as root, (base,)):
            return [(base, 1 / 2 if root == "sqrt" else 1 / 3)]
        case Product(factors, divides):
            return [(factor, -1.0 if divisor else 1.0) for factor, divisor in zip(factors, divides, strict=True)]
        case Power(base, exponent) if (fixed := constant_value(exponent)) is not None:
            return [(base, fixed)]
    return []


def _by_branch(node: Call, rule: Callable[[Expr], Expr]) -> Expr:
    """The rule applied to whichever argument of a min or max governs."""
    *earlier, last = node.arguments
    first = earlier[0] if len(earlier) == 1 else Call(node.function, tuple(earlier))
    governs = call("step", last - first if node.function == "min" else first - last)
    own, other = rule(first), rule(last)
    if literal(other) is None:
        return _total([_product(own, governs), _product(other, _ONE - governs)])
    return _total([other, _product(_total([own, -other]), governs)])


def _number(value: float) -> Expr:
    return as_expr(float(f"{value:.{_DIGITS}g}") if abs(value) > 1e-14 else 0.0)


def _total(terms: Iterable[Expr]) -> Expr:
    flat = [part for term in terms for part in (term.terms if isinstance(term, Sum) else (term,))]
    constant = _number(sum(literal(term) or 0.0 for term in flat))
    parts = [constant] * (constant != _ZERO) + [term for term in flat if literal(term) is None]
    return Sum(tuple(parts)) if len(parts) > 1 else parts[0] if parts else _ZERO


def _product(*factors: Expr) -> Expr:
    """The product, with its numbers and signs gathered in front."""
    coefficient, rest = 1.0, list[tuple[Expr, bool]]()
    for factor in factors:
        while isinstance(factor, Neg):
            coefficient, factor = -coefficient, factor.operand
        parts = zip(factor.factors, factor.divides, strict=True) if isinstance(factor, Product) else [(factor, False)]
        for part, divides in parts:
            if isinstance(part, Num) and not divides:
                coefficient *= part.value
            else:
                rest.append((part, divides))
    if not coefficient:
        return _ZERO
    start: Expr = Num(float(f"{abs(coefficient):.{_DIGITS}g}"))
    if start == _ONE and rest and not rest[0][1]:
        start = rest.pop(0)[0]
    product = reduce(lambda left, item: left / item[0] if item[1] else left * item[0], rest, start)
    return Neg(product) if coefficient < 0 else product
