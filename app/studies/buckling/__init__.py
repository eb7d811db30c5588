"""Prestressed steel beams: three tuned models, and the closed forms that the paper lacks."""

from eqsmith.data.simulators import buckling
from eqsmith.formulas.published.buckling import PAPER
from eqsmith.studies.page import Page
from eqsmith.studies.workspace import Workspace

TRIALS = 50
# The paper's RMSE in kN on a random 20% of its rows.
MIDSPAN = {"svr": "RMSE 0.1096", "random-forest": "RMSE 0.8478", "gradient-boosting": "RMSE 0.3304"}
THIRD_POINTS = {"svr": "RMSE 0.071", "random-forest": "RMSE 0.5195", "gradient-boosting": "RMSE 0.1606"}
# The paper's Table 2, in kN by the number of deviators: one term and five terms.
TABLE_2 = {1: (142.89, 136.88), 3: (143.60, 137.08), 5: (143.73, 137.19), 7: (143.77, 137.23)}


def run(work: Workspace) -> Page:
    work.table("simulated_buckling.csv", buckling.simulate())
    midspan = work.fit("midspan.toml", full="full.toml")
    third_points = work.fit("third-points.toml", full="full.toml")

    page = Page(
        "Lateral-torsional buckling of prestressed steel beams",
        PAPER,
        "The grid and the position of the two loads are assumed, so compare the size of errors, not their digits. "
        "Everything here holds for the paper's one steel section only.",
        simulated="The table is simulated, as the paper's is, by its Rayleigh-Ritz method with five terms.",
    )
    section = page.formula(midspan)
    section.scores(MIDSPAN)
    section.say(
        "The models here learn the load over Mcr/L, an easier task than the paper's; Mcr depends on L alone.",
        "Eq. 10 is the paper's one-term solution. It is an upper bound, so it errs on the unsafe side.",
    )
    section.tuning(TRIALS)
    section.shap("L far ahead, then e, then H0, with Dn negligible")
    section.figures("tuning-svr", "importance-permutation")
    page.formula(third_points).scores(THIRD_POINTS)

    check = page.section("The simulator against the paper's Table 2")
    check.say("Qc in kN at L = 12 m, e = 220 mm and H0 = 400 kN.")
    check.table(
        ["Deviators", "One term, paper", "Simulated", "Five terms, paper", "Simulated"],
        ([str(Dn), f"{one:.2f}", _load(Dn, 1), f"{five:.2f}", _load(Dn, 5)] for Dn, (one, five) in TABLE_2.items()),
    )
    return page


def _load(deviators: int, terms: int) -> str:
    return f"{buckling.buckling_load(12, 220, deviators, 400, terms=terms).item():.3f}"
