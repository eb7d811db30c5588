"""The native engine: a beam search over products of sums of power laws."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.engines.native.beam import Beam
from eqsmith.fitting.engines.native.printing import printed
from eqsmith.fitting.engines.native.space import Space
from eqsmith.fitting.engines.native.tree import Tree, constant_tree
from eqsmith.fitting.loss import Loss
from eqsmith.fitting.task import Candidate, Task
from eqsmith.formulas.expression import Num, size
from eqsmith.formulas.tidy import factors_of, fraction

# At --effort 1, in passes over the rows: for the first search, and for the one on the distillation set.
_SCOUT_WORK, _SEARCH_WORK = 3e6, 0.7e6
_KEPT_OF_A_SIZE = 2


@dataclass(frozen=True, kw_only=True)
class _Found(Candidate):
    tree: Tree


def scout(dataset: Dataset, study: Study, seed: int, heartbeat: Callable[[], None]) -> list[Candidate]:
    """The first search, on the tests alone."""
    rng = np.random.default_rng([seed, 0])
    space = Space(dataset, dataset.columns, dataset.y, Loss.of(dataset).weights, rng)
    return _grown(space, (), study, _SCOUT_WORK, rng, heartbeat)


def search(task: Task) -> list[Candidate]:
    """Go on from the first search. Its formulas stay in the running, since a teacher can also mislead."""
    rng = np.random.default_rng([task.seed, 1])
    space = Space(task.dataset, task.columns, task.y, task.weights, rng)
    return [*task.scouted, *_grown(space, task.scouted, task.study, _SEARCH_WORK, rng, task.heartbeat)]


def _grown(
    space: Space,
    starts: Sequence[Candidate],
    study: Study,
    work: float,
    rng: np.random.Generator,
    heartbeat: Callable[[], None],
) -> list[Candidate]:
    reference = space.dataset.reference
    room = study.max_size
    if reference is not None:
        # Its plain numbers will be folded into the leading constant.
        above, below = (
            [factor for factor in side if not isinstance(factor, Num)] for side in factors_of(reference)[:2]
        )
        room -= size(fraction(above, below)) + 1
    beam = Beam(space, max(room, 1), rng)
    beam.plant([constant_tree(1), constant_tree(-1), *(start.tree for start in starts if isinstance(start, _Found))])
    if space.names:
        beam.grow(work, study.effort, heartbeat)
    found: list[Candidate] = []
    for tree in beam.leaders(_KEPT_OF_A_SIZE):
        printing = printed(tree, space.names, space.scales.tolist(), space.scale)
        expression = printing.expression if reference is None else printing.expression * reference
        found.append(_Found(expression=expression, constants=printing.constants, engine="native", tree=tree))
    return found
