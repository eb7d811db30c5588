"""The five examples, all but the first at a fraction of their effort. docs/studies.md has their full results."""

import re

import pandas as pd
import pytest

import eqsmith
from eqsmith.data import downloads
from eqsmith.data.prepare import prepare
from eqsmith.data.reading import read_table
from eqsmith.data.study_file import read_study
from eqsmith.fitting.procedure import discover
from eqsmith.fitting.teachers import options
from eqsmith.formulas.storage import read_record
from eqsmith.studies import EXAMPLES, cfst
from eqsmith.studies.workspace import Workspace, run_example

QUICK = {"effort": 0.05, "jobs": 1}


@pytest.fixture(autouse=True)
def no_download(tmp_path, monkeypatch):
    """With a folder named, nothing is fetched."""
    monkeypatch.setenv("EQSMITH_DATA", str(tmp_path / "absent"))


@pytest.fixture
def real_tables(shared, monkeypatch):
    monkeypatch.setenv("EQSMITH_DATA", str(shared / "data" / "as-saved"))


def comparison(folder, *figures):
    """The page's text. Whatever it links to exists, and it shows the named figures."""
    page = (folder / "comparison.html").read_text(encoding="utf-8")
    linked = re.findall(r'(?:href|src)="(?!data:)([^"#]+)', page)
    assert all((folder / path).is_file() for path in linked)
    assert set(figures) <= set(re.findall(r"figures/([\w-]+)\.svg", page))
    return page


def proved(record):
    return {(proof.claim, proof.subject) for proof in record.shown.proofs if proof.outcome == "proved"}


def teachers(record):
    return {score.name: score for score in record.teaching.scores}


def compared(record):
    return {other.name: other.statistics for other in record.comparisons}


