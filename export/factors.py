"""A long formula broken into named factors, with the same names in every file.

Parts are only named, never rearranged, so the steps give the formula's value to the last bit.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count

from eqsmith.formulas.evidence import Design
from eqsmith.formulas.expression import (
    Call,
    Expr,
    Neg,
    Num,
    Power,
    Product,
    Sum,
    Var,
    call,
    children,
    map_children,
    names_in,
    size,
    substitute,
)
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.printer import number_text
from eqsmith.formulas.quantities import Feature, Lookup

# In digits: what fits a line of a page once numbers stand for the names.
_LINE = 66
_LINE_OF_SYMBOLS = 78  # subscripts are narrower than they count
_VALUE_WIDTH = 5
_LONGEST_NAME = 24
# Roots, powers and functions inside each other.
_DEEPEST = 4
_SHORT = 5


@dataclass(frozen=True)
class Factored:
    """Calculate `features`, then `factors`, then `expression`."""

    features: tuple[Feature, ...]  # those that the formula uses, and the parts of long ones
    factors: tuple[Feature, ...]
    expression: Expr

    @property
    def steps(self) -> tuple[Feature, ...]:
        return (*self.features, *self.factors)


def split(formula: Formula, *, every: bool = False) -> Factored:
    """The formula in steps that each fit a line. A short one stays whole.

    With `every`, even a short one has a name for each factor or term that is more than a name or a number.
    """
    return Splitter(formula).factored(every=every)


def for_print(formula: Formula, line: float = _LINE_OF_SYMBOLS) -> Factored:
    """As `split`, but whole if it fits a line in symbols, which are narrower than numbers."""
    factored = split(formula)
    if _depth(formula.expression) <= _DEEPEST and width(formula.expression, symbolic=True) <= line:
        return Factored(factored.features, (), formula.expression)
    return factored


def used_lookups(formula: Formula) -> list[Lookup]:
    needed = formula.needs(formula.expression)
    return [lookup for lookup in formula.lookups if lookup.name in needed]


def interval_ends(formula: Formula) -> tuple[Expr, ...]:
    """The lower and upper end in the target's name, if there is an interval."""
    if formula.interval is None:
        return ()
    ends = formula.interval.around(Var(formula.target.name))
    # Factors on a negative prediction change places.
    may_swap = formula.interval.relative and (formula.target.low is None or formula.target.low < 0)
    return (call("min", *ends), call("max", *ends)) if may_swap else ends


def all_names(formula: Formula) -> list[str]:
    quantities = (formula.target, *formula.inputs, *formula.features)
    return [*(quantity.name for quantity in quantities), *(lookup.name for lookup in formula.lookups)]


