"""Explanations of the tests, the teacher and the formula, as data for the figures."""

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.explanations.correlations import correlations
from eqsmith.fitting.teachers import Teacher
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.insight import Explanations


def explain(
    dataset: Dataset, formula: Formula, teacher: Teacher, study: Study
) -> tuple[Explanations, dict[str, Floats]]:
    return correlations(dataset), {}
