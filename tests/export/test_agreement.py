"""The workbook and the Python function against the evaluator, and against worked values."""

import inspect
import math
import os
import warnings

import numpy as np
import pytest

from eqsmith.export import checks
from eqsmith.export.python import python_module
from eqsmith.export.workbook import workbook
from eqsmith.formulas.prediction import in_range

pytestmark = pytest.mark.usefixtures("short_batch")

SEEDS = range(int(os.environ.get("EQSMITH_RANDOM_FORMULAS", "30")))
UNDEFINED = math.nan
# Formula, inputs, and the value worked out without eqsmith.
WORKED = [
    ("pi^2*E*I/L^2", {"E": 200000, "I": 8e7, "L": 4000}, 9869604.401089358),
    ("N*S*beta/(gamma*lambda)", {"N": 2, "S": 3, "beta": 4, "gamma": 6, "lambda": 0.5}, 8),
    ("rho1 + 2*phi1 + 4*fc1 + 8*R + 16*C + 32*C1_x", dict.fromkeys(["rho1", "phi1", "fc1", "R", "C", "C1_x"], 1), 63),
    ("d/D", {"d": 200, "D": 250}, 0.8),
    ("x^(1/3) + 10*cbrt(x)", {"x": -8}, -22),
    ("x^0.4", {"x": -8}, UNDEFINED),
    ("x^0.2", {"x": -32}, UNDEFINED),
    ("x^z", {"x": -8, "z": 1 / 3}, UNDEFINED),
    ("x^z", {"x": 0, "z": 0}, UNDEFINED),
    ("exp(-x^2)", {"x": 2}, 0.01831563888873418),
    ("-x^2*3 + (-x)^2", {"x": 2}, -8),
    ("2^(3^x) + 2^3^x", {"x": 2}, 1024),
    ("-2*u/(a*a)", {"u": 8, "a": 4}, -1),
    ("ln(x) + 10*log10(x)", {"x": 100}, 24.605170185988092),
    ("0.17*sqrt(fc)*b*d", {"fc": 25, "b": 200, "d": 300}, 51000),
    ("min(1, sqrt(x))", {"x": -1}, UNDEFINED),
    ("1/(exp(x)*exp(x))", {"x": 700}, UNDEFINED),
    ("pi*2", {"pi": 3}, 6),
    ("42", {"x": 1}, 42),
]


def call(function, formula, member):
    """The value, or NaN where the function refuses, and whether it warned."""
    ordered = [*formula.used_inputs, *(item for item in formula.inputs if item not in formula.used_inputs)]
    keywords = dict(zip(inspect.signature(function).parameters, (member[item.name] for item in ordered), strict=True))
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            return function(**keywords), bool(caught)
        except ValueError:
            return math.nan, False


def agree(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-12, equal_nan=True)


@pytest.mark.parametrize("seeds", [SEEDS, range(1000, 1300)], ids=["as the workbook", "more"])
def test_python_agrees_on_random_formulas(seeds, random_formula, record_of, function_in):
    undefined = 0
    for seed in seeds:
        formula, columns = random_formula(seed)
        function, expected = function_in(python_module(record_of(formula))), formula.evaluate(columns)
        members = [{name: column[n] for name, column in columns.items()} for n in range(len(expected))]
        values, warned = zip(*(call(function, formula, member) for member in members), strict=True)
        agree(values, expected)
        assert list(warned) == list(~in_range(formula, columns) & np.isfinite(expected)), seed
        undefined += np.isnan(expected).sum()
    assert undefined > len(seeds)


def test_libreoffice_agrees_on_random_formulas(random_formula, record_of, books, recalculate):
    cases = [random_formula(seed) for seed in SEEDS]
    filled = [books.paste(books.open(workbook(record_of(formula), None)), columns) for formula, columns in cases]
    for (formula, columns), book in zip(cases, recalculate(*filled), strict=True):
        expected = formula.evaluate(columns)
        agree(books.numbers(book["Batch"], f"Mean prediction {formula.target.name}", len(expected)), expected)
        flags = books.read(book["Batch"], "Check", len(expected))
        assert flags == checks.flags(formula, columns, len(expected)), formula
        assert [flag == checks.UNDEFINED for flag in flags] == list(np.isnan(expected))
        assert [flag == checks.INSIDE for flag in flags] == list(in_range(formula, columns) & np.isfinite(expected))


@pytest.mark.parametrize(("text", "member", "expected"), WORKED)
def test_python_gives_worked_values(text, member, expected, formula_of, record_of, function_in):
    formula = formula_of(text, **dict.fromkeys(member))
    agree(call(function_in(python_module(record_of(formula))), formula, member)[0], expected)


def test_the_calculator_gives_worked_values(formula_of, record_of, books, recalculate):
    filled = []
    for text, member, _ in WORKED:
        book = books.open(workbook(record_of(formula_of(text, **dict.fromkeys(member))), None))
        for name, value in member.items():
            books.beside(book["Calculator"], name).value = value
        filled.append(book)
    for (text, _, expected), book in zip(WORKED, recalculate(*filled), strict=True):
        found, flag = (books.beside(book["Calculator"], label).value for label in ("Mean prediction", "Check"))
        if math.isnan(expected):
            assert isinstance(found, str) and flag == checks.UNDEFINED, text
        else:
            assert found == pytest.approx(expected, rel=1e-9), text
