"""How far errors may be off, given that tests from one laboratory resemble each other."""

import numpy as np
from scipy.special import ndtri, stdtrit

from eqsmith.data.dataset import Dataset, Ints
from eqsmith.fitting.statistics import residuals
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.quantities import Interval

LEVEL = 0.9
_UPPER = (1 + LEVEL) / 2
_FEWEST_TESTS = 5


def standard_error(influences: Floats, groups: Ints) -> tuple[float, int]:
    """Of an estimate whose error is the sum of the rows' `influences`, and its degrees of freedom.

    Groups are independent of each other; rows within one are not.
    """
    sizes = np.bincount(groups)
    count = np.count_nonzero(sizes)
    if count < 2:
        return np.inf, 1
    # A large group pulls the estimate towards itself, which hides part of its own error.
    totals = np.bincount(groups, influences) / np.sqrt(1 - sizes / len(groups))
    effective = len(groups) ** 2 / np.sum(sizes**2.0)
    return float(np.sqrt(np.sum(totals**2))), max(1, round(effective) - 1)


def doubt(losses: Floats, groups: Ints) -> float | None:
    """The mean loss, divided and multiplied by this, is its 90% confidence range."""
    mean = losses.mean()
    if mean == 0:
        return 1.0
    with np.errstate(all="ignore"):
        error, freedom = standard_error((losses / mean - 1) / len(losses), groups)
        factor = np.exp(stdtrit(freedom, _UPPER) * error)
    return float(factor) if np.isfinite(factor * mean) else None


def prediction_interval(dataset: Dataset, predicted: Floats) -> Interval | None:
    """The 5th and 95th percentile of the residuals, widened for how few independent tests they come from."""
    relative = bool((dataset.y > 0).all())
    errors = (
        residuals(dataset.y, predicted)
        if relative
        else np.nan_to_num(dataset.y - predicted, nan=-np.inf, neginf=-np.inf)
    )
    known = errors[np.isfinite(errors)]
    if len(known) < max(_FEWEST_TESTS, len(errors) / 2):
        return None
    # A row with no usable prediction is a miss, as bad as the worst of the others.
    errors = errors.clip(known.min(), known.max())
    low, middle, high = np.quantile(errors, [1 - _UPPER, 0.5, _UPPER], method="median_unbiased")
    with np.errstate(all="ignore"):
        error, freedom = standard_error((errors - errors.mean()) / len(errors), dataset.groups)
        independent = np.fmin(np.fmax(errors.var(ddof=1) / np.square(error), freedom + 1), len(errors))
        widening = stdtrit(independent - 1, _UPPER) * np.sqrt(1 + 1 / independent) / ndtri(_UPPER)
        ends = middle + widening * (np.array([low, high]) - middle)
        ends = np.exp(ends) if relative else ends
    if not np.isfinite(ends).all():
        return None
    lower, upper = (float(f"{end:.6g}") for end in ends)
    return Interval(lower, upper, relative, LEVEL, dataset.by_study)
