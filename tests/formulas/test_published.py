"""Published and code formulas against worked values and, for CFST, against statistics on the real tests."""

import numpy as np
import pandas as pd
import pytest

from eqsmith.formulas import published
from eqsmith.formulas.expression import names_in, size
from eqsmith.formulas.published import FORMULAS

TUBE = {"fy": 350, "fc": 40, "L": 600}
CORBEL = {"b": 250, "d": 350, "h": 400, "w": 100, "fc": 35, "As": 900, "fy": 420, "Ah": 300, "fyh": 400, "N": 0}
SHAPES = {
    "circular": ("cfst_eq8", "cfst_eq8_author", "ec4_circular", "aisc360_circular"),
    "rectangular": ("cfst_eq9", "cfst_eq9_author", "ec4_rectangular", "aisc360_rectangular"),
    "double_skin": ("cfst_eq10", "cfst_eq10_author", "ec4_double_skin", "aisc360_double_skin"),
}


def value(name, **inputs):
    return float(FORMULAS[name].evaluate(inputs))


@pytest.mark.parametrize("name", FORMULAS)
def test_each_is_importable_and_states_source_units_and_ranges(name):
    formula = FORMULAS[name]
    assert getattr(published, name) is formula
    assert name in published.__all__
    assert formula.source
    assert all(quantity.unit for quantity in (formula.target, *formula.inputs, *formula.features))
    assert all(variable.low < variable.high for variable in formula.inputs)
    known = {variable.name for variable in formula.inputs}
    for feature in formula.features:
        assert set(names_in(feature.expression)) <= known
        assert feature.name not in known
        known.add(feature.name)
    assert all(set(names_in(limit.expression)) <= known for limit in formula.limits)


@pytest.mark.parametrize(
    ("e", "length", "h", "fc", "forest", "xgboost"),
    [
        (37, 850, 100, 65, 231.240, 207.268),
        (0, 1700, 100, 65, 335.280, 312.654),
        (100, 850, 100, 65, 160.337, 105.666),
        (30, 1200, 80, 49.3, 89.3642, 69.6524),
        (0, 1900, 100, 65, 327.228, 298.509),
    ],
)
def test_bamboo(e, length, h, fc, forest, xgboost):
    found = [value(name, e=e, l=length, h=h, fc=fc) for name in ("bamboo_forest", "bamboo_xgboost")]
    assert found == pytest.approx([forest, xgboost], rel=5e-6)


@pytest.mark.parametrize(
    ("L", "e", "Dn", "H0", "Qc"),
    [(10, 160, 1, 50, 199.556), (12, 220, 1, 400, 142.903), (15, 240, 3, 200, 87.0576), (20, 300, 5, 400, 53.9503)],
)
def test_buckling(L, e, Dn, H0, Qc):
    assert value("buckling_one_term", L=L, e=e, Dn=Dn, H0=H0) == pytest.approx(Qc, rel=5e-6)


@pytest.mark.parametrize(
    ("bw", "d", "deff", "Ast", "t", "fc", "Mr"),
    [
        (250, 280, 20, 226.19, 0, 13.33, 19.3476),
        (250, 380, 20, 1526.81, 0, 20, 191.530),
        (250, 280, 20, 1526.81, 0, 20, 196.308),
        (250, 380, 20, 1526.81, 3, 20, 95.4246),
        (300, 320, 30, 800, 60, 20, 5.50819),
        (1000, 380, 90, 226.19, 0, 20, -26.7607),
    ],
)
def test_fire(bw, d, deff, Ast, t, fc, Mr):
    assert value("fire_gep", bw=bw, d=d, deff=deff, Ast=Ast, t=t, fc=fc) == pytest.approx(Mr, rel=5e-6)


