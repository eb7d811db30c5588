"""Explanations of the tests, the teacher and the formula, as data for the figures."""

from dataclasses import replace

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.explanations.audit import audit
from eqsmith.fitting.explanations.correlations import correlations
from eqsmith.fitting.explanations.permutation import permutation_importance
from eqsmith.fitting.explanations.responses import surface, sweeps
from eqsmith.fitting.explanations.shapley import with_shap
from eqsmith.fitting.sampling import sample_rows
from eqsmith.fitting.teachers import Teacher
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.insight import Explanations, Importance

_MAX_ROWS = 20_000


def explain(
    dataset: Dataset, formula: Formula, teacher: Teacher, study: Study
) -> tuple[Explanations, dict[str, Floats]]:
    """The explanations, and the SHAP values of the rows. Without `study.explain`, only the cheap ones."""
    sample = sample_rows(dataset, _MAX_ROWS, study.seed)
    own = teacher.importances
    found = replace(
        correlations(sample),
        importances=(Importance("built-in", own, measure="Share, for the strength index"),) if own else (),
        sweeps=sweeps(dataset, formula, teacher, study),
        surface=surface(dataset, formula, teacher, study) if study.explain or study.surface else None,
        audit=audit(sample, formula, teacher, study.seed),
    )
    if not study.explain:
        return found, {}
    found = replace(found, importances=(permutation_importance(sample, teacher, study.seed), *found.importances))
    return with_shap(found, dataset, teacher, study.seed)
