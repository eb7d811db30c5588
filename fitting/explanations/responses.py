"""The teacher's response to one input, and to two, with the others held."""

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.members import members, steps, typical_member, varying_inputs
from eqsmith.fitting.teachers import Teacher
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.insight import LOWER, UPPER, Curve, Surface, Sweep
from eqsmith.formulas.prediction import in_range

_MAX_SWEEPS = 12
_SWEEP_POINTS = 41
_SURFACE_POINTS = 29


def sweeps(dataset: Dataset, formula: Formula, teacher: Teacher, study: Study) -> tuple[Sweep, ...]:
    """The formula's inputs come first where there are too many for all."""
    needed = formula.needs(formula.expression)
    names = sorted(varying_inputs(dataset), key=lambda name: name not in needed)[:_MAX_SWEEPS]
    if not names:
        return ()
    typical = typical_member(dataset, study)
    inputs = {name: np.full((len(names), _SWEEP_POINTS), value) for name, value in typical.items()}
    for row, name in enumerate(names):
        inputs[name][row] = steps(name, _SWEEP_POINTS, dataset, study)
    columns = members(dataset, inputs)
    curves = {label: _curves(values, len(names)) for label, values in teacher.predictions(columns).items()}
    none = ((),) * len(names)
    tested = in_range(formula, columns).reshape(len(names), -1)
    return tuple(
        Sweep(
            input=name,
            held={other: value for other, value in typical.items() if other != name},
            values=tuple(inputs[name][row].tolist()),
            teacher=curves[teacher.name][row],
            tested=tuple(tested[row].tolist()),
            lower=curves.get(teacher.name + LOWER, none)[row],
            upper=curves.get(teacher.name + UPPER, none)[row],
        )
        for row, name in enumerate(names)
    )


def surface(dataset: Dataset, formula: Formula, teacher: Teacher, study: Study) -> Surface | None:
    """Over the study's two inputs, or else the two that move the teacher most."""
    typical = typical_member(dataset, study)

    def effect(name: str) -> float:
        levels = teacher.level(members(dataset, typical | {name: steps(name, _SURFACE_POINTS, dataset, study)}))
        defined = levels[np.isfinite(levels)]
        return float(np.ptp(defined)) if len(defined) else 0.0

    names = study.surface or sorted(varying_inputs(dataset), key=effect, reverse=True)[:2]
    if len(names) < 2:
        return None
    x, y = names
    across, up = (steps(name, _SURFACE_POINTS, dataset, study) for name in names)
    columns = members(dataset, typical | {x: across[None, :], y: up[:, None]})
    return Surface(
        x=x,
        y=y,
        held={name: value for name, value in typical.items() if name not in names},
        x_values=tuple(across.tolist()),
        y_values=tuple(up.tolist()),
        teacher=_curves(teacher.predict(columns), len(up)),
        tested=tuple(map(tuple, in_range(formula, columns).reshape(len(up), -1).tolist())),
    )


def _curves(values: Floats, count: int) -> tuple[Curve, ...]:
    rows = values.reshape(count, -1).tolist()
    return tuple(tuple(value if np.isfinite(value) else None for value in row) for row in rows)
