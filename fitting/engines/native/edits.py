"""Carrying out a move on a tree."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from eqsmith.fitting.engines.native.tree import (
    COLUMN,
    EXP,
    MAX_NODES,
    SUM,
    TERM,
    UNUSED,
    Tree,
    child_count,
    fingerprint,
    first_child,
    normalise,
    printed_size,
)
from eqsmith.fitting.engines.native.vectors import kernel, leaf
from eqsmith.formulas.evaluator import Floats

(
    MULTIPLY,  # a term, or the base of a factor, by column^value
    ADD,  # value*atom to the sum in a factor or to the root; with `kind` max or min, cap it by that
    ATTACH,  # to a term the factor kind(1, value*atom), or exp(value*atom)
    DIVIDE,  # a term by 1 + value*atom
    REMOVE,
    SET_POWER,  # of a factor, to value
    SET_KIND,  # of a factor
    WRAP,  # a factor's base x becomes kind(value*x^second)^first; exp stands for 1 - exp(-...)
    SUPPLANT,  # the same around an inner term or group, in place of the root's factor that holds it
    RELOCATE,  # a factor to the term or into the factor `first`, with the exponent value
    REPLACE,  # a factor's column
) = range(11)

# An atom is up to two columns, each to the power 1 or -1: `first` and `second` number the
# columns and then their reciprocals, and -1 is none.
MOVE = np.dtype(
    [
        *[(name, "i8") for name in ("action", "node", "kind", "first", "second", "free")],
        ("value", "f8"),
        ("gain", "f8"),  # expected fall of the loss; infinite where it is not known
    ]
)
Move = Any  # one record of MOVE; compiled code reads its fields as attributes
# `code` stands for a child's structure, and `attempt` also for its parent and its starting value.
CHILD = np.dtype([(name, "i8") for name in ("length", "size", "code", "attempt")])
# Values of `free` for a new atom.
FIXED, FREE_ATOM, FREE_FACTOR = 0, 1, 2
_ROOM = 10


@leaf
def _new(draft: Tree, kind: int, parent: int, value: float) -> int:
    node = 0
    while draft[node].kind != UNUSED or draft[node].parent != -2:
        node += 1
    item = draft[node]
    item.kind, item.parent, item.value, item.column, item.sign, item.free = kind, parent, value, 0, 1, False
    return node


@leaf
def _new_column(draft: Tree, term: int, column: int, power: float, free: bool) -> None:
    item = draft[_new(draft, COLUMN, term, power)]
    item.column, item.free = column, free


@leaf
def _new_term(draft: Tree, factor: int, coefficient: float) -> int:
    term = _new(draft, TERM, factor, np.log(abs(coefficient)))
    draft[term].sign = 1 if coefficient > 0 else -1
    return term


@leaf
def _enclose(draft: Tree, node: int) -> int:
    """Put a group around the base of a factor or the whole of a term. Returns the group."""
    parent = draft[node].parent
    if draft[node].kind == TERM:
        outer = _new_term(draft, parent, 1.0)
        draft[node].parent = group = _new(draft, SUM, outer, 1.0)
        return group
    group = _new(draft, SUM, parent, draft[node].value)
    draft[group].free = draft[node].free
    draft[node].parent = _new_term(draft, group, 1.0)
    draft[node].value, draft[node].free = 1.0, False
    return group


@leaf
def _term_in(draft: Tree, node: int) -> int:
    """The term itself, or the term that makes up the base of a factor."""
    if draft[node].kind == TERM:
        return node
    if draft[node].kind != SUM or child_count(draft, node) > 1:
        node = _enclose(draft, node)
    return first_child(draft, node)


@leaf
def _new_atom(draft: Tree, factor: int, move: Move, columns: int) -> None:
    term = _new_term(draft, factor, move.value)
    if move.free == FREE_ATOM:
        group = _new(draft, SUM, term, 1.0)
        draft[group].free = True
        term = _new_term(draft, group, 1.0)
    for code in (move.first, move.second):
        if code >= 0:
            _new_column(draft, term, code % columns, 1.0 if code < columns else -1.0, False)
    draft[factor].free |= move.free == FREE_FACTOR


@leaf
def _hoist(draft: Tree, node: int) -> int:
    """Put a term or factor in place of the root's factor that holds it. Returns the new factor."""
    top = node
    while draft[top].parent:
        top = draft[top].parent
    draft[top].kind = UNUSED
    if draft[node].kind != TERM:
        draft[node].parent = 0
        return node
    draft[node].parent, draft[node].sign = _new(draft, SUM, 0, 1.0), 1
    return draft[node].parent


