"""Which moves to try on a tree, ranked before any is fitted.

A move that adds the column c to the Jacobian lowers the loss by about (c.r)^2/(c.c), with c and
the residual r both projected off the present Jacobian.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eqsmith.fitting.engines.native import edits
from eqsmith.fitting.engines.native.edits import FIXED, FREE_ATOM, FREE_FACTOR
from eqsmith.fitting.engines.native.least_squares import Fit, discount, linearise, loss_of
from eqsmith.fitting.engines.native.passes import NEGATIVE, Rows, line_of, picks_a_term
from eqsmith.fitting.engines.native.tree import (
    COLUMN,
    COS,
    EXP,
    LN,
    MAX,
    MIN,
    SIN,
    SUM,
    TAN,
    TERM,
    THIRD,
    Tree,
    child_count,
)
from eqsmith.fitting.engines.native.vectors import cholesky, dot, exp, kernel, leaf, solve
from eqsmith.formulas.evaluator import Floats

_CHEAP_POWERS = (1.0, -1.0, 0.5, -0.5, THIRD, -THIRD)
_UNKNOWN = np.inf
# A first-order gain falls short of what a full fit finds.
_OPTIMISM = 1.5


class Planner(NamedTuple):
    atoms: Floats  # each column, then each reciprocal (zeros where there is none), then ones
    neighbours: NDArray[np.int64]  # for each column, the one most like it
    moves: Tree
    offered: NDArray[np.int64]  # one number: the moves so far
    dice: Floats  # uniform random numbers, one for each of `moves`
    rolls: NDArray[np.int64]
    site: Floats  # the weighted slope of the output at the place being ranked
    lines: Floats
    gains: Floats
    estimates: Floats
    curvatures: Floats


@leaf
def _offer(
    plan: Planner, action: int, node: int, kind: int, first: int, second: int, free: int, value: float, gain: float
) -> None:
    if plan.offered[0] < len(plan.moves):
        move = plan.moves[plan.offered[0]]
        move.action, move.node, move.kind, move.first, move.second = action, node, kind, first, second
        move.free, move.value, move.gain = free, value, gain
        plan.offered[0] += 1


@leaf
def _chance(plan: Planner, probability: float) -> bool:
    plan.rolls[0] += 1
    return plan.dice[plan.rolls[0] % len(plan.dice)] < probability


@leaf
def _rank(plan: Planner, fit: Fit, constants: int, weights: Floats, values: Floats, slot: int) -> None:
    """Score the column weights*values, once the Jacobian's lines are orthonormal."""
    line = plan.lines[0]
    for i in range(len(line)):
        line[i] = weights[i] * values[i]
    discount(line, fit)
    length = dot(line, line)
    curvature = length * (1 + 1e-6) + 1e-30
    for index in range(constants):
        curvature -= dot(line, fit.jacobian[index]) ** 2
    along = dot(line, fit.jacobian[constants])
    plan.gains[slot] = along**2 / curvature if 1e-5 * length < curvature < 1e100 else 0.0
    plan.estimates[slot], plan.curvatures[slot] = along / curvature, curvature
    fit.work[0] += (constants + 3) / 4


@leaf
def _best(gains: Floats) -> int:
    best = 0
    for slot in range(len(gains)):
        if gains[slot] > gains[best]:
            best = slot
    return best


@leaf
def _multiplications(plan: Planner, rows: Rows, fit: Fit, constants: int, node: int, in_term: bool) -> None:
    none, columns = -1, rows.columns
    for column in range(columns):
        plan.gains[column] = plan.curvatures[column] = 0.0
        if not rows.traits[column]:
            _rank(plan, fit, constants, plan.site, rows.logs[column], column)
        elif (node or not rows.relative) and _chance(plan, 3 / (columns + 3)):
            _offer(plan, edits.MULTIPLY, node, none, column, none, FIXED, 1.0, _UNKNOWN)
    for _ in range(3 if in_term else 0):
        column = _best(plan.gains[:columns])
        if plan.gains[column] > 0:
            power = min(max(plan.estimates[column], -2.0), 2.0)
            _offer(plan, edits.MULTIPLY, node, none, column, none, FREE_ATOM, power, _OPTIMISM * plan.gains[column])
            plan.gains[column] = 0.0
    for choice in range(0, 6 if in_term else 2, 2):
        for column in range(columns):
            power = _CHEAP_POWERS[choice]
            # A fixed exponent overshoots in the linear model more than it does in the tree.
            power *= 1.0 if node == 0 and in_term else 0.7
            gain = plan.curvatures[column] * power * (2 * abs(plan.estimates[column]) - power)
            plan.gains[column] = gain if plan.curvatures[column] > 1e-9 else -np.inf
        for _ in range(2 if choice < 4 else 1):
            column = _best(plan.gains[:columns])
            gain = plan.gains[column]
            if gain > -np.inf:
                power = _CHEAP_POWERS[choice + (plan.estimates[column] < 0)]
                _offer(plan, edits.MULTIPLY, node, none, column, none, FIXED, power, max(gain, _OPTIMISM * gain))
                plan.gains[column] = -np.inf


