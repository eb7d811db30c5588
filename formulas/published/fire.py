"""Reinforced concrete beams in the ISO 834 fire."""

from eqsmith.formulas.published.parts import published, variable

PAPER = (
    "Explainable machine learning model and gene expression programming for predicting reinforced concrete beams "
    "moment capacity exposed to fire"
)

# The paper prints an undefined d' under the fourth root; it is read as deff.
fire_gep = published(
    variable("Mr", "kN.m", "moment capacity"),
    "fc*(sqrt(Ast - 2*deff) - cbrt(2*d + bw))/(deff^(1/4) + t + 0.864)",
    source=f"{PAPER}, Eq. 9. Fitted to calculated capacities under steady heat flow; negative in part of its range.",
    inputs=(
        variable("bw", "mm", "width", 250, 1000),
        variable("d", "mm", "effective depth", 280, 380),
        variable("deff", "mm", "distance from the edge to the centre of a bar", 20, 90),
        variable("Ast", "mm2", "area of tension steel", 226.19, 1526.81),
        variable("fc", "MPa", "concrete strength", 13.33, 20),
        variable("t", "min", "duration of the fire", 0, 120),
    ),
)
