"""The text of `formula.py`."""

import json
import math
import re
import textwrap
from collections.abc import Iterable

from eqsmith.export import account, checks
from eqsmith.export.example import example_member, member_columns
from eqsmith.export.factors import all_names, split, used_lookups
from eqsmith.export.formats import number, one_line, range_text
from eqsmith.export.python.printer import PythonPrinter
from eqsmith.formulas.expression import Sum
from eqsmith.formulas.printer import number_text
from eqsmith.formulas.quantities import RANGE_SLACK, Limit, Region, Variable
from eqsmith.formulas.record import Record

_WIDTH = 96
_LOCALS = (
    "result error problems limits regions label compute low high axes centre weights limit offsets scores x c w row"
)

_CHECK_LIMITS = """\
for {label}, {compute}, {low}, {high} in {limits}:
    try:
        {x} = {compute}()
    except (ValueError, ArithmeticError):
        {x} = math.nan
    if not {low} - {slack} * abs({low}) <= {x} <= {high} + {slack} * abs({high}):
        {problems}.append({message} + {label})"""

_CHECK_REGIONS = """\
for {axes}, {centre}, {weights}, {limit} in [] if {problems} else {regions}:
    {offsets} = [{x} - {c} for {x}, {c} in zip({axes}(), {centre})]
    {scores} = [sum({w} * {x} for {w}, {x} in zip({row}, {offsets})) for {row} in {weights}]
    if math.hypot(*{scores}) > {limit}:
        {problems}.append({message})
        break"""
_LIMIT = "tuple[str, Callable[[], float], float, float]"
_REGION = "tuple[Callable[[], list[float]], list[float], list[list[float]], float]"


def python_module(record: Record) -> str:
    return _Module(record).text()


