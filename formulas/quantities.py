"""The named things that a formula is made of, and the checks that say where it applies."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.expression import Expr, Sum, Var, as_expr, call

# A tested member must stay in range after a change of units or a spreadsheet's 15 digits.
RANGE_SLACK = 1e-9


@dataclass(frozen=True, kw_only=True)
class Quantity:
    """A name with its unit and tested range."""

    name: str
    unit: str = ""  # "" where none is stated, "-" for a pure number
    low: float | None = None
    high: float | None = None
    symbol: str = ""  # a plain name such as "f_c" to typeset in place of `name`
    description: str = ""


@dataclass(frozen=True, kw_only=True)
class Variable(Quantity):
    """An input or the target: a column of the table."""

    header: str = ""
    categories: tuple[str, ...] = ()  # of a text input, which has no range


@dataclass(frozen=True, kw_only=True)
class Feature(Quantity):
    """A value computed from inputs and earlier features. Unit factors are in the expression."""

    expression: Expr


@dataclass(frozen=True)
class Lookup:
    """One coefficient for each category of a text input. The expression uses `name`."""

    name: str
    input: str
    coefficients: dict[str, float]


@dataclass(frozen=True)
class Limit:
    """The tested range of an input, a feature or a ratio. It is checked when its inputs are given."""

    expression: Expr
    low: float
    high: float
    unit: str = ""

    @property
    def bounds(self) -> tuple[float, float]:
        """What to compare with: the range, widened by rounding error only."""
        return self.low - RANGE_SLACK * abs(self.low), self.high + RANGE_SLACK * abs(self.high)


@dataclass(frozen=True)
class Region:
    """The cloud of tests, by Mahalanobis distance. It is checked when all its inputs are given."""

    coordinates: tuple[Expr, ...]  # ln(x) for a positive input, else x
    centre: tuple[float, ...]
    whitening: tuple[tuple[float, ...], ...]  # row i weighs the first len(row) coordinates
    sparse: float  # 95% of the tests are nearer than this; beyond it tests are few
    limit: float  # no test is farther; beyond it a member is out of range

    @property
    def scores(self) -> tuple[Expr, ...]:
        """Uncorrelated coordinates of unit variance; the distance is their root sum of squares."""
        offsets = [axis - middle for axis, middle in zip(self.coordinates, self.centre, strict=True)]
        rows = [[as_expr(w) * offset for w, offset in zip(row, offsets, strict=False)] for row in self.whitening]
        return tuple(row[0] if len(row) == 1 else Sum(tuple(row)) for row in rows)

    def distance(self, values: Mapping[str, ArrayLike]) -> Floats:
        offsets = [evaluate(axis, values) - middle for axis, middle in zip(self.coordinates, self.centre, strict=True)]
        scores = (sum(w * offset for w, offset in zip(row, offsets, strict=False)) for row in self.whitening)
        return np.asarray(np.sqrt(sum(score**2 for score in scores)))

    @staticmethod
    def coordinate(variable: Variable) -> Expr:
        positive = variable.low is not None and variable.low > 0
        return call("ln", Var(variable.name)) if positive else Var(variable.name)


@dataclass(frozen=True)
class Interval:
    """Where a new test falls with probability `level`, from held-out residuals."""

    lower: float
    upper: float
    relative: bool = True  # factors on the prediction; for a signed target, offsets from it
    level: float = 0.9
    by_study: bool = True  # if not, it must be labelled "same laboratories only"

    def around(self, prediction: Expr) -> tuple[Expr, Expr]:
        if self.relative:
            return prediction * self.lower, prediction * self.upper
        return prediction + self.lower, prediction + self.upper
