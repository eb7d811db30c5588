"""All the evidence on one formula."""

from dataclasses import replace

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.applicability import with_applicability
from eqsmith.fitting.folds import other_splits
from eqsmith.fitting.statistics import has_ratios, residuals, score
from eqsmith.formulas.dimensions import is_consistent
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.insight import Origin
from eqsmith.formulas.proofs import prove_required
from eqsmith.formulas.quantities import Interval
from eqsmith.formulas.record import Assessment, Note


def check_options(dataset: Dataset, study: Study) -> tuple[Note, ...]:
    other_splits(dataset, study)
    return ()


def assess(
    formula: Formula,
    origin: Origin,
    dataset: Dataset,
    study: Study,
    held_out: Floats | None,
    independent: Dataset | None = None,
) -> Assessment:
    predicted = formula.evaluate(dataset.columns)
    errors = residuals(dataset.y, predicted if held_out is None else held_out)
    ends = np.quantile(errors[np.isfinite(errors)], [0.05, 0.95])
    relative = has_ratios(dataset.y)
    lower, upper = (np.exp(ends) if relative else ends).tolist()
    interval = Interval(lower, upper, relative, by_study=dataset.by_study)
    formula = replace(with_applicability(formula, dataset), consistent=bool(is_consistent(formula)), interval=interval)
    return Assessment(
        formula=formula,
        origin=origin,
        in_sample=score(dataset.y, predicted),
        held_out=None if held_out is None else score(dataset.y, held_out),
        proofs=prove_required(formula, dataset.constraints),
    )
