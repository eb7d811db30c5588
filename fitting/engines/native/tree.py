"""The form that the engine searches, as a table of nodes in which parents come first.

    term   = sign * coefficient * product of factor^exponent        (node 0 is a term)
    factor = a column | sum, max or min of terms | exp, ln, sin, cos or tan of a sum of terms

A sum of one term is a group such as (a/d)^p, in which one exponent serves several columns.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from eqsmith.fitting.engines.native.vectors import kernel, leaf

TERM, COLUMN, SUM, MAX, MIN, EXP, LN, SIN, COS, TAN, UNUSED = range(11)
MAX_NODES = 96
THIRD = 1 / 3

# `value` is a term's ln|coefficient| or a factor's exponent; `free` says whether it is fitted.
NODE = np.dtype(
    [("value", "f8"), ("kind", "i8"), ("parent", "i8"), ("column", "i8"), ("sign", "i8"), ("free", "?")], align=True
)
Tree = NDArray[Any]


def constant_tree(sign: int) -> Tree:
    return np.array([(0.0, TERM, -1, 0, sign, True)], NODE)


@leaf
def child_count(tree: Tree, node: int) -> int:
    count = 0
    for other in range(len(tree)):
        count += tree[other].parent == node and tree[other].kind != UNUSED
    return count


@leaf
def first_child(tree: Tree, node: int) -> int:
    for other in range(len(tree)):
        if tree[other].parent == node and tree[other].kind != UNUSED:
            return other
    return -1


@leaf
def scales(kind: int) -> bool:
    """Whether a constant can be multiplied into this kind of factor."""
    return SUM <= kind <= MIN


@leaf
def is_cheap(power: float) -> bool:
    """Whether an exponent prints without a number."""
    return abs(power) == 1 or abs(power) == 0.5 or abs(power) == THIRD


@leaf
def _drop_second_constant(tree: Tree, node: int) -> bool:
    """A sum needs only one term that is a plain number."""
    seen = False
    for term in range(len(tree)):
        if tree[term].parent == node and tree[term].kind == TERM and first_child(tree, term) < 0:
            if seen:
                tree[term].kind = UNUSED
                return True
            seen = True
    return False


@leaf
def _simplify_factor(tree: Tree, node: int) -> bool:
    factor, outer = tree[node], tree[tree[node].parent]
    if factor.kind == COLUMN:
        for other in range(node):
            twin = tree[other]
            if twin.kind == COLUMN and twin.parent == factor.parent and twin.column == factor.column:
                twin.value += factor.value
                twin.free |= factor.free or not is_cheap(twin.value)
                twin.kind = COLUMN if twin.value != 0 else UNUSED
                factor.kind = UNUSED
                return True
        return False
    terms = child_count(tree, node)
    if terms > 1:
        return _drop_second_constant(tree, node)
    only = first_child(tree, node)
    inside = child_count(tree, only) if terms else 0
    if inside and not scales(factor.kind):
        return False
    if inside > 1 and (factor.free or not is_cheap(factor.value)):
        factor.kind = SUM
        tree[only].sign = 1
        return False
    if terms and scales(factor.kind):
        outer.value += factor.value * tree[only].value
        outer.sign *= tree[only].sign if abs(factor.value) == 1 else 1
    for other in range(len(tree)):
        if inside and tree[other].parent == only:
            tree[other].parent = factor.parent
            if tree[other].kind == EXP:
                tree[other].free = False
            else:
                tree[other].value *= factor.value
                tree[other].free |= factor.free or not is_cheap(tree[other].value)
    factor.kind = UNUSED
    return True


@leaf
def normalise(draft: Tree, tree: Tree, origin: NDArray[np.int64]) -> int:
    """Write an edited draft to `tree` without idle groups, parents first. Returns its length."""
    changed = True
    while changed:
        changed = False
        for node in range(len(draft)):
            if draft[node].kind != TERM and draft[node].kind != UNUSED:
                changed |= _simplify_factor(draft, node)
    length, place = 0, -1
    while place < length:
        above = origin[place] if place >= 0 else -1
        first = True
        for node in range(len(draft)):
            if draft[node].parent == above and draft[node].kind != UNUSED:
                tree[length] = draft[node]
                tree[length].parent = place
                if draft[node].kind == TERM:
                    # One coefficient of a sum repeats the coefficient outside it.
                    tree[length].free = not (first and place >= 0 and scales(tree[place].kind))
                origin[length] = node
                length += 1
                first = False
        place += 1
    return length


@leaf
def fingerprint(tree: Tree, codes: NDArray[np.int64]) -> int:
    """A hash of the structure that ignores fitted values and the order of children."""
    for node in range(len(tree)):
        codes[node] = 0
    code = 0
    for node in range(len(tree) - 1, -1, -1):
        item = tree[node]
        code = item.kind + 16 * (item.column if item.kind == COLUMN else item.sign + 1)
        if item.kind != TERM:
            code += 4096 * (9999 if item.free else int(60 * item.value))
        code = (code + codes[node]) * 0x2545F4914F6CDD1D
        code = (code ^ (code >> 29)) * 0x5851F42D4C957F2D
        code ^= code >> 32
        if node:
            codes[item.parent] += code
    return code


@kernel
def printed_size(tree: Tree, sizes: NDArray[np.int64], surcharges: NDArray[np.int64]) -> int:
    """The size as printed, with each coefficient placed where it costs least.

    `surcharges` gets what each node adds if it must also carry a constant factor.
    """
    for node in range(len(tree) - 1, -1, -1):
        kind = tree[node].kind
        total, parts, roots, numerator = 0, 0, 0, False
        surcharge = 2 if kind == TERM else 0
        for child in range(node + 1, len(tree)):
            if tree[child].parent != node:
                continue
            parts += 1
            total += sizes[child]
            if kind != TERM:
                total += surcharges[child]
                surcharge = max(surcharge, surcharges[child])
                continue
            surcharge = min(surcharge, surcharges[child])
            power = abs(tree[child].value)
            if tree[child].free or not is_cheap(power):
                total += 2
                numerator = True
            else:
                # All square roots of a term share one sign, as do its cube roots.
                roots |= 1 if power == 0.5 else 2 if power == THIRD else 0
                numerator |= tree[child].value > 0
        if kind == TERM:
            sizes[node] = total + parts - 1 + (roots & 1) + (roots >> 1) + (0 if numerator else 2)
            surcharges[node] = surcharge if numerator else 0
        elif scales(kind):
            sizes[node] = total - surcharge + (parts - 1 if kind == SUM else 1)
            surcharges[node] = surcharge
        else:
            sizes[node] = 1 if kind == COLUMN else total + parts
            surcharges[node] = 2
    return sizes[0] + surcharges[0]
