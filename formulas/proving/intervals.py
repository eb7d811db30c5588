"""Interval arithmetic with outward rounding, on many boxes at once.

A result holds the true value, and the evaluator's, at every point where the operation is defined.
Rounding is relative, so an exact zero stays zero. Call these with NumPy's warnings switched off.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

_ULP = 2.0**-52
_LIBRARY_ERROR = 16 * _ULP  # exp, pow and the like are not correctly rounded; NumPy allows them 4 ulp
_LARGEST = float(np.finfo(float).max)
_SMALLEST = float(np.finfo(float).tiny)


@dataclass(frozen=True, slots=True)
class Span:
    """Closed intervals. The ends are arrays that broadcast, may be infinite, and are never NaN."""

    lo: Any
    hi: Any

    def __neg__(self) -> Span:
        return Span(-self.hi, -self.lo)

    def __add__(self, other: Span) -> Span:
        return _outward(self.lo + other.lo, self.hi + other.hi)

    def __sub__(self, other: Span) -> Span:
        return self + -other

    def __mul__(self, other: Span) -> Span:
        return _outward(*_extremes(np.multiply, self, other))

    def __truediv__(self, other: Span) -> Span:
        # The sign of a zero end says from which side the divisor reaches it.
        divisor = Span(other.lo + 0.0, -(0.0 - other.hi))
        lo, hi = _extremes(np.divide, self, divisor)
        wide = _outward(lo, hi)
        # A quotient rounds to 1 only if it is 1, which keeps sqrt(1 - x/100) defined at 100.
        quotient = Span(np.where(lo == 1, lo, wide.lo), np.where(hi == 1, hi, wide.hi))
        return choose((other.lo < 0) & (other.hi > 0) & ~self.is_zero, WHOLE, quotient)

    def __abs__(self) -> Span:
        return Span(np.maximum(np.maximum(self.lo, -self.hi), 0.0), np.maximum(-self.lo, self.hi))

    def __and__(self, other: Span) -> Span:
        return Span(np.maximum(self.lo, other.lo), np.minimum(self.hi, other.hi))

    def __or__(self, other: Span) -> Span:
        return Span(np.minimum(self.lo, other.lo), np.maximum(self.hi, other.hi))

    @property
    def is_zero(self) -> Any:
        return (self.lo == 0) & (self.hi == 0)

    @property
    def is_bounded(self) -> Any:
        return np.isfinite(self.lo) & np.isfinite(self.hi)

    def clipped(self, low: float, high: float = np.inf) -> Span:
        return Span(np.minimum(np.maximum(self.lo, low), high), np.minimum(np.maximum(self.hi, low), high))


def between(low: float, high: float) -> Span:
    return Span(np.float64(low), np.float64(high))


def exactly(value: float) -> Span:
    return between(value, value)


ZERO, ONE, WHOLE = exactly(0), exactly(1), between(-np.inf, np.inf)
PI = between(np.pi, np.nextafter(np.pi, 4))


def choose(condition: Any, chosen: Span, otherwise: Span) -> Span:
    return Span(np.where(condition, chosen.lo, otherwise.lo), np.where(condition, chosen.hi, otherwise.hi))


def _outward(lo: Any, hi: Any, error: float = _ULP) -> Span:
    # An end that overflowed inwards turns to NaN here, and so to the largest float.
    return Span(np.fmin(lo - abs(lo) * error, _LARGEST), np.fmax(hi + abs(hi) * error, -_LARGEST))


def _extremes(operation: np.ufunc, left: Span, right: Span) -> tuple[Any, Any]:
    """The least and greatest result at the four corners, with zero times infinity taken as zero."""
    pairs = ((left.lo, right.lo), (left.lo, right.hi), (left.hi, right.lo), (left.hi, right.hi))
    try:
        with np.errstate(under="raise"):
            lows = highs = [operation(a, b) for a, b in pairs]
    except FloatingPointError:
        lows, highs = [], []
        for a, b in pairs:
            result, sign = operation(a, b), np.sign(a) * np.sign(b)
            lost = abs(result) < _SMALLEST
            lows.append(np.where(lost, np.minimum(sign, 0) * _SMALLEST, result))
            highs.append(np.where(lost, np.maximum(sign, 0) * _SMALLEST, result))
    lo = np.fmin(np.fmin(lows[0], lows[1]), np.fmin(lows[2], lows[3]))
    hi = np.fmax(np.fmax(highs[0], highs[1]), np.fmax(highs[2], highs[3]))
    unknown = np.isnan(lo)
    return (np.where(unknown, 0.0, lo), np.where(unknown, 0.0, hi)) if unknown.any() else (lo, hi)


def _rising(function: np.ufunc, x: Span) -> Span:
    return _outward(function(x.lo), function(x.hi), _LIBRARY_ERROR)


def _above_zero(lo: Any, hi: Any) -> Span:
    """Rounded ends of a result that is not negative and may have underflowed."""
    return _outward(lo * (lo >= _SMALLEST), np.maximum(hi, _SMALLEST), _LIBRARY_ERROR)


def exp(x: Span) -> Span:
    result = _above_zero(np.exp(x.lo), np.exp(x.hi))
    return result & Span(1.0 * (x.lo >= 0), np.where(x.hi <= 0, 1.0, np.inf))


def power(base: Span, exponent: float) -> Span:
    """A fixed power. Under a fractional one, a negative base counts as zero."""
    if exponent == 1:
        return base
    if exponent % 2 == 1:
        if exponent < 0:
            return ONE / power(base, -exponent)
        up, down = _magnitude_power(base.clipped(0), exponent), _magnitude_power((-base).clipped(0), exponent)
        return Span(up.lo - down.hi, up.hi - down.lo)
    return _magnitude_power(abs(base) if exponent % 2 == 0 else base.clipped(0), exponent)


def _magnitude_power(base: Span, exponent: float) -> Span:
    least, most = (base.lo, base.hi) if exponent > 0 else (base.hi, base.lo)
    lo, hi = np.power(abs(least), exponent), np.power(abs(most), exponent)
    wide = _above_zero(lo, hi)
    if exponent <= 0:
        return wide
    return Span(np.where(least == 1, 1.0, wide.lo), np.where((most == 0) | (most == 1), most, wide.hi))


def varying_power(base: Span, exponent: Span) -> Span:
    """A power whose exponent varies. A negative base has one only at whole exponents."""
    size = abs(base)
    corners = [np.power(a, b) for a in (size.lo, size.hi) for b in (exponent.lo, exponent.hi)]
    lo = np.minimum(np.minimum(corners[0], corners[1]), np.minimum(corners[2], corners[3]))
    hi = np.maximum(np.maximum(corners[0], corners[1]), np.maximum(corners[2], corners[3]))
    result = _above_zero(lo, hi)
    return choose(base.lo < 0, result | -result, result)


def _reaches(x: Span, phase: float, period: float) -> Any:
    """Whether x may hold phase + k*period for a whole k."""
    first, last = (x.lo - phase) / period, (x.hi - phase) / period
    slack = _LIBRARY_ERROR * (1 + np.maximum(abs(first), abs(last)))
    return ~(np.ceil(first - slack) > last + slack)


def _wave(function: np.ufunc, crest: float, x: Span) -> Span:
    ends = function(x.lo), function(x.hi)
    result = _outward(np.minimum(*ends), np.maximum(*ends), _LIBRARY_ERROR)
    lo = np.where(_reaches(x, crest + np.pi, 2 * np.pi), -1.0, result.lo)
    return Span(lo, np.where(_reaches(x, crest, 2 * np.pi), 1.0, result.hi)).clipped(-1, 1)


def _acos(x: Span) -> Span:
    inside = x.clipped(-1, 1)
    return _outward(np.arccos(inside.hi), np.arccos(inside.lo), _LIBRARY_ERROR)


# An argument outside a function's domain counts as the nearest one inside it.
FUNCTIONS: dict[str, Callable[[Span], Span]] = {
    "sqrt": lambda x: power(x, 0.5),
    "cbrt": lambda x: _rising(np.cbrt, x),
    "exp": exp,
    "ln": lambda x: _rising(np.log, x.clipped(0)),
    "log10": lambda x: _rising(np.log10, x.clipped(0)),
    "abs": abs,
    "step": lambda x: Span(1.0 * (x.lo > 0), 1.0 * (x.hi > 0)),
    "sin": lambda x: _wave(np.sin, np.pi / 2, x),
    "cos": lambda x: _wave(np.cos, 0.0, x),
    "tan": lambda x: choose(_reaches(x, np.pi / 2, np.pi), WHOLE, _rising(np.tan, x)),
    "asin": lambda x: _rising(np.arcsin, x.clipped(-1, 1)),
    "acos": _acos,
    "atan": lambda x: _rising(np.arctan, x),
    "sinh": lambda x: _rising(np.sinh, x),
    "cosh": lambda x: _rising(np.cosh, abs(x)).clipped(1),
    "tanh": lambda x: _rising(np.tanh, x).clipped(-1, 1),
}
