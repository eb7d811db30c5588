"""Settling a claim: subdivide the domain until every box obeys it, or a point is found that does not."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.proving.domain import Domain
from eqsmith.formulas.proving.enclosure import Box

_BATCH = 2048  # boxes that NumPy takes at once
_ROUND = 256  # a round costs at least this many boxes, however few it has
_FIRST_DESCENT = 3  # the round after which a local search for a counterexample is worth its cost
_STEPS = np.outer([-1, 1], 3.0 ** -np.arange(32)).ravel()


class Claim(ABC):
    """Something that is not negative, or is positive if `strict`, at every point of the domain."""

    domain: Domain
    strict: bool = False

    @abstractmethod
    def prepare(self) -> tuple[list[int], float]:
        """Get ready for `floor`. Returns the rows that are worth splitting, and the cost of a box."""

    @abstractmethod
    def floor(self, box: Box) -> Any:
        """A lower bound over the part of each box that is in the domain."""

    @abstractmethod
    def slack(self, points: Floats) -> Floats:
        """By how much the evaluator finds the claim to hold at each point; NaN outside the domain."""

    def fails(self, margin: Any) -> Any:
        return margin <= 0 if self.strict else margin < 0


@dataclass(frozen=True)
class Verdict:
    """Proved if it has a `least`, refuted if it has a `point`, and otherwise undecided."""

    least: float | None = None  # a lower bound over the whole domain
    point: Floats | None = None  # one column


@dataclass
class Budget:
    """Boxes that may still be looked at. The parts of one proof share it."""

    boxes: float


def settle(claim: Claim, budget: Budget) -> Verdict:
    hunt = _Hunt(claim)
    if hunt.look(claim.domain.samples) or budget.boxes <= 0:
        return hunt.verdict()
    rows, cost = claim.prepare()
    low, high = claim.domain.low, claim.domain.high
    floors = _floors(claim, low, high)
    least, rounds = np.inf, 0
    while True:
        unsettled = claim.fails(floors)
        least = min(least, floors[~unsettled].min(initial=np.inf))
        if not unsettled.any():
            return Verdict(least=float(least))
        order = np.flatnonzero(unsettled)[np.argsort(floors[unsettled], kind="stable")]
        worst, waiting = np.split(order, [max(1, _BATCH // (2 * len(rows) or 1))])
        middles = claim.domain.position(low[:, worst]) / 2 + claim.domain.position(high[:, worst]) / 2
        exhausted = budget.boxes <= 0 or not rows
        if not hunt.look(claim.domain.at(middles)) and (exhausted or rounds == _FIRST_DESCENT):
            hunt.descend(rows)
        if hunt.found or exhausted:
            return hunt.verdict()
        *halves, shaved = _split(claim, rows, low[:, worst], high[:, worst], floors[worst])
        least = min(least, shaved)
        low, high, floors = (
            np.hstack([old[..., waiting], new]) for old, new in zip((low, high, floors), halves, strict=True)
        )
        budget.boxes -= cost * (_ROUND + 2 * len(rows) * len(worst))
        rounds += 1


def _floors(claim: Claim, low: Floats, high: Floats) -> Floats:
    box, reaches = claim.domain.boxes(low, high)
    return np.where(reaches, np.fmax(claim.floor(box), -np.inf), np.inf)


def _split(claim: Claim, rows: list[int], low: Floats, high: Floats, floors: Floats) -> tuple[Any, ...]:
    """Halve each box along every row on trial, and keep the halves that raise its floor the most.

    Any other trial half that obeys the claim is shaved off those two. Returns their corners and
    floors, and a floor for all that was shaved off.
    """
    domain, count = claim.domain, len(floors)
    geometric = np.where(low > 0, np.sqrt(low) * np.sqrt(high), high / 8)
    cuts = np.where(domain.low >= 0, geometric, low / 2 + high / 2).clip(low, high)
    # The axes are the row, the half, the row that is cut, and the box.
    lows, highs = (np.tile(ends[:, None, None, :], (1, 2, len(rows), 1)) for ends in (low, high))
    for trial, row in enumerate(rows):
        highs[row, 0, trial] = lows[row, 1, trial] = cuts[row]
    raised = _floors(claim, lows.reshape(len(low), -1), highs.reshape(len(low), -1)).reshape(2, len(rows), count)
    raised = np.maximum(raised, floors)
    obeys = ~claim.fails(raised)
    gains = np.where(obeys, 1.0, np.nan_to_num(1 - raised / floors))
    widths = (domain.position(high) - domain.position(low))[rows]
    # Width keeps a row from being passed over for ever where no single cut helps.
    merit = gains.min(axis=0) + 0.1 * gains.max(axis=0) + 0.1 * widths / widths.max(axis=0).clip(min=1e-300)
    best, each = (merit + obeys.all(axis=0)).argmax(axis=0), np.arange(count)
    lows, highs = lows[:, :, best, each], highs[:, :, best, each]
    for trial, row in enumerate(rows):
        lows[row] = np.where(obeys[0, trial], cuts[row], lows[row])
        highs[row] = np.where(obeys[1, trial], cuts[row], highs[row])
    shaved = raised[obeys].min(initial=np.inf)
    return lows.reshape(len(low), -1), highs.reshape(len(low), -1), raised[:, best, each].ravel(), shaved


class _Hunt:
    """Keeps the point at which the evaluator finds a claim nearest to failing."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.slack = np.inf
        self.point = claim.domain.low

    @property
    def found(self) -> bool:
        return bool(self.claim.fails(self.slack))

    def look(self, points: Floats) -> bool:
        slacks = np.fmin(self.claim.slack(points), np.inf)
        if slacks.min(initial=np.inf) < self.slack:
            self.slack, self.point = slacks.min(), points[:, [slacks.argmin()]]
        return self.found

    def descend(self, rows: list[int]) -> None:
        """Take the best step of any length along any row, for as long as that helps."""
        domain = self.claim.domain
        moves = np.kron(np.eye(len(domain.names))[:, rows], _STEPS)
        for _ in range(8 * min(len(rows), 6)):
            before = self.slack
            moved = np.where(moves != 0, domain.at((domain.position(self.point) + moves).clip(0, 1)), self.point)
            if self.look(moved) or not self.slack < before - 1e-3 * abs(self.slack):
                break
        self.look(roundings(domain, self.point))

    def verdict(self) -> Verdict:
        if not self.found:
            return Verdict()
        shorter = roundings(self.claim.domain, self.point)
        slacks = self.claim.slack(shorter)
        return Verdict(point=shorter[:, [np.argmax(self.claim.fails(slacks) & (slacks <= self.slack / 2))]])


def roundings(domain: Domain, point: Floats) -> Floats:
    """The point with ever more digits, the last of which is the point itself."""
    styles = [".2f", *(f".{count}g" for count in (*range(3, 16), 17))]
    digits = [[float(format(value, style)) for style in styles] for value in point[:, 0]]
    rounded = domain.settled(np.array(digits).reshape(len(point), len(styles)) + 0.0)
    return np.where((point == domain.low) | (point == domain.high), point, rounded)
