"""An expression as one line of text. Printers for other infix languages subclass this one."""

from decimal import Decimal
from enum import IntEnum

from eqsmith.formulas.expression import Call, Expr, Neg, Num, Pi, Power, Product, Sum, Var


class Binding(IntEnum):
    """How tightly a node holds together; a looser one inside a tighter one needs brackets."""

    SUM = 1
    PRODUCT = 2
    POWER = 3
    ATOM = 4


def binding(node: Expr) -> Binding:
    match node:
        case Sum() | Neg():
            return Binding.SUM
        case Product():
            return Binding.PRODUCT
        case Power():
            return Binding.POWER
    return Binding.ATOM


def number_text(value: float) -> str:
    """The fewest digits that read back as the same float, with no long run of zeros."""
    text = repr(float(value))
    if value >= 1e7 and text.endswith("00000.0"):
        text = f"{Decimal(text).normalize():e}"
    digits, _, exponent = text.partition("e")
    return digits.removesuffix(".0") + (f"e{int(exponent)}" if exponent else "")


class Printer:
    """Prints eqsmith's own formula text, which `parse` reads back to the same value."""

    def print(self, node: Expr) -> str:
        match node:
            case Num(value):
                return self.number(value)
            case Var(name):
                return self.name(name)
            case Pi():
                return self.pi()
            case Neg(operand):
                return self.negative(operand)
            case Sum():
                return self.sum(node)
            case Product():
                return self.product(node)
            case Power():
                return self.power(node)
            case Call():
                return self.call(node)
        raise TypeError(f"No printer for {node!r}")

    def within(self, node: Expr, around: Binding) -> str:
        """The node as an operand of an operator that binds as `around`."""
        return self.print(node) if binding(node) > around else self.brackets(self.print(node))

    def brackets(self, text: str) -> str:
        return f"({text})"

    def number(self, value: float) -> str:
        return number_text(value)

    def name(self, name: str) -> str:
        return name

    def pi(self) -> str:
        return "pi"

    def negative(self, operand: Expr) -> str:
        return "-" + self.within(operand, Binding.SUM)

    def sum(self, node: Sum) -> str:
        first, *others = node.terms
        text = self.print(first) if isinstance(first, Neg) else self.within(first, Binding.SUM)
        for term in others:
            sign, shown = ("-", term.operand) if isinstance(term, Neg) else ("+", term)
            text += f" {sign} {self.within(shown, Binding.SUM)}"
        return text

    def product(self, node: Product) -> str:
        return "".join(
            ("/" if divides else "*") + self.within(factor, Binding.PRODUCT)
            for factor, divides in zip(node.factors, node.divides, strict=True)
        )[1:]

    def power(self, node: Power) -> str:
        return f"{self.within(node.base, Binding.POWER)}^{self.within(node.exponent, Binding.POWER)}"

    def call(self, node: Call) -> str:
        return f"{node.function}({', '.join(map(self.print, node.arguments))})"
