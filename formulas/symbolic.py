"""The SymPy view of an expression, built unevaluated so that it keeps its printed form."""

from collections.abc import Collection, Mapping
from typing import Any

import sympy

from eqsmith.formulas.expression import Call, Expr, Neg, Num, Pi, Power, Product, Sum, Var, children

_RENAMED = {"ln": sympy.log, "abs": sympy.Abs, "min": sympy.Min, "max": sympy.Max}


def to_sympy(
    expression: Expr,
    never_negative: Collection[str] = (),
    lookups: Mapping[str, tuple[str, Mapping[str, float]]] | None = None,
) -> sympy.Expr:
    """`lookups` maps a coefficient's name to its text input and its value for each category."""

    def convert(node: Expr) -> Any:
        match node:
            case Num(value):
                return sympy.Integer(int(value)) if value % 1 == 0 and value < 1e15 else sympy.Float(value)
            case Var(name) if lookups and name in lookups:
                column, coefficients = lookups[name]
                chosen = sympy.Symbol(column)
                return sympy.Piecewise(
                    *((value, sympy.Eq(chosen, sympy.Symbol(label))) for label, value in coefficients.items())
                )
            case Var(name):
                return sympy.Symbol(name)
            case Pi():
                return sympy.pi
            case Neg(operand):
                inner = convert(operand)
                return -inner if inner.is_Atom else sympy.Mul(-1, *sympy.Mul.make_args(inner), evaluate=False)
            case Sum(terms):
                return sympy.Add(*map(convert, terms), evaluate=False)
            case Product(factors, divides):
                parts = [
                    sympy.Pow(convert(factor), -1, evaluate=False) if divisor else convert(factor)
                    for factor, divisor in zip(factors, divides, strict=True)
                ]
                return sympy.Mul(*parts, evaluate=False)
            case Power(base) if node.is_cube_root:
                return cube_root(base)
            case Power(base, exponent):
                power = convert(exponent)
                return sympy.Pow(convert(base), power if power.free_symbols else power.doit(), evaluate=False)
            case Call("cbrt", (argument,)):
                return cube_root(argument)
            case Call("log10", (argument,)):
                return sympy.log(convert(argument), evaluate=False) / sympy.log(10)
            case Call("step", (argument,)):
                return sympy.Heaviside(convert(argument), 0)
            case Call(function, arguments):
                build = _RENAMED.get(function) or getattr(sympy, function)
                return build(*map(convert, arguments), evaluate=False)
        raise TypeError(f"Cannot convert {node!r}")

    def may_be_negative(node: Expr) -> bool:
        match node:
            case Var(name):
                return name not in never_negative
            case Power(base):
                return may_be_negative(base)
            case Call("sqrt" | "exp" | "abs"):
                return False
            case Num() | Pi() | Sum() | Product() | Call("min" | "max" | "cbrt"):
                return any(map(may_be_negative, children(node)))
        return True

    def cube_root(argument: Expr) -> Any:
        inner = convert(argument)
        if may_be_negative(argument):
            # SymPy's own cube root of a negative number is complex.
            return sympy.sign(inner, evaluate=False) * sympy.cbrt(sympy.Abs(inner, evaluate=False), evaluate=False)
        return sympy.cbrt(inner, evaluate=False)

    return convert(expression)
