import pickle

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config

from eqsmith.data.prepare import from_arrays
from eqsmith.data.study import make_study
from eqsmith.fitting.folds import main_folds
from eqsmith.fitting.teachers import options, train_teachers, tuning
from eqsmith.fitting.teachers.kinds import KINDS
from eqsmith.fitting.teachers.options import check_teachers
from eqsmith.fitting.teachers.samplers import Proposals
from eqsmith.fitting.teachers.summary import teaching
from eqsmith.fitting.workers import workers
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.expression import Num
from eqsmith.formulas.parser import parse

AREA = parse("b*d", ["b", "d"])


@pytest.fixture(params=KINDS)
def name(request):
    if KINDS[request.param].optional:
        pytest.importorskip(KINDS[request.param].module)
    return request.param


def test_each_teacher_learns_the_index_and_carries_it_to_larger_members(prepared, beams, name):
    dataset, study = prepared(beams, teacher=name)
    narrow = dataset.columns["b"] < 320
    (teacher,) = train_teachers(dataset.take(np.flatnonzero(narrow)), AREA, study, 0)
    wide = dataset.take(np.flatnonzero(~narrow))
    predicted = pickle.loads(pickle.dumps(teacher)).predict(wide.columns)
    assert np.abs(predicted / wide.y - 1).mean() < 0.09


def test_units_do_not_change_what_a_teacher_learns(prepared, beams, name):
    inches = beams.assign(b=beams.b / 25.4, d=beams.d / 25.4, fc=beams.fc * 145.038, V=beams.V / 4448.22)
    ratios = []
    for table in (beams, inches):
        dataset, study = prepared(table, teacher=name)
        (teacher,) = train_teachers(dataset.take(np.arange(100)), AREA, study, 0)
        ratios.append(teacher.predict(dataset.columns) / dataset.y)
    assert ratios[0] == pytest.approx(ratios[1], rel=1e-9)


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([[1, 5], [2, 5]], [3, 4]),
        ([[1, 5], [1, 5], [1, 5]], [3, 4, 5]),
        ([[0, 1], [1, -2], [2, 3], [0, 0]], [7, 7, 7, 7]),
        ([[0, 1], [1, -2], [2, 3], [0, 0]], [-3, 0, 2, 1]),
    ],
    ids=["two rows", "constant inputs", "constant target", "zeros and signs"],
)
def test_awkward_tables_give_predictions_near_the_tests(name, x, y):
    dataset = from_arrays(np.array(x, float), np.array(y, float))
    (teacher,) = train_teachers(dataset, Num(1.0), make_study(teacher=name), 0)
    predicted = teacher.predict(dataset.columns)
    assert np.all((predicted > min(y) - 1) & (predicted < max(y) + 1))


def test_a_reference_that_fails_on_a_test_is_left_out(prepared, beams):
    dataset, study = prepared(beams)
    (teacher,) = train_teachers(dataset, parse("d - 400", ["d"]), study, 0)
    assert np.abs(teacher.predict(dataset.columns) / dataset.y - 1).mean() < 0.05


def test_the_best_of_several_teachers_comes_first(prepared, beams):
    stump = {"decision-tree": {"max_depth": 1}}
    dataset, study = prepared(beams, teacher="decision_tree,SVR", teacher_settings=stump)
    assert [teacher.name for teacher in train_teachers(dataset, AREA, study, 0)] == ["svr", "decision-tree"]


def test_a_named_teacher_is_distilled_and_only_listed_ones_are_tuned(prepared, beams):
    given = {"teacher": "svr,tree", "distil": "tree", "tune": 3, "tune_folds": 2}
    dataset, study = prepared(beams, **given, tune_over={"svr": {"C": [1, 3]}})
    teachers = train_teachers(dataset, AREA, study, 0)
    assert [(teacher.name, len(teacher.tuning)) for teacher in teachers] == [("decision-tree", 0), ("svr", 3)]


@pytest.mark.parametrize("sampler", ["tpe", "gp", "grid"])
def test_tuning_keeps_its_history_and_does_not_depend_on_the_workers(prepared, beams, sampler):
    dataset, study = prepared(beams, teacher="svr", tune=14, sampler=sampler, teacher_settings={"svr": {"C": 2.0}})
    (one,) = train_teachers(dataset, AREA, study, 0)
    with parallel_config("threading", n_jobs=4):
        (four,) = train_teachers(dataset, AREA, study, 0)
    assert (one.tuning, one.trials) == (four.tuning, four.trials)
    assert len(one.tuning) == (10 if sampler == "grid" else 14)
    assert min(one.tuning) < one.tuning[0]
    assert one.settings == {"C": 2.0, **one.trials[np.argmin(one.tuning)]}


