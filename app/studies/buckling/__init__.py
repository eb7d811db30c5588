"""Prestressed steel beams: three tuned models, and the closed forms that the paper lacks."""

from eqsmith.data.simulators import buckling
from eqsmith.formulas.published.buckling import PAPER
from eqsmith.studies.page import Page, tuning
from eqsmith.studies.workspace import Workspace

TRIALS = 50
# The paper's Table 2, in kN by the number of deviators: one term and five terms.
TABLE_2 = {1: (142.89, 136.88), 3: (143.60, 137.08), 5: (143.73, 137.19), 7: (143.77, 137.23)}


def run(work: Workspace) -> Page:
    work.table("simulated_buckling.csv", buckling.simulate())
    midspan = work.fit("midspan.toml", full="full.toml")
    third_points = work.fit("third-points.toml", full="full.toml")

    page = Page(
        "Lateral-torsional buckling of prestressed steel beams",
        PAPER,
        "**The table is simulated**, as the paper's is, by its Rayleigh-Ritz method with five terms. "
        "The grid and the position of the two loads are assumed, so compare the size of errors, not their digits. "
        "Everything here holds for the paper's one steel section only.",
    )
    page.formula(midspan)
    page.scores(midspan, {"svr": "RMSE 0.1096", "random-forest": "RMSE 0.8478", "gradient-boosting": "RMSE 0.3304"})
    page.say(tuning(midspan, TRIALS), "Eq. 10 is the paper's one-term solution, an upper bound.")
    page.shap(midspan, "L far ahead, then e, then H0, with Dn negligible")
    page.formula(third_points)
    page.scores(third_points, {"svr": "RMSE 0.071", "random-forest": "RMSE 0.5195", "gradient-boosting": "RMSE 0.1606"})
    page.heading("The simulator against the paper's Table 2")
    page.say("Qc in kN at L = 12 m, e = 220 mm and H0 = 400 kN.")
    page.table(
        ["Deviators", "One term, paper", "Simulated", "Five terms, paper", "Simulated"],
        ([str(Dn), f"{one:.2f}", _load(Dn, 1), f"{five:.2f}", _load(Dn, 5)] for Dn, (one, five) in TABLE_2.items()),
    )
    return page


def _load(deviators: int, terms: int) -> str:
    return f"{buckling.buckling_load(12, 220, deviators, 400, terms=terms).item():.3f}"
