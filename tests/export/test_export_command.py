"""`eqsmith export`."""

import json
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest
from typer.testing import CliRunner

import eqsmith
from eqsmith.cli import app
from eqsmith.data.scored_file import read_tests
from eqsmith.data.study import make_study
from eqsmith.data.study_file import read_study
from eqsmith.export.folder import write_files
from eqsmith.fitting.statistics import score
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.storage import read_record

FILES = {"formula.xlsx", "formula.tex", "formula.docx", "formula.py", "formula.json", "study.toml", "tests.csv"}


@pytest.fixture(autouse=True)
def without_the_report(monkeypatch, short_batch):
    """It takes longer than all other files together, and has tests of its own."""
    monkeypatch.setattr("eqsmith.export.report.report_files", lambda record, tests: {})


@pytest.fixture
def run(sample_run, tmp_path):
    record, tests = sample_run(40)
    tests.y[0] = 123.456789  # easy to find in a file
    record = replace(record, front=tuple(rescored(entry, tests) for entry in record.front))
    return write_files(record, tests, make_study(table=str(tmp_path / "beams.csv"), target="V"), tmp_path / "run")


def rescored(entry, tests):
    held_out = score(tests.y, tests.held_out[entry.formula.size])
    return replace(entry, in_sample=score(tests.y, entry.formula.evaluate(tests.columns)), held_out=held_out)


def export(*arguments):
    return CliRunner().invoke(app, ["export", *map(str, arguments)], catch_exceptions=False)


def names(folder):
    return {path.name for path in folder.iterdir() if not path.name.startswith(".")}


def holding(folder, text):
    def content(path):
        archive = zipfile.ZipFile(path) if zipfile.is_zipfile(path) else None
        return b"".join(map(archive.read, archive.namelist())) if archive else path.read_bytes()

    return {path.name for path in folder.iterdir() if text in content(path)}


def test_export_writes_the_same_files_again(run, tmp_path):
    assert "MAPE" in export(run / "formula.json", "--out", tmp_path / "again").output
    assert names(run) == names(tmp_path / "again") == FILES
    for name in FILES - {"formula.docx"}:  # its archive holds the time of writing
        assert (run / name).read_bytes() == (tmp_path / "again" / name).read_bytes(), name


def test_pick_gives_the_statistics_of_that_formula_and_can_be_undone(run, books):
    record, script = read_record(run / "formula.json"), (run / "formula.py").read_text("utf-8")
    smallest = record.front[0]
    export(run, "--out", run, "--force", "--pick", smallest.formula.size)
    assert eqsmith.load(run / "formula.json") == smallest.formula
    sheet = books.open((run / "formula.xlsx").read_bytes(), data_only=True)["Tests"]
    live = books.beside(sheet, "Mean absolute error")
    assert 100 * live.value == pytest.approx(smallest.in_sample.mape)
    assert 100 * live.offset(column=1).value == pytest.approx(smallest.held_out.mape)
    assert holding(run, f"MAPE {smallest.held_out.mape:.1f}".encode()) >= {
        "formula.xlsx",
        "formula.tex",
        "formula.docx",
    }

    export(run, "--out", run, "--force", "--pick", record.size)
    assert names(run) == FILES and (run / "formula.py").read_text("utf-8") == script
    assert read_study(run / "study.toml").table.endswith("beams.csv")


def test_no_data_removes_the_rows_of_an_earlier_run(run):
    assert holding(run, b"123.456789") == {"tests.csv", "formula.xlsx"}
    export(run / "formula.json", "--out", run, "--force", "--no-data")
    assert names(run) == FILES - {"tests.csv"} and not holding(run, b"123.456789")


def test_us_units_give_the_same_member_the_same_strength(run, function_in, tmp_path):
    out = tmp_path / "us"
    export(run / "formula.json", "--out", out, "--units", "us")
    record = read_record(out / "formula.json")
    assert read_tests(out / "tests.csv", record).y[0] == pytest.approx(123.456789 / 4.4482216152605)
    fc = {"psi": 145.03773773, "ksi": 0.14503773773}[record.formula.inputs[3].unit]
    si, us = (function_in((folder / "formula.py").read_text("utf-8")) for folder in (run, out))
    others = {"rho_l": 1.5, "rho_v": 0.25, "shape": "T"}
    in_kips = us(d=400 / 25.4, bw=200 / 25.4, a=800 / 25.4, fc=45 * fc, **others)
    assert 4.4482216152605 * in_kips == pytest.approx(si(d=400, bw=200, a=800, fc=45, **others), rel=1e-8)


def test_a_foreign_tests_file_is_not_read(run, tmp_path, caplog):
    (run / "tests.csv").write_text("d,V\n1,2\n")
    export(run / "formula.json", "--out", tmp_path / "out")
    assert names(tmp_path / "out") == FILES - {"tests.csv"} and "does not hold the tests" in caplog.text


def test_a_record_opens_alone_and_loads_no_engine(run, tmp_path):
    shutil.copy(run / "formula.json", tmp_path)
    script = (
        "import sys, eqsmith; formula = eqsmith.load('formula.json');"
        "print(formula(d=400, bw=200, a=800, fc=45, rho_l=1.5, rho_v=0.25, shape='T'),"
        "{'xgboost', 'numba', 'sklearn', 'eqsmith.fitting'} & sys.modules.keys())"
    )
    value, loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split(maxsplit=1)
    assert (float(value), loaded.strip()) == (pytest.approx(101.26, rel=1e-4), "set()")
    assert json.loads((tmp_path / "formula.json").read_text("utf-8"))["format"] == 1


def test_a_published_formula_is_exported_by_its_name(function_in, tmp_path):
    export("ec4_rectangular", "--out", tmp_path / "out")
    assert names(tmp_path / "out") == FILES - {"tests.csv", "study.toml"}
    function = function_in((tmp_path / "out/formula.py").read_text("utf-8"))
    assert function(H=200, B=200, t=5, fy=350, fc=40) == pytest.approx((3900 * 350 + 190**2 * 40) / 1000)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ec4_circle"], "Did you mean 'ec4_circular'"),
        (["absent.json"], "Cannot open"),
        (["run/tests.csv"], "as a formula.json"),
        (["run/formula.json", "--pick", "99"], "Its sizes are"),
        (["run/formula.json", "--out", "run"], "--force"),
    ],
)
def test_bad_input_writes_nothing(arguments, message, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        export(*arguments)
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_after_preloading_writing_imports_no_library(run, tmp_path):
    script = (
        "import sys; from eqsmith.reopening import reopen; from eqsmith.export.folder import preload;"
        "result = reopen('run'); preload(); before = {name.split('.')[0] for name in sys.modules};"
        "result.save('again'); print({name.split('.')[0] for name in sys.modules} - before - sys.stdlib_module_names)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip() == "set()"
