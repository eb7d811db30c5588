"""The JavaScript printer against our evaluator and against worked values, in a real browser."""

from importlib.resources import files

import numpy as np
import pytest

from eqsmith.export.report import report_files
from eqsmith.export.report.javascript import JavaScriptPrinter
from eqsmith.formulas.expression import FUNCTIONS, Call, walk
from eqsmith.formulas.parser import parse

OPERATORS = (files("eqsmith.export.report") / "templates/operators.js").read_text(encoding="utf-8")
ENTER_EACH = """members => members.map(member => {
  for (const [name, value] of member) {
    const field = document.getElementsByName(name)[0];
    field.value = value;
    field.dispatchEvent(new Event("input", {bubbles: true}));
  }
  return [document.getElementById("mean").dataset.value, document.getElementById("flag").textContent];
})"""


def run(page, cases):
    """The values of each expression at the rows of its columns."""
    calls = []
    for expression, columns in cases:
        function = JavaScriptPrinter({name: slot for slot, name in enumerate(columns)}).function(expression)
        calls.append(f"{np.array(list(columns.values()), dtype=float).T.tolist()}.map({function})")
    return np.array(page.evaluate(f"() => {{ {OPERATORS} return [{', '.join(calls)}]; }}"), dtype=float)


def test_random_formulas_agree_with_the_evaluator(open_page, random_formula):
    drawn = [random_formula(seed) for seed in range(400)]
    cases = [(formula.expand(formula.expression), columns) for formula, columns in drawn]
    expected = [formula.evaluate(columns) for formula, columns in drawn]
    np.testing.assert_allclose(run(open_page(b"<!doctype html>"), cases), expected, rtol=1e-9, atol=1e-14)
    assert 0.1 < np.isnan(expected).mean() < 0.6
    called = {node.function for expression, _ in cases for node in walk(expression) if isinstance(node, Call)}
    assert called == set(FUNCTIONS)


def test_whole_pages_agree_and_flag_the_same_undefined_points(open_page, random_formula, record_of):
    for seed in range(20):
        formula, columns = random_formula(seed)
        page = open_page(report_files(record_of(formula), None)["report.html"])
        members = [[[name, repr(float(column[row]))] for name, column in columns.items()] for row in range(12)]
        values, flags = zip(*page.evaluate(ENTER_EACH, members), strict=True)
        expected = formula.evaluate(columns)
        np.testing.assert_allclose([float(value or "nan") for value in values], expected, rtol=1e-9, atol=1e-14)
        assert ["undefined" in flag for flag in flags] == np.isnan(expected).tolist()


def test_worked_values(open_page):
    page = open_page(b"<!doctype html>")
    for text, inputs, expected in [
        ("pi^2*E*I/L^2", {"E": 200000, "I": 8e7, "L": 4000}, 9.8696044e6),
        ("N*S*beta/(gamma*lambda)", {"N": 2, "S": 3, "beta": 4, "gamma": 6, "lambda": 0.5}, 8),
        ("d/D", {"d": 200, "D": 250}, 0.8),
        ("x^(1/3)", {"x": -8}, -2),
        ("exp(-x^2)", {"x": 2}, 0.018315639),
        ("2^(3^x)", {"x": 2}, 512),
        ("-2*u/(a*a)", {"u": 8, "a": 4}, -1),
        ("x - (-x) - (x - 1)", {"x": 3}, 4),
        ("ln(x) + log10(x)", {"x": 100}, 6.6051702),
        ("x^0.4", {"x": -8}, np.nan),
        ("x^x", {"x": 0}, np.nan),
        ("1/(1/x)", {"x": 0}, np.nan),
        ("sqrt(x)^0", {"x": -1}, np.nan),
        ("1^ln(x)", {"x": 0}, np.nan),
        ("min(1, exp(x))", {"x": 1000}, np.nan),
        ("step(sqrt(x))", {"x": -1}, np.nan),
    ]:
        found = run(page, [(parse(text, inputs), {name: [value] for name, value in inputs.items()})])
        assert found.item() == pytest.approx(expected, rel=1e-7, nan_ok=True), text
