"""Concrete-filled steel tube stub columns: a formula for each shape, beside the paper's and the codes'."""

from eqsmith.data import downloads
from eqsmith.export.formats import percent
from eqsmith.formulas.published.cfst import PAPER
from eqsmith.formulas.record import Record
from eqsmith.result import Result
from eqsmith.studies.page import Page
from eqsmith.studies.workspace import Workspace

DOWNLOADS = {
    "circular": downloads.CIRCULAR_CFST,
    "rectangular": downloads.RECTANGULAR_CFST,
    "double-skin": downloads.DOUBLE_SKIN_CFST,
}
# The paper's shares within 10% of the test, and its best MAPE on a random 20% of the rows.
REPORTED = {
    "circular": {"Eq. 8, author's": "83%", "EC4": "75%", "AISC 360": "7%", "catboost": "MAPE 1.394%"},
    "rectangular": {"Eq. 9, author's": "85%", "EC4": "73%", "AISC 360": "42%", "gaussian-process": "MAPE 1.518%"},
    "double-skin": {"Eq. 10, author's": "83%", "EC4": "68%", "AISC 360": "17%", "xgboost": "MAPE 2.135%"},
}


def run(work: Workspace) -> Page:
    for shape, download in DOWNLOADS.items():
        work.table(f"cfst_{shape.replace('-', '_')}.csv", downloads.cfst_table(download))
    fits = {shape: work.fit(f"{shape}.toml", full="full.toml", pick=_past_the_paper) for shape in DOWNLOADS}

    page = Page(
        "Axial capacity of concrete-filled steel tube stub columns",
        PAPER,
        "The rows were compiled by K. Megahed and co-authors, and all are kept, as in the paper. Of the circular "
        "ones, 21 are finite-element results, and one series of 36 is listed twice. The files name no studies: "
        "the series that form the folds are model-labelled.",
        "The paper's equations were fitted to all rows, so they have an in-sample error only. "
        "Its models were scored on a random split, which puts one series on both sides; here whole series are "
        "held out, which is harder. A bare percentage from the paper is its share of tests within 10%.",
    )
    summary = page.section("MAPE beside the paper's equations")
    summary.table(
        ["Shape, equation", "Its size", "Its in-sample", "Our size", "Our in-sample", "Ours on unseen studies"],
        (_beside_equation(shape, fit.result) for shape, fit in fits.items()),
    )
    summary.say(
        "Ours is the formula that the run chose or, if that one does not beat the printed equation",
        "in-sample, the smallest of its front that does. A closer fit need not do better on unseen studies.",
    )
    summary.bullets(_choice(shape, fit.result.record) for shape, fit in fits.items())
    for shape, fit in fits.items():
        section = page.formula(fit)
        section.scores(REPORTED[shape])
        section.say(_strength_index(fit.result))
        section.figures("intervals-gaussian-process", "shap-beeswarm")
    return page


def _past_the_paper(record: Record) -> int:
    """The run chooses for unseen studies, so it may stop short of the in-sample error of the paper's equation."""
    paper = record.comparisons[0].statistics.mape or 0
    better = [entry.formula.size for entry in record.front if entry.in_sample and (entry.in_sample.mape or 0) < paper]
    return record.size if record.size in better else min(better, default=record.size)


def _beside_equation(shape: str, result: Result) -> list[str]:
    ours, equation, study = result.record.shown, result.record.comparisons[0], result.study
    assert study and ours.in_sample and ours.held_out
    paper, fitted, unseen = (percent(score.mape, 2) for score in (equation.statistics, ours.in_sample, ours.held_out))
    return [
        f"{shape.capitalize()}, {equation.name}",
        str(study.max_size),
        paper,
        str(ours.formula.size),
        fitted,
        unseen,
    ]


def _choice(shape: str, record: Record) -> str:
    chosen = record.pick(record.recommended).shown
    assert chosen.in_sample and chosen.held_out
    fitted, unseen = (percent(score.mape, 2) for score in (chosen.in_sample, chosen.held_out))
    errors = f"{fitted} in-sample and {unseen} on unseen studies"
    return f"{shape.capitalize()}: the run chose size {record.recommended}, with {errors}."


def _strength_index(result: Result) -> str:
    from scipy.stats import skew

    tests = result.tests
    assert tests
    x = result.formula.values(tests.columns)
    index = 1000 * tests.y / (x["As"] * x["fy"] + x.get("Asi", 0) * x.get("fyi", 0) + x["Ac"] * x["fc"])
    return (
        f"The strength index, Pu over the plastic resistance, runs from {index.min():.2f} to {index.max():.2f}. "
        f"Its skewness is {skew(index):.2f}, against {skew(tests.y):.2f} for Pu itself."
    )
