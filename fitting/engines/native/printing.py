"""A tree as an expression in the user's columns and units, of the size that `printed_size` promised."""

import math
from collections.abc import Sequence

import numpy as np

from eqsmith.fitting.engines.native import tree as kinds
from eqsmith.fitting.engines.native.tree import COLUMN, SUM, TERM, THIRD, Tree, is_cheap, printed_size, scales
from eqsmith.fitting.task import Constant, new_constant
from eqsmith.formulas.expression import Expr, Neg, Sum, Var, call
from eqsmith.formulas.tidy import fraction

_FUNCTIONS = {
    kinds.MAX: "max",
    kinds.MIN: "min",
    kinds.EXP: "exp",
    kinds.LN: "ln",
    kinds.SIN: "sin",
    kinds.COS: "cos",
    kinds.TAN: "tan",
}
_ROOTS = {0.5: "sqrt", THIRD: "cbrt"}


def printed(tree: Tree, names: Sequence[str], column_scales: Sequence[float], scale: float) -> "Printing":
    """As c*(A + k*B) or as c*A + k*B: whichever has more constants that may round to 1, or else fewer brackets."""

    def preference(printing: Printing) -> tuple[int, int]:
        ones = sum(abs(constant.value - 1) < 0.03 for constant in printing.constants.values())
        return ones, -str(printing.expression).count("(")

    ways = (False, True) if SUM in tree["kind"] else (False,)
    return max((Printing(tree, names, column_scales, scale, inward) for inward in ways), key=preference)


class Printing:
    """Coefficients are handled as logarithms, since undoing the centring can make them huge on the way."""

    def __init__(
        self, tree: Tree, names: Sequence[str], column_scales: Sequence[float], scale: float, inward: bool
    ) -> None:
        self.inward = inward
        self.names = names
        self.constants: dict[str, Constant] = {}
        self.surcharges = np.zeros(len(tree), np.int64)
        printed_size(tree, np.zeros(len(tree), np.int64), self.surcharges)
        self.value, self.kind, parents, self.column, self.sign, self.free = (
            tree[name].tolist() for name in ("value", "kind", "parent", "column", "sign", "free")
        )
        self.children = [[child for child, parent in enumerate(parents) if parent == node] for node in range(len(tree))]
        # What is left outside a node when it is printed with as few coefficients as it can be.
        self.outside = [0.0] * len(tree)
        for node in reversed(range(len(tree))):
            if self.kind[node] == TERM:
                self.outside[node] = self.value[node] + sum(
                    self.value[child] * self.outside[child] for child in self.children[node]
                )
            elif self.kind[node] == COLUMN:
                self.outside[node] = -math.log(column_scales[self.column[node]])
            elif scales(self.kind[node]):
                self.outside[node] = self.outside[self._pivot(node)]
        self.expression = self._term(0, self.outside[0] + math.log(scale))

    def _pivot(self, factor: int) -> int:
        """The term that goes without a coefficient."""
        return max(
            self.children[factor], key=lambda term: (self.surcharges[term], self.sign[term], not self.children[term])
        )

    def _term(self, node: int, coefficient: float | None) -> Expr:
        factors = sorted(
            self.children[node], key=lambda child: (self.kind[child], self.free[child], self.column[child])
        )
        carrier = None
        if coefficient is not None and any(self.value[child] > 0 or self._is_raised(child) for child in factors):
            carrier = next((child for child in factors if self.surcharges[child] == 0), None)
            if carrier is None and self.inward:
                carrier = next((child for child in factors if self._is_plain_sum(child)), None)
        above: list[Expr] = []
        below: list[Expr] = []
        if coefficient is not None and carrier is None:
            above.append(new_constant(math.exp(min(coefficient, 700)), self.constants))
        has_top = bool(above) or any(self.value[child] > 0 for child in factors)
        rooted: dict[str, tuple[list[Expr], list[Expr]]] = {}
        for child in factors:
            power = self.value[child]
            base = self._base(child, coefficient / power if coefficient is not None and child == carrier else None)
            if self._is_raised(child):
                shown = abs(power) if has_top else power
                raised = base ** (new_constant(shown, self.constants) if self.free[child] else shown)
                (above if shown == power else below).append(raised)
            elif abs(power) == 1:
                (above if power > 0 else below).append(base)
            else:
                rooted.setdefault(_ROOTS[abs(power)], ([], []))[power < 0].append(base)
        for root, (top, bottom) in rooted.items():
            if top:
                above.append(call(root, fraction(top, bottom)))
            else:
                below.append(call(root, fraction(bottom, [])))
        term = fraction(above, below)
        return term if self.sign[node] > 0 else Neg(term)

    def _is_plain_sum(self, factor: int) -> bool:
        return self.kind[factor] == SUM and self.value[factor] == 1 and not self.free[factor]

    def _is_raised(self, factor: int) -> bool:
        return self.free[factor] or not is_cheap(self.value[factor])

    def _base(self, node: int, multiplier: float | None) -> Expr:
        kind = self.kind[node]
        if kind == COLUMN:
            return Var(self.names[self.column[node]])
        bare = self._pivot(node) if scales(kind) and multiplier is None else None
        shift = (multiplier or 0.0) - self.outside[node]
        ordered = sorted(self.children[node], key=lambda term: (-self.sign[term], len(self.children[term])))
        terms = [self._term(term, None if term == bare else self.outside[term] + shift) for term in ordered]
        if kind in (kinds.MAX, kinds.MIN):
            return call(_FUNCTIONS[kind], *terms)
        total = terms[0] if len(terms) == 1 else Sum(tuple(terms))
        return total if kind == SUM else call(_FUNCTIONS[kind], total)
