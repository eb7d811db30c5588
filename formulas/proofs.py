"""Proofs about a formula over its tested domain. Each ends as proved, refuted or undecided, in bounded work."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from eqsmith.formulas.constraints import Bound, Constraints
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.evidence import Claim, Outcome, Proof
from eqsmith.formulas.expression import Expr
from eqsmith.formulas.formula import Columns, Formula
from eqsmith.formulas.printer import number_text
from eqsmith.formulas.proving.directions import Direction, plain_directions
from eqsmith.formulas.proving.domain import Domain
from eqsmith.formulas.proving.finiteness import seems_to_vanish, settle_finite
from eqsmith.formulas.proving.intervals import between
from eqsmith.formulas.proving.search import Budget, Verdict
from eqsmith.formulas.proving.signs import Sign

BOXES = 150_000  # for each required claim
_SMALL_SHARE = 0.1  # of that, for a direction that nobody asked for, or a claim that is most likely false
_SMALL_MOST = BOXES / 2


def prove_required(formula: Formula, constraints: Constraints) -> tuple[Proof, ...]:
    """Finite, positive and whatever was declared, stopping at the first that is not proved."""
    proofs = []
    with np.errstate(all="ignore"):
        for proof in _Prover(formula, None, BOXES).required(constraints):
            proofs.append(proof)
            if proof.outcome != "proved":
                break
    return tuple(proofs)


def prove_all(
    formula: Formula, constraints: Constraints, tests: Columns | None = None, boxes: int = BOXES
) -> tuple[Proof, ...]:
    """Every required claim, then the direction of each other input that the formula uses.

    An input with no one direction gets two refuted claims. The tests only help to find counterexamples.
    """
    with np.errstate(all="ignore"):
        prover = _Prover(formula, tests, boxes)
        declared = (*constraints.increasing, *constraints.decreasing)
        return (*prover.required(constraints), *prover.reported(declared))


def _told_apart(values: Sequence[float]) -> list[str]:
    """The numbers to six digits, or as many more as it takes for them to differ."""
    digits = next((n for n in range(6, 17) if len({f"{value:.{n}g}" for value in values}) == len(values)), 17)
    return [f"{value:.{digits}g}" for value in values]


class _Prover:
    def __init__(self, formula: Formula, tests: Columns | None, boxes: int) -> None:
        self.formula = formula
        self.domain = Domain(formula, tests)
        self.boxes = boxes
        self.finite = False

    def required(self, constraints: Constraints) -> Iterator[Proof]:
        yield self._finite()
        if constraints.positive:
            yield self._positive()
        # A candidate most often fails on a bound, so that comes before the work on directions.
        for bound in constraints.bounds:
            yield self._bound(bound)
        for name in constraints.increasing:
            yield self._direction(name, rising=True)
        for name in constraints.decreasing:
            yield self._direction(name, rising=False)

    def reported(self, declared: Sequence[str]) -> Iterator[Proof]:
        for name in self._varying if self.finite else ():
            if name in declared:
                continue
            rises, falls = self._plain[name]
            proofs: list[Proof] = []
            for rising in (False, True) if falls and not rises else (True, False):
                proofs.append(self._direction(name, rising=rising, required=False))
                if proofs[-1].outcome == "proved":
                    break
            yield from [proof for proof in proofs if proof.outcome != "refuted"][-1:] or proofs

    def _budget(self, *, small: bool = False) -> Budget:
        # Slopes and mean values need a formula that is defined throughout. Any other can only be refuted.
        boxes = min(self.boxes * _SMALL_SHARE, _SMALL_MOST) if small else self.boxes
        return Budget(boxes if self.finite else 0)

    def _finite(self) -> Proof:
        verdict, cause = settle_finite(self.domain, Budget(self.boxes))
        self.finite = verdict.least is not None
        if verdict.point is not None:
            message = f"The formula is undefined{self._place(verdict.point, exact=True)}: it needs {cause}."
            return self._refuted("finite", message, verdict.point)
        if self.finite:
            return Proof(
                claim="finite", outcome="proved", message="The formula is finite throughout the tested ranges."
            )
        message = f"The formula could not be proved finite: {cause} was neither found nor ruled out."
        return Proof(claim="finite", outcome="undecided", message=message)

    def _positive(self) -> Proof:
        expression = self.formula.expression
        claim = Sign(self.domain, expression, strict=True)
        hopeless = not claim.is_plain and seems_to_vanish(self.domain, expression)
        verdict = claim.decide(self._budget(small=hopeless))
        if verdict.point is not None:
            (value,) = self._amounts(self.domain.evaluate(expression, verdict.point))
            message = f"The formula is not positive: it gives {value}{self._place(verdict.point)}."
            return self._refuted("positive", message, verdict.point)
        if self.finite and verdict.least is not None and self.domain.known:
            self.domain.known[expression] = between(verdict.least, np.inf)
        return self._unrefuted("positive", verdict, "is positive")

    def _bound(self, bound: Bound) -> Proof:
        claim: Claim = "at_most" if bound.upper else "at_least"
        sides = (bound.expression, self.formula.expression)
        verdict = Sign(self.domain, *(sides if bound.upper else sides[::-1]), tolerant=True).decide(self._budget())
        if verdict.point is None:
            return self._unrefuted(claim, verdict, f"is {claim.replace('_', ' ')} {bound.text}", bound.text)
        limit, value = self._amounts(np.hstack([self.domain.evaluate(side, verdict.point) for side in sides]))
        place = self._place(verdict.point, bound.expression)
        passes = "exceeds" if bound.upper else "falls below"
        message = f"The formula {passes} {bound.text}: it gives {value} against {limit}{place}."
        return self._refuted(claim, message, verdict.point, bound.text)

    @cached_property
    def _varying(self) -> list[str]:
        return [variable.name for variable in self.formula.used_inputs if variable.low != variable.high]

    @cached_property
    def _plain(self) -> dict[str, tuple[bool, bool]]:
        return dict(zip(self._varying, zip(*plain_directions(self.domain, self._varying), strict=True), strict=True))

    def _direction(self, name: str, *, rising: bool, required: bool = True) -> Proof:
        claim: Claim = "increasing" if rising else "decreasing"
        if name not in self._varying:
            message = f"The formula does not change with {name} in the tested ranges."
            return Proof(claim=claim, outcome="proved", message=message, subject=name)
        wrong = "falls" if rising else "rises"
        verdict = Verdict(least=0.0)
        if not (self.finite and self._plain[name][not rising]):
            direction = Direction(self.domain, name, rising)
            verdict = direction.decide(self._budget(small=not required))
            if verdict.point is not None:
                start, end = direction.stretch(verdict.point)
                before, after = self._amounts(self.domain.evaluate(self.formula.expression, np.hstack([start, end])))
                first, last = _told_apart([start[direction.row, 0], end[direction.row, 0]])
                message = (
                    f"The formula {wrong} from {before} to {after} as {name} grows from {first} to {last}"
                    f"{self._place(start, without=name)}."
                )
                return self._refuted(claim, message, verdict.point, name, required)
        return self._unrefuted(claim, verdict, f"never {wrong} with {name}", name, required)

    def _unrefuted(self, claim: Claim, verdict: Verdict, says: str, subject: str = "", required: bool = True) -> Proof:
        proved = self.finite and verdict.least is not None
        if proved:
            message = f"The formula {says} throughout the tested ranges."
        elif self.finite:
            message = f"That the formula {says} was neither proved nor refuted."
        else:
            message = f"That the formula {says} cannot be proved unless it is finite."
        outcome: Outcome = "proved" if proved else "undecided"
        return Proof(claim=claim, outcome=outcome, message=message, subject=subject, required=required)

    def _refuted(self, claim: Claim, message: str, point: Floats, subject: str = "", required: bool = True) -> Proof:
        inputs = dict(zip(self.domain.names, point[:, 0].tolist(), strict=True))
        return Proof(claim=claim, outcome="refuted", message=message, subject=subject, required=required, point=inputs)

    def _amounts(self, values: Floats) -> list[str]:
        unit = self.formula.target.unit
        return [text if unit in ("", "-") else f"{text} {unit}" for text in _told_apart(values.tolist())]

    def _place(self, point: Floats, also: Expr | None = None, *, without: str = "", exact: bool = False) -> str:
        needed = self.formula.needs(self.formula.expression + (also or 0)) - {without}
        settings = [
            f"{name} = {number_text(value) if exact else f'{value:.6g}'}"
            for name, value in zip(self.domain.names, point[:, 0], strict=True)
            if name in needed
        ]
        return f"{', with' if without else ' at'} {', '.join(settings)}" if settings else ""
