"""Invented members for probing a teacher: a typical one, with one or two inputs varied."""

from collections.abc import Mapping

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.sampling import sample_positions
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.formula import with_features

_MEDIAN_ROWS = 20_000
# An input whose range is wider than this factor is stepped in logarithms.
_WIDE = 20


def numeric_inputs(dataset: Dataset) -> list[str]:
    return [variable.name for variable in dataset.inputs if not variable.categories]


def varying_inputs(dataset: Dataset) -> list[str]:
    return [name for name in numeric_inputs(dataset) if np.ptp(dataset.columns[name]) > 0]


def typical_member(dataset: Dataset, study: Study) -> dict[str, float]:
    """Each numeric input where the study holds it, or at its median."""
    rows = sample_positions(len(dataset), _MEDIAN_ROWS, 0)
    return {name: float(np.median(dataset.columns[name][rows])) for name in numeric_inputs(dataset)} | study.hold


def steps(name: str, count: int, dataset: Dataset, study: Study) -> Floats:
    """Rising values of an input, over the study's span for it or else its tested range."""
    low, high = study.span.get(name) or (dataset.columns[name].min(), dataset.columns[name].max())
    return np.geomspace(low, high, count) if 0 < _WIDE * low < high else np.linspace(low, high, count)


def members(dataset: Dataset, inputs: Mapping[str, Floats | float]) -> dict[str, Floats]:
    """The inputs broadcast to flat columns, with their features."""
    flat = (array.ravel() for array in np.broadcast_arrays(*inputs.values()))
    return with_features(dict(zip(inputs, flat, strict=True)), dataset.features)


def check_members(dataset: Dataset, study: Study) -> None:
    known = numeric_inputs(dataset)
    for option, names in (("surface", study.surface), ("hold", study.hold), ("span", study.span)):
        if unknown := [name for name in names if name not in known]:
            raise InputError(f"'{unknown[0]}' in {option} is not a numeric input. Those are: {', '.join(known)}.")
    if study.surface and not len(study.surface) == len(set(study.surface)) == 2:
        raise InputError("A surface needs two different inputs, as in --surface e,L.")
    for name, value in study.hold.items():
        if not np.isfinite(value):
            raise InputError(f"'{name}' cannot be held at {value}.")
    for name, (low, high) in study.span.items():
        if not -np.inf < low < high < np.inf:
            raise InputError(f"The span of '{name}' must be two finite numbers, the smaller first.")
