import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from eqsmith.data.prepare import prepare
from eqsmith.data.reading import read_table
from eqsmith.data.study import make_study
from eqsmith.fitting.applicability import with_applicability
from eqsmith.formulas.parser import parse
from eqsmith.formulas.prediction import in_range


def applied(text, table, **options):
    study = make_study(**options)
    dataset = prepare(read_table(table, study), study)
    return with_applicability(dataset.formula(parse(text, dataset.columns)), dataset), dataset


def member(**inputs):
    return {name: np.array([float(value)]) for name, value in inputs.items()}


@pytest.mark.parametrize("units", [True, False])
def test_a_stub_column_formula_without_length_flags_a_slender_column(shared, units):
    frame = pd.read_csv(shared / "data/tables/cfst_circular.csv")
    frame = frame if units else frame.rename(columns=lambda header: header.split()[0])
    formula, _ = applied("fc*D^2 + fy*t*D", frame, target="Pu")
    section = {"D": 200, "t": 5, "fy": 350, "fc": 40}
    assert "L/D" in [str(ratio.expression) for ratio in formula.ratios]
    assert in_range(formula, member(**section))
    assert in_range(formula, member(**section, L=600))
    assert not in_range(formula, member(**section, L=2000))  # a tested length, but not at this diameter
    assert not in_range(formula, member(**section, L=6000))


def test_every_test_is_in_range(shared):
    for path in sorted((shared / "data/tables").glob("*.csv")):
        frame = pd.read_csv(path)
        first, second = (header.split()[0] for header in frame.columns[1:3])
        formula, dataset = applied(f"{first}/{second}", frame, target=frame.columns[-1])
        assert in_range(formula, dataset.columns).all(), path.name
        for region in formula.regions:
            distances = region.distance(dataset.columns)
            assert np.mean(distances > region.sparse) < 0.06
            assert np.mean(distances > region.sparse - 0.002) >= 0.05  # specimens of one size tie


def random_frame(count):
    random = np.random.default_rng(0)
    logs = random.normal(size=(300, count)) @ (np.eye(count) + 0.3) / 4
    return pd.DataFrame(np.exp(logs)).add_prefix("x").assign(y=random.uniform(1, 2, 300))


def test_the_distance_is_that_of_mahalanobis():
    frame = random_frame(3)
    formula, dataset = applied("x0*x1*x2", frame, target="y")
    logs = np.log(frame[["x0", "x1", "x2"]].to_numpy())
    expected = cdist(logs, [logs.mean(axis=0)], "mahalanobis", VI=np.linalg.inv(np.cov(logs.T)))[:, 0]
    (region,) = formula.regions
    assert region.distance(dataset.columns) == pytest.approx(expected, rel=0.005)


def test_collinear_and_constant_inputs():
    frame = random_frame(2).assign(h=lambda table: table["x0"] / 0.9, c=3.0)
    formula, dataset = applied("x0*x1*h*c", frame, target="y", inputs="x0,x1,h,c")
    (region,) = formula.regions
    assert in_range(formula, dataset.columns).all()
    assert region.distance(member(x0=1, x1=1, h=1.11)) < region.limit < region.distance(member(x0=1, x1=1, h=1.4))


def test_a_wide_table_keeps_the_checks_few():
    formula, _ = applied("x39*sqrt(x1/x2)", random_frame(40), target="y")
    assert [len(region.coordinates) for region in formula.regions] == [3, 16]
    assert "x1/x2" in [str(ratio.expression) for ratio in formula.ratios]
    assert len(formula.ratios) <= 6