def test_bamboo_from_the_command_line(cli, tmp_path):
    pytest.importorskip("lightgbm"), pytest.importorskip("catboost")
    done = cli("example", "bamboo", "--jobs", 1, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr
    folder = tmp_path / "bamboo-example"
    ours, separable = (read_record(folder / place / "formula.json") for place in (".", "separable"))
    assert str(ours.formula) in done.stdout
    assert len(teachers(ours)) == 6
    assert {("decreasing", "e"), ("decreasing", "l")} <= proved(ours)
    assert ours.shown.independent.mape < 3

    table = pd.read_csv(folder / "recipe" / "simulated_bamboo.csv")
    euler = 9.8696 * table["Ec [MPa]"] * table["h [mm]"] ** 4 / (12 * table["l [mm]"] ** 2) / 1000
    assert (ours.formula.predict(table) <= 1.00001 * euler).all()
    assert "at_most" in {claim for claim, _ in proved(ours)}

    assert ")^0.9" in separable.shown.origin.template
    assert all(constant.standard_error for constant in separable.shown.origin.constants)
    assert separable.shown.in_sample.mape < compared(ours)["Paper, from XGBoost"].mape
    assert "The formula exceeds" in comparison(folder, "shap-beeswarm", "response-surface")

    for path in folder.rglob("*"):
        if path.suffix in (".html", ".svg", ".tex", ".py", ".toml", ".csv") or path.name == "formula.json":
            assert "simulated" in (path.name + path.read_text(encoding="utf-8")).lower(), path
    # The written study outlives the folder in which the example was put together.
    assert (folder / "recipe" / "simulated_bamboo.csv").samefile(read_study(folder / "study.toml").table)


def test_buckling(tmp_path):
    work = run_example("buckling", tmp_path / "out", tune=2, **QUICK)
    records = [fit.result.record for fit in work.fits]
    assert [record.formula.target.name for record in records] == ["Qc", "Qp"]
    for record in records:
        assert record.shown.held_out.mape < 1
        assert {("decreasing", "L"), ("increasing", "e")} <= proved(record)
        tuned = {name: len(score.tuning) for name, score in teachers(record).items()}
        assert tuned == {"svr": 2, "random-forest": 2, "gradient-boosting": 2}
    assert compared(records[0])["Eq. 10"].unsafe == 1
    assert "136.886" in comparison(work.folder, "tuning-svr", "importance-permutation")


def test_cfst(real_tables, tmp_path):
    work = run_example("cfst", tmp_path / "out", teacher="xgboost", **QUICK)
    page = comparison(work.folder, "shap-beeswarm")
    sheet = [(674, 27, 5.793, 6.681, 21.835), (396, 21, 5.743, 6.825, 13.001), (246, 31, 5.915, 8.082, 15.609)]
    for fit, (rows, size, *errors) in zip(work.fits, sheet, strict=True):
        record = fit.result.record
        equation, _, ec4, aisc = compared(record).values()
        assert [equation.mape, ec4.mape, aisc.mape] == pytest.approx(errors, abs=0.001)
        assert (record.provenance.rows, record.provenance.simulated) == (rows, False)
        assert record.validation.by_study
        assert eqsmith.load(work.folder / fit.folder / "formula.json").size == record.size <= size
        assert record.shown.in_sample.mape < ec4.mape
        assert f"{record.shown.held_out.mape:.2f}%" in page
    assert "model-labelled" in page


@pytest.mark.parametrize(
    ("shape", "size", "paper"), [("circular", 27, 5.79), ("rectangular", 21, 5.74), ("double-skin", 31, 5.91)]
)
def test_at_its_own_effort_each_cfst_recipe_passes_the_paper(real_tables, tmp_path, shape, size, paper):
    study = Workspace("cfst", tmp_path, False, {"teacher": "xgboost"}, None).study(f"{shape}.toml")
    dataset = prepare(read_table(downloads.cfst_table(cfst.DOWNLOADS[shape]), study), study)
    formulas = [entry.formula for entry in discover(dataset, study).shortlist.front()]
    errors = [abs(formula.evaluate(dataset.columns) / dataset.y - 1).mean() for formula in formulas]
    assert 100 * min(errors) < paper
    assert max(formula.size for formula in formulas) <= size


def test_corbels(real_tables, tmp_path):
    smaller = {"repeats": 1, "teacher": "svr,xgboost", "increasing": "As", "max_size": 18}
    work = run_example("corbels", tmp_path / "out", **smaller, **QUICK)
    corbels, beams = (fit.result.record for fit in work.fits)
    assert (corbels.provenance.simulated, beams.provenance.simulated) == (True, False)
    assert (corbels.provenance.rows, beams.provenance.rows) == (515, 840)
    for record in (corbels, beams):
        assert record.validation.by_study
        assert len(compared(record)) == 5
        assert len(record.validation.others) == 1
        assert record.shown.held_out.mape < 25
        assert {("decreasing", "a"), ("increasing", "As")} <= proved(record)
    assert "Mahalanobis" in comparison(work.folder, "shap-beeswarm", "fold-box-plots")


def test_fire(tmp_path):
    work = run_example(
        "fire", tmp_path / "out", population=100, teacher_settings={"adaboost": {"n_estimators": 10}}, **QUICK
    )
    steady, gep, transient = (fit.result.record for fit in work.fits)
    for record in (steady, transient):
        assert {("positive", ""), ("decreasing", "t")} <= proved(record)
        assert record.shown.held_out.mape < compared(record)["Eq. 9"].mape
    assert [round(compared(record)["Eq. 9"].r2, 2) for record in (steady, transient)] == [0.81, -0.93]
    assert {"xgboost", "adaboost"} <= teachers(steady).keys()
    assert sum(gene.share for gene in gep.shown.origin.genes) == pytest.approx(1)
    assert "falls short" in comparison(work.folder, "radar", "taylor", "gene-1", "gene-2")


def test_without_the_deep_beams_the_corbels_run_alone_and_say_so(tmp_path):
    smallest = {"split": (), "teacher": "xgboost", "max_size": 9}
    work = run_example("corbels", tmp_path / "out", **smallest, **QUICK)
    assert len(work.fits) == 1
    assert re.search("not the real deep beams.*deep_beam2222.xlsx", comparison(work.folder))


def test_no_name_lists_the_examples_and_a_wrong_one_is_refused(cli):
    assert [line.split()[0] for line in cli("example").stdout.splitlines()] == list(EXAMPLES)
    done = cli("example", "timber")
    assert (done.returncode, done.stdout) == (2, "")
    assert "bamboo, buckling" in done.stderr


def test_without_its_tables_an_example_says_how_to_get_them_and_writes_nothing(tmp_path):
    with pytest.raises(eqsmith.InputError, match=r"PC\.xlsx.*EQSMITH_DATA"):
        run_example("cfst", tmp_path / "out")
    assert not any(tmp_path.iterdir())


def test_a_folder_that_is_not_empty_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(eqsmith.InputError, match="--force"):
        run_example("bamboo", tmp_path)


def test_a_teacher_that_is_not_installed_is_left_out_with_a_note(tmp_path, monkeypatch):
    monkeypatch.setattr(options, "find_spec", lambda module: None)
    work = Workspace("fire", tmp_path, False, {}, None)
    assert work.study("steady.toml").teacher == ("xgboost", "adaboost")
    assert "lightgbm" in work.omissions[0]


@pytest.mark.parametrize(
    ("name", "file", "trials"),
    [
        ("buckling", "midspan.toml", 50),
        ("cfst", "circular.toml", 50),
        ("corbels", "simulated.toml", 120),
        ("fire", "steady.toml", 35),
    ],
)
def test_full_sets_the_papers_budget(tmp_path, name, file, trials):
    short, full = (Workspace(name, tmp_path, full, {}, None).study(file, "full.toml") for full in (False, True))
    assert short.tune < full.tune == trials
    assert not full.teacher_settings
