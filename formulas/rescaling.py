"""An expression for inputs in other units, with the factors folded into the numbers that it already has."""

from collections.abc import Mapping
from math import isfinite

from eqsmith.formulas.dimensions import scaled
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.expression import Call, Expr, Neg, Num, Power, Product, Sum, Var, literal, names_in

# By name: the old value is the factor times the new one, plus the offset.
Scales = Mapping[str, tuple[float, float]]

_DIGITS = 12  # so that the restated formula is still the one that was scored and proved
_ROOTS = {"sqrt": 1 / 2, "cbrt": 1 / 3, "abs": 1.0, "step": 0.0}


def rescaled(node: Expr, scales: Scales, result: tuple[float, float] = (1.0, 0.0)) -> Expr:
    """The expression in the new units of its names; `result` relates the old and new units of its own value."""
    inner, factor = pulled_out(node, scales)
    size, offset = result
    return _times(inner, factor / size) - _short(offset / size) if offset else _times(inner, factor / size)


def pulled_out(node: Expr, scales: Scales) -> tuple[Expr, float]:
    """An expression of the same form in the new units, and the factor by which the old one exceeds it."""
    match node:
        case Var(name):
            factor, offset = scales.get(name, (1.0, 0.0))
            return (node + _short(offset / factor) if offset else node), factor
        case Neg(operand):
            inner, factor = pulled_out(operand, scales)
            return Neg(inner), factor
        case Product(members, divides):
            pairs, factor = [pulled_out(member, scales) for member in members], 1.0
            for (_, own), divisor in zip(pairs, divides, strict=True):
                factor = factor / own if divisor else factor * own
            return Product(tuple(part for part, _ in pairs), divides), factor
        case Sum(terms):
            parts, factor = _in_common(terms, scales)
            return Sum(parts), factor
        case Call("min" | "max" as function, arguments):
            parts, factor = _in_common(arguments, scales)
            return Call(function, parts), factor
        case Call(function, (argument,)) if function in _ROOTS:
            inner, factor = pulled_out(argument, scales)
            return Call(function, (inner,)), factor ** _ROOTS[function]
        case Call(function, (argument,)):
            return Call(function, (rescaled(argument, scales),)), 1.0
        case Power(base, exponent) if not names_in(exponent) and isfinite(power := float(evaluate(exponent, {}))):
            inner, factor = pulled_out(base, scales)
            if abs(power) < 20:
                return Power(inner, exponent), factor**power
            return Power(_times(inner, factor), exponent), 1.0
        case Power(base, exponent):
            return Power(rescaled(base, scales), rescaled(exponent, scales)), 1.0
    return node, 1.0


def _in_common(parts: tuple[Expr, ...], scales: Scales) -> tuple[tuple[Expr, ...], float]:
    """Terms with one factor pulled out of them all: that of a term with no number of its own, if there is one."""
    pairs = [pulled_out(part, scales) for part in parts]
    bare = [factor for part, factor in pairs if _absorbed(part, 2.0) is None]
    common = next(iter(bare), 1.0 if any(literal(part) for part in parts) else pairs[0][1])
    return tuple(_times(part, factor / common) for part, factor in pairs), common


def _short(value: float) -> float:
    return float(f"{value:.{_DIGITS}g}")


def _times(node: Expr, factor: float) -> Expr:
    if _short(factor) == 1:
        return node
    return _absorbed(node, factor) or scaled(node, _short(factor))


def _absorbed(node: Expr, factor: float) -> Expr | None:
    """The node times the factor at no greater size, or None if it has no number to take it."""
    match node:
        case Num(value):
            return Num(_short(value * factor))
        case Neg(operand):
            inner = _absorbed(operand, factor)
            return inner and Neg(inner)
        case Sum(parts) | Call("min" | "max", parts):
            changed = tuple(filter(None, (_absorbed(part, factor) for part in parts)))
            if len(changed) == len(parts):
                return Call(node.function, changed) if isinstance(node, Call) else Sum(changed)
        case Product(members, divides):
            for place in sorted(range(len(members)), key=lambda place: not isinstance(members[place], Num)):
                if inner := _absorbed(members[place], 1 / factor if divides[place] else factor):
                    return Product((*members[:place], inner, *members[place + 1 :]), divides)
    return None
