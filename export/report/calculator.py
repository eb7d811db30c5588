"""What the page's calculator computes and checks. `calculator.js` runs it."""

from collections.abc import Iterable
from dataclasses import dataclass

from jinja2.utils import htmlsafe_json_dumps as to_json
from markupsafe import Markup

from eqsmith.export import checks
from eqsmith.export.example import example_member
from eqsmith.export.factors import Splitter, interval_ends
from eqsmith.export.formats import one_line, range_text
from eqsmith.export.report.javascript import JavaScriptPrinter
from eqsmith.formulas.expression import Expr, Var
from eqsmith.formulas.quantities import Limit, Lookup, Region
from eqsmith.formulas.record import Assessment

# No name holds a space, so these are free.
LOWER, UPPER = "lower end", "upper end"


@dataclass(frozen=True)
class Check:
    """A limit on a feature or a ratio, which has no field of its own."""

    place: int  # among the formula's limits
    expression: Expr
    tested: str


class Calculator:
    """Every value has a slot in one array: the inputs first, then each step in order."""

    def __init__(self, entry: Assessment) -> None:
        self.formula = formula = entry.formula
        splitter = Splitter(formula)
        self.factored = splitter.factored(every=True)
        self.designs = tuple(map(splitter.design, entry.designs))
        self._steps = {step.name: step.expression for step in formula.features}
        self._steps |= {step.name: step.expression for step in self.factored.steps if step.name not in self._steps}
        self._steps[formula.target.name] = self.factored.expression
        self._steps |= dict(zip((LOWER, UPPER), interval_ends(formula), strict=False))
        for design in self.designs:
            self._steps |= {step.name: step.expression for step in design.steps}
            self._steps |= {value.name: value.expression for value in design.values}
        names = [*(item.name for item in formula.inputs), *(item.name for item in formula.lookups), *self._steps]
        self.slots = {name: slot for slot, name in enumerate(names)}
        self._printer = JavaScriptPrinter(self.slots)

    @property
    def checks(self) -> list[Check]:
        inputs = {Var(variable.name) for variable in self.formula.inputs}
        return [
            Check(place, limit.expression, range_text(limit.low, limit.high, limit.unit))
            for place, limit in enumerate(self.formula.limits)
            if limit.expression not in inputs
        ]

    def model(self) -> Markup:
        """A JavaScript object. Users' text enters it as JSON strings only."""
        formula = self.formula
        inputs = [
            {
                "label": checks.shortened(one_line(variable.name)),
                "used": variable in formula.used_inputs,
                "example": variable.categories.index(value) if isinstance(value, str) else value,
            }
            for variable, value in zip(formula.inputs, example_member(formula).values(), strict=True)
        ]
        steps = [*map(self._lookup, formula.lookups), *map(self._printer.function, self._steps.values())]
        wording = {
            "missing": checks.MISSING,
            "notANumber": checks.NOT_A_NUMBER,
            "undefined": checks.UNDEFINED,
            "outsideRange": checks.OUTSIDE_RANGE,
            "outsideRegion": checks.OUTSIDE_REGION,
            "sparse": checks.SPARSE,
            "inside": checks.all_clear(formula),
            "notChecked": checks.NOT_CHECKED,
        }
        fields = {
            "inputs": to_json(inputs),
            "steps": _array(steps),
            "mean": self.slots[formula.target.name],
            "limits": _array(map(self._limit, formula.limits)),
            "regions": _array(map(self._region, formula.regions)),
            "wording": to_json(wording),
        }
        return Markup("{\n" + "".join(f"{name}: {code},\n" for name, code in fields.items()) + "}")

    def _lookup(self, lookup: Lookup) -> str:
        """A text input's slot holds the position of its category."""
        variable = next(variable for variable in self.formula.inputs if variable.name == lookup.input)
        coefficients = [lookup.coefficients.get(category) for category in variable.categories]
        return f"v => {to_json(coefficients)}[v[{self.slots[lookup.input]}]] ?? NaN"

    def _limit(self, limit: Limit) -> str:
        low, high = limit.bounds
        own = self.slots[limit.expression.name] if isinstance(limit.expression, Var) else None
        facts = {"label": one_line(checks.limit_label(limit)), "slot": own, "low": low, "high": high}
        return self._object(facts, [limit.expression], f"value: {self._printer.function(limit.expression)}")

    def _region(self, region: Region) -> str:
        facts = {"centre": region.centre, "whitening": region.whitening, "sparse": region.sparse, "limit": region.limit}
        coordinates = _array(map(self._printer.function, region.coordinates))
        return self._object(facts, region.coordinates, f"coordinates: {coordinates}")

    def _object(self, facts: object, expressions: Iterable[Expr], code: str) -> str:
        """A check, with the slots of the inputs that it needs."""
        needed = frozenset().union(*map(self.formula.needs, expressions))
        needs = [slot for slot, variable in enumerate(self.formula.inputs) if variable.name in needed]
        return f"{{...{to_json(facts)}, needs: {needs}, {code}}}"


def _array(items: Iterable[str]) -> str:
    return "[" + ",\n  ".join(items) + "]"
