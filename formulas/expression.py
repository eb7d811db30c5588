"""The expression tree. It holds a formula exactly as printed and never simplifies itself."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

# step(x) is 1 above zero and 0 otherwise: code formulas need it for their branches.
UNARY_FUNCTIONS = (
    *("sqrt", "cbrt", "exp", "ln", "log10", "abs", "step"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"),
)
FUNCTIONS = (*UNARY_FUNCTIONS, "min", "max")


class Expr:
    """A node of the tree. Python's operators build larger trees; `str` gives the formula text."""

    def __add__(self, other: Expr | float) -> Expr:
        return Sum((*(self.terms if isinstance(self, Sum) else (self,)), as_expr(other)))

    def __sub__(self, other: Expr | float) -> Expr:
        return self + -as_expr(other)

    def __mul__(self, other: Expr | float) -> Expr:
        return self._extended(other, divides=False)

    def __truediv__(self, other: Expr | float) -> Expr:
        return self._extended(other, divides=True)

    def __pow__(self, other: Expr | float) -> Expr:
        return Power(self, as_expr(other))

    def __neg__(self) -> Expr:
        return self.operand if isinstance(self, Neg) else Neg(self)

    def _extended(self, other: Expr | float, divides: bool) -> Expr:
        start = self if isinstance(self, Product) else Product((self,), (False,))
        return Product((*start.factors, as_expr(other)), (*start.divides, divides))

    def __str__(self) -> str:
        from eqsmith.formulas.printer import Printer

        return Printer().print(self)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        """Store an expression as its text."""
        from pydantic_core import core_schema

        from eqsmith.formulas.parser import parse_stored

        return core_schema.no_info_after_validator_function(
            parse_stored,
            core_schema.str_schema(),
            serialization=core_schema.plain_serializer_function_ser_schema(str),
        )


@dataclass(frozen=True)
class Num(Expr):
    """A number that is not negative; `as_expr` wraps a negative one in `Neg`."""

    value: float


@dataclass(frozen=True)
class Var(Expr):
    name: str


@dataclass(frozen=True)
class Pi(Expr):
    pass


@dataclass(frozen=True)
class Neg(Expr):
    operand: Expr


@dataclass(frozen=True)
class Sum(Expr):
    """Terms added from the left. A subtracted term is a `Neg`."""

    terms: tuple[Expr, ...]


@dataclass(frozen=True)
class Product(Expr):
    """Factors applied from the left. `divides` marks the divisors; the first is never one."""

    factors: tuple[Expr, ...]
    divides: tuple[bool, ...]

    @property
    def above(self) -> tuple[Expr, ...]:
        return tuple(f for f, divides in zip(self.factors, self.divides, strict=True) if not divides)

    @property
    def below(self) -> tuple[Expr, ...]:
        return tuple(f for f, divides in zip(self.factors, self.divides, strict=True) if divides)


@dataclass(frozen=True)
class Power(Expr):
    base: Expr
    exponent: Expr

    @property
    def is_cube_root(self) -> bool:
        """`x^(1/3)` is the real cube root. Other fractional powers of a negative are undefined."""
        return self.exponent == Num(1.0) / 3


@dataclass(frozen=True)
class Call(Expr):
    function: str
    arguments: tuple[Expr, ...]


def as_expr(value: Expr | float) -> Expr:
    if isinstance(value, Expr):
        return value
    return Neg(Num(-float(value))) if value < 0 else Num(abs(float(value)))


def call(function: str, *arguments: Expr | float) -> Expr:
    return Call(function, tuple(map(as_expr, arguments)))


def children(node: Expr) -> tuple[Expr, ...]:
    match node:
        case Neg(operand):
            return (operand,)
        case Sum(parts) | Product(parts) | Call(_, parts):
            return parts
        case Power(base, exponent):
            return (base, exponent)
    return ()


def map_children(node: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """The same node with `change` applied to each child, from the left."""
    parts = tuple(map(change, children(node)))
    match node:
        case Neg():
            return Neg(*parts)
        case Sum():
            return Sum(parts)
        case Product():
            return replace(node, factors=parts)
        case Power():
            return Power(*parts)
        case Call(function):
            return Call(function, parts)
    return node


def walk(node: Expr) -> Iterator[Expr]:
    """Every node, parents first and from the left."""
    yield node
    for child in children(node):
        yield from walk(child)


def names_in(node: Expr) -> tuple[str, ...]:
    """The names used, in order of first appearance."""
    return tuple(dict.fromkeys(part.name for part in walk(node) if isinstance(part, Var)))


def substitute(node: Expr, replacements: Mapping[str, Expr]) -> Expr:
    if isinstance(node, Var):
        return replacements.get(node.name, node)
    return map_children(node, lambda child: substitute(child, replacements))


def literal(node: Expr) -> float | None:
    """The value of a signed number or of a fraction of whole numbers, else None."""
    match node:
        case Num(value):
            return value
        case Neg(operand):
            inner = literal(operand)
            return None if inner is None else -inner
        case Product((Num(top), Num(bottom)), (False, True)) if bottom and top % 1 == bottom % 1 == 0:
            return top / bottom
    return None


def size(node: Expr) -> int:
    """Operands plus operators as printed. A sign is free; an exponent such as 2/3 is one number."""
    match node:
        case Neg(operand):
            return size(operand)
        case Sum(parts) | Product(parts):
            return sum(map(size, parts)) + len(parts) - 1
        case Power(base, exponent) if literal(exponent) is not None:
            return size(base) + 2
    return 1 + sum(map(size, children(node)))
