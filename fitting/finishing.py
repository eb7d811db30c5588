"""From a candidate to a formula: refit on the tests, round, and prove."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.fitting.categories import Categories
from eqsmith.fitting.constants import Residuals, minimise
from eqsmith.fitting.loss import Loss
from eqsmith.fitting.origin import describe
from eqsmith.fitting.rounding import rounded
from eqsmith.fitting.task import Candidate, Constant
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.expression import Expr, Num, Product, Var, as_expr, call, substitute, walk
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.insight import Origin
from eqsmith.formulas.proofs import prove_required
from eqsmith.formulas.tidy import factors_of, fraction, tidy, with_plain_signs

_REWEIGHTINGS = 2


@dataclass(frozen=True)
class Finished:
    formula: Formula
    origin: Origin
    unrounded: Expr  # without the factors of categories


class Finisher:
    """Constants come from `tests`, which may be a sample; proofs cover the ranges of the whole `dataset`."""

    def __init__(self, dataset: Dataset, tests: Dataset, categories: Categories, heartbeat: Callable[[], None]) -> None:
        self.dataset = dataset
        self.tests = tests
        self.categories = categories
        self.heartbeat = heartbeat
        self.columns = {**tests.columns, **categories.indicators(tests.columns)}
        self.loss = Loss.of(tests)

    def residuals(self, candidate: Candidate) -> tuple[Residuals, dict[str, Constant]]:
        constants = {**candidate.constants, **self.categories.constants}
        expression = self.categories.to_fit(candidate.expression)
        return Residuals(expression, tuple(constants), self.columns, self.tests.y, self.loss.discounted), constants

    def finish(self, candidate: Candidate) -> Finished | str:
        """The formula, or the reason why this candidate cannot be one."""
        residuals, constants = self.residuals(candidate)
        values = np.array([constant.value for constant in constants.values()])
        for _ in range(_REWEIGHTINGS):
            self.heartbeat()
            roots = self.loss.roots(np.nan_to_num(residuals(values)))
            values = minimise(residuals, list(constants.values()), roots, max_steps=10)
            constants = {
                name: replace(constants[name], value=value)
                for name, value in zip(constants, values.tolist(), strict=True)
            }
        if not np.isfinite(residuals(values)).all():
            return "It gives no usable value for some of the tests."
        printed = rounded(residuals, constants, roots)
        numbers = {name: float(evaluate(text, {})) for name, text in printed.items()}
        expression = substitute(candidate.expression, printed)
        expression = self.categories.to_print(expression)
        expression = with_plain_signs(expression) if candidate.template else tidy(expression)
        formula = self.dataset.formula(expression, self.categories.with_values(numbers).lookups)
        for proof in prove_required(formula, self.dataset.constraints):
            if proof.outcome != "proved":
                return proof.message
        own = {name: numbers[name] for name in candidate.constants}
        unrounded = substitute(candidate.expression, {name: as_expr(x.value) for name, x in constants.items()})
        return Finished(formula, describe(candidate, own, self.categories.divided_out(self.tests)), unrounded)


def with_numbers_folded(candidate: Candidate) -> Candidate:
    """`c*x*fc*Ac/1000` as `c*x*fc*Ac`: a plain number next to a fitted coefficient costs size for nothing."""
    if candidate.template or candidate.genes or not isinstance(candidate.expression, Product):
        return candidate
    above, below, minus = factors_of(candidate.expression)
    uses = Counter(node.name for node in walk(candidate.expression) if isinstance(node, Var))
    leading = next(
        (x for x in above if isinstance(x, Var) and x.name in candidate.constants and uses[x.name] == 1), None
    )
    numbers: list[list[Expr]] = [[factor for factor in side if isinstance(factor, Num)] for side in (above, below)]
    if leading is None or not any(numbers):
        return candidate
    value = candidate.constants[leading.name].value * float(evaluate(fraction(*numbers), {}))
    product = fraction(
        [leading, *(x for x in above if x not in (leading, *numbers[0]))], [x for x in below if x not in numbers[1]]
    )
    return replace(
        candidate,
        expression=-product if minus else product,
        constants={**candidate.constants, leading.name: Constant(value)},
    )


def within_bounds(candidate: Candidate, dataset: Dataset) -> list[Candidate]:
    """The candidate, and the same held to the user's bounds by min and max: each alone, and all at once."""
    bounds = dataset.constraints.bounds
    choices = [[], *([bound] for bound in bounds), *([bounds] if len(bounds) > 1 else [])]
    held = []
    for choice in choices:
        expression: Expr = candidate.expression
        for bound in choice:
            expression = call("min" if bound.upper else "max", expression, bound.expression)
        held.append(replace(candidate, expression=expression))
    return held
