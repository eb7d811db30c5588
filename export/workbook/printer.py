"""An expression as a spreadsheet formula that Excel and LibreOffice read alike, and names that both allow."""

import re
import unicodedata
from collections.abc import Callable

from eqsmith.formulas.expression import Call, Expr, Power, Product, literal
from eqsmith.formulas.names import make_name
from eqsmith.formulas.printer import Binding, Printer, binding

MAX_NAME = 30


class ExcelPrinter(Printer):
    def __init__(self, reference: Callable[[str], str]) -> None:
        self.reference = reference

    def name(self, name: str) -> str:
        return self.reference(name)

    def number(self, value: float) -> str:
        return super().number(value).upper()

    def pi(self) -> str:
        return "PI()"

    def negative(self, operand: Expr) -> str:
        # A spreadsheet applies a leading minus before a power: -2^2 is 4.
        leading = operand.factors[0] if isinstance(operand, Product) else operand
        if binding(leading) == Binding.POWER:
            return "-" + self.brackets(self.print(operand))
        return super().negative(operand)

    def power(self, node: Power) -> str:
        if node.is_cube_root:
            return self._cube_root(node.base)
        fixed, plain = literal(node.exponent), super().power(node)
        base, exponent = self.print(node.base), self.print(node.exponent)
        # LibreOffice gives 1 for 0^0 and a real odd root of a negative number, where Excel gives errors.
        if (literal(node.base) or 0) > 0:
            return plain
        if fixed is None:
            return f"IF(OR({base}>0,AND({base}=0,{exponent}>0),AND({base}<0,{exponent}=INT({exponent}))),{plain},NA())"
        if fixed == 0:
            return f"IF({base}=0,NA(),{plain})"
        is_odd_root = 1e-18 < abs(fixed) < 1 and abs(1 / abs(fixed) % 2 - 1) < 1e-6
        return f"IF({base}<0,NA(),{plain})" if is_odd_root else plain

    def call(self, node: Call) -> str:
        if node.function == "cbrt":
            return self._cube_root(node.arguments[0])
        arguments = ",".join(map(self.print, node.arguments))
        return f"IF({arguments}>0,1,0)" if node.function == "step" else f"{node.function.upper()}({arguments})"

    def _cube_root(self, node: Expr) -> str:
        inner = self.print(node)
        return f"(SIGN({inner})*ABS({inner})^(1/3))"


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


class DefinedNames:
    """Readable names such as `fc_MPa`. None reads as a cell, and no two differ in case alone."""

    def __init__(self) -> None:
        self._taken = {"print_area", "print_titles", "database", "criteria", "extract", "true", "false", "r", "c", "rc"}

    def claim(self, wanted: str, unit: str = "") -> str:
        spelled = f"{make_name(wanted)} {unit.replace('%', 'pct').replace('/', ' per ')}"
        plain = unicodedata.normalize("NFKD", spelled).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall(r"[A-Za-z0-9]+", plain))
        if not re.match("[A-Za-z]", stem) or not re.search("[A-Za-z]", plain.partition(" ")[0]):
            stem = f"value_{stem}".rstrip("_")
        # rho1 is a cell, and C1_x starts like one.
        stem = re.sub(r"^([A-Za-z]{1,3})(?=\d)", r"\1_", stem)[: MAX_NAME - 4]
        name, repeat = stem, 1
        while name.lower() in self._taken:
            repeat += 1
            name = f"{stem}_{repeat}"
        self._taken.add(name.lower())
        return name
