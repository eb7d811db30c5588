"""`eqsmith check`, as a user runs it."""

import json
import math

import numpy as np
import pandas as pd
import pytest

import eqsmith
from eqsmith.data.simulators import bamboo, fire
from eqsmith.verdict import as_json

FIRE = "fc*(sqrt(Ast - 2*deff) - cbrt(2*d + bw))/(deff^(1/4) + t + 0.864)"
SLENDERNESS = "(l*sqrt(12)/h)"
BAMBOO = (
    f"((-0.605 + 1.573/((e/h)^0.529 + 1))*(-29.18 - 2007.55/{SLENDERNESS}^2"
    f" + 3.24*sqrt((9.11 - 3.56/{SLENDERNESS}^2)^2 + 13889.76/{SLENDERNESS}^2)))^0.9*fc*h^2"
)


def fire_moment(bw, d, deff, Ast, t, fc):
    return fc * (math.sqrt(Ast - 2 * deff) - (2 * d + bw) ** (1 / 3)) / (deff**0.25 + t + 0.864)


def bamboo_load(e, l, h, fc, **_):  # noqa: E741
    square = 12 * l**2 / h**2
    length = -29.18 - 2007.55 / square + 3.24 * math.sqrt((9.11 - 3.56 / square) ** 2 + 13889.76 / square)
    return ((-0.605 + 1.573 / ((e / h) ** 0.529 + 1)) * length) ** 0.9 * fc * h**2 / 1000


def by_kind(result):
    return {finding["kind"]: finding["point"] for finding in as_json(result.record)["findings"]}


@pytest.fixture
def beams(tmp_path):
    """Simulated: six laboratories, and a column with gaps that no formula here uses."""
    random = np.random.default_rng(0)
    b, d, fc = (random.uniform(*span, 60).round() for span in ((150, 400), (200, 600), (20, 60)))
    frame = pd.DataFrame({"source": np.repeat([*"ABCDEF"], 10), "b [mm]": b, "d [mm]": d, "fc [MPa]": fc})
    frame["dg [mm]"] = np.where(random.random(60) < 0.3, np.nan, random.choice([8, 16, 32], 60))
    frame["V [kN]"] = (0.17 * np.sqrt(fc) * b * d / 1000 * random.lognormal(0, 0.1, 60)).round(2)
    frame.to_csv(tmp_path / "beams.csv", index=False)
    return tmp_path / "beams.csv"


@pytest.mark.parametrize("formula", [FIRE, "fire_gep"])
def test_the_fire_formula_turns_negative_and_falls_with_depth(formula):
    found = by_kind(eqsmith.check(formula, fire.simulate("steady"), target="Mr", increasing="d"))
    assert found.keys() == {"negative", "not_monotonic", "dimensions"}
    assert -26.7608 < fire_moment(**found["negative"]) < 0
    point = found["not_monotonic"]
    assert 280 <= point["d"] < 380
    assert fire_moment(**{**point, "d": point["d"] + 0.01}) < fire_moment(**point)


@pytest.fixture(scope="module")
def columns():
    return bamboo.simulate()


@pytest.mark.parametrize("formula", [BAMBOO, "bamboo_xgboost"])
def test_the_bamboo_formula_exceeds_the_euler_load_and_rises_with_length(formula, columns):
    result = eqsmith.check(formula, columns, target="N", decreasing="l", at_most="pi^2*Ec*h^4/(12*l^2)")
    found = by_kind(result)
    assert found.keys() == {"exceeds_bound", "not_monotonic"}
    point = found["exceeds_bound"]
    assert bamboo_load(**point) > math.pi**2 * point["Ec"] * point["h"] ** 4 / (12 * point["l"] ** 2) / 1000
    point = found["not_monotonic"]
    assert bamboo_load(**{**point, "l": point["l"] + 0.01}) > bamboo_load(**point)
    assert np.mean(result.formula.predict(columns) / columns.iloc[:, -1]) == pytest.approx(0.917, abs=0.001)


