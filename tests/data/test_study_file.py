"""study.toml holds every option, and nothing else."""

from dataclasses import fields, replace
from pathlib import Path
from typing import get_origin

import pytest

from eqsmith.data.study import Study, make_study
from eqsmith.data.study_file import read_study, study_for, study_toml
from eqsmith.formulas.errors import InputError


def written(study, folder):
    folder.mkdir(exist_ok=True)
    (folder / "study.toml").write_text(study_toml(study, folder), encoding="utf-8")
    return folder / "study.toml"


def other_value(field):
    """A value that the option accepts and that is not its default, if one of a few will do."""
    trials = {dict: [{"f'c ρ": 'a "b", c'}, {"x": 0.5}], tuple: [("a/d < 2.5",)]}.get(get_origin(field.type))
    for value in trials or ["comma", True, 7, 0.5]:
        try:
            if getattr(make_study(**{field.name: value}), field.name) != field.default:
                return value
        except InputError:
            continue
    return None


def test_every_option_comes_back(tmp_path):
    own = ("table", "test_table", "jobs", "scheduler")
    options = {field.name: other_value(field) for field in fields(Study) if field.name not in own}
    study = make_study(table=str(tmp_path / "tests.csv"), **options)
    assert sum(value is not None for value in options.values()) > 0.85 * len(options)
    assert read_study(written(study, tmp_path)) == study


def test_paths_hold_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = make_study(table="data/tests.csv", test_table="more.csv", compare="old=run/formula.json")
    path = written(study, tmp_path / "out")
    assert 'table = "../data/tests.csv"' in path.read_text(encoding="utf-8")
    back = read_study(path)
    paths = [Path(text).resolve() for text in (back.table, back.test_table, back.compare[0].removeprefix("old="))]
    assert paths == [tmp_path / "data/tests.csv", tmp_path / "more.csv", tmp_path / "run/formula.json"]


def test_given_options_override_the_file(tmp_path):
    study = make_study(table=str(tmp_path / "t.csv"), target="V", seed=3, where="d > 100")
    assert study_for(written(study, tmp_path), seed="5", target=None) == replace(study, seed=5)


def test_a_file_may_be_written_loosely(save, beams, prepared):
    text = '\ufefftable = "t.csv"\nsheet = 2020\ninputs = "d, fc"\nskip_rows = [5, "7-9"]\n[missing]\nfc = [0, -999]\n'
    study = read_study(save(text, ".toml"))
    dataset = prepared(beams, inputs=study.inputs, skip_rows=study.skip_rows, missing=study.missing)
    assert (study.sheet, len(dataset), len(dataset.inputs)) == ("2020", 56, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('table = "t.csv"\ntraget = "V"', "'traget' is not an option. Did you mean 'target'"),
        ('table = "t.csv"\nmax_size = "large"', "'max_size' cannot be 'large'"),
        ('table = "t.csv"\nheader_row = 0', "'header_row' cannot be 0"),
        ('target = "V"', "names no table"),
        ('table = "C:\\Users\\t.csv"', "Windows path"),
        ("table = ", "TOML"),
    ],
)
def test_a_fault_in_the_file_is_named(text, message, save):
    with pytest.raises(InputError, match=message):
        read_study(save(text, ".toml"))
