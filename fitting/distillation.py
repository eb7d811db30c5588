"""The distillation set: the tests, and as many points near them that the teacher labels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.fitting.loss import Loss
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.formula import Columns, with_features

_WEIGHT = 0.3
# Where a formula already misses by under about 3%, the steps of a teacher's trees would only blur it.
_CLEAN_LOSS = 0.03**2
# This share of a row's inputs moves this part of the way to another row's.
_MOVED, _WAY = 0.25, 0.5


class DistillationSet(NamedTuple):
    columns: dict[str, Floats]
    y: Floats
    weights: Floats


def teacher_weight(untaught_loss: float) -> float:
    """The weight of a teacher's point beside a test, given the least loss reached without a teacher."""
    return _WEIGHT if untaught_loss > _CLEAN_LOSS else 0.0


def distillation_set(
    dataset: Dataset, teacher: Callable[[Columns], Floats], weight: float, seed: int
) -> DistillationSet:
    numeric = {name: column for name, column in dataset.columns.items() if column.dtype.kind == "f"}
    weights = Loss.of(dataset).weights
    if not weight:
        return DistillationSet(numeric, dataset.y, weights)
    points = _nearby(dataset, np.random.default_rng(seed))
    labels = teacher(points)
    usable = labels > 0 if dataset.constraints.positive else np.isfinite(labels)
    usable &= dataset.has_features_in_range(points)
    return DistillationSet(
        {name: np.append(column, points[name][usable]) for name, column in numeric.items()},
        np.append(dataset.y, labels[usable]),
        np.append(weights, weight * weights[usable]),
    )


def _nearby(dataset: Dataset, rng: np.random.Generator) -> dict[str, Floats]:
    """Each row with some of its inputs moved toward another row's, in logarithms where they are positive."""
    partners = rng.integers(len(dataset), size=len(dataset))
    points = {}
    for variable in dataset.inputs:
        if not variable.categories:
            own = dataset.columns[variable.name]
            other, way = own[partners], _WAY * (rng.random(len(own)) < _MOVED)
            points[variable.name] = own * (other / own) ** way if own.min() > 0 else own + way * (other - own)
    return with_features(points, dataset.features)
