"""eqsmith as a user of the estimator gets it."""

from collections.abc import Iterator
from functools import partial

import eqsmith
from benchmarks.peers import Found, Method
from benchmarks.problems import Problem

EFFORTS = (0.05, 0.2, 1.0)


def _fit(problem: Problem, seed: int, *, max_size: int, effort: float) -> Iterator[Found]:
    model = eqsmith.FormulaRegressor(max_size, effort=effort, random_state=seed)
    model.fit(problem.inputs, problem.y, groups=problem.groups)
    formula = model.formula_
    yield Found(formula.size, str(formula), model.predict(problem.inputs), model.predict(problem.held_inputs))


def our_name(max_size: int, effort: float = 1.0) -> str:
    return f"eqsmith {max_size}, effort {effort:g}"


def our_method(max_size: int, effort: float = 1.0) -> tuple[str, Method]:
    return our_name(max_size, effort), partial(_fit, max_size=max_size, effort=effort)
