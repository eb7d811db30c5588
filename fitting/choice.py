"""Ranking candidates by their loss and their size, and choosing among them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from eqsmith.fitting.finishing import Finished, Finisher
from eqsmith.fitting.loss import EXACT, intricacy
from eqsmith.fitting.task import Candidate, carry_on
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.expression import Call, size, walk


@dataclass
class Ranked:
    candidate: Candidate
    size: int
    score: float  # the logarithm of its loss, plus the price of its intricacy
    outcome: Finished | str | None = None


def rank(candidates: Iterable[Candidate], finisher: Finisher) -> list[Ranked]:
    """Score each after one Gauss-Newton step on the tests, which costs far less than the full refit."""
    loss, ranked = finisher.loss, []
    for candidate in candidates:
        residuals, constants = finisher.residuals(candidate)
        values = np.array([constant.value for constant in constants.values()])
        misses = residuals(values)
        score = np.inf
        if np.isfinite(misses).all():
            roots = loss.roots(misses)
            slopes = residuals.jacobian(values)
            slopes /= np.linalg.norm(slopes * roots, axis=1, keepdims=True) + 1e-300
            lines = slopes * roots
            step = np.linalg.solve(lines @ lines.T + 1e-4 * np.eye(len(lines)), lines @ (misses * roots))
            functions = Counter(node.function for node in walk(candidate.expression) if isinstance(node, Call))
            caps, waves = (sum(functions[name] for name in names) for names in (("min", "max"), ("sin", "cos", "tan")))
            score = np.log(loss.total(misses - step @ slopes) + EXACT)
            score += loss.size_price * intricacy(len(values), caps, waves)
        printed = finisher.categories.to_print(candidate.expression)
        ranked.append(Ranked(candidate, size(printed), float(np.nan_to_num(score, nan=np.inf))))
    return ranked


class Shortlist:
    """Candidates are finished only when they are asked for, since most never are."""

    def __init__(self, ranked: Sequence[Ranked], finisher: Finisher, size_price: float) -> None:
        self.ranked = ranked
        self.finisher = finisher
        self.size_price = size_price

    def _finished(self, entry: Ranked) -> Finished | None:
        if entry.outcome is None:
            entry.outcome = self.finisher.finish(entry.candidate)
        return entry.outcome if isinstance(entry.outcome, Finished) else None

    def choice(self) -> Finished:
        """The proved formula whose gain in accuracy best pays for its size."""
        ordered = sorted(self.ranked, key=lambda entry: (entry.score + self.size_price * entry.size, entry.size))
        for entry in ordered:
            if finished := self._finished(entry):
                return finished
        reason = f" The best candidate fails: {ordered[0].outcome}" if ordered else " Try a larger --max-size."
        raise InputError(f"No formula was found that is proved to obey all that is required of it.{reason}")

    def front(self, heartbeat: Callable[[], None] = carry_on) -> list[Finished]:
        """By rising size, the choice and each proved formula that beats all smaller ones."""
        by_size: dict[int, Finished] = {}
        best = np.inf
        for entry in sorted(self.ranked, key=lambda entry: (entry.size, entry.score)):
            heartbeat()
            if entry.score < best - 0.002 and (finished := self._finished(entry)):
                best = entry.score
                # Rounding can shorten a formula; it then replaces the worse ones that are no shorter.
                by_size = {kept: other for kept, other in by_size.items() if kept < finished.formula.size}
                by_size[finished.formula.size] = finished
        chosen = self.choice()
        by_size[chosen.formula.size] = chosen
        return [by_size[kept] for kept in sorted(by_size)]