def test_json_and_exit_codes(cli, beams):
    arguments = ("check", "0.17*sqrt(fc)*b*d/1000", beams, "--target", "V", "--json")
    run = cli(*arguments, cwd=beams.parent)
    printed, frame = json.loads(run.stdout), pd.read_csv(beams)
    ratios = frame["V [kN]"] / (0.17 * np.sqrt(frame["fc [MPa]"]) * frame["b [mm]"] * frame["d [mm]"] / 1000)
    findings = printed.pop("findings")
    assert run.returncode == 0
    assert printed == pytest.approx(
        {
            "n": 60,
            "mean": ratios.mean(),
            "cov": ratios.std() / ratios.mean(),
            "mape": 100 * (1 / ratios - 1).abs().mean(),
            "a20": ratios.between(0.8, 1.2).mean(),
        }
    )
    assert [(finding["kind"], finding["point"]) for finding in findings] == [("dimensions", None)]
    assert list(beams.parent.iterdir()) == [beams]
    assert cli(*arguments, "--strict").returncode == 1


def test_a_sound_formula_passes_and_writes_the_files_of_fit(cli, beams, tmp_path):
    run = cli(
        "check", "0.03*fc*b*d", beams, "--target", "V", "--increasing", "d", "--strict", "--out", tmp_path / "out"
    )
    assert run.returncode == 0, run.stderr
    assert "Verdict: no findings." in run.stdout
    assert "Test/predicted falls with fc" in run.stdout
    assert {"formula.json", "formula.xlsx", "report.html", "tests.csv"} <= {
        x.name for x in (tmp_path / "out").iterdir()
    }
    assert eqsmith.load(tmp_path / "out/formula.json")(fc=30, b=200, d=400) == pytest.approx(72)
    again = eqsmith.check(tmp_path / "out/formula.json", beams).record.shown
    assert (again.in_sample.n, again.origin.engine) == (60, "typed")


def test_only_the_columns_that_are_used_cost_rows(beams):
    complete = int(pd.read_csv(beams)["dg [mm]"].count())
    assert eqsmith.check("0.03*fc*b*d*(dg/16)^0.1/1000", beams, target="V").record.shown.in_sample.n == complete


def test_tests_with_no_prediction_are_named_and_count(beams):
    result = eqsmith.check("sqrt(fc - 25)*b*d/4000", beams, target="V")
    rows = pd.read_csv(beams).query("`fc [MPa]` < 25").index + 2
    assert [note.rows for note in result.record.notes if note.kind == "undefined"] == [tuple(rows)]
    assert (result.record.shown.in_sample.n, result.record.shown.in_sample.undefined) == (60, len(rows))
    assert by_kind(result)["undefined"]["fc"] < 25


def test_comparisons_and_an_independent_table(beams, tmp_path):
    other = pd.read_csv(beams).head(20)
    other["d [m]"] = other.pop("d [mm]") / 1000
    other.to_csv(tmp_path / "other.csv", index=False)
    options = {"compare": ["Half=0.015*fc*b*d"], "test_table": str(tmp_path / "other.csv")}
    printed = as_json(eqsmith.check("0.03*fc*b*d", beams, target="V", **options).record)
    assert printed["comparisons"]["Half"]["mean"] == pytest.approx(2 * printed["mean"])
    first = eqsmith.check("0.03*fc*b*d", pd.read_csv(beams).head(20), target="V").record.shown.in_sample
    assert (printed["independent"]["n"], printed["independent"]["mape"]) == (20, pytest.approx(first.mape))


def test_an_independent_table_needs_only_the_formulas_columns_and_its_faults_are_named(beams, tmp_path):
    other = pd.read_csv(beams).head(6)[["b [mm]", "d [mm]", "fc [MPa]", "V [kN]"]]
    other.loc[2:, "V [kN]"] *= 1.1
    other.loc[4, "d [mm]"], other.loc[5, "fc [MPa]"] = 900, np.nan
    other["d [in]"] = other.pop("d [mm]") / 25.4
    other.to_csv(tmp_path / "other.csv", index=False)
    table = pd.read_csv(beams).assign(rho=np.tile([1.0, 1.7, 1.2], 20))
    record = eqsmith.check("0.03*fc*b*d", table, target="V", test_table=str(tmp_path / "other.csv")).record
    named = {note.rows: note.message for note in record.notes if note.message.startswith("In the test table")}
    assert record.shown.independent.n == 5
    assert named.keys() == {(2, 3), (6,), (7,)}
    assert "not independent" in named[2, 3]
    assert "outside" in named[6,]


