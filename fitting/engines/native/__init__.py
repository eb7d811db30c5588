"""The native engine: a beam search over products of sums of power laws."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.engines.native.beam import Beam
from eqsmith.fitting.engines.native.printing import Printing
from eqsmith.fitting.engines.native.space import Space
from eqsmith.fitting.engines.native.tree import Tree, constant_tree
from eqsmith.fitting.loss import K, Loss
from eqsmith.fitting.task import Candidate, Task
from eqsmith.formulas.expression import Num, size
from eqsmith.formulas.tidy import factors_of, fraction


@dataclass(frozen=True, kw_only=True)
class _Found(Candidate):
    tree: Tree


def scout(dataset: Dataset, study: Study, seed: int, heartbeat: Callable[[], None]) -> list[Candidate]:
    """The first search, on the tests alone."""
    rng = np.random.default_rng([seed, 0])
    space = Space(dataset, dataset.columns, dataset.y, Loss.of(dataset).weights, rng)
    return _grown(space, (), study, K["share"], rng, heartbeat)


def search(task: Task) -> list[Candidate]:
    rng = np.random.default_rng([task.seed, 1])
    space = Space(task.dataset, task.columns, task.y, task.weights, rng)
    return _grown(space, task.scouted, task.study, 1 - K["share"], rng, task.heartbeat)


def _grown(
    space: Space,
    starts: Sequence[Candidate],
    study: Study,
    share: float,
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
        beam.grow(K["work"] * share * study.effort, heartbeat)
    found: list[Candidate] = []
    for members in beam.members:
        for member in members[: K["keep"]]:
            printing = Printing(member.tree, space.names, space.scales.tolist(), space.scale)
            expression = printing.expression if reference is None else printing.expression * reference
            found.append(
                _Found(
                    expression=expression,
                    constants=printing.constants,
                    engine="native",
                    tree=member.tree,
                )
            )
    return found
