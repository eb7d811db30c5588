"""The claim that the evaluator gives a number at every point of the domain."""

import numpy as np

from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.expression import Call, Expr, Neg, Num, Power, Product, Var, call, children, walk
from eqsmith.formulas.proving.domain import Domain
from eqsmith.formulas.proving.enclosure import Box, combine, constant_value, enclose
from eqsmith.formulas.proving.intervals import WHOLE, Span, between
from eqsmith.formulas.proving.search import Budget, Claim, Verdict, roundings, settle
from eqsmith.formulas.proving.signs import USUAL_SIZE, Sign

_SECTIONS = np.linspace(0, 1, 65)


class _Unproved(Exception):
    def __init__(self, point: Floats | None, cause: str) -> None:
        self.point, self.cause = point, cause


def settle_finite(domain: Domain, budget: Budget) -> tuple[Verdict, str]:
    """The verdict, and what goes wrong, or may. What it learns about parts goes into `domain.known`."""
    try:
        _Guards(domain, budget).check(domain.formula.expression)
    except _Unproved as fault:
        return Verdict(point=fault.point), fault.cause
    return Verdict(least=0.0), ""


class _Guards:
    """Each operation needs something of its operands, which is a claim about a sign. Inner ones come first."""

    def __init__(self, domain: Domain, budget: Budget) -> None:
        self.domain, self.budget = domain, budget

    def span(self, node: Expr) -> Span:
        return enclose(node, self.domain.box, self.domain.known)

    def check(self, node: Expr) -> Span:
        if isinstance(node, Var) and self.domain.box[node.name].is_bounded:
            return self.domain.box[node.name]
        parts = [self.check(child) for child in children(node)]
        learnt = self._guard(node, parts)
        span = self.span(node) if learnt or isinstance(node, Var) else combine(node, parts)
        if self.domain.known and node in self.domain.known:
            span &= self.domain.known[node]
        # A factor of zero hides an overflow before it from intervals, but not from the evaluator.
        if isinstance(node, Product) and (not span.is_bounded or span.is_zero):
            for count in range(2, len(parts)):
                self._bounded(Product(node.factors[:count], node.divides[:count]))
        return span if span.is_bounded else self._bounded(node)

    def _guard(self, node: Expr, parts: list[Span]) -> bool:
        """Prove what the node needs. Returns whether that took more than its children's ranges."""
        match node:
            case Product(factors, divides):
                pairs = zip(factors, parts, divides, strict=True)
                return any([self._nonzero(factor, span) for factor, span, divisor in pairs if divisor])  # noqa: C419
            case Power(base, exponent) if not node.is_cube_root:
                fixed = constant_value(exponent)
                if fixed is not None and fixed % 1 == 0:
                    return fixed <= 0 and self._nonzero(base, parts[0])
                zero_allowed = parts[1].lo > 0
                fault = "a power of a negative number" if zero_allowed else "a power of zero or of a negative number"
                return self._above(base, parts[0], fault, strict=not zero_allowed)
            case Call("sqrt", (argument,)):
                return self._above(argument, parts[0], "the square root of a negative number", strict=False)
            case Call("ln" | "log10", (argument,)):
                return self._above(argument, parts[0], "the logarithm of a number that is not positive", strict=True)
            case Call("asin" | "acos" as function, (argument,)) if abs(parts[0]).hi > 1:
                for room in (Num(1.0) - argument, Num(1.0) + argument):
                    self._above(room, self.span(room), f"{function} of a number beyond 1", strict=False)
            case Call("tan", (argument,)):
                return self._nonzero(call("cos", argument), self.span(call("cos", argument)))
        return False

    def _learn(self, node: Expr, span: Span) -> None:
        self.domain.known[node] = span & self.domain.known.get(node, WHOLE)

    def _above(self, node: Expr, span: Span, fault: str, *, strict: bool) -> bool:
        claim = Sign(self.domain, node, strict=strict)
        if not claim.fails(span.lo):
            return False
        verdict = claim.decide(self.budget)
        if verdict.least is None:
            # A negative base has a power at whole exponents, so the point that was found may be a lucky one.
            points = [self.domain.samples] if verdict.point is None else [verdict.point, self.domain.samples]
            raise _Unproved(self._undefined_at(np.hstack(points)), fault)
        self._learn(node, between(verdict.least, np.inf))
        return True

    def _undefined_at(self, points: Floats | None) -> Floats | None:
        """The first of the points at which the evaluator finds the formula undefined."""
        if points is None:
            return None
        undefined = np.isnan(self.domain.evaluate(self.domain.formula.expression, points, outside=0.0))
        return points[:, [undefined.argmax()]] if undefined.any() else None

    def _nonzero(self, node: Expr, span: Span) -> bool:
        if span.lo > 0 or span.hi < 0:
            return False
        # A square touches zero without changing sign, so its root is the thing to look at.
        for part in _vanishing_parts(node):
            self._nonzero(part, self.span(part))
        if abs(self.span(node)).lo > 0:
            return True
        values = self.domain.evaluate(node, self.domain.samples)
        positive = (values > 0).sum() >= (values < 0).sum()
        verdict = Sign(self.domain, node if positive else Neg(node), strict=True).decide(self.budget)
        if verdict.least is not None:
            self._learn(node, between(verdict.least, np.inf) if positive else between(-np.inf, -verdict.least))
            return True
        point = self._undefined_at(verdict.point)
        if point is None and verdict.point is not None:
            others = self.domain.samples[:, values > 0 if positive else values < 0]
            point = self._crossing(node, verdict.point, others)
            if point is None:  # it may jump over zero, or change sign only outside the domain
                return self._above(call("abs", node), abs(span), "a division by zero", strict=True)
        raise _Unproved(point, "a division by zero")

    def _crossing(self, node: Expr, start: Floats, others: Floats) -> Floats | None:
        """Where the node passes through zero, to the last digit, between a point and one of the other sign."""
        domain = self.domain
        jumps = any(isinstance(part, Call) and part.function == "step" for part in walk(domain.formula.expand(node)))
        distances = np.abs(domain.position(others) - domain.position(start)).sum(axis=0)
        for nearest in np.argsort(distances, kind="stable")[:4]:
            ends = np.hstack([start, others[:, [nearest]]])
            scale = np.abs(domain.evaluate(node, ends)).max()
            for _ in range(12):
                line = domain.settled(ends[:, :1] + (ends[:, 1:] - ends[:, :1]) * _SECTIONS)
                line[:, -1] = ends[:, 1]
                values = domain.evaluate(node, line)
                changes = np.flatnonzero(np.sign(values[:-1]) * np.sign(values[1:]) <= 0)
                if not len(changes):
                    break
                ends = line[:, changes[0] : changes[0] + 2]
            else:
                exact = self._undefined_at(np.hstack([roundings(domain, ends[:, :1]), ends]))
                if exact is not None:
                    return exact
                near = np.abs(domain.evaluate(node, ends)).max() < 1e-9 * scale
                if near or not (jumps or domain.formula.lookups):
                    return ends[:, :1]
        return None

    def _bounded(self, node: Expr) -> Span:
        if not self.span(node).is_bounded:
            verdict = settle(_Bounded(self.domain, node), self.budget)
            if verdict.least is None:
                raise _Unproved(self._undefined_at(verdict.point), "a number too large to hold")
            largest = np.exp(_Bounded.LIMIT - min(verdict.least, _Bounded.LIMIT) + 1e-6)
            self._learn(node, between(-largest, largest))
        return self.span(node)


