"""Design values against a worked case of ten invented tests, the standard's tables, and simulation."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import eqsmith
from eqsmith.fitting.design.aisi import correction
from eqsmith.fitting.design.en1990 import CHARACTERISTIC, DESIGN, ModelError
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.formula import with_features

TESTS = np.array([112.0, 118, 171, 185, 226, 238, 310, 362, 371, 452])
PREDICTED = np.array([100.0, 120, 150, 180, 200, 240, 280, 320, 360, 400])
FC, W = np.tile([25.0, 36], 5), np.tile([2.0, 4, 5, 2, 4], 2)
WORKED = pd.DataFrame({"fc": FC, "w": W, "d": PREDICTED / np.sqrt(FC) / W, "V": TESTS})
ASKED = {"resistance": True, "cov": {"fc": 0.15, "w": 0.04, "d": 0.03}, "same_laboratories": True}
STEEL = {"material_mean": 1.1, "material_cov": 0.1, "fabrication_mean": 1.0, "fabrication_cov": 0.05}
V_RT = 0.0901388


def checked(text="sqrt(fc)*w*d", table=WORKED, **options):
    return eqsmith.check(text, table, target="V", **{**ASKED, **options}).record.shown


def shown_values(entry, index, **member):
    """What an exported file would show, over the mean prediction."""
    design, mean = entry.designs[index], entry.formula.evaluate(member)
    values = with_features({**entry.formula.values(member), "V": mean}, design.steps)
    return [evaluate(value.expression, values) / mean for value in design.values]


def simulated(errors):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.uniform(10, 40, len(errors)) for name in ("fc", "w", "d")})
    return frame.assign(V=np.sqrt(frame["fc"]) * frame["w"] * frame["d"] * np.exp(errors))


def normal(deviation, n=1000):
    return np.random.default_rng(1).permutation(stats.norm.ppf((np.arange(n) + 0.5) / n)) * deviation


@pytest.mark.parametrize(
    ("n", "k_n", "k_dn"),
    [
        (4, 2.63, 11.4),
        (5, 2.33, 7.85),
        (6, 2.18, 6.36),
        (8, 2, 5.07),
        (10, 1.92, 4.51),
        (20, 1.76, 3.64),
        (30, 1.73, 3.44),
        (100, 1.64, 3.04),
    ],
)
def test_tables_d1_and_d2(n, k_n, k_dn):
    assert CHARACTERISTIC.k(n) == pytest.approx(k_n, abs=0.015)
    assert DESIGN.k(n) == pytest.approx(k_dn, abs=0.03)


@pytest.mark.parametrize(("n", "r_k", "r_d"), [(10, 0.897047, 0.741862), (100, 0.905790, 0.779035)])
def test_worked_case_with_the_standards_own_slope(n, r_k, r_d):
    error = ModelError.of(TESTS, PREDICTED)
    assert (error.slope, error.v_delta) == pytest.approx((1.08702, 0.0594748), rel=1e-5)
    error = replace(error, n=n, geometric_mean=math.inf)
    assert (error.factor(CHARACTERISTIC, V_RT), error.factor(DESIGN, V_RT)) == pytest.approx((r_k, r_d), rel=1e-5)


def test_worked_case_as_shown_takes_the_smaller_b():
    entry = checked()
    smaller = math.exp(-0.00882081)  # the mean of Delta
    expected = {
        "b": 1.08702 * smaller,
        "V_rt": V_RT,
        "k_dn": 4.50653,
        "gamma_M": 1.20918,
        "gamma_M*": 1.34796 / smaller,
    }
    assert {name: entry.designs[0].parameters[name] for name in expected} == pytest.approx(expected, rel=1e-5)
    assert shown_values(entry, 0, fc=30, w=3, d=12) == pytest.approx([0.897047 * smaller, 0.741862 * smaller], rel=1e-5)
    assert entry.designs[0].enter == {"fc": "mean", "w": "mean", "d": "mean"}


@pytest.mark.parametrize(
    ("connection", "expected"),
    [
        (False, {"phi": 0.965449, "Omega": 1.65726, "phi_LSD": 0.795893, "V_P": 0.065, "C_c": 0.992328}),
        (True, {"phi": 0.751780, "Omega": 2.12828, "C_P": 1.41429}),
    ],
)
def test_worked_case_by_aisi(connection, expected):
    entry = checked(**STEEL, connection=connection)
    design = entry.designs[1]
    assert {name: design.parameters[name] for name in expected} == pytest.approx(expected, rel=1e-5)
    assert shown_values(entry, 1, fc=30, w=3, d=12)[:2] == pytest.approx([expected["phi"], 1 / expected["Omega"]], 1e-5)
    assert set(design.enter.values()) == {"nominal"}
    assert not entry.design_missing


def test_aisi_correction_for_few_tests():
    assert [correction(n) for n in (3, 4, 5, 30)] == pytest.approx([5.7, 3.75, 2.4, 1.10988], rel=1e-5)


def test_values_are_the_fractiles_of_a_simulated_production():
    entry = checked(table=simulated(normal(0.12)))
    random = np.random.default_rng(2)
    fc, w, d = (np.exp(random.normal(-(v**2) / 2, v, 400_000)) for v in ASKED["cov"].values())
    resistance = np.sqrt(fc) * w * d * np.exp(random.normal(0, 0.12, 400_000))
    expected = np.quantile(resistance, [0.05, stats.norm.cdf(-3.04)])
    assert shown_values(entry, 0, fc=30, w=20, d=20) == pytest.approx(expected, rel=0.015)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"resistance": False}, "--resistance"),
        ({"cov": {"fc": 0.15, "w": 0}}, "production of d ("),
        ({"same_laboratories": False}, "--same-laboratories"),
        ({"decreasing": "fc"}, "obey all that was declared"),
    ],
)
def test_nothing_is_assumed(options, named):
    entry = checked(**STEEL, **options)
    assert entry.designs == ()
    (missing,) = entry.design_missing
    assert named in missing


def test_aisi_needs_all_its_factors():
    entry = checked(material_mean=1.1, material_cov=0.1, fabrication_mean=1)
    assert [design.standard for design in entry.designs] == ["EN 1990 Annex D"]
    assert "(--fabrication-cov)" in entry.design_missing[0]


@pytest.mark.parametrize(("cov", "message"), [("fc=15", "cov.fc"), ("fck=0.1", "not a column"), ("fc=nan", "cov.fc")])
def test_bad_scatter(cov, message):
    with pytest.raises(eqsmith.InputError, match=message):
        checked(cov=cov)


def test_scatter_is_taken_at_the_entered_point_even_at_zero():
    table = simulated(normal(0.1, 200)).assign(z=np.tile([0.0, 1, 2, 9], 50))
    table["V"] *= 1 + table["z"] ** 0.5
    entry = checked("sqrt(fc)*w*d*(1 + z^0.5)", table, cov={"fc": 0, "w": 0, "d": 0, "z": 0.2})
    steps = with_features({"z": np.array([0.0, 1, 9])}, entry.designs[0].steps)
    assert steps["V_rt"] == pytest.approx([0, 0.2 * 0.25, 0.2 * 0.375])


@pytest.mark.parametrize("text", ["sqrt(fc)*w*d", "(2.5 + fc/10)*w*d"])
def test_a_nominal_input_gives_the_value_of_its_mean(text):
    table = simulated(normal(0.1, 200))
    means, nominal = checked(text, table), checked(text, table, nominal="fc=1.25")
    by_mean, by_nominal = ({"fc": fc, "w": 20, "d": 20} for fc in (30, 24))
    expected = np.array(shown_values(means, 0, **by_mean)) * means.formula.evaluate(by_mean)
    found = np.array(shown_values(nominal, 0, **by_nominal)) * nominal.formula.evaluate(by_nominal)
    assert found == pytest.approx(expected, rel=1e-5)
    assert nominal.designs[0].enter["fc"] == "nominal"


def with_weak_tests(error):
    errors = normal(0.08)
    errors[:10] = error
    return simulated(errors)


@pytest.mark.parametrize("scatter", [0, 0.3])
def test_a_value_that_the_tests_refute_is_lowered_whatever_the_scatter(scatter):
    entry = checked(table=with_weak_tests(-0.5), cov=dict.fromkeys(("fc", "w", "d"), scatter))
    assert shown_values(entry, 0, fc=30, w=20, d=20)[1] < math.exp(-0.5)
    assert entry.designs[0].values[1].share_below == 0
    assert any("design resistance" in note and "multiplied by" in note for note in entry.designs[0].notes)


def test_each_aisi_value_is_held_to_its_own_share():
    design = checked(table=with_weak_tests(-0.8), **STEEL).designs[1]
    lrfd, asd, _ = design.values
    assert asd.share_allowed < 0.001 < 0.05 < lrfd.share_allowed
    assert asd.share_below == 0
    assert 1 / design.parameters["Omega"] < math.exp(-0.8) < design.parameters["phi"] / 1.6


def test_a_value_far_above_some_tests_is_withheld():
    (design,) = checked(table=with_weak_tests(-2.5)).designs
    assert [value.name for value in design.values] == ["V_k"]
    assert "gamma_M" not in design.parameters
    assert any(note.endswith("withheld.") for note in design.notes)


def test_aisi_refuses_a_poor_correlation():
    design = checked("120*w", simulated(normal(0.1)), **STEEL).designs[1]
    assert design.values == ()
    assert "correlation" in design.notes[0]


def test_large_specimens_do_not_rule_b(shared):
    frame = pd.read_csv(shared / "data/tables/frp_rc_beam_shear.csv").rename(columns=lambda header: header.split()[0])
    names = list(frame.columns[1:-1])
    logs = np.log(frame[names]).assign(one=1.0)
    *exponents, constant = np.linalg.lstsq(logs, np.log(frame["V"]))[0]
    text = f"{math.exp(constant)}*" + "*".join(f"{name}^({k})" for name, k in zip(names, exponents, strict=True))
    (design,) = checked(text, frame, cov=dict.fromkeys(names, 0)).designs
    predicted = np.exp(logs.to_numpy() @ [*exponents, constant])
    slope = frame["V"] @ predicted / (predicted @ predicted)
    assert slope > 1.2
    assert f"slope, {slope:.3f}" in design.notes[0]
    assert design.parameters["b"] == pytest.approx(1)
    for value in design.values:
        assert stats.binomtest(round(value.share_below * 711), 711, value.share_allowed, "greater").pvalue > 0.05
