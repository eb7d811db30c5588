"""The loss that constants and formulas are judged by.

Tests of one study share its materials, rig and habits, so they are not independent. The loss
therefore counts a large study for less than its tests, and forgives part of each study's common
offset: what is left is what a formula can carry to a new laboratory.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from eqsmith.data.dataset import Dataset, Ints
from eqsmith.formulas.evaluator import Floats

K = dict(teach=0.0, share=0.4, work=1e6, keep=2, price=2.2, gls=0.15, icc=0.03)
# The loss of residuals that are only rounding error.
EXACT = 1e-17
# A residual of this size is where the loss turns from squared to absolute.
_BEND = 0.1


@dataclass(frozen=True)
class Loss:
    weights: Floats  # by row
    studies: Ints  # by row, numbered from 0
    forgiven: Floats  # by study: the share of its summed residuals that is taken off each; empty for none
    bend: float
    size_price: float  # by how much one more operand or operator must lower ln(loss)

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        _, studies, counts = np.unique(dataset.groups, return_inverse=True, return_counts=True)
        weights = 1 / (1 + K["icc"] * (counts[studies] - 1))
        # Generalised least squares with a random effect for each study.
        forgiven = (1 - 1 / np.sqrt(1 + K["gls"] * counts)) / counts
        has_series = 1 < len(counts) <= len(studies) / 3
        independent_tests = np.sum(counts / (1 + 0.15 * (counts - 1))) if len(counts) > 1 else len(studies)
        return cls(
            weights=weights / weights.mean(),
            studies=studies,
            forgiven=forgiven if has_series else np.zeros(0),
            # Residuals of a signed target are in units of its spread, where large ones are not outliers.
            bend=_BEND if dataset.constraints.positive else 10 * _BEND,
            size_price=K["price"] / float(independent_tests),
        )

    def discounted(self, lines: Floats) -> Floats:
        """Lines of residuals, each less the forgiven part of every study's offset."""
        if not len(self.forgiven):
            return lines
        offsets = np.array([np.bincount(self.studies, line) for line in lines]) * self.forgiven
        return lines - offsets[:, self.studies]

    def total(self, residuals: Floats) -> float:
        """Squared for small residuals and absolute for large ones, so that a few odd tests cannot rule."""
        return float(np.mean(self.weights * 2 * residuals**2 / (1 + np.sqrt(1 + (residuals / self.bend) ** 2))))

    def roots(self, residuals: Floats) -> Floats:
        """Square roots of the weights under which a least-squares step lowers that total."""
        return np.sqrt(self.weights / np.sqrt(1 + (residuals / self.bend) ** 2))


def intricacy(constants: int, caps: int, waves: int) -> float:
    """The freedom to fit noise that a formula's size does not show, in units of size."""
    return constants + 1.5 * (caps + waves)
