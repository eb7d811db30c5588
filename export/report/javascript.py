"""An expression as JavaScript. `operators.js` holds the functions that it calls."""

from collections.abc import Mapping

from eqsmith.formulas.expression import Call, Expr, Neg, Power, Product, Sum
from eqsmith.formulas.printer import Binding, Printer

_FUNCTIONS = {"ln": "Math.log", "step": "step"}  # the others have their own names in Math


class JavaScriptPrinter(Printer):
    """Reads each name from a slot of the array `v`, so that no text of the user's becomes code.

    Every operation goes through `finite`: JavaScript alone would let 1/(1/0) be 0.
    """

    def __init__(self, slots: Mapping[str, int]) -> None:
        self.slots = slots

    def function(self, expression: Expr) -> str:
        return f"v => {self.print(expression)}"

    def within(self, node: Expr, around: Binding) -> str:
        # All else is printed as a call, which brings its own brackets.
        return self.brackets(self.print(node)) if isinstance(node, Neg) else self.print(node)

    def name(self, name: str) -> str:
        return f"v[{self.slots[name]}]"

    def pi(self) -> str:
        return "Math.PI"

    def sum(self, node: Sum) -> str:
        return f"finite({super().sum(node)})"

    def product(self, node: Product) -> str:
        return f"finite({super().product(node)})"

    def power(self, node: Power) -> str:
        if node.is_cube_root:
            return f"Math.cbrt({self.print(node.base)})"
        return f"power({self.print(node.base)}, {self.print(node.exponent)})"

    def call(self, node: Call) -> str:
        function = _FUNCTIONS.get(node.function, f"Math.{node.function}")
        return f"finite({function}({', '.join(map(self.print, node.arguments))}))"