@leaf
def _start(estimate: float, mean: float, largest: float) -> float:
    """A coefficient large enough to matter, and small enough that a difference stays positive."""
    if estimate > 0:
        return min(max(estimate, 0.03 / mean), 0.7 / mean)
    return -min(max(-estimate, 0.1 / largest), 0.7 / largest)


@leaf
def _offer_atom(plan: Planner, action: int, node: int, first: int, second: int, slot: int, influence: Floats) -> None:
    """Offer value*atom at a site, in each form that starts out the same way."""
    gain, estimate = _OPTIMISM * plan.gains[slot], plan.estimates[slot]
    one, two = plan.atoms[first], plan.atoms[second]
    largest, mean = 1e-300, 1e-300
    for i in range(len(one)):
        effect = abs(influence[i] * one[i] * two[i])
        largest = effect if effect > largest else largest
        mean += effect / len(one)
    value = _start(estimate, mean, largest)
    _offer(plan, action, node, SUM, first, second, FIXED, value, gain)
    if first >= 0:
        _offer(plan, action, node, SUM, first, second, FREE_ATOM, value, 2 * gain)
    if action == edits.ATTACH and first >= 0 and (estimate < 0 or _chance(plan, 0.2)):
        below = _start(-estimate, mean, largest)
        _offer(plan, edits.DIVIDE, node, SUM, first, second, FIXED, below, gain)
        _offer(plan, edits.DIVIDE, node, SUM, first, second, FREE_ATOM, below, 2 * gain)
    if action == edits.ATTACH:
        _offer(plan, action, node, EXP, first, second, FIXED, value, gain)
        if _chance(plan, 0.5):
            _offer(plan, action, node, SUM, first, second, FREE_FACTOR, value, 2 * gain)
        if _chance(plan, 0.5):
            _offer(plan, action, node, MAX if value > 0 else MIN, first, second, FIXED, 1.0, 2 * gain)


@leaf
def _additions(plan: Planner, rows: Rows, fit: Fit, constants: int, action: int, node: int, pairs: int) -> None:
    """Rank single atoms, then the best of them times each other one."""
    none, singles = -1, 2 * rows.columns
    influence, paired = plan.lines[1], plan.lines[2]
    for i in range(len(influence)):
        influence[i] = plan.site[i] / fit.roots[i]
    _rank(plan, fit, constants, plan.site, plan.atoms[-1], singles)
    if plan.gains[singles] > 0:
        _offer_atom(plan, action, node, none, none, singles, influence)
    for atom in range(singles):
        _rank(plan, fit, constants, plan.site, plan.atoms[atom], atom)
    for place in range(pairs + 1):
        first = _best(plan.gains[:singles])
        if plan.gains[first] <= 0:
            return
        _offer_atom(plan, action, node, first, none, first, influence)
        plan.gains[first] = 0.0
        if place == pairs:
            return
        values = plan.atoms[first]
        for i in range(len(paired)):
            paired[i] = plan.site[i] * values[i]
        for atom in range(singles):
            _rank(plan, fit, constants, paired, plan.atoms[atom], singles + atom)
        second = _best(plan.gains[singles : 2 * singles])
        if plan.gains[singles + second] > 0:
            _offer_atom(plan, action, node, first, second, singles + second, influence)


