"""Nothing is overwritten or half written, and tests.csv reads back."""

import csv
import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from eqsmith.data.scored_file import read_tests, write_tests
from eqsmith.data.study import make_study
from eqsmith.export import folder
from eqsmith.export.folder import check_destination, staged, write_files
from eqsmith.export.staging import MANIFEST
from eqsmith.formulas.errors import InputError


def snapshot(root):
    return {path.relative_to(root).as_posix(): path.is_file() and path.read_bytes() for path in root.rglob("*")}


@pytest.fixture
def write(sample_run, monkeypatch, tmp_path):
    """write_files with small stand-ins for the files, which differ from one call to the next."""
    record, tests = sample_run(20)
    runs = itertools.count()

    def contents(_, tests):
        names = ["formula.json", "formula.xlsx", *(["tests.csv", "figures/a.svg"] if tests else [])]
        return dict.fromkeys(names, f"run {next(runs)}".encode())

    monkeypatch.setattr(folder, "_contents", contents)
    monkeypatch.chdir(tmp_path)
    return lambda out, study=None, **options: write_files(record, tests, study, out and Path(out), **options)


def test_without_out_each_run_gets_a_new_folder(write, tmp_path):
    assert [write(None).name, write(None).name] == ["beams-formula", "beams-formula-2"]
    assert len(list(tmp_path.iterdir())) == 2


def test_a_folder_that_is_not_empty_needs_force(write, tmp_path):
    write("deep/out")
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match="--force"):
        write("deep/out")
    for path in ("deep/out/formula.json", "deep/out/formula.json/below"):
        with pytest.raises(InputError, match="not a folder"):
            check_destination(Path(path), force=True)
    assert snapshot(tmp_path) == before


def test_force_leaves_no_stale_file_and_keeps_the_users(write, tmp_path):
    out = write("out")
    (out / "notes.txt").write_text("mine")
    write("out", force=True, no_data=True)
    assert set(snapshot(out)) == {"formula.json", "formula.xlsx", "notes.txt", MANIFEST}
    assert (out / "formula.json").read_text() == "run 1"


def test_force_keeps_an_edited_file_as_a_backup(write, caplog):
    out = write("out")
    for text in ("first members", "second members"):
        (out / "formula.xlsx").write_text(text)
        write("out", force=True)
    kept = {name: content for name, content in snapshot(out).items() if "backup" in name}
    assert kept == {"formula.backup.xlsx": b"first members", "formula.backup-2.xlsx": b"second members"}
    assert "formula.backup-2.xlsx" in caplog.text


@pytest.mark.parametrize("name", ["tests.csv", "formula.xlsx"])
@pytest.mark.parametrize("ours_before", [False, True])
def test_the_source_table_keeps_its_name_and_content(name, ours_before, write, tmp_path):
    table = write(".") / name if ours_before else Path(name)
    if not ours_before:
        table.write_text("my tests")
    content, study = table.read_bytes(), make_study(table=name, target="V")
    for no_data in (False, False, True):
        write(".", study, force=True, no_data=no_data)
        assert table.read_bytes() == content
        assert bool(list(tmp_path.glob("*.eqsmith*.csv"))) == (name == "tests.csv" and not no_data)
    assert not list(tmp_path.glob("*backup*"))


def test_a_tests_file_of_the_users_is_kept_even_if_it_is_not_the_source(write):
    Path("tests.csv").write_text("my tests")
    write(".", force=True)
    assert (Path("tests.csv").read_text(), Path("tests.eqsmith.csv").read_text()) == ("my tests", "run 0")


@pytest.mark.parametrize("fault", [KeyboardInterrupt, OSError(28, "No space left on device")])
@pytest.mark.parametrize("out", ["out", "new/deep"])
@pytest.mark.parametrize("after", [False, True], ids=["before a move", "after a move"])
def test_an_interruption_at_any_move_changes_nothing(fault, out, after, write, tmp_path, monkeypatch):
    (write("out", no_data=True) / "formula.xlsx").write_text("edited")
    before, rename = snapshot(tmp_path), Path.rename
    for failing in itertools.count():
        moves = itertools.count()

        def move(source, destination, failing=failing, moves=moves):
            fails = next(moves) == failing
            if after or not fails:
                rename(source, destination)
            if fails:
                raise fault

        monkeypatch.setattr(Path, "rename", move)
        try:
            write(out, force=True)
        except (KeyboardInterrupt, InputError):
            assert snapshot(tmp_path) == before
        else:
            break
    assert failing >= (8 if out == "out" else 1)


def test_a_staged_tree_arrives_whole_or_not_at_all(write, tmp_path):
    with pytest.raises(KeyboardInterrupt), staged(None, False, "study") as stage:
        write(stage.folder / "first")
        raise KeyboardInterrupt
    assert not snapshot(tmp_path)
    with staged(None, False, "study") as stage:
        write(stage.folder / "first")
    assert stage.destination == Path("study") and Path("study/first/tests.csv").is_file()

    write("study", force=True)
    assert Path("study/first/tests.csv").is_file()
    with staged(Path("study"), True, "study") as stage:
        write(stage.folder / "second", no_data=True)
    assert {path.name for path in Path("study").iterdir()} == {"second", MANIFEST}


def test_tests_csv_reads_back_exactly_and_holds_no_formula(sample_run, hostile_texts, tmp_path):
    record, tests = sample_run(hostile=True)
    tests.studies[:6] = ["'quoted", "NA", "", "007", "-2+3", 'two\nlines, "and" ü']
    tests = replace(tests, shap={"d": np.where(tests.y > 100, tests.y / 7, np.nan)})
    path = tmp_path / "tests.csv"
    write_tests(path, record, tests)
    np.testing.assert_equal(vars(read_tests(path, record)), vars(tests))
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = list(itertools.chain(*csv.reader(file)))
    assert not [cell for cell in cells if cell.startswith(("=", "+", "@", "-"))]
    assert all(text in " ".join(cells) for text in hostile_texts)


def test_tests_of_another_run_are_refused(sample_run, tmp_path):
    record, tests = sample_run()
    path = tmp_path / "tests.csv"
    shuffled = {size: values[::-1] for size, values in tests.held_out.items()}
    for other in (sample_run(119)[1], replace(tests, y=tests.y * 1.001), replace(tests, held_out=shuffled)):
        write_tests(path, record, other)
        with pytest.raises(InputError, match="other statistics"):
            read_tests(path, record)
    for content in (b"", b"d,V\n1,2\n", b"\xff\xfe\x00", path.read_bytes()[:-200]):
        path.write_bytes(content)
        with pytest.raises(InputError, match="does not hold the tests"):
            read_tests(path, record)
