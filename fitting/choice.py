"""Ranking candidates by their loss and their size, and choosing among them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from eqsmith.fitting.constants import exponent_names
from eqsmith.fitting.finishing import Finished, Finisher
from eqsmith.fitting.loss import EXACT, intricacy, steepness
from eqsmith.fitting.task import Candidate
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.expression import Call, Expr, Neg, size, walk

# A larger formula joins the front only if it lowers its score, or else its error, by this share.
_LEAST_GAIN = 0.01
_NO_ERROR = 1e-6
_CAPS_AND_WAVES = ("min", "max", "sin", "cos", "tan")


@dataclass
class Ranked:
    candidate: Candidate
    size: int
    error: float  # the plain mean absolute residual, which is near to the MAPE that users see
    loss: float
    score: float  # ln(loss), plus the price of its intricacy
    cost: float  # the same, plus the price of its size
    outcome: Finished | str | None = None


def rank(candidates: Iterable[Candidate], finisher: Finisher) -> list[Ranked]:
    """Score each after one Gauss-Newton step on the tests, which costs far less than the full refit."""
    loss, ranked = finisher.loss, []
    for candidate in candidates:
        residuals, constants = finisher.residuals(candidate)
        values = np.array([constant.value for constant in constants.values()])
        plain = residuals.undiscounted(values[None, :])
        error = total = inf
        if np.isfinite(plain).all():
            error, misses = float(np.abs(plain).mean()), loss.discounted(plain)[0]
            roots = loss.roots(misses)
            slopes = residuals.jacobian(values)
            slopes /= np.linalg.norm(slopes * roots, axis=1, keepdims=True) + 1e-300
            lines = slopes * roots
            step = np.linalg.solve(lines @ lines.T + 1e-4 * np.eye(len(lines)), lines @ (misses * roots))
            total = min(inf, loss.total(misses - step @ slopes))  # inf for NaN
        nodes = list(walk(candidate.expression))
        caps_and_waves = sum(isinstance(node, Call) and node.function in _CAPS_AND_WAVES for node in nodes)
        exponents = exponent_names(candidate.expression)
        steep = sum(steepness(constant.value) for name, constant in constants.items() if name in exponents)
        extra = intricacy(len(values), caps_and_waves, sum(isinstance(node, Neg) for node in nodes), steep, total)
        score = float(np.log(total + EXACT)) + loss.size_price * extra
        printed = size(finisher.categories.to_print(candidate.expression))
        ranked.append(Ranked(candidate, printed, error, total, score, score + loss.size_price * printed))
    return ranked


class Shortlist:
    """Candidates are finished only when they are asked for, since most never are.

    Where `finisher` works on a sample, `on_all` finishes the choice once more on all the tests.
    """

    def __init__(self, ranked: Sequence[Ranked], finisher: Finisher, on_all: Finisher | None = None) -> None:
        # Two searches often find one form, and its proof need only fail once.
        by_form: dict[Expr, Ranked] = {}
        for entry in sorted(ranked, key=lambda entry: (entry.cost, entry.size)):
            by_form.setdefault(entry.candidate.expression, entry)
        self.ranked = list(by_form.values())
        self.finisher = finisher
        self.on_all = on_all
        self.least_loss = min((entry.loss for entry in ranked), default=inf)

    def _finished(self, entry: Ranked) -> Finished | None:
        if entry.outcome is None:
            entry.outcome = self.finisher.finish(entry.candidate)
            if self.on_all and isinstance(entry.outcome, Finished):
                entry.outcome = self.on_all.finish(entry.candidate)
                # The first to succeed is the choice, since nothing else is asked for before it.
                self.on_all = None if isinstance(entry.outcome, Finished) else self.on_all
        return entry.outcome if isinstance(entry.outcome, Finished) else None

    def best(self, max_size: float = inf) -> Finished | None:
        """The proved formula whose gain in accuracy best pays for its size."""
        return next(filter(None, (self._finished(entry) for entry in self.ranked if entry.size <= max_size)), None)

    def choice(self) -> Finished:
        if best := self.best():
            return best
        reason = f"The best candidate fails: {self.ranked[0].outcome}" if self.ranked else "Try a larger --max-size."
        raise InputError(f"No formula was found that is proved to obey all that is required of it. {reason}")

    def front(self) -> list[Finished]:
        """By rising size, the choice and each proved formula that beats all smaller ones."""
        chosen = self.choice()
        by_size: dict[int, Finished] = {}
        score = error = inf
        tried = 0  # the largest size, before rounding, that has a formula
        for entry in sorted(self.ranked, key=lambda entry: (entry.size, entry.score)):
            closer = entry.size > tried and entry.error < error * (1 - _LEAST_GAIN) and error > _NO_ERROR
            if (entry.score < score - _LEAST_GAIN or closer) and (finished := self._finished(entry)):
                score, error, tried = min(score, entry.score), min(error, entry.error), entry.size
                # Rounding can shorten a formula; it then replaces the worse ones that are no shorter.
                by_size = {kept: other for kept, other in by_size.items() if kept < finished.formula.size}
                by_size[finished.formula.size] = finished
        by_size[chosen.formula.size] = chosen
        return [by_size[kept] for kept in sorted(by_size)]
