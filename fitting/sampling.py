"""A seeded sample of the rows, for work whose cost must not grow with the table."""

import numpy as np

from eqsmith.data.dataset import Dataset, Ints


def sample_positions(rows: int, most: int, seed: int) -> Ints:
    """At most `most` positions, in order."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))


def sample_rows(dataset: Dataset, most: int, seed: int) -> Dataset:
    return dataset if len(dataset) <= most else dataset.take(sample_positions(len(dataset), most, seed))
