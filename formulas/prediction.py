"""Predictions for members given under any spelling of the inputs and in any units."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eqsmith.formulas.errors import InputError, RangeWarning
from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.expression import Var, names_in
from eqsmith.formulas.formula import Columns, Formula
from eqsmith.formulas.names import (
    Labelled,
    candidates,
    distinct,
    header_of_key,
    listed,
    name_and_unit,
    suggestion,
    tidy_label,
)
from eqsmith.formulas.quantities import RANGE_SLACK, Variable
from eqsmith.formulas.units import convert, spelled

if TYPE_CHECKING:
    import pandas as pd

    Members: TypeAlias = pd.DataFrame | Mapping[str, ArrayLike]

Flags = NDArray[np.bool_]


class Offered(Labelled, Protocol):
    @property
    def unit(self) -> str: ...


C = TypeVar("C", bound=Offered)


def predict(formula: Formula, members: Members) -> Floats:
    """Mean predictions. A member that lacks an input gets NaN."""
    columns, count = _columns(formula, members)
    predicted = _evaluated(formula, columns, count)
    if cautions := cautions_for(formula, columns, predicted):
        lines = [f"{reason} ({int(flags.sum())} of {count} members)" for reason, flags in cautions.items()]
        warnings.warn("; ".join(lines) + ".", RangeWarning, stacklevel=3)
    return predicted


def predict_table(formula: Formula, members: Members) -> pd.DataFrame:
    import pandas as pd

    results = results_for(formula, *_columns(formula, members))
    return pd.DataFrame(results, index=members.index if isinstance(members, pd.DataFrame) else None)


def results_for(formula: Formula, columns: Columns, count: int) -> dict[str, NDArray[Any]]:
    """What `eqsmith predict` adds to each row, for inputs in the formula's own names and units."""
    predicted = _evaluated(formula, columns, count)
    lower = upper = np.full(count, np.nan)
    if formula.interval:
        ends = [evaluate(end, {"mean": predicted}) for end in formula.interval.around(Var("mean"))]
        lower, upper = np.minimum(*ends), np.maximum(*ends)
    inside = in_range(formula, columns) & np.isfinite(predicted)
    unit = np.full(count, formula.target.unit, dtype=object)
    return {"predicted": predicted, "lower": lower, "upper": upper, "unit": unit, "in_range": inside}


def _evaluated(formula: Formula, columns: Columns, count: int) -> Floats:
    return np.broadcast_to(formula.evaluate(columns), count).copy()


def in_range(formula: Formula, columns: Mapping[str, ArrayLike]) -> Flags:
    """Whether each member is inside every limit and region. A check that lacks an input is passed over."""
    inside = np.ones(np.broadcast_shapes(*(np.shape(column) for column in columns.values())), dtype=bool)
    for outside in _breaches(formula, columns).values():
        inside &= ~outside
    return inside


def sparsely_tested(formula: Formula, columns: Columns) -> Flags:
    """Members farther from the middle of the tests than 95% of them are."""
    values, sparse = formula.values(columns), np.asarray(False)
    for region in formula.regions:
        if all(name in values for axis in region.coordinates for name in names_in(axis)):
            sparse = sparse | (region.distance(values) > region.sparse)
    return sparse


def cautions_for(formula: Formula, columns: Columns, predicted: Floats) -> dict[str, Flags]:
    """Each reason not to trust a prediction, with the members that it applies to."""
    cautions = {}
    explained = np.zeros(len(predicted), dtype=bool)
    for variable in formula.used_inputs:
        lacking = ~_given(columns[variable.name])
        cautions[f"{variable.name} has no value, so there is no prediction"] = lacking
        explained |= lacking
    cautions["The formula is undefined"] = np.isnan(predicted) & ~explained
    cautions |= _breaches(formula, columns)
    return {reason: np.broadcast_to(flags, predicted.shape) for reason, flags in cautions.items() if flags.any()}


