"""Patterns in the errors: drift with an input, and bias by study."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from eqsmith.data.dataset import Dataset
from eqsmith.data.scored import has_ratios
from eqsmith.fitting.statistics import correlation, finite_or_none, percent_errors
from eqsmith.fitting.uncertainty import standard_error
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.evidence import StudyBias, Trend

MAX_ROWS = 20_000  # evenly spaced; more would not change a correlation
_SIGNIFICANCE = 0.05  # for all inputs together
_WEAKEST = 0.1


def trends(dataset: Dataset, predicted: Floats) -> tuple[Trend, ...]:
    """Spearman's correlation of test/predicted with each input and feature that varies."""
    with np.errstate(all="ignore"):
        errors = dataset.y / predicted if has_ratios(dataset.y) else (dataset.y - predicted) / np.ptp(dataset.y)
        rows = np.flatnonzero(np.isfinite(errors))[:: -(-len(dataset) // MAX_ROWS)]
        # What is left of an exact fit is rounding, and has no trend.
        error_ranks = _ranks(errors[rows].round(11))
    names = [x.name for x in (*dataset.inputs, *dataset.features) if x.low != x.high]
    found = []
    for name in names if len(rows) > 2 else ():
        ranks = _ranks(dataset.columns[name][rows])
        rho = correlation(ranks, error_ranks)
        significant = False
        if abs(rho) >= _WEAKEST:
            products = ranks * error_ranks / np.sqrt(np.sum(ranks**2) * np.sum(error_ranks**2))
            error, freedom = standard_error(products - rho * ranks**2 / np.sum(ranks**2), dataset.groups[rows])
            significant = bool(abs(rho) > error * stdtrit(freedom, 1 - _SIGNIFICANCE / 2 / len(names)))
        found.append(Trend(name, rho, significant))
    return tuple(found)


def _ranks(values: Floats) -> Floats:
    """Centred, with ties sharing theirs."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2 - len(values) / 2)[level]


def biases(dataset: Dataset, predicted: Floats) -> tuple[StudyBias, ...]:
    """Test/predicted within each study, in the table's order."""
    if dataset.studies is None:
        return ()
    codes, labels = pd.factorize(dataset.studies)
    counts = np.bincount(codes)
    means = errors = np.full(len(labels), np.nan)
    if has_ratios(dataset.y):
        with np.errstate(all="ignore"):
            ratios = dataset.y / predicted
            known = np.isfinite(ratios)
            means = np.bincount(codes, np.where(known, ratios, 0)) / np.bincount(codes, known)
            errors = np.bincount(codes, percent_errors(dataset.y, predicted)) / counts
    return tuple(
        StudyBias(str(label), int(count), finite_or_none(mean), finite_or_none(error))
        for label, count, mean, error in zip(labels, counts, means, errors, strict=True)
    )
