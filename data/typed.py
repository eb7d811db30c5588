"""The rule for units in typed formulas: a consistent one is converted, any other is taken as it stands."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from eqsmith.data.dataset import Dataset, with_range
from eqsmith.data.reading.table import rows_note
from eqsmith.formulas.constraints import Bound
from eqsmith.formulas.dimensions import (
    Inconsistent,
    dimension_fault,
    factor_between,
    in_unit,
    is_consistent,
    scaled,
    unit_powers,
    with_factors,
)
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.expression import Expr, Var, names_in, substitute
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.names import distinct, listed, make_name, parse_typed
from eqsmith.formulas.prediction import as_categories, in_own_unit, match_inputs
from eqsmith.formulas.quantities import Feature, Lookup, Variable
from eqsmith.formulas.record import Note
from eqsmith.formulas.units import PURE, conversion, factors, unit_text

FAR_OFF = 100.0
_UNIT_FACTOR = re.compile(r"(?<![\w.])(?:100|1000|1000000|0?\.0?01|(?:1[eE]|10\^)-?[36])(?![\d.])")
_NAMED_UNITS = ("N", "lbf", "kip", "MPa", "psi", "ksi", "N.mm", "N.mm2", "N/mm")


def derive(definitions: Mapping[str, str], columns: Sequence[Variable], target: Variable) -> tuple[Feature, ...]:
    """The features of --derive. One that is not consistent has no unit."""
    units = {column.name: column.unit for column in columns}
    features = []
    for asked, text in definitions.items():
        name = make_name(asked)
        if not re.fullmatch(r"[^\W\d][\w']*", asked) or not name:
            raise InputError(f"'{asked}' cannot name a derived feature. Use a plain name such as {name or 'x'}.")
        if name in units or name == target.name:
            raise InputError(f"The derived feature '{name}' has the name of a column. Give it another.")
        expression = _parsed(text, units, target)
        if not names_in(expression):
            raise InputError(f"The derived feature '{name}' uses no column. Write its value into the formula instead.")
        try:
            expression, unit = _in_natural_unit(expression, units, target.unit)
        except Inconsistent:
            unit = ""
        units[name] = unit
        features.append(Feature(name=name, unit=unit, expression=expression))
    return tuple(features)


def _in_natural_unit(expression: Expr, units: Mapping[str, str], target_unit: str) -> tuple[Expr, str]:
    """A pure number as a fraction, a quantity like the target in its unit, and any other as it comes."""
    converted, own = with_factors(expression, units)
    for unit in (PURE, target_unit):
        if (powers := factors(unit)) is not None and (factor := factor_between(own, powers)) is not None:
            return scaled(converted, factor), unit
    whole = {symbol: power for symbol, power in own.items() if symbol not in ("%", "‰", "με")}
    converted, own = scaled(converted, factor_between(own, whole) or 1.0), whole
    same = (unit for unit in (*units.values(), *_NAMED_UNITS) if factor_between(own, factors(unit) or {}) == 1)
    return converted, next(same, unit_text(own))


def feature_notes(definitions: Mapping[str, str], dataset: Dataset) -> list[Note]:
    """Labels for features that were not converted, and for those that may have been converted twice."""
    units = {quantity.name: quantity.unit for quantity in (*dataset.inputs, *dataset.features)}
    notes = []
    for text, feature in zip(definitions.values(), dataset.features, strict=True):
        if not feature.unit and any(units.values()):
            message = "is calculated from the numbers as they stand in the table, and has no unit"
            notes.append(Note("units", f"{feature.name} {message}."))
        elif _UNIT_FACTOR.search(text) and feature.expression != _parsed(text, units, dataset.target):
            if feature.unit == dataset.target.unit:
                typed_formula(text, dataset)
            message = f"{feature.name} is converted to {feature.expression}, so a typed unit factor is not needed."
            notes.append(Note("units", message))
    return notes


def _parsed(text: str, units: Mapping[str, str], target: Variable) -> Expr:
    expression = parse_typed(text, [*units, target.name])
    if target.name in names_in(expression):
        raise InputError(f"The formula '{text}' uses the target, {target.name}. It may use the inputs only.")
    return expression


def converted_formula(text: str, dataset: Dataset) -> Formula:
    """A typed formula under the rule for units, however far from the tests it is."""
    units = {quantity.name: quantity.unit for quantity in (*dataset.inputs, *dataset.features)}
    text = re.sub(rf"^\s*(?:{re.escape(dataset.target.name)}\s*)?=", "", text)
    formula = dataset.formula(_parsed(text, units, dataset.target))
    if words := [variable.name for variable in formula.used_inputs if variable.categories]:
        raise InputError(f"The formula '{text}' calculates with {listed(words)}, which holds text.")
    if not is_consistent(formula):
        return formula
    expression = in_unit(formula.expression, units, unit_powers(dataset.target.name, dataset.target.unit))
    return replace(formula, expression=expression, consistent=True)


def typed_formula(text: str, dataset: Dataset) -> Formula:
    """A typed formula under the rule for units. It is an error if it is over 100 times off the tests."""
    formula = converted_formula(text, dataset)
    off = _times_off(formula, dataset)
    if 1 / FAR_OFF <= off <= FAR_OFF:
        return formula
    times = max(off, 1 / off)
    size = f"{times:{',.0f' if times < 1e7 else '.3g'}} times too {'large' if off > 1 else 'small'}"
    if formula.consistent:
        cause = _converted_twice(dataset)
    else:
        cause = f"It was evaluated on the numbers as they stand in the table, because {dimension_fault(formula)}."
        if times < 1e10:
            factor = f"{'/' if off > 1 else '*'}{1000 ** max(1, round(np.log10(times) / 3))}"
            cause += f" It may lack a unit factor such as {factor}, or a column may need --unit."
    raise InputError(f"The formula '{text}' is about {size} for the tests of {dataset.target.name}. {cause}")


def _converted_twice(dataset: Dataset) -> str:
    return (
        f"It is dimensionally consistent, so it was converted to {dataset.target.unit}: "
        "a typed unit factor such as /1000 is not needed. If it has none, check the units of the columns."
    )


def _times_off(formula: Formula, dataset: Dataset) -> float:
    """The median of formula over test, by size."""
    with np.errstate(all="ignore"):
        ratios = np.abs(_values(formula, dataset) / dataset.y)
    ratios = ratios[np.isfinite(ratios) & (ratios > 0)]
    return float(np.median(ratios)) if len(ratios) else 1.0


def _values(formula: Formula, dataset: Dataset) -> Floats:
    return formula.evaluate(dataset.columns)


def units_note(role: str, text: str, formula: Formula) -> list[Note]:
    """The label of a formula that was not converted."""
    if formula.consistent or not names_in(formula.expression):
        return []
    reason = dimension_fault(formula)
    return [Note("units", f"{role} '{text}' is evaluated on the numbers as they stand in the table: {reason}.")]


def typed_reference(text: str, dataset: Dataset) -> tuple[Expr, list[Note]]:
    formula = typed_formula(text, dataset)
    values = _values(formula, dataset)
    wrong = ~(values > 0) if dataset.constraints.positive else np.isnan(values)
    if wrong.any():
        fault = "not positive" if dataset.constraints.positive else "undefined"
        message = f"The reference '{text}' is {fault} in {{rows}}. Choose another, or leave those rows out."
        raise InputError(rows_note("", message, dataset.rows[wrong]).message)
    return formula.expression, units_note("The reference", text, formula)


def typed_bound(text: str, dataset: Dataset, upper: bool) -> tuple[Bound, list[Note]]:
    """A bound far on the safe side of the tests is merely empty; one far on the other side is a slip."""
    formula = converted_formula(text, dataset)
    values = _values(formula, dataset)
    broken = values < dataset.y if upper else values > dataset.y
    if broken.mean() > 0.5:
        typed_formula(text, dataset)
    if broken.mean() > 0.9 and formula.consistent and _UNIT_FACTOR.search(text):
        raise InputError(f"Nearly every test breaks the bound '{text}'. {_converted_twice(dataset)}")
    return Bound(text, formula.expression, upper), units_note("The bound", text, formula)


def adopt(formula: Formula, dataset: Dataset) -> Formula:
    """A stored or published formula in this table's names, units and ranges, with its own features."""
    matched = match_inputs(formula, dataset.inputs)
    for variable in formula.used_inputs:
        column = matched[variable.name]
        if bool(variable.categories) != bool(column.categories):
            raise InputError(
                f"{column.name} must hold {'text' if variable.categories else 'numbers'} for this formula."
            )
        in_own_unit(np.zeros(0), column, variable)
    in_own_unit(np.zeros(0), dataset.target, formula.target)
    taken = [quantity.name for quantity in (dataset.target, *dataset.inputs, *dataset.features)]
    shared = {feature.name: feature for feature in dataset.features}
    own = [*(feature.name for feature in formula.used_features), *(lookup.name for lookup in formula.lookups)]
    fresh = dict(zip(own, distinct(own, taken), strict=True))
    after = {variable.name: matched[variable.name] for variable in formula.used_inputs}
    features = list(dataset.features)
    names: dict[str, Expr] = {name: Var(fresh[name]) for name in own}
    for variable in formula.used_inputs:
        names[variable.name] = _converted(Var(after[variable.name].name), after[variable.name].unit, variable.unit)
    for feature in formula.used_features:
        expression = substitute(feature.expression, names)
        if feature.name in shared and shared[feature.name].expression == expression:
            names[feature.name] = Var(feature.name)
        else:
            features.append(replace(feature, name=fresh[feature.name], expression=expression))
    lookups = []
    for lookup in formula.lookups:
        if lookup.input in after:
            column = after[lookup.input]
            variable = next(variable for variable in formula.inputs if variable.name == lookup.input)
            tested = as_categories(np.array(column.categories, dtype=object), variable, formula)
            coefficients = {new: lookup.coefficients[old] for new, old in zip(column.categories, tested, strict=True)}
            lookups.append(Lookup(fresh[lookup.name], column.name, coefficients))
    expression = _converted(substitute(formula.expression, names), formula.target.unit, dataset.target.unit)
    adopted = replace(dataset.formula(expression, tuple(lookups)), features=tuple(features), source=formula.source)
    values = adopted.values(dataset.columns)
    ranged = [_with_defined_range(feature, values[feature.name]) for feature in features]
    return replace(adopted, features=tuple(ranged), consistent=bool(is_consistent(adopted)))


def _converted(node: Expr, source: str, wanted: str) -> Expr:
    factor, offset = conversion(source, wanted) if source and wanted else (1.0, 0.0)
    return scaled(node, factor) + offset if offset else scaled(node, factor)


def _with_defined_range(feature: Feature, values: Floats) -> Feature:
    defined = values[np.isfinite(values)]
    return with_range(feature, defined) if len(defined) else replace(feature, low=None, high=None)