def _given(column: NDArray[Any]) -> Flags:
    return ~np.isnan(column) if column.dtype.kind in "fiub" else column != ""


def _breaches(formula: Formula, columns: Mapping[str, ArrayLike]) -> dict[str, Flags]:
    values = formula.values(columns)
    inputs = {variable.name for variable in formula.inputs}

    def checkable(*expressions: Any) -> Any:
        if not all(name in values for expression in expressions for name in names_in(expression)):
            return np.False_
        given: Any = np.True_
        for name in inputs & frozenset().union(*map(formula.needs, expressions)) & values.keys():
            given = given & _given(values[name])
        return given

    # Where the inputs are all given, an undefined ratio or distance is out of range.
    breaches = {}
    for limit in formula.limits:
        if (given := checkable(limit.expression)).any():
            value, (low, high) = evaluate(limit.expression, values), limit.bounds
            span = f"{limit.low:.4g} to {limit.high:.4g} {limit.unit.strip('-')}".strip()
            reason = f"{limit.expression} is outside the tested range, {span}"
            breaches[reason] = given & ~((value >= low) & (value <= high))
    for variable in formula.inputs:
        if variable.categories and variable.name in values:
            known = np.isin(values[variable.name], [*variable.categories, ""])
            breaches[f"{variable.name} is of a kind that was not tested"] = ~known
    far: Any = np.False_
    for region in formula.regions:
        if (given := checkable(*region.coordinates)).any():
            far = far | (given & ~(region.distance(values) <= region.limit * (1 + RANGE_SLACK)))
    for outside in breaches.values():
        far = far & ~outside
    breaches["The combination of inputs is outside the tested region"] = far
    return breaches


def match_inputs(formula: Formula, offered: Sequence[C], holder: str = "The table") -> dict[str, C]:
    """The column for each input that has one. It is an error if an input that the formula uses has none."""
    matched: dict[str, C] = {}
    for variable in formula.inputs:
        if column := _same_spelling(variable, formula, offered):
            matched[variable.name] = column
    own = {variable.name for variable in (*formula.inputs, formula.target)}
    free = [column for column in offered if column.name not in own and all(column is not c for c in matched.values())]
    folded = {}
    for variable in formula.inputs:
        rivals = [other for other in formula.inputs if other.name.casefold() == variable.name.casefold()]
        if variable.name not in matched and len(rivals) == 1 and len(found := candidates(variable.name, free)) == 1:
            folded[variable.name] = found[0]
    # D is not d, unless a longer name shows that the table pays no heed to case.
    if any(len(name) > 1 for name in folded):
        matched |= folded
    if lacking := [variable for variable in formula.used_inputs if variable.name not in matched]:
        wanted = listed([f"{v.name} [{v.unit}]" if v.unit else v.name for v in lacking])
        hint = suggestion(lacking[0].name, free) if free else ""
        hint = hint.replace("The columns are", "Its other columns are")
        raise InputError(f"{holder} has no column for {wanted}, which the formula needs. {hint}".strip())
    return matched


def _same_spelling(variable: Variable, formula: Formula, offered: Sequence[C]) -> C | None:
    twins = [other for other in formula.inputs if other.header == variable.header]
    found = [column for column in offered if variable.header and column.header == variable.header]
    if len(twins) > 1 and len(found) > 1:  # a header that the tests repeated too
        found = [column for column in found if column.name == variable.name]
    if not found:
        found = [c for c in offered if variable.name in (c.name, name_and_unit(c.header)[0])]
    if not found and variable.header:
        others = {other.name for other in (*formula.inputs, formula.target)}
        words = name_and_unit(variable.header)[0]
        found = [c for c in offered if c.name == words and words not in others]
    if len(found) > 1:
        headers = listed([f"'{column.header}'" for column in found])
        raise InputError(f"The columns {headers} could each be {variable.name}. Keep one of them.")
    return found[0] if found else None


