"""Which way the teacher and the formula move with each input, near the tests. This samples; it proves nothing."""

import numpy as np

from eqsmith.data.dataset import Dataset, Ints
from eqsmith.fitting.members import members, numeric_inputs, varying_inputs
from eqsmith.fitting.sampling import sample_positions
from eqsmith.fitting.teachers import Teacher
from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.insight import Direction, DirectionAudit

_BINS = 6
# Rows times inputs: fewer rows are moved where there are many inputs.
_MOVES = 4000
_MAX_ROWS = 400
# Trees wobble. A rise or fall below this share of the prediction, or of a signed target's spread, is none ...
_TEACHER_FLAT = 0.02
# ... and so is a reversal below this share of the input's whole effect.
_TEACHER_WOBBLE = 0.1
_ROUNDING = 1e-9


def audit(dataset: Dataset, formula: Formula, teacher: Teacher, seed: int) -> tuple[DirectionAudit, ...]:
    """Each test is moved across its own bin of one input, as for accumulated local effects."""
    names = varying_inputs(dataset)
    if not names:
        return ()
    rows = sample_positions(len(dataset), min(_MAX_ROWS, _MOVES // len(names)), seed)
    shape = (len(names), 2, len(rows))
    inputs = {name: np.broadcast_to(dataset.columns[name][rows], shape).copy() for name in numeric_inputs(dataset)}
    bins = []
    for place, name in enumerate(names):
        edges = np.unique(np.quantile(dataset.columns[name], np.linspace(0, 1, _BINS + 1), method="nearest"))
        bins.append(np.searchsorted(edges[1:-1], dataset.columns[name][rows]))
        inputs[name][place] = edges[bins[-1]], edges[bins[-1] + 1]
    columns = members(dataset, inputs)
    taught = teacher.level(columns).reshape(shape)
    values = evaluate(formula.expression, columns | {lookup.name: 1.0 for lookup in formula.lookups})
    printed = np.broadcast_to(values, taught.size).reshape(shape)
    flat = _TEACHER_FLAT * (1.0 if teacher.relative else float(dataset.y.std()))
    declared: dict[str, Direction] = dict.fromkeys(dataset.constraints.increasing, "increasing")
    declared |= dict.fromkeys(dataset.constraints.decreasing, "decreasing")
    return tuple(
        DirectionAudit(name, declared.get(name), _on_average(taught[place], bins[place], flat), _always(printed[place]))
        for place, name in enumerate(names)
    )


def _on_average(ends: Floats, bins: Ints, flat: float) -> Direction:
    changes = ends[1] - ends[0]
    defined = np.isfinite(changes)
    curve = np.cumsum([0.0, *(changes[defined & (bins == number)].mean() for number in np.unique(bins[defined]))])
    wobble = max(flat, _TEACHER_WOBBLE * np.ptp(curve))
    rise, fall = curve - np.minimum.accumulate(curve), np.maximum.accumulate(curve) - curve
    return _direction(rises=rise.max() > wobble, falls=fall.max() > wobble)


def _always(ends: Floats) -> Direction:
    changes, noise = ends[1] - ends[0], _ROUNDING * np.abs(ends[0])
    return _direction(rises=bool((changes > noise).any()), falls=bool((changes < -noise).any()))


def _direction(*, rises: bool, falls: bool) -> Direction:
    if rises:
        return "mixed" if falls else "increasing"
    return "decreasing" if falls else "flat"
