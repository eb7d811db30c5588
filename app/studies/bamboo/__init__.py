"""Bamboo columns: six tree models, SHAP, the paper's separable fit, and a formula below the Euler load."""

from eqsmith.data.simulators import bamboo
from eqsmith.formulas.published.bamboo import PAPER
from eqsmith.studies.page import Page
from eqsmith.studies.workspace import Workspace


def run(work: Workspace) -> Page:
    work.table("simulated_bamboo.csv", bamboo.simulate())
    work.table("simulated_bamboo_independent.csv", bamboo.simulate_independent())
    ours = work.fit("study.toml")
    separable = work.fit("separable.toml")

    page = Page(
        "Bamboo columns under eccentric compression",
        PAPER,
        "**Both tables are simulated**, by a fibre-section model, because the paper's tests are not public. "
        "The paper's formulas were fitted to other data, so their errors here are no verdict on real columns. "
        "Its text gives no accuracy figure to match.",
    )
    page.formula(ours)
    page.scores(ours)
    page.shap(ours, "e first, then fc and Ac, then l, and Ec last")
    page.faults("the paper's XGBoost formula", "bamboo_xgboost", like=ours)
    page.formula(separable)
    page.scores(separable, teachers=False)
    page.faults("this separable fit", separable.formula, like=ours)
    return page
