import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from eqsmith.data.prepare import from_arrays
from eqsmith.data.study import make_study
from eqsmith.fitting.applicability import with_applicability
from eqsmith.fitting.explanations import explain
from eqsmith.fitting.explanations.correlations import correlations
from eqsmith.fitting.explanations.shapley import sampled_shares
from eqsmith.fitting.teachers import train_teachers
from eqsmith.fitting.teachers.kinds import KINDS
from eqsmith.formulas.parser import parse


def explained(dataset, study, formula="0.14*sqrt(fc)*b*d", reference="b*d"):
    (teacher,) = train_teachers(dataset, parse(reference, dataset.columns), study, 0)
    formula = with_applicability(dataset.formula(parse(formula, dataset.columns)), dataset)
    return teacher, *explain(dataset, formula, teacher, study)


def test_correlations_and_inflation_match_pandas_and_regression(prepared, beams):
    table = beams.assign(h=beams.d * 1.1 + beams.b * beams.idle, steps=beams.fc.round(-1))
    found = correlations(prepared(table, inputs="fc,b,d,idle,h,steps")[0])
    numbers = table[list(found.names)]
    assert np.array(found.pearson) == pytest.approx(numbers.corr().to_numpy())
    assert np.array(found.spearman) == pytest.approx(numbers.corr("spearman").to_numpy())
    for name, factor in found.inflation.items():
        others = numbers.drop(columns=[name, "V"])
        assert factor == pytest.approx(1 / (1 - LinearRegression().fit(others, table[name]).score(others, table[name])))


def test_collinear_inputs_have_infinite_inflation_and_constant_ones_none(beams):
    table = beams[["fc", "b", "d"]].assign(total=beams.b + beams.d, fixed=3.0)
    inflation = correlations(from_arrays(table, beams.V)).inflation
    assert inflation == {"fc": pytest.approx(1, abs=0.05), "b": None, "d": None, "total": None}


@pytest.mark.parametrize("name", KINDS)
def test_shap_values_add_up_to_each_teachers_whole_prediction(prepared, beams, name):
    if KINDS[name].optional:
        pytest.importorskip(KINDS[name].module)
    dataset, study = prepared(beams, teacher=name, explain=True)
    teacher, found, shap = explained(dataset, study)
    assert np.exp(found.shap_base + sum(shap.values())) == pytest.approx(teacher.predict(dataset.columns), rel=1e-5)
    # V is proportional to b, which the teacher knows only through its reference.
    assert shap["b"] == pytest.approx(np.log(beams.b) - np.log(beams.b).mean(), abs=0.15)
    for importance in found.importances[:2]:
        assert sorted(importance.values, key=importance.values.get)[:2] == ["idle", "fc"]


def test_shap_values_of_a_signed_target_are_in_its_unit_and_name_the_interaction():
    p, q, r = np.random.default_rng(0).uniform([0, -1, -1], [2, 1, 1], (300, 3)).T
    dataset = from_arrays(pd.DataFrame({"p": p, "q": q, "r": r}), 100 * (p**3 * (q + 1) + r - 2))
    teacher, found, shap = explained(dataset, make_study(explain=True), "p", "1")
    assert not found.shap_logarithmic
    assert found.shap_base + sum(shap.values()) == pytest.approx(teacher.predict(dataset.columns), abs=0.01)
    assert found.interactions["p"] == "q"


def test_sampled_values_are_the_worked_shapley_values():
    pool = {"a": np.array([1.0]), "b": np.array([2.0]), "c": np.array([0.0])}
    row = {"a": np.array([3.0]), "b": np.array([6.0]), "c": np.array([5.0])}
    base, values = sampled_shares(lambda x: x["a"] * x["b"] + x["c"], row, pool, 3, 0)
    assert (base, values) == (2, {"a": pytest.approx([8]), "b": pytest.approx([8]), "c": pytest.approx([5])})