class _Module:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.formula = formula = record.formula
        self.factored = split(formula)
        self.required = formula.used_inputs
        self.optional = tuple(variable for variable in formula.inputs if variable not in self.required)
        self.printer = PythonPrinter([*all_names(formula), *(step.name for step in self.factored.steps)])
        self.name = self.printer.name
        self.local = {word: self.printer.claim(word) for word in _LOCALS.split()}

    def text(self) -> str:
        record = self.record
        version = f"Written by eqsmith {record.provenance.version}. It needs only Python's standard library."
        heading = _docstring(map(_wrapped, [account.title(record), account.simulated_label(record), version]))
        blocks = [self._categories(), self._calculation(), self._warnings(), f"return {self.local['result']}"]
        body = "\n\n".join(filter(None, [self._documentation(), *self.printer.helper_definitions(), *blocks]))
        imports = "import math" + "\nimport warnings" * bool(blocks[2])
        imports += "\nfrom collections.abc import Callable" * bool(self.formula.limits or self.formula.regions)
        function = f"{self._signature()}\n{_indented(body)}"
        return f"{heading}\n\nfrom __future__ import annotations\n\n{imports}\n\n\n{function}\n"

    def _signature(self) -> str:
        def kind(variable: Variable) -> str:
            return f"{self.name(variable.name)}: {'str' if variable.categories else 'float'}"

        # Optional inputs go by keyword only, so that arguments in the table's order cannot slip a place.
        optional = ["*", *(f"{kind(variable)} | None = None" for variable in self.optional)] if self.optional else []
        arguments = "".join(f"    {argument},\n" for argument in (*map(kind, self.required), *optional))
        return f"def {self.name(self.formula.target.name)}(\n{arguments}) -> float:"

    def _documentation(self) -> str:
        record, formula = self.record, self.formula
        unit = f", in {formula.target.unit}" * (formula.target.unit not in ("", "-"))
        meaning = account.meaning(formula.target)
        summary = f"{account.MEAN_PREDICTION} of {formula.target.name}{f' ({meaning})' * bool(meaning)}{unit}."
        evidence = [account.basis(record), account.headline(record), account.interval_sentence(formula)]
        designs = [
            f"Design values by {design.standard} are in formula.xlsx."
            for design in record.shown.designs
            if design.values
        ]
        return _docstring(
            [
                _wrapped(summary),
                _section("", account.as_text(formula)).lstrip("\n"),
                _wrapped(" ".join(evidence)),
                _wrapped(
                    " ".join(
                        [
                            account.simulated_label(record),
                            *account.failures(record),
                            *account.limits(record, brief=True),
                            *designs,
                        ]
                    )
                ),
                _section("Args:", map(self._argument, (*self.required, *self.optional))),
                _section("Raises:", ["ValueError: where the formula is undefined."]),
                _section("Warns:", ["UserWarning: outside the tested range or region."] * bool(formula.limits)),
                self._example(),
            ]
        )

    def _argument(self, variable: Variable) -> str:
        unit = f" [{variable.unit}]" * bool(variable.unit)
        tested = range_text(variable.low, variable.high)
        parts = [
            account.meaning(variable),
            f"one of {', '.join(map(_string, variable.categories))}" * bool(variable.categories),
            f"tested from {tested}" if " to " in tested else f"tested at {tested}" * bool(tested),
            "optional, only checked" * (variable in self.optional),
        ]
        return f"{self.name(variable.name)}{unit}: {'; '.join(filter(None, parts)) or 'any number'}."

    def _example(self) -> str:
        member = example_member(self.formula)
        value = self.formula.evaluate(member_columns(member)).item()
        if math.isnan(value):
            return ""
        given = [
            f"{self.name(variable.name)}={_string(entry) if isinstance(entry, str) else number_text(entry)}"
            for variable in self.required
            for entry in [member[variable.name]]
        ]
        call = f"{self.name(self.formula.target.name)}({', '.join(given)})"
        decimals = 3 - math.floor(math.log10(abs(value))) if value else 0
        return f"Example:\n    >>> round({call}, {decimals})\n    {round(value, decimals)!r}"

    def _categories(self) -> str:
        """Sets each coefficient of a text input, and refuses a category that was not tested."""
        lines = []
        for lookup in used_lookups(self.formula):
            name, chosen = self.name(lookup.name), f"str({self.name(lookup.input)})"
            pairs = (f"{_string(label)}: {value!r}" for label, value in lookup.coefficients.items())
            lines += [
                f"{name} = {_listing('{}', pairs)}.get({chosen})",
                f"if {name} is None:",
                f"    raise ValueError({_string(checks.UNKNOWN_CATEGORY + lookup.input)})",
            ]
        return "\n".join(lines)

    def _calculation(self) -> str:
        result, error = self.local["result"], self.local["error"]
        numbers = [self.name(variable.name) for variable in self.required if not variable.categories]
        steps = {self.name(step.name): step.expression for step in self.factored.steps}
        steps[result] = self.factored.expression
        refuse = f"    raise ValueError({_string(checks.UNDEFINED)})"
        return "\n".join(
            [
                *(f"{name} = float({name})" for name in numbers),
                "try:",
                *(f"    {name} = {self.printer.print(expression)}" for name, expression in steps.items()),
                f"except (ValueError, ArithmeticError) as {error}:",
                f"{refuse} from {error}",
                f"if not all(map(math.isfinite, {_listing('[]', [*numbers, *steps])})):",
                refuse,
            ]
        )

    def _warnings(self) -> str:
        formula, problems = self.formula, self.local["problems"]
        blocks = [
            f"if {name} is not None and str({name}) not in {_listing('[]', map(_string, variable.categories))}:\n"
            f"    {problems}.append({_string(checks.UNKNOWN_CATEGORY + variable.name)})"
            for variable in self.optional
            if variable.categories and (name := self.name(variable.name))
        ]
        if formula.limits:
            entries = [(formula.needs(limit.expression), self._limit(limit)) for limit in formula.limits]
            blocks += [*self._list("limits", _LIMIT, entries), self._loop(_CHECK_LIMITS, checks.OUTSIDE_RANGE)]
        if formula.regions:
            entries = [(formula.needs(Sum(region.coordinates)), self._region(region)) for region in formula.regions]
            blocks += [
                "\n# Inputs can each be in range while no test combines them: the Mahalanobis distance tells.",
                *self._list("regions", _REGION, entries),
                self._loop(_CHECK_REGIONS, checks.OUTSIDE_REGION),
            ]
        report = f'if {problems}:\n    warnings.warn(". ".join({problems}) + ".", stacklevel=2)'
        return "\n".join([f"{problems} = []", *blocks, report]) if blocks else ""

    def _list(self, local: str, kind: str, entries: list[tuple[frozenset[str], str]]) -> Iterable[str]:
        """Code that lists the entries, each only if the optional inputs that it needs were given."""
        groups: dict[str, list[str]] = {"": []}
        for needs, entry in entries:
            given = (f"{self.name(item.name)} is not None" for item in self.optional if item.name in needs)
            groups.setdefault(" and ".join(given), []).append(entry)
        for condition, own in groups.items():
            listing = "\n".join(["[", *(_indented(f"{entry},") for entry in own), "]"]) if own else "[]"
            if not condition:
                yield f"{self.local[local]}: list[{kind}] = {listing}"
            else:
                addition = f".append({own[0]})" if len(own) == 1 and "\n" not in own[0] else f" += {listing}"
                yield f"if {condition}:\n{_indented(self.local[local] + addition)}"

    def _loop(self, template: str, message: str) -> str:
        return template.format(message=_string(message), slack=number_text(RANGE_SLACK), **self.local)

    def _limit(self, limit: Limit) -> str:
        formula = self.formula
        is_calculated = formula.needs(limit.expression) <= formula.needs(formula.expression)
        compute = self.printer.print(limit.expression if is_calculated else formula.expand(limit.expression))
        label = f"{checks.limit_label(limit)} ({range_text(limit.low, limit.high, limit.unit)})"
        low, high = (number(bound, 13) for bound in (limit.low, limit.high))
        return f"({_string(label)}, lambda: {compute}, {low}, {high})"

    def _region(self, region: Region) -> str:
        axes = _listing("[]", (self.printer.print(self.formula.expand(axis)) for axis in region.coordinates))
        rows = "\n".join(_listing("[]", map(repr, row)) + "," for row in region.whitening)
        parts = [f"lambda: {axes}", _listing("[]", map(repr, region.centre)), f"[\n{_indented(rows)}\n]", region.limit]
        return "(\n" + _indented("\n".join(f"{part}," for part in parts)) + "\n)"


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else repr(text)