@pytest.mark.parametrize(
    ("shape", "member", "loads"),
    [
        ("circular", {"D": 200, "t": 5}, (2753.72, 2769.03, 2683.24, 2149.48)),
        ("circular", {"D": 200, "t": 2}, (1854.39, 1860.91, 1835.75, 1464.10)),
        ("circular", {"D": 200, "t": 1.5, "fy": 400, "fc": 60}, (2339.42, 2344.36, 2344.28, 1631.10)),
        ("rectangular", {"H": 200, "B": 150, "t": 8}, (2922.17, 2839.59, 2856.64, 2708.70)),
        ("rectangular", {"H": 200, "B": 200, "t": 3}, (2274.36, 2277.68, 2332.84, 2025.29)),
        ("rectangular", {"H": 200, "B": 200, "t": 2}, (1974.42, 1976.67, 2091.04, 1372.52)),
        ("double_skin", {"D": 200, "t": 4, "Di": 100, "ti": 3, "fyi": 300}, (2250.14, 2264.96, 2225.00, 1938.07)),
        ("double_skin", {"D": 200, "t": 4, "Di": 30, "ti": 3, "fyi": 300}, (2859.85, 2729.55, 2437.73, 2011.74)),
    ],
)
def test_cfst(shape, member, loads):
    assert [value(name, **TUBE | member) for name in SHAPES[shape]] == pytest.approx(loads, rel=5e-6)


@pytest.mark.parametrize("L", [2300, 3000, 8000])
def test_ec4_gives_a_slender_column_no_confinement(L):
    assert value("ec4_circular", **TUBE | {"D": 200, "t": 5, "L": L}) == pytest.approx(2206.18, rel=1e-5)


def test_cfst_equations_have_their_printed_sizes_but_for_the_step_to_kilonewtons():
    assert [size(FORMULAS[names[0]].expression.above[0]) for names in SHAPES.values()] == [27, 21, 31]


@pytest.mark.parametrize(
    ("shape", "figures"),
    [
        (
            "circular",
            "1.0153 .0747 5.793 .984, 1.0105 .0745 5.785 .987, 1.0406 .0823 6.681 .955, 1.294 .1125 21.835 .286",
        ),
        (
            "rectangular",
            "1.0137 .0713 5.743 .995, 1.0133 .0709 5.706 .995, 1.0357 .0805 6.825 .99, 1.158 .1171 13.001 .672",
        ),
        (
            "double_skin",
            "1.009 .0765 5.915 .984, 1.0047 .0756 5.779 .988, 1.0304 .0964 8.082 .951, 1.1882 .1294 15.609 .557",
        ),
    ],
    ids=SHAPES,
)
def test_cfst_mean_cov_mape_and_a20_on_the_real_tests(shared, shape, figures):
    tests = pd.read_csv(shared / f"data/tables/cfst_{shape}.csv").rename(columns=lambda header: header.split()[0])
    for name, expected in zip(SHAPES[shape], figures.split(","), strict=True):
        ratio = tests["Pu"] / FORMULAS[name].evaluate(dict(tests.drop(columns="source").items()))
        mape, a20 = 100 * np.mean(np.abs(1 / ratio - 1)), ratio.between(0.8, 1.2).mean()
        found = round(ratio.mean(), 4), round(ratio.std() / ratio.mean(), 4), round(mape, 3), round(a20, 3)
        assert found == tuple(map(float, expected.split()))
    for variable in FORMULAS[SHAPES[shape][0]].inputs:
        assert tests[variable.name].between(variable.low, variable.high).all(), variable.name


@pytest.mark.parametrize(
    ("change", "capacities"),
    [
        ({"a": 175}, {"aci318": 533.750, "solanki_sabnis": 532.331, "hagberg": 619.134, "foster": 527.846}),
        ({"a": 175}, {"russo": 620.028}),
        ({"a": 175, "N": 80}, {"aci318": 533.750, "hagberg": 619.134, "foster": 527.846, "russo": 577.722}),
        ({"a": 175, "N": 0.2 * 503.556}, {"solanki_sabnis": 503.556}),
        ({"a": 175, "As": 300}, {"aci318": 1.4 * (300 * 420 + 300 * 400) / 1000}),
        ({"a": 420}, {"aci318": 283.500, "solanki_sabnis": 365.379, "hagberg": 312.136, "foster": 208.632}),
        ({"a": 420}, {"russo": 402.396}),
        ({"a": 420, "As": 3000}, {"aci318": 468.562}),
    ],
)
def test_corbels(change, capacities):
    found = {name: value(f"corbel_{name}", **CORBEL | change) for name in capacities}
    assert found == pytest.approx(capacities, rel=5e-6)


def test_foster_is_undefined_where_the_node_does_not_fit():
    assert np.isnan(value("corbel_foster", **CORBEL | {"a": 580}))
