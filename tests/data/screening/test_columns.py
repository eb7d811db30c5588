"""Columns that would spoil a formula are left out and named; real inputs are not."""

import numpy as np
import pandas as pd
import pytest

from eqsmith.formulas.errors import InputError

INPUTS = ["b", "d", "fc", "rho"]


def noise(scatter=0.15):
    return np.random.default_rng(5).lognormal(0, scatter, 60)


def code(beams):
    return (0.17 * np.sqrt(beams["fc [MPa]"]) * beams["b [mm]"] * beams["d [mm]"] / 1000).round(1)


def stress(beams):
    return beams["V [kN]"] * 1000 / (beams["b [mm]"] * beams["d [mm]"])


def names(dataset):
    return [variable.name for variable in dataset.inputs]


SPOILERS = {
    "No.": (lambda t: np.arange(60) + 1, "serial"),
    "#": (lambda t: np.arange(60) + 1, "serial"),
    "Unnamed: 0": (lambda t: np.arange(60), "serial"),
    "Test ID": (lambda t: np.random.default_rng(1).permutation(900)[:60], "serial"),
    "Specimen": (lambda t: np.tile(np.arange(10) + 1, 6), "serial"),
    "Sıra": (lambda t: np.arange(60) + 101, "serial"),
    "Ref. no.": (lambda t: np.repeat([3, 8, 11, 12, 20, 21], 10), "serial"),
    "Year": (lambda t: np.repeat([1967, 1954, 1962, 1970, 1982, 1995], 10), "year"),
    "Published": (lambda t: np.repeat([1967, 1954, 1962, 1970, 1982, 1995], 10), "year"),
    "lnV": (lambda t: np.log(t["V [kN]"]).round(3), "logarithm"),
    "y": (lambda t: np.log10(t["V [kN]"]).round(4), "logarithm"),
    "Load [kip]": (lambda t: (t["V [kN]"] / 4.44822).round(1), "another unit"),
    "Force": (lambda t: t["V [kN]"] * 1000, "another unit"),
    "Vu [kN]": (lambda t: t["V [kN]"], "another unit"),
    "Vtest/Vpred": (lambda t: (t["V [kN]"] / code(t)).round(2), "ratio"),
    "Exp./Calc.": (lambda t: (t["V [kN]"] / code(t)).round(2), "ratio"),
    "V/V_ACI": (lambda t: (t["V [kN]"] / code(t)).round(2), "ratio"),
    "V_ACI [kN]": (code, "prediction"),
    "VEC2": (code, "prediction"),
    "MC2010 (kN)": (code, "prediction"),
    "Predicted": (code, "prediction"),
    "Vcal [kN]": (code, "prediction"),
    "VRd,c [kN]": (code, "prediction"),
    "Vn [kN]": (code, "prediction"),
    "Zsutty [kN]": (code, "prediction"),
    "ANN": (code, "prediction"),
    "Deflection": (lambda t: (10 * noise()).round(1), "another result"),
    "δu [mm]": (lambda t: (10 * noise()).round(1), "another result"),
    "Strain at peak": (lambda t: (0.003 * noise()).round(5), "another result"),
    "Cracking load [kN]": (lambda t: (0.6 * t["V [kN]"] * noise()).round(1), "another result"),
    "Vcr [kN]": (lambda t: (0.6 * t["V [kN]"] * noise()).round(1), "another result"),
    "Failure mode": (lambda t: np.tile([1, 2, 3], 20), "another result"),
    "Error [%]": (lambda t: (100 * (code(t) / t["V [kN]"] - 1)).round(1), "ratio"),
}


@pytest.mark.parametrize("header", SPOILERS)
def test_a_spoiler_is_left_out_and_named(header, beams, prepared, read, notes_of):
    values, reason = SPOILERS[header]
    beams.insert(5, header, values(beams))
    dataset, name = prepared(beams), read(beams).columns[5].name
    assert names(dataset) == INPUTS
    (note,) = notes_of(dataset, "left_out")
    assert reason in note.message
    assert name in note.message
    assert names(prepared(beams, inputs=["d", name])) == ["d", name]


@pytest.mark.parametrize(
    "header",
    [
        *("Ec [GPa]", "Ec28 [GPa]", "As [mm2]", "As100", "Age [day]", "N [kN]", "Axial load [kN]", "No. of bars"),
        *("Initial deflection [mm]", "Imperfection", "fy [MPa]", "Fe [%]", "Slip factor", "Calcium [%]", "Is", "n"),
        *("Maximum aggregate size", "Ultimate strength of bars [MPa]", "Model scale", "Prestress [kN]", "Crack depth"),
    ],
)
def test_a_real_input_is_kept(header, beams, prepared):
    beams.insert(5, header, (150 * noise(0.5)).round(1))
    assert len(prepared(beams).inputs) == 5


def test_a_length_that_looks_like_a_year_is_kept(beams, prepared):
    beams.insert(5, "L", np.tile([1900, 1950, 2000], 20))
    assert "L" in names(prepared(beams))


