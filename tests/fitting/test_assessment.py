"""The evidence of a whole fit, on simulated beams."""

import numpy as np
import pandas as pd
import pytest

import eqsmith
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.formula import with_features

QUICK = {"target": "V", "effort": 0.05, "jobs": 1, "max_size": 16}


def simulated(seed=0, studies=10, each=12):
    """Each laboratory has its own bias, and strength peaks at a depth of 400 mm."""
    random = np.random.default_rng(seed)
    source = np.repeat(np.arange(studies), each)
    b, d, fc = (random.uniform(*span, len(source)).round() for span in ((150, 400), (200, 600), (20, 60)))
    errors = random.lognormal(0, 0.1, studies)[source] * random.lognormal(0, 0.05, len(source))
    strength = 0.07 * np.sqrt(fc) * b * np.minimum(d / 400, (400 / d) ** 2) * errors
    names = [f"Laboratory {code}" for code in source]
    return pd.DataFrame({"source": names, "b [mm]": b, "d [mm]": d, "fc [MPa]": fc, "V [kN]": strength.round(2)})


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    other = simulated(seed=1)
    other.loc[0, "b [mm]"] = np.nan
    path = tmp_path_factory.mktemp("independent") / "other.csv"
    other.to_csv(path, index=False)
    declared = {"increasing": "d", "at_most": "0.04*fc*b*d", "resistance": True, "cov": "b=0,d=0,fc=0.15"}
    return eqsmith.fit(simulated(), **QUICK, **declared, split="random", test_table=str(path))


def messages(result, kind):
    return [note.message for note in result.record.notes if note.kind == kind]


def test_every_formula_obeys_what_was_declared_although_the_tests_do_not(result):
    b, d, fc = np.meshgrid(np.linspace(155, 395, 9), np.linspace(205, 595, 200), np.linspace(21, 59, 9))
    for entry in result.record.front:
        values = entry.formula.evaluate({"b": b, "d": d, "fc": fc})
        assert (np.diff(values, axis=0) >= -1e-9).all()
        assert (values <= 0.04 * fc * b * d / 1000 * (1 + 1e-9)).all()
        assert {proof.outcome for proof in entry.proofs if proof.required} == {"proved"}
    assert any("contradict --increasing d" in message for message in messages(result, "contradiction"))


def test_the_gap_to_random_folds_is_stated(result):
    (gap,) = messages(result, "gap")
    by_study, random = result.record.shown.held_out, result.record.validation.others["Random folds"]
    assert f"{by_study.mape:.1f}% on unseen studies and {random.mape:.1f}% with random folds" in gap


def test_a_row_that_the_test_table_loses_is_named(result):
    assert result.record.shown.independent.n == 119
    assert any(note.rows == (2,) and "test table" in note.message for note in result.record.notes)


def test_the_interval_and_the_design_values_rest_on_held_out_predictions(result):
    entry, tests = result.record.shown, result.tests
    held_out = tests.held_out[result.record.size]
    ratios = tests.y / held_out
    assert 0.88 <= np.mean((entry.formula.interval.lower <= ratios) & (ratios <= entry.formula.interval.upper)) <= 0.98
    (design,) = entry.designs
    assert design.parameters["V_delta"] == pytest.approx(np.sqrt(np.expm1(np.log(ratios).var(ddof=1))))
    values = with_features({**tests.columns, "V": held_out}, design.steps)
    for value in design.values:
        assert value.share_below == np.mean(tests.y < evaluate(value.expression, values))


def test_a_run_says_so_when_no_formula_can_obey():
    with pytest.raises(eqsmith.InputError, match="No formula was found"):
        eqsmith.fit(simulated(), **QUICK, at_most="0.02*fc*b*d", at_least="0.03*fc*b*d")


def test_a_shuffled_target_is_predicted_no_better_than_by_a_constant():
    frame = simulated()
    frame["V [kN]"] = np.random.default_rng(0).permutation(frame["V [kN]"])
    result = eqsmith.fit(frame, **QUICK)
    y = result.tests.y
    assert result.record.shown.held_out.mape >= min(100 * np.mean(np.abs(constant / y - 1)) for constant in y)
    assert result.record.shown.held_out.r2 < 0
