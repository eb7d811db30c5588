"""Permutation importance: how much worse the teacher does when one column is shuffled."""

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.fitting.sampling import sample_rows
from eqsmith.fitting.teachers import Teacher
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.insight import Importance

_REPEATS = 10
_MAX_ROWS = 1000
_MAX_PREDICTIONS = 200_000


def permutation_importance(dataset: Dataset, teacher: Teacher, seed: int) -> Importance:
    most = min(_MAX_ROWS, _MAX_PREDICTIONS // (_REPEATS * max(1, len(teacher.names))))
    sample = sample_rows(dataset, most, seed)
    wanted = teacher.additive(sample.y)
    columns = {name: np.tile(sample.columns[name], _REPEATS) for name in teacher.names}
    random = np.random.default_rng(seed)

    def rmse(levels: Floats) -> Floats:
        # A shuffle can make an impossible member, which has no prediction to count.
        misses = np.ma.masked_invalid(levels.reshape(-1, len(sample)) - wanted)
        return np.sqrt((misses**2).mean(axis=1).filled(0.0))

    before = rmse(teacher.level(sample.columns))
    rises = {}
    for name, column in columns.items():
        shuffled = random.permuted(column.reshape(_REPEATS, -1), axis=1).ravel()
        rises[name] = rmse(teacher.level(columns | {name: shuffled})) - before
    quantity = f"ln {dataset.target.name}" if teacher.relative else dataset.target.name
    return Importance(
        "permutation",
        {name: float(rise.mean()) for name, rise in rises.items()},
        {name: float(rise.std(ddof=1)) for name, rise in rises.items()},
        f"Rise in the in-sample RMSE of {quantity}",
    )
