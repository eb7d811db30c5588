"""Intervals, confidence ranges and warnings on simulated laboratories, where the truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from eqsmith.data.dataset import Dataset
from eqsmith.fitting.contradictions import contradictions
from eqsmith.fitting.trends import biases, trends
from eqsmith.fitting.uncertainty import doubt, prediction_interval
from eqsmith.formulas.constraints import Bound, Constraints
from eqsmith.formulas.parser import parse
from eqsmith.formulas.quantities import Variable

BETWEEN, WITHIN = 0.15, 0.1
SPREAD = np.hypot(BETWEEN, WITHIN)


def laboratories(seed, count=30, law=lambda x, w: x):
    """Each has its own bias and its own size of specimen."""
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(count), random.integers(3, 25, count))
    x = np.exp(random.normal(0, 0.5, count)[groups] + random.normal(0, 0.2, len(groups)))
    columns = {"x": x, "w": x * random.uniform(1, 2, len(x))}
    y = law(**columns) * np.exp(random.normal(0, BETWEEN, count)[groups] + random.normal(0, WITHIN, len(x)))
    return Dataset(
        target=Variable(name="y"),
        inputs=tuple(Variable(name=name, low=column.min(), high=column.max()) for name, column in columns.items()),
        columns=columns,
        y=y,
        groups=groups,
        rows=np.arange(len(y)) + 2,
        studies=groups.astype(str),
        by_study=True,
        searchable=tuple(columns),
    )


@pytest.mark.parametrize("count", [6, 15, 60])
def test_the_interval_covers_nine_in_ten_tests_of_a_new_laboratory(count):
    datasets = [laboratories(seed, count) for seed in range(200)]
    intervals = [prediction_interval(dataset, dataset.columns["x"]) for dataset in datasets]
    covered = [np.diff(stats.norm.cdf(np.log([x.lower, x.upper]) / SPREAD)) for x in intervals]
    assert 0.88 <= np.mean(covered) <= 0.93


def test_a_signed_target_gets_offsets():
    dataset = laboratories(0)
    interval = prediction_interval(replace(dataset, y=np.log(dataset.y)), np.log(dataset.columns["x"]))
    assert not interval.relative
    assert (interval.lower, interval.upper) == pytest.approx((-1.645 * SPREAD, 1.645 * SPREAD), abs=0.08)


def test_the_confidence_range_holds_the_true_error_nine_times_in_ten():
    hits = []
    for dataset in map(laboratories, range(400)):
        losses = np.abs(np.log(dataset.y / dataset.columns["x"]))
        hits.append(abs(np.log(losses.mean() / (SPREAD * np.sqrt(2 / np.pi)))) < np.log(doubt(losses, dataset.groups)))
    assert 0.86 <= np.mean(hits) <= 0.95


def test_a_trend_is_spearmans_and_the_bias_of_laboratories_is_none():
    dataset = laboratories(0, law=lambda x, w: x**1.4)
    trend = trends(dataset, dataset.columns["x"])[0]
    assert trend.correlation == pytest.approx(
        stats.spearmanr(dataset.columns["x"], dataset.y / dataset.columns["x"])[0]
    )
    assert trend.significant
    alarms = [any(x.significant for x in trends(data, data.columns["x"])) for data in map(laboratories, range(200))]
    assert np.mean(alarms) < 0.1


def test_bias_by_study():
    dataset = laboratories(0)
    own = (dataset.y / dataset.columns["x"])[dataset.groups == 11]
    bias = biases(dataset, dataset.columns["x"])[11]
    assert (bias.study, bias.n) == ("11", len(own))
    assert (bias.mean, bias.mape) == pytest.approx((own.mean(), 100 * np.abs(1 / own - 1).mean()))


def notes(law, **constraints):
    return contradictions(replace(laboratories(0, law=law), constraints=Constraints(**constraints)))


def test_a_direction_is_judged_with_the_other_inputs_allowed_for():
    # Larger specimens have a larger w, so the target alone rises with it.
    assert not notes(lambda x, w: x**2 / w**0.5, increasing=("x",), decreasing=("w",))
    (note,) = notes(lambda x, w: x**2 / w**0.5, increasing=("w",))
    assert "contradict --increasing w" in note.message
    (note,) = notes(lambda x, w: x / (1 + x**2), increasing=("x",))
    assert "upper half" in note.message


@pytest.mark.parametrize(("text", "kinds"), [("50*x", ["empty_bound"]), ("2*x", []), ("1.2*x", ["contradiction"])])
def test_bounds(text, kinds):
    assert [note.kind for note in notes(lambda x, w: x, bounds=(Bound(text, parse(text, ["x"]), True),))] == kinds
