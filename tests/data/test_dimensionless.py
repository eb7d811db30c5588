"""Buckingham groups, as an engineer would name them."""

import pandas as pd
import pytest

from eqsmith.formulas.dimensions import is_consistent
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.expression import Var


@pytest.mark.parametrize(
    ("table", "target", "reference", "groups"),
    [
        ("cfst_circular", "Pu", "fc*D^2/1000", {"L/D", "D/t", "fy/fc"}),
        ("rc_deep_beam_shear", "V", "fc*bw*d/1000", {"a/d", "h/d", "fy/fc"}),
        ("rc_column_lateral_us_units", "V", "fc*b*d/1000", {"a/d", "s/d", "1000*P/(fc*b*d)"}),
    ],
)
def test_real_tables_get_the_usual_groups(table, target, reference, groups, shared, prepared):
    dataset = prepared(shared / f"data/tables/{table}.csv", target=target, dimensionless=True)
    assert str(dataset.reference) == reference
    assert {str(feature.expression) for feature in dataset.features} >= groups
    for name in dataset.searchable:
        assert is_consistent(dataset.formula(dataset.reference * (Var(name) + 1) ** 0.4))


def test_the_groups_do_not_depend_on_the_units(beams, prepared):
    beams["E [MPa]"] = 4700 * beams["fc [MPa]"] ** 0.5
    changes = {"b [mm]": ("b [in]", 25.4), "E [MPa]": ("E [GPa]", 1000), "V [kN]": ("V [MN]", 1000)}
    mixed = pd.DataFrame({changes[h][0]: beams[h] / changes[h][1] for h in changes}).join(
        beams.drop(columns=[*changes])
    )
    first, second = (prepared(frame, dimensionless=True) for frame in (beams, mixed))
    assert set(first.searchable) == set(second.searchable) == {"rho", "b_d", "E_fc"}
    for name in first.searchable:
        assert second.columns[name] == pytest.approx(first.columns[name])
    indices = [own.y / evaluate(own.reference, own.columns) for own in (first, second)]
    assert indices[1] == pytest.approx(indices[0])


def test_a_modulus_that_never_varies_still_sets_the_scale(beams, prepared):
    dataset = prepared(beams.drop(columns="fc [MPa]").assign(**{"E [MPa]": 2e5}), dimensionless=True)
    assert str(dataset.reference) == "E*b*d/1000"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unit": "fc=grade"}, "needs a known unit for fc"),
        ({"inputs": "b,d"}, "No product of the positive inputs"),
        ({"reference": "sqrt(fc)*b*d/1000"}, "needs a dimensionally consistent --reference"),
    ],
)
def test_what_cannot_be_made_dimensionless_is_refused(options, message, beams, prepared):
    with pytest.raises(InputError, match=message):
        prepared(beams, dimensionless=True, **options)
