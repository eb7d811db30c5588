"""Whole runs on real files, in other units, with categories and from a study file."""

import re

import numpy as np
import pandas as pd
import pytest

import eqsmith
from eqsmith.data.prepare import prepare
from eqsmith.data.reading import read_table
from eqsmith.data.study import Study
from eqsmith.fitting.procedure import discover

QUICK = {"effort": 0.1, "jobs": 1}
TO_SI = {"in": ("mm", 25.4), "psi": ("MPa", 0.006894757293168361), "kip": ("kN", 4.4482216152605)}


@pytest.fixture(scope="module")
def us_and_si(shared):
    us = pd.read_csv(shared / "data/tables/rc_column_lateral_us_units.csv")
    si = us.copy()
    for old, (new, factor) in TO_SI.items():
        headers = {header: header.replace(f"[{old}]", f"[{new}]") for header in us if f"[{old}]" in header}
        si[list(headers)] *= factor
        si = si.rename(columns=headers)
    return us, si


def form_of(formula):
    """The formula without its coefficients. Exponents stay."""
    return re.sub(r"(?<![\w.^])\d[\d.]*(e[-+]?\d+)?", "c", str(formula))


@pytest.mark.parametrize(
    ("file", "target"),
    [("frp_rc_testdata.xls", "Vexp(KN)"), ("deep_beam2222.xlsx", "V"), ("punching_Daten_Siburg.xlsx", "V_test")],
)
def test_a_real_file_is_fitted_with_only_its_target_named(file, target, shared):
    record = eqsmith.fit(shared / "data/as-saved" / file, target=target, **QUICK).record
    assert record.validation.by_study
    assert record.shown.held_out.mape < 50  # a constant is over 100% off on each


@pytest.mark.filterwarnings("ignore::eqsmith.RangeWarning")
@pytest.mark.parametrize("dimensionless", [False, True])
def test_units_do_not_change_the_answer(dimensionless, us_and_si):
    us, si = (eqsmith.fit(table, target="V", dimensionless=dimensionless, **QUICK).formula for table in us_and_si)
    assert form_of(us) == form_of(si)
    assert us.consistent or not dimensionless
    members = us_and_si[0]
    np.testing.assert_allclose(us.predict(members) * TO_SI["kip"][1], si.predict(members), rtol=0.03)


@pytest.mark.parametrize("seed", [0, 1])
def test_a_full_search_finds_one_form_in_either_system(seed, us_and_si):
    study = Study(target="V", seed=seed)
    us, si = (discover(prepare(read_table(table, study), study), study).shortlist.choice() for table in us_and_si)
    assert form_of(us.formula) == form_of(si.formula)


def test_a_run_with_categories_is_repeated_by_its_study_file_and_restated(tmp_path, cli):
    random = np.random.default_rng(0)
    tests = pd.DataFrame({"d (mm)": random.uniform(100, 900, 80).round(), "Fibre type": ["steel", "glass"] * 40})
    tests["V (kN)"] = 0.2 * tests["d (mm)"] * np.tile([1, 0.5], 40) * random.lognormal(0, 0.03, 80)
    tests.to_csv(tmp_path / "simulated.csv", index=False, sep=";", decimal=",")
    result = eqsmith.fit(tmp_path / "simulated.csv", target="v", inputs="d,fibre type", where="d > 150", **QUICK)
    result.save(tmp_path / "si")
    assert eqsmith.fit(tmp_path / "si/study.toml", jobs=1).formula == result.formula

    assert cli("export", tmp_path / "si/formula.json", "--units", "us", "--out", tmp_path / "us").returncode == 0
    restated = eqsmith.load(tmp_path / "us/formula.json")
    members = {"d [mm]": 500, "Fibre type": ["steel", "glass"]}
    assert result.formula.predict(members) == pytest.approx([100, 50], rel=0.03)
    assert restated.predict(members) * TO_SI["kip"][1] == pytest.approx(result.formula.predict(members), rel=1e-9)
