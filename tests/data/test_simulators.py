"""The simulators against check values computed by separate programs, and against the buckling paper's Table 2."""

import numpy as np
import pytest

from eqsmith.data.simulators import bamboo, buckling, corbels, fire
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.published import bamboo_forest, bamboo_xgboost, fire_gep


def columns(table):
    return {header.split()[0]: table[header].to_numpy() for header in table}


def steps(table, name):
    """The change in the last column for each step in one input of a factorial grid."""
    inputs = [header for header in table if not header.startswith(("Q", "N ", "Mr"))]
    grid = table.iloc[:, len(inputs)].to_numpy().reshape([table[header].nunique() for header in inputs])
    return np.diff(grid, axis=list(columns(table)).index(name))


def summary(column):
    return column.min(), column.mean(), column.max()


def test_bamboo_matches_a_section_of_100_fibres():
    members = [(0, 400, 100, 65, 9600), (37, 850, 100, 65, 9600), (100, 850, 100, 65, 9600)]
    members += [(0, 1900, 100, 65, 9600), (30, 1200, 80, 50, 12000)]
    loads = bamboo.capacity(*np.transpose(members))
    assert loads == pytest.approx([629.355, 225.678, 127.479, 201.083, 90.3163], rel=3e-4)


def test_bamboo_grid_obeys_mechanics():
    table = bamboo.simulate()
    x = columns(table)
    assert len(table) == 432
    assert summary(x["N"]) == pytest.approx((31.9485, 178.112, 774.879), rel=3e-4)
    assert all((steps(table, name) < 0).all() for name in ("e", "l"))
    assert all((steps(table, name) > 0).all() for name in ("h", "fc", "Ec"))
    assert (1000 * x["N"] < np.pi**2 * x["Ec"] * x["h"] ** 4 / (12 * x["l"] ** 2)).all()
    assert (1000 * x["N"] < x["fc"] * x["h"] ** 2).all()
    for formula, mean, cov in ((bamboo_forest, 1.219, 0.258), (bamboo_xgboost, 0.917, 0.253)):
        ratio = formula.evaluate(x) / x["N"]
        assert (ratio.mean(), ratio.std(ddof=1) / ratio.mean()) == pytest.approx((mean, cov), abs=1e-3)


@pytest.mark.parametrize(
    ("terms", "printed"),
    [
        (1, [142.89, 143.60, 143.73, 143.77]),
        (2, [142.89, 143.60, 143.73, 143.77]),
        (5, [136.88, 137.08, 137.19, 137.23]),
    ],
)
def test_buckling_matches_table_2_of_the_paper(terms, printed):
    assert buckling.buckling_load(12, 220, [1, 3, 5, 7], 400, terms=terms) == pytest.approx(printed, abs=0.02)


@pytest.mark.parametrize(
    ("beam", "midspan", "third_points"),
    [
        ((10, 160, 1, 50), 191.184, 115.147),
        ((12, 220, 1, 400), 136.886, 82.5503),
        ((15, 240, 3, 200), 82.9989, 50.1831),
        ((20, 300, 5, 400), 51.2770, 31.0832),
        ((12, 0, 1, 0), 125.850, 75.8605),
    ],
)
def test_buckling_check_values(beam, midspan, third_points):
    assert buckling.buckling_load(*beam) == pytest.approx([midspan], rel=1e-5)
    assert buckling.buckling_load(*beam, loading="third points") == pytest.approx([third_points], rel=1e-5)


def test_buckling_grid_is_monotonic_in_span_and_eccentricity_only():
    table = buckling.simulate()
    assert len(table) == 2200
    assert summary(table["Qc [kN]"]) == pytest.approx((40.0353, 98.5340, 237.411), rel=1e-5)
    assert summary(table["Qp [kN]"]) == pytest.approx((23.8800, 59.5626, 144.067), rel=1e-5)
    assert (steps(table, "L") < 0).all()
    assert (steps(table, "e") > 0).all()
    assert (steps(table, "H0") < 0).sum() == 80
    assert (steps(table, "Dn") < 0).any()


@pytest.mark.parametrize(
    ("mode", "moments"),
    [
        ("transient", [277.212, 277.130, 274.991, 201.077, 101.541, 58.3357]),
        ("steady", [277.212, 123.228, 21.8790, 15.6143, 11.9334, 9.31520]),
    ],
)
def test_fire_check_values(mode, moments):
    found = fire.capacity(300, 560, 40, 1500, 20, mode=mode, times=(0, 5, 30, 60, 90, 120))
    assert found == pytest.approx(moments, rel=1e-4)


@pytest.mark.parametrize(
    ("mode", "figures", "r2"),
    [("transient", (1.39031, 67.0604, 202.634), -0.93), ("steady", (0.737690, 16.1764, 202.634), 0.81)],
)
def test_fire_grid(mode, figures, r2):
    table = fire.simulate(mode)
    x = columns(table)
    assert len(table) == 2016
    assert summary(x["Mr"]) == pytest.approx(figures, rel=1e-4)
    assert (steps(table, "t") <= 0).all()
    assert all((steps(table, name) >= 0).all() for name in ("bw", "deff", "Ast", "fc"))
    assert (steps(table, "d") > 0).all() == (mode == "transient")
    assert 1 - np.mean((fire_gep.evaluate(x) - x["Mr"]) ** 2) / x["Mr"].var() == pytest.approx(r2, abs=0.005)


def test_fire_refuses_an_unknown_mode():
    with pytest.raises(InputError, match="'steady' or 'transient'"):
        fire.simulate("stedy")


@pytest.mark.parametrize(("a", "pull", "V"), [(175, 0, 544.537), (175, 80e3, 475.533), (420, 0, 287.389)])
def test_corbel_model(a, pull, V):
    assert corbels.capacity(250, 350, a, 35, 900 * 420 - pull, 300 * 400) == pytest.approx(V, rel=1e-5)


def test_corbel_table_is_repeatable_and_says_that_it_is_simulated():
    table = corbels.simulate()
    assert table.equals(corbels.simulate())
    assert (len(table), table["source"].nunique()) == (515, 40)
    assert table["source"].str.startswith("SIMULATED-").all()


def test_corbel_tables_resemble_the_study():
    def means(x):
        model = corbels.capacity(x["b"], x["d"], x["a"], x["fc"], x["As"] * x["fy"] - 1000 * x["N"], x["Ah"] * x["fyh"])
        index = 1000 * x["V"] / (x["b"] * x["d"] * x["fc"])
        return np.mean([x["a"] / x["d"], x["fc"], index, np.abs(model / x["V"] - 1)], axis=1)

    medians = np.median([means(columns(corbels.simulate(seed))) for seed in range(15)], axis=0)
    assert medians == pytest.approx([0.52, 39, 0.169, 0.103], rel=0.08)
