"""The beam search: keep the best few trees of each size, and expand the best of each size first."""

from bisect import insort
from collections.abc import Callable
from dataclasses import dataclass
from math import log

import numpy as np

from eqsmith.fitting.engines.native.edits import breed
from eqsmith.fitting.engines.native.least_squares import BROOD, fit_brood
from eqsmith.fitting.engines.native.moves import plan_moves
from eqsmith.fitting.engines.native.space import MAX_MOVES, Space
from eqsmith.fitting.engines.native.tree import MAX, MAX_NODES, MIN, NODE, SIN, Tree, printed_size
from eqsmith.fitting.loss import EXACT, K, intricacy

K.update(width=4, over=3, slack=1.1, flat=0.002, reach=8)


@dataclass
class Member:
    tree: Tree
    size: int
    loss: float
    score: float
    expansions: int = 0


class Beam:
    def __init__(self, space: Space, max_size: int, rng: np.random.Generator) -> None:
        self.space = space
        self.rng = rng
        self.max_size = max_size
        self.members: list[list[Member]] = [[] for _ in range(max_size + K["over"] + 1)]
        self.bars = np.full(len(self.members), np.inf)
        self.seen = np.zeros(1 << 16, np.int64)
        self.trees = np.zeros((MAX_MOVES, MAX_NODES), NODE)
        self.brood = np.zeros(MAX_MOVES, BROOD)
        self.draft = np.zeros(MAX_NODES, NODE)
        self.scratch = np.zeros((2, MAX_NODES), np.int64)

    def plant(self, trees: list[Tree]) -> None:
        for index, tree in enumerate(trees):
            self.trees[index, : len(tree)] = tree
            self.brood[index] = (len(tree), printed_size(tree, *self.scratch), self.rng.integers(1, 2**62), 0)
        self._admit(len(trees))

    def grow(self, work: float, heartbeat: Callable[[], None]) -> None:
        spent = self.space.fit.work
        end = spent[0] + work
        while spent[0] < end:
            before = spent[0]
            least = np.inf
            for members in self.members[: self._best_size() + K["reach"] + 1]:
                if not members or spent[0] >= end:
                    continue
                if members[0].loss < 1.3 * least:
                    heartbeat()
                    self._expand(min(members, key=lambda member: member.expansions))
                least = min(least, members[0].loss)
                if least < EXACT:
                    break
            if spent[0] == before:
                return

    def _best_size(self) -> int:
        """The size whose accuracy best pays for it."""
        leaders = (members[0] for members in self.members if members)
        price = self.space.size_price
        return min(((leader.score + price * leader.size, leader.size) for leader in leaders), default=(0, 0))[1]

    def _expand(self, member: Member) -> None:
        space = self.space
        member.expansions += 1
        self.rng.random(out=space.planner.dice)
        moves = space.planner.moves[: plan_moves(member.tree, space.rows, space.fit, space.planner)]
        self._admit(
            breed(
                member.tree,
                moves,
                space.rows.columns,
                member.loss,
                self.bars,
                self.trees,
                self.brood,
                self.draft,
                self.scratch,
            )
        )

    def _admit(self, count: int) -> None:
        space, brood = self.space, self.brood[:count]
        fit_brood(self.trees, brood, space.rows, space.fit, space.probes, self.bars, self.seen)
        fitted = np.flatnonzero(brood["loss"] < np.inf)
        for index, (length, size, _, loss) in zip(fitted, brood[fitted].tolist(), strict=True):
            tree = self.trees[index, :length]
            kinds = tree["kind"].tolist()
            caps, waves = kinds.count(MAX) + kinds.count(MIN), sum(kind >= SIN for kind in kinds)
            score = log(loss + EXACT) + space.size_price * intricacy(sum(tree["free"].tolist()), caps, waves)
            members = self.members[size]
            if len(members) == K["width"] and score >= members[-1].score:
                continue
            # Two spellings of one function would crowd out a real alternative.
            twin = next((member for member in members if abs(member.loss - loss) < K["flat"] * loss), None)
            if twin is None or score < twin.score - K["flat"]:
                members[:] = [member for member in members if member is not twin]
                insort(members, Member(tree.copy(), size, loss, score), key=lambda member: member.score)
                del members[K["width"] :]
        if len(fitted):
            self._set_bars()

    def _set_bars(self) -> None:
        least = np.inf
        for size, members in enumerate(self.members):
            full = len(members) == K["width"]
            self.bars[size] = min(K["slack"] * least, max(member.loss for member in members) if full else np.inf)
            least = min([least, *(member.loss for member in members)])
