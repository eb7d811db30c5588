"""A formula restated in other units gives the same members the same answers."""

import numpy as np
import pytest

from eqsmith.formulas.errors import InputError
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.insight import Origin
from eqsmith.formulas.parser import parse_stored
from eqsmith.formulas.published import FORMULAS
from eqsmith.formulas.quantities import Variable
from eqsmith.formulas.record import Assessment, Provenance, Record
from eqsmith.formulas.restate import restate, unit_in
from eqsmith.formulas.units import convert

UNITS = {"b": "mm", "d": "mm", "fc": "MPa", "rho": "%", "T": "°C"}


def restated(formula, system):
    entry = Assessment(formula=formula, origin=Origin(engine="typed"))
    record = Record(front=(entry,), size=formula.size, recommended=formula.size, provenance=Provenance(version="0"))
    return restate(record, system).formula


def typed(text, units=UNITS, unit="kN"):
    inputs = tuple(Variable(name=name, unit=own, low=10, high=90) for name, own in units.items())
    return Formula(target=Variable(name="V", unit=unit), expression=parse_stored(text), inputs=inputs)


def assert_same_answers(before, after):
    random = np.random.default_rng(0)
    members = {v.name: random.uniform(v.low or 20, v.high or 60, 30) for v in before.inputs}
    others = {
        old.name: convert(members[old.name], old.unit, new.unit)
        for old, new in zip(before.inputs, after.inputs, strict=True)
    }
    answers = convert(after.evaluate(others), after.target.unit, before.target.unit)
    np.testing.assert_allclose(answers, before.evaluate(members), rtol=1e-8)
    assert after.predict_table(others)["in_range"].tolist() == before.predict_table(members)["in_range"].tolist()


def test_the_shear_formula_of_aci_318():
    """0.166*sqrt(fc) in MPa is the familiar 2*sqrt(fc) in psi."""
    formula = restated(typed("0.166*sqrt(fc)*b*d", unit="N"), "us")
    assert [quantity.unit for quantity in (formula.target, *formula.inputs)] == ["lbf", "in", "in", "psi", "%", "°F"]
    assert formula.evaluate({"fc": 1, "b": 1, "d": 1}) == pytest.approx(2, rel=1e-3)
    assert formula.size == 8


def random_text(random, depth):
    if not depth:
        return random.choice([*UNITS, "0.37", "12"])
    forms = ["({}+{})", "{}*{}", "{}/({})", "min({},{})", "sqrt({})", "({})^0.3", "ln(2+{})", "exp(-1/(1+{}))"]
    return random.choice(forms).format(random_text(random, depth - 1), random_text(random, random.integers(depth)))


def test_random_formulas_keep_their_answers_there_and_back():
    random = np.random.default_rng(1)
    for _ in range(100):
        formula = typed(random_text(random, 4))
        there = restated(formula, "us")
        assert_same_answers(formula, there)
        assert_same_answers(formula, restated(there, "si"))


@pytest.mark.parametrize("name", FORMULAS)
def test_published_formulas_keep_their_answers(name):
    assert_same_answers(FORMULAS[name], restated(FORMULAS[name], "us"))


@pytest.mark.parametrize(
    ("system", "unit", "wanted"),
    [
        ("us", "N/mm2", "psi"),
        ("us", "kN.m", "kip.ft"),
        ("si", "kip-in", "kN.m"),
        ("si", "in2", "mm2"),
        ("us", "x", "x"),
    ],
)
def test_counterparts(system, unit, wanted):
    assert unit_in(system, unit) == wanted


def test_a_formula_with_no_units_cannot_be_restated():
    with pytest.raises(InputError, match="--unit"):
        restated(typed("2*b", {"b": ""}, ""), "us")
