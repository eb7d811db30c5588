"""Statistics against worked values, scikit-learn and SciPy."""

import math
from dataclasses import asdict

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from eqsmith.fitting.normality import normality
from eqsmith.fitting.statistics import score

TESTS = np.array([112.0, 118, 171, 185, 226, 238, 310, 362, 371, 452])
PREDICTED = np.array([100.0, 120, 150, 180, 200, 240, 280, 320, 360, 400])


def test_worked_values():
    found = score(TESTS, PREDICTED, n_inputs=3)
    rmse = metrics.root_mean_squared_error(TESTS, PREDICTED)
    expected = {
        "mean": 1.07917,
        "cov": 0.0585042,
        "mape": 100 * metrics.mean_absolute_percentage_error(TESTS, PREDICTED),
        "a20": 1,
        "within10": 0.5,
        "unsafe": 0.2,
        "r2": metrics.r2_score(TESTS, PREDICTED),
        "r2_pearson": 0.992328**2,
        "rmse": rmse,
        "mae": metrics.mean_absolute_error(TESTS, PREDICTED),
        "k": 703630 / 647300,
        "k_prime": 703630 / sum(TESTS**2),
        "penalised_rmse": rmse * math.exp(0.6),
    }
    assert {name: getattr(found, name) for name in expected} == pytest.approx(expected, rel=1e-5)


def test_shares_include_their_edges():
    found = score(np.array([0.8, 1.2, 1.21, 1.0]), np.array([1, 1, 1, 1.1]))
    assert (found.a20, found.within10) == (0.75, 0.25)


def test_a_row_with_no_prediction_counts_against_the_formula():
    found = score(np.array([10.0, 20, 30, 40]), np.array([10, 20, 30, np.nan]))
    assert (found.n, found.undefined, found.mape, found.a20, found.unsafe, found.mae) == (4, 1, 25, 0.75, 0.25, 10)


def test_a_signed_target_has_no_ratios():
    found = score(np.array([-1.0, 0, 2]), np.array([-1.0, 1, 2]))
    assert (found.mean, found.mape, found.a20) == (None, None, None)
    assert found.mae == pytest.approx(1 / 3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("predicted", [0.1, 0.0, np.nan, 1e300, -5.0])
@pytest.mark.parametrize("n", [1, 12])
def test_no_figure_is_ever_nan(predicted, n):
    found = score(np.arange(1.0, n + 1), np.full(n, predicted))
    assert all(value is None or math.isfinite(value) for value in asdict(found).values())
    assert found.r2_pearson is None


@pytest.mark.parametrize(("n", "freedom"), [(20, 30), (60, 5), (60, 100), (250, 9), (250, 3)])
def test_normality_matches_simulation(n, freedom):
    sample = np.random.default_rng(n + freedom).standard_t(freedom, n)
    for p, statistic in zip(normality(sample), ("ks", "ad"), strict=True):
        simulated = stats.goodness_of_fit(stats.norm, sample, statistic=statistic, n_mc_samples=2999, random_state=0)
        assert p == pytest.approx(simulated.pvalue, rel=0.15, abs=0.01)
