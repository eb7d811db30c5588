import numpy as np
import pytest

from eqsmith.data.prepare import from_arrays
from eqsmith.fitting.loss import Loss


def loss_for(groups):
    rng = np.random.default_rng(0)
    return Loss.of(from_arrays(rng.random((len(groups), 2)), 1 + rng.random(len(groups)), groups))


def test_discounted_squares_are_generalised_least_squares():
    groups = np.random.default_rng(1).integers(6, size=50)
    residuals = np.random.default_rng(2).standard_normal(50)
    covariance = np.eye(50) + 0.15 * (groups[:, None] == groups)
    discounted = loss_for(groups).discounted(residuals[None])
    assert np.sum(discounted**2) == pytest.approx(residuals @ np.linalg.solve(covariance, residuals))


def test_without_series_nothing_is_forgiven():
    loss, residuals = loss_for(np.arange(30)), np.ones((1, 30))
    assert (loss.discounted(residuals) == 1).all()
    assert loss.size_price == pytest.approx(2.2 / 30)


def test_a_few_large_studies_still_pay_for_a_formula():
    assert loss_for(np.arange(600) % 6).size_price == pytest.approx(2.2 / 150)


def test_small_misses_count_squared_and_large_ones_in_proportion():
    loss = loss_for(np.arange(30))
    assert loss.total(np.full(30, 0.001)) == pytest.approx(1e-6, rel=1e-3)
    assert loss.total(np.full(30, 20.0)) == pytest.approx(2 * loss.total(np.full(30, 10.0)), rel=0.01)
