"""Concrete-filled steel tube stub columns: the three equations of K. Megahed and co-authors.

Each comes as printed, and as the author's repository computes it. The paper gives no moduli: the printed
forms use those in the author's critical load.
"""

from eqsmith.formulas.formula import Formula
from eqsmith.formulas.published.parts import published, scope, term
from eqsmith.formulas.published.tubes import CIRCULAR, DOUBLE_SKIN, LOAD, RECTANGULAR, critical_load, steel_modulus

PAPER = (
    "Megahed et al., Prediction of the axial compression capacity of stub CFST columns using machine learning "
    "techniques, doi:10.1038/s41598-024-53352-1"
)
_PRINTED = "as printed"
_AUTHOR = "as computed in github.com/kmegahed/Stub-CFST-Machine-learning"

_CONFINEMENT = term("xi", "-", "As*fy/(Ac*fc)", "confinement factor")


def _circular(version: str, modulus: str) -> Formula:
    return published(
        LOAD,
        "(1.17*As*fy + (0.95 + 1/(1550*lbar^2) + 0.0027*fy/(lam*fc))*Ac*fc)/1000",
        source=f"{PAPER}, Eq. 8, {version}",
        inputs=CIRCULAR.inputs,
        terms=(
            *CIRCULAR.areas,
            *CIRCULAR.inertias,
            steel_modulus(),
            *critical_load("4400*sqrt(fc)"),
            term("lam", "-", f"D/t*fy/{modulus}", "slenderness of the wall", "lambda"),
            term("lbar", "-", "sqrt((As*fy + 0.85*Ac*fc)/Ncr)", "slenderness of the member", "lambda_g"),
        ),
        scopes=(CIRCULAR.stub, scope("D/t*fy/Es", 0.015, 0.457), scope("lbar", 0.06, 0.5)),
    )


def _rectangular(version: str, modulus: int, aspect: str) -> Formula:
    return published(
        LOAD,
        f"(As*fy + (0.85 + 0.31/max(lam, 0.83*{aspect}))*Ac*fc)/1000",
        source=f"{PAPER}, Eq. 9, {version}",
        inputs=RECTANGULAR.inputs,
        terms=(
            *RECTANGULAR.areas,
            steel_modulus(modulus),
            term("lam", "-", "B/t*sqrt(fy/Es)", "slenderness of the wall", "lambda"),
            term("beta", "-", "H/B", "aspect ratio"),
            _CONFINEMENT,
        ),
        scopes=(RECTANGULAR.stub, scope("lam", 0.43, 7.51), scope("beta", 0.97, 2.02)),
    )


def _double_skin(version: str, modulus: int, hollow_ratio: str) -> Formula:
    return published(
        LOAD,
        "(As*fy + Asi*fyi + (alpha^2 + Es/(5000*fc*alpha)*(xi + fc/fy))^0.3*Ac*fc)/1000",
        source=f"{PAPER}, Eq. 10, {version}",
        inputs=DOUBLE_SKIN.inputs,
        terms=(
            *DOUBLE_SKIN.areas,
            steel_modulus(modulus),
            term("alpha", "-", hollow_ratio, "hollow ratio"),
            _CONFINEMENT,
        ),
        scopes=(DOUBLE_SKIN.stub, scope("Di/D", 0.2, 0.85), scope("xi", 0.036, 9.78)),
    )


cfst_eq8 = _circular(_PRINTED, "Es")
cfst_eq8_author = _circular(_AUTHOR, "208000")
cfst_eq9 = _rectangular(_PRINTED, 200000, "beta^max(1, xi)")
cfst_eq9_author = _rectangular(_AUTHOR, 208000, "max(beta, beta^(xi^2))")
cfst_eq10 = _double_skin(_PRINTED, 200000, "Di/D")
cfst_eq10_author = _double_skin(_AUTHOR, 210000, "min(max(Di/D, 0.2), 0.85)")
