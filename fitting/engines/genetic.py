"""The gplearn engine: its genetic programming as it comes, on plain operators."""

from collections import defaultdict
from typing import Any

import numpy as np
from gplearn.fitness import make_fitness
from gplearn.genetic import SymbolicRegressor

from eqsmith.fitting.engines.index import IndexSearch
from eqsmith.fitting.engines.programs import (
    CONSTANTS,
    FUNCTIONS,
    PARSIMONY,
    UNDEFINED,
    generations,
    regress,
    to_expression,
)
from eqsmith.fitting.task import Candidate, Task
from eqsmith.formulas.evaluator import Floats

_PER_LENGTH = 8


def search(task: Task) -> list[Candidate]:
    problem = IndexSearch(task, "gplearn")
    if not problem.leaves:
        return [problem.reference_alone()]
    ones = np.ones(len(problem.y))
    with np.errstate(all="ignore"):
        candidates = []
        for program in _evolve(problem, task):
            shape, output = to_expression(program.program, problem.leaves), program.execute(problem.x)
            (slope, offset), _ = regress([output, ones], problem.y, problem.weights)
            (factor,), _ = regress([output], problem.y, problem.weights)
            candidates += [problem.candidate(shape * slope + offset), problem.candidate(shape * factor)]
    return [*problem.front(candidates), problem.reference_alone()]


def _evolve(problem: IndexSearch, task: Task) -> list[Any]:
    """The best programs of each length that could fit, from all generations."""
    model = SymbolicRegressor(
        population_size=task.study.population,
        tournament_size=7,
        const_range=CONSTANTS,
        init_depth=(1, 3),
        function_set=FUNCTIONS,
        metric=make_fitness(function=_error, greater_is_better=False, wrap=False),
        # Less room for the index makes each node dearer.
        parsimony_coefficient=PARSIMONY * 30 / max(problem.room, 3),
        p_crossover=0.6,
        p_subtree_mutation=0.15,
        p_hoist_mutation=0.05,
        p_point_mutation=0.15,
        p_point_replace=0.2,
        warm_start=True,
        low_memory=True,
        random_state=task.seed,
    )
    by_length: dict[int, dict[float, Any]] = defaultdict(dict)
    for generation in range(generations(task.study.effort)):
        task.heartbeat()
        model.set_params(generations=generation + 1).fit(problem.x, problem.y, problem.weights)
        for program in model._programs[-1]:
            if program.length_ <= problem.max_size and program.raw_fitness_ < UNDEFINED:
                by_length[program.length_].setdefault(round(program.raw_fitness_, 9), program)
        for length, programs in by_length.items():
            by_length[length] = {error: programs[error] for error in sorted(programs)[:_PER_LENGTH]}
    return [program for programs in by_length.values() for program in programs.values()]


def _error(y: Floats, output: Floats, weights: Floats) -> float:
    return regress([output, np.ones(len(y))], y, weights)[1]