def test_an_axial_load_that_grows_with_the_member_is_kept(beams, prepared):
    beams.insert(5, "P [kN]", (beams["b [mm]"] * beams["d [mm]"] * beams["fc [MPa]"] * 2e-4 * noise()).round())
    assert "P" in names(prepared(beams))


def test_an_input_that_counts_up_is_kept_if_the_target_follows_it(prepared):
    x = np.arange(1, 31)
    frame = pd.DataFrame({"x": x, "z": noise()[:30], "V": 3 * x**1.5 * noise(0.05)[30:]})
    assert names(prepared(frame)) == ["x", "z"]


def test_a_ratio_with_no_telling_name_is_found_by_its_values(beams, prepared, notes_of):
    dataset = prepared(beams.assign(**{"EC2 [kN]": code(beams), "r": (beams["V [kN]"] / code(beams)).round(3)}))
    assert names(dataset) == INPUTS
    assert any("ratio of the target to EC2" in note.message for note in notes_of(dataset, "left_out"))


@pytest.mark.parametrize("digits", [2, 3, 12])
@pytest.mark.parametrize("header", ["v [MPa]", "tau"])
def test_a_stress_calculated_from_the_target_stops_the_run(header, digits, beams, prepared):
    beams[header] = stress(beams).round(digits)
    with pytest.raises(InputError, match=rf"b, d and {header.split()[0]} give V exactly.*fc and rho.*--inputs"):
        prepared(beams)
    assert names(prepared(beams, inputs="b,d,fc,rho")) == names(prepared(beams, exclude=header)) == INPUTS


def test_a_normalised_stress_stops_the_run(beams, prepared):
    beams["k"] = (stress(beams) / np.sqrt(beams["fc [MPa]"])).round(3)
    with pytest.raises(InputError, match="b, d, fc and k give V exactly"):
        prepared(beams)


def test_a_few_corrected_rows_do_not_hide_a_calculated_column(beams, prepared):
    beams["tau"] = stress(beams).round(2)
    beams.loc[[4, 40], "tau"] *= 1.3
    with pytest.raises(InputError, match="give V exactly"):
        prepared(beams)


def test_the_force_is_caught_when_the_stress_is_the_target(beams, prepared):
    beams["tau [MPa]"] = stress(beams).round(2)
    with pytest.raises(InputError, match="b, d and V give tau exactly"):
        prepared(beams, target="tau")


def test_parts_that_add_up_to_the_target_stop_the_run(beams, prepared):
    beams["first"] = (0.5 * beams["V [kN]"] * noise()).round(1)
    beams["second"] = beams["V [kN]"] - beams["first"]
    with pytest.raises(InputError, match="first and second give V exactly"):
        prepared(beams)


def test_twice_the_target_stops_the_run(beams, prepared):
    with pytest.raises(InputError, match="P gives V exactly"):
        prepared(beams.assign(**{"P [kN]": 2 * beams["V [kN]"]}))


def test_a_law_may_be_exact_if_it_uses_every_column_or_the_inputs_are_named(prepared):
    frame = pd.DataFrame(np.random.default_rng(2).uniform(1, 2, (80, 4)).round(2), columns=["E", "I", "L", "fy"])
    frame["V"] = np.pi**2 * frame["E"] * frame["I"] / frame["L"] ** 2
    assert names(prepared(frame.drop(columns="fy"))) == ["E", "I", "L"]
    with pytest.raises(InputError, match="fy would go unused"):
        prepared(frame)
    assert len(prepared(frame, inputs="E,I,L,fy").inputs) == 4


@pytest.mark.parametrize("power", [1, -1])
def test_a_strength_index_is_found_without_its_denominator(power, shared, prepared):
    frame = pd.read_csv(shared / "data/tables/cfst_circular.csv").rename(columns=lambda header: header.split()[0])
    core = np.pi / 4 * (frame["D"] - 2 * frame["t"]) ** 2
    squash = (core * frame["fc"] + (np.pi / 4 * frame["D"] ** 2 - core) * frame["fy"]) / 1000
    frame["SI"] = ((frame["Pu"] / squash) ** power).round(2)
    assert names(prepared(frame, target="Pu")) == ["D", "t", "L", "fy", "fc"]


@pytest.mark.parametrize(
    ("table", "target", "scale"),
    [
        ("rc_deep_beam_shear", "V", ["bw", "d"]),
        ("flat_slab_punching", "V", ["u0", "d"]),
        ("frp_concrete_bond", "Pu", ["bf", "Lf"]),
    ],
)
def test_a_stress_added_to_a_real_table_is_caught(table, target, scale, shared, prepared):
    frame = pd.read_csv(shared / f"data/tables/{table}.csv")
    frame["stress"] = (1000 * frame[f"{target} [kN]"] / frame[[f"{name} [mm]" for name in scale]].prod(axis=1)).round(2)
    with pytest.raises(InputError, match=f"stress give {target} exactly"):
        prepared(frame, target=target)
