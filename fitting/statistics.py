"""Predictions against tests. docs/statistics.md defines each figure."""

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.data.reading.table import rows_note
from eqsmith.data.scored import has_ratios
from eqsmith.fitting.normality import normality
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.evidence import Statistics
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.record import Note

_EDGE = 1e-12  # a test exactly 20% off is within 20%, however the division rounds


def percent_errors(y: Floats, predicted: Floats) -> Floats:
    """The absolute error of each row, in percent of the test. An undefined prediction is 100% off."""
    return np.where(np.isfinite(predicted), 100 * np.abs(predicted / y - 1), 100.0)


def residuals(y: Floats, predicted: Floats) -> Floats:
    """ln(test/predicted), or test - predicted for a signed target.

    It is minus infinity for a row with no prediction, and infinity for one of the wrong sign.
    """
    with np.errstate(all="ignore"):
        values = np.log(y / predicted) if has_ratios(y) else y - predicted
    return np.where(np.isfinite(predicted), np.where(np.isfinite(values), values, np.inf), -np.inf)


def finite_or_none(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def correlation(first: Floats, second: Floats) -> float:
    """Pearson's; zero if either is constant."""
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else 0.0


def score(y: Floats, predicted: Floats, n_inputs: int = 0) -> Statistics:
    """Every statistic. A row with no prediction counts as one of zero, and as unsafe."""
    defined = np.isfinite(predicted)
    if not len(y):
        return Statistics(n=0)
    with np.errstate(all="ignore"):
        figures = _absolute(y, np.where(defined, predicted, 0.0), n_inputs)
        figures["unsafe"] = float(np.mean(~defined | (predicted - y > _EDGE * np.abs(y))))
        if has_ratios(y):
            figures |= _relative(y, np.where(defined, predicted, np.nan))
        errors = residuals(y, predicted)
        ks_p, ad_p = normality(errors[np.isfinite(errors)])
    stated = {name: finite_or_none(value) for name, value in figures.items()}
    return Statistics(n=len(y), undefined=int((~defined).sum()), ks_p=ks_p, ad_p=ad_p, **stated)


def score_on(formula: Formula, dataset: Dataset) -> Statistics:
    return score(dataset.y, formula.evaluate(dataset.columns), len(formula.used_inputs))


def unpredicted(dataset: Dataset, predicted: Floats, lead: str = "") -> list[Note]:
    """Names the rows that have no prediction."""
    rows = dataset.rows[~np.isfinite(predicted)]
    message = lead + "There is no prediction for {count} ({rows}). Each counts as an error of 100%."
    return [rows_note("undefined", message, rows)] if len(rows) else []


def _absolute(y: Floats, predicted: Floats, n_inputs: int) -> dict[str, float]:
    mse = np.mean((y - predicted) ** 2)
    # The mean of equal numbers can be off by rounding, which would pass for a variance.
    y_variance, variance = (values.var() if np.ptp(values) else np.float64(0) for values in (y, predicted))
    return {
        "r2": 1 - mse / y_variance,
        "r2_pearson": correlation(y, predicted) ** 2 if y_variance and variance else np.nan,
        "rmse": np.sqrt(mse),
        "mae": np.mean(np.abs(y - predicted)),
        "k": np.sum(y * predicted) / np.sum(predicted**2),
        "k_prime": np.sum(y * predicted) / np.sum(y**2),
        "penalised_rmse": np.sqrt(mse) * np.exp(2 * n_inputs / len(y)),
        "spread": np.sqrt(variance / y_variance),
    }


def _relative(y: Floats, predicted: Floats) -> dict[str, float]:
    ratios, errors = y / predicted, percent_errors(y, predicted)
    known = ratios[np.isfinite(ratios)]
    mean = known.mean() if len(known) else np.nan
    return {
        "mean": mean,
        "cov": known.std(ddof=1) / abs(mean) if len(known) > 1 else np.nan,
        "mape": errors.mean(),
        "a20": np.mean(np.abs(ratios - 1) <= 0.2 + _EDGE),
        "within10": np.mean(errors <= 10 + 100 * _EDGE),
    }
