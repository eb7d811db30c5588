"""The distillation set: the tests, and as many points near them that the teacher labels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from eqsmith.data.dataset import Dataset, Ints
from eqsmith.fitting.loss import K, Loss
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.formula import Columns, with_features

K.update(moved=0.25, far=0.5, copies=1)


class DistillationSet(NamedTuple):
    columns: dict[str, Floats]
    y: Floats
    weights: Floats


def distillation_set(
    dataset: Dataset, teacher: Callable[[Columns], Floats], weight: float, seed: int
) -> DistillationSet:
    tests = np.arange(len(dataset))
    numeric = {name: column for name, column in dataset.columns.items() if column.dtype.kind == "f"}
    weights = Loss.of(dataset).weights
    if not weight:
        return DistillationSet(numeric, dataset.y, weights)
    sources = np.tile(tests, K["copies"])
    points = _nearby(dataset, sources, np.random.default_rng(seed))
    labels = teacher(points)
    usable = labels > 0 if dataset.constraints.positive else np.isfinite(labels)
    for feature in dataset.features:
        usable &= (points[feature.name] >= feature.low) & (points[feature.name] <= feature.high)
    return DistillationSet(
        {name: np.append(column, points[name][usable]) for name, column in numeric.items()},
        np.append(dataset.y, labels[usable]),
        np.append(weights, weight / K["copies"] * weights[sources[usable]]),
    )


def _nearby(dataset: Dataset, sources: Ints, rng: np.random.Generator) -> dict[str, Floats]:
    """Each row with some of its inputs moved toward another row's, in logarithms where they are positive."""
    partners = rng.integers(len(dataset), size=len(sources))
    points = {}
    for variable in dataset.inputs:
        if not variable.categories:
            column = dataset.columns[variable.name]
            own, other = column[sources], column[partners]
            way = K["far"] * (rng.random(len(sources)) < K["moved"])
            points[variable.name] = own * (other / own) ** way if column.min() > 0 else own + way * (other - own)
    return with_features(points, dataset.features)