def _indented(text: str) -> str:
    return "\n".join(line and f"    {line}" for line in text.split("\n"))


def _listing(brackets: str, items: Iterable[str]) -> str:
    """A list or dict on one line, or on as many as it needs."""
    lines = [""]
    for item in items:
        if lines[-1] and len(lines[-1] + item) > _WIDTH - 24:
            lines.append("")
        lines[-1] += f"{item}, "
    if len(lines) == 1:
        return brackets[0] + lines[0].removesuffix(", ") + brackets[1]
    return "\n".join([brackets[0], *(f"    {line.rstrip()}" for line in lines), brackets[1]])


def _wrapped(text: str, indent: str = "", hanging: str = "") -> str:
    lines = textwrap.fill(
        one_line(text),
        _WIDTH - 4,
        initial_indent=indent,
        subsequent_indent=hanging,
        break_long_words=False,
        break_on_hyphens=False,
    )
    # doctest would run a line of the user's text that began with its prompt.
    return re.sub(r"^( *)(?=>>>)", r"\1| ", lines, flags=re.MULTILINE)


def _section(heading: str, entries: Iterable[str]) -> str:
    lines = [_wrapped(entry, " " * 4, " " * 8) for entry in entries]
    return "\n".join([heading, *lines]) if lines else ""


def _docstring(paragraphs: Iterable[str]) -> str:
    text = "\n\n".join(filter(None, paragraphs)).replace("\\", "\\\\")
    # A run of quotes would end the docstring.
    return '"""' + re.sub(r'^"+|"{2,}', lambda quotes: r"\"" * len(quotes[0]), text) + '\n"""'
