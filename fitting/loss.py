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

# The loss of residuals that are only the rounding of a table's last digits: nothing is gained below it.
EXACT = 1e-12
# A residual of this size is where the loss turns from squared to absolute.
_BEND = 0.1
# The variance of a study's offset over that of a test within it.
_OFFSET_VARIANCE = 0.15
# What remains alike within a study once its offset is forgiven, as a correlation.
_LIKENESS = 0.03
# The price of one unit of size, times the number of independent tests. Akaike's price of a constant is 2.
_PRICE = 2.2
# A large study varies its members, so each of its tests is still worth this much of an independent one.
_LEAST_WORTH = 0.25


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
        weights = 1 / (1 + _LIKENESS * (counts[studies] - 1))
        # Generalised least squares with a random effect for each study.
        forgiven = (1 - 1 / np.sqrt(1 + _OFFSET_VARIANCE * counts)) / counts
        has_series = 1 < len(counts) <= len(studies) / 3
        independent = np.sum(counts / (1 + _OFFSET_VARIANCE * (counts - 1)))
        return cls(
            weights=weights / weights.mean(),
            studies=studies,
            forgiven=forgiven if has_series else np.zeros(0),
            # Residuals of a signed target are in units of its spread, where large ones are not outliers.
            bend=_BEND if dataset.constraints.positive else 10 * _BEND,
            size_price=_PRICE / max(float(independent), _LEAST_WORTH * len(studies)),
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


def steepness(exponent: float) -> float:
    """Steep powers fit a few tests at the edge of the table, and run away just beyond it."""
    return max(abs(exponent) - 1.5, 0.0)


def intricacy(constants: int, caps_and_waves: int, minus_signs: int, steep: float, loss: float) -> float:
    """The freedom to fit noise that a formula's size does not show, in units of size."""
    # Tests with little scatter do establish a steep power, such as the L^4 of a deflection.
    return constants + 1.5 * caps_and_waves + 2 * minus_signs + 5 * steep * min(loss / _BEND**2, 1.0)
