"""The loss that constants and formulas are judged by."""

import numpy as np

from eqsmith.data.dataset import Ints
from eqsmith.formulas.evaluator import Floats

K = dict(icc=0.03, penalty=2.0, se=0.0, mix=0.5, teach=0.5, share=0.4, work=4e6, keep=2)
BEND = 0.1
_BLOCKS = 24


def blocks_of(groups: Ints) -> tuple[Ints, Ints]:
    """An order of the rows, and where each block of whole studies starts in it. Blocks are of like size."""
    _, first, codes, counts = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    ranks = np.empty(len(counts), np.int64)
    ranks[np.lexsort((first, -counts))] = np.arange(len(counts))
    turn, place = np.divmod(ranks, _BLOCKS)
    blocks = np.where(turn % 2, _BLOCKS - 1 - place, place)[codes]
    return np.argsort(blocks, kind="stable"), np.concatenate([[0], np.cumsum(np.bincount(blocks))])


def bend_for(relative: bool) -> float:
    """Residuals of a signed target are in units of its spread, where large ones are not outliers."""
    return BEND if relative else 10 * BEND


def row_losses(residuals: Floats, bend: float) -> Floats:
    """Squared for small residuals and absolute for large ones, so that a few odd tests cannot rule."""
    return 2 * residuals**2 / (1 + np.sqrt(1 + (residuals / bend) ** 2))


def robust_weights(residuals: Floats, bend: float) -> Floats:
    """The weights under which a least-squares step lowers that loss."""
    return 1 / np.sqrt(1 + (residuals / bend) ** 2)


def study_weights(groups: Ints) -> Floats:
    """Tests of one study share its errors, so each counts for less in a large study."""
    _, codes, counts = np.unique(groups, return_inverse=True, return_counts=True)
    weights = 1 / (1 + K["icc"] * (counts[codes] - 1))
    return weights / weights.mean()
