"""Bamboo columns: six tree models, SHAP, the paper's separable fit, and a formula below the Euler load."""

from eqsmith.data.simulators import bamboo
from eqsmith.formulas.published.bamboo import PAPER
from eqsmith.studies.page import Page
from eqsmith.studies.workspace import Workspace

SHAP_ORDER = "e first, then fc and Ac, then l, and Ec last"
CONSTANTS = {"a1": ("-0.297", "-0.605"), "a2": ("1.177", "1.573"), "a3": ("0.511", "0.529")}


def run(work: Workspace) -> Page:
    work.table("simulated_bamboo.csv", bamboo.simulate())
    work.table("simulated_bamboo_independent.csv", bamboo.simulate_independent())
    ours = work.fit("study.toml")
    separable = work.fit("separable.toml")

    page = Page(
        "Bamboo columns under eccentric compression",
        PAPER,
        "The paper's tests are not public, and its text gives no accuracy figure to match. Its formulas were fitted "
        "to those tests, so their errors here are no verdict on real columns.",
        simulated="Both tables are simulated, by a fibre-section model. Nothing here describes real columns.",
    )
    section = page.formula(ours)
    section.scores()
    section.faults("the paper's XGBoost formula", "bamboo_xgboost")
    section.shap(SHAP_ORDER)
    section.figures("shap-beeswarm", "response-surface")

    section = page.formula(separable)
    section.scores()
    ours_by_name = {constant.name: constant.value for constant in section.record.shown.origin.constants}
    section.table(
        ["Constant of the eccentricity factor", "This fit", "Paper, from forest", "Paper, from XGBoost"],
        ([name, str(ours_by_name[name]), *papers] for name, papers in CONSTANTS.items()),
    )
    section.faults("this separable fit", separable.result.formula, requirements=ours)
    section.shap(SHAP_ORDER)
    return page
