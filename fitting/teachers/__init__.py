"""Teachers: flexible models whose predictions near the tests guide the search for a formula."""

from dataclasses import replace

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.teachers.options import settings_for, teacher_names
from eqsmith.fitting.teachers.teacher import Teacher, train
from eqsmith.formulas.expression import Expr

__all__ = ["Teacher", "train_teachers"]


def train_teachers(dataset: Dataset, reference: Expr, study: Study, seed: int) -> tuple[Teacher, ...]:
    """The study's teachers, the one to distil first. Tuning and ranking see these rows and no others."""
    names = teacher_names(study)
    if (len(names) == 1 and not study.tune) or dataset.groups.min() == dataset.groups.max():
        return tuple(train(name, settings_for(name, study), dataset, reference, seed) for name in names)

    from eqsmith.fitting.teachers.tuning import Judge, run_trials

    judge = Judge.of(dataset, reference, study, seed)
    ranked = []
    for name in names:
        trials, errors = run_trials(name, judge, study)
        best = errors.index(min(errors))
        teacher = train(name, settings_for(name, study) | trials[best], dataset, reference, seed)
        if study.tune:
            teacher = replace(teacher, tuning=tuple(errors), trials=tuple(trials))
        ranked.append((errors[best], teacher))
    return tuple(teacher for _, teacher in sorted(ranked, key=lambda pair: pair[0]))