def test_the_summary_gives_the_design_value_or_what_it_lacks(cli, beams):
    arguments = ("check", "0.17*sqrt(fc)*b*d/1000", beams, "--target", "V", "--resistance", "--cov", "fc=0.15,b=0")
    assert "production of d " in json.loads(cli(*arguments, "--json").stdout)["design_missing"][0]
    printed = cli(*arguments, "--cov", "d=0").stdout
    assert "Enter mean values of all inputs." in printed
    assert "V_rt = 0.075\n" in printed
    assert "V_d = " in printed
    assert "Still needed" in printed


def test_the_code_formulas_for_filled_tubes_are_proved_positive(shared):
    for shape in ("circular", "rectangular"):
        table = shared / f"data/tables/cfst_{shape}.csv"
        assert by_kind(eqsmith.check(f"aisc360_{shape}", table, increasing="fc")).keys() <= {"dimensions"}


def test_a_published_formula_is_compared_by_name(shared):
    table = shared / "data/tables/cfst_rectangular.csv"
    record = eqsmith.check("ec4_rectangular", table, compare=["ec4_rectangular", "AISC=aisc360_rectangular"]).record
    assert [comparison.name for comparison in record.comparisons] == ["ec4_rectangular", "AISC"]
    assert record.comparisons[0].statistics.mape == record.shown.in_sample.mape
    frame = pd.read_csv(table)
    slender = frame[["H [mm]", "B [mm]"]].max(axis=1) / frame["t [mm]"] * np.sqrt(frame["fy [MPa]"] / 235) > 52
    compared, _, own = (note for note in record.notes if note.kind == "outside_scope")
    assert own.rows == compared.rows
    assert set(frame.index[slender] + 2) <= set(own.rows) < set(frame.index + 2)


def test_a_comparison_is_labelled_if_it_is_not_converted_or_misses_tests(beams):
    compared = ["Plain=0.03*fc*b*d", "Root=sqrt(fc - 25)*b*d/4000"]
    notes = eqsmith.check("0.03*fc*b*d", beams, target="V", compare=compared).record.notes
    assert [note.kind for note in notes] == ["units", "undefined"]
    assert all("'Root'" in note.message for note in notes)


def test_a_formula_fitted_to_the_table_is_labelled_in_sample_and_gets_no_design_value(beams):
    fitted = eqsmith.fit(beams, target="V", inputs="b,d,fc", effort=0.05, jobs=1, max_size=10)
    design = {"resistance": True, "cov": "b=0,d=0,fc=0.1"}
    frame = pd.read_csv(beams)
    for formula, table in ((fitted, beams), (fitted.formula, frame)):
        record = eqsmith.check(formula, table, **design).record
        assert "in_sample" in [note.kind for note in record.notes]
        assert record.shown.designs == ()
        assert record.formula.interval == fitted.formula.interval
    frame["V [kN]"] *= 1.01
    assert eqsmith.check(fitted, frame, **design).record.shown.designs[0].values


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("fc*b*dd", {}, "dd"),
        ("log(fc)", {}, "ambiguous"),
        ("0.03*fc*b*d/1000", {}, "too small"),
        ("absent.json", {}, "Cannot open"),
        ("ec4_circular", {}, "fy"),
        ("0.03*fc*b*d", {"compare": ["A=fc*b*d", "A=b"]}, "two formulas"),
        ("0.03*fc*b*d", {"compare": "A="}, "NAME=FORMULA"),
    ],
)
def test_bad_input(beams, formula, options, message):
    with pytest.raises(eqsmith.InputError, match=message):
        eqsmith.check(formula, beams, target="V", **options)
