"""Claims whose truth is known by hand."""

import math

import pytest

from eqsmith.formulas.constraints import Bound, Constraints
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.parser import parse
from eqsmith.formulas.proofs import prove_all, prove_required
from eqsmith.formulas.quantities import Feature, Lookup, Variable

RANGES = {"x": (1, 200), "w": (1, 200), "z": (0, 10), "u": (0, 600), "s": (-3, 5)}
EULER = "pi^2*x*w^4/12/1000"


def formula(text, features=(), lookups=()):
    inputs = [Variable(name=name, low=float(low), high=float(high)) for name, (low, high) in RANGES.items()]
    inputs += [Variable(name=k.input, categories=tuple(k.coefficients)) for k in lookups]
    expression = parse(text, free_names=True)
    return Formula(
        target=Variable(name="y"), expression=expression, inputs=tuple(inputs), features=features, lookups=lookups
    )


def ratio(low, high):
    return (Feature(name="r", expression=parse("x/w", RANGES), low=low, high=high),)


def last(text, features=(), **constraints):
    return prove_required(formula(text, features), Constraints(**constraints))[-1]


def at_most(text):
    return (Bound(text, parse(text, RANGES), upper=True),)


@pytest.mark.parametrize(
    ("text", "pole"),
    [
        ("1/(x - 100.000001)", 100.000001),
        ("5 + 1e-30/(x - 77.123456789)", 77.123456789),
        ("(x - 100)/(x - 100)", 100),
        ("1/(x^2 - 2)^2", math.sqrt(2)),  # no float hits it, and the formula is positive on both sides
        ("1 + 1e-12/((x - 3.3)^2 + (z - 4.123)^2)", 3.3),
        ("1/((x - 50.5)^2 - 1e-14)", 50.5),
        ("sqrt(abs(x - 31.4159) - 1e-10)", 31.4159),
        ("ln(abs(x - 12.3456789))", 12.3456789),
        ("tan(x/100)", 50 * math.pi),
        ("(x - 7.25)^0", 7.25),
    ],
)
def test_a_fault_narrower_than_any_grid_is_found(text, pole):
    proof = last(text)
    assert (proof.claim, proof.outcome) == ("finite", "refuted")
    assert proof.point["x"] == pytest.approx(pole, rel=1e-8)


@pytest.mark.parametrize("text", ["exp(x*z)", "1/z", "ln(z)", "s^0.4", "z^z", "asin(s)", "1/0", "x*1e307*(w - w)"])
def test_undefined_values_are_refuted_where_the_evaluator_has_none(text):
    proof = last(text)
    assert (proof.claim, proof.outcome) == ("finite", "refuted")
    assert math.isnan(formula(text).evaluate(proof.point))


@pytest.mark.parametrize(
    "text",
    [
        "2 + (z*u)^0.6",
        "1/(1 + (z/x)^0.8)",
        "1 + sqrt(1 - x/200)",
        "1/(x^2 - 2*x*z + z^2 + 1)",
        "sqrt(x^2 - x + 0.3)",
        "x*w - 0.999*x*w^0.9",
        "3 + s^(1/3)",
        "x*step(x - 50) + w*(1 - step(x - 50))",
        "2 + sin(x)*cos(w)",
        "z + w*((x + 2*w)^2 - x^2)",
        "1/((x + 400)*(u + 400) - (x + 400 - 2*w)*(u + 400 - 2*w) + (x + w)^4 - x^4)",
    ],
)
def test_finite_and_positive(text):
    proof = last(text)
    assert (proof.claim, proof.outcome) == ("positive", "proved")


@pytest.mark.parametrize("text", ["x*z", "x*s^2", "1 - 2*exp(-1e12*(x - 61.8)^2)", "x + w - 2.0001"])
def test_not_positive(text):
    proof = last(text)
    assert (proof.claim, proof.outcome) == ("positive", "refuted")
    assert formula(text).evaluate(proof.point) <= 0


def test_a_difference_that_the_evaluator_rounds_to_zero_is_not_proved_positive():
    assert last("1/((x + 1e-15*w)^2 - x^2)").outcome == "refuted"
    assert last("x*(1 + ((x + 1e-15)^2 - x^2 - 1e-15*x)*1e16)").outcome != "proved"


def test_features_narrow_the_domain():
    assert last("1/(x - 0.9*w)").outcome == "refuted"
    assert last("1/(x - 0.9*w)", ratio(1, 4)).outcome == "proved"
    assert last("1 + sqrt(x/w - 1)", ratio(1, 4)).outcome == "proved"
    proof = last("3.9 - r", ratio(1, 4))
    assert 3.9 <= proof.point["x"] / proof.point["w"] <= 4