def seems_to_vanish(domain: Domain, node: Expr) -> bool:
    """Whether the node or a factor of it takes both signs, so that it is most likely zero in between."""
    if parts := _vanishing_parts(node):
        return any(seems_to_vanish(domain, part) for part in parts)
    values = domain.evaluate(node, domain.samples)
    return bool((values > 0).any() and (values < 0).any())


def _vanishing_parts(node: Expr) -> tuple[Expr, ...]:
    """The parts whose zeros are zeros of the node."""
    match node:
        case Product():
            return node.above
        case Neg(part) | Call("abs" | "sqrt" | "cbrt" | "atan" | "asin" | "sinh" | "tanh", (part,)):
            return (part,)
        case Power(base, exponent) if (constant_value(exponent) or 0) > 0:
            return (base,)
    return ()


class _Bounded(Claim):
    """A part does not overflow. Its margin is in logarithms."""

    LIMIT = 709.7

    def __init__(self, domain: Domain, node: Expr) -> None:
        self.domain, self.node = domain, node

    def prepare(self) -> tuple[list[int], float]:
        return self.domain.rows([self.node]), max(1.0, sum(1 for _ in walk(self.node)) / USUAL_SIZE)

    def floor(self, box: Box) -> Floats:
        return self.LIMIT - np.log(abs(enclose(self.node, box, self.domain.known)).hi)

    def slack(self, points: Floats) -> Floats:
        sizes = np.abs(self.domain.evaluate(self.node, points, outside=0.0))
        return np.where(np.isnan(sizes), -1.0, self.LIMIT + 1 - np.log(sizes))
