"""A tree's prediction and its analytic derivatives, worked in logarithms of magnitudes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eqsmith.fitting.engines.native.tree import COLUMN, COS, EXP, LN, MAX, MIN, SIN, SUM, TAN, TERM, Tree, child_count
from eqsmith.fitting.engines.native.vectors import exp, leaf, ln_abs
from eqsmith.formulas.evaluator import Floats

# Bits of `Rows.traits`.
NEGATIVE, VANISHES = 1, 2
# A smaller exponent on something that can be zero is a jump in disguise.
_LEAST_POWER_OF_ZERO = 0.2
_GREATEST_POWER = 6.0


class Rows(NamedTuple):
    """Points and the space to evaluate a tree on them.

    The first `columns` lines of `logs`, `signs` and `traits` hold the centred data; a line for
    each node follows.
    """

    columns: int
    relative: bool  # the output is ln(prediction); for a signed target, the prediction
    logs: Floats  # ln|term|, or ln|factor| before its exponent
    signs: Floats  # kept only where the line's traits say NEGATIVE
    traits: NDArray[np.int64]
    values: Floats  # by node: a term's value, or the sum inside a factor
    slopes: Floats  # by node: d output/d ln|term|, or d output/d (the sum inside a factor)
    floor: Floats  # the user's bounds on the output
    ceiling: Floats
    output: Floats


@leaf
def line_of(tree: Tree, node: int, rows: Rows) -> int:
    return tree[node].column if tree[node].kind == COLUMN else rows.columns + node


@leaf
def _term(tree: Tree, node: int, rows: Rows) -> bool:
    logs, signs = rows.logs[rows.columns + node], rows.signs[rows.columns + node]
    start, traits = tree[node].value, 0
    for i in range(len(logs)):
        logs[i] = start
    for child in range(node + 1, len(tree)):
        if tree[child].parent != node:
            continue
        line, power = line_of(tree, child, rows), tree[child].value
        own = rows.traits[line]
        if abs(power) > _GREATEST_POWER or (own & VANISHES and power < _LEAST_POWER_OF_ZERO):
            return False
        base = rows.logs[line]
        for i in range(len(logs)):
            logs[i] += power * base[i]
        if own & NEGATIVE:
            if tree[child].free or power != np.floor(power):
                return False
            if int(power) & 1:
                base = rows.signs[line]
                for i in range(len(logs)):
                    signs[i] = signs[i] * base[i] if traits & NEGATIVE else base[i]
                traits |= NEGATIVE
        traits |= own & VANISHES
    rows.traits[rows.columns + node] = traits
    return True


@leaf
def _term_values(tree: Tree, node: int, rows: Rows) -> None:
    line, sign = rows.columns + node, float(tree[node].sign)
    logs, signs, values = rows.logs[line], rows.signs[line], rows.values[node]
    for i in range(len(logs)):
        values[i] = sign * exp(logs[i])
    if rows.traits[line] & NEGATIVE:
        for i in range(len(logs)):
            values[i] *= signs[i]


@leaf
def _chosen_term(tree: Tree, node: int, rows: Rows) -> bool:
    """A max, a min or a group: the factor equals one of its terms."""
    logs, kind = rows.logs[rows.columns + node], tree[node].kind
    first, traits = True, 0
    for child in range(node + 1, len(tree)):
        if tree[child].parent != node:
            continue
        own, term = rows.traits[rows.columns + child], rows.logs[rows.columns + child]
        if own & NEGATIVE or tree[child].sign < 0:
            return False
        for i in range(len(logs)):
            logs[i] = term[i] if first or (term[i] > logs[i]) == (kind == MAX) else logs[i]
        traits = traits & own if kind == MAX and not first else traits | own
        first = False
    rows.traits[rows.columns + node] = traits
    return True


@leaf
def _function_of_sum(tree: Tree, node: int, rows: Rows) -> bool:
    line, kind = rows.columns + node, tree[node].kind
    logs, signs, total = rows.logs[line], rows.signs[line], rows.values[node]
    traits = VANISHES if kind in (SUM, SIN, TAN, LN) else 0
    for i in range(len(total)):
        total[i] = 0.0
    for child in range(node + 1, len(tree)):
        if tree[child].parent == node:
            _term_values(tree, child, rows)
            traits &= rows.traits[rows.columns + child]
            term = rows.values[child]
            for i in range(len(total)):
                total[i] += term[i]
    faults = 0
    for i in range(len(total)):
        faults += not abs(total[i]) < 1e200
        logs[i] = total[i]
    if kind == LN:
        for i in range(len(total)):
            faults += total[i] <= 0
            logs[i] = ln_abs(total[i])
    elif kind >= SIN:
        for i in range(len(total)):
            # More than a turn is curve-fitting, not physics.
            faults += abs(total[i]) > (np.pi / 2 if kind == TAN else 7.0)
            logs[i] = np.sin(total[i]) if kind == SIN else np.cos(total[i]) if kind == COS else np.tan(total[i])
    if kind != EXP:
        negatives = 0
        for i in range(len(total)):
            negatives += logs[i] < 0
            signs[i] = -1.0 if logs[i] < 0 else 1.0
            logs[i] = ln_abs(logs[i])
        if negatives:
            traits |= NEGATIVE if negatives == len(total) else NEGATIVE | VANISHES
    rows.traits[line] = traits
    return faults == 0


@leaf
def picks_a_term(tree: Tree, node: int) -> bool:
    kind = tree[node].kind
    return kind in (MAX, MIN) or (kind == SUM and child_count(tree, node) == 1)


@leaf
def forward(tree: Tree, rows: Rows) -> bool:
    """Fill `rows.output`. False if the tree is undefined on a row, or not positive where it must be."""
    for node in range(len(tree) - 1, -1, -1):
        if tree[node].kind == TERM:
            defined = _term(tree, node, rows)
        elif tree[node].kind == COLUMN:
            continue
        elif picks_a_term(tree, node):
            defined = _chosen_term(tree, node, rows)
        else:
            defined = _function_of_sum(tree, node, rows)
        if not defined:
            return False
    if not rows.relative:
        _term_values(tree, 0, rows)
    elif rows.traits[rows.columns] or tree[0].sign < 0:
        return False
    unbounded = rows.logs[rows.columns] if rows.relative else rows.values[0]
    output, slopes, floor, ceiling = rows.output, rows.slopes[0], rows.floor, rows.ceiling
    for i in range(len(output)):
        value = unbounded[i]
        held = floor[i] if value < floor[i] else ceiling[i] if value > ceiling[i] else value
        output[i] = held
        slopes[i] = 0.0 if held != value else 1.0 if rows.relative else value
    return True


@leaf
def backward(tree: Tree, rows: Rows) -> None:
    """Fill `rows.slopes` below the root, after `forward`."""
    for node in range(1, len(tree)):
        kind, parent, slopes = tree[node].kind, tree[node].parent, rows.slopes[node]
        if kind == COLUMN:
            continue
        if kind == TERM and picks_a_term(tree, parent):
            outer, power = rows.slopes[tree[parent].parent], tree[parent].value
            own, chosen = rows.logs[rows.columns + node], rows.logs[rows.columns + parent]
            for i in range(len(slopes)):
                slopes[i] = power * outer[i] if own[i] == chosen[i] else 0.0
        elif kind == TERM:
            outer, own = rows.slopes[parent], rows.values[node]
            for i in range(len(slopes)):
                slopes[i] = outer[i] * own[i]
        elif not picks_a_term(tree, node):
            outer, power, total = rows.slopes[parent], tree[node].value, rows.values[node]
            # First the factor over its own derivative.
            if kind >= SIN:
                for i in range(len(slopes)):
                    tangent = np.tan(total[i])
                    slopes[i] = tangent if kind == SIN else -1 / tangent if kind == COS else tangent / (1 + tangent**2)
            elif kind == LN:
                for i in range(len(slopes)):
                    slopes[i] = total[i] * ln_abs(total[i])
            else:
                for i in range(len(slopes)):
                    slopes[i] = total[i] if kind == SUM else 1.0
            for i in range(len(slopes)):
                slopes[i] = power * outer[i] / slopes[i] if slopes[i] != 0 else 0.0
