"""Concrete-filled steel tube stub columns: a formula for each shape, beside the paper's and the codes'."""

from eqsmith.data import downloads
from eqsmith.export.formats import percent
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.published.cfst import PAPER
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
    fits = {shape: work.fit(f"{shape}.toml", full="full.toml") for shape in DOWNLOADS}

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
        ["Shape", "Paper", "Size", "In-sample", "Ours", "Size", "In-sample", "Unseen studies"],
        (row for shape, fit in fits.items() for row in _beside_equation(shape, fit.result)),
    )
    summary.say("`eqsmith export formula.json --pick SIZE` writes the files of a formula that the run did not choose.")
    for shape, fit in fits.items():
        section = page.formula(fit)
        section.scores(REPORTED[shape])
        section.say(_strength_index(fit.result))
        section.figures("intervals-gaussian-process", "shap-beeswarm")
    return page


def _beside_equation(shape: str, result: Result) -> list[list[str]]:
    """The chosen formula and, if it is another, the closest fit within the size of the paper's equation."""
    record, study = result.record, result.study
    assert study
    equation = record.comparisons[0]
    paper = [shape, equation.name, str(study.max_size), percent(equation.statistics.mape, 2)]
    rows = {}
    for entry in record.front:
        assert entry.in_sample and entry.held_out
        errors = [percent(score.mape, 2) for score in (entry.in_sample, entry.held_out)]
        rows[entry.formula.size] = (entry.in_sample.mape or 0, [str(entry.formula.size), *errors])
    sizes = {min(rows, key=lambda size: rows[size][0]): "closest fit", record.size: "chosen"}
    return [[*paper, label, *rows[size][1]] for size, label in reversed(sizes.items())]


def _strength_index(result: Result) -> str:
    from scipy.stats import skew

    tests, teaching = result.tests, result.record.teaching
    assert tests and teaching and teaching.reference
    index = tests.y / evaluate(teaching.reference, result.formula.values(tests.columns))
    return (
        f"The strength index, Pu over the plastic resistance, runs from {index.min():.2f} to {index.max():.2f}. "
        f"Its skewness is {skew(index):.2f}, against {skew(tests.y):.2f} for Pu itself."
    )