def test_directions_go_through_features():
    assert last("w*sqrt(r)", ratio(1, 4), increasing=("w",)).outcome == "proved"
    assert last("w*r^2", ratio(1, 4), increasing=("w",)).outcome == "refuted"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("x/(3 + x)", "x"),
        ("x*min(1, 20/x)", "x"),
        ("x*(1 + sqrt(200/x))*(1 + w/x)^0.4", "x"),
        ("(1 + z^0.5)/(100 + z)", "z"),
        ("(3 + (z*u)^0.4)/(1 + 0.00005*z*u)", "z"),
        ("5 + z - 0.04*z^2", "z"),
        ("40 + s^3 + s", "s"),
        ("1 + x + step(x - 9)", "x"),
        ("x*(3 + sin(ln(x)))", "x"),
        ("w", "x"),
        ("w*((x + z + 1)^2 - x^2)", "x"),
        ("177*(900*(u + 900) - (900 - 2*x)*(u + 900 - 2*x)) + 176*(900 - 2*x)*(u + 900 - 2*x)", "x"),
    ],
)
def test_increasing(text, name):
    proof = last(text, increasing=(name,))
    assert (proof.claim, proof.outcome) == ("increasing", "proved")


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("1 + x - 0.001*step(x - 77.7)", 77.6, 77.7),
        ("1 + x - 0.00251*x^2", 199, 200),
        ("2 + x - tanh(1e3*(x - 9))", 8, 9.01),
    ],
)
def test_a_short_fall_is_found(text, low, high):
    proof = last(text, increasing=("x",))
    assert (proof.claim, proof.outcome) == ("increasing", "refuted")
    assert low <= proof.point["x"] <= high


@pytest.mark.parametrize(
    ("text", "bound"),
    [
        (f"min(3*x + w, {EULER})", EULER),
        ("0.001*min(3*x + w, pi^2*w^4*x/12)", EULER),
        (f"min(3*x + w, 0.99*{EULER})", EULER),
        ("x*w^4*min(0.00082, 1/x)", EULER),
        (f"1/(1/(x + z^0.8) + 1/({EULER}))", EULER),
        ("(x*w + u)/1000/(1 + (z/w)^0.8)", "0.001*u + 0.001*w*x"),
        ("x*w + u*exp(-z)", "x*w + u"),
        ("(x*w + 0.85*x^3 + 0.9*w^2 - 0.5*w)*exp(-z/x)*0.99999", "x*w + x^3 + w^2"),
        ("min(x, w)*min(1, 2 - z/10)", "w"),
        ("x/(1 + z)", "x/z"),  # a bound says nothing where it is undefined
    ],
)
def test_bounds_that_hold_even_with_equality(text, bound):
    proof = last(text, bounds=at_most(bound))
    assert (proof.claim, proof.outcome) == ("at_most", "proved")


def test_a_bound_that_is_just_exceeded():
    proof = last(f"min(3*x + w, 1.000001*{EULER})", bounds=at_most(EULER))
    assert (proof.claim, proof.outcome) == ("at_most", "refuted")


def test_a_counterexample_shows_the_digits_that_differ():
    assert "gives 200.00002 against 200 at x = 200" in last("1.0000001*x", bounds=at_most("200")).message


def test_a_lookup_ranges_over_its_coefficients():
    lookups = (Lookup("k", "shape", {"round": 0.5, "square": 1.5}),)
    proof = prove_required(formula("k*x", lookups=lookups), Constraints(bounds=at_most("1.4*x")))[-1]
    assert (proof.outcome, proof.point["k"]) == ("refuted", 1.5)
    assert prove_required(formula("k*x", lookups=lookups), Constraints(bounds=at_most("1.5*x")))[-1].outcome == "proved"


def test_every_direction_is_reported_unasked():
    proofs = prove_all(formula("x*(1 + (z - 5)^2)/w"), Constraints())
    reported = {(proof.subject, proof.claim, proof.outcome) for proof in proofs if not proof.required}
    assert reported == {
        ("x", "increasing", "proved"),
        ("w", "decreasing", "proved"),
        ("z", "increasing", "refuted"),
        ("z", "decreasing", "refuted"),
    }


def test_nothing_is_proved_of_a_formula_with_a_pole():
    proofs = prove_all(formula("1/(x - 9)^2"), Constraints(increasing=("x",)))
    assert [proof.outcome for proof in proofs] == ["refuted", "undecided", "refuted"]


def test_a_hard_claim_ends_undecided():
    text = "1e-9 + sin(x*w)^2 + cos(x*w)^2 - 1"
    assert last(text).outcome == "undecided"
