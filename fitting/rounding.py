"""Rounding constants to the fewest digits, and exponents to simple fractions, that cost no real accuracy."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

import numpy as np

from eqsmith.fitting.constants import Residuals, exponent_names
from eqsmith.fitting.task import Constant
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.expression import Expr, Num, as_expr

# The share by which dropping a digit may raise the loss; MAPE rises by about half of it.
_DIGIT_COST = 0.0015
# A coefficient of 1 or a simple exponent is taken unless the tests speak against it: the loss may
# rise by this over their number, which is what chance alone gives one time in forty, up to a limit.
_CHANCE, _SIMPLE_COST = 5.0, 0.02
# A miss of 0.01% matters to nobody. So where only the table's own rounding is left, the loss may double.
_NEGLIGIBLE = 1e-4**2
_ROUND_OFF = 1e-20


def rounded(residuals: Residuals, constants: Mapping[str, Constant], roots: Floats) -> dict[str, Expr]:
    """Each constant as it will be printed. After each rounding the others are refitted to make up for it."""
    names = list(constants)
    values = np.array([constant.value for constant in constants.values()])
    low, high = np.array([(constant.low, constant.high) for constant in constants.values()]).reshape(-1, 2).T
    exponents = exponent_names(residuals.expression)
    is_exponent = np.array([name in exponents for name in names], bool)
    free = low < high
    printed = {name: as_expr(constant.value) for name, constant in constants.items()}

    def loss_at(trial: Floats) -> float:
        misses = roots * residuals(trial)
        return float(misses @ misses) / len(misses)

    def moved(start: Floats, step: Floats) -> Floats:
        # Coefficients move in logarithms, where they trade linearly with exponents.
        ratio = np.divide(step, start, out=np.zeros_like(step), where=start != 0)
        return np.clip(
            np.where(
                is_exponent | (np.abs(ratio) > 3) | (start == 0), start + step, start * np.exp(np.clip(ratio, -3, 3))
            ),
            low,
            high,
        )

    loss = loss_at(values)
    simple_cost = min(max(_CHANCE / len(roots), _DIGIT_COST), _SIMPLE_COST)
    for index in sorted(np.flatnonzero(free), key=lambda index: (not is_exponent[index], -index)):
        jacobian = roots * residuals.jacobian(values)
        free[index] = False
        others = jacobian[free]
        lengths = np.linalg.norm(others, axis=1) + 1e-300
        scaled = others / lengths[:, None]
        # Maps a change of the residuals to the step of the other constants that undoes it.
        undo = -np.linalg.solve(scaled @ scaled.T + 1e-10 * np.eye(len(scaled)), scaled) / lengths[:, None]
        response = undo @ jacobian[index]
        stiffness = float(np.mean((jacobian[index] + response @ others) ** 2))
        for value, text, simple in _simplest_first(float(values[index]), is_exponent[index]):
            allowed = loss * (simple_cost if simple else _DIGIT_COST) + min(loss, _NEGLIGIBLE) + _ROUND_OFF
            change = value - values[index]
            if not low[index] <= value <= high[index] or stiffness * change**2 > 2 * allowed:
                continue
            step = np.zeros(len(values))
            step[free] = response * change
            trial = moved(values, step)
            trial[index] = value
            if change and free.any():
                step[free] = undo @ np.nan_to_num(roots * residuals(trial))
                trial = min(trial, moved(trial, step), key=loss_at)
            if (trial_loss := loss_at(trial)) <= loss + allowed or not change:
                values, loss, printed[names[index]] = trial, trial_loss, text
                break
    return printed


def _simplest_first(value: float, is_exponent: bool) -> Iterator[tuple[float, Expr, bool]]:
    """Numbers near a value, each as printed and with whether it is a simple one."""
    if is_exponent:
        for denominator in (1, 2, 3, 4):
            near = Fraction(round(value * denominator), denominator)
            if near and near.denominator == denominator and abs(near - value) < 0.25 * abs(value):
                third = Num(float(abs(near.numerator))) / 3
                text = as_expr(float(near)) if denominator != 3 else third if near > 0 else -third
                yield float(near), text, True
    elif 0.75 < abs(value) < 1.33:
        yield float(np.sign(value)), as_expr(np.sign(value)), True
    for digits in range(17):
        short = float(f"{value:.{digits}e}")
        yield short, as_expr(short), False
