"""The rule for units in typed formulas, against arithmetic done by hand."""

import numpy as np
import pytest

from eqsmith.data.typed import typed_formula
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import evaluate

MEMBER = {"b": 200.0, "d": 300.0, "fc": 25.0, "rho": 2.0}


@pytest.mark.parametrize(
    ("text", "value", "consistent"),
    [
        ("0.03*fc*b*d", 45, True),
        ("V = rho*fc*b*d", 30, True),
        ("0.1*fc*b*min(d, 2*b)*exp(-rho)", 150 * np.exp(-0.02), True),
        ("0.17*sqrt(fc)*b*d/1000", 51, False),
        ("0.18*(rho*fc)^(1/3)*b*d/1000", 10.8 * 50 ** (1 / 3), False),
        ("d + fc", 325, False),
    ],
)
def test_a_consistent_formula_is_converted_and_any_other_is_not(text, value, consistent, beams, prepared):
    formula = typed_formula(text, prepared(beams))
    assert (formula.evaluate(MEMBER), formula.consistent) == (pytest.approx(value), consistent)


def test_unlike_lengths_are_brought_together(beams, prepared):
    beams["d [mm]"] /= 1000
    formula = typed_formula("0.01*fc*b*(b + d)", prepared(beams, unit="d=m"))
    assert formula.evaluate(MEMBER | {"d": 0.3}) == pytest.approx(25)


def test_without_units_the_numbers_stand(beams, prepared):
    dataset = prepared(beams.rename(columns=lambda header: header.split()[0]))
    assert typed_formula("0.03*fc*b*d/1000", dataset).evaluate(MEMBER) == pytest.approx(45)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reference": "0.03*fc*b*d/1000"}, r"too small.*/1000 is not needed"),
        ({"reference": "0.17*sqrt(fc)*b*d"}, r"too large.*as they stand.*/1000"),
        ({"reference": "exp(d/10)"}, r"about [\d.]+e\+\d+ times too large"),
        ({"reference": "d - 500"}, "not positive in rows"),
        ({"reference": "V/2"}, "uses the target"),
        ({"at_most": "0.2*fc*b*d/1000"}, "/1000 is not needed"),
        ({"derive": "N0=0.1*fc*b*d/1000"}, "/1000 is not needed"),
        ({"derive": "v=V/(b*d)"}, "uses the target"),
        ({"derive": "d=2*b"}, "has the name of a column"),
        ({"derive": "x=ln(d - 500)"}, "undefined in rows"),
        ({"derive": "x=log(d)"}, "ambiguous"),
        ({"derive": "x=2*fck"}, "Did you mean 'fc'"),
    ],
)
def test_a_slip_in_a_typed_formula_stops_the_run(options, message, beams, prepared):
    with pytest.raises(InputError, match=message):
        prepared(beams, **options)


def test_derived_features_get_their_natural_units(beams, prepared, notes_of):
    definitions = ["A=b*d", "N0=fc*A", "As=rho*A", "ratio=d/b", "k=1+sqrt(200/d)"]
    dataset = prepared(beams, derive=definitions)
    values = dataset.formula(dataset.features[0].expression).values(MEMBER)
    assert [(feature.unit, float(values[feature.name])) for feature in dataset.features] == [
        ("mm2", 60000),
        ("kN", 1500),
        ("mm2", 1200),
        ("-", 1.5),
        ("", pytest.approx(1.8165, abs=1e-4)),
    ]
    assert [note.message[:33] for note in notes_of(dataset, "units")] == ["k is calculated from the numbers "]


def test_a_feature_that_may_be_converted_twice_says_so(beams, prepared, notes_of):
    (note,) = notes_of(prepared(beams, derive="w=rho/100*d/b"), "units")
    assert "typed unit factor is not needed" in note.message


def test_a_column_that_a_formula_uses_joins_the_inputs(beams, prepared):
    dataset = prepared(beams, inputs="rho", reference="fc*A", derive="A=b*d")
    assert [variable.name for variable in dataset.inputs] == ["b", "d", "fc", "rho"]
    assert dataset.searchable == ("rho", "A")
    assert evaluate(dataset.reference, {"fc": 25.0, "A": 60000.0}) == pytest.approx(1500)


def test_names_can_be_described_and_typeset(beams, prepared):
    dataset = prepared(beams, derive="A=b*d", describe=["A=area, in plan", "V=shear"], symbol="fc=f_cm")
    assert (dataset.features[0].description, dataset.target.description) == ("area, in plan", "shear")
    assert dataset.inputs[2].symbol == "f_cm"
