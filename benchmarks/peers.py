"""Each peer as a function from a problem to its formulas, on one thread."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from benchmarks.problems import Problem


@dataclass(frozen=True)
class Found:
    size: int
    text: str
    fitted: np.ndarray  # predictions for the training rows
    held: np.ndarray


Method = Callable[[Problem, int], Iterator[Found]]


def _arrays(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    return problem.inputs.to_numpy(copy=True), problem.held_inputs.to_numpy(copy=True)


def operon(problem: Problem, seed: int, *, log_target: bool, log_inputs: bool) -> Iterator[Found]:
    """Logarithms of inputs cost nothing in size; the outer exp costs one."""
    from pyoperon.sklearn import SymbolicRegressor

    train, held = _arrays(problem)
    if log_inputs:
        shift = (np.minimum(train.min(axis=0), held.min(axis=0)) <= 0).astype(float)
        train, held = np.log(train + shift), np.log(held + shift)
    # Tables are searched with the yardstick's operators; laws need exp and trigonometry too.
    extra = ",exp,sin,cos,tan" if problem.is_law else ""
    model = SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,sqrt,log,pow,constant,variable" + extra,
        objectives=["r2", "length"],
        optimizer_iterations=5,
        max_evaluations=500_000,
        max_length=20,
        n_threads=1,
        random_state=seed,
    ).fit(train, np.log(problem.y) if log_target else problem.y)
    undo = np.exp if log_target else np.asarray
    for entry in model.pareto_front_:
        fitted, unseen = (undo(model.evaluate_model(entry["tree"], rows).astype(float)) for rows in (train, held))
        yield Found(entry["complexity"] + log_target, entry["model"], fitted, unseen)


def gplearn(problem: Problem, seed: int) -> Iterator[Found]:
    """The best of each length over all generations, under relative absolute error."""
    from gplearn.genetic import SymbolicRegressor

    train, held = _arrays(problem)
    scale, y_scale = np.abs(train).mean(axis=0), np.median(problem.y)
    model = SymbolicRegressor(
        generations=15,
        function_set=("add", "sub", "mul", "div", "sqrt", "log", *(("sin", "cos", "tan") * problem.is_law)),
        const_range=(-2, 2),
        random_state=seed,
    ).fit(train / scale, problem.y / y_scale, sample_weight=y_scale / problem.y)
    programs = [program for generation in model._programs if generation for program in generation if program]
    best = {program.length_: program for program in sorted(programs, key=lambda p: -p.raw_fitness_)}
    for length, program in best.items():
        yield Found(length, str(program), *(y_scale * program.execute(rows / scale) for rows in (train, held)))


def pysr(problem: Problem, seed: int) -> Iterator[Found]:
    """The default budget, under relative absolute error."""
    from pysr import PySRRegressor

    train, held = _arrays(problem)
    model = PySRRegressor(
        binary_operators=["+", "-", "*", "/", "^"],
        unary_operators=["sqrt", *(("exp", "log", "sin", "cos", "tan") * problem.is_law)],
        constraints={"^": (-1, 1)},
        loss="loss(prediction, target) = abs(prediction / target - 1)",
        maxsize=30,
        procs=0,
        multithreading=False,
        deterministic=True,
        random_state=seed,
        progress=False,
        verbosity=0,
        temp_equation_file=True,
    ).fit(train, problem.y)
    for index, row in model.equations_.iterrows():
        yield Found(int(row.complexity), row.equation, model.predict(train, index), model.predict(held, index))


def xgboost(problem: Problem, seed: int) -> Iterator[Found]:
    """Default trees on ln y, for reference. They are no formula, so they count at every size."""
    from xgboost import XGBRegressor

    train, held = _arrays(problem)
    model = XGBRegressor(n_jobs=1, random_state=seed).fit(train, np.log(problem.y))
    yield Found(0, "", np.exp(model.predict(train)), np.exp(model.predict(held)))
