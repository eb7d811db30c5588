"""The search, through the estimator, on simulated tables whose law is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from eqsmith import FormulaRegressor, InputError, RangeWarning
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.expression import Num, walk
from eqsmith.formulas.parser import parse


def simulate(law, ranges, rows=200, noise=0.0, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({name: rng.uniform(low, high, rows) for name, (low, high) in ranges.items()})
    return table, evaluate(parse(law, ranges), table) * rng.lognormal(0, noise, rows)


def fitted(table, y, **options):
    return FormulaRegressor(**{"effort": 0.3, **options}).fit(table, y)


@pytest.mark.filterwarnings("ignore::eqsmith.RangeWarning")
@parametrize_with_checks([FormulaRegressor(max_size=12, effort=0.01)])
def test_scikit_learn_accepts_it(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


@pytest.mark.parametrize(
    ("law", "ranges", "constants"),
    [
        ("0.17*sqrt(fc)*b*d", {"fc": (20, 80), "b": (150, 500), "d": (200, 900), "idle": (1, 9)}, [0.17]),
        ("M/(1 - P/Pe)", {"M": (10, 200), "P": (50, 700), "Pe": (1e3, 3e3)}, []),
        ("0.85*fc*Ac + fy*As", {"fc": (20, 80), "Ac": (4e4, 2e5), "fy": (235, 550), "As": (2e3, 15e3)}, [0.85]),
        ("96.5*exp(-2.1*w/c)", {"w": (140, 220), "c": (250, 500)}, [2.1, 96.5]),
        ("3.7*x*y - 2.25*z", {"x": (-2, 2), "y": (1, 3), "z": (-1, 4)}, [2.25, 3.7]),
    ],
)
def test_a_clean_law_comes_back_with_its_own_constants(law, ranges, constants):
    table, y = simulate(law, ranges)
    model = fitted(table, y)
    assert model.predict(table) == pytest.approx(y, rel=1e-9)
    numbers = {node.value for node in walk(model.formula_.expression) if isinstance(node, Num)}
    assert sorted(numbers - {1}) == constants


def test_an_input_that_is_often_zero():
    table, _ = simulate("fc", {"fc": (20, 80), "rho": (-0.01, 0.01), "d": (200, 900)})
    table["rho"] = table["rho"].clip(lower=0)
    truth = table["d"] * (0.2 * table["fc"] ** 0.5 + 300 * table["rho"])
    model = fitted(table, truth * np.random.default_rng(1).lognormal(0, 0.02, len(truth)))
    assert model.predict(table) == pytest.approx(truth, rel=0.02)


def test_noise_alone_gives_a_constant():
    table, y = simulate("5 + 0*a", {"a": (1, 9), "b": (1, 9), "c": (1, 9)}, noise=0.2)
    assert fitted(table, y).formula_.size == 1


def test_units_do_not_change_the_answer():
    table, y = simulate("d*sqrt(fc)/sqrt(1 + d/300)", {"fc": (20, 80), "d": (100, 1500)}, noise=0.08)
    converted = table * [145.04, 1 / 25.4]
    metric, imperial = fitted(table, y), fitted(converted, y / 4.448)
    assert 4.448 * imperial.predict(converted) == pytest.approx(metric.predict(table), rel=0.02)


def test_a_declared_direction_and_bound_hold_although_the_tests_stray():
    table, y = simulate("a*(1.2 + sin(b))", {"a": (1, 9), "b": (0.2, 2.2)}, noise=0.03)
    formula = fitted(table, y, increasing="b", at_most="2.1*a").formula_
    grid = dict(zip("ab", np.meshgrid(*(np.linspace(x.min(), x.max(), 80) for _, x in table.items())), strict=True))
    values = formula.evaluate(grid)
    assert (np.diff(values, axis=0) >= -1e-12).all()
    assert (values <= 2.1 * grid["a"] * (1 + 1e-12)).all()
    assert np.mean(np.abs(formula.evaluate(dict(table)) / y - 1)) < 0.06


def test_what_cannot_be_met_is_said():
    table, y = simulate("a", {"a": (1, 9)}, noise=0.03)
    with pytest.raises(InputError, match="No formula was found"):
        fitted(table, y, at_most="a", at_least="1.2*a")


def test_the_front_grows_more_accurate_and_holds_the_choice():
    table, y = simulate("a*b/(1 + c^1.7)", {"a": (1, 9), "b": (1, 9), "c": (0.2, 4)}, noise=0.05)
    model = fitted(table, y, max_size=15)
    sizes = [formula.size for formula in model.front_]
    errors = [np.std(np.log(formula.evaluate(dict(table)) / y)) for formula in model.front_]
    assert sizes == sorted(set(sizes))
    assert sizes[-1] <= 15
    assert errors[-1] < 0.06 < 0.5 < errors[0]
    assert model.formula_ in model.front_
    with pytest.warns(RangeWarning):
        model.predict(table * 10)


def test_a_large_table_is_sampled_but_the_constants_and_ranges_come_from_all_rows():
    table, y = simulate("1.2345*a^0.7123*b", {"a": (1, 90), "b": (1, 9)}, rows=30_000, noise=0.01)
    model = fitted(table, y, effort=0.05)
    assert model.formula_.inputs[0].high == table["a"].max()
    assert model.predict(table) == pytest.approx(1.2345 * table["a"] ** 0.7123 * table["b"], rel=2e-3)
