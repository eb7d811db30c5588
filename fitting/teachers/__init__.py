"""Teachers: flexible models whose predictions near the tests guide the search for a formula."""

from dataclasses import replace
from functools import partial
from math import inf

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.task import carry_on
from eqsmith.fitting.teachers.options import settings_for, teacher_names, trials_for
from eqsmith.fitting.teachers.teacher import Teacher, train
from eqsmith.fitting.teachers.tuning import Judge, run_trials
from eqsmith.fitting.workers import Heartbeat, run_all
from eqsmith.formulas.expression import Expr

__all__ = ["Teacher", "train_teachers"]


def train_teachers(
    dataset: Dataset, reference: Expr, study: Study, seed: int, heartbeat: Heartbeat = carry_on
) -> tuple[Teacher, ...]:
    """The study's teachers, the one to distil first. Tuning and ranking see these rows and no others."""
    names = teacher_names(study)
    can_judge = dataset.groups.min() < dataset.groups.max()
    ranked = can_judge and len(names) > 1 and not study.distil

    def trained(name: str) -> tuple[Teacher, float]:
        """The teacher, and its error on the inner folds if it was judged."""
        heartbeat()
        settings, tuned = settings_for(name, study), can_judge and trials_for(name, study) > 0
        if not (ranked or tuned):
            return train(name, settings, dataset, reference, seed), inf
        trials, errors = run_trials(name, Judge.of(dataset, reference, study, seed, heartbeat), study)
        teacher = train(name, settings | trials[errors.index(min(errors))], dataset, reference, seed)
        return replace(teacher, tuning=tuple(errors), trials=tuple(trials)) if tuned else teacher, min(errors)

    # A lone teacher is no job of its own, which leaves the workers to its trials.
    found = run_all([partial(trained, name) for name in names]) if names[1:] else [trained(*names)]
    return tuple(teacher for teacher, _ in (sorted(found, key=lambda pair: pair[1]) if ranked else found))
