"""A template's text as an expression with named constants. Calls of the catalogue's forms are written out."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import count
from math import inf

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.engines.algebra import times
from eqsmith.fitting.engines.templates.catalogue import FORMS, POWER_LAW, UNSET, form_name
from eqsmith.fitting.task import Candidate, Constant
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.expression import Expr, Num, Product, Var, map_children, names_in, substitute
from eqsmith.formulas.names import parse_typed
from eqsmith.formulas.parser import MAX_CHARACTERS, parse

MAX_CONSTANTS = 120
_CALL = re.compile(rf"(?<!\w)({'|'.join(name.replace('_', '[-_]') for name in FORMS)})\s*\(", re.IGNORECASE)


@dataclass(frozen=True)
class Template:
    expression: Expr
    constants: Mapping[str, Constant]  # a value is NaN where none was given
    own_scale: bool = True  # False for one whose only constants are those of the catalogue's forms
    bare: bool = False  # it uses no column outside those forms
    text: str = ""  # as typed, if that shows every constant

    def scaled(self, taken: Collection[str], factor: Expr | None) -> "Template":
        """Times a new leading constant, and `factor` if there is one."""
        name = unused_name("a", {*taken, *self.constants})
        leading = times(Var(name), factor or Num(1.0))
        return Template(times(leading, self.expression), {name: Constant(UNSET), **self.constants})

    def within(self, study: Study) -> "Template":
        """With the study's bounds and starting values."""
        constants = {}
        for name, constant in self.constants.items():
            low, high = study.bounds.get(name, (constant.low, constant.high))
            constants[name] = Constant(study.start.get(name, constant.value), low, high)
        return replace(self, constants=constants)

    def candidate(self, values: Mapping[str, float]) -> Candidate:
        constants = {name: replace(constant, value=values[name]) for name, constant in self.constants.items()}
        shown = self.text or str(self.expression)
        return Candidate(expression=self.expression, constants=constants, engine="lmfit", template=shown)


def reserved_names(dataset: Dataset) -> set[str]:
    return {*dataset.columns, dataset.target.name}


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def read_template(text: str, dataset: Dataset, taken: Collection[str] = ()) -> Template:
    """Any name that is not a column is a constant. The catalogue's constants avoid the names in `taken`."""
    if len(text) > MAX_CHARACTERS:
        parse(text)  # for its message
    used = {*reserved_names(dataset), *taken, *words(text)}
    forms: dict[str, Expr] = {}
    constants: dict[str, Constant] = {}
    rest = text
    while call := _CALL.search(rest):
        arguments, end = _arguments(rest, call.end(), text)
        parts = [parse_typed(argument, dataset.columns) for argument in arguments]
        form = catalogue_form(form_name(call[1]), parts, used)
        slot = unused_name(form_name(call[1]), used | set(forms))
        forms[slot] = form.expression
        constants |= form.constants
        used |= set(form.constants)
        rest = f"{rest[: call.start()]} {slot} {rest[end:]}"
    outer = parse_typed(rest.strip(), dataset.columns, free_names=True)
    own = [name for name in names_in(outer) if name not in dataset.columns and name not in forms]
    expression = _written_out(outer, forms)
    _check_names(text, expression, own, dataset)
    constants = dict.fromkeys(own, Constant(UNSET, -inf, inf)) | constants
    if len(constants) > MAX_CONSTANTS:
        raise InputError(f"The template has {len(constants)} constants; the limit is {MAX_CONSTANTS}.")
    bare = set(names_in(outer)) <= set(forms)
    return Template(expression, constants, own_scale=bool(own), bare=bare, text="" if forms else text.strip())


def catalogue_form(name: str, arguments: Sequence[Expr], taken: Collection[str]) -> Template:
    """A form of the catalogue in one expression, or a power law in several."""
    if len(arguments) != 1 and name != POWER_LAW:
        raise InputError(f"{name} takes one argument, as in {name}(L/D).")
    form = FORMS[name]
    constants: dict[str, Constant] = {}
    factors = []
    for place, argument in enumerate(arguments, 1):
        suffix = str(place) if len(arguments) > 1 else ""
        names = {own: unused_name(own + suffix, {*taken, *constants}) for own in form.constants}
        constants |= {names[own]: constant for own, constant in form.constants.items()}
        factors.append(substitute(form.expression, {own: Var(new) for own, new in names.items()} | {"x": argument}))
    return Template(reduce(times, factors), constants, own_scale=False, bare=True)


def unused_name(name: str, taken: Collection[str]) -> str:
    return next(new for new in (f"{name}_{n}" if n > 1 else name for n in count(1)) if new not in taken)


def _written_out(node: Expr, forms: Mapping[str, Expr]) -> Expr:
    if not forms.keys() & set(names_in(node)):
        return node
    if isinstance(node, Var):
        return forms[node.name]
    node = map_children(node, lambda child: _written_out(child, forms))
    if not isinstance(node, Product):
        return node
    whole = node.factors[0]
    for factor, divides in zip(node.factors[1:], node.divides[1:], strict=True):
        whole = whole / factor if divides else times(whole, factor)
    return whole


def _arguments(text: str, start: int, typed: str) -> tuple[list[str], int]:
    """The arguments of the call whose bracket opens just before `start`, and where the call ends."""
    arguments, depth = [], 0
    for place in range(start, len(text)):
        if not depth and text[place] in ",)":
            arguments.append(text[start:place])
            start = place + 1
            if text[place] == ")":
                return arguments, start
        depth += (text[place] == "(") - (text[place] == ")")
    raise InputError(f"Cannot read the template '{typed}': it ends where a closing bracket is needed.")


def _check_names(text: str, expression: Expr, constants: Sequence[str], dataset: Dataset) -> None:
    if dataset.target.name in constants:
        raise InputError(
            f"The template '{text}' uses the target, {dataset.target.name}. Give only its right-hand side."
        )
    columns = [name for name in names_in(expression) if name in dataset.columns]
    for name in columns:
        if dataset.columns[name].dtype.kind != "f":
            raise InputError(f"The template '{text}' uses '{name}', which holds text. Its factor is fitted anyway.")
    # One letter in two cases is usual in engineering; a longer name in another case is a slip.
    by_case = {name.lower(): name for name in dataset.columns if len(name) > 1}
    for name in constants:
        if column := by_case.get(name.lower()):
            raise InputError(
                f"'{name}' in the template '{text}' would be a constant to fit. Did you mean the column '{column}'? "
                "If not, give the constant another name."
            )
    if not columns:
        raise InputError(f"The template '{text}' uses no column. The names are: {', '.join(dataset.columns)}.")
