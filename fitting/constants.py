"""Fitting the constants of an expression to tests, with lmfit."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from eqsmith.fitting.task import Constant
from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.expression import Expr, Power, Var, names_in, walk

# A trial step that leaves the domain counts as this miss, so that the optimiser steps back.
_UNDEFINED_MISS = 1e3
_STEP = 1e-7
_BLOCK_CELLS = 2_000_000


class Residuals:
    """An expression's misses on the tests, as a function of its constants.

    They are ln(predicted/test) for a positive target, and otherwise differences over its spread.
    """

    def __init__(
        self,
        expression: Expr,
        names: tuple[str, ...],
        columns: Mapping[str, ArrayLike],
        y: Floats,
        discounted: Callable[[Floats], Floats] = np.asarray,
    ) -> None:
        self.discounted = discounted
        self.expression = expression
        self.names = names
        self.columns = {name: np.asarray(columns[name]) for name in names_in(expression) if name not in names}
        self.y = y
        self.relative = bool((y > 0).all())
        self.spread = float(y.std()) or 1.0

    def __call__(self, values: Floats) -> Floats:
        return self.of_each(values[None, :])[0]

    def of_each(self, trials: Floats) -> Floats:
        return self.discounted(self.undiscounted(trials))

    def undiscounted(self, trials: Floats) -> Floats:
        """A row of residuals for each row of constants; NaN where the expression is undefined."""
        constants = {name: trials[:, [index]] for index, name in enumerate(self.names)}
        residuals = np.empty((len(trials), len(self.y)))
        block = max(1, _BLOCK_CELLS // len(trials))
        for start in range(0, len(self.y), block):
            rows = slice(start, start + block)
            predicted = evaluate(self.expression, {name: x[rows] for name, x in self.columns.items()} | constants)
            with np.errstate(all="ignore"):
                if self.relative:
                    residuals[:, rows] = np.log(np.where(predicted > 0, predicted, np.nan) / self.y[rows])
                else:
                    residuals[:, rows] = (predicted - self.y[rows]) / self.spread
        return residuals

    def jacobian(self, values: Floats) -> Floats:
        """A row of forward differences for each constant, all from one pass of the evaluator."""
        steps = _STEP * np.where(values == 0, 1.0, values)
        moved = self.of_each(np.vstack([values, values + np.diag(steps)]))
        moved[1:] -= moved[0]
        moved[1:] /= steps[:, None]
        return np.nan_to_num(moved[1:], copy=False, posinf=0, neginf=0)


def exponent_names(expression: Expr) -> set[str]:
    """The names that stand as an exponent and nowhere else."""
    nodes = list(walk(expression))
    uses = Counter(node.name for node in nodes if isinstance(node, Var))
    uses.subtract(node.exponent.name for node in nodes if isinstance(node, Power) and isinstance(node.exponent, Var))
    return {name for name, count in uses.items() if count == 0}


@dataclass(frozen=True)
class ConstantFit:
    values: dict[str, float]
    loss: float  # the weighted mean squared residual; infinite if a test has no prediction
    errors: dict[str, float | None]  # standard errors; None where the tests do not determine one


def fit_constants(
    expression: Expr,
    constants: Mapping[str, Constant],
    columns: Mapping[str, ArrayLike],
    y: Floats,
    weights: Floats | None = None,
    *,
    max_steps: int = 50,
) -> ConstantFit:
    """One local least-squares fit from the constants' present values."""
    residuals = Residuals(expression, tuple(constants), columns, y)
    roots = np.ones(len(y)) if weights is None else np.sqrt(weights / weights.mean())
    values = minimise(residuals, list(constants.values()), roots, max_steps)
    loss = float(np.mean((roots * residuals(values)) ** 2))
    errors = _standard_errors(roots * residuals.jacobian(values), loss) if constants else []
    return ConstantFit(
        dict(zip(constants, values.tolist(), strict=True)),
        loss if np.isfinite(loss) else inf,
        dict(zip(constants, errors, strict=True)),
    )


def minimise(residuals: Residuals, constants: list[Constant], roots: Floats, max_steps: int) -> Floats:
    """The constants that minimise the sum of squares of `roots` times the residuals."""
    import lmfit

    start = np.array([constant.value for constant in constants])
    free = [index for index, constant in enumerate(constants) if constant.low < constant.high]
    if not free or len(roots) < len(free):
        return start
    parameters = lmfit.Parameters()
    for index in free:
        parameters.add(f"c{index}", start[index], min=constants[index].low, max=constants[index].high)

    def unpacked(trial: lmfit.Parameters) -> Floats:
        values = start.copy()
        values[free] = [parameter.value for parameter in trial.values()]
        return values

    def misses(trial: lmfit.Parameters) -> Floats:
        found = residuals(unpacked(trial))
        return roots * np.where(np.isfinite(found), found, _UNDEFINED_MISS)

    def slopes(trial: lmfit.Parameters) -> Floats:
        return (roots * residuals.jacobian(unpacked(trial))[free]).T

    # lmfit's change of variables for bounds sticks on a bound; SciPy's trust region does not.
    bounded = any(np.isfinite([constants[index].low, constants[index].high]).any() for index in free)
    minimiser = lmfit.Minimizer(misses, parameters, calc_covar=False, nan_policy="propagate")
    with np.errstate(all="ignore"):
        if bounded:
            result = minimiser.least_squares(jac=slopes, x_scale="jac", max_nfev=4 * max_steps)
        else:
            result = minimiser.leastsq(Dfun=slopes, ftol=1e-7, xtol=1e-10, max_nfev=4 * max_steps)
    return min((unpacked(result.params), start), key=lambda values: _sum_of_squares(roots * residuals(values)))


def _sum_of_squares(misses: Floats) -> float:
    total = float(misses @ misses)
    return total if np.isfinite(total) else inf


def _standard_errors(jacobian: Floats, loss: float) -> list[float | None]:
    count, rows = jacobian.shape
    if not np.isfinite(loss) or rows <= count:
        return [None] * count
    lengths = np.linalg.norm(jacobian, axis=1)
    lengths[lengths == 0] = 1
    scaled = jacobian / lengths[:, None]
    strengths, directions = np.linalg.eigh(scaled @ scaled.T)
    flat = strengths < 1e-11
    undetermined = (directions[:, flat] ** 2).sum(axis=1) > 1e-6
    variances = (directions[:, ~flat] ** 2 / strengths[~flat]).sum(axis=1) * loss * rows / (rows - count)
    errors = np.sqrt(variances) / lengths
    return [None if unknown else float(error) for unknown, error in zip(undetermined, errors, strict=True)]
