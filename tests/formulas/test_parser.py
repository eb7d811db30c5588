import math
import random

import numpy as np
import pytest
import sympy

from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.expression import size
from eqsmith.formulas.parser import parse
from eqsmith.formulas.symbolic import to_sympy
from eqsmith.formulas.tidy import tidy


@pytest.mark.parametrize(
    ("text", "values", "expected"),
    [
        ("pi^2*E*I/L^2", {"E": 200000, "I": 8e7, "L": 4000}, 9.8696044e6),
        ("N*S*beta/(gamma*lambda)", {"N": 2, "S": 3, "beta": 4, "gamma": 6, "lambda": 0.5}, 8),
        ("exp(-x^2)", {"x": 2}, 0.01831564),
        ("2^3^x", {"x": 2}, 512),
        ("-2*u/(a*a)", {"u": 8, "a": 4}, -1),
        ("x^(1/3) + cbrt(x)", {"x": -8}, -4),
        ("ln(x) + log10(x)", {"x": 100}, 6.60517019),
        ("2*pi", {"pi": 3}, 6),
        ("2 × d² − 1", {"d": 3}, 17),
        ("max(a, 1, min(a, 2)) + abs(-a)", {"a": 0.5}, 1.5),
    ],
)
def test_worked_values(text, values, expected):
    assert evaluate(parse(text, values), values) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("text", ["x^0.4 * 0", "1/(1/(x + 8))", "(x + 8)^0", "min(sqrt(x), 1)", "exp(-200*x)", "ln(x)"])
def test_an_undefined_part_makes_the_whole_undefined(text):
    assert np.isnan(evaluate(parse(text, ["x"]), {"x": -8}))


@pytest.mark.parametrize(
    ("text", "expected"),
    [("a/b", 3), ("a^0.7", 3), ("a^(2/3)", 3), ("sqrt(a)", 2), ("max(a, b)", 3), ("-a", 1), ("0.18*(a - b)^-2", 7)],
)
def test_size(text, expected):
    assert size(parse(text, "ab")) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("log(fc)", "ambiguous"),
        ("0,85*fc", "decimals with a point"),
        ("2 fc", "an operator"),
        ("(fc", "closing bracket"),
        ("Fc", "Did you mean 'fc'"),
        ("sqrt(fc, 2)", "one argument"),
        ("1e999", "too large"),
        ("", "it ends"),
        ("open('x')", "not a function"),
        ("fc.real", "an operator"),
        ("(" * 51 + "fc" + ")" * 51, "50 levels"),
        ("fc+" * 1400 + "1", "4,000"),
    ],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse(text, ["fc"])


def random_text(rng, depth):
    if not depth or rng.random() < 0.2:
        return rng.choice(["a", "b", "2", "0.37", "1.5e-2"])
    one, two = random_text(rng, depth - 1), random_text(rng, depth - 1)
    forms = ["{} + {}", "{} - {}", "{}*{}", "{}/{}", "({})/({})", "({})*({})", "(-{})", "({})**2", "exp(-sin({}))"]
    return rng.choice(forms).format(one, two)


def test_reading_printing_tidying_and_sympy_agree_with_python():
    rng, point, compared = random.Random(0), {"a": 1.37, "b": 0.61}, 0
    for _ in range(300):
        text = random_text(rng, 4)
        try:
            expected = eval(text, {**vars(math), **point})
        except ZeroDivisionError:
            continue
        expression = parse(text, point)
        for form in (expression, parse(str(expression), point), tidy(expression)):
            assert evaluate(form, point) == pytest.approx(expected, rel=1e-9, abs=1e-12), text
        view = sympy.lambdify(sympy.symbols("a b"), to_sympy(expression), "math")
        assert view(**point) == pytest.approx(expected, rel=1e-9, abs=1e-12), text
        compared += 1
    assert compared > 250


@pytest.mark.parametrize(
    ("text", "tidied"),
    [("((1 + a)/b)^(-1.46)", "(b/(1 + a))^1.46"), ("(a/b)^(-0.5)", "sqrt(b/a)"), ("(a*b)^(-2)", "(a*b)^(-2)")],
)
def test_a_ratio_with_a_negative_exponent_is_turned_over(text, tidied):
    assert str(tidy(parse(text, "ab"))) == tidied


def test_the_sympy_view_keeps_the_printed_form():
    assert str(to_sympy(parse("0.18*(a + b)", "ab"))) == "0.18*(a + b)"
    assert to_sympy(parse("(a - 100)/(a - 100)", "a")) != 1
