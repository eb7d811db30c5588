"""Conversions against the definitions: 1 in = 25.4 mm, and 1 lbf = 0.45359237 kg times 9.80665 m/s2."""

import pytest

from eqsmith.formulas.errors import InputError
from eqsmith.formulas.units import convert, factors, is_known, unit_text

LBF = 0.45359237 * 9.80665


@pytest.mark.parametrize(
    ("source", "wanted", "value"),
    [
        ("in.", "mm", 25.4),
        ("kips", "KN", LBF),
        ("lbs", "N", LBF),
        ("psi", "Mpa", LBF / 25.4**2),
        ("ksi", "N/mm²", 1000 * LBF / 25.4**2),
        ("kip-ft", "kN.m", LBF * 0.3048),
        ("kNm", "N·mm", 1e6),
        ("kg/cm2", "MPa", 0.0980665),
        ("tf", "kN", 9.80665),
        ("MN", "kN", 1000),
        ("in^2", "mm2", 645.16),
        ("%", "-", 0.01),
        ("‰", "%", 0.1),
        ("με", "mm/m", 0.001),
        ("h", "min", 60),
        ("°C", "°F", 33.8),
        ("°", "rad", 0.017453292519943),
    ],
)
def test_one_unit_in_another(source, wanted, value):
    assert convert(1.0, source, wanted) == pytest.approx(value, rel=1e-12)


@pytest.mark.parametrize(("source", "wanted"), [("mm", "MPa"), ("kg", "kN"), ("deg", "%"), ("ton", "kN")])
def test_unlike_units_do_not_convert(source, wanted):
    with pytest.raises(InputError, match="cannot be converted"):
        convert(1.0, source, wanted)


@pytest.mark.parametrize("unit", ["", "a", "P", "t", "ton", "mN", "blows", "mm/", "2**9**9"])
def test_what_is_doubtful_stays_a_label(unit):
    assert not is_known(unit)


@pytest.mark.parametrize("unit", ["kN/(m.s)", "1/mm", "MPa^0.5", "N.mm2", "-"])
def test_a_unit_is_written_as_it_is_read(unit):
    assert unit_text(factors(unit)) == unit
