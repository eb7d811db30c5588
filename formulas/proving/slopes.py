"""The range of a derivative over boxes, by forward differentiation in intervals.

Each part carries its slope and its rate, which is the slope of its logarithm. Rates add in a product
and average in a sum, so a product of sums of power laws gets nearly exact ones, even at zero.
A jump has an infinite slope of its own sign; a pole inside the box leaves the slope unbounded both ways.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from eqsmith.formulas.expression import Call, Expr, Neg, Power, Product, Sum, Var, children
from eqsmith.formulas.proving.enclosure import Known, combine, constant_value
from eqsmith.formulas.proving.intervals import (
    FUNCTIONS,
    ONE,
    WHOLE,
    ZERO,
    Span,
    between,
    choose,
    exactly,
    power,
    varying_power,
)

_AVERAGING_ERROR = 2.0**-50


class Jet:
    """A value with its slope and its rate. Give either; the other is worked out when it is wanted."""

    __slots__ = ("_rate", "_slope", "value")

    def __init__(self, value: Span, *, rate: Span | None = None, slope: Span | None = None) -> None:
        self.value = value
        self._rate, self._slope = (ZERO, ZERO) if rate is None and slope is None else (rate, slope)

    @property
    def varies(self) -> bool:
        return self._rate is not ZERO

    @property
    def rate(self) -> Span:
        if self._rate is None:
            self._rate = self.slope / self.value
        return self._rate

    @property
    def slope(self) -> Span:
        if self._slope is None:
            self._slope = self.rate * self.value
        return self._slope

    def within(self, span: Span) -> Jet:
        return Jet(self.value & span, rate=self._rate, slope=self._slope)

    def __neg__(self) -> Jet:
        if not self.varies:
            return Jet(-self.value)
        return Jet(-self.value, rate=self._rate, slope=None if self._slope is None else -self._slope)


def differentiate(node: Expr, jets: Mapping[str, Jet], known: Known | None = None) -> Jet:
    if isinstance(node, Var):
        return jets[node.name]
    jet = _apply(node, [differentiate(child, jets, known) for child in children(node)])
    return jet.within(known[node]) if known and node in known else jet


def _apply(node: Expr, parts: list[Jet]) -> Jet:
    if not any(part.varies for part in parts):
        return Jet(combine(node, [part.value for part in parts]))
    match node:
        case Neg():
            return -parts[0]
        case Sum():
            return reduce(_add, sorted(parts, key=lambda part: part.varies))
        case Product(_, divides):
            result = parts[0]
            for part, divisor in zip(parts[1:], divides[1:], strict=True):
                result = _divide(result, part) if divisor else _multiply(result, part)
            return result
        case Power() if node.is_cube_root:
            return _function("cbrt", parts[0])
        case Power(_, exponent):
            fixed = constant_value(exponent)
            return _varying_power(*parts) if fixed is None else _power(parts[0], fixed)
        case Call("min"):
            return reduce(_smaller, parts)
        case Call("max"):
            return -reduce(_smaller, [-part for part in parts])
        case Call(function):
            return _function(function, parts[0])
    raise TypeError(f"Cannot differentiate {node!r}")


def _from_rate(value: Span, rate: Span, slope_rule: Callable[[], Span]) -> Jet:
    """A bounded rate says it all. Near a zero of the value it is unbounded, and the slope's own rule is needed."""
    bounded = rate.is_bounded
    if bounded.all():
        return Jet(value, rate=rate)
    slope = slope_rule()
    slope = choose(bounded, _common(slope, rate * value), slope)
    return Jet(value, rate=_common(rate, slope / value), slope=slope)


def _common(first: Span, second: Span) -> Span:
    # Where the value is zero throughout, any rate is right, and two right ones may not meet.
    both = first & second
    return Span(np.minimum(both.lo, both.hi), np.maximum(both.lo, both.hi))


def _multiply(a: Jet, b: Jet) -> Jet:
    value = a.value * b.value
    if not (a.varies or b.varies):
        return Jet(value)
    rate = a.rate + b.rate if a.varies and b.varies else a.rate if a.varies else b.rate
    return _from_rate(value, rate, lambda: a.slope * b.value + a.value * b.slope)


def _divide(a: Jet, b: Jet) -> Jet:
    value = a.value / b.value
    if not (a.varies or b.varies):
        return Jet(value)
    rate = a.rate - b.rate if b.varies else a.rate
    return _from_rate(value, rate, lambda: (a.slope - value * b.slope) / b.value)


def _add(a: Jet, b: Jet) -> Jet:
    value = a.value + b.value
    if not (a.varies or b.varies):
        return Jet(value)
    alike = ((a.value.lo >= 0) & (b.value.lo >= 0)) | ((a.value.hi <= 0) & (b.value.hi <= 0))
    if not alike.any():
        return _difference(a, b, value)
    share = (ONE / (ONE + (abs(a.value) / abs(b.value)).clipped(0))).clipped(0, 1)
    average = Span(_least_average(a.rate.lo, b.rate.lo, share), -_least_average(-a.rate.hi, -b.rate.hi, share))
    if alike.all():
        return _from_rate(value, average, lambda: a.slope + b.slope)
    other = _difference(a, b, value)
    return _from_rate(value, choose(alike, average, other.rate), lambda: other.slope)


