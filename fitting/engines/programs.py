"""gplearn's programs: plain operators for them, their error, and their conversion to expressions.

gplearn's own operators are guarded: its sqrt(-4) is 2. Ours are not, so a program that is undefined on
a row loses, and the one that wins is the one that is printed.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from gplearn.functions import _Function

from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.expression import Expr, as_expr, call

_OPERATORS: dict[str, tuple[np.ufunc, Callable[..., Expr]]] = {
    "add": (np.add, lambda a, b: a + b),
    "sub": (np.subtract, lambda a, b: a - b),
    "mul": (np.multiply, lambda a, b: a * b),
    "div": (np.divide, lambda a, b: a / b),
    "sqrt": (np.sqrt, lambda a: call("sqrt", a)),
    "cbrt": (np.cbrt, lambda a: call("cbrt", a)),
    "log": (np.log, lambda a: call("ln", a)),
}
# `make_function` refuses an operator without a guard.
FUNCTIONS = tuple(_Function(function, name, function.nin) for name, (function, _) in _OPERATORS.items())
CONSTANTS = (-3.0, 3.0)
# An error is a share of the index's variance, so none that is defined reaches this.
UNDEFINED = 1e6
# What one node must gain of that share.
PARSIMONY = 0.002
GENERATIONS = 20


def to_expression(program: Iterable[Any], leaves: Sequence[Expr]) -> Expr:
    """From gplearn's list of nodes. Its text would give each constant to three decimals only."""
    nodes = iter(program)

    def build() -> Expr:
        node = next(nodes)
        if isinstance(node, _Function):
            return _OPERATORS[node.name][1](*(build() for _ in range(node.arity)))
        return leaves[node] if isinstance(node, int) else as_expr(node)

    return build()


def regress(outputs: Sequence[Floats], y: Floats, weights: Floats) -> tuple[Floats, float]:
    """The multiples of `outputs` whose sum fits best, and the share of the variance of `y` that it leaves.

    Evolution then has only shapes to find, not their scales. `weights` add up to 1.
    """
    basis = np.array(outputs)
    weighted = basis * weights
    products = weighted @ basis.T
    lengths = np.sqrt(products.diagonal())
    if not (np.isfinite(products).all() and lengths.all()):
        return np.zeros(len(basis)), UNDEFINED
    # The small ridge makes outputs of one shape share a multiple instead of cancelling each other.
    normal = products / np.outer(lengths, lengths) + 1e-9 * np.eye(len(basis))
    multiples = np.linalg.solve(normal, weighted @ y / lengths) / lengths
    variance = float(weights @ (y - weights @ y) ** 2)
    error = weights @ (multiples @ basis - y) ** 2 / max(variance, 1e-12)
    return multiples, float(error) if error < UNDEFINED else UNDEFINED


def generations(effort: float) -> int:
    return max(3, round(GENERATIONS * effort))
