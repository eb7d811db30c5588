"""From a table to the tests of a study: inputs, rows, categories and the errors on the way."""

import numpy as np
import pandas as pd
import pytest

from eqsmith.data.prepare import prepare_like
from eqsmith.data.study import Study
from eqsmith.formulas.errors import InputError


def names(dataset):
    return [variable.name for variable in dataset.inputs]


def test_every_clean_table_keeps_all_its_rows_and_inputs(shared, prepared):
    paths = sorted((shared / "data/tables").glob("*.csv"))
    assert paths
    for path in paths:
        frame = pd.read_csv(path)
        *inputs, target = [header.split()[0] for header in frame.columns if header != "source"]
        dataset = prepared(path, target=target)
        assert (names(dataset), dataset.by_study) == (inputs, "source" in frame), path.name
        assert dataset.y.tolist() == pytest.approx(frame.iloc[:, -1].tolist())


@pytest.mark.parametrize(
    ("file", "options", "rows", "left_out"),
    [
        ("frp_rc_testdata.xls", {"target": "Vexp"}, 725, {"Year", "Deflection"}),
        ("deep_beam2222.xlsx", {"target": "V"}, 840, {"No"}),
        ("punching_Daten_Siburg.xlsx", {"target": "V_test"}, 336, {"Nr", "dg", "Esm", "c2"}),
        (
            "Final_Subgroups_Bond_Database.xlsx",
            {"target": "τ_R", "sheet": "Steel_SCC"},
            500,
            {"No", "MC2010", "tau_R_MC2010"},
        ),
    ],
)
def test_a_real_file_needs_only_its_target(file, options, rows, left_out, shared, prepared, read):
    path = shared / "data/as-saved" / file
    dataset = prepared(path, **options)
    numeric = {column.name for column in read(path, **options).columns if column.is_numeric}
    assert (len(dataset), numeric - {*names(dataset), dataset.target.name}) == (rows, left_out)
    assert dataset.by_study == ("sheet" not in options)


@pytest.mark.parametrize("asked", ["fc", "FC", "f'c (MPa)", "f'c", "F'C (mpa)"])
def test_a_column_is_found_by_name_or_header_in_any_case(asked, beams, prepared):
    assert names(prepared(beams.rename(columns={"fc [MPa]": "f'c (MPa)"}), inputs=["d", asked])) == ["d", "fc"]


def test_a_header_may_hold_a_comma(beams, prepared):
    assert names(prepared(beams.rename(columns={"fc [MPa]": "fc,new"}), inputs="d,fc,new,rho")) == [
        "d",
        "fc_new",
        "rho",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": ""}, "Name the column to predict with --target"),
        ({"target": "Vu"}, "'Vu' in --target is not a column. Did you mean 'V'"),
        ({"target": "source"}, "holds text"),
        ({"inputs": "d,fck"}, "Did you mean 'fc'"),
        ({"inputs": "d,V"}, "V is the target"),
        ({"inputs": "d", "exclude": "d"}, "both --inputs and --exclude"),
        ({"group": "lab"}, "'lab' in --group is not a column"),
        ({"unit": "fcc=MPa"}, "'fcc' in --unit is not a column"),
        ({"missing": "0"}, "NAME=VALUE"),
        ({"where": "d < 300"}, "Too few rows.*d < 300"),
        ({"increasing": "d", "decreasing": "d"}, "both --increasing and --decreasing"),
        ({"exclude": "b,d,fc,rho"}, "no input"),
    ],
)
def test_a_bad_option_gets_a_message(options, message, beams, prepared):
    with pytest.raises(InputError, match=message):
        prepared(beams, **options)


def test_a_constant_target_and_too_few_rows(beams, prepared):
    with pytest.raises(InputError, match="V is constant"):
        prepared(beams.assign(**{"V [kN]": 5.0}))
    with pytest.raises(InputError, match="Too few rows: 14 can be used, and at least 15"):
        prepared(beams[:14])


def test_more_than_100_inputs_are_refused(prepared):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (150, 102))).add_prefix("x")
    with pytest.raises(InputError, match="101 inputs, and the limit is 100"):
        prepared(frame, target="x0")
    assert len(prepared(frame, target="x0", exclude="x1").inputs) == 100


