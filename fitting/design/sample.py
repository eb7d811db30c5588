"""The tests behind a calibration, and the check of each design value against them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import bdtrc

from eqsmith.data.dataset import Dataset
from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.evidence import DesignValue
from eqsmith.formulas.expression import Expr, Num, Var
from eqsmith.formulas.formula import Columns, Formula, with_features
from eqsmith.formulas.names import distinct
from eqsmith.formulas.quantities import Feature

_SIGNIFICANCE = 0.05
_DEEPEST_CUT = 0.5  # a value that would have to fall further is withheld


@dataclass(frozen=True)
class Sample:
    """Tests with positive predictions, made from their measured inputs."""

    formula: Formula
    columns: Columns
    tests: Floats
    predicted: Floats
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, formula: Formula, dataset: Dataset, predicted: Floats) -> Self:
        usable = predicted > 0
        columns = {variable.name: dataset.columns[variable.name][usable] for variable in formula.used_inputs}
        notes = []
        if not dataset.by_study:
            notes.append("These values rest on an error for the same laboratories only.")
        if not usable.all():
            notes.append(f"Tests left out for want of a positive held-out prediction: {np.sum(~usable):,}.")
        return cls(formula, columns, dataset.y[usable], predicted[usable], tuple(notes))

    def __len__(self) -> int:
        return len(self.tests)

    @property
    def ratios(self) -> Floats:
        return self.tests / self.predicted

    @property
    def inputs(self) -> list[str]:
        return [variable.name for variable in self.formula.used_inputs if not variable.categories]

    def name(self, wanted: str) -> str:
        """A name that the formula does not have."""
        formula = self.formula
        taken = [item.name for item in (formula.target, *formula.inputs, *formula.features)]
        return distinct([wanted], [*taken, *(lookup.name for lookup in formula.lookups)])[0]

    def at_tests(self, expression: Expr, steps: Sequence[Feature] = ()) -> Floats:
        values = with_features(self.formula.values(self.columns), tuple(steps))
        return np.broadcast_to(evaluate(expression, {**values, self.formula.target.name: self.predicted}), len(self))

    def cut(self, factors: Floats | float, allowed: float) -> float:
        """What a factor on the prediction must be multiplied by for the tests to bear it out.

        It is 1 unless significantly more than the allowed share fall below it, and 0 if it is beyond saving.
        """
        margins = np.sort(self.ratios / factors)
        below = int(np.sum(margins < 1))
        if below <= allowed * len(self) or bdtrc(below - 1, len(self), allowed) >= _SIGNIFICANCE:
            return 1.0
        # On average k/(n + 1) of new tests fall below the k-th lowest, whatever their distribution.
        rank = min(max(1, math.floor(allowed * (len(self) + 1))), below)
        cut = math.floor(margins[rank - 1] * 999.99) / 1000
        return cut if cut >= _DEEPEST_CUT else 0.0

    def cut_note(self, label: str, factors: Floats | float, allowed: float, cut: float) -> str:
        found = (
            f"{np.mean(self.ratios < factors):.2%} of the tests fell below the {label}, against {allowed:.2%} allowed"
        )
        return f"{found}, so it is " + (f"multiplied by {cut:g}." if cut else "withheld.")

    def value(
        self, suffix: str, label: str, factor: Expr, allowed: float, steps: Sequence[Feature] = ()
    ) -> DesignValue:
        """A factor on the mean prediction, with the share of tests below it."""
        target = self.formula.target.name
        expression = factor * Var(target)
        below = float(np.mean(self.tests < self.at_tests(expression, steps)))
        name = self.name(f"{target}_{suffix}")
        return DesignValue(name=name, label=label, expression=expression, share_below=below, share_allowed=allowed)


def short(value: float) -> Num:
    """A number that is not negative, to six digits."""
    return Num(float(f"{value:.6g}"))
