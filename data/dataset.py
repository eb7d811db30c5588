"""Tests that are ready to fit: complete rows, checked once, with names and units settled."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from eqsmith.formulas.constraints import Constraints
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.expression import Expr
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.quantities import Feature, Lookup, Quantity, Variable
from eqsmith.formulas.record import Note

Ints = NDArray[np.int64]
Q = TypeVar("Q", bound=Quantity)


@dataclass(frozen=True, kw_only=True)
class Dataset:
    target: Variable
    inputs: tuple[Variable, ...]
    features: tuple[Feature, ...] = ()
    columns: Mapping[str, NDArray[Any]]  # every input and feature: float64, or text for categories
    y: Floats
    groups: Ints  # rows with one code stay in one fold
    rows: Ints  # as the spreadsheet numbers them
    studies: NDArray[Any] | None = None  # each row's label, as text
    by_study: bool = False  # whether `groups` are five or more studies
    searchable: tuple[str, ...]  # numeric inputs and features that engines may use
    reference: Expr | None = None  # the user's, or the scale of --dimensionless, in the target's unit
    dimensionless: bool = False  # `searchable` holds pure numbers only, so reference*f is consistent
    constraints: Constraints = field(default_factory=Constraints)
    notes: tuple[Note, ...] = ()
    table_name: str = ""
    sha256: str = ""

    def __len__(self) -> int:
        return len(self.y)

    def take(self, positions: Ints) -> Self:
        """Some of the rows, with the tested ranges of those rows alone."""
        columns = {name: column[positions] for name, column in self.columns.items()}
        return replace(
            self,
            target=with_range(self.target, self.y[positions]),
            inputs=tuple(with_range(variable, columns[variable.name]) for variable in self.inputs),
            features=tuple(with_range(feature, columns[feature.name]) for feature in self.features),
            columns=columns,
            y=self.y[positions],
            groups=self.groups[positions],
            rows=self.rows[positions],
            studies=None if self.studies is None else self.studies[positions],
        )

    def has_features_in_range(self, points: Mapping[str, NDArray[Any]]) -> NDArray[np.bool_]:
        inside = np.ones(len(next(iter(points.values()), self.y)), bool)
        for feature in self.features:
            tested = self.columns[feature.name]
            inside &= (points[feature.name] >= tested.min()) & (points[feature.name] <= tested.max())
        return inside

    def formula(self, expression: Expr, lookups: tuple[Lookup, ...] = ()) -> Formula:
        """An expression with this table's names, units and ranges."""
        return Formula(
            target=self.target, expression=expression, inputs=self.inputs, features=self.features, lookups=lookups
        )


def with_range(quantity: Q, column: NDArray[Any]) -> Q:
    """The quantity with the range of a column. One of text is left as it is."""
    if column.dtype.kind != "f":
        return quantity
    return replace(quantity, low=float(column.min()), high=float(column.max()))
