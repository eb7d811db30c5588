"""Values that look wrong are named by their spreadsheet rows, and never dropped silently."""

import numpy as np
import pytest

from eqsmith.formulas.errors import InputError


def test_a_clean_table_gets_no_note(beams, prepared):
    assert prepared(beams).notes == ()


def test_zeros_in_a_positive_target_stop_the_run(beams, prepared, notes_of):
    beams.loc[[3, 20], "V [kN]"] = 0
    with pytest.raises(InputError, match=r"zero in rows 5 and 22.*--missing V=0"):
        prepared(beams)
    dataset = prepared(beams, missing="V=0")
    assert (len(dataset), [note.rows for note in notes_of(dataset, "dropped_rows")]) == (58, [(5, 22)])
    signed = prepared(beams, signed=True)
    assert (len(signed), signed.constraints.positive) == (60, False)


def test_a_signed_target_may_pass_through_zero(beams, prepared):
    beams["V [kN]"] -= beams["V [kN]"][7]
    dataset = prepared(beams)
    assert (len(dataset), dataset.constraints.positive) == (60, False)


def test_one_negative_result_is_named(beams, prepared, notes_of):
    beams.loc[9, "V [kN]"] *= -1
    assert (11,) in [note.rows for note in notes_of(prepared(beams), "outlier")]


@pytest.mark.parametrize("header", ["fc [MPa]", "d [mm]"])
def test_a_zero_strength_or_dimension_is_named_until_it_is_settled(header, beams, prepared, notes_of):
    beams.loc[[0, 1, 30], header] = 0
    name = header.split()[0]
    (note,) = notes_of(prepared(beams), "zeros")
    assert note.rows == (2, 3, 32)
    assert f"--missing {name}=0" in note.message
    settled = prepared(beams, missing=f"{name}=0")
    assert (len(settled), notes_of(settled, "zeros")) == (57, [])


def test_no_stirrups_and_no_eccentricity_are_real_zeros(beams, prepared, notes_of):
    has = np.arange(60) % 3 > 0
    beams = beams.assign(**{"rho_v [%]": has * 0.3, "fyv [MPa]": has * 420, "e [mm]": np.tile([0, 25], 30)})
    assert notes_of(prepared(beams), "zeros") == []


def test_minus_999_is_not_a_measurement(beams, prepared):
    beams.loc[5, "fc [MPa]"] = -999
    with pytest.raises(InputError, match=r"row 7.*--missing fc=-999"):
        prepared(beams)


@pytest.mark.parametrize(
    ("header", "factor"), [("fc [MPa]", 145), ("d [mm]", 0.001), ("rho [%]", 0.01), ("V [kN]", 1000)]
)
@pytest.mark.parametrize("count", [1, 10])
def test_a_unit_slip_is_named_and_kept(header, factor, count, beams, prepared, notes_of):
    beams = beams.astype({header: float})
    beams.loc[10 : 9 + count, header] *= factor
    dataset = prepared(beams)
    assert len(dataset) == 60
    assert {row for note in notes_of(dataset, "unit_slip") for row in note.rows} == set(range(12, 12 + count))


@pytest.mark.parametrize(("header", "factor"), [("V [kN]", 1 / 4.448), ("d [mm]", 1 / 25.4), ("b [mm]", 0.1)])
def test_a_study_in_other_units_is_named(header, factor, beams, prepared):
    beams = beams.astype({header: float})
    beams.loc[10:19, header] *= factor
    assert {row for note in prepared(beams).notes for row in note.rows} == set(range(12, 22))


def test_an_outlier_is_named_and_kept(beams, prepared, notes_of):
    beams.loc[33, "V [kN]"] *= 4
    dataset = prepared(beams)
    assert (len(dataset), [note.rows for note in notes_of(dataset, "outlier")]) == (60, [(35,)])
