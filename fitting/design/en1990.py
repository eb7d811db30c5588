"""EN 1990:2002 Annex D.8: characteristic and design resistance from tests."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy.special import ndtr, stdtrit

from eqsmith.fitting.design.sample import Sample, short
from eqsmith.formulas.derivative import elasticity
from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.evidence import Design
from eqsmith.formulas.expression import Expr, Num, Sum, Var, call, literal, names_in, substitute
from eqsmith.formulas.quantities import Feature

STANDARD = "EN 1990 Annex D"
FEWEST, MANY = 4, 100  # tests


@dataclass(frozen=True)
class Fractile:
    suffix: str
    label: str
    k_infinite: float
    probability: float  # with which Student's t reproduces the standard's table
    allowed: float

    def k(self, n: int) -> float:
        """Tables D1 and D2, for an unknown coefficient of variation."""
        return self.k_infinite if n >= MANY else float(stdtrit(n - 1, self.probability)) * math.sqrt(1 + 1 / n)


CHARACTERISTIC = Fractile("k", "Characteristic resistance", 1.64, 0.95, 0.05)
DESIGN = Fractile("d", "Design resistance", 3.04, 0.999, float(ndtr(-3.04)))


@dataclass(frozen=True)
class ModelError:
    """How a formula differs from n tests."""

    n: int
    slope: float  # the standard's b
    geometric_mean: float
    q_delta: float

    @classmethod
    def of(cls, tests: Floats, predicted: Floats) -> Self:
        logs = np.log(tests / predicted)
        slope = np.sum(tests * predicted) / np.sum(predicted**2)
        return cls(len(tests), float(slope), float(np.exp(logs.mean())), float(logs.std(ddof=1)))

    @property
    def b(self) -> float:
        """Large specimens rule the slope, so it can overstate the usual test."""
        return min(self.slope, self.geometric_mean)

    @property
    def v_delta(self) -> float:
        return float(np.sqrt(np.expm1(self.q_delta**2)))

    def q(self, v_rt: Expr) -> Expr:
        return call("sqrt", call("ln", Num(1.0) + short(self.v_delta) ** 2 + v_rt**2))

    def reduction(self, fractile: Fractile, v_rt: Expr, q: Expr) -> Expr:
        """The fractile of the resistance over its mean."""
        spread = Num(fractile.k_infinite) * q
        if self.n < MANY and self.q_delta > 1e-6:
            # alpha_rt*Q_rt is Q_rt^2/Q, and likewise for the model.
            inputs = Num(fractile.k_infinite) * call("ln", Num(1.0) + v_rt**2)
            spread = (inputs + short(fractile.k(self.n)) * short(self.q_delta) ** 2) / q
        return call("exp", -spread - q**2 / 2)

    def factor(self, fractile: Fractile, v_rt: float | Floats) -> Floats:
        """The fractile over the formula at the mean inputs."""
        scatter = Var("V_rt")
        return self.b * evaluate(self.reduction(fractile, scatter, self.q(scatter)), {"V_rt": v_rt})


def en1990_design(sample: Sample, scatter: Mapping[str, float], nominal: Mapping[str, float]) -> Design:
    enter: dict[str, Literal["mean", "nominal"]] = {x: "nominal" if x in nominal else "mean" for x in sample.inputs}
    if len(sample) < FEWEST:
        return Design(standard=STANDARD, parameters={}, enter=enter, notes=(f"It needs {FEWEST} or more tests.",))
    error = ModelError.of(sample.tests, sample.predicted)
    parameters = {"n": error.n, "b": error.b, "V_delta": error.v_delta}
    parameters |= {"k_n": CHARACTERISTIC.k(error.n), "k_dn": DESIGN.k(error.n)}
    notes = [
        *sample.notes,
        f"b is the smaller of the standard's slope, {error.slope:.3f}, "
        f"and the geometric mean of test/predicted, {error.geometric_mean:.3f}.",
    ]
    # A test's inputs were measured, so they are means whatever a designer enters.
    tested = _steps(sample, error, scatter, {})
    v_rt = sample.at_tests(Var(sample.name("V_rt")), tested)
    if not (np.isfinite(v_rt).all() and math.isfinite(error.v_delta) and math.isfinite(error.b)):
        reason = "The scatter of the resistance is not finite at every test, so no value is shown."
        return Design(standard=STANDARD, parameters={"n": error.n}, enter=enter, notes=(reason,))

    cuts = _cuts(sample, error, v_rt, notes)
    nominal = {name: ratio for name, ratio in nominal.items() if name in enter}
    steps = _steps(sample, error, scatter, nominal)
    to_means = _to_means(sample, nominal)
    scatter_names = Var(sample.name("V_rt")), Var(sample.name("Q"))
    values, factors = [], {}
    for fractile, cut in cuts.items():
        factor = short(cut * error.b) * error.reduction(fractile, *scatter_names)
        value = sample.value(fractile.suffix, fractile.label, factor, fractile.allowed, tested)
        if to_means:
            factor = factor * Var(to_means[0].name)
            value = replace(value, expression=factor * Var(sample.formula.target.name))
        values.append(value)
        factors[fractile] = factor
    steps = (*to_means, *steps)
    typical: dict[str, Expr] = {"V_rt": scatter_names[0]}
    if len(factors) == 2:
        typical |= {"gamma_M": factors[CHARACTERISTIC] / factors[DESIGN], "gamma_M*": Num(1.0) / factors[DESIGN]}
    for name, expression in typical.items():
        at_tests = sample.at_tests(expression, steps)
        if np.isfinite(at_tests).any():
            parameters[name] = float(np.median(at_tests[np.isfinite(at_tests)]))
    if np.ptp(v_rt) > 1e-9:
        notes.append("V_rt and the partial factors vary with the member; those listed are medians over the tests.")
    if nominal:
        ratios = ", ".join(f"{name} {ratio:g}" for name, ratio in nominal.items())
        notes.append(f"Mean over nominal: {ratios}. The means, too, must be inside the tested ranges.")
    return Design(
        standard=STANDARD, parameters=parameters, enter=enter, steps=steps, values=tuple(values), notes=tuple(notes)
    )


def _cuts(sample: Sample, error: ModelError, v_rt: Floats, notes: list[str]) -> dict[Fractile, float]:
    """The fractiles that the tests bear out, each with the factor that they need for it."""
    cuts: dict[Fractile, float] = {}
    for fractile in (CHARACTERISTIC, DESIGN):
        # Tests hold no scatter of production, so an allowance for it must not hide a fault of the model.
        factors = np.maximum(error.factor(fractile, 0.0), error.factor(fractile, v_rt))
        cut = sample.cut(factors, fractile.allowed)
        if cut < 1:
            label = f"{fractile.label.lower()} (with no scatter of the inputs)"
            notes.append(sample.cut_note(label, factors, fractile.allowed, cut))
        if not cut:
            break
        cuts[fractile] = cut
    if len(cuts) == 2:
        headroom = float(error.factor(CHARACTERISTIC, 0.0) / error.factor(DESIGN, 0.0))
        cuts[DESIGN] = min(cuts[DESIGN], cuts[CHARACTERISTIC] * headroom)
    return cuts


def _at_means(sample: Sample, expression: Expr, nominal: Mapping[str, float]) -> Expr:
    if not sample.formula.needs(expression) & nominal.keys():
        return expression
    return substitute(sample.formula.expand(expression), {x: Num(ratio) * Var(x) for x, ratio in nominal.items()})


def _to_means(sample: Sample, nominal: Mapping[str, float]) -> tuple[Feature, ...]:
    """The step from the formula at the entered values to the formula at their means, if they differ."""
    if not nominal:
        return ()
    formula = sample.formula
    powers = [literal(elasticity(formula, name)) for name in nominal]
    expression = _at_means(sample, formula.expression, nominal) / formula.expression
    if None not in powers and "step(" not in str(formula.expand(formula.expression)):
        expression = short(
            math.prod(ratio ** (power or 0) for ratio, power in zip(nominal.values(), powers, strict=True))
        )
    return (_step(sample, "k_mean", expression, "The formula at the mean inputs over that at the entered ones"),)


def _steps(
    sample: Sample, error: ModelError, scatter: Mapping[str, float], nominal: Mapping[str, float]
) -> tuple[Feature, ...]:
    """The elasticities that vary, V_rt and Q."""
    steps, squares, fixed = [], [], 0.0
    for name in filter(scatter.get, sample.inputs):
        rate = elasticity(sample.formula, name)
        if names_in(rate):
            steps.append(_step(sample, f"e_{name}", _at_means(sample, rate, nominal), f"Elasticity to {name}"))
            squares.append((Num(scatter[name]) * Var(steps[-1].name)) ** 2)
        else:
            fixed += (scatter[name] * float(evaluate(rate, {}))) ** 2
    v_rt: Expr = short(math.sqrt(fixed))
    if squares:
        terms = [v_rt**2] * bool(fixed) + squares
        v_rt = call("sqrt", Sum(tuple(terms)) if len(terms) > 1 else terms[0])
    steps.append(_step(sample, "V_rt", v_rt, "Coefficient of variation that the scatter of the inputs causes"))
    steps.append(_step(sample, "Q", error.q(Var(steps[-1].name)), "Standard deviation of the resistance's logarithm"))
    return tuple(steps)


def _step(sample: Sample, name: str, expression: Expr, description: str) -> Feature:
    return Feature(name=sample.name(name), unit="-", expression=expression, description=description)
