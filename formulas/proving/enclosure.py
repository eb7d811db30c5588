"""The range of an expression over boxes, by plain interval arithmetic."""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np

from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.expression import Call, Expr, Neg, Num, Pi, Power, Product, Sum, Var, children, literal, names_in
from eqsmith.formulas.proving import intervals
from eqsmith.formulas.proving.intervals import Span

Box = Mapping[str, Span]
# Ranges that some parts of an expression are already known to keep to.
Known = Mapping[Expr, Span]


def constant_value(node: Expr) -> float | None:
    """The evaluator's value of a part with no names in it."""
    value = literal(node)
    if value is None and not names_in(node):
        value = float(evaluate(node, {}))
    return None if value is None or np.isnan(value) else value


def enclose(node: Expr, box: Box, known: Known | None = None) -> Span:
    if isinstance(node, Var):
        return box[node.name]
    span = combine(node, [enclose(child, box, known) for child in children(node)])
    return span & known[node] if known and node in known else span


def combine(node: Expr, parts: Sequence[Span]) -> Span:
    """The range of a node, given those of its children."""
    match node:
        case Num(value):
            return intervals.exactly(value)
        case Pi():
            return intervals.PI
        case Neg():
            return -parts[0]
        case Sum():
            return sum(parts[1:], parts[0])
        case Product(_, divides):
            result = parts[0]
            for part, divisor in zip(parts[1:], divides[1:], strict=True):
                result = result / part if divisor else result * part
            return result
        case Power() if node.is_cube_root:
            return intervals.FUNCTIONS["cbrt"](parts[0])
        case Power(_, exponent):
            fixed = constant_value(exponent)
            return intervals.varying_power(*parts) if fixed is None else intervals.power(parts[0], fixed)
        case Call("min" | "max" as function):
            pick = np.minimum if function == "min" else np.maximum
            return Span(reduce(pick, (part.lo for part in parts)), reduce(pick, (part.hi for part in parts)))
        case Call(function):
            return intervals.FUNCTIONS[function](parts[0])
    raise TypeError(f"Cannot enclose {node!r}")
