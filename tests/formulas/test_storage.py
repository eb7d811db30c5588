"""`stored/` holds what each format version wrote, for a simulated table. Those files never change."""

import json
from pathlib import Path

import pytest

import eqsmith
from eqsmith.data.study_file import read_study
from eqsmith.formulas.storage import FORMAT, read_record, record_json

STORED = Path(__file__).parent / "stored"
CURRENT = STORED / f"format-{FORMAT}" / "formula.json"


def test_format_1_opens_whole():
    record = read_record(STORED / "format-1/formula.json")
    predicted = record.formula.predict({"d [mm]": 500, "fc [MPa]": 36, "fibre": ["steel", "glass"]})
    assert predicted == pytest.approx([0.0503 * 500 * 6, 0.0503 * 500 * 6 * 0.5])
    assert record.provenance.simulated
    assert record.shown.designs
    assert record.teaching.teacher == "xgboost"
    study = read_study(STORED / "format-1/study.toml")
    assert (study.target, study.increasing, study.cov) == ("V", ("fc",), {"d": 0.02, "fc": 0.15})


def test_writing_what_was_read_loses_nothing():
    assert json.loads(record_json(read_record(CURRENT))) == json.loads(CURRENT.read_bytes())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda stored: stored | {"format": FORMAT + 1}, "upgrade eqsmith"),
        (
            lambda stored: stored | {"expression": stored["expression"].replace("0.", "1.")},
            "not the one that was scored",
        ),
        (lambda stored: stored | {"inputs": stored["inputs"][1:]}, "not among its inputs"),
        (lambda stored: stored | {"target": {"name": "V)"}}, "not a usable name"),
        (lambda stored: stored | {"provenance": 3}, "provenance"),
        (lambda stored: [stored], "no format number"),
    ],
)
def test_a_spoilt_file_is_refused_with_its_fault(spoil, message, tmp_path):
    path = tmp_path / "formula.json"
    path.write_text(json.dumps(spoil(json.loads(CURRENT.read_bytes()))))
    with pytest.raises(eqsmith.InputError, match=message):
        eqsmith.load(path)


def test_a_file_cut_short_is_refused(tmp_path):
    path = tmp_path / "formula.json"
    path.write_bytes(CURRENT.read_bytes()[:500])
    with pytest.raises(eqsmith.InputError, match="Cannot read"):
        eqsmith.load(path)