def test_trials_and_teachers_go_to_a_dask_cluster_and_come_back_the_same(prepared, beams):
    distributed = pytest.importorskip("distributed")
    dataset, study = prepared(beams, teacher="svr,tree", tune=3, tune_folds=2)
    here = train_teachers(dataset, AREA, study, 0)
    settings = {"n_workers": 1, "threads_per_worker": 2, "processes": False, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", protocol="tcp", **settings) as cluster:
        with workers(None, cluster.scheduler_address) as heartbeat:
            there = train_teachers(dataset, AREA, study, 0, heartbeat)
        executed = cluster.workers[0].state.executed_count
    assert [(teacher.name, teacher.tuning) for teacher in there] == [(teacher.name, teacher.tuning) for teacher in here]
    assert executed >= 2 + 2 * 3 * 2


def test_a_listed_grid_is_tried_whole(prepared, beams):
    listed = {"tree": {"max_depth": [1, 4], "min_samples_leaf": [2, 60]}}
    dataset, study = prepared(beams, teacher="tree", tune=50, sampler="grid", tune_over=listed)
    (teacher,) = train_teachers(dataset, AREA, study, 0)
    assert len(teacher.trials) == 4
    assert teacher.settings == {"max_depth": 4, "min_samples_leaf": 2}


def test_tuning_holds_out_whole_studies_of_the_rows_that_it_is_given(prepared, beams, monkeypatch):
    dataset, study = prepared(beams, teacher="tree", tune=2)
    training = dataset.take(np.flatnonzero(dataset.studies != "S3"))
    seen, train = [], tuning.train

    def watched(name, settings, rows, *others):
        seen.append(rows.studies)
        return train(name, settings, rows, *others)

    monkeypatch.setattr(tuning, "train", watched)
    train_teachers(training, AREA, study, 0)
    assert len(seen) == 10
    for studies in seen:
        labels, counts = np.unique(studies, return_counts=True)
        assert "S3" not in labels
        assert len(labels) < 9
        assert set(counts) == {15}


def test_the_gaussian_process_sampler_closes_in_on_a_minimum():
    proposals, errors = Proposals("gp", "xyz", 8, 0), []
    for _ in range(8):
        batch = [(p["x"] - 0.3) ** 2 + (p["y"] - 0.8) ** 2 + (p["z"] - 0.55) ** 2 for p in proposals.ask(4)]
        proposals.tell(batch)
        errors += batch
    # 32 random points come this near about once in twenty times.
    assert min(errors) < 0.07**2


def test_the_summary_scores_teachers_and_the_intervals_of_a_gaussian_process(prepared, beams):
    dataset, study = prepared(beams, teacher="gp")
    folds, held_out = main_folds(dataset, 0), {}
    for fold in range(1, 6):
        (teacher,) = train_teachers(dataset.take(np.flatnonzero(folds != fold)), AREA, study, 0)
        for label, values in teacher.predictions(dataset.take(np.flatnonzero(folds == fold)).columns).items():
            held_out.setdefault(label, np.empty(len(dataset)))[folds == fold] = values
    formula = dataset.formula(parse("0.17*sqrt(fc)*b*d/sqrt(1 + d/500)", dataset.columns))
    found = teaching(dataset, formula, train_teachers(dataset, AREA, study, 0), AREA, 0.5, True, folds, held_out)
    (score,) = found.scores
    assert score.held_out.mape == pytest.approx(100 * np.abs(held_out["gaussian-process"] / dataset.y - 1).mean())
    assert 0.82 < score.coverage < 0.96
    assert len(score.fold_r2) == 5
    assert found.fidelity.mape < 1.5 < score.fitted.mape


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"teacher": "forest"}, "not a teacher"),
        ({"teacher_settings": {"xgbost": {"max_depth": 3}}}, "not a teacher"),
        ({"teacher_settings": {"xgboost": {"depth": 3}}}, "no setting 'depth'"),
        ({"teacher_settings": {"xgboost": {"subsample": 3.0}}}, "refuses the settings"),
        ({"teacher_settings": {"xgboost": {"n_jobs": 3}}}, "cannot be set"),
        ({"teacher": "svr", "teacher_settings": {"svr": {"depth": 3}}}, "refuses the settings"),
        ({"teacher": "svr", "tune_over": {"svr": {"C": [1, -1]}}}, "refuses the settings"),
        ({"teacher": "svr", "tune_over": {"svr": {"C": []}}}, "lists no value"),
        ({"teacher": "svr", "tune_over": {"svr": {"C": [1]}}, "teacher_settings": {"svr": {"C": 2}}}, "keep one"),
    ],
)
def test_bad_teachers_and_settings_are_refused(prepared, beams, given, message):
    with pytest.raises(InputError, match=message):
        check_teachers(*prepared(beams, **given))


def test_a_missing_extra_is_refused_by_name_and_noted_for_all(prepared, beams, monkeypatch):
    monkeypatch.setattr(options, "find_spec", lambda module: None)
    with pytest.raises(InputError, match="pip install catboost"):
        check_teachers(*prepared(beams, teacher="catboost"))
    (note,) = check_teachers(*prepared(beams, teacher="all"))
    assert "lightgbm, catboost" in note.message


def test_a_large_table_is_sampled():
    x = np.random.default_rng(0).uniform(1, 2, (30_000, 2))
    dataset = from_arrays(pd.DataFrame(x, columns=["p", "q"]), x[:, 0] * x[:, 1])
    (teacher,) = train_teachers(dataset, Num(1.0), make_study(teacher="svr"), 0)
    assert teacher.model.shape_fit_ == (KINDS["svr"].max_rows, 2)
