"""Teachers: flexible models whose predictions near the tests guide the search for a formula."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.task import carry_on
from eqsmith.fitting.teachers.options import settings_for, teacher_names, trials_for
from eqsmith.fitting.teachers.teacher import Teacher, train
from eqsmith.fitting.teachers.tuning import Judge, run_trials
from eqsmith.formulas.expression import Expr

__all__ = ["Teacher", "train_teachers"]


def train_teachers(
    dataset: Dataset, reference: Expr, study: Study, seed: int, heartbeat: Callable[[], None] = carry_on
) -> tuple[Teacher, ...]:
    """The study's teachers, the one to distil first. Tuning and ranking see these rows and no others."""
    names = teacher_names(study)
    can_judge = dataset.groups.min() < dataset.groups.max()
    ranked = can_judge and len(names) > 1 and not study.distil
    teachers, lowest = [], {}
    for name in names:
        heartbeat()
        settings = settings_for(name, study)
        history: dict[str, Any] = {}
        if ranked or (can_judge and trials_for(name, study)):
            trials, errors = run_trials(name, Judge.of(dataset, reference, study, seed, heartbeat), study)
            lowest[name] = min(errors)
            settings |= trials[errors.index(lowest[name])]
            history = {"tuning": tuple(errors), "trials": tuple(trials)} if trials_for(name, study) else {}
        teachers.append(replace(train(name, settings, dataset, reference, seed), **history))
    return tuple(sorted(teachers, key=lambda teacher: lowest[teacher.name]) if ranked else teachers)
