"""The calculated cells of one member. Each sheet lays out the same cells in its own way."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from eqsmith.export import account, checks
from eqsmith.export.factors import Splitter, interval_ends, used_lookups
from eqsmith.export.formats import NO_VALUE, one_line
from eqsmith.export.workbook.printer import MAX_NAME, DefinedNames, ExcelPrinter, quoted
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.evidence import Design
from eqsmith.formulas.expression import Expr, Var, names_in
from eqsmith.formulas.quantities import Feature, Limit, Lookup, Quantity
from eqsmith.formulas.record import Record

UNDEFINED = "undefined"
DASH = quoted(NO_VALUE)

# A step leads to the prediction; a check only to the flag; a helper is hidden.
Role = Literal["step", "result", "design step", "check", "helper", "status"]
Value = float | str


@dataclass(frozen=True, kw_only=True)
class Cell:
    key: str  # a name of the formula, or words with a space, which no such name has
    role: Role
    template: str  # its formula, with a mark for each reference
    label: str = ""
    unit: str = ""
    meaning: str = ""
    expression: Expr | None = None
    is_array: bool = False


class Calculation:
    """`cells` are in order of calculation. A cell that lacks a number which it needs shows a dash."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.formula = formula = record.formula
        self.cells: dict[str, Cell] = {}
        self.names: dict[str, str] = {}  # the defined name of each input, cell and table
        self._namer = DefinedNames()
        self._marks: dict[str, int] = {}
        self._printer = ExcelPrinter(self.mark)
        for variable in formula.inputs:
            self.names[variable.name] = self._namer.claim(variable.name, variable.unit)
        self._splitter = Splitter(formula)
        self._add_prediction()
        unused = (feature for feature in formula.features if feature not in formula.used_features)
        self._add_features(self._splitter.shortened(unused), "check")
        self.designs = [self._add_design(design) for design in record.shown.designs]
        self.limits = [(self._add_limit(n, limit), limit) for n, limit in enumerate(formula.limits)]
        self.distances = [self._add_region(n) for n in range(len(formula.regions))]

    def of_role(self, *roles: Role) -> list[Cell]:
        return [cell for role in roles for cell in self.cells.values() if cell.role == role]

    def bind(self, template: str, reference: Callable[[str], str]) -> str:
        keys = list(self._marks)
        return "=" + re.sub(r"\0(\d+)\0", lambda mark: reference(keys[int(mark[1])]), template)

    def table(self, kind: str, owner: str) -> str:
        """The defined name of a table of constants, which the Calculator holds."""
        key = f"{kind} of {owner}"
        if key not in self.names:
            self.names[key] = self._namer.claim(f"{owner}_{kind}")
        return self.names[key]

    def known_category(self, name: str) -> str:
        return f"IFERROR(SUMPRODUCT(--{self._matches(name)})>0,FALSE)"

    def values(self, columns: Mapping[str, NDArray[Any]], count: int) -> dict[str, list[Value]]:
        """What each cell with an expression shows. An input that `columns` lacks is a blank cell."""
        blank = {variable.name: np.full(count, np.nan) for variable in self.formula.inputs}
        numbers = self.formula.values({**blank, **columns})
        shown: dict[str, list[Value]] = {}
        for key, cell in self.cells.items():
            ready = np.ones(count, dtype=bool)
            if cell.expression is not None:
                for name in names_in(cell.expression):
                    ready &= np.isfinite(numbers[name])
                numbers[key] = np.broadcast_to(evaluate(cell.expression, numbers), count)
            elif key in self.distances:
                numbers[key] = self.formula.regions[self.distances.index(key)].distance(numbers)
            if key in numbers:
                lacking = np.where(ready & (cell.expression is not None), UNDEFINED, NO_VALUE).tolist()
                shown[key] = [x if x == x else text for x, text in zip(numbers[key].tolist(), lacking, strict=True)]
        return shown

    def mark(self, key: str) -> str:
        """As long as the longest reference, so that no formula outgrows its template."""
        return f"\0{self._marks.setdefault(key, len(self._marks)):0{MAX_NAME - 2}}\0"

    def all_numbers(self, keys: Iterable[str]) -> str:
        marks = list(map(self.mark, keys))
        return f"COUNT({','.join(marks)})={len(marks)}"

    def add(self, cell: Cell, name: str = "") -> str:
        self.cells[cell.key] = cell
        self.names[cell.key] = self._namer.claim(name or cell.key, cell.unit)
        return cell.key

    def _matches(self, name: str) -> str:
        # MATCH would ignore case, and read * and ? as wildcards.
        return f"EXACT({self.table('categories', name)},{self.mark(name)})"

    def _calculate(self, quantity: Quantity, expression: Expr, role: Role, label: str = "", name: str = "") -> str:
        # A blank counts as zero and MIN skips text, so nothing is calculated until all that it needs is a number.
        template = f"IFERROR({self._printer.print(expression)},{quoted(UNDEFINED)})"
        if needed := names_in(expression):
            template = f"IF({self.all_numbers(needed)},{template},{DASH})"
        cell = Cell(
            key=quantity.name,
            role=role,
            template=template,
            label=label or quantity.name,
            unit=quantity.unit,
            meaning=account.meaning(quantity),
            expression=expression,
        )
        return self.add(cell, name)

    def _add_features(self, features: Iterable[Feature], role: Role) -> None:
        for feature in features:
            self._calculate(feature, feature.expression, role)

    def _add_lookup(self, lookup: Lookup) -> None:
        chosen = f"SUMPRODUCT({self._matches(lookup.input)}*{self.table('values', lookup.name)})"
        template = f"IF({self.known_category(lookup.input)},{chosen},{DASH})"
        meaning = f"coefficient for {lookup.input}"
        self.add(Cell(key=lookup.name, role="step", template=template, label=lookup.name, meaning=meaning))

    def _add_prediction(self) -> None:
        formula, target = self.formula, self.formula.target
        for lookup in used_lookups(formula):
            self._add_lookup(lookup)
        factored = self._splitter.factored(every=True)
        self._add_features(factored.steps, "step")
        self._calculate(target, factored.expression, "result", f"{account.MEAN_PREDICTION} {target.name}")
        if interval := formula.interval:
            for end, expression in zip(("lower", "upper"), interval_ends(formula), strict=True):
                label = f"{account.interval_label(interval)}, {end}"
                self._calculate(Quantity(name=f"{target.name} {end}", unit=target.unit), expression, "result", label)

    def _add_design(self, design: Design) -> Design:
        design = self._splitter.design(design)
        self._add_features(design.steps, "design step")
        for value in design.values:
            quantity = Quantity(name=value.name, unit=self.formula.target.unit, description=design.standard)
            self._calculate(quantity, value.expression, "result", f"{one_line(value.label)} {value.name}")
        return design

    def _add_limit(self, index: int, limit: Limit) -> str:
        if isinstance(limit.expression, Var):
            return limit.expression.name
        ratio = Feature(name=f"ratio {index}", unit=limit.unit, expression=limit.expression)
        *parts, ratio = self._splitter.shortened([ratio])
        self._add_features(parts, "check")
        name = str(limit.expression).replace("/", "_over_")
        return self._calculate(ratio, ratio.expression, "check", checks.limit_label(limit), name)

    def _add_region(self, index: int) -> str:
        owner, region = f"region_{index + 1}", self.formula.regions[index]
        axes = [
            self._calculate(Quantity(name=f"{owner} axis {n + 1}"), axis, "helper", str(axis))
            for n, axis in enumerate(region.coordinates)
        ]
        # The axes stand side by side on every sheet.
        point = self.mark(f"{axes[0]}:{axes[-1]}")
        scores = f"MMULT({point}-{self.table('centre', owner)},{self.table('weights', owner)})"
        template = f"IF(COUNT({point})={len(axes)},SQRT(SUMSQ({scores})),{DASH})"
        label, meaning = "Distance from the tests", f"Mahalanobis, in {len(axes)} inputs"
        cell = Cell(
            key=f"{owner} distance", role="check", template=template, label=label, meaning=meaning, is_array=True
        )
        return self.add(cell)
