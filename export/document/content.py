"""What the documents say, as blocks that know no markup."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from eqsmith.export import account
from eqsmith.export.example import example_member, member_columns
from eqsmith.export.factors import Splitter, for_print, interval_ends, used_lookups, width
from eqsmith.export.formats import NO_VALUE, number, one_line, range_text, unit_text, with_unit
from eqsmith.export.typeset import Layout, Symbol, symbols
from eqsmith.export.typeset.layout import EQUALS, Atom, Box, parts, quantity_box, row
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.evidence import Design
from eqsmith.formulas.expression import Call, Expr, Var, as_expr, literal, names_in, size, substitute, walk
from eqsmith.formulas.quantities import Feature, Quantity, Variable
from eqsmith.formulas.record import Record

_MOST_STUDIES = 200
_ROOM_FOR_RESULT = 48  # a wider calculation has its result on a line of its own
_ROOM_IN_CELL = 45

Text = str | Box


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    parts: tuple[Text, ...]
    tone: Literal["plain", "warning", "small", "lead-in"] = "plain"  # a lead-in stays with what follows


@dataclass(frozen=True)
class Bullets:
    items: tuple[Sequence[Text], ...]


@dataclass(frozen=True)
class Equations:
    lines: tuple[tuple[Box, Box], ...]  # the two sides of each
    numbered: bool = False


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]  # may be empty
    rows: tuple[tuple[Text, ...], ...]
    widths: tuple[float, ...]  # shares of the line
    figures: bool = False  # if so, all columns but the first are set to the right


Block = Heading | Paragraph | Bullets | Equations | Table


@dataclass(frozen=True)
class Document:
    title: str
    opening: list[Block]
    statement: list[Block]  # the formula with all that must go with it, to paste elsewhere
    evidence: list[Block]


def document(record: Record, adapt: Callable[[dict[str, Symbol]], dict[str, Symbol]] = dict) -> Document:
    """`adapt` may replace symbols that a markup cannot set."""
    return _Writer(record, adapt).document()


def _paragraph(*sentences: str) -> list[Block]:
    text = one_line(" ".join(sentences))
    return [Paragraph((text,))] if text else []


def _bullets(sentences: Iterable[str]) -> Bullets:
    return Bullets(tuple((sentence,) for sentence in sentences))


def _warnings(*sentences: str) -> list[Block]:
    return [Paragraph((sentence,), "warning") for sentence in sentences if sentence]


class _Writer:
    def __init__(self, record: Record, adapt: Callable[[dict[str, Symbol]], dict[str, Symbol]]) -> None:
        self.record, self.formula = record, record.formula
        splitter = Splitter(self.formula)
        self.factored = splitter.factored()
        self.printed = for_print(self.formula)
        self.designs = [splitter.design(design) for design in record.shown.designs]
        self.result = self._step(self.formula.target.name, self.factored.expression)
        others = [*self.factored.steps, *(step for design in self.designs for step in self._design_steps(design))]
        self.layout = Layout(adapt(symbols(self.formula, others)))
        self.needed = self.formula.needs(self.formula.expression)

    def document(self) -> Document:
        record = self.record
        label = account.simulated_label(record)
        opening = [*_warnings(label), *_paragraph(account.basis(record))]
        evidence = [
            *self._validity(),
            *self._accuracy(),
            Heading("What was proved"),
            Bullets(tuple(verdict.parts(self.layout.symbol) for verdict in account.verdicts(record))),
            *(block for design in self.designs for block in self._design(design)),
            *self._example(),
            Heading("Limits"),
            _bullets(account.limits(record)),
            *self._provenance(),
        ]
        return Document(account.title(record), [*opening, Heading("Formula")], list(self._statement()), evidence)

    def _step(self, name: str, expression: Expr, description: str = "") -> Feature:
        target = self.formula.target
        symbol = target.symbol if name == target.name else ""
        return Feature(name=name, expression=expression, unit=target.unit, description=description, symbol=symbol)

    def _design_steps(self, design: Design) -> list[Feature]:
        return [*design.steps, *(self._step(value.name, value.expression, value.label) for value in design.values)]

    def _equations(self, steps: Iterable[Feature], numbered: bool = False) -> Equations:
        return Equations(tuple((self.layout.symbol(s.name), self.layout.box(s.expression)) for s in steps), numbered)

    def _statement(self) -> Iterator[Block]:
        record, formula, factored = self.record, self.formula, self.printed
        result = replace(self.result, expression=factored.expression)
        yield self._equations([result, *factored.factors, *factored.features], numbered=True)
        yield Paragraph(("where",), "lead-in")
        meaning = "; ".join(filter(None, [account.MEAN_PREDICTION.lower(), account.meaning(formula.target)]))
        rows = [self._row(formula.target, meaning), *map(self._row, formula.used_inputs)]
        rows += [self._row(feature, account.meaning(feature) or "derived above") for feature in formula.used_features]
        for lookup in used_lookups(formula):
            rows.append((self.layout.symbol(lookup.name), account.coefficients(lookup), NO_VALUE, ""))
        yield _quantities(rows)
        nodes = (node for step in (result, *factored.steps) for node in walk(step.expression))
        functions = {node.function for node in nodes if isinstance(node, Call)}
        yield from _paragraph(
            "step(x) is 1 where x is above zero, else 0." * ("step" in functions),
            "Angles are in radians." * bool(functions & {"sin", "cos", "tan", "asin", "acos", "atan"}),
            account.units_caveat(formula),
            account.NOT_A_DESIGN_VALUE,
            account.headline(record),
            "The tests are simulated." * record.provenance.simulated,
        )
        yield from _warnings(*account.failures(record))

    def _row(self, quantity: Quantity, meaning: str = "") -> tuple[Text, ...]:
        categories = quantity.categories if isinstance(quantity, Variable) else ()
        tested = ", ".join(categories) or range_text(quantity.low, quantity.high)
        symbol = self.layout.symbol(quantity.name)
        is_spelled = isinstance(symbol, Atom) and symbol.kind == "word"
        meaning = meaning or account.meaning(quantity) or ("input" if is_spelled else f"input {quantity.name}")
        return symbol.text if isinstance(symbol, Atom) and is_spelled else symbol, meaning, _unit(quantity.unit), tested

    def _validity(self) -> Iterator[Block]:
        formula, inline = self.formula, replace(self.layout, slashes=True)
        rows = [
            self._row(variable, "; ".join(filter(None, [account.meaning(variable), "not in the formula"])))
            for variable in formula.inputs
            if variable.name not in self.needed
        ]

        def written(expression: Expr) -> Text:
            return inline.box(expression) if width(expression, stacked=False) < _ROOM_IN_CELL else str(expression)

        checked = frozenset().union(*(formula.needs(limit.expression) for limit in formula.limits))
        for feature in formula.features:
            if feature.name in checked - self.needed:
                symbol, _, *others = self._row(feature)
                rows.append((symbol, written(feature.expression), *others))
        for ratio in formula.ratios:
            cells = (
                (written(ratio.expression), "ratio" * ("/" in str(ratio.expression)))
                if size(ratio.expression) <= 3
                else ("", written(ratio.expression))
            )
            rows.append((*cells, _unit(ratio.unit), range_text(ratio.low, ratio.high)))
        if rows or formula.regions:
            yield Heading("Range of validity")
        if rows:
            yield Paragraph(("A member must lie inside the ranges above, and inside these as well.",), "lead-in")
            yield _quantities(rows)
        if formula.regions:
            yield from _paragraph(
                "Inputs can each be in range while no test combines them.",
                "The workbook and the Python function flag such a member by its distance from the tests.",
            )

    def _accuracy(self) -> Iterator[Block]:
        record = self.record
        table = account.statistics_table(record)
        if table.rows:
            yield Heading("Accuracy")
            yield from _paragraph(account.validation_method(record), account.interval_sentence(self.formula))
            yield _figures(table)
        if record.comparisons:
            yield Paragraph(("Other formulas score as follows on the same tests.",), "lead-in")
            yield _figures(account.comparison_table(record))

    def _design(self, design: Design) -> Iterator[Block]:
        yield Heading(f"Design values: {one_line(design.standard)}")
        if design.parameters:
            values = [
                row(self.layout.symbol(name), EQUALS, quantity_box(x, "")) for name, x in design.parameters.items()
            ]
            yield Paragraph(("The calibration gives ", *_separated(values), ". ", account.design_entry(design)))
        if design.values:
            steps = self._design_steps(design)
            yield self._equations(steps, numbered=True)
            meanings = (
                part
                for step in steps
                if step.description
                for part in (
                    "; ",
                    self.layout.symbol(step.name),
                    f" is the {account.lowered(one_line(step.description))}",
                )
            )
            yield Paragraph(("where ", *list(meanings)[1:], "."))
        if items := (*map(account.design_check, design.values), *map(one_line, design.notes)):
            yield _bullets(items)

    def _example(self) -> Iterator[Block]:
        formula, member = self.formula, example_member(self.formula)
        values = formula.values(member_columns(member))
        if math.isnan(evaluate(formula.expression, values).item()):
            return
        numbers = {name: number(column.item()) for name, column in values.items() if column.dtype.kind == "f"}
        given: list[Text] = []
        for variable in formula.used_inputs:
            entry = member[variable.name]
            if isinstance(entry, str):
                given.append(f"{variable.name} = {entry}")
            else:
                numbers[variable.name] = number(entry, 12)
                given.append(row(self.layout.symbol(variable.name), EQUALS, quantity_box(entry, variable.unit, 12)))
        numbers |= {lookup.name: number(values[lookup.name].item(), 12) for lookup in formula.lookups}

        def worked(steps: Iterable[Feature]) -> Equations:
            lines: list[tuple[Box, Box]] = []
            for step in steps:
                values[step.name] = evaluate(step.expression, values)
                if self.printed != self.factored and step in (*self.factored.factors, self.result):
                    lines += self._equations([step]).lines  # these names are new to the reader
                lines += self._worked(step, numbers, values[step.name].item())
                numbers[step.name] = number(values[step.name].item())
            return Equations(tuple(lines))

        yield Heading("Worked example")
        if given:
            yield Paragraph(("Take ", *_separated(given), ". Steps are shown rounded and carried in full."), "lead-in")
        chosen = (Feature(name=own.name, expression=as_expr(values[own.name].item())) for own in used_lookups(formula))
        yield worked([*chosen, *self.factored.steps, self.result])
        if formula.interval:
            span = " to ".join(number(evaluate(end, values).item()) for end in interval_ends(formula))
            label = account.interval_label(formula.interval)
            yield from _paragraph(f"{label} for a test of this member: {with_unit(span, formula.target.unit)}.")
        for design in self.designs:
            if design.values:
                yield Paragraph((f"By {one_line(design.standard)}:",), "lead-in")
                yield worked(self._design_steps(design))

    def _worked(self, step: Feature, numbers: dict[str, str], value: float) -> list[tuple[Box, Box]]:
        symbol, result = self.layout.symbol(step.name), quantity_box(value, step.unit)
        if literal(step.expression) is not None or isinstance(step.expression, Var):
            return [(symbol, result)]
        filled = replace(self.layout, numbers=numbers).box(step.expression)
        # Names as long as the numbers that stand for them, to measure the line.
        stand_ins: dict[str, Expr] = {
            name: Var(numbers[name].replace("e", " x 10")) for name in names_in(step.expression)
        }
        if width(substitute(step.expression, stand_ins)) > _ROOM_FOR_RESULT:
            return [(symbol, filled), (symbol, result)]
        return [(symbol, row(filled, EQUALS, result))]

    def _provenance(self) -> Iterator[Block]:
        yield Heading("Record")
        yield Table((), account.provenance_rows(self.record), (0.18, 0.82))
        if biases := self.record.shown.biases:
            studies = [f"{one_line(bias.study)} ({bias.n})" for bias in biases[:_MOST_STUDIES]]
            more = f"; and {len(biases) - _MOST_STUDIES:,} more" * (len(biases) > _MOST_STUDIES)
            yield Paragraph((f"Studies, each with its number of tests: {'; '.join(studies)}{more}.",), "small")


def _unit(unit: str) -> str:
    return NO_VALUE if unit == "-" else unit_text(unit)


def _quantities(rows: list[tuple[Text, ...]]) -> Table:
    """The first column grows to hold the longest symbol, since mathematics cannot wrap."""
    first = min(max(0.17, 0.03 + 0.013 * max(_letters(cells[0]) for cells in rows)), 0.5)
    rest = (1 - first) / 0.83
    widths = (first, 0.45 * rest, 0.12 * rest, 0.26 * rest)
    return Table(("Symbol", "Meaning", "Unit", "Tested range"), tuple(rows), widths)


def _letters(text: Text) -> int:
    if isinstance(text, str):
        return len(text)
    return len(text.text) if isinstance(text, Atom) else sum(map(_letters, parts(text)))


def _figures(table: account.Table) -> Table:
    count = len(table.header) - 1
    return Table(table.header, table.rows, (0.36, *[0.64 / count] * count), figures=True)


def _separated(items: Iterable[Text]) -> list[Text]:
    return [part for item in items for part in (", ", item)][1:]