@leaf
def _growth(tree: Tree, rows: Rows, fit: Fit, plan: Planner, constants: int) -> None:
    for a in range(constants + 1):
        line = fit.jacobian[a]
        for b in range(a):
            share, earlier = dot(line, fit.jacobian[b]), fit.jacobian[b]
            for i in range(len(line)):
                line[i] -= share * earlier[i]
        scale = 1 / np.sqrt(dot(line, line) + 1e-7 * fit.gram[a, a] + 1e-30) if a < constants else 1.0
        for i in range(len(line)):
            line[i] *= scale
    site, roots = plan.site, fit.roots
    for node in range(len(tree)):
        item = tree[node]
        is_term = item.kind == TERM
        slopes, power = rows.slopes[node if is_term else item.parent], 1.0 if is_term else item.value
        for i in range(len(site)):
            site[i] = roots[i] * power * slopes[i]
        if is_term or (item.free and item.kind == COLUMN):
            _multiplications(plan, rows, fit, constants, node, is_term)
        if is_term and (node == 0 or _chance(plan, 0.5)):
            _additions(plan, rows, fit, constants, edits.ATTACH, node, 2)
        if item.kind == COLUMN and not _chance(plan, 0.7):
            continue
        if node == 0 or item.kind == COLUMN or (not is_term and picks_a_term(tree, node)):
            line = line_of(tree, node, rows)
            logs, signs, signed = rows.logs[line], rows.signs[line], rows.traits[line] & NEGATIVE
            sign = item.sign if is_term else 1
            for i in range(len(site)):
                site[i] *= sign * (signs[i] if signed else 1.0) * (exp(-logs[i]) if logs[i] > -300 else 0.0)
        elif is_term:
            continue
        else:
            slopes = rows.slopes[node]
            for i in range(len(site)):
                site[i] = roots[i] * slopes[i]
        _additions(plan, rows, fit, constants, edits.ADD, node, 1 if item.kind == COLUMN else 2)


@leaf
def _powers(tree: Tree, fit: Fit, plan: Planner, constants: int) -> None:
    """Fix, free or drop exponents. Fixing one raises the loss by its change squared over its variance."""
    none, index = -1, 0
    cholesky(fit.gram, constants, 1e-7, fit.lower)
    for node in range(len(tree)):
        item = tree[node]
        if not item.free:
            if node:
                _offer(plan, edits.REMOVE, node, none, none, none, FIXED, 0.0, _UNKNOWN)
            if item.kind != TERM and item.kind != EXP:
                _offer(plan, edits.SET_POWER, node, none, none, none, FREE_ATOM, item.value, _UNKNOWN)
                if abs(item.value) <= 1 and _chance(plan, 0.3):
                    power = np.sign(item.value) * (1.0 if abs(item.value) == 0.5 else 0.5)
                    _offer(plan, edits.SET_POWER, node, none, none, none, FIXED, power, _UNKNOWN)
            continue
        for other in range(constants):
            fit.saved[other] = other == index
        solve(fit.lower, constants, fit.saved, fit.step)
        stiffness = 0.5 / fit.step[index]
        index += 1
        if item.kind == TERM:
            if node:
                _offer(plan, edits.REMOVE, node, none, none, none, FIXED, 0.0, _UNKNOWN)
            continue
        _offer(plan, edits.REMOVE, node, none, none, none, FIXED, 0.0, -stiffness * item.value**2)
        for power in _CHEAP_POWERS:
            if power * item.value > 0:
                _offer(
                    plan, edits.SET_POWER, node, none, none, none, FIXED, power, -stiffness * (item.value - power) ** 2
                )


@leaf
def _reshapes(tree: Tree, rows: Rows, plan: Planner, node: int) -> None:
    """Moves on one factor that no linear model can rank, each tried by chance."""
    none, item = -1, tree[node]
    logs = rows.logs[line_of(tree, node, rows)]
    plain = item.kind == COLUMN or (item.kind == SUM and child_count(tree, node) == 1)
    for kind in (SUM, MAX, MIN):
        if not plain and kind != item.kind and (item.kind < EXP or kind == SUM) and _chance(plan, 0.7):
            _offer(plan, edits.SET_KIND, node, kind, none, none, FIXED, 0.0, _UNKNOWN)
    if item.kind == COLUMN and _chance(plan, 0.5):
        _offer(plan, edits.REPLACE, node, none, plan.neighbours[item.column], none, FIXED, 0.0, _UNKNOWN)
    if item.kind >= EXP:
        return
    for kind in (MAX, MIN):
        if _chance(plan, 0.5):
            # Cap at the value of a row picked at random.
            cap = logs[int(plan.dice[(plan.rolls[0] + 7) % len(plan.dice)] * len(logs))]
            _offer(plan, edits.ADD, node, kind, none, none, FIXED, np.exp(max(cap, _extent(logs)[1] - 5)), _UNKNOWN)


