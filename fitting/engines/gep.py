"""Gene expression programming: several short trees, the genes, joined by one linking operator.

gplearn grows, crosses, mutates and runs the trees. A gene is legal if, read level by level as GEP
writes it, all its operators stand in the first `head_length` places.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from gplearn._program import _Program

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

_TOURNAMENT = 5
_PER_LENGTH = 12
_TRIES = 10
_ARITIES = {arity: [function for function in FUNCTIONS if function.arity == arity] for arity in (1, 2)}


@dataclass(frozen=True)
class Chromosome:
    genes: tuple[Any, ...]  # gplearn's programs
    multiples: Floats  # of each gene
    error: float
    length: int


def search(task: Task) -> list[Candidate]:
    problem = IndexSearch(task, "gep")
    if not problem.leaves:
        return [problem.plainest()]
    candidates: list[Candidate] = []
    with np.errstate(all="ignore"):
        for chromosome in Evolution(problem, task).run():
            pairs = zip(chromosome.genes, chromosome.multiples, strict=True)
            genes = [to_expression(gene.program, problem.leaves) * multiple for gene, multiple in pairs]
            candidates += problem.linked(genes, task.study.linking)
    # Not the first search's formula alone, which would often win and has no genes.
    return [*problem.front(candidates), problem.plainest()]


def head_needed(program: Sequence[Any]) -> int:
    """The place of the last operator when the tree is read level by level; 0 for a lone operand."""
    nodes = iter(program)

    def branches() -> list[Any]:
        return [branches() for _ in range(getattr(next(nodes), "arity", 0))]

    waiting, place, last = deque([branches()]), 0, 0
    while waiting:
        place += 1
        if below := waiting.popleft():
            last = place
            waiting.extend(below)
    return last


class Evolution:
    def __init__(self, problem: IndexSearch, task: Task) -> None:
        self.problem = problem
        self.study = task.study
        self.heartbeat = task.heartbeat
        self.random = np.random.RandomState(task.seed)
        # Undoing the scaling adds a constant to each gene, and an operator joins it to the next.
        self.room = problem.room - 3 * self.study.genes + 1

    def run(self) -> list[Chromosome]:
        """The best chromosomes of each length, from all generations."""
        population = [
            self._judged([self._new_gene() for _ in range(self.study.genes)]) for _ in range(self.study.population)
        ]
        best = self._best(population)
        for _ in range(generations(self.study.effort)):
            self.heartbeat()
            # The best of each length live on, which keeps short chromosomes in the race.
            parents = population + best
            costs = np.array([self._cost(chromosome) for chromosome in parents])
            entrants = self.random.randint(len(parents), size=(2 * len(population), _TOURNAMENT))
            winners = entrants[np.arange(len(entrants)), costs[entrants].argmin(axis=1)].reshape(-1, 2)
            population = [self._judged(self._child(parents[first], parents[second])) for first, second in winners]
            best = self._best(best + population)
        return best

    def _cost(self, chromosome: Chromosome) -> float:
        return chromosome.error + PARSIMONY * (chromosome.length + 10 * max(0, chromosome.length - self.room))

    def _best(self, chromosomes: list[Chromosome]) -> list[Chromosome]:
        by_length: dict[int, dict[float, Chromosome]] = {}
        for chromosome in sorted(chromosomes, key=lambda chromosome: chromosome.error):
            kept = by_length.setdefault(chromosome.length, {})
            if chromosome.error < UNDEFINED and chromosome.length <= self.problem.max_size and len(kept) < _PER_LENGTH:
                kept.setdefault(chromosome.error, chromosome)
        return [chromosome for kept in by_length.values() for chromosome in kept.values()]

    def _judged(self, genes: Sequence[Any]) -> Chromosome:
        problem, linking = self.problem, self.study.linking
        outputs = [gene.execute(problem.x) for gene in genes]
        if linking in "+-":
            signed = [outputs[0], *(output if linking == "+" else -output for output in outputs[1:])]
            multiples, error = regress(signed, problem.y, problem.weights)
        else:
            whole = reduce(np.multiply if linking == "*" else np.divide, outputs)
            scale, error = regress([whole], problem.y, problem.weights)
            multiples = np.append(scale, np.ones(len(genes) - 1))
        return Chromosome(tuple(genes), multiples, round(error, 9), sum(gene.length_ for gene in genes))

    def _child(self, parent: Chromosome, donor: Chromosome) -> list[Any]:
        """The parent with one gene changed."""
        genes = list(parent.genes)
        place = self.random.randint(len(genes))
        gene, other = genes[place], donor.genes[self.random.randint(len(genes))]
        for chance in self.random.uniform(size=_TRIES):
            if chance < 0.1:
                nodes = other.program
            elif chance < 0.2:
                nodes = self._new_gene().program
            elif chance < 0.5:
                nodes = gene.crossover(other.program, self.random)[0]
            elif chance < 0.7:
                nodes = gene.subtree_mutation(self.random)[0]
            elif chance < 0.75:
                nodes = gene.hoist_mutation(self.random)[0]
            else:
                nodes = gene.point_mutation(self.random)[0]
            if nodes != gene.program and head_needed(nodes) <= self.study.head_length:
                genes[place] = self._gene(nodes)
                break
        return genes

    def _new_gene(self) -> Any:
        while True:
            gene = self._gene(None)
            # A branch of it, so that lone inputs and constants are genes too.
            start, end = gene.get_subtree(self.random)
            if head_needed(nodes := gene.program[start:end]) <= self.study.head_length:
                return self._gene(nodes)

    def _gene(self, nodes: list[Any] | None) -> Any:
        return _Program(
            function_set=FUNCTIONS,
            arities=_ARITIES,
            init_depth=(1, 3),
            init_method="half and half",
            n_features=len(self.problem.leaves),
            const_range=CONSTANTS,
            metric=None,
            p_point_replace=0.25,
            parsimony_coefficient=0.0,
            random_state=self.random,
            program=nodes,
        )
