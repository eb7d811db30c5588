"""The rows of a run with their held-out predictions: what `tests.csv` holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eqsmith.data.dataset import Ints
from eqsmith.formulas.evaluator import Floats


@dataclass(frozen=True, kw_only=True)
class ScoredTests:
    """All data of single tests is here and none in the record, so `--no-data` only omits this."""

    columns: Mapping[str, NDArray[Any]]  # the inputs by name
    y: Floats
    rows: Ints  # as the source spreadsheet numbers them
    studies: NDArray[Any] | None = None
    folds: Ints | None = None  # from 1; none for a typed formula
    held_out: Mapping[int, Floats] = field(default_factory=dict)  # for each size of the front
    teachers: Mapping[str, Floats] = field(default_factory=dict)  # held-out predictions by teacher
    shap: Mapping[str, Floats] = field(default_factory=dict)  # by input; NaN in rows not explained


def has_ratios(y: Floats) -> bool:
    """Whether test/predicted means anything: not for a target that reaches or crosses zero."""
    return bool((y > 0).all() or (y < 0).all())


def spaced(total: int, most: int) -> Ints:
    """The positions of at most `most` rows, evenly spaced."""
    return np.linspace(0, total - 1, min(total, most)).round().astype(np.int64)
