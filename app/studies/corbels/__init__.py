"""Corbels: dimensionless features, five baselines and two kinds of validation; then the same on deep beams."""

import pandas as pd

from eqsmith.data import downloads
from eqsmith.data.simulators import corbels
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.published.corbels import PAPER
from eqsmith.studies.page import FitSection, Page
from eqsmith.studies.workspace import Workspace

# The paper's MAPE on its 515 tests; that of XGBoost is on a random 15% of them.
_MAPE = {"xgboost": 15, "ACI 318": 54, "Solanki-Sabnis": 37, "Hagberg": 38, "Foster": 48, "Russo": 42}


def run(work: Workspace) -> Page:
    work.table("simulated_corbels.csv", corbels.simulate())
    simulated = work.fit("simulated.toml", full="full.toml")

    page = Page(
        "Shear capacity of reinforced concrete corbels",
        PAPER,
        "The paper's tests are not public: its method can be repeated, but not its scores. Each invented laboratory "
        "has a bias of its own, which a random split lets a model learn.",
        simulated="The corbels are simulated. They say nothing about real corbels or the merit of the baselines.",
    )
    section = page.formula(simulated)
    section.scores({name: f"MAPE {mape}%" for name, mape in _MAPE.items()})
    section.shap("main steel, a/d, stirrups, horizontal load, b*d, fc")
    _audit(section)

    try:
        work.table("deep_beams.csv", _as_corbels(downloads.deep_beam_table()))
    except InputError as error:
        work.omissions.append(f"Only the simulated corbels were run, not the real deep beams. {error}")
        return page
    section = page.formula(work.fit("deep-beams.toml", full="full.toml"))
    section.say(
        "These are real tests, compiled by K. Megahed (doi:10.1038/s41598-024-64386-w). The baselines are for",
        "corbels: they ignore vertical stirrups, and many of these beams are longer than they allow.",
    )
    section.scores()
    _audit(section)
    return page


def _as_corbels(beams: pd.DataFrame) -> pd.DataFrame:
    """A deep beam's shear span is a corbel upside down, loaded by the reaction of its support."""
    area = beams["b [mm]"] * beams["d [mm]"]
    steel = {"As [mm2]": (beams["rho_l [-]"] * area).round(3), "Ah [mm2]": (beams["rho_h [-]"] * area).round(3)}
    kept = beams.drop(columns=["rho_l [-]", "rho_h [-]", "w_top [mm]"]).rename(columns={"w_bot [mm]": "w [mm]"})
    return kept.assign(**steel, **{"N [kN]": 0})


def _audit(section: FitSection) -> None:
    assert section.record.explanations
    audit = [item for item in section.record.explanations.audit if item.declared]
    section.table(
        ["Input", "Mechanics", "XGBoost", "This formula"],
        ([item.input, str(item.declared), item.teacher, item.formula] for item in audit),
    )
    region = section.record.formula.regions[0]
    section.say(
        f"Applicability: 95% of the tests lie within a Mahalanobis distance of {region.sparse:.2f}, the paper's",
        f"criterion, and all within {region.limit:.2f}. The report's calculator and the workbook check both.",
    )
    section.figures("shap-beeswarm", "fold-box-plots")
