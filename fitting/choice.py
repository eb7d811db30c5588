"""Ranking candidates by their error on studies left out, and choosing among them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from eqsmith.fitting.engines.native.least_squares import left_out_residuals
from eqsmith.fitting.finishing import Finished, Finisher
from eqsmith.fitting.loss import K, blocks_of, robust_weights, row_losses
from eqsmith.fitting.task import Candidate, carry_on
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.expression import Call, size, walk

_EXACT = 1e-16


@dataclass
class Ranked:
    candidate: Candidate
    size: int
    score: float  # the logarithm of its loss
    outcome: Finished | str | None = None


def rank(candidates: Iterable[Candidate], finisher: Finisher) -> list[Ranked]:
    """Score each by one Gauss-Newton refit without each block of studies, which costs a single Jacobian."""
    order, starts = blocks_of(finisher.dataset.groups)
    weights = finisher.weights[order]
    ranked = []
    for candidate in candidates:
        residuals, constants = finisher.residuals(candidate)
        values = np.array([constant.value for constant in constants.values()])
        misses = residuals(values)[order]
        score = np.inf
        if np.isfinite(misses).all():
            roots = np.sqrt(weights * robust_weights(misses, finisher.bend))
            lines = np.vstack([residuals.jacobian(values)[:, order], -misses]) * roots
            lines[:-1] /= np.linalg.norm(lines[:-1], axis=1, keepdims=True) + 1e-300
            gram, count, left_out = lines @ lines.T, len(values), np.zeros(len(misses))
            left_out_residuals(
                np.ascontiguousarray(lines),
                count,
                starts,
                gram,
                gram.copy(),
                gram.copy(),
                np.zeros(count + 1),
                left_out,
            )
            inside, outside = (
                np.log(np.mean(weights * row_losses(r, finisher.bend)) + _EXACT) for r in (misses, left_out / roots)
            )
            score = (1 - K["mix"]) * inside + K["mix"] * outside
            score += 0.1 * sum(
                isinstance(node, Call) and node.function in ("sin", "cos", "tan") for node in walk(candidate.expression)
            )
        printed = finisher.categories.to_print(candidate.expression)
        ranked.append(Ranked(candidate, size(printed), float(np.nan_to_num(score, nan=np.inf))))
    return ranked


class Shortlist:
    """Candidates are finished only when they are asked for, since most never are."""

    def __init__(self, ranked: Sequence[Ranked], finisher: Finisher, tests: int) -> None:
        self.ranked = ranked
        self.finisher = finisher
        self.size_price = K["penalty"] / tests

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
