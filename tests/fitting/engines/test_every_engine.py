"""One suite for all engines, through the public interface."""

import json
import runpy

import numpy as np
import pandas as pd
import pytest

import eqsmith
from eqsmith.export.python import python_module
from eqsmith.fitting.engines.pysr.client import WORKER
from eqsmith.fitting.teachers.kinds import KINDS
from eqsmith.formulas.storage import record_json

QUICK = {"effort": 0.15, "population": 100, "jobs": 1}


@pytest.fixture(scope="module", params=["native", "lmfit", "gplearn", "gep", "pysr"])
def engine(request):
    if request.param == "pysr":
        request.getfixturevalue("pysr_python")
    # Julia takes a minute to start, so these runs share one worker.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(WORKER, "stop", lambda: None)
        yield request.param
    WORKER.stop()


@pytest.fixture(scope="module")
def columns_table(shared):
    return shared / "data" / "tables" / "cfst_circular.csv"


def written_function(result, folder):
    """The function of the run's formula.py."""
    path = folder / "formula.py"
    path.write_text(python_module(result.record), encoding="utf-8")
    return runpy.run_path(str(path))[result.formula.target.name]


def read_as_python(formula, columns):
    """The printed text, worked out by Python and not by eqsmith."""
    functions = {"ln": np.log, "max": np.maximum, "min": np.minimum}
    return eval(str(formula.expression).replace("^", "**"), {**vars(np), **functions}, dict(columns))


def test_printed_is_scored_is_exported(engine, columns_table, tmp_path):
    result = eqsmith.fit(columns_table, target="Pu", engine=engine, **QUICK)
    tests = result.tests
    for entry in result.record.front:
        printed = read_as_python(entry.formula, tests.columns)
        assert entry.in_sample.mape == pytest.approx(100 * np.abs(printed / tests.y - 1).mean(), rel=1e-9)
        assert entry.origin.engine in (engine, f"native (reference for {engine})")
        assert entry.formula.size <= 30
    assert result.record.shown.in_sample.mape < 20
    assert len(result.record.shown.origin.genes) == (2 if engine == "gep" else 0)

    printed = read_as_python(result.formula, tests.columns)
    members = pd.DataFrame(tests.columns)
    function = written_function(result, tmp_path)
    assert [function(**member) for member in members.to_dict("records")] == pytest.approx(printed, rel=1e-12)
    (tmp_path / "formula.json").write_text(record_json(result.record), encoding="utf-8")
    assert eqsmith.load(tmp_path / "formula.json").predict(members) == pytest.approx(printed, rel=1e-12)


def test_names_of_functions_stay_columns_and_workers_change_nothing(engine, tmp_path):
    names = ["N", "S", "beta", "gamma", "lambda"]
    table = pd.DataFrame(np.random.default_rng(0).uniform([1, 1, 1, 1, 0.2], [7, 7, 7, 9, 1], (40, 5)), columns=names)
    table["y"] = table.N * table.S * table.beta / (table.gamma * table["lambda"])
    options = {**QUICK, "target": "y", "engine": engine, "reference": "N*S/gamma", "max_size": 15}
    one, four = eqsmith.fit(table, **options), eqsmith.fit(table, **{**options, "jobs": 4})
    assert [variable.name for variable in one.formula.used_inputs] == names
    assert written_function(one, tmp_path)(2, 3, 4, 6, 0.5) == pytest.approx(8, rel=1e-6)
    assert [str(entry.formula) for entry in one.record.front] == [str(entry.formula) for entry in four.record.front]
    np.testing.assert_equal(one.tests.held_out, four.tests.held_out)


def test_scaling_is_undone(engine):
    table = pd.DataFrame(np.random.default_rng(0).uniform([10, 100, 150], [50, 300, 600], (40, 3)))
    table.columns = ["fc", "b", "d"]
    model = eqsmith.FormulaRegressor(engine=engine, reference="b*d", effort=0.1)
    model.fit(table, 0.17 * np.sqrt(table.fc) * table.b * table.d)
    assert read_as_python(model.formula_, {"fc": 25, "b": 200, "d": 300}) == pytest.approx(51000, rel=1e-6)


def test_engines_and_all_teachers_run_together_from_the_command_line(cli, columns_table, tmp_path):
    pytest.importorskip("lightgbm"), pytest.importorskip("catboost")
    options = "--target Pu --engine gep --engine gplearn,lmfit --teacher all --distil tree --explain --effort 0.1"
    done = cli("fit", columns_table, *options.split(), "--jobs", 1, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr
    record = json.loads((tmp_path / "formula.json").read_text(encoding="utf-8"))
    assert len({entry["origin"]["engine"] for entry in record["front"]}) > 1
    errors = {score["name"]: score["held_out"]["mape"] for score in record["teaching"]["scores"]}
    assert errors.keys() == KINDS.keys()
    assert max(errors.values()) < 20
    assert record["teaching"]["teacher"] == "decision-tree"
    assert record["explanations"]["shap_base"] is not None


def test_statistics_belong_to_the_rounded_constants():
    x = np.linspace(1.25, 3, 30)
    table = pd.DataFrame({"x": x, "y": 10 / (x - 1.2345) * np.random.default_rng(0).lognormal(0, 0.01, 30)})
    result = eqsmith.fit(table, target="y", template="a/(x - b)", **QUICK)
    printed = read_as_python(result.formula, {"x": x})
    assert printed[0] == pytest.approx(645, rel=0.03)
    assert result.record.shown.in_sample.mape == pytest.approx(100 * np.abs(printed / table.y - 1).mean(), rel=1e-9)


def test_a_held_out_row_with_no_prediction_counts_against_the_formula_and_is_named():
    a = np.append(np.linspace(1.1, 5, 29), 0.8)
    table = pd.DataFrame({"a": a, "y": np.append(2 * np.sqrt(a[:-1] - 1), 0.3)})
    result = eqsmith.fit(table, target="y", template="k*sqrt(a - c)", **QUICK)
    held_out = result.record.shown.held_out
    assert (held_out.n, held_out.undefined) == (30, 1)
    assert held_out.mape >= 100 / 30
    assert any(note.rows == (result.tests.rows[-1],) for note in result.record.notes)


def test_a_constant_that_the_tests_do_not_determine_is_named(tmp_path):
    x = np.linspace(1, 6, 30)
    table = pd.DataFrame({"x": x, "z": 0.0, "y": 3 * x * np.random.default_rng(0).lognormal(0, 0.02, 30)})
    result = eqsmith.fit(table, target="y", template="a*x + b*z", **QUICK)
    a, b = result.record.shown.origin.constants
    assert a.value == pytest.approx(3, rel=0.02)
    assert 0 < a.standard_error < 0.05
    assert (b.name, b.standard_error) == ("b", None)
    assert "undetermined" in (result.save(tmp_path) / "report.html").read_text(encoding="utf-8")
