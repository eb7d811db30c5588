"""An expression as boxes. Fractions, roots, brackets and symbols are decided here, once for all markups."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from eqsmith.export.formats import number, unit_text
from eqsmith.export.typeset.notation import Symbol, symbol_of
from eqsmith.formulas.expression import Call, Expr, Neg, Num, Pi, Power, Product, Sum, Var
from eqsmith.formulas.printer import number_text


@dataclass(frozen=True)
class Atom:
    kind: Literal["letter", "word", "number", "operator", "function", "space"]
    text: str


@dataclass(frozen=True)
class Row:
    items: tuple[Box, ...]


@dataclass(frozen=True)
class Fraction:
    top: Box
    bottom: Box
    inner: bool = False  # within another, and yet at full size


@dataclass(frozen=True)
class Root:
    body: Box
    degree: str = ""


@dataclass(frozen=True)
class Scripts:
    base: Box
    below: Box | None = None
    above: Box | None = None


@dataclass(frozen=True)
class Fence:
    body: Box
    marks: str = "()"


Box = Atom | Row | Fraction | Root | Scripts | Fence

PLUS, MINUS, TIMES, DOT, SLASH, COMMA, EQUALS = (Atom("operator", mark) for mark in "+−×⋅/,=")
THIN, GAP = Atom("space", "\u2009"), Atom("space", "\u2005")
_FUNCTION_NAMES = {"asin": "arcsin", "acos": "arccos", "atan": "arctan"}


def row(*items: Box) -> Box:
    flat = tuple(part for item in items for part in (item.items if isinstance(item, Row) else (item,)))
    return flat[0] if len(flat) == 1 else Row(flat)


def parts(box: Box) -> tuple[Box, ...]:
    match box:
        case Row(items):
            return items
        case Fraction(top, bottom):
            return top, bottom
        case Root(body) | Fence(body):
            return (body,)
        case Scripts(base, below, above):
            return tuple(part for part in (base, below, above) if part)
    return ()


def is_tall(box: Box) -> bool:
    """Whether brackets round it must stretch."""
    return isinstance(box, Fraction | Root) or any(map(is_tall, parts(box)))


def symbol_box(symbol: Symbol) -> Box:
    def text(letters: str) -> Atom:
        return Atom("letter" if len(letters) == 1 and letters.isalpha() else "word", letters)

    if not symbol.subscript and not symbol.raised:
        return text(symbol.base)
    below = text(symbol.subscript) if symbol.subscript else None
    above = row(*(Atom("operator", mark) for mark in symbol.raised)) if symbol.raised else None
    return Scripts(text(symbol.base), below, above)


def number_box(text: str) -> Box:
    """A printed number such as -1.2e-5."""
    digits, _, exponent = text.removeprefix("-").partition("e")
    shown: Box = Atom("number", digits)
    if exponent:
        power = Scripts(Atom("number", "10"), above=number_box(exponent))
        shown = power if digits == "1" else row(shown, TIMES, power)
    return row(MINUS, shown) if text.startswith("-") else shown


def quantity_box(value: float, unit: str, digits: int = 4) -> Box:
    shown = number_box(number(value, digits))
    return row(shown, GAP, Atom("word", unit_text(unit))) if unit_text(unit) else shown


@dataclass(frozen=True)
class Layout:
    """With `numbers`, the printed value of each name, it sets a worked calculation."""

    symbols: Mapping[str, Symbol]
    numbers: Mapping[str, str] | None = None
    slashes: bool = False  # inside a fraction or an exponent, a fraction is set on one line
    has_room: bool = False  # unless it is over roots, and directly inside the outermost fraction

    def symbol(self, name: str) -> Box:
        return symbol_box(self.symbols.get(name) or symbol_of(name))

    def equation(self, name: str, expression: Expr) -> Box:
        return row(self.symbol(name), EQUALS, self.box(expression))

    def box(self, node: Expr) -> Box:
        match node:
            case Num(value):
                return number_box(number_text(value))
            case Var(name):
                return self.symbol(name) if self.numbers is None else number_box(self.numbers[name])
            case Pi():
                return Atom("letter", "π")
            case Neg(operand):
                return row(MINUS, self._term(operand))
            case Sum((first, *others)):
                signed = [(MINUS, term.operand) if isinstance(term, Neg) else (PLUS, term) for term in others]
                return row(self.box(first), *(row(sign, self._term(term)) for sign, term in signed))
            case Product():
                return self._quotient(node) if node.below else self._product(node.factors)
            case Power():
                return self._power(node)
            case Call():
                return self._call(node)
        raise TypeError(f"No layout for {node!r}")

    def _term(self, node: Expr) -> Box:
        """After a sign or among factors, a sum or a negative needs brackets."""
        box = self.box(node)
        return _bracketed(box) if isinstance(node, Sum) or _first(box) == MINUS else box

    def _product(self, factors: Sequence[Expr]) -> Box:
        if len(factors) == 1:
            return self.box(factors[0])
        boxes = [_bracketed(box) if _has_slash(box) else box for box in map(self._term, factors)]
        items = [boxes[0]]
        for box in boxes[1:]:
            items += [self._between(items[-1], box), box]
        return row(*items)

    def _between(self, left: Box, right: Box) -> Atom:
        start = _first(right)
        if self.numbers is not None or _starts_with_digits(start):
            return TIMES
        if isinstance(start, Root) and start.degree:
            return DOT  # or its degree would read as a power of the factor before
        # Words side by side would run together, and one before a bracket would read as a function.
        return DOT if _is_word(start) or _is_word(left.items[-1] if isinstance(left, Row) else left) else THIN

    def _quotient(self, node: Product) -> Box:
        inner = replace(self, slashes=True, has_room=not self.slashes)
        top, bottom = inner._product(node.above), inner._product(node.below)
        if not self.slashes or (self.has_room and isinstance(bottom, Row) and is_tall(bottom)):
            # Two bars of one length would not tell which divides first.
            top, bottom = (_bracketed(part) if isinstance(part, Fraction) else part for part in (top, bottom))
            return Fraction(top, bottom, inner=self.slashes)
        loose_top = _has_slash(top) or (len(node.above) == 1 and isinstance(node.above[0], Sum))
        return row(
            _bracketed(top) if loose_top else top, SLASH, _bracketed(bottom) if isinstance(bottom, Row) else bottom
        )

    def _power(self, node: Power) -> Box:
        base = self.box(node.base)
        exponent = replace(self, slashes=True, has_room=False).box(node.exponent)
        if isinstance(base, Scripts) and base.above is None:
            return replace(base, above=exponent)
        return Scripts(base if isinstance(base, Atom | Fence) else _bracketed(base), above=exponent)

    def _call(self, node: Call) -> Box:
        arguments = _joined(map(self.box, node.arguments))
        match node.function:
            case "sqrt":
                return Root(arguments)
            case "cbrt":
                return Root(arguments, "3")
            case "abs":
                return Fence(arguments, "||")
            case "log10":
                return row(Scripts(Atom("function", "log"), Atom("number", "10")), _bracketed(arguments))
        return row(Atom("function", _FUNCTION_NAMES.get(node.function, node.function)), _bracketed(arguments))


def _joined(boxes: Iterable[Box]) -> Box:
    return row(*[part for box in boxes for part in (COMMA, THIN, box)][2:])


def _bracketed(box: Box) -> Box:
    """Round brackets, and square ones around those."""
    return Fence(box, "[]" if _fence_depth(box) % 2 else "()")


def _fence_depth(box: Box) -> int:
    return isinstance(box, Fence) + max(map(_fence_depth, parts(box)), default=0)


def _first(box: Box) -> Box:
    return box.items[0] if isinstance(box, Row) else box


def _has_slash(box: Box) -> bool:
    return isinstance(box, Row) and SLASH in box.items


def _starts_with_digits(box: Box) -> bool:
    """Such a factor needs a sign before it, or 2 and 1/3 would read as a mixed number."""
    match box:
        case Scripts(inner) | Fraction(inner):
            return _starts_with_digits(_first(inner))
    return isinstance(box, Atom) and box.kind == "number"


def _is_word(box: Box) -> bool:
    base = box.base if isinstance(box, Scripts) else box
    return isinstance(base, Atom) and base.kind == "word"
