"""The tests that have SHAP values, with the inputs ranked by their mean effect."""

import numpy as np
from matplotlib.axes import Axes

from eqsmith.data.dataset import Ints
from eqsmith.data.scored import ScoredTests, spaced
from eqsmith.export.account import MAX_SHOWN_TESTS
from eqsmith.export.figures import marks
from eqsmith.export.figures.view import Labels, Sample
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.insight import Explanations
from eqsmith.formulas.record import Record


def explained_rows(tests: ScoredTests) -> Ints:
    if not tests.shap:
        return np.empty(0, dtype=np.int64)
    positions = np.flatnonzero(np.logical_and.reduce([np.isfinite(values) for values in tests.shap.values()]))
    return positions[spaced(len(positions), MAX_SHOWN_TESTS)]


class Explained:
    def __init__(self, record: Record, explanations: Explanations, sample: Sample, heading: str) -> None:
        self.explanations, self.sample, self.heading = explanations, sample, heading
        self.labels = Labels(record.formula)
        by_name = {name: values[sample.positions] for name, values in sample.tests.shap.items()}
        self.names = sorted(by_name, key=lambda name: -np.abs(by_name[name]).mean())
        self.values = np.array([by_name[name] for name in self.names])  # a row for each name
        self.inputs = sample.values
        self.logarithmic = explanations.shap_logarithmic
        target = self.labels.target
        self.axis = (
            f"SHAP value, on {'ln ' + self.labels.symbol(target) if self.logarithmic else self.labels.axis(target)}"
        )
        self.prediction_axis = f"Teacher's prediction of {self.labels.axis(target)}"

    def gathered(self, most: int) -> tuple[list[str], Floats]:
        """The labels and values of at most this many rows, the last of which sums any others."""
        symbols = list(map(self.labels.symbol, self.names))
        if len(symbols) <= most:
            return symbols, self.values
        others = self.values[most - 1 :]
        return [*symbols[: most - 1], f"{len(others)} others"], np.vstack([self.values[: most - 1], others.sum(axis=0)])

    def in_unit(self, sums: Floats) -> Floats:
        """The prediction that a sum of SHAP values leads to."""
        total = (self.explanations.shap_base or 0.0) + sums
        return np.exp(total) if self.logarithmic else total

    def scale(self, axes: Axes, predictions: Floats, margin: float = 0.04) -> None:
        """A horizontal axis of predictions on which equal SHAP values are equally long."""
        ends = np.array([predictions.min(), predictions.max()])
        ends = np.log(ends) if self.logarithmic else ends
        room = margin * np.ptp(ends) or 0.1
        low, high = ends + np.array([-room, room])
        if self.logarithmic:
            marks.logarithmic(axes.xaxis, np.exp(low), np.exp(high), 5)
        else:
            axes.set_xlim(low, high)
