"""Tests of whether a sample is normal, with its mean and deviation estimated from it."""

import math

import numpy as np
from scipy.special import log_ndtr

from eqsmith.formulas.evaluator import Floats

FEWEST = 8  # the approximations below do not hold for smaller samples

# Upper limit of Stephens's modified statistic, and the polynomial in it that gives p.
_LILLIEFORS = (
    (0.302, (1.0,)),
    (0.5, (2.76773, -19.828315, 80.709644, -138.55152, 81.218052)),
    (0.9, (-4.901232, 40.662806, -97.490286, 94.029866, -32.355711)),
    (math.inf, (6.198765, -19.558097, 23.186922, -12.234627, 2.423045)),
)


def normality(sample: Floats) -> tuple[float | None, float | None]:
    """The p-values of Kolmogorov-Smirnov, with Lilliefors's correction, and of Anderson-Darling."""
    n = len(sample)
    if n < FEWEST or not 0 < (deviation := sample.std(ddof=1)) < math.inf:
        return None, None
    scores = (np.sort(sample) - sample.mean()) / deviation
    log_below, rank = log_ndtr(scores), np.arange(1, n + 1)
    gaps = rank / n - np.exp(log_below)
    distance = max(gaps.max(), 1 / n - gaps.min())
    anderson = -n - np.mean((2 * rank - 1) * (log_below + log_ndtr(-scores[::-1])))
    return _lilliefors_p(float(distance), n), _anderson_p(float(anderson), n)


def _lilliefors_p(distance: float, n: int) -> float:
    """Dallal and Wilkinson (1986) up to 0.1, and a fit to Stephens (1974) above."""
    scaled, size = (distance, n) if n <= 100 else (distance * (n / 100) ** 0.49, 100)
    root = scaled * math.sqrt(size + 2.78019)
    p = math.exp(-7.01256 * root**2 + 2.99587 * root - 0.122119 + 0.974598 / math.sqrt(size) + 1.67997 / size)
    if p <= 0.1:
        return p
    modified = distance * (math.sqrt(n) - 0.01 + 0.85 / math.sqrt(n))
    terms = next(terms for limit, terms in _LILLIEFORS if modified <= limit)
    return min(1.0, max(0.1, sum(term * modified**order for order, term in enumerate(terms))))


def _anderson_p(statistic: float, n: int) -> float:
    """D'Agostino and Stephens (1986)."""
    a = min(statistic * (1 + 0.75 / n + 2.25 / n**2), 150)  # the last parabola turns upwards beyond this
    if a < 0.2:
        return 1 - math.exp(-13.436 + 101.14 * a - 223.73 * a**2)
    if a < 0.34:
        return 1 - math.exp(-8.318 + 42.796 * a - 59.938 * a**2)
    if a < 0.6:
        return math.exp(0.9177 - 4.279 * a - 1.38 * a**2)
    return math.exp(1.2937 - 5.709 * a + 0.0186 * a**2)
