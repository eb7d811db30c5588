"""Teachers: flexible models whose predictions near the tests guide the search for a formula."""

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.teachers.kinds import DEFAULT, KINDS
from eqsmith.fitting.teachers.teacher import Teacher, train
from eqsmith.formulas.expression import Expr

__all__ = ["Teacher", "train_teachers"]


def train_teachers(dataset: Dataset, reference: Expr, study: Study, seed: int) -> tuple[Teacher, ...]:
    return (train(DEFAULT, KINDS[DEFAULT].defaults, dataset, reference, seed),)
