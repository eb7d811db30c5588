"""Headers to names and units, and finding the column that a user means."""

import numpy as np
import pytest

from eqsmith.formulas.errors import InputError
from eqsmith.formulas.expression import Var
from eqsmith.formulas.names import distinct, find, make_name, name_and_unit, parse_typed
from eqsmith.formulas.quantities import Variable


@pytest.mark.parametrize(
    ("header", "name", "unit"),
    [
        ("d [mm]", "d", "mm"),
        ("f'c (MPa)", "fc", "MPa"),
        ("f`c(Mpa)", "fc", "MPa"),
        ("web width", "web_width", ""),
        ("Vexp(KN)", "Vexp", "kN"),
        ("M (kN.m)", "M", "kN.m"),
        ("M (k-ft)", "M", "kip-ft"),
        ("P [kips]", "P", "kip"),
        ("ρ %", "rho", "%"),
        ("τ_R (N/mm²)", "tau_R", "N/mm2"),
        ("As (sq. in.)", "As", "in2"),
        ("fy, MPa", "fy", "MPa"),
        ("V/kN", "V", "kN"),
        ("d\n[(mm)]", "d", "mm"),
        ("混凝土强度 fc【MPa】", "fc", "MPa"),
        ("Прочность (МПа)", "Прочность", "MPa"),
        ("Section depth (h) [in.]", "h", "in"),
        ("Age (d)", "Age", "day"),
        ("28-day strength", "x28_day_strength", ""),
        ("a/d [-]", "a_d", "-"),
        ("n [blows per foot]", "n", "blows per foot"),
        ("I (10⁶ mm⁴)", "I", "10^6 mm4"),
        ("Depth (d)", "Depth_d", ""),
        ("Slenderness (L/d)", "Slenderness_L_d", ""),
        ("Tensile strength (ft)", "Tensile_strength_ft", ""),
        ("Number of bars (N)", "Number_of_bars_N", ""),
        ("w/cm", "w_cm", ""),
    ],
)
def test_a_header_gives_a_name_and_a_unit(header, name, unit):
    assert name_and_unit(header) == (name, unit)


def test_any_text_gives_a_name_that_a_formula_can_use():
    random, letters = np.random.default_rng(0), list("ab1 _-/()'ρΔ²½é率.%\t\u0301\u200b")
    for _ in range(500):
        if name := make_name("".join(random.choice(letters, 6))):
            assert name.isidentifier()
            assert parse_typed(name, [name]) == Var(name)


def test_repeats_are_numbered_round_names_that_are_taken():
    assert distinct(["d", "d", "d_2", "V"], taken=["V"]) == ["d", "d_3", "d_2", "V_2"]


def test_case_matters_only_where_it_tells_columns_apart():
    headers = ["d [mm]", "D [mm]", "fc [MPa]", "Fy", "fy", "P (t)"]
    columns = [Variable(name=name_and_unit(header)[0], header=header) for header in headers]
    assert [find(asked, columns, "--inputs").name for asked in ("d", "D", "FC", "P")] == ["d", "D", "fc", "P_t"]
    with pytest.raises(InputError, match="could be Fy or fy"):
        find("FY", columns, "--inputs")


def test_a_formula_may_spell_a_name_as_its_header_does():
    assert str(parse_typed("ρ*sqrt(f'c)", ["rho", "fc"])) == "rho*sqrt(fc)"