def test_values_add_up_even_where_a_mixed_member_is_impossible(prepared, beams):
    dataset, study = prepared(beams.assign(h=beams.d + 20 * beams.idle), explain=True, inputs="fc,b,d,h")
    teacher, found, shap = explained(dataset, study, reference="b*d*(h - d)")
    assert found.shap_base + sum(shap.values()) == pytest.approx(np.log(teacher.predict(dataset.columns)), abs=1e-4)


def test_very_deep_trees_add_up_or_are_withheld_with_a_reason():
    random = np.random.default_rng(0)
    x = random.uniform(size=(300, 100)) * (random.uniform(size=(300, 100)) > 0.95)
    dataset = from_arrays(x, random.normal(size=300))
    unpruned = {"rf": {"min_samples_leaf": 1, "max_features": 1.0, "n_estimators": 8}}
    study = make_study(teacher="rf", teacher_settings=unpruned, explain=True)
    teacher, found, shap = explained(dataset, study, dataset.searchable[0], "1")
    assert max(tree.get_depth() for tree in teacher.model.estimators_) > 50
    if shap:
        assert found.shap_base + sum(shap.values()) == pytest.approx(teacher.predict(dataset.columns), abs=1e-3)
    else:
        assert "random-forest" in found.shap_withheld


def test_values_that_miss_the_prediction_are_withheld(prepared, beams, monkeypatch):
    import shap

    right = shap.TreeExplainer.shap_values
    monkeypatch.setattr(shap.TreeExplainer, "shap_values", lambda self, x: 1.01 * right(self, x))
    _, found, values = explained(*prepared(beams, explain=True))
    assert (values, found.shap_base) == ({}, None)
    assert "miss its prediction" in found.shap_withheld
    assert "SHAP" not in [importance.method for importance in found.importances]


def test_the_default_gives_only_the_cheap_explanations(prepared, beams):
    _, found, shap = explained(*prepared(beams))
    assert (shap, found.surface) == ({}, None)
    assert [importance.method for importance in found.importances] == ["built-in"]
    assert [sweep.input for sweep in found.sweeps] == ["fc", "b", "d", "idle"]


def test_sweeps_and_the_surface_are_the_teachers_predictions_with_untested_points_marked(prepared, beams):
    options = {"teacher": "gp", "surface": "b,d", "hold": {"fc": 40}, "span": {"d": (200, 1600)}}
    teacher, found, _ = explained(*prepared(beams, **options))
    sweep = next(sweep for sweep in found.sweeps if sweep.input == "d")
    assert sweep.held == {"fc": 40, "b": beams.b.median(), "idle": beams.idle.median()}
    assert sweep.teacher == pytest.approx(teacher.predict({**sweep.held, "d": np.array(sweep.values)}))
    assert all(low < mean < high for low, mean, high in zip(sweep.lower, sweep.teacher, sweep.upper, strict=True))
    assert sweep.tested[8]
    assert not any(tested for tested, d in zip(sweep.tested, sweep.values, strict=True) if d > 900)
    surface = found.surface
    point = {**surface.held, "b": np.array([surface.x_values[14]]), "d": np.array([surface.y_values[5]])}
    assert surface.teacher[5][14] == pytest.approx(teacher.predict(point)[0])
    assert surface.tested[5][14]
    assert not any(surface.tested[-1])


def test_the_audit_sets_both_directions_beside_the_declared_one(prepared, beams):
    dataset, study = prepared(beams, increasing="fc", decreasing="b")
    _, found, _ = explained(dataset, study, formula="b*(1e5 + (d - 500)^2)/fc")
    assert [(entry.input, entry.declared, entry.teacher, entry.formula) for entry in found.audit] == [
        ("fc", "increasing", "increasing", "decreasing"),
        ("b", "decreasing", "increasing", "increasing"),
        ("d", None, "increasing", "mixed"),
        ("idle", None, "flat", "flat"),
    ]
