"""Notation, layout, factors and number formats."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from eqsmith.export import formats
from eqsmith.export.factors import split
from eqsmith.export.typeset import Layout, Symbol, mathml, symbol_of, symbols
from eqsmith.export.typeset.latex import Latex
from eqsmith.export.typeset.markup import to_omml
from eqsmith.export.typeset.notation import GREEK
from eqsmith.formulas.expression import size
from eqsmith.formulas.parser import parse
from eqsmith.formulas.quantities import Variable


def latex(text, numbers=None):
    return Latex().print(Layout({}, numbers).box(parse(text, free_names=True))).replace(" ", "")


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        *[("rho_l", ("ρ", "l")), ("fc", ("f", "c")), ("fyv", ("f", "yv")), ("lambda", ("λ",)), ("Pu", ("P", "u"))],
        *[("u0", ("u", "0")), ("rho1", ("ρ", "1")), ("rhov", ("ρ", "v")), ("fc_cyl", ("f", "c,cyl"))],
        *[("V_delta", ("V", "δ")), ("deff", ("d", "eff")), ("f'c", ("f", "c", "′")), ("pi", ("p", "i"))],
        ("gamma_M*", ("γ", "M", "*")),
        *[(word, (word,)) for word in ("age", "slag", "cement", "fly_ash", "_x", "rho_", "EI", "rho_%")],
    ],
)
def test_engineering_notation(name, symbol):
    assert symbol_of(name) == Symbol(*symbol)


def test_no_letter_of_a_name_is_lost():
    rng = np.random.default_rng(0)
    pieces = [*"fdVAcyv019__", "rho", "phi", "max", "Delta", "mu"]
    spelled = str.maketrans({letter: name for name, letter in GREEK.items()})
    for _ in range(3000):
        name = "".join(rng.choice(pieces, rng.integers(1, 6)))
        symbol = symbol_of(name)
        assert re.sub("[_,]", "", (symbol.base + symbol.subscript).translate(spelled)) == name.replace("_", "")


def test_symbols_can_be_overridden_and_never_coincide(formula_of):
    formula = formula_of("fc + f_c", fc=None, f_c=None)
    extra = (Variable(name="a", symbol="f_cm"), Variable(name="b", symbol=r"\rho_{w}"))
    chosen = symbols(replace(formula, inputs=formula.inputs + extra))
    assert chosen["fc"] != chosen["f_c"]
    assert (chosen["a"], chosen["b"]) == (Symbol("f", "cm"), Symbol("ρ", "w"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.17*sqrt(fc)*b*d/1000", r"\frac{0.17\,\sqrt{f_{c}}\,b\,d}{1000}"),
        ("-2*u/(a*a)", r"-\frac{2\,u}{a\,a}"),
        ("a/(1 + b/(c*d))", r"\frac{a}{1+b/(c\,d)}"),
        ("(a/b*c)/((d + e)/f)", r"\frac{a\,c/b}{(d+e)/f}"),
        ("x^(a/(b/c))", r"x^{a/(b/c)}"),
        ("a - (b - c) - (-d)", r"a-(b-c)-(-d)"),
        ("(-x)^2 - x^2", r"(-x)^{2}-x^{2}"),
        ("(a^b)^c*a^b^c", r"(a^{b})^{c}\,a^{b^{c}}"),
        ("rho_l^(2/3)*(a/d)^0.5", r"\rho_{l}^{2/3}\,\left(\frac{a}{d}\right)^{0.5}"),
        ("2*(1/3)*x*1.5e-7", r"2\times\frac{1}{3}\,x\times1.5\times10^{-7}"),
        ("ln(x)^2*cbrt(x)", r"[\operatorname{ln}(x)]^{2}\cdot\sqrt[3]{x}"),
        ("age*(1 + slag)", r"\mathrm{age}\cdot(1+\mathrm{slag})"),
    ],
)
def test_layout(text, expected):
    assert latex(text) == expected


def test_roots_are_set_so_that_they_cannot_be_misread():
    assert latex("f*cbrt(x)") == r"f\cdot\sqrt[3]{x}"
    assert latex("b/(d + a/(w*sqrt(c/a)))") == r"\frac{b}{d+\dfrac{a}{w\,\sqrt{c/a}}}"


def test_numbers_put_in_keep_their_meaning():
    assert latex("a*b^2 - b + c^2", {"a": "3", "b": "-2", "c": "2e-5"}) == (
        r"3\times(-2)^{2}-(-2)+(2\times10^{-5})^{2}"
    )


def test_markup_is_well_formed(random_formula):
    for seed in range(100):
        formula, _ = random_formula(seed)
        formula = replace(formula, target=replace(formula.target, symbol="</script><b>&"))
        box = Layout(symbols(formula)).equation(formula.target.name, formula.expression)
        for markup in (mathml(formula), to_omml(box)):
            assert "".join(ElementTree.fromstring(markup).itertext()).startswith("</script><b>&=")


@pytest.mark.parametrize("every", [False, True])
def test_factors_give_the_same_value_to_the_last_bit(every, random_formula, formula_of):
    long = formula_of("/".join(f"(x + {n})*x" for n in range(30)) + " - " + " - ".join(["x"] * 40), x=None)
    broken = 0
    for formula, columns in [*map(random_formula, range(300)), (long, {"x": np.array([0.3, 1.7, 0.0])})]:
        factored = split(formula, every=every)
        stepwise = replace(formula, features=factored.steps, expression=factored.expression)
        np.testing.assert_array_equal(stepwise.evaluate(columns), formula.evaluate(columns))
        assert all(size(step.expression) < 60 for step in factored.steps)
        broken += bool(factored.factors)
    assert broken > 30


def test_factors_are_numbered_as_they_are_read(formula_of):
    formula = formula_of("a*d^0.8*(5.56 + sqrt(a*fc))*(0.00033 - 0.019/(a*fc))", a=None, d=None, fc=None)
    assert str(split(formula).expression) == "a*k_1*k_2*k_3"
    assert str(split(formula_of("(a*d + 2*d)/1000", a=None, d=None), every=True).expression) == "(T_1 + T_2)/1000"


def test_a_short_formula_stays_whole_in_print_and_factors_take_new_names(formula_of):
    formula = formula_of("0.2*K1*(1 + 200/d)*sqrt(fc)", K1=None, d=None, fc=None)
    assert split(formula).expression == formula.expression
    assert str(split(formula, every=True).expression) == "0.2*K1*k_2*k_3"


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (formats.number(123456.7), "123500"),
        (formats.number(8.123456e9), "8.123e9"),
        (formats.number(-0.0), "0"),
        (formats.range_text(11.23456, 605.0839, "mm2"), "11.24 to 605 mm²"),
        (formats.range_text(0.1 + 0.2, 0.3, "-"), "0.3"),
        (formats.range_text(1000.01, 1000.02), "1000.01 to 1000.02"),
        (formats.unit_text("kg/m^3"), "kg/m³"),
    ],
)
def test_formats(shown, expected):
    assert shown == expected
