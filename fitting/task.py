"""What an engine is given and what it returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.expression import Expr, Num, Power, Var, literal, map_children
from eqsmith.formulas.formula import Columns


def carry_on() -> None:
    """The heartbeat of a search that nothing watches."""


@dataclass(frozen=True, kw_only=True)
class Task:
    """One search. `columns`, `y` and `weights` are the distillation set: tests, then teacher points."""

    dataset: Dataset  # the training tests alone, with any effect of categories divided out of y
    study: Study
    columns: Mapping[str, Floats]  # every numeric input and feature
    y: Floats  # in the target's unit
    weights: Floats
    reference: Expr  # the user's or a first search's; y over it is the strength index
    teacher: Callable[[Columns], Floats]  # predicts the target from inputs and features
    seed: int
    scouted: Sequence["Candidate"] = ()  # what the first search found, to go on from
    heartbeat: Callable[[], None] = carry_on  # to call now and then; it raises once the run is stopped


@dataclass(frozen=True)
class Constant:
    value: float
    low: float = -inf
    high: float = inf


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """A formula for the target itself, with full-precision constants that are yet to be refitted."""

    expression: Expr  # each constant to refit is a `Var`; a `Num` stays as it is
    constants: Mapping[str, Constant] = field(default_factory=dict)
    engine: str
    template: str = ""  # as typed; a template keeps its form and may exceed the size limit
    genes: tuple[Expr, ...] = ()  # in the same constants


Engine = Callable[[Task], Sequence[Candidate]]


def new_constant(value: float, constants: dict[str, Constant]) -> Expr:
    """Add a constant to `constants`, under a name that no column can have."""
    name = f"#{len(constants)}"
    constants[name] = Constant(float(value))
    return Var(name)


def free_numbers(expression: Expr, constants: dict[str, Constant]) -> Expr:
    """The expression with its numbers moved to `constants`, but for whole and half exponents."""
    if isinstance(expression, Num):
        return new_constant(expression.value, constants)
    if isinstance(expression, Power):
        exponent = literal(expression.exponent)
        if expression.is_cube_root or (exponent is not None and exponent % 0.5 == 0):
            return Power(free_numbers(expression.base, constants), expression.exponent)
    return map_children(expression, lambda child: free_numbers(child, constants))