def in_own_unit(numbers: Floats, column: Offered, variable: Variable) -> Floats:
    """A column in the unit of the formula's variable. One with no stated unit is taken as it is."""
    if not column.unit or not variable.unit:
        return numbers
    try:
        return np.asarray(convert(numbers, column.unit, variable.unit))
    except InputError as error:
        raise InputError(
            f"The column '{column.header or column.name}' is in {column.unit}, "
            f"which cannot be converted to {variable.unit}, the unit of {variable.name} in the formula."
        ) from error


def as_categories(labels: NDArray[Any], variable: Variable, formula: Formula) -> NDArray[Any]:
    """Labels as the tests spelt them. One that was never tested has no coefficient, so it is an error."""
    spellings = {label.casefold(): label for label in variable.categories} | {c: c for c in variable.categories}
    seen = {}
    for label in dict.fromkeys(labels.tolist()):
        text = tidy_label(label)
        seen[label] = spellings.get(text) or spellings.get(text.casefold(), text)
        if text and seen[label] not in variable.categories and variable in formula.used_inputs:
            raise InputError(
                f"{variable.name} is '{text}', which was never tested, so the formula has no coefficient for it. "
                f"The tested categories are {listed(variable.categories, most=30)}."
            )
    return np.array([seen[label] for label in labels.tolist()], dtype=object)


def _columns(formula: Formula, members: Members) -> tuple[dict[str, NDArray[Any]], int]:
    """The inputs in the formula's names and units, and the number of members."""
    if not hasattr(members, "items"):
        raise InputError("Give the members as a DataFrame or a mapping, so that each input is found by its name.")
    pairs = [(header_of_key(key), cells) for key, cells in members.items()]
    labels = [name_and_unit(header) for header, _ in pairs]
    names = distinct(name for name, _ in labels)
    offered, cells_of = [], {}
    for (header, cells), name, (_, unit) in zip(pairs, names, labels, strict=True):
        if hasattr(type(cells), "magnitude"):  # a Pint quantity
            cells, unit = cells.magnitude, spelled(f"{cells.units:~C}" or "-")  # type: ignore[union-attr]
        offered.append(Variable(name=name, header=header, unit=unit))
        cells_of[name] = cells
    columns = {}
    matched = match_inputs(formula, offered)
    for variable in formula.inputs:
        if column := matched.get(variable.name):
            cells = np.atleast_1d(np.asarray(cells_of[column.name]))
            if cells.ndim > 1:
                raise InputError(f"{column.header} must be one value or one column of values.")
            if variable.categories:
                columns[variable.name] = as_categories(_labels(cells), variable, formula)
            else:
                columns[variable.name] = in_own_unit(_numbers(cells, column.header), column, variable)
    sized = list(columns.values()) or [np.atleast_1d(cells) for cells in cells_of.values()]
    try:
        (count,) = np.broadcast_shapes((1,), *(np.shape(column) for column in sized))
    except ValueError as error:
        raise InputError("The inputs have different numbers of values.") from error
    return {name: np.broadcast_to(column, count) for name, column in columns.items()}, count


def _labels(cells: NDArray[Any]) -> NDArray[Any]:
    import pandas as pd

    return np.array(["" if pd.isna(cell) else label_text(cell) for cell in cells.tolist()], dtype=object)


def label_text(cell: object) -> str:
    """A cell as a spreadsheet shows it: 2.0 is 2, and True is TRUE."""
    if isinstance(cell, bool):
        return str(cell).upper()
    return repr(cell).removesuffix(".0") if type(cell) is float else str(cell)


def _numbers(cells: NDArray[Any], header: str) -> Floats:
    if cells.dtype.kind in "fiub":
        return cells.astype(np.float64)
    numbers = []
    for position, text in enumerate(_labels(cells)):
        try:
            numbers.append(float(text) if text.strip() else np.nan)
        except ValueError:
            raise InputError(
                f"{header} holds the text '{text}' for member {position + 1}; a number is needed."
            ) from None
    return np.array(numbers)
