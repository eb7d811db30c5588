"""The beam search: keep the best few trees of each size, and expand each size in turn."""

from collections.abc import Callable, Iterator

import numpy as np

from eqsmith.fitting.engines.native.edits import CHILD, breed
from eqsmith.fitting.engines.native.moves import plan_moves
from eqsmith.fitting.engines.native.pool import MEMBER, Pool, fit_brood
from eqsmith.fitting.engines.native.space import MAX_MOVES, Space
from eqsmith.fitting.engines.native.tree import MAX_NODES, NODE, Tree, printed_size
from eqsmith.fitting.loss import EXACT

_WIDTH = 4
# Trees a little over the limit are kept too, since a later move may shorten them.
_OVERSIZE = 3
# How far past the size that pays best the search goes on.
_REACH = 8
# A size is not expanded once a smaller one has a loss this many times lower.
_OUTDONE = 1.3
# The search has settled after this many expansions in which no size's best score fell by this much.
_PATIENCE, _PROGRESS = 200, 0.01


class Beam:
    def __init__(self, space: Space, max_size: int, rng: np.random.Generator) -> None:
        self.space = space
        self.rng = rng
        shape = (max_size + _OVERSIZE + 1, _WIDTH)
        members = np.zeros(shape, MEMBER)
        members["score"] = members["loss"] = np.inf
        trees = np.zeros((*shape, MAX_NODES), NODE)
        self.pool = Pool(members, trees, np.full(shape[0], np.inf), np.zeros(1 << 20, np.int64), space.size_price)
        self.trees = np.zeros((MAX_MOVES, MAX_NODES), NODE)
        self.brood = np.zeros(MAX_MOVES, CHILD)
        self.draft = np.zeros(MAX_NODES, NODE)
        self.scratch = np.zeros((2, MAX_NODES), np.int64)

    def plant(self, trees: list[Tree]) -> None:
        for index, tree in enumerate(trees):
            self.trees[index, : len(tree)] = tree
            self.brood[index] = (len(tree), printed_size(tree, *self.scratch), *self.rng.integers(1, 2**62, 2))
        self._fit(len(trees))

    def grow(self, work: float, effort: float, heartbeat: Callable[[], None]) -> None:
        """Until the work is spent or the search has settled. More effort allows more of both."""
        spent, members = self.space.fit.work, self.pool.members
        end = spent[0] + work * effort
        records, idle = np.full(len(members), np.inf), 0
        while spent[0] < end:
            before, least, scores = spent[0], np.inf, members["score"].min(axis=1)
            if (scores < records - _PROGRESS).any():
                records, idle = scores, 0
            elif idle >= _PATIENCE * max(effort, 1):
                return
            paying = int(np.argmin(scores + self.pool.size_price * np.arange(len(members))))
            for size in range(min(paying + _REACH + 1, len(members))):
                rivals = members[size].tolist()
                loss = min(rivals)[1]
                if loss < _OUTDONE * least and spent[0] < end:
                    heartbeat()
                    freshest = min((x[3], x[0], place) for place, x in enumerate(rivals) if x[2])[2]
                    self._expand(size, freshest)
                    idle += 1
                least = min(least, loss)
                if least < EXACT:
                    break
            if spent[0] == before:
                return

    def leaders(self, count: int) -> Iterator[Tree]:
        """The best trees of each size."""
        for members, trees in zip(self.pool.members, self.pool.trees, strict=True):
            for place in np.argsort(members["score"], kind="stable")[:count]:
                if length := members["length"][place]:
                    yield trees[place, :length].copy()

    def _expand(self, size: int, place: int) -> None:
        space, member = self.space, self.pool.members[size, place]
        member["expansions"] += 1
        parent = self.pool.trees[size, place, : member["length"]]
        self.rng.random(out=space.planner.dice)
        moves = space.planner.moves[: plan_moves(parent, space.rows, space.fit, space.planner)]
        nursery = (self.trees, self.brood, self.draft, self.scratch)
        self._fit(breed(parent, moves, space.rows.columns, member["loss"], self.pool.bars, *nursery))

    def _fit(self, count: int) -> None:
        space = self.space
        fit_brood(self.trees, self.brood[:count], space.rows, space.fit, space.probes, self.pool)