@leaf
def _wrap(draft: Tree, node: int, move: Move) -> None:
    term = _term_in(draft, node)
    holder = draft[term].parent
    draft[term].value = move.second * draft[term].value + np.log(move.value)
    for inner in range(len(draft)):
        if draft[inner].parent == term:
            draft[inner].value *= move.second
    factor = draft[holder]
    factor.kind, factor.value, factor.free = SUM if move.kind == EXP else move.kind, move.first, False
    if move.kind == EXP:
        _new_term(draft, holder, 1.0)
        draft[term].parent = _new(draft, EXP, _new_term(draft, holder, -1.0), 1.0)
        draft[term].sign = -1


@leaf
def _apply(draft: Tree, move: Move, columns: int) -> None:
    node, action = move.node, move.action
    item = draft[node]
    if action == MULTIPLY:
        _new_column(draft, _term_in(draft, node), move.first, move.value, move.free != FIXED)
    elif action == ADD:
        holds_it = item.kind > COLUMN and (item.kind == move.kind or (move.kind == SUM and item.kind >= EXP))
        factor = node if holds_it else _enclose(draft, node)
        draft[factor].kind = item.kind if holds_it else move.kind
        _new_atom(draft, factor, move, columns)
    elif action in (ATTACH, DIVIDE):
        factor = _new(draft, move.kind, node, 1.0 if action == ATTACH else -1.0)
        if move.kind != EXP:
            _new_term(draft, factor, 1.0)
        _new_atom(draft, factor, move, columns)
    elif action == REMOVE:
        item.kind = UNUSED
    elif action == SET_POWER:
        item.value, item.free = move.value, move.free != FIXED
    elif action == SET_KIND:
        item.kind = move.kind
    elif action in (WRAP, SUPPLANT):
        _wrap(draft, node if action == WRAP else _hoist(draft, node), move)
    elif action == RELOCATE:
        item.parent = _term_in(draft, move.first)
        item.value, item.free = move.value, move.free != FIXED
    else:
        item.column = move.first


@kernel
def breed(
    parent: Tree,
    moves: Tree,
    columns: int,
    loss: float,
    bars: Floats,
    trees: Tree,
    brood: Tree,
    draft: Tree,
    scratch: NDArray[np.int64],
) -> int:
    """Carry out each move, and keep the children that may get under the bar for their size."""
    count = 0
    if len(parent) + _ROOM > MAX_NODES:
        return count
    draft = draft[: len(parent) + _ROOM]
    lineage = fingerprint(parent, scratch[0])
    for index in range(len(moves)):
        for node in range(len(draft)):
            if node < len(parent):
                draft[node] = parent[node]
            else:
                draft[node].kind, draft[node].parent = UNUSED, -2
        _apply(draft, moves[index], columns)
        tree = trees[count, : normalise(draft, trees[count], scratch[0])]
        size = printed_size(tree, scratch[0], scratch[1])
        if size < len(bars) and loss - moves[index].gain < bars[size]:
            child = brood[count]
            child.length, child.size, child.code = len(tree), size, fingerprint(tree, scratch[0])
            child.attempt = child.code + lineage * (2 * int(4 * np.log(abs(moves[index].value) + 1e-9)) + 1)
            count += 1
    return count
