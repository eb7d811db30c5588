"""The flag beside a prediction: its wording, and which fault is named first, the same in every file."""

import numpy as np

from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.expression import names_in
from eqsmith.formulas.formula import Columns, Formula
from eqsmith.formulas.quantities import Limit

# In order of precedence. Those that end in a colon go on to name their inputs.
MISSING = "Missing input: "
NOT_A_NUMBER = "Not a number: "
UNKNOWN_CATEGORY = "Not a tested category: "
UNDEFINED = "The formula is undefined for these inputs"
OUTSIDE_RANGE = "Outside the tested range: "
OUTSIDE_REGION = "Outside the tested region: no test combines such inputs"
SPARSE = "Caution: few tests are like this member"
INSIDE = "Within the tested range"
NO_RANGE = "No tested range is known"
# Follows SPARSE or INSIDE, where inputs that the formula dropped were not given.
NOT_CHECKED = "; not checked: "

# A spreadsheet formula holds texts of 255 characters at most.
_LONGEST_LABEL = 120


def shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 3] + "..."


def limit_label(limit: Limit) -> str:
    return shortened(str(limit.expression))


def all_clear(formula: Formula) -> str:
    return INSIDE if formula.limits or formula.lookups else NO_RANGE


def outside_labels(formula: Formula, columns: Columns, count: int) -> list[list[str]]:
    """The limits that each member is beyond. An undefined ratio is beyond its limit, if its inputs are given."""
    values = formula.values(columns)
    outside: list[list[str]] = [[] for _ in range(count)]
    for limit in formula.limits:
        if all(name in values for name in names_in(limit.expression)):
            value, (low, high), label = evaluate(limit.expression, values), limit.bounds, limit_label(limit)
            for member in np.flatnonzero(np.broadcast_to(~((value >= low) & (value <= high)), count)):
                outside[member].append(label)
    return outside


def flags(formula: Formula, columns: Columns, count: int) -> list[str]:
    """The flag of each member. Those inputs that `columns` holds must be numbers or tested categories."""
    absent = [variable for variable in formula.inputs if variable.name not in columns]
    if missing := [shortened(variable.name) for variable in absent if variable in formula.used_inputs]:
        return [MISSING + ", ".join(missing)] * count
    values = formula.values({**columns, **{variable.name: np.full(count, np.nan) for variable in absent}})
    outside = outside_labels(formula, columns, count)
    far, sparse = np.zeros((2, count), dtype=bool)
    for region in formula.regions:
        distance = region.distance(values)
        far |= distance > region.limit
        sparse |= distance > region.sparse
    undefined = np.broadcast_to(np.isnan(evaluate(formula.expression, values)), count)
    unchecked = NOT_CHECKED + ", ".join(shortened(variable.name) for variable in absent) if absent else ""

    def flag(member: int) -> str:
        if undefined[member]:
            return UNDEFINED
        if outside[member]:
            return OUTSIDE_RANGE + ", ".join(outside[member])
        return OUTSIDE_REGION if far[member] else (SPARSE if sparse[member] else all_clear(formula)) + unchecked

    return list(map(flag, range(count)))
