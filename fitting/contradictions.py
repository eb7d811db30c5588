"""Where the tests themselves disagree with what was declared."""

from collections.abc import Iterator

import numpy as np
from scipy.special import stdtrit

from eqsmith.data.dataset import Dataset, Ints
from eqsmith.data.reading.table import rows_note
from eqsmith.fitting.trends import MAX_ROWS
from eqsmith.fitting.uncertainty import standard_error
from eqsmith.formulas.constraints import Bound
from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.quantities import RANGE_SLACK, Region
from eqsmith.formulas.record import Note

_SIGNIFICANCE = 0.01
_SLIGHTEST = 0.02  # of the target's spread; a smaller effect may be the misfit of the other inputs
_NEAR = 0.5  # a test comes near a bound if it is within a factor of two


def contradictions(dataset: Dataset) -> tuple[Note, ...]:
    constraints = dataset.constraints
    directions = [(name, True) for name in constraints.increasing] + [(name, False) for name in constraints.decreasing]
    with np.errstate(all="ignore"):
        notes = [note for name, rising in directions for note in _direction_notes(dataset, name, rising)]
        return (*notes, *(note for bound in constraints.bounds for note in _bound_notes(dataset, bound)))


def _bound_notes(dataset: Dataset, bound: Bound) -> Iterator[Note]:
    limit = evaluate(bound.expression, dataset.columns)
    room = (limit - dataset.y) * (1 if bound.upper else -1) / np.maximum(np.abs(limit), np.abs(dataset.y))
    broken = room < -RANGE_SLACK
    if broken.any():
        side = "above" if bound.upper else "below"
        message = f"The tests contradict the bound '{bound.text}': they lie {side} it in {{count}} ({{rows}})."
        yield rows_note("contradiction", message, dataset.rows[broken])
    elif not (room <= _NEAR).any():
        yield Note("empty_bound", f"The bound '{bound.text}' is empty: no test comes within a factor of two of it.")


def _direction_notes(dataset: Dataset, name: str, rising: bool) -> Iterator[Note]:
    """Regress the target on all inputs, over the whole range of this one and over each half of it."""
    rows = slice(None, None, -(-len(dataset) // MAX_ROWS))
    axes = {
        variable.name: evaluate(Region.coordinate(variable), {variable.name: dataset.columns[variable.name][rows]})
        for variable in dataset.inputs
        if variable.low != variable.high
    }
    if name not in axes:
        return
    y = np.log(dataset.y[rows]) if (dataset.y > 0).all() else dataset.y[rows]
    own = axes.pop(name)
    others = [np.ones(len(y)), *((axis - axis.mean()) / (axis.std() or 1) for axis in axes.values())]
    lower, upper = np.minimum(own, np.median(own)), np.maximum(own, np.median(own))
    stretches = {"": (own, []), " in its lower half": (lower, [upper]), " in its upper half": (upper, [lower])}
    for where, (axis, rest) in stretches.items():
        if _falls(y if rising else -y, axis, np.array([*others, *rest]).T, dataset.groups[rows]):
            declared, found = ("increasing", "falls") if rising else ("decreasing", "rises")
            yield Note(
                "contradiction",
                f"The tests contradict --{declared} {name}: with the other inputs allowed for, "
                f"{dataset.target.name} {found} with {name}{where}.",
            )
            return


def _falls(y: Floats, axis: Floats, others: Floats, groups: Ints) -> bool:
    """Whether y clearly falls along the axis, once the other columns have explained what they can."""
    both = np.column_stack([y, axis])
    left, free = (both - others @ np.linalg.lstsq(others, both)[0]).T
    spare = len(y) - others.shape[1] - 1
    if spare < 1 or not free.std() > 1e-6 * axis.std() > 0:
        return False
    slope = free @ left / (free @ free)
    error, freedom = standard_error(free * (left - slope * free) / (free @ free), groups)
    margin = error * np.sqrt(len(y) / spare) * stdtrit(min(freedom, spare), 1 - _SIGNIFICANCE)
    return bool(-slope > margin and -slope * np.ptp(axis) > _SLIGHTEST * y.std())