@pytest.mark.parametrize("header", ["fc [MPa]", "V [kN]"])
def test_text_among_numbers_names_its_row(header, beams, prepared):
    beams = beams.astype({header: object})
    beams.loc[8, header] = "30 approx"
    name = header.split()[0]
    with pytest.raises(InputError, match=f"'30 approx' in row 10.*--missing {name}=text"):
        prepared(beams)
    assert len(prepared(beams, missing=f"{name}=text")) == len(prepared(beams, skip_rows="10")) == 59


def test_incomplete_rows_are_listed_with_the_reason(beams, prepared, notes_of):
    beams.loc[[2, 3], "fc [MPa]"] = beams.loc[[3, 50], "V [kN]"] = np.nan
    dataset = prepared(beams)
    found = [(note.message.split()[3], note.rows) for note in notes_of(dataset, "dropped_rows")]
    assert (len(dataset), found) == (57, [("V", (5, 52)), ("fc", (4,))])


def test_a_sparse_column_does_not_silently_cost_most_rows(beams, prepared, notes_of):
    beams["da [mm]"] = [10 + number % 7 if number % 3 == 0 else np.nan for number in range(60)]
    dataset = prepared(beams)
    assert (len(dataset), "da" in names(dataset)) == (60, False)
    assert "too sparsely filled: da" in notes_of(dataset, "left_out")[0].message
    asked = prepared(beams, inputs="d,da")
    assert len(asked) == 20
    assert "most of the table" in notes_of(asked, "dropped_rows")[0].message


def test_a_text_input_has_categories_in_one_spelling(beams, prepared):
    beams["fibre"] = ["Steel", "steel ", "Glass", "none", "Steel"] * 12
    assert "fibre" not in names(prepared(beams))
    for options in ({"inputs": "d,fibre"}, {"category": "fibre"}):
        dataset = prepared(beams, **options)
        assert dataset.inputs[-1].categories == ("Glass", "Steel", "none")
        assert "fibre" not in dataset.searchable


def test_numbers_may_be_categories(beams, prepared):
    assert prepared(beams.assign(shape=[1, 2, 3] * 20), category="shape").inputs[-1].categories == ("1", "2", "3")


def test_a_name_for_each_specimen_is_no_category(beams, prepared):
    with pytest.raises(InputError, match="60 different texts"):
        prepared(beams.assign(beam=[f"B{number}" for number in range(60)]), inputs="d,beam")


@pytest.mark.parametrize(
    ("condition", "query"),
    [
        ("d/b < 4", "d / b < 4"),
        ("30 <= FC < 70", "30 <= fc < 70"),
        ("fc [MPa] > 30", "fc > 30"),
        ("source != kani 1967", "source != 'Kani 1967'"),
        ("source in Kani 1967, 'Tan 1995'", "source in ['Kani 1967', 'Tan 1995']"),
        ("source not in (Kong 1970)", "source != 'Kong 1970'"),
        ("d > 900 and b > 200 or fc < 30", "d > 900 and b > 200 or fc < 30"),
        ("A > 100000", "b * d > 100000"),
    ],
)
def test_filters_agree_with_pandas(condition, query, beams, prepared, notes_of):
    dataset = prepared(beams, where=condition, derive="A=b*d")
    wanted = beams.rename(columns=lambda header: header.split()[0]).query(query).index + 2
    assert dataset.rows.tolist() == wanted.tolist()
    assert sorted([*dataset.rows, *notes_of(dataset, "dropped_rows")[0].rows]) == list(range(2, 62))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "d"}, "Cannot read the condition"),
        ({"where": "source = Kanni"}, "No row has source = 'Kanni'"),
        ({"where": "d < 0"}, "leaves no row"),
        ({"where": "d > 1,5"}, "write decimals with a point"),
        ({"skip_rows": "99"}, "names no test"),
    ],
)
def test_a_bad_filter_gets_a_message(options, message, beams, prepared):
    with pytest.raises(InputError, match=message):
        prepared(beams, **options)


def test_an_independent_table_is_brought_to_the_same_names_and_units(beams, prepared, read):
    dataset = prepared(beams, derive="A=b*d")
    other = beams.rename(columns={"d [mm]": "d (m)", "V [kN]": "V (N)"}).iloc[:5, ::-1]
    other = other.assign(**{"d (m)": other["d (m)"] / 1000, "V (N)": other["V (N)"] * 1000})
    like = prepare_like(read(other), dataset, Study())
    assert like.y == pytest.approx(dataset.y[:5])
    assert like.columns["A"] == pytest.approx(dataset.columns["A"][:5])
