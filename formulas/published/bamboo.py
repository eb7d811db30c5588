"""Square, pin-ended columns of engineered bamboo under eccentric compression."""

from eqsmith.formulas.formula import Formula
from eqsmith.formulas.published.parts import published, scope, term, variable

PAPER = (
    "Ultimate Bearing Capacity of Engineered Bamboo Columns of Varying Lengths Under Eccentric Compression: "
    "Data-Driven Modeling"
)

# The paper states no range of h or fc; these span the values at which it applies the formulas.
_INPUTS = (
    variable("e", "mm", "eccentricity of the load", 0, 100),
    variable("l", "mm", "length", 400, 1900),
    variable("h", "mm", "side of the section", 80, 100),
    variable("fc", "MPa", "compressive strength", 49.3, 65),
    variable("Ec", "MPa", "elastic modulus", 9500, 12000),
)


def _distilled(model: str, eccentricity: str, slenderness: str) -> Formula:
    return published(
        variable("N", "kN", "ultimate load"),
        "(phi_e*phi_l)^0.9*fc*Ac/1000",
        source=f"{PAPER}, Eqs. 4 to 11, fitted to the {model} model. Exceeds the Euler load of slender columns.",
        inputs=_INPUTS,
        terms=(
            term("Ac", "mm2", "h^2", "area of the section"),
            term("lam", "-", "l*sqrt(12)/h", "slenderness", "lambda"),
            term("phi_e", "-", eccentricity, "reduction for eccentricity"),
            term("phi_l", "-", slenderness, "reduction for slenderness"),
        ),
        scopes=[scope("e/h", 0, 1.25)],
        consistent=True,
    )


bamboo_forest = _distilled(
    "random forest",
    "-0.297 + 1.177/((e/h)^0.511 + 1)",
    "-8.59 - 740/lam^2 + 1.86*sqrt((4.87 + 8.83/lam^2)^2 + 5260.41/lam^2)",
)
bamboo_xgboost = _distilled(
    "XGBoost",
    "-0.605 + 1.573/((e/h)^0.529 + 1)",
    "-29.18 - 2007.55/lam^2 + 3.24*sqrt((9.11 - 3.56/lam^2)^2 + 13889.76/lam^2)",
)
