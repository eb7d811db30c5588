"""Studies and repeats: what must stay in one fold."""

import numpy as np
import pandas as pd
import pytest


@pytest.mark.parametrize(
    "header",
    [
        "Source",
        "Reference",
        "Ref.",
        "Author(s)",
        "Authors, year",
        "Researcher",
        "Forscher",
        "文献",
        "Data source",
        "Study ID",
        "Test series",
        "Reference paper",
        "Source of data",
        "Investigation",
        "Referência",
    ],
)
def test_the_study_column_is_found_by_its_name(header, beams, prepared):
    dataset = prepared(beams.rename(columns={"source": header}))
    assert dataset.by_study
    assert dataset.groups.tolist() == np.repeat(range(6), 10).tolist()


def test_any_column_can_be_named_as_the_study(beams, prepared, notes_of):
    beams = beams.rename(columns={"source": "Herkunft"})
    assert "same laboratories only" in notes_of(prepared(beams), "studies")[0].message
    assert prepared(beams, group="herkunft").by_study


def test_numbered_studies_are_no_input(beams, prepared):
    dataset = prepared(beams.assign(source=np.repeat([4, 9, 11, 12, 30, 31], 10)))
    assert (dataset.by_study, len(dataset.inputs)) == (True, 4)


@pytest.mark.parametrize("filler", [None, '"', "ditto"])
def test_a_name_given_once_holds_for_its_block(filler, beams, prepared):
    wanted = beams["source"].tolist()
    beams["source"] = [filler if number % 10 else name for number, name in enumerate(wanted)]
    assert prepared(beams).studies.tolist() == wanted
    assert prepared(beams, skip_rows="12").studies.tolist() == wanted[:10] + wanted[11:]


def test_a_name_spread_over_two_lines_is_one_study(beams, prepared):
    beams["source"] = [[name[:-5], "(1999)"][n % 10] if n % 10 < 2 else None for n, name in enumerate(beams["source"])]
    assert prepared(beams).groups.tolist() == np.repeat(range(6), 10).tolist()


def test_titles_between_blocks_name_the_studies(beams, save, prepared):
    rows = [list(beams.columns[1:])]
    for name, block in beams.groupby("source", sort=False):
        rows += [[name], *block.iloc[:, 1:].to_numpy().tolist()]
    assert prepared(save(rows)).studies.tolist() == beams["source"].tolist()


def test_spellings_of_one_study_are_one(beams, prepared):
    beams.loc[[11, 12], "source"] = ["moody  et al 1954", "Moody et al., 1954 "]
    assert len(set(prepared(beams).studies)) == 6


def test_fewer_than_five_studies_are_not_validated_by_study(beams, prepared, notes_of):
    dataset = prepared(beams[:40])
    assert not dataset.by_study
    assert "the table has 4" in notes_of(dataset, "studies")[0].message


def test_rows_with_the_same_inputs_stay_together(beams, prepared, notes_of):
    beams = beams.drop(columns="source")
    replicate = beams[7:8].assign(**{"V [kN]": beams["V [kN]"][7] * 1.1})
    dataset = prepared(pd.concat([beams, beams[3:4], replicate]))
    assert dataset.groups[-2:].tolist() == dataset.groups[[3, 7]].tolist()
    assert [note.rows for note in notes_of(dataset, "repeated_rows")] == [(62,)]


@pytest.mark.parametrize("rounding", [1, 1.002])
@pytest.mark.parametrize("columns", [slice(None), slice(1, None)], ids=["studies", "no studies"])
def test_a_series_entered_twice_stays_in_one_fold(rounding, columns, beams, prepared):
    again = beams[:10].assign(source="Kani (reprint)")
    again["V [kN]"] *= rounding
    dataset = prepared(pd.concat([beams, again]).iloc[:, columns])
    assert len(dataset) == 70
    assert dataset.groups[60:].tolist() == dataset.groups[:10].tolist()
    assert {row for note in dataset.notes if "repeated" in note.kind for row in note.rows} == set(range(62, 72))
