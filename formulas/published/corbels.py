"""Reinforced concrete corbels: the five baselines of the corbel study, as nominal capacities.

They are taken from that study, whose misprints and gaps are noted in each source. The original papers and
the standard were not consulted in full. Ranges are those of the study's tests.
"""

from eqsmith.formulas.formula import Formula
from eqsmith.formulas.published.parts import published, scope, term, variable
from eqsmith.formulas.quantities import Feature

PAPER = "Interpretable Machine Learning for the Shear Capacity of RC Corbels: A Validated, Application-Driven Model"

# The study gives ranges of b, h and fc, and of the ratios below. The others are wide bounds that go with them.
_INPUTS = (
    variable("b", "mm", "width", 51, 600),
    variable("h", "mm", "depth", 140, 1140),
    variable("d", "mm", "effective depth", 100, 1140),
    variable("a", "mm", "shear span", 11, 1930),
    variable("w", "mm", "width of the bearing plate", 10, 570),
    variable("fc", "MPa", "concrete cylinder strength", 14.548, 132),
    variable("As", "mm2", "area of main steel", 14, 21840),
    variable("fy", "MPa", "yield strength of the main steel", 200, 1500),
    variable("Ah", "mm2", "area of horizontal stirrups", 0, 10248),
    variable("fyh", "MPa", "yield strength of the stirrups", 0, 1500),
    variable("N", "kN", "outward horizontal load", 0, 3000),
)
_SCOPES = (
    scope("b*d", 14100, 336000, "mm2"),
    scope("a/d", 0.114, 1.693),
    scope("d/h", 0.5, 1),
    scope("As/(b*d)", 0.001, 0.065),
    scope("Ah/(b*d)", 0, 0.0305),
    scope("As*fy/(b*d*fc)", 0.00823, 0.628),
    scope("Ah*fyh/(b*d*fc)", 0, 0.284),
    scope("1000*N/(As*fy)", 0, 1),
)
_SPAN = term("A", "-", "a/d", "shear span ratio")
_TIE = term("T", "N", "As*fy - 1000*N", "tie force left after the horizontal load")


def _baseline(name: str, remark: str, text: str, *terms: Feature, consistent: bool = False) -> Formula:
    return published(
        variable("V", "kN", "nominal shear capacity"),
        text,
        source=f"{name}, after '{PAPER}'. {remark}",
        inputs=_INPUTS,
        terms=terms,
        scopes=_SCOPES,
        consistent=consistent,
    )


corbel_aci318 = _baseline(
    "ACI 318",
    "No flexure check; the steel force in friction and the truss for a/d above 1 are assumed.",
    "((1 - long)*Vf + long*Vt)/1000",
    _SPAN,
    _TIE,
    term("Vf", "N", "min(1.4*(T + Ah*fyh), 0.2*fc*b*d, (3.3 + 0.08*fc)*b*d, 11*b*d)", "capacity in shear friction"),
    term("theta", "-", "atan(0.9*d/a)", "slope of the strut"),
    term("ws", "mm", "w*sin(theta) + 2*(h - d)*cos(theta)", "width of the strut"),
    term("Vt", "N", "min(T*tan(theta), 0.85*0.75*fc*b*ws*sin(theta), 0.85*0.8*fc*b*w)", "capacity of the truss"),
    term("long", "-", "step(a - d)", "1 where a/d exceeds 1, else 0"),
)

# Printed as V = V0/(1 + (N/V)*(h - d)/a). Solved for V, it needs no ratio that holds the answer.
corbel_solanki_sabnis = _baseline(
    "Solanki and Sabnis",
    "Solved for V at a given horizontal load.",
    "b*d*fc*beta1/(4.45*sqrt(0.81 + A^2))/1000 - N*(h - d)/a",
    _SPAN,
    term("beta1", "-", "min(0.85, max(0.65, 0.85 - 0.05*(fc - 27.6)/6.9))", "depth factor of the stress block"),
)

corbel_hagberg = _baseline(
    "Hagberg",
    "The study leaves beta undefined; it is derived from the geometry of the strut.",
    "fc*b*w*cos(beta)^2/1000",
    term("beta", "-", "atan((a + w/2)/d)", "angle of the strut from the vertical"),
    consistent=True,
)

corbel_foster = _baseline(
    "Foster",
    "Undefined where 2*a*w + w^2 exceeds d^2.",
    "min(As*fy*w/Omega, fe*b*w)/1000",
    _SPAN,
    term("Omega", "mm", "d - sqrt(d^2 - 2*a*w - w^2)", "depth of the node"),
    term("fe", "MPa", "fc*min(0.85, 1.25 - fc/500 - 0.72*A + 0.18*A^2)", "effective strength of the strut"),
)

corbel_russo = _baseline(
    "Russo, Venir, Pauletta and Somma",
    "The study misprints k and theta; both are derived again.",
    "0.8*(k*chi*fc*b*d*cos(theta) + 0.65*Ah*fyh/tan(theta))/1000",
    _SPAN,
    _TIE,
    term("n", "-", "200000/(4700*sqrt(fc))", "modular ratio"),
    term("rho", "-", "T/(fy*b*d)", "ratio of the steel that resists bending"),
    term("k", "-", "sqrt((n*rho)^2 + 2*n*rho) - n*rho", "depth of the neutral axis over d"),
    term("chi", "-", "0.74*(fc/105)^3 - 1.28*(fc/105)^2 + 0.22*fc/105 + 0.87", "softening of the strut"),
    term("theta", "-", "atan(A) + asin(k/(2*sqrt(1 + A^2)))", "angle of the strut from the vertical"),
)
