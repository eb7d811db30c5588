"""Text inputs: one factor for each category, with the commonest category at 1."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from operator import add, mul

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.fitting.task import Constant
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.expression import Expr, Var
from eqsmith.formulas.formula import Columns
from eqsmith.formulas.quantities import Lookup


@dataclass(frozen=True)
class Categories:
    """First estimates of the factors. Engines search with them divided out; the refit frees them again."""

    lookups: tuple[Lookup, ...]

    @classmethod
    def of(cls, dataset: Dataset) -> "Categories":
        """From a power law in the numeric inputs with a factor for each category."""
        taken = {dataset.target.name, *dataset.columns}
        lookups = []
        for variable in dataset.inputs:
            if variable.categories:
                name = f"k_{variable.name}"
                while name in taken:
                    name += "_"
                commonest_first = sorted(
                    variable.categories, key=lambda label: -np.sum(dataset.columns[variable.name] == label)
                )
                lookups.append(Lookup(name, variable.name, dict.fromkeys(commonest_first, 1.0)))
        start = cls(tuple(lookups))
        if not lookups or not dataset.constraints.positive:
            return start
        flags = start.indicators(dataset.columns)
        numeric = (dataset.columns[name] for name in dataset.searchable)
        trends = [np.log(x) if x.min() > 0 else x / (np.abs(x).max() or 1) for x in numeric]
        design = np.column_stack([*(flags[f"{name}?"] for name in start.constants), np.ones(len(dataset)), *trends])
        effects = np.exp(np.linalg.lstsq(design, np.log(dataset.y))[0])
        return start.with_values(dict(zip(start.constants, effects.tolist(), strict=False)))

    @property
    def constants(self) -> dict[str, Constant]:
        return {
            f"#{lookup.name}={label}": Constant(value)
            for lookup in self.lookups
            for label, value in list(lookup.coefficients.items())[1:]
        }

    def with_values(self, values: Mapping[str, float]) -> "Categories":
        return Categories(
            tuple(
                replace(
                    lookup,
                    coefficients={label: values.get(f"#{lookup.name}={label}", 1.0) for label in lookup.coefficients},
                )
                for lookup in self.lookups
            )
        )

    def indicators(self, columns: Columns) -> dict[str, Floats]:
        return {
            f"#{lookup.name}={label}?": (columns[lookup.input] == label).astype(np.float64)
            for lookup in self.lookups
            for label in lookup.coefficients
        }

    def to_fit(self, expression: Expr) -> Expr:
        """The expression times its factors, spelled in `constants` and `indicators`."""
        for lookup in self.lookups:
            base, *others = (f"#{lookup.name}={label}" for label in lookup.coefficients)
            expression *= reduce(add, (Var(name) * Var(f"{name}?") for name in others), Var(f"{base}?"))
        return expression

    def to_print(self, expression: Expr) -> Expr:
        return reduce(mul, (Var(lookup.name) for lookup in self.lookups), expression)

    def effect(self, columns: Columns) -> Floats:
        factors = (
            np.select([columns[x.input] == label for label in x.coefficients], list(x.coefficients.values()), 1.0)
            for x in self.lookups
        )
        return reduce(mul, factors, np.ones(1))

    def divided_out(self, dataset: Dataset) -> Dataset:
        return replace(dataset, y=dataset.y / self.effect(dataset.columns)) if self.lookups else dataset
