"""Code and published formulas beside ours, on the same rows."""

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.statistics import score
from eqsmith.formulas.record import Comparison


def compare(dataset: Dataset, study: Study) -> tuple[Comparison, ...]:
    from eqsmith.data.prepare import typed_formula

    named = [(entry.partition("=")[0], typed_formula(entry.partition("=")[2], dataset)) for entry in study.compare]
    return tuple(Comparison(name, f, score(dataset.y, f.evaluate(dataset.columns))) for name, f in named)
