"""The best few trees of each size, and how a new one gets among them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eqsmith.fitting.engines.native.least_squares import Fit, descend
from eqsmith.fitting.engines.native.passes import Rows, forward
from eqsmith.fitting.engines.native.tree import MAX, MIN, SIN, TERM, Tree
from eqsmith.fitting.engines.native.vectors import kernel, leaf
from eqsmith.fitting.loss import EXACT, intricacy, steepness
from eqsmith.formulas.evaluator import Floats

leaf(intricacy)
leaf(steepness)

# An empty place has an infinite loss and score.
MEMBER = np.dtype([("score", "f8"), ("loss", "f8"), ("length", "i8"), ("expansions", "i8")])
# Losses this close are taken for two spellings of one function.
_SAME = 0.002
# A tree may be this much worse than a smaller one and still be kept, as a step to something better.
_SLACK = 1.1


class Pool(NamedTuple):
    members: Tree  # by size and place
    trees: Tree  # likewise
    bars: Floats  # by size: the loss to get under
    seen: NDArray[np.int64]  # a hash table of structures admitted and attempts made
    size_price: float


class Probes(NamedTuple):
    """Points all over the domain. They weed out early what the proof would refuse."""

    rows: Rows
    lesser: NDArray[np.int64]  # pairs of points that a declared direction puts in order
    greater: NDArray[np.int64]
    gaps: Floats  # by how much the reference alone rises from the lesser to the greater
    bound_size: int  # what printing the bounds as min and max adds to the size


@leaf
def _size_on_probes(tree: Tree, size: int, probes: Probes) -> int:
    """The size with any bounds that the tree needs; -1 if it breaks a rule."""
    if not forward(tree, probes.rows):
        return -1
    output = probes.rows.output
    for pair in range(len(probes.lesser)):
        if output[probes.greater[pair]] + probes.gaps[pair] < output[probes.lesser[pair]] - 1e-9:
            return -1
    for i in range(len(output)):
        if output[i] == probes.rows.floor[i] or output[i] == probes.rows.ceiling[i]:
            return size + probes.bound_size
    return size


@leaf
def _set_bars(pool: Pool) -> None:
    least = np.inf
    for size in range(len(pool.bars)):
        members, worst, smaller = pool.members[size], 0.0, least
        for place in range(len(members)):
            worst, least = max(worst, members[place].loss), min(least, members[place].loss)
        pool.bars[size] = min(_SLACK * smaller, worst)


@leaf
def _admit(tree: Tree, size: int, loss: float, pool: Pool) -> None:
    constants = caps_and_waves = minus_signs = 0
    steep = 0.0
    for node in range(len(tree)):
        steep += 0.0 if tree[node].kind == TERM else steepness(tree[node].value)
        constants += tree[node].free
        caps_and_waves += MAX <= tree[node].kind <= MIN or tree[node].kind >= SIN
        minus_signs += tree[node].sign < 0
    score = np.log(loss + EXACT) + pool.size_price * intricacy(constants, caps_and_waves, minus_signs, steep, loss)
    members, rival, margin = pool.members[size], 0, 0.0
    for place in range(len(members)):
        # A twin would crowd out a real alternative, so it is the one to beat.
        if abs(members[place].loss - loss) < _SAME * loss:
            rival, margin = place, _SAME
            break
        if members[place].score > members[rival].score:
            rival = place
    member = members[rival]
    if score < member.score - margin:
        member.score, member.loss, member.length, member.expansions = score, loss, len(tree), 0
        for node in range(len(tree)):
            pool.trees[size, rival, node] = tree[node]
        _set_bars(pool)


@kernel
def fit_brood(trees: Tree, brood: Tree, rows: Rows, fit: Fit, probes: Probes, pool: Pool) -> None:
    """Fit each tree that is new, and admit those that earn a place."""
    seen, bars, last = pool.seen, pool.bars, len(pool.seen) - 1
    for index in range(len(brood)):
        child = brood[index]
        if seen[child.code & last] == child.code or seen[child.attempt & last] == child.attempt:
            continue
        seen[child.attempt & last] = child.attempt
        tree = trees[index, : child.length]
        loss = descend(tree, rows, fit, bars[child.size])
        if loss < bars[child.size]:
            seen[child.code & last] = child.code
            size = _size_on_probes(tree, child.size, probes)
            if 0 <= size < len(bars) and loss < bars[size]:
                _admit(tree, size, loss, pool)