class Splitter:
    """Names parts of expressions, each with a name that is new to the formula."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self._names = set(all_names(formula))
        symbols = (item.symbol for item in (formula.target, *formula.inputs, *formula.features))
        self._lookalikes = {_bare(name) for name in (*self._names, *symbols)}
        self._named: list[Feature] = []
        self._letters = {"factor": "k", "term": "T"}

    def factored(self, *, every: bool = False) -> Factored:
        features = self.shortened(self.formula.used_features)
        expression = self.formula.expression
        if every or not _fits(expression):
            expression = self._fitted(self._top_named(expression))
        return Factored(features, self._taken(), expression)

    def shortened(self, features: Iterable[Feature]) -> tuple[Feature, ...]:
        """The features, each after the parts that were taken out of it."""
        steps: list[Feature] = []
        for feature in features:
            expression = self._fitted(feature.expression)
            steps += [*self._taken(), replace(feature, expression=expression)]
        return tuple(steps)

    def design(self, design: Design) -> Design:
        """A design whose steps fit a line, and whose names no other design or factor has."""
        # A letter of their own keeps these names the same however many factors came before.
        letters, self._letters = self._letters, dict.fromkeys(self._letters, "c")
        renamed: dict[str, Expr] = {}
        steps: list[Feature] = []
        for step in design.steps:
            own = replace(step, name=self._unique(step.name), expression=substitute(step.expression, renamed))
            steps += self.shortened([own])
            renamed[step.name] = Var(own.name)
        values = []
        for value in design.values:
            expression = self._fitted(substitute(value.expression, renamed))
            steps += self._taken()
            values.append(replace(value, name=self._unique(value.name), expression=expression))
        self._letters = letters
        return replace(design, steps=tuple(steps), values=tuple(values))

    def _top_named(self, node: Expr) -> Expr:
        """Naming all factors at once numbers them in the order of reading."""
        if not isinstance(node, Neg | Product | Sum):
            return node
        # A lone bracket among constants, as in (a + b)/1000, says more by its terms.
        varying = [child for child in children(node) if names_in(child)]
        if len(varying) == 1 and isinstance(varying[0], Neg | Product | Sum):
            return map_children(node, lambda child: self._top_named(child) if names_in(child) else child)
        return self._name_children(node, smallest=2)

    def _fitted(self, node: Expr) -> Expr:
        if _fits(node):
            return node
        if isinstance(node, Neg):
            return Neg(self._fitted(node.operand))
        # Short terms, such as those of a sum of squares, are better named a line at a time.
        smallest = _SHORT + 1 if isinstance(node, Sum) else _SHORT - 1
        node = self._name_children(node, smallest)
        return self._folded(node if _fits(node) else self._name_children(node, smallest))

    def _name_children(self, node: Expr, smallest: int) -> Expr:
        def named(child: Expr) -> Expr:
            if isinstance(child, Neg):
                return Neg(named(child.operand))
            if size(child) < smallest or (not names_in(child) and size(child) <= _SHORT):
                return child
            fitted = self._fitted(child)
            # What is left of a long bracket, such as T_1 + T_2, needs no name of its own.
            if fitted != child and size(fitted) <= _SHORT and _depth(fitted) < 2:
                return fitted
            return self._name(fitted, "term" if isinstance(node, Sum) else "factor")

        return map_children(node, named)

    def _folded(self, node: Expr) -> Expr:
        """A long run of short operands, with its leading ones named a line at a time."""
        while not _fits(node) and len(operands := children(node)) > 2:
            cut = next(n for n in range(2, len(operands)) if not _fits(_run(node, operands[: n + 1], 0)))
            head = self._name(_run(node, operands[:cut], 0), "term" if isinstance(node, Sum) else "factor")
            node = _run(node, (head, *operands[cut:]), cut - 1)
        return node

    def _name(self, expression: Expr, role: str) -> Var:
        letter = self._letters[role]
        name = next(f"{letter}_{n}" for n in count(1) if _bare(f"{letter}{n}") not in self._lookalikes)
        self._named.append(Feature(name=self._unique(name), expression=expression))
        return Var(name)

    def _unique(self, wanted: str) -> str:
        name = next(name for n in count(1) if (name := f"{wanted}_{n}" if n > 1 else wanted) not in self._names)
        self._names.add(name)
        self._lookalikes.add(_bare(name))
        return name

    def _taken(self) -> tuple[Feature, ...]:
        named, self._named = self._named, []
        return tuple(named)


def _bare(name: str) -> str:
    return name.replace("_", "").casefold()


def _run(node: Expr, operands: tuple[Expr, ...], start: int) -> Expr:
    """A sum, product, min or max like `node`, of operands that stand for its own from `start` on."""
    match node:
        case Product(_, divides):
            return Product(operands, (False, *divides[start + 1 : start + len(operands)]))
        case Call(function):
            return Call(function, operands)
    return Sum(operands)


def _fits(node: Expr) -> bool:
    return _depth(node) <= _DEEPEST and width(node) <= _LINE


def _depth(node: Expr) -> int:
    return isinstance(node, Call | Power) + max(map(_depth, children(node)), default=0)


def width(node: Expr, stacked: bool = True, *, symbolic: bool = False) -> float:
    """Roughly as typeset, with numbers for the names unless `symbolic`. Only the outermost fractions are stacked."""

    def side_by_side(operands: tuple[Expr, ...], stacked: bool = stacked, gap: float = 2.4) -> float:
        widths = (width(part, stacked, symbolic=symbolic) + 1.6 * isinstance(part, Sum | Neg) for part in operands)
        return sum(widths) + gap * (len(operands) - 1)

    times = 1.0 if symbolic else 2.4
    match node:
        case Num(value):
            text = number_text(value)
            return len(text) + 3 * ("e" in text)
        case Var(name):
            return min(max(len(name), 0 if symbolic else _VALUE_WIDTH), _LONGEST_NAME)
        case Product() if node.below and stacked:
            return max(side_by_side(node.above, False, times), side_by_side(node.below, False, times)) + 1
        case Product(factors):
            return side_by_side(factors, gap=times)
        case Power(base, exponent):
            return side_by_side((base,)) + 2 * bool(children(base)) + 0.7 * side_by_side((exponent,), False)
        case Call(function, arguments):
            return side_by_side(arguments) + (2 if function in ("sqrt", "cbrt", "abs") else 6)
        case Neg() | Sum():
            return side_by_side(children(node)) + 1.5 * isinstance(node, Neg)
    return 1
