"""The claim that a formula never falls, or never rises, with one input."""

from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from typing import Any

import numpy as np

from eqsmith.formulas.derivative import exact_slope
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.expression import Expr, Neg, Power, Product, Var, literal, map_children, size
from eqsmith.formulas.proving.algebra import Algebra, Term
from eqsmith.formulas.proving.domain import Domain
from eqsmith.formulas.proving.enclosure import Box, enclose
from eqsmith.formulas.proving.intervals import Span, choose, exactly
from eqsmith.formulas.proving.search import Budget, Claim, Verdict, settle
from eqsmith.formulas.proving.signs import ROUNDING, USUAL_SIZE, Sign, views
from eqsmith.formulas.proving.slopes import Jet, differentiate

_STEPS = np.array([1e-2, 1e-4, 1e-6])  # of the range, between two points that are compared
_VISIBLE = 1e-10  # a smaller relative change may be the evaluator's rounding


def plain_directions(domain: Domain, names: Sequence[str]) -> tuple[Any, Any]:
    """For each input, whether one box is enough to prove that the formula never falls, and never rises."""
    jet = _through_features(domain, domain.formula.expression, domain.box, names)
    rising, falling = (np.broadcast_to(_rise(side) >= 0, (len(names), 1))[:, 0] for side in (jet, -jet))
    return rising, falling


def _through_features(
    domain: Domain,
    expression: Expr,
    box: Box,
    names: Sequence[str],
    rewrite: Callable[[Expr], Expr] = lambda node: node,
) -> Jet:
    """One row of slopes for each of the names, by logarithms unless the name can be negative."""
    jets = {name: Jet(span) for name, span in box.items()}
    for row, name in enumerate(names):
        own = 1.0 * (np.arange(len(names)) == row)[:, None]
        whole = domain.box[name]
        if whole.lo >= 0:
            jets[name] = Jet(box[name], rate=Span(own, own))
        else:
            width = own * (whole.hi - whole.lo)
            jets[name] = Jet(box[name], slope=Span(width, width))
    needed = domain.formula.needs(expression)
    for feature in domain.features:
        if feature.name in needed:
            jets[feature.name] = differentiate(rewrite(feature.expression), jets).within(box[feature.name])
    return differentiate(expression, jets, domain.known)


def _rise(jet: Jet, tolerance: float = ROUNDING) -> Any:
    """Something that is not negative where the value does not fall; the rate, as far as possible."""
    value = jet.value
    rate = choose(value.lo >= 0, jet.rate, -jet.rate).lo + tolerance
    if (value.lo > 0).all():
        return rate
    slope = np.where(jet.slope.lo >= 0, 0.0, np.minimum(jet.slope.lo / (value.hi - value.lo), -ROUNDING))
    return np.fmax(np.where((value.lo >= 0) | (value.hi <= 0), rate, -np.inf), slope)


