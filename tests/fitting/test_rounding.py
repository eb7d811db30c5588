import re

import numpy as np
import pytest

from eqsmith.fitting.constants import Residuals, fit_constants
from eqsmith.fitting.rounding import rounded
from eqsmith.fitting.task import Constant
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.expression import substitute
from eqsmith.formulas.parser import parse


def printed(form, truth, x, noise):
    expression = parse(form, free_names=True)
    y = evaluate(expression, {"x": x, **truth}) * np.random.default_rng(0).lognormal(0, noise, len(x))
    fitted = fit_constants(expression, {name: Constant(value) for name, value in truth.items()}, {"x": x}, y)
    constants = {name: Constant(value) for name, value in fitted.values.items()}
    result = substitute(
        expression, rounded(Residuals(expression, tuple(truth), {"x": x}, y), constants, np.ones(len(x)))
    )
    return str(result), np.mean(np.log(evaluate(result, {"x": x}) / y) ** 2) / (fitted.loss or 1)


def test_scatter_allows_few_digits_and_a_simple_exponent():
    text, cost = printed("a*x^p", {"a": 0.1801, "p": 0.668}, np.linspace(10, 90, 200), 0.1)
    assert re.fullmatch(r"0\.18\d?\*x\^\(2/3\)", text)
    assert cost < 1.03


@pytest.mark.parametrize("truth", [{"a": 0.18345, "p": 0.6712}, {"a": 5.67e-8, "p": 4}])
def test_exact_data_keeps_every_digit(truth):
    text, _ = printed("a*x^p", truth, np.linspace(10, 90, 50), 0)
    assert parse(text, "x") == parse("{a}*x^{p}".format(**truth), "x")


def test_a_table_printed_to_six_digits_gives_the_constants_of_its_law():
    truth = {"a": 2.55, "b": 25, "p": 0.55}
    for rows in (40, 60, 80):
        text, _ = printed("a*x^p*(1 + b/x)/x", truth, np.linspace(10, 90, rows), 1e-6)
        assert text == "2.55*x^0.55*(1 + 25/x)/x"


def test_a_constant_next_to_a_pole_keeps_the_digits_that_matter():
    text, cost = printed("a/(x - b)", {"a": 10, "b": 1.2345}, np.linspace(1.25, 3, 100), 0.01)
    assert evaluate(parse(text, "x"), {"x": 1.25}) == pytest.approx(645, rel=0.03)
    assert cost < 1.01
