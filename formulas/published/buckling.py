"""Lateral-torsional buckling of one steel section, prestressed by an unbonded tendon."""

from eqsmith.formulas.published.parts import published, term, variable

PAPER = (
    "Intelligent Predictive Analysis of Lateral Torsional Buckling in Pre-Stressed Thin-Walled Steel Beams with "
    "Un-Bonded Deviators Under Non-Uniform Bending"
)

# The paper's Table 1 prints Iw as 1.371e6 and omits G; these values reproduce its Table 2.
_CONSTANTS = (
    ("E", 206000.0, "MPa", "elastic modulus"),
    ("G", 206000 / 2.6, "MPa", "shear modulus"),
    ("A", 11700.0, "mm2", "area of the beam"),
    ("Ac", 1257.0, "mm2", "area of the tendon"),
    ("I3", 1.989e8, "mm4", "second moment of area, strong axis"),
    ("I2", 6.75e7, "mm4", "second moment of area, weak axis"),
    ("J", 7.75e5, "mm4", "torsion constant"),
    ("Iw", 1.371e12, "mm6", "warping constant"),
)
SECTION = {name: value for name, value, _, _ in _CONSTANTS}

# Eq. 10 is k11*k22 = k12^2. Divided by 8*pi^2*L^2, each k is linear in the load Q:
# k11 = u0 - u1*Q, k22 = v0 - v1*Q and k12 = w0 + w1*Q. The buckling load is the positive root.
buckling_one_term = published(
    variable("Qc", "kN", "elastic buckling load at midspan"),
    "2*q0/(q1 + sqrt(q1^2 - 4*q2*q0))/1000",
    source=f"{PAPER}, Eqs. 7 and 10. For that paper's section only. An upper bound, about 5% above the true load.",
    inputs=(
        variable("L", "m", "span", 10, 20),
        variable("e", "mm", "eccentricity of the tendon", 160, 300),
        variable("Dn", "-", "number of deviators", 1, 7),
        variable("H0", "kN", "prestress", 50, 400),
    ),
    terms=(
        *(term(name, unit, repr(value), description) for name, value, unit, description in _CONSTANTS),
        term("Ls", "mm", "1000*L", "span"),
        term("H", "N", "1000*H0", "prestress"),
        term("CQ", "-", "e*Ls/8*(E*Ac + H)/(E*I3 + E*Ac*(e^2 + I3/A))", "tendon force per unit of load"),
        term("g", "-", "2*(1 + Dn)^2*(1 - cos(pi/(1 + Dn)))/pi^2", "share of the sway that the tendon follows"),
        term("r2", "mm2", "(I2 + I3)/A - g*e^2", "loss of torsional stiffness per unit of tendon force"),
        term("u0", "N", "pi^2*E*I2/Ls^2 - (1 - g)*H", "sway stiffness before loading"),
        term("u1", "-", "(1 - g)*CQ", "its loss per unit of load"),
        term("v0", "N.mm2", "pi^2*E*Iw/Ls^2 + G*J - r2*H", "twist stiffness before loading"),
        term("v1", "mm2", "r2*CQ", "its loss per unit of load"),
        term("w0", "N.mm", "(1 - g)*e*H", "coupling of sway and twist before loading"),
        term("w1", "mm", "e*u1 - Ls*(4 + pi^2)/(8*pi^2)", "its change per unit of load"),
        term("q0", "N2.mm2", "u0*v0 - w0^2", "constant term of the quadratic"),
        term("q1", "N.mm2", "u0*v1 + u1*v0 + 2*w0*w1", "its linear coefficient, negated"),
        term("q2", "mm2", "u1*v1 - w1^2", "its quadratic coefficient"),
    ),
)
