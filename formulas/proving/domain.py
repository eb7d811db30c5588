"""The domain of a proof: every point whose inputs and features are all within their tested ranges."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.expression import Expr, Var, names_in
from eqsmith.formulas.formula import Columns, Formula, with_features
from eqsmith.formulas.proving.algebra import Algebra
from eqsmith.formulas.proving.enclosure import enclose
from eqsmith.formulas.proving.intervals import WHOLE, Span, between, choose

_SAMPLES = 384


class Domain:
    """Points and the corners of boxes are arrays with one row for each numeric input or lookup."""

    def __init__(self, formula: Formula, tests: Columns | None = None) -> None:
        self.formula = formula
        self._tests = tests
        self._levels = {lookup.name: np.array([*lookup.coefficients.values()]) for lookup in formula.lookups}
        ends = {name: (levels.min(), levels.max()) for name, levels in self._levels.items()}
        for variable in formula.inputs:
            if variable.low is not None and variable.high is not None:
                ends[variable.name] = (variable.low, variable.high)
            elif not variable.categories and variable in formula.used_inputs:
                raise InputError(f"Nothing can be proved without the tested range of '{variable.name}'.")
        self.names = tuple(ends)
        self.low, self.high = np.array([*ends.values()], dtype=float).reshape(-1, 2).T[:, :, None]
        self.box = {name: between(*pair) for name, pair in ends.items()}
        self.features = []
        # What holds for parts of an expression at every point of the domain. Proofs add to it.
        self.known: dict[Expr, Span] = {}
        for feature in formula.features:
            if all(name in self.box for name in names_in(feature.expression)):
                tested = WHOLE if feature.low is None or feature.high is None else between(feature.low, feature.high)
                self.features.append(feature)
                self.known[feature.expression] = tested
                self.box[feature.name] = enclose(feature.expression, self.box) & tested
        self._ranges = {feature.name: self.box[feature.name] for feature in self.features}

    def boxes(self, low: Floats, high: Floats) -> tuple[dict[str, Span], NDArray[np.bool_]]:
        """The range of every name in each box, and whether the box may reach into the domain."""
        spans = {name: Span(low[row], high[row]) for row, name in enumerate(self.names)}
        reaches = np.ones(low.shape[1], dtype=bool)
        definitions, errors = self._rewritten
        for feature, definition in zip(self.features, definitions, strict=True):
            span = enclose(definition, {**spans, **errors}) & self._ranges[feature.name]
            reaches &= span.lo <= span.hi
            spans[feature.name] = choose(reaches, span, self._ranges[feature.name])
        return spans, reaches

    @cached_property
    def _rewritten(self) -> tuple[list[Expr], dict[str, Span]]:
        """Each feature's definition without terms that cancel, and the ranges of the errors that those leave."""
        algebra, definitions = Algebra(self.box, keeps_error=True), []
        for feature in self.features:
            errors = len(algebra.errors)
            rewritten = algebra.term(feature.expression).expression
            definitions.append(rewritten if len(algebra.errors) > errors else feature.expression)
        return definitions, algebra.errors

    def rows(self, expressions: Iterable[Expr]) -> list[int]:
        """The rows that these expressions depend on, and those that features tie to them."""
        tied = {name for expression in expressions for name in self.formula.needs(expression)}
        for feature in self.features:
            if tied & (needed := self.formula.needs(Var(feature.name))):
                tied |= needed
        return [row for row, name in enumerate(self.names) if name in tied and self.low[row] < self.high[row]]

    def values(self, points: Floats) -> tuple[dict[str, NDArray[Any]], NDArray[np.bool_]]:
        """Every name at each point, and whether the point is in the domain."""
        values = with_features(dict(zip(self.names, points, strict=True)), tuple(self.features))
        inside = np.ones(points.shape[1], dtype=bool)
        for name, span in self._ranges.items():
            inside &= (span.lo <= values[name]) & (values[name] <= span.hi)
        return values, inside

    def evaluate(self, expression: Expr, points: Floats, outside: float = np.nan) -> Floats:
        values, inside = self.values(points)
        return np.where(inside, evaluate(expression, values), outside)

    def settled(self, points: Floats) -> Floats:
        """The nearest points within the ranges, with each lookup at one of its coefficients."""
        points = points.clip(self.low, self.high)
        for row, levels in enumerate(self._levels.values()):
            points[row] = levels[np.abs(points[row, :, None] - levels).argmin(axis=1)]
        return points

    def position(self, points: Floats) -> Floats:
        """From 0 to 1 along each range: by logarithms if it is positive, and stretched near a zero end."""
        share = np.nan_to_num((points - self.low) / (self.high - self.low))
        logarithmic = np.nan_to_num(np.log(points / self.low) / np.log(self.high / self.low))
        return np.where(self.low > 0, logarithmic, np.where(self.low == 0, np.cbrt(share), share))

    def at(self, positions: Floats) -> Floats:
        """The inverse of `position`."""
        share = np.where(self.low == 0, positions**3, positions)
        points = np.where(
            self.low > 0, self.low * (self.high / self.low) ** positions, self.low * (1 - share) + self.high * share
        )
        return self.settled(np.where(positions >= 1, self.high, points))

    @cached_property
    def samples(self) -> Floats:
        """Points to try first: corners, faces and the inside, and between tests where features leave little room."""
        random = np.random.default_rng(0)
        spread = np.resize([0.0, 0.5, 50.0], _SAMPLES * (4 if self.features else 1))
        positions = random.uniform(-spread, 1 + spread, (len(self.names), len(spread))).clip(0, 1)
        points = self.at(positions)
        points[(self.low < 0) & (self.high > 0) & (random.random(points.shape) < 0.1)] = 0.0
        if self._tests and self.features:
            pairs = random.integers(len(next(iter(self._tests.values()))), size=(2, _SAMPLES))
            chosen = self.formula.values({name: column[pairs] for name, column in self._tests.items()})
            ends = np.array([chosen[name] for name in self.names]).swapaxes(0, 1)
            points = np.hstack([points, self.at((self.position(ends[0]) + self.position(ends[1])) / 2)])
        return points[:, self.values(points)[1]]
