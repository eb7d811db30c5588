"""An expression as Python that is undefined wherever the evaluator is."""

import keyword
import unicodedata
from collections.abc import Iterable

from eqsmith.formulas.expression import Call, Expr, Power, Product, Sum, children, literal, walk
from eqsmith.formulas.printer import Binding, Printer

# What the generated function itself uses, and so no argument may hide.
_RESERVED = frozenset(
    "math warnings annotations Callable abs all float list map tuple max min str sum zip __debug__ "  # noqa: SIM905
    "ArithmeticError OverflowError ValueError".split()
)
_HELPERS = {
    "cbrt": "def {}(x: float) -> float:\n    return math.copysign(abs(x) ** (1 / 3), x)",
    "step": "def {}(x: float) -> float:\n    return 1.0 if x > 0 else 0.0",
    "power": (
        "def {}(base: float, exponent: float) -> float:\n"
        "    if base == exponent == 0:\n"
        '        raise ValueError("0 to the power 0")\n'
        "    return math.pow(base, exponent)"
    ),
    "finite": (
        "def {}(x: float) -> float:\n"
        "    if not math.isfinite(x):\n"
        '        raise OverflowError("too large a number")\n'
        "    return x"
    ),
}


class PythonPrinter(Printer):
    """Also hands out the function's names, so that none is a keyword or hides another."""

    def __init__(self, names: Iterable[str]) -> None:
        self._taken: set[str] = set()
        self._helpers: dict[str, str] = {}
        # Names that can stay as they are go first: lambda_ keeps its name when lambda needs a new one.
        self.names = {name: self.claim(name) for name in sorted(dict.fromkeys(names), key=_must_change)}

    def claim(self, wanted: str) -> str:
        name = unicodedata.normalize("NFKC", wanted)  # as Python reads a name
        while name in self._taken or _must_change(name):
            name += "_"
        self._taken.add(name)
        return name

    def helper_definitions(self) -> list[str]:
        """The small functions that what was printed so far calls."""
        return [_HELPERS[helper].format(name) for helper, name in self._helpers.items()]

    def name(self, name: str) -> str:
        return self.names[name]

    def number(self, value: float) -> str:
        text = super().number(value)
        # Python's whole numbers are exact and unbounded, which floats are not.
        return text if value < 1e6 or "." in text or "e" in text else text + ".0"

    def pi(self) -> str:
        return "math.pi"

    def product(self, node: Product) -> str:
        return "".join(
            (" / " if divides else " * ") + self._operand(factor, Binding.PRODUCT, hides_overflow=divides)
            for factor, divides in zip(node.factors, node.divides, strict=True)
        )[3:]

    def power(self, node: Power) -> str:
        exponent = literal(node.exponent)
        if node.is_cube_root:
            return self._apply(self._helper("cbrt"), node.base)
        if exponent and exponent % 1 == 0 and literal(node.base) is None:
            return f"{self._operand(node.base, Binding.POWER)} ** {self.within(node.exponent, Binding.POWER)}"
        # math.pow raises where ** would give a complex number.
        may_be_zeros = not exponent and not literal(node.base)
        return self._apply(self._helper("power") if may_be_zeros else "math.pow", node.base, node.exponent)

    def call(self, node: Call) -> str:
        if node.function in _HELPERS:
            return self._apply(self._helper(node.function), *node.arguments)
        own = {"ln": "math.log", "abs": "abs", "min": "min", "max": "max"}
        return self._apply(own.get(node.function, f"math.{node.function}"), *node.arguments)

    def _apply(self, function: str, *arguments: Expr) -> str:
        return f"{function}({', '.join(map(self._operand, arguments))})"

    def _operand(self, node: Expr, around: Binding | None = None, hides_overflow: bool = True) -> str:
        """A product overflows silently to infinity, which a division or a function could turn into a number."""
        if hides_overflow and _may_overflow(node):
            return f"{self._helper('finite')}({self.print(node)})"
        return self.print(node) if around is None else self.within(node, around)

    def _helper(self, helper: str) -> str:
        if helper not in self._helpers:
            self._helpers[helper] = self.claim(helper)
        return self._helpers[helper]


def _must_change(name: str) -> bool:
    return keyword.iskeyword(name) or name in _RESERVED or not unicodedata.is_normalized("NFKC", name)


def _may_overflow(node: Expr) -> bool:
    """Only exponential growth gets near 1e308. Python's own functions raise when they overflow."""
    if not isinstance(node, Sum | Product):
        return not isinstance(node, Call | Power) and any(map(_may_overflow, children(node)))
    return any(
        (isinstance(part, Call) and part.function in ("exp", "sinh", "cosh"))
        or (isinstance(part, Power) and abs(literal(part.exponent) or 99) > 10)
        for part in walk(node)
    )
