"""How the teachers scored, and how the formula relates to the one that it was distilled from."""

from collections.abc import Mapping, Sequence

import numpy as np

from eqsmith.data.dataset import Dataset, Ints
from eqsmith.data.options.models import Setting
from eqsmith.fitting.sampling import sample_rows
from eqsmith.fitting.statistics import score
from eqsmith.fitting.teachers.teacher import Teacher
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.expression import Expr, names_in
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.insight import LOWER, UPPER, TeacherScore, Teaching

_MAX_ROWS = 20_000


def teaching(
    dataset: Dataset,
    formula: Formula,
    teachers: Sequence[Teacher],
    reference: Expr,
    weight: float,
    helped: bool,
    folds: Ints,
    held_out: Mapping[str, Floats],
) -> Teaching:
    """`teachers` were trained on all rows; `held_out` pools their `predictions` over the folds."""
    sample = sample_rows(dataset, _MAX_ROWS, 0)
    values = formula.values(sample.columns)
    # Teachers know no text input, so they borrow the formula's factors for them.
    categories = np.prod([values[lookup.name] for lookup in formula.lookups], axis=0)
    fitted = [teacher.predict(sample.columns) * categories for teacher in teachers]
    scores = tuple(
        TeacherScore(
            name=teacher.name,
            held_out=score(dataset.y, held_out[teacher.name], len(teacher.scales)),
            fitted=score(sample.y, predicted, len(teacher.scales)),
            fold_r2=_fold_r2(dataset.y, held_out[teacher.name], folds),
            settings=_stored(teacher.settings),
            tuning=teacher.tuning,
            trials=tuple(map(_stored, teacher.trials)),
            importances=teacher.importances,
            coverage=_coverage(dataset.y, held_out, teacher.name),
        )
        for teacher, predicted in zip(teachers, fitted, strict=True)
    )
    return Teaching(
        teacher=teachers[0].name,
        reference=reference if names_in(teachers[0].reference) else None,
        scores=scores,
        fidelity=score(fitted[0], formula.evaluate(sample.columns)),
        weight=weight,
        helped=helped,
    )


def _fold_r2(y: Floats, predicted: Floats, folds: Ints) -> tuple[float, ...]:
    scores = (score(y[folds == fold], predicted[folds == fold]).r2 for fold in np.unique(folds))
    return tuple(r2 for r2 in scores if r2 is not None)


def _coverage(y: Floats, held_out: Mapping[str, Floats], name: str) -> float | None:
    if name + LOWER not in held_out:
        return None
    return float(np.mean((held_out[name + LOWER] <= y) & (y <= held_out[name + UPPER])))


def _stored(settings: Mapping[str, Setting]) -> dict[str, float | str]:
    return {name: str(value) if isinstance(value, bool | str) else float(value) for name, value in settings.items()}
