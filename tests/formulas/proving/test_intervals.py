"""Intervals against exact fractions and against mpmath at 50 digits."""

import operator
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from eqsmith.formulas.proving.intervals import FUNCTIONS, Span, between, exactly, power

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

EXACT = {
    **{name: getattr(mpmath, name) for name in FUNCTIONS if name not in ("abs", "step", "cbrt")},
    "abs": abs,
    "step": lambda x: int(x > 0),
    "cbrt": lambda x: mpmath.sign(x) * mpmath.cbrt(abs(x)),
}


def random_spans(random, scale, count=200):
    """Intervals, a third of them single points, and a point of each."""
    start = random.normal(size=count) * scale
    end = start + random.choice([0, 1e-9, 2], count) * random.random(count) * scale
    return Span(start, end), np.where(random.random(count) < 0.5, start, random.uniform(start, end))


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
@pytest.mark.parametrize("scales", [(1, 1), (1e-200, 1e-150), (1e200, 1e150), (1e-200, 1e150)])
def test_arithmetic_holds_the_exact_result_through_underflow_and_overflow(operation, scales):
    random = np.random.default_rng(0)
    (left, xs), (right, ys) = (random_spans(random, scale) for scale in scales)
    result = operation(left, right)
    for lo, hi, x, y in zip(result.lo.tolist(), result.hi.tolist(), xs, ys, strict=True):
        assert lo <= operation(Fraction(x), Fraction(y)) <= hi


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_hold_the_exact_result(name):
    random = np.random.default_rng(0)
    checked = 0
    for scale in (0.5, 5, 900):
        span, points = random_spans(random, scale)
        result = FUNCTIONS[name](span)
        with mpmath.workdps(50):
            for lo, hi, x in zip(result.lo.tolist(), result.hi.tolist(), points.tolist(), strict=True):
                exact = EXACT[name](mpmath.mpf(x))
                if not isinstance(exact, mpmath.mpc):
                    assert lo <= exact <= hi
                    checked += 1
    assert checked > 150


@pytest.mark.parametrize("exponent", [2, 3, -1, -2, -3, 0.6, -0.4])
def test_powers_hold_the_exact_result(exponent):
    span, points = random_spans(np.random.default_rng(0), 3)
    result = power(span, exponent)
    with mpmath.workdps(50):
        for lo, hi, x in zip(result.lo.tolist(), result.hi.tolist(), points.tolist(), strict=True):
            assert (x < 0 and exponent % 1) or lo <= mpmath.mpf(x) ** exponent <= hi


def test_a_zero_end_stays_zero():
    assert power(between(0, 2) * between(0, 3), 0.6).lo == 0
    assert (exactly(1) - between(0, 100) / exactly(100)).lo == 0


def test_a_divisor_that_reaches_zero_leaves_one_side_unbounded():
    assert (exactly(1) / between(0, 2)).hi == np.inf
    assert (exactly(1) / between(-2, 0)).lo == -np.inf
    assert (exactly(1) / between(-2, 0)).hi == pytest.approx(-0.5)
