"""The one evaluator. Every prediction and statistic comes from it, in float64."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eqsmith.formulas.expression import Call, Expr, Neg, Num, Pi, Power, Product, Sum, Var

Floats = NDArray[np.float64]

_UNARY: dict[str, Callable[[Any], Any]] = {
    "sqrt": np.sqrt,
    "cbrt": np.cbrt,
    "exp": np.exp,
    "ln": np.log,
    "log10": np.log10,
    "abs": np.abs,
    "step": lambda x: np.heaviside(x, 0.0),
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
}


def evaluate(expression: Expr, values: Mapping[str, ArrayLike]) -> Floats:
    """The value at each point; the arrays in `values` broadcast against each other.

    The result is NaN wherever any part is undefined or overflows, as in a spreadsheet:
    `1/(1/0)` and `0^0` are undefined. An expression with no names gives a 0-d array.
    """
    with np.errstate(all="ignore"):
        return np.asarray(_value(expression, values), dtype=np.float64)


def _value(node: Expr, values: Mapping[str, ArrayLike]) -> Any:
    match node:
        case Num(value):
            return np.float64(value)
        case Pi():
            return np.float64(np.pi)
        case Neg(operand):
            return -_value(operand, values)
        case Var(name):
            result: Any = np.asarray(values[name], dtype=np.float64)
        case Sum(terms):
            result = reduce(np.add, (_value(term, values) for term in terms))
        case Product(factors, divides):
            result = _value(factors[0], values)
            for factor, divisor in zip(factors[1:], divides[1:], strict=True):
                result = result / _value(factor, values) if divisor else result * _value(factor, values)
        case Power(base) if node.is_cube_root:
            result = np.cbrt(_value(base, values))
        case Power(base, exponent):
            result = _power(_value(base, values), _value(exponent, values))
        case Call("min" | "max" as function, arguments):
            pick = np.minimum if function == "min" else np.maximum
            result = reduce(pick, (_value(argument, values) for argument in arguments))
        case Call(function, (argument,)):
            result = _UNARY[function](_value(argument, values))
        case _:
            raise TypeError(f"Cannot evaluate {node!r}")
    infinite = np.isinf(result)
    return np.where(infinite, np.nan, result) if infinite.any() else result


def _power(base: Any, exponent: Any) -> Any:
    result = np.power(base, exponent)
    if (np.abs(exponent) > 0).all():
        return result
    # IEEE 754 gives 1 for 0^0, NaN^0 and 1^NaN.
    undefined = np.isnan(base) | np.isnan(exponent) | ((base == 0) & (exponent == 0))
    return np.where(undefined, np.nan, result)