class Direction(Claim):
    """The formula never falls with an input, or never rises if not `rising`. Its features move with the input."""

    def __init__(self, domain: Domain, name: str, rising: bool) -> None:
        self.domain, self.name, self.row = domain, name, domain.names.index(name)
        self.rising = rising
        self.expression = domain.formula.expression if rising else Neg(domain.formula.expression)
        sizes = np.abs(domain.evaluate(self.expression, domain.samples))
        self._noise = 1e-3 * np.median(sizes[np.isfinite(sizes)]) if np.isfinite(sizes).any() else 0.0
        self._floors: list[Callable[[Box], Any]] = []

    def decide(self, budget: Budget) -> Verdict:
        """Intervals of the slope settle most claims. Where its terms nearly cancel, it must be written out."""
        slope = exact_slope(self.domain, self.name) if budget.boxes else None
        verdict = settle(self, budget if slope is None else Budget(budget.boxes / 3))
        if slope is None or verdict.point is not None or verdict.least is not None:
            return verdict
        sign = Sign(self.domain, slope if self.rising else Neg(slope), tolerant=True)
        return Verdict(least=sign.decide(Budget(budget.boxes * 2 / 3)).least)

    def moved(self, points: Floats, steps: Floats) -> Floats:
        """The points with the input raised by each step in turn, a share of its range."""
        raised = self.domain.position(points)[:, None, :] + steps[:, None]
        result = np.tile(points, len(steps))
        result[self.row] = self.domain.at(raised.reshape(result.shape).clip(0, 1))[self.row]
        return result

    def slack(self, points: Floats) -> Floats:
        start = self.domain.evaluate(self.expression, points)
        end = self.domain.evaluate(self.expression, self.moved(points, _STEPS)).reshape(len(_STEPS), -1)
        change = (end - start) / (np.abs(end) + np.abs(start) + self._noise)
        slopes = (change + _VISIBLE) / _STEPS[:, None]
        # At the top of the range there is no step to take, which must not pass for a flat slope.
        return np.where(points[self.row] < self.domain.high[self.row], np.fmin.reduce(slopes), np.nan)

    def stretch(self, point: Floats) -> tuple[Floats, Floats]:
        """The ends of the stretch around a counterexample over which the formula keeps going the wrong way."""
        strides = np.linspace(0, 1, 41)[1:]
        before, after = self.moved(point, -strides[::-1]), self.moved(point, np.concatenate([_STEPS[::-1], strides]))
        path = np.hstack([before, point, after])
        values = self.domain.evaluate(self.expression, path)
        first = len(strides)
        last = first + int(np.nanargmin(values[first : first + len(_STEPS) + 1]))
        while first > 0 and values[first - 1] > values[first]:
            first -= 1
        while last + 1 < len(values) and values[last + 1] < values[last]:
            last += 1
        return path[:, [first]], path[:, [last]]

    def floor(self, box: Box) -> Any:
        return reduce(np.fmax, (np.ravel(floor(box)) for floor in self._floors))

    def prepare(self) -> tuple[list[int], float]:
        algebra = Algebra(self.domain.box)
        forms = [self._essential(algebra, view) for view in views(self.domain, self.expression)]
        if not forms or self.domain.known:
            forms.insert(0, self.expression)  # what is known about its parts does not survive rewriting
        rewrite = cache(lambda node: algebra.term(node).expression)

        def floor(form: Expr, box: Box) -> Any:
            return _rise(_through_features(self.domain, form, box, [self.name], rewrite))

        self._floors = [partial(floor, form) for form in dict.fromkeys(forms)]
        near_zero = _NearZero(self.domain, self.name, forms[-1])
        if near_zero.applies:
            self._floors.append(near_zero.floor)
        cost = len(self._floors) * max(map(size, forms)) / USUAL_SIZE
        return self.domain.rows([forms[-1], Var(self.name)]), max(1.0, cost)

    def _essential(self, algebra: Algebra, view: Expr) -> Expr:
        """The view without the factors that cannot change its direction."""
        term = algebra.term(view)
        kept = {
            base: exponent
            for base, exponent in term.powers.items()
            if self.name in self.domain.formula.needs(base) or algebra.span(base).lo < 0
        }
        return Term(float(np.sign(term.coefficient)), kept).expression


class _NearZero:
    """Slopes divided by the power law that they all share, for boxes where an input reaches zero.

    In (1 + x^0.5)/(1 + x) both rates vanish at zero, so no box there, however small, shows which is larger.
    Over x^0.5, one of them tends to a constant.
    """

    def __init__(self, domain: Domain, name: str, form: Expr) -> None:
        self.name = name
        self.vanishing = [other for other in domain.names if domain.box[other].lo == 0]
        self.laws: dict[str, Term] = {}
        self.expression = self._marked(form)
        laws = self.laws.values()
        least = {
            Var(other): min((law.powers.get(Var(other), 0.0) for law in laws), default=0.0) for other in self.vanishing
        }
        shared = Term(1.0, {base: exponent for base, exponent in least.items() if exponent > 0})
        hidden = name in domain.formula.needs(self.expression)
        self.applies = bool(shared.powers) and domain.box[name].lo >= 0 and not hidden
        self.parts = [
            (key, law.expression, exactly(law.powers[Var(name)]), law.times(shared, -1).expression)
            for key, law in self.laws.items()
        ]

    def _marked(self, node: Expr) -> Expr:
        """The expression with a new name for each power law in the input and in those that reach zero."""
        factors = node.factors if isinstance(node, Product) and not any(node.divides) else (node,)
        powers = [self._power(factor) for factor in factors]
        law = dict(power for power in powers if power)
        if Var(self.name) not in law or len(law) < sum(map(bool, powers)):
            return map_children(node, self._marked)
        key = f"#{len(self.laws)}"
        self.laws[key] = Term(1.0, law)
        rest = [self._marked(factor) for factor, power in zip(factors, powers, strict=True) if not power]
        return reduce(Expr.__mul__, [Var(key), *rest])

    def _power(self, node: Expr) -> tuple[Expr, float] | None:
        base, exponent = (node.base, literal(node.exponent)) if isinstance(node, Power) else (node, 1.0)
        ours = isinstance(base, Var) and base.name in (self.name, *self.vanishing)
        return (base, exponent) if ours and exponent else None

    def floor(self, box: Box) -> Any:
        jets = {name: Jet(span) for name, span in box.items()}
        for key, law, exponent, reduced in self.parts:
            jets[key] = Jet(enclose(law, box), slope=exponent * enclose(reduced, box))
        # On another scale than the other floors, so it only counts where it settles the box.
        return np.where(_rise(differentiate(self.expression, jets), tolerance=0.0) >= 0, 0.0, -np.inf)
