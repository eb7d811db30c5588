"""A task as plain arrays for a general engine, and that engine's output as candidates.

The engine sees the strength index and the inputs, each over its typical value. Both scalings are undone here.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from math import isfinite

import numpy as np

from eqsmith.fitting.constants import Residuals, fit_constants
from eqsmith.fitting.engines.algebra import exponents_in, link, times, typical
from eqsmith.fitting.engines.folding import Term, fold
from eqsmith.fitting.sampling import sample_positions
from eqsmith.fitting.task import Candidate, Constant, Task, free_numbers
from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.expression import Expr, Num, Var, size

_MAX_ROWS = 1500
# More than the best of each size, since the best may fail its proof.
_PER_SIZE = 3
_STEPS = 8
# A reference from a first search is dropped if it would leave the index less than this.
_LEAST_ROOM = 7


class IndexSearch:
    def __init__(self, task: Task, engine: str) -> None:
        self.engine = engine
        self._heartbeat = task.heartbeat
        self.max_size = task.study.max_size
        rows = sample_positions(len(task.y), _MAX_ROWS, task.seed)
        self._columns = {name: column[rows] for name, column in task.columns.items()}
        self._y, self._weights = task.y[rows], task.weights[rows]
        self._positive = {name for name, column in task.columns.items() if column.min() > 0}

        # The user's reference stays as typed. One from a first search is refitted with the rest.
        self._typed = task.dataset.reference
        reference = task.reference if self._typed is None else self._typed
        base = np.broadcast_to(evaluate(reference, self._columns), len(rows))
        if not (base > 0).all() or (self._typed is None and size(reference) + _LEAST_ROOM > self.max_size):
            reference, base, self._typed = Num(1.0), np.ones(len(rows)), None
        found = fold(reference, self._positive) if self._typed is None else Term(1.0)
        self._found = found.shape
        self.room = self.max_size - size(reference) - 1

        index = self._y / base
        self._scale = typical(index) * found.scale
        self.y = _coarse(index / typical(index))
        # Relative errors of a positive target, absolute ones of a signed target.
        weights = self._weights * (self.y**-2 if (task.y > 0).all() else base**2)
        self.weights = _coarse(weights / weights.sum())

        scales = {name: typical(self._columns[name]) for name in task.dataset.searchable}
        self.leaves = tuple(Var(name) / scale for name, scale in scales.items())
        self.x = _coarse(np.array([self._columns[name] / scale for name, scale in scales.items()]).T)

    def candidate(self, index: Expr) -> Candidate:
        """From an expression in `leaves` that predicts `y`."""
        folded = fold(index, self._positive)
        # A constant index leaves the first search's formula, for which this engine gets no credit.
        engine = self.engine if folded.powers or not self._found.powers else f"native (reference for {self.engine})"
        return self._of_term(Term(self._scale) * self._found * folded, engine)

    def plainest(self) -> Candidate:
        """A constant, times any reference that the user typed: what is left if all else fails its proof."""
        return self.reference_alone() if not self._found.powers else self._of_term(Term(typical(self._y)), self.engine)

    def _of_term(self, term: Term, engine: str) -> Candidate:
        constants: dict[str, Constant] = {}
        expression = self._with_typed(free_numbers(term.expression, constants))
        return Candidate(expression=expression, constants=constants, engine=engine)

    def linked(self, genes: Sequence[Expr], linking: str) -> Iterator[Candidate]:
        """From genes in `leaves`, each of which stays whole in the formula. Linked, they predict `y`."""
        terms = [fold(gene, self._positive) for gene in genes]
        if linking in "+-":
            if len({frozenset(term.powers.items()) for term in terms}) < len(terms):
                return  # two genes of one shape are one gene printed twice
            terms = [Term(self._scale) * term for term in terms]
        else:
            others = [term.scale if linking == "*" else (term**-1).scale for term in terms[1:]]
            terms = [Term(self._scale * float(np.prod(others))) * terms[0], *(term.shape for term in terms[1:])]
        constants: dict[str, Constant] = {}
        found = free_numbers(self._found.expression, constants) if self._found.powers else Num(1.0)
        parts = tuple(free_numbers(term.expression, constants) for term in terms)
        expression = times(found, link(parts, linking))
        yield Candidate(expression=self._with_typed(expression), constants=constants, engine=self.engine, genes=parts)

    def front(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """The best few of each size by our evaluator, not the engine's, refitted."""
        fitting = (candidate for candidate in candidates if size(candidate.expression) <= self.max_size)
        scored = [(size(candidate.expression), self._loss(candidate), candidate) for candidate in fitting]
        scored = sorted((entry for entry in scored if isfinite(entry[1])), key=lambda entry: entry[:2])
        kept: list[Candidate] = []
        for _, entries in groupby(scored, key=lambda entry: entry[0]):
            shapes: dict[Expr, Candidate] = {}
            for *_, candidate in entries:
                shapes.setdefault(candidate.expression, candidate)
            kept += map(self._refitted, list(shapes.values())[:_PER_SIZE])
        return kept

    def reference_alone(self) -> Candidate:
        return self._refitted(self.candidate(Num(float(self.weights @ self.y))))

    def _refitted(self, candidate: Candidate) -> Candidate:
        """Exponents wait for the final refit: a few steps in them would end where the units decide."""
        self._heartbeat()
        expression, constants = candidate.expression, dict(candidate.constants)
        for name in exponents_in(expression, candidate.constants):
            constants[name] = Constant(*[constants[name].value] * 3)
        values = fit_constants(expression, constants, self._columns, self._y, self._weights, max_steps=_STEPS).values
        return replace(candidate, constants={name: Constant(value) for name, value in values.items()})

    def _with_typed(self, expression: Expr) -> Expr:
        return expression if self._typed is None else times(expression, self._typed)

    def _loss(self, candidate: Candidate) -> float:
        values = np.array([constant.value for constant in candidate.constants.values()])
        misses = Residuals(candidate.expression, tuple(candidate.constants), self._columns, self._y)(values)
        with np.errstate(over="ignore"):
            return float(np.float32(self._weights @ misses**2)) if np.isfinite(values).all() else np.inf


def _coarse(values: Floats) -> Floats:
    """Without the last digits, which depend on the table's units."""
    mantissas, exponents = np.frexp(values)
    return np.ldexp(mantissas.astype(np.float32).astype(np.float64), exponents)
