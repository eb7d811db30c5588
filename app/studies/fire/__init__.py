"""Concrete beams in fire: GEP, three boosted models, and formulas that stay positive and fall with time."""

from eqsmith.data.simulators import fire
from eqsmith.export.formats import share
from eqsmith.formulas.published.fire import PAPER
from eqsmith.studies.page import Page
from eqsmith.studies.workspace import Workspace

# The paper's RMSE in kN.m, on a random 20% of its rows.
REPORTED = {"xgboost": "RMSE 2.75", "adaboost": "RMSE 5.34", "lightgbm": "RMSE 12.40", "Eq. 9": "RMSE 2.93"}


def run(work: Workspace) -> Page:
    for mode in ("steady", "transient"):
        table = fire.simulate(mode)
        table.insert(0, "section", [f"simulated section {row // len(fire.TIMES) + 1}" for row in table.index])
        work.table(f"simulated_fire_{mode}.csv", table)
    steady = work.fit("steady.toml", full="full.toml")
    gep = work.fit("gep.toml")
    transient = work.fit("transient.toml")

    page = Page(
        "Moment capacity of reinforced concrete beams in fire",
        PAPER,
        "The paper's 280 rows are calculated too, and are not public. Steady heat flow resembles them; transient "
        "heat flow shows how far they are from a beam that takes time to warm. Here a study is one section, so "
        "every held-out error is for sections that the fit never saw.",
        simulated="Both tables are simulated. Nothing here describes real beams.",
    )
    section = page.formula(steady)
    section.scores(REPORTED)
    section.faults("the paper's Eq. 9", "fire_gep")
    section.shap("t and Ast lead, d and bw follow, deff and fc trail")
    section.figures("radar", "taylor")

    section = page.formula(gep)
    section.scores(teachers=False)
    genes = gep.result.record.shown.origin.genes
    section.say("Each gene's share of the mean absolute output; the paper's two have 5.8% and 94.2%:")
    section.bullets(f"{share(gene.share, 1)}: {gene.expression}" for gene in genes)
    section.figures("gene-1", "gene-2")

    page.formula(transient).scores()
    return page
