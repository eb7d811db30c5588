"""The three shapes of concrete-filled steel tube: inputs, areas and second moments.

Ranges are those of the 1,316 stub columns compiled by K. Megahed and co-authors.
"""

from dataclasses import dataclass

from eqsmith.formulas.published.parts import scope, term, variable
from eqsmith.formulas.quantities import Feature, Limit, Variable

LOAD = variable("Pu", "kN", "axial capacity")


@dataclass(frozen=True)
class Tube:
    inputs: tuple[Variable, ...]
    areas: tuple[Feature, ...]
    stub: Limit  # no formula here allows for member buckling
    inertias: tuple[Feature, ...] = ()
    inner: str = ""  # what an inner tube adds to a capacity


_RING = term("As", "mm2", "pi*(D - t)*t", "area of the steel tube")

CIRCULAR = Tube(
    inputs=(
        variable("D", "mm", "outer diameter", 60, 1100.4),
        variable("t", "mm", "wall thickness", 0.52, 20),
        variable("L", "mm", "length", 152, 3060),
        variable("fy", "MPa", "yield strength", 185.7, 1153),
        variable("fc", "MPa", "concrete cylinder strength", 15, 190),
    ),
    areas=(_RING, term("Ac", "mm2", "pi/4*(D - 2*t)^2", "area of concrete")),
    stub=scope("L/D", 0, 4),
    inertias=(
        term("Is", "mm4", "pi/64*(D^4 - (D - 2*t)^4)", "second moment of the steel"),
        term("Ic", "mm4", "pi/64*(D - 2*t)^4", "second moment of the concrete"),
    ),
)

RECTANGULAR = Tube(
    inputs=(
        variable("H", "mm", "outer depth, the longer side", 60, 1001),
        variable("B", "mm", "outer width", 50.6, 1001),
        variable("t", "mm", "wall thickness", 0.7, 20.35),
        variable("L", "mm", "length", 60, 2499),
        variable("fy", "MPa", "yield strength", 176.7, 1030.6),
        variable("fc", "MPa", "concrete cylinder strength", 11.79, 157.54),
    ),
    areas=(
        term("Ac", "mm2", "(H - 2*t)*(B - 2*t)", "area of concrete"),
        term("As", "mm2", "2*t*(H + B - 2*t)", "area of the steel tube, with sharp corners"),
    ),
    stub=scope("L/B", 0, 4),
)

DOUBLE_SKIN = Tube(
    inputs=(
        variable("D", "mm", "diameter of the outer tube", 74.7, 356),
        variable("t", "mm", "wall of the outer tube", 0.59, 6.77),
        variable("Di", "mm", "outer diameter of the inner tube", 22, 231),
        variable("ti", "mm", "wall of the inner tube", 0.55, 10.76),
        variable("L", "mm", "length", 117, 1500),
        variable("fy", "MPa", "yield strength of the outer tube", 220, 763),
        variable("fyi", "MPa", "yield strength of the inner tube", 216, 1029),
        variable("fc", "MPa", "concrete cylinder strength", 9.84, 141),
    ),
    areas=(
        _RING,
        term("Asi", "mm2", "pi*(Di - ti)*ti", "area of the inner tube"),
        term("Ac", "mm2", "pi/4*((D - 2*t)^2 - Di^2)", "area of concrete"),
    ),
    stub=scope("L/D", 0, 4),
    inertias=(
        term("Is", "mm4", "pi/64*(D^4 - (D - 2*t)^4 + Di^4 - (Di - 2*ti)^4)", "second moment of both tubes"),
        term("Ic", "mm4", "pi/64*((D - 2*t)^4 - Di^4)", "second moment of the concrete"),
    ),
    inner=" + Asi*fyi",
)


def steel_modulus(megapascals: int = 200000) -> Feature:
    return term("Es", "MPa", str(megapascals), "elastic modulus of steel")


def critical_load(concrete_modulus: str) -> tuple[Feature, Feature]:
    return (
        term("Ec", "MPa", concrete_modulus, "elastic modulus of concrete"),
        term("Ncr", "N", "pi^2*(Es*Is + 0.6*Ec*Ic)/L^2", "elastic critical load"),
    )
