"""Which rows are held out together."""

import heapq

import numpy as np

from eqsmith.data.dataset import Dataset, Ints
from eqsmith.data.grouping import codes_of
from eqsmith.data.study import Study
from eqsmith.formulas.errors import InputError

FOLDS = 5
RANDOM_FOLDS = "Random folds"


def main_folds(dataset: Dataset, seed: int) -> Ints:
    """The fold of each row, from 1. Groups stay whole, and the folds are of about equal size."""
    return _deal(dataset.groups, np.random.default_rng(seed))


def other_splits(dataset: Dataset, study: Study) -> dict[str, list[Ints]]:
    """The test positions of each further split that was asked for, by label."""
    if not study.split:
        return {}
    # No split separates rows with identical inputs.
    specimens = codes_of([dataset.columns[variable.name] for variable in dataset.inputs], len(dataset))
    sizes = f"{study.repeats} x {study.test_share:.0%} held out"
    splits = {}
    for kind in study.split:
        random = np.random.default_rng(study.seed)
        if kind == "random":
            splits[RANDOM_FOLDS] = _positions(_deal(specimens, random))
        elif kind == "leave-one-study-out":
            if not dataset.by_study:
                raise InputError("Leave-one-study-out needs five or more studies. Name their column with --group.")
            splits["Leave one study out"] = _positions(dataset.groups)
        else:
            strata = dataset.y if kind == "stratified" else np.zeros(len(dataset))
            label = f"{'Stratified' if kind == 'stratified' else 'Repeated'} random splits ({sizes})"
            splits[label] = [_draw(specimens, strata, study.test_share, random) for _ in range(study.repeats)]
    return splits


def _deal(groups: Ints, random: np.random.Generator) -> Ints:
    """Each group goes to the smallest fold so far, in a random order that favours the large ones."""
    _, codes, counts = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.argsort(-counts * random.uniform(0.25, 1, len(counts)), kind="stable")
    loads = [(0, fold) for fold in range(1, FOLDS + 1)]
    folds = np.empty(len(counts), dtype=np.int64)
    for group, count in zip(order.tolist(), counts[order].tolist(), strict=True):
        load, fold = loads[0]
        heapq.heapreplace(loads, (load + count, fold))
        folds[group] = fold
    return folds[codes]


def _positions(labels: Ints) -> list[Ints]:
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def _draw(specimens: Ints, strata: np.ndarray, share: float, random: np.random.Generator) -> Ints:
    """One specimen from each of equal slices, in order of `strata` and at random where that ties."""
    level = np.bincount(specimens, strata) / np.bincount(specimens)
    order = np.lexsort((random.random(len(level)), level))
    edges = np.linspace(0, len(order), max(1, round(share * len(order))) + 1).astype(np.int64)
    return np.flatnonzero(np.isin(specimens, order[random.integers(edges[:-1], edges[1:])]))
