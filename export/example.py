"""The member of the worked examples. It comes from the tested ranges alone, so it gives no test away."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from eqsmith.export.checks import SPARSE, all_clear, flags
from eqsmith.export.formats import rounded
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.expression import Var, call
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.quantities import Variable

Member = dict[str, float | str]

# How far from the middle, as a share of each range, and how many members to try there.
_ATTEMPTS = ((0.0, 1), (0.1, 50), (0.3, 300), (1.0, 2000))


def example_member(formula: Formula) -> Member:
    """Round values of every input, as near the middle of the tests as the checks allow."""
    rng = np.random.default_rng(0)
    defined: list[Member] = []
    for reach, count in _ATTEMPTS:
        steps = reach * rng.uniform(-1, 1, (count, len(formula.inputs))) ** 3
        steps = steps[np.argsort((steps**2).sum(axis=1))]
        for digits in (2, 3):
            columns = {
                variable.name: np.full(count, variable.categories[0], dtype=object)
                if variable.categories
                else _values(variable, _middle(formula, variable), own, digits)
                for variable, own in zip(formula.inputs, steps.T, strict=True)
            }
            members = [{name: column.item(n) for name, column in columns.items()} for n in range(count)]
            finite = np.isfinite(formula.evaluate(columns))
            for member, flag in zip(members, flags(formula, columns, count), strict=True):
                if flag in (all_clear(formula), SPARSE):
                    return member
            defined += [members[n] for n in np.flatnonzero(finite)[:1]]
    return defined[0] if defined else members[0]


def member_columns(member: Member) -> dict[str, NDArray[Any]]:
    """One member as columns of one row."""
    return {
        name: np.array([value], dtype=object if isinstance(value, str) else float) for name, value in member.items()
    }


def _middle(formula: Formula, variable: Variable) -> float:
    for region in reversed(formula.regions):
        centres = dict(zip(region.coordinates, region.centre, strict=True))
        if Var(variable.name) in centres:
            return centres[Var(variable.name)]
        if (logged := call("ln", Var(variable.name))) in centres:
            return float(np.exp(centres[logged]))
    if variable.low is None or variable.high is None:
        return 1.0
    return float(np.sqrt(variable.low * variable.high)) if variable.low > 0 else (variable.low + variable.high) / 2


def _values(variable: Variable, middle: float, steps: Floats, digits: int) -> Floats:
    """Each step goes from the middle towards an end of the range, which is reached at -1 and 1."""
    low, high = (0.1, 10.0) if variable.low is None or variable.high is None else (variable.low, variable.high)
    values = np.array([rounded(value, digits) for value in np.interp(steps, [-1, 0, 1], [low, middle, high])])
    counted = digits == 2 and low % 1 == high % 1 == 0  # perhaps a number of bars, or a yes or no
    return np.clip(values.round() if counted else values, low, high)
