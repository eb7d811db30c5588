"""Small simulated tables, and tasks made from them without the rest of a run."""

import numpy as np
import pandas as pd
import pytest

from eqsmith.data.prepare import prepare
from eqsmith.data.reading import read_table
from eqsmith.data.study import make_study
from eqsmith.fitting.task import Task
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.expression import Num


@pytest.fixture(scope="session")
def beams():
    """V = 0.17*sqrt(fc)*b*d with a size effect and 3% scatter, from ten studies. `idle` has no effect."""
    random = np.random.default_rng(1)
    fc, b, d, idle = random.uniform([20, 100, 150, 1], [80, 400, 900, 2], (150, 4)).T
    shear = 0.17 * np.sqrt(fc) * b * d / np.sqrt(1 + d / 500) * random.lognormal(0, 0.03, 150)
    sources = [f"S{row % 10}" for row in range(150)]
    return pd.DataFrame({"source": sources, "fc": fc, "b": b, "d": d, "idle": idle, "V": shear})


@pytest.fixture(scope="session")
def prepared():
    def make(table, **options):
        study = make_study(**{"target": "V", "jobs": 1, **options})
        return prepare(read_table(table, study), study), study

    return make


@pytest.fixture(scope="session")
def task_for(prepared):
    def make(table, teacher=None, first_search=Num(1.0), **options):  # noqa: B008
        dataset, study = prepared(table, **options)
        return Task(
            dataset=dataset,
            study=study,
            columns=dataset.columns,
            y=dataset.y,
            weights=np.ones(len(dataset)),
            reference=dataset.reference or first_search,
            teacher=teacher,
            seed=0,
        )

    return make


@pytest.fixture(scope="session")
def values_of():
    """A candidate's predictions with its constants as the engine left them."""

    def run(candidate, columns):
        constants = {name: constant.value for name, constant in candidate.constants.items()}
        return evaluate(candidate.expression, {**columns, **constants})

    return run
