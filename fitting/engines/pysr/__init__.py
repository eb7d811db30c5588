"""The PySR engine. PySR runs in a process of its own, so Julia never loads into ours."""

import logging

from eqsmith.fitting.engines import engine_names
from eqsmith.fitting.engines.index import IndexSearch
from eqsmith.fitting.engines.pysr.client import WORKER, PySRError
from eqsmith.fitting.task import Candidate, Task
from eqsmith.formulas.expression import substitute
from eqsmith.formulas.parser import parse

_ITERATIONS = 15
_SMALLEST_LIMIT = 7  # that PySR accepts


def search(task: Task) -> list[Candidate]:
    problem = IndexSearch(task, "pysr")
    if not problem.leaves:
        return [problem.reference_alone()]
    request = {
        "x": problem.x.tolist(),
        "y": problem.y.tolist(),
        "weights": problem.weights.tolist(),
        "max_size": max(_SMALLEST_LIMIT, problem.room),
        "iterations": max(2, round(_ITERATIONS * task.study.effort)),
        "seed": task.seed,
    }
    try:
        equations = WORKER.search(request, task.heartbeat)
    except PySRError as error:
        if engine_names(task.study) == ("pysr",):
            raise
        logging.getLogger("eqsmith").warning("The search goes on without PySR. %s", error)
        return []
    # PySR never sees the user's names, many of which it would take for its own functions.
    leaves = {f"x{place}": leaf for place, leaf in enumerate(problem.leaves)}
    candidates = (problem.candidate(substitute(parse(text, leaves), leaves)) for text in equations)
    return [*problem.front(candidates), problem.reference_alone()]