def _difference(a: Jet, b: Jet, value: Span) -> Jet:
    """Parts of unlike signs have a weighted mean of their rates too, with weights beyond 0 and 1."""
    slope = a.slope + b.slope
    mean = a.rate + (b.rate - a.rate) / (ONE + a.value / b.value)
    clear = (abs(a.value).lo > 0) & (abs(b.value).lo > 0) & (abs(value).lo > 0)
    return Jet(value, rate=choose(clear, _common(slope / value, mean), slope / value), slope=slope)


def _least_average(first: Any, second: Any, share: Span) -> Any:
    """A lower bound on the mean of two numbers, with `share` as the weight of the second."""
    first_less, second_less = first - abs(first) * _AVERAGING_ERROR, second - abs(second) * _AVERAGING_ERROR
    ends = [(1 - weight) * first_less + weight * second_less for weight in (share.lo, share.hi)]
    return np.fmax(np.minimum(*ends), np.minimum(first, second))


def _smaller(a: Jet, b: Jet) -> Jet:
    value = Span(np.minimum(a.value.lo, b.value.lo), np.minimum(a.value.hi, b.value.hi))

    def active(first: Span, second: Span) -> Span:
        return choose(a.value.hi <= b.value.lo, first, choose(b.value.hi <= a.value.lo, second, first | second))

    return _from_rate(value, active(a.rate, b.rate), lambda: active(a.slope, b.slope))


def _flat_if(outside: Any, derivative: Span) -> Span:
    """Beyond its domain, intervals take a function to stay at its last value."""
    return choose(outside, derivative | ZERO, derivative)


def _power(base: Jet, exponent: float) -> Jet:
    value = power(base.value, exponent)

    def slope() -> Span:
        if exponent < 0:
            return _divide(Jet(ONE), _power(base, -exponent)).slope
        derivative = exactly(exponent) * power(base.value, exponent - 1)
        return _flat_if((base.value.lo < 0) & (exponent % 1 != 0), derivative) * base.slope

    return _from_rate(value, exactly(exponent) * base.rate, slope)


def _varying_power(base: Jet, exponent: Jet) -> Jet:
    value = varying_power(base.value, exponent.value)
    by_exponent = FUNCTIONS["ln"](base.value) * exponent.slope

    def slope() -> Span:
        by_base = exponent.value * varying_power(base.value, exponent.value - ONE) * base.slope
        return choose(base.value.lo < 0, WHOLE, by_base + value * by_exponent)

    return _from_rate(value, choose(base.value.lo < 0, WHOLE, exponent.value * base.rate + by_exponent), slope)


# The derivative of each function, from its argument and its value.
_DERIVATIVES: dict[str, Callable[[Span, Span], Span]] = {
    "cbrt": lambda x, y: power(y, -2) / exactly(3),
    "exp": lambda x, y: y,
    "abs": lambda x, y: Span(np.where(x.lo >= 0, 1.0, -1.0), np.where(x.hi < 0, -1.0, 1.0)),
    "step": lambda x, y: choose(y.lo < y.hi, between(0, np.inf), ZERO),
    "sin": lambda x, y: FUNCTIONS["cos"](x),
    "cos": lambda x, y: -FUNCTIONS["sin"](x),
    "tan": lambda x, y: choose(y.is_bounded, ONE + power(y, 2), WHOLE),
    "asin": lambda x, y: _flat_if(abs(x).hi > 1, power(ONE - power(x, 2), -0.5)),
    "acos": lambda x, y: -_DERIVATIVES["asin"](x, y),
    "atan": lambda x, y: ONE / (ONE + power(x, 2)),
    "sinh": lambda x, y: FUNCTIONS["cosh"](x),
    "cosh": lambda x, y: FUNCTIONS["sinh"](x),
    "tanh": lambda x, y: power(FUNCTIONS["cosh"](x), -2),
}


def _function(name: str, x: Jet) -> Jet:
    if name == "sqrt":
        return _power(x, 0.5)
    value = FUNCTIONS[name](x.value)

    def slope() -> Span:
        return _DERIVATIVES[name](x.value, value) * x.slope

    match name:
        case "ln" | "log10":
            rate = x.rate if name == "ln" else x.rate / FUNCTIONS["ln"](exactly(10))
            return Jet(value, slope=rate)
        case "exp":
            return _from_rate(value, x.slope, slope)
        case "abs":
            return _from_rate(value, x.rate, slope)
        case "cbrt":
            return _from_rate(value, x.rate / exactly(3), slope)
    return Jet(value, slope=slope())
