"""Formula text to an expression tree. Nothing is executed."""

import difflib
import math
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from eqsmith.formulas.errors import InputError
from eqsmith.formulas.expression import FUNCTIONS, UNARY_FUNCTIONS, Call, Expr, Neg, Num, Pi, Power, Product, Sum, Var

MAX_CHARACTERS = 4000
MAX_LEVELS = 50

_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<name>[^\W\d²³][^\W²³]*)|(?P<mark>\*\*|\S)"
)
# What a formula pasted from a paper holds in place of plain operators.
_TYPESET = str.maketrans("\u2212\u2013\u00d7\u00b7\u22c5\u00f7", "--***/")
_SUPERSCRIPTS = {"²": 2.0, "³": 3.0}


def parse(text: str, names: Collection[str] = (), *, free_names: bool = False) -> Expr:
    """Parse what a user typed.

    `names` are the columns, which win over built-in names. Any other name is an error unless
    `free_names` is set, as it is for the constants of a template.
    """
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The formula has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    return _Parser(text, names, free_names, MAX_LEVELS).whole()


def parse_stored(text: str) -> Expr:
    """Parse an expression that eqsmith wrote: unit factors and derivatives outgrow typed text."""
    return _Parser(text, (), True, 2 * MAX_LEVELS).whole()


class _Parser:
    def __init__(self, text: str, names: Collection[str], free_names: bool, max_levels: int) -> None:
        self.text = text
        self.names = names
        self.free_names = free_names
        self.max_levels = max_levels
        self.tokens = list(_TOKEN.finditer(text.translate(_TYPESET)))
        self.position = 0
        self.level = 0

    def whole(self) -> Expr:
        expression = self.sum()
        if self.peek() == ",":
            raise self.error("a comma only separates arguments; write decimals with a point")
        if self.peek():
            raise self.unexpected("an operator such as *")
        return expression

    def sum(self) -> Expr:
        terms: list[Expr] = []
        while (sign := self.accept("+", "-")) or not terms:
            term = self.product()
            terms.append(Neg(term) if sign == "-" else term)
        return terms[0] if len(terms) == 1 else Sum(tuple(terms))

    def product(self) -> Expr:
        factors, divides = [self.power()], [False]
        while operator := self.accept("*", "/"):
            factors.append(self.power())
            divides.append(operator == "/")
        return factors[0] if len(factors) == 1 else Product(tuple(factors), tuple(divides))

    def power(self) -> Expr:
        if sign := self.accept("+", "-"):
            with self.deeper():
                return Neg(self.power()) if sign == "-" else self.power()
        base = self.operand()
        if superscript := self.accept(*_SUPERSCRIPTS):
            return Power(base, Num(_SUPERSCRIPTS[superscript]))
        if self.accept("^", "**"):
            with self.deeper():
                return Power(base, self.power())
        return base

    def operand(self) -> Expr:
        if self.accept("("):
            with self.deeper():
                inner = self.sum()
            self.close()
            return inner
        word = self.peek()
        if not word or self.tokens[self.position].lastgroup == "mark":
            raise self.unexpected("a number, a name or a bracket")
        is_number = self.tokens[self.position].lastgroup == "number"
        self.position += 1
        if is_number:
            if math.isinf(float(word)):
                raise self.error(f"the number {word} is too large")
            return Num(float(word))
        return self.call(word) if self.accept("(") else self.name(word)

    def name(self, word: str) -> Expr:
        if word not in self.names and word in ("pi", "π"):
            return Pi()
        if word in self.names or self.free_names:
            return Var(word)
        close = [name for name in self.names if name.lower() == word.lower()]
        close = close or difflib.get_close_matches(word, list(self.names), n=1)
        hint = f"Did you mean '{close[0]}'?" if close else f"The names are: {', '.join(self.names)}."
        raise InputError(f"'{word}' in the formula '{self.shown()}' is not a column. {hint}")

    def call(self, function: str) -> Expr:
        if function.lower() == "log":
            raise self.error("'log' is ambiguous; write ln or log10")
        if function.lower() not in FUNCTIONS:
            raise self.error(
                f"'{function}' is not a function; write {function}*(...) for a product, "
                f"or use one of {', '.join(FUNCTIONS)}"
            )
        function = function.lower()
        with self.deeper():
            arguments = [self.sum()]
            while self.accept(","):
                arguments.append(self.sum())
        self.close()
        unary = function in UNARY_FUNCTIONS
        if unary != (len(arguments) == 1):
            raise self.error(f"{function} takes {'one argument' if unary else 'two or more arguments'}")
        return Call(function, tuple(arguments))

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self.level += 1
        if self.level > self.max_levels:
            raise self.error(f"it is nested more than {self.max_levels} levels deep")
        yield
        self.level -= 1

    def peek(self) -> str:
        return self.tokens[self.position].group() if self.position < len(self.tokens) else ""

    def accept(self, *marks: str) -> str:
        found = self.peek()
        if found not in marks:
            return ""
        self.position += 1
        return found

    def close(self) -> None:
        if not self.accept(")"):
            raise self.unexpected("a closing bracket")

    def unexpected(self, wanted: str) -> InputError:
        if not self.peek():
            return self.error(f"it ends where {wanted} is needed")
        place = self.tokens[self.position].start() + 1
        return self.error(f"'{self.peek()}' stands at character {place}, where {wanted} is needed")

    def error(self, reason: str) -> InputError:
        return InputError(f"Cannot read the formula '{self.shown()}': {reason}.")

    def shown(self) -> str:
        return self.text if len(self.text) <= 80 else self.text[:77] + "..."
