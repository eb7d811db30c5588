"""A formula with its names, units and tested ranges."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.expression import Expr, Var, names_in, size, substitute
from eqsmith.formulas.quantities import Feature, Interval, Limit, Lookup, Region, Variable

if TYPE_CHECKING:
    import pandas as pd
    import sympy

# Arrays by name: float64 for numbers, text for categories.
Columns = Mapping[str, NDArray[Any]]


def with_features(columns: Mapping[str, ArrayLike], features: tuple[Feature, ...]) -> dict[str, NDArray[Any]]:
    """The columns, and every feature that can be computed from them."""
    values = {name: np.asarray(column) for name, column in columns.items()}
    for feature in features:
        if all(name in values for name in names_in(feature.expression)):
            values[feature.name] = evaluate(feature.expression, values)
    return values


@dataclass(frozen=True, kw_only=True, repr=False)
class Formula:
    """An immutable formula. What it prints is what it computes."""

    target: Variable
    expression: Expr  # in inputs, features and lookups; gives the target in its unit
    inputs: tuple[Variable, ...]  # also those that the formula dropped, which are still checked
    features: tuple[Feature, ...] = ()  # in order of calculation
    lookups: tuple[Lookup, ...] = ()
    ratios: tuple[Limit, ...] = ()
    regions: tuple[Region, ...] = ()
    interval: Interval | None = None
    consistent: bool = False  # dimensionally; if not, it is valid in its stated units only
    source: str = ""  # of a published formula

    @cached_property
    def size(self) -> int:
        return size(self.expression)

    def needs(self, expression: Expr) -> frozenset[str]:
        """Every input, feature and lookup that an expression depends on."""
        needed = set(names_in(expression))
        for feature in reversed(self.features):
            if feature.name in needed:
                needed.update(names_in(feature.expression))
        return frozenset(needed | {lookup.input for lookup in self.lookups if lookup.name in needed})

    @cached_property
    def used_inputs(self) -> tuple[Variable, ...]:
        needed = self.needs(self.expression)
        return tuple(variable for variable in self.inputs if variable.name in needed)

    @cached_property
    def used_features(self) -> tuple[Feature, ...]:
        needed = self.needs(self.expression)
        return tuple(feature for feature in self.features if feature.name in needed)

    @cached_property
    def limits(self) -> tuple[Limit, ...]:
        """The tested range of each input, feature and ratio."""
        own = (
            Limit(Var(quantity.name), quantity.low, quantity.high, quantity.unit)
            for quantity in (*self.inputs, *self.features)
            if quantity.low is not None and quantity.high is not None
        )
        return (*own, *self.ratios)

    def expand(self, expression: Expr) -> Expr:
        """An expression with each feature written out in the inputs."""
        for feature in reversed(self.features):
            expression = substitute(expression, {feature.name: feature.expression})
        return expression

    @cached_property
    def expr(self) -> sympy.Expr:
        """The SymPy view, in the inputs, with derived features expanded."""
        from eqsmith.formulas.symbolic import to_sympy

        return to_sympy(
            self.expand(self.expression),
            [variable.name for variable in self.inputs if variable.low is not None and variable.low >= 0],
            {lookup.name: (lookup.input, lookup.coefficients) for lookup in self.lookups},
        )

    def values(self, columns: Mapping[str, ArrayLike]) -> dict[str, NDArray[Any]]:
        """The given inputs with their features and lookups. An unknown category gives NaN."""
        values = with_features(columns, self.features)
        for lookup in self.lookups:
            if lookup.input in values:
                labels = values[lookup.input]
                matches = [labels == label for label in lookup.coefficients]
                values[lookup.name] = np.select(matches, list(lookup.coefficients.values()), np.nan)
        return values

    def evaluate(self, columns: Mapping[str, ArrayLike]) -> Floats:
        """The value for inputs given by name in the formula's own units, with no checks."""
        shape = np.broadcast_shapes(*(np.shape(column) for column in columns.values()))
        return np.broadcast_to(evaluate(self.expression, self.values(columns)), shape).copy()

    def predict(self, members: pd.DataFrame | Mapping[str, ArrayLike]) -> Floats:
        """Mean predictions in the formula's unit. Converts stated units; warns outside the tests."""
        from eqsmith.formulas.prediction import predict

        return predict(self, members)

    def predict_table(self, members: pd.DataFrame | Mapping[str, ArrayLike]) -> pd.DataFrame:
        """The columns `predicted`, `lower`, `upper`, `unit` and `in_range`, a row for each member."""
        from eqsmith.formulas.prediction import predict_table

        return predict_table(self, members)

    def __call__(self, /, **inputs: ArrayLike) -> float | Floats:
        """The formula as a function: `formula(d=200, fc=30)`."""
        predicted = self.predict({name: np.atleast_1d(value) for name, value in inputs.items()})
        return predicted if any(np.ndim(value) for value in inputs.values()) else float(predicted[0])

    def __str__(self) -> str:
        return f"{self.target.name} = {self.expression}"

    def __repr__(self) -> str:
        return f"<Formula {self}>"

    def _repr_latex_(self) -> str:
        import sympy

        return f"${sympy.latex(sympy.Symbol(self.target.name))} = {sympy.latex(self.expr, order='none')}$"
