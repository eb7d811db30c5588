"""The section strength of concrete-filled tubes in Eurocode 4 and AISC 360, as baselines for stub columns.

There are no partial or resistance factors and no member buckling. A code's limits on strength and on wall
slenderness flag a member but do not cap the value. Neither code covers double-skin tubes: the inner tube's
yield load is added by assumption. The clauses have not been checked against the standards themselves.
"""

from dataclasses import replace

from eqsmith.formulas.formula import Formula
from eqsmith.formulas.published.parts import published, scope, term
from eqsmith.formulas.published.tubes import (
    CIRCULAR,
    DOUBLE_SKIN,
    LOAD,
    RECTANGULAR,
    Tube,
    critical_load,
    steel_modulus,
)
from eqsmith.formulas.quantities import Feature, Variable

_CAVEAT = "section strength with no safety factors; not checked against the standard"
_EC4 = f"EN 1994-1-1:2004, 6.7.3.2: {_CAVEAT}"
_AISC = f"ANSI/AISC 360-16, I2.2b: {_CAVEAT}"
_INNER_TUBE = ". The code does not cover double-skin tubes: Asi*fyi is added by assumption"

_EC4_STRENGTHS = {"fy": (235.0, 460.0), "fyi": (235.0, 460.0), "fc": (20.0, 50.0)}
_AISC_STRENGTHS = {"fy": (176.7, 525.0), "fyi": (176.7, 525.0), "fc": (21.0, 69.0)}


def _inputs(tube: Tube, strengths: dict[str, tuple[float, float]]) -> list[Variable]:
    """The tested dimensions, with the strengths that a code admits."""
    return [
        replace(item, low=strengths[item.name][0], high=strengths[item.name][1]) if item.name in strengths else item
        for item in tube.inputs
    ]


def _ec4_round(tube: Tube) -> Formula:
    return published(
        LOAD,
        f"(eta_a*As*fy{tube.inner} + Ac*fc*(1 + eta_c*t/D*fy/fc))/1000",
        source=_EC4 + (_INNER_TUBE if tube.inner else ""),
        inputs=_inputs(tube, _EC4_STRENGTHS),
        terms=(
            *tube.areas,
            *tube.inertias,
            steel_modulus(210000),
            *critical_load("22000*((fc + 8)/10)^0.3"),
            term("Npl", "N", f"As*fy{tube.inner} + Ac*fc", "plastic resistance"),
            term("lrel", "-", "sqrt(Npl/Ncr)", "relative slenderness", "lambda_rel"),
            term("eta_a", "-", "min(1, 0.25*(3 + 2*lrel))", "reduction of the steel for hoop stress"),
            # The parabola turns up again past 0.5, where the code allows no confinement.
            term("eta_c", "-", "max(0, 4.9 - 18.5*lrel + 17*lrel^2)*step(0.5 - lrel)", "gain from confinement"),
        ),
        scopes=(tube.stub, scope("D/t*fy/235", 0, 90)),
    )


def _aisc(tube: Tube, concrete: float, limits: tuple[float, float, float], *wall: Feature) -> Formula:
    """`wall` defines the slenderness s and the buckling stress Fcr; `limits` are those of s for each class."""
    compact, noncompact, largest = limits
    return published(
        LOAD,
        f"((1 - slender)*Pn + slender*(As*Fcr + 0.7*Ac*fc){tube.inner})/1000",
        source=_AISC + (_INNER_TUBE if tube.inner else ""),
        inputs=_inputs(tube, _AISC_STRENGTHS),
        terms=(
            *tube.areas,
            steel_modulus(),
            *wall,
            term("Pp", "N", f"As*fy + {concrete}*Ac*fc", "plastic strength"),
            term("Py", "N", "As*fy + 0.7*Ac*fc", "strength at first yield"),
            term(
                "Pn",
                "N",
                f"Pp - (Pp - Py)*(max(0, s - {compact})/({noncompact} - {compact}))^2",
                "strength with a compact or noncompact wall",
            ),
            term("slender", "-", f"step(s - {noncompact})", "1 for a slender wall, else 0"),
        ),
        scopes=(tube.stub, scope("s", 0, largest)),
    )


def _aisc_round(tube: Tube) -> Formula:
    return _aisc(
        tube,
        0.95,
        (0.15, 0.19, 0.31),
        term("s", "-", "D/t*fy/Es", "slenderness of the wall"),
        term("Fcr", "MPa", "0.72*fy/s^0.2", "local buckling stress"),
    )


ec4_circular = _ec4_round(CIRCULAR)
ec4_double_skin = _ec4_round(DOUBLE_SKIN)
ec4_rectangular = published(
    LOAD,
    "(As*fy + Ac*fc)/1000",
    source=_EC4,
    inputs=_inputs(RECTANGULAR, _EC4_STRENGTHS),
    terms=RECTANGULAR.areas,
    scopes=(RECTANGULAR.stub, scope("max(H, B)/t*sqrt(fy/235)", 0, 52)),
    consistent=True,
)

aisc360_circular = _aisc_round(CIRCULAR)
aisc360_double_skin = _aisc_round(DOUBLE_SKIN)
aisc360_rectangular = _aisc(
    RECTANGULAR,
    0.85,
    (2.26, 3, 5),
    term("w", "mm", "max(H, B) - 2*t", "clear width of the longer wall"),
    term("s", "-", "w/t*sqrt(fy/Es)", "slenderness of the wall"),
    term("Fcr", "MPa", "9*Es/(w/t)^2", "local buckling stress"),
)
