"""The claim that an expression is positive, or not negative."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from eqsmith.formulas.derivative import fixed_powers
from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.expression import Call, Expr, Neg, Num, Sum, Var, map_children, names_in, size, substitute, walk
from eqsmith.formulas.proving.algebra import Algebra, Term
from eqsmith.formulas.proving.domain import Domain
from eqsmith.formulas.proving.enclosure import Box, enclose
from eqsmith.formulas.proving.intervals import FUNCTIONS, ONE, ZERO, Span, choose
from eqsmith.formulas.proving.search import Budget, Claim, Verdict, settle
from eqsmith.formulas.proving.slopes import Jet, differentiate

# Rewriting and the evaluator both round, so two things this close, relatively, count as equal.
ROUNDING = 1e-12
USUAL_SIZE = 40  # a box of a larger expression costs more of the budget
_MAX_CASES = 16
_MAX_REWRITTEN = 600


def views(domain: Domain, expression: Expr) -> list[Expr]:
    """The expression with its features as names, which keeps their ranges, and written out, so they can cancel.

    In between is a view that keeps the names of products and of features made of inputs alone.
    """
    partly = expression
    for feature in reversed(domain.features):
        if not (fixed_powers(feature.expression) or {*names_in(feature.expression)} <= {*domain.names}):
            partly = substitute(partly, {feature.name: feature.expression})
    distinct = dict.fromkeys([expression, partly, domain.formula.expand(expression)])
    return [view for view in distinct if size(view) <= _MAX_REWRITTEN]


@dataclass(frozen=True)
class _Form:
    """An expression of which the claimed one is at least `scale` times, wherever it is not negative."""

    expression: Expr
    scale: float

    def floor(self, box: Box) -> Any:
        floor = sharp_floor(self.expression, box)
        return np.where(floor < 0, floor, np.fmax(self.scale * floor, 0.0))


@dataclass(frozen=True)
class _Cases:
    """The claimed expression is the least or the greatest of some others."""

    pick: Callable[[Any, Any], Any]
    parts: "tuple[_Form | _Cases | _Switch, ...]"

    def floor(self, box: Box) -> Any:
        return reduce(self.pick, (part.floor(box) for part in self.parts))


@dataclass(frozen=True)
class _Switch:
    """The claimed expression is one thing where a step is off, and another where it is on."""

    step: Call
    off: "_Form | _Cases | _Switch"
    on: "_Form | _Cases | _Switch"

    def floor(self, box: Box) -> Any:
        span = enclose(self.step, box)
        off = np.where(span.lo == 0, self.off.floor(self._side(box, on=False)), np.inf)
        return np.minimum(off, np.where(span.hi == 1, self.on.floor(self._side(box, on=True)), np.inf))

    def _side(self, box: Box, *, on: bool) -> Box:
        """The box cut off at the step, if that compares a name with a number."""
        match self.step.arguments:
            case (Sum((Var(name), Neg(Num(edge)))),):
                above = on
            case (Sum((Num(edge), Neg(Var(name)))),):
                above = not on
            case _:
                return box
        return {**box, name: box[name].clipped(edge) if above else box[name].clipped(-np.inf, edge)}


class Sign(Claim):
    """`larger - smaller` is not negative.

    A `tolerant` claim forgives rounding error. Any other keeps clear of it, so that the evaluator agrees.
    """

    def __init__(
        self, domain: Domain, larger: Expr, smaller: Expr | None = None, *, strict: bool = False, tolerant: bool = False
    ) -> None:
        self.domain, self.strict, self.tolerant = domain, strict, tolerant
        self.larger, self.smaller = larger, smaller or Num(0.0)
        self.expression = larger if smaller is None else larger - smaller
        self._least = float(enclose(self.expression, domain.box, domain.known).lo)
        self.is_plain = not self.fails(self._least)  # one box is enough
        self._forms: list[Expr] = []
        self._steps: list[Expr] = []

    def decide(self, budget: Budget) -> Verdict:
        return Verdict(least=self._least) if self.is_plain else settle(self, budget)

    def slack(self, points: Floats) -> Floats:
        values, inside = self.domain.values(points)
        larger, smaller = evaluate(self.larger, values), evaluate(self.smaller, values)
        slack = larger - smaller
        if self.tolerant:
            slack = slack / (np.abs(larger) + np.abs(smaller)) + 10 * ROUNDING
        return np.where(inside, slack, np.nan)

    def floor(self, box: Box) -> Any:
        plain = enclose(self.expression, box, self.domain.known).lo
        if not self._cases.parts:
            return plain
        sharp = self._cases.floor({**box, **self._algebra.errors})
        return np.where(self.fails(plain), sharp, np.fmax(plain, sharp))

    def prepare(self) -> tuple[list[int], float]:
        self._algebra = Algebra(self.domain.box, keeps_error=not self.tolerant)
        forms = (self._branch(view, _MAX_CASES) for view in views(self.domain, self.expression))
        self._cases = _Cases(np.fmax, tuple(forms))
        cost = (size(self.expression) + 4 * sum(map(size, self._forms))) / USUAL_SIZE
        return self.domain.rows([*self._forms, *self._steps] or [self.expression]), max(1.0, cost)

    def _branch(self, expression: Expr, room: int) -> _Form | _Cases | _Switch:
        """Take apart each step, and each min or max that the whole only rises with or only falls with."""
        for node in walk(expression) if room > 1 else ():
            if isinstance(node, Call) and node.function == "step":
                if (span := self._algebra.span(node)).lo == span.hi:
                    return self._branch(_replaced(expression, node, Num(float(span.lo))), room)
                self._steps.append(node)
                off, on = (self._branch(_replaced(expression, node, Num(value)), room // 2) for value in (0.0, 1.0))
                return _Switch(node, off, on)
        for node in dict.fromkeys(walk(expression)):
            if isinstance(node, Call) and node.function in ("min", "max") and len(node.arguments) <= room:
                whole = self._algebra.span(node)
                spans = {case: self._algebra.span(case) & whole for case in node.arguments}
                live = [case for case, span in spans.items() if span.lo <= span.hi]
                if len(live) == 1:
                    return self._branch(_replaced(expression, node, live[0]), room)
                jets = {name: Jet(span) for name, span in self.domain.box.items()}
                jets["#"] = Jet(reduce(Span.__or__, map(self._algebra.span, node.arguments)), slope=ONE)
                slope = differentiate(_replaced(expression, node, Var("#")), jets).slope
                if slope.lo >= 0 or slope.hi <= 0:
                    each = room // len(live)
                    cases = tuple(self._branch(_replaced(expression, node, case), each) for case in live)
                    return _Cases(np.fmax if (slope.lo >= 0) == (node.function == "max") else np.minimum, cases)
        try:
            form, shares = self._as_ratio(expression), self._term_by_term(expression)
        except ArithmeticError:
            form, shares = _Form(expression, 1.0), ()
        self._forms += [part.expression for part in (form, *shares)]
        return _Cases(np.fmax, (form, _Cases(np.minimum, shares))) if shares else form

    def _term_by_term(self, expression: Expr) -> tuple[_Form, ...]:
        """Charge each loss to the gain that best covers it. The claim holds where every gain covers its own.

        This sets As*fy against As*fy and Ac*fc against Ac*fc, where one ratio would repeat all four names.
        """
        algebra = self._algebra
        terms = [part for term in algebra.terms(expression) for part in algebra.multiplied_out(term)]
        gains, losses = list[Term](), list[Term]()
        for term in map(self._leaning, algebra.cancelled(terms)):
            (gains if algebra.span(term.expression).lo > 0 else losses).append(term)
        losses = [term for term in losses if algebra.span(term.expression).lo < 0]
        if len(gains) < 2 or not 0 < len(losses) <= _MAX_CASES:
            return ()
        charged: dict[int, list[Term]] = {}
        for loss in losses:
            shares = [loss.times(gain, -1) for gain in gains]
            best = int(np.argmax([algebra.span(share.expression).lo for share in shares]))
            charged.setdefault(best, []).append(shares[best])
        return tuple(
            _Form(algebra.total(shares).expression + 1, float(algebra.span(gains[index].expression).lo))
            for index, shares in charged.items()
        )

    def _as_ratio(self, expression: Expr) -> _Form:
        """Write gains - losses as gains*(1 - losses/gains), where common factors cancel."""
        algebra = self._algebra
        gains, losses, others = (list[Term]() for _ in range(3))
        terms = algebra.cancelled(algebra.terms(expression))
        if len(terms) == 1 and (factored := self._without_positive_factors(terms[0])):
            return factored
        for term in algebra.collected([self._leaning(term) for term in terms]):
            span = algebra.span(term.expression)
            (gains if span.lo >= 0 else losses if span.hi <= 0 else others).append(term)
        gain = algebra.total(gains)
        least = float(algebra.span(gain.expression).lo)
        if not gains or least < 0 or (least == 0 and (self.strict or others)) or not (losses or others):
            return _Form(algebra.total([*gains, *losses, *others]).expression, 1.0)
        loss = algebra.total([term.scaled(-1) for term in (*losses, *others)])
        return _Form(Num(1.0) - loss.times(gain, -1).expression, least)

    def _without_positive_factors(self, term: Term) -> _Form | None:
        """The form of the one sum in a product that decides its sign."""
        doubtful = {base: own for base, own in term.powers.items() if self._algebra.span(base).lo <= 0}
        sums = [base for base, own in doubtful.items() if isinstance(base, Sum) and own == 1]
        if not len(sums) == len(doubtful) == 1:
            return None
        factor = abs(self._algebra.span(term.times(Term(1.0, doubtful), -1).expression))
        inner = self._as_ratio(sums[0] if term.coefficient > 0 else Neg(sums[0]))
        return _Form(inner.expression, inner.scale * float(factor.lo) * (1 - ROUNDING))

    def _leaning(self, term: Term) -> Term:
        lean = ROUNDING if self.tolerant else -ROUNDING
        span = self._algebra.span(term.expression)
        return term.scaled(1 + lean if span.lo >= 0 else 1 - lean if span.hi <= 0 else 1)


def _replaced(node: Expr, old: Expr, new: Expr) -> Expr:
    return new if node == old else map_children(node, lambda child: _replaced(child, old, new))


def sharp_floor(expression: Expr, box: Box) -> Any:
    """A lower bound that treats every name as independent.

    Each repeated name goes to its worse end where the slope keeps one sign, and a mean-value form
    bounds the effect of the rest. Slopes are by logarithms for a name that is positive.
    """
    counts = Counter(node.name for node in walk(expression) if isinstance(node, Var))
    repeated = [name for name, count in counts.items() if count > 1]
    if not repeated:
        return enclose(expression, box).lo
    ends = np.broadcast_arrays(
        *(np.atleast_1d(end) for name in names_in(expression) for end in (box[name].lo, box[name].hi))
    )
    shape = (len(repeated), len(ends[0]))
    span = Span(
        *(np.array([np.broadcast_to(getattr(box[name], end), shape[1]) for name in repeated]) for end in ("lo", "hi"))
    )
    positive = span.lo > 0

    def spread(spans: Span) -> Box:
        return {**box, **{name: Span(spans.lo[row], spans.hi[row]) for row, name in enumerate(repeated)}}

    for _ in range(2):
        jet = differentiate(expression, _seeded(spread(span), repeated, positive))
        slope = Span(np.broadcast_to(jet.slope.lo, shape), np.broadcast_to(jet.slope.hi, shape))
        rises = (slope.lo >= 0) & np.isfinite(span.lo)
        falls = (slope.hi <= 0) & np.isfinite(span.hi) & ~rises
        span = Span(np.where(falls, span.hi, span.lo), np.where(rises, span.lo, span.hi))
        if (rises | falls).all():
            return enclose(expression, spread(span)).lo
        if not (rises | falls).any():
            break
    smooth = slope.is_bounded & span.is_bounded
    middle = np.where(positive, np.sqrt(span.lo) * np.sqrt(span.hi), span.lo / 2 + span.hi / 2).clip(span.lo, span.hi)
    centre = Span(middle, middle)
    change = choose(smooth, slope * choose(positive, FUNCTIONS["ln"](span / centre), span - centre), ZERO)
    total = enclose(expression, spread(choose(smooth, centre, span)))
    for row in range(len(repeated)):
        total += Span(change.lo[row], change.hi[row])
    return np.fmax(total.lo, jet.value.lo)


def _seeded(box: Box, repeated: list[str], positive: Any) -> dict[str, Jet]:
    """Jets with one row of slopes for each repeated name."""
    jets = {name: Jet(span) for name, span in box.items()}
    for row, name in enumerate(repeated):
        own = 1.0 * (np.arange(len(repeated)) == row)[:, None]
        unit = Span(own, own)
        if positive[row].all():
            jets[name] = Jet(box[name], rate=unit)
        else:
            rate = choose(positive[row], unit, unit / box[name])
            jets[name] = Jet(box[name], rate=rate, slope=choose(positive[row], unit * box[name], unit))
    return jets