@leaf
def _extent(values: Floats) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for i in range(len(values)):
        low, high = min(low, values[i]), max(high, values[i])
    return low, high


@leaf
def _wraps(tree: Tree, rows: Rows, plan: Planner, node: int) -> None:
    """Put a function around a column, a group or a term, since sums of powers only imitate one."""
    item, line = tree[node], line_of(tree, node, rows)
    parts, traits = child_count(tree, node), rows.traits[line]
    if item.kind > SUM or (parts < 2 if item.kind == TERM else parts > 1):
        return
    low, high = _extent(rows.logs[line])
    action, trend = edits.WRAP, 1 if item.value > 0 else -1
    if item.kind == TERM or (item.kind == SUM and item.parent and _chance(plan, 0.6)):
        action, trend = edits.SUPPLANT, 1 if _chance(plan, 0.5) else -1
    for inner in (1, -1):
        least = low if inner > 0 else -high
        if (inner > 0 or not traits) and _chance(plan, 0.15):
            _offer(plan, action, node, EXP, trend * inner, inner, FIXED, 1.0, _UNKNOWN)
        if not traits and _chance(plan, 0.25):
            _offer(plan, action, node, LN, trend * inner, inner, FIXED, np.exp(0.7 - least), _UNKNOWN)
    for kind, outer, reach in ((SIN, trend, 1.5), (SIN, 1, 2.8), (COS, -trend, 1.2), (TAN, trend, 1.0)):
        if item.kind == COLUMN and _chance(plan, 0.12):
            _offer(plan, action, node, kind, outer, 1, FIXED, reach * np.exp(-high), _UNKNOWN)


@leaf
def _relocations(tree: Tree, plan: Planner, node: int) -> None:
    """Move a factor up or down a level, or under the exponent of a sibling."""
    none, item = -1, tree[node]
    holder = tree[item.parent].parent
    free = int(item.free)
    if item.kind == EXP:
        return
    if holder >= 0 and _chance(plan, 0.4):
        power = item.value * tree[holder].value
        exact = abs(tree[holder].value) == 1
        _offer(
            plan, edits.RELOCATE, node, none, tree[holder].parent, none, free if exact else FREE_ATOM, power, _UNKNOWN
        )
    for other in range(1, len(tree)):
        target = tree[other]
        if target.kind == TERM:
            beside = tree[target.parent]
            if target.parent != node and beside.parent == item.parent and beside.kind < EXP and _chance(plan, 0.3):
                exact = abs(beside.value) == 1
                _offer(
                    plan,
                    edits.RELOCATE,
                    node,
                    none,
                    other,
                    none,
                    free if exact else FREE_ATOM,
                    item.value / beside.value,
                    _UNKNOWN,
                )
        elif other != node and target.parent == item.parent and target.free and item.free:
            ratio = item.value / target.value
            if 0.6 < abs(ratio) <= 1 or (1 < abs(ratio) < 1.6 and target.kind != COLUMN):
                _offer(plan, edits.RELOCATE, node, none, other, none, FIXED, np.sign(ratio), _UNKNOWN)


@kernel
def plan_moves(tree: Tree, rows: Rows, fit: Fit, plan: Planner) -> int:
    """Fill `plan.moves` and return how many there are."""
    plan.offered[0] = plan.rolls[0] = 0
    if loss_of(tree, rows, fit) == np.inf:
        return 0
    constants = linearise(tree, rows, fit)
    _powers(tree, fit, plan, constants)
    _growth(tree, rows, fit, plan, constants)
    for node in range(1, len(tree)):
        _wraps(tree, rows, plan, node)
        if tree[node].kind != TERM:
            _reshapes(tree, rows, plan, node)
            _relocations(tree, plan, node)
    return plan.offered[0]
