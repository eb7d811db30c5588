"""Random formulas: dense sampling refutes nothing that was proved, and every counterexample is one."""

from collections import Counter

import numpy as np
import pytest

from eqsmith.formulas.constraints import Bound, Constraints
from eqsmith.formulas.derivative import elasticity
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.expression import UNARY_FUNCTIONS, Var, as_expr, call
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.proofs import BOXES, prove_all, prove_required
from eqsmith.formulas.quantities import Feature, Variable

RANGES = {"a": (0.5, 20.0), "b": (1.0, 3.0), "z": (0.0, 4.0), "s": (-2.0, 3.0)}
FEATURE = Feature(name="r", expression=Var("a") / Var("b"), low=0.7, high=6.0)
LAYERED = Feature(name="q", expression=Var("r") * 2 + Var("b") - Var("z") / 4)


def pick(random, options):
    return options[random.integers(len(options))]


def number(random):
    return as_expr(pick(random, [1, 2, 0.5, 3, round(float(np.exp(random.normal(0, 1.5))), 3)]))


def any_tree(random, depth=4):
    if depth == 0 or random.random() < 0.12:
        return Var(pick(random, [*RANGES, "r"])) if random.random() < 0.7 else number(random)
    left, right = any_tree(random, depth - 1), any_tree(random, depth - 1)
    return pick(
        random,
        [
            *(left + right, left + right, left - right, left * right, left * right, left / right, left**right),
            left ** pick(random, [2, 3, -1, -2, 0.5, 0.8, -0.4, 1.5, 0, as_expr(1) / 3]),
            call(pick(random, ["min", "max"]), left, right),
            *(call(pick(random, UNARY_FUNCTIONS), left) for _ in range(3)),
        ],
    )


def power_law(random):
    law = number(random)
    for name in random.choice(["a", "b", "z", "r"], random.integers(1, 3), replace=False):
        exponent = round(random.uniform(0.2 if name == "z" else -1.5, 1.5), 1)
        law = law * Var(str(name)) ** (exponent or 1)
    return law


def design_formula(random):
    formula = power_law(random)
    for _ in range(random.integers(1, 4)):
        first, second = number(random), power_law(random)
        factor = pick(
            random,
            [first + second, first + second + power_law(random), first * 30 - second, call("max", first, second)],
        )
        formula = formula * factor ** pick(random, [1, -1, 0.5, -0.3])
    return formula


def section_formula(random):
    """Terms that cancel, as in the area of a tube, and the branches of a code formula."""

    def name():
        return Var(pick(random, ["a", "a", "b", "b", "z", "s", "r", "q"]))

    def term():
        outer, other, wall, power = name(), name(), name() * pick(random, [0.1, 0.3, 2]), pick(random, [2, 3, 4])
        switch = call("step", pick(random, [outer - 2, as_expr(2) - outer, outer - other]))
        shapes = [
            (outer + wall) ** power - outer**power,
            outer * other - (outer - wall) * (other - wall),
            outer * other + wall - (outer * other + wall * 0.7),
            switch * power_law(random) + (as_expr(1) - switch) * (outer + wall),
            call("max", 0, outer - 1) ** 2 - call("min", other, wall),
            (outer - wall) ** 2,
        ]
        return pick(random, shapes) * pick(random, [number(random), name(), power_law(random)])

    first, second = term(), term()
    return pick(random, [first + second, first - second / 50, first / (second + 1), call("sqrt", first) + second])


def formula_of(expression):
    inputs = tuple(Variable(name=name, low=low, high=high) for name, (low, high) in RANGES.items())
    return Formula(target=Variable(name="y"), expression=expression, inputs=inputs, features=(FEATURE, LAYERED))


def inside(points):
    ratio = points["a"] / points["b"]
    within = [(low <= points[name]) & (points[name] <= high) for name, (low, high) in RANGES.items()]
    return np.all([*within, ratio >= FEATURE.low, ratio <= FEATURE.high], axis=0)


def dense_points(random, count=20_000):
    points = {}
    for name, (low, high) in RANGES.items():
        share = random.uniform(-0.1, 1.1, count).clip(0, 1) ** random.choice([1, 1, 6], count)
        points[name] = low + (high - low) * share
        points[name] = np.where(random.random(count) < 0.1, points[name].round(), points[name])
    keep = inside(points)
    return {name: column[keep] for name, column in points.items()}


def faults(formula, bound, proof, points, steps, tolerance):
    """Where the claim fails, by the evaluator alone."""
    value = formula.evaluate(points)
    if proof.claim == "finite":
        return np.isnan(value)
    if proof.claim == "positive":
        return value <= 0
    if proof.claim in ("at_most", "at_least"):
        limit = evaluate(bound, formula.values(points))
        excess = (value - limit) * (1 if proof.claim == "at_most" else -1)
        return excess > tolerance * (abs(value) + abs(limit) + 1)
    raised = np.minimum(points[proof.subject] + np.array(steps)[:, None], RANGES[proof.subject][1])
    moved = dict(zip(points, np.broadcast_arrays(*{**points, proof.subject: raised}.values()), strict=True))
    change = (formula.evaluate(moved) - value) * (1 if proof.claim == "increasing" else -1)
    return (inside(moved) & (change < -tolerance * (abs(value) + 1))).any(axis=0)


def cross_examine(make, seed, points):
    random = np.random.default_rng(seed)
    formula = formula_of(make(random))
    # A bound that the formula comes close to, from either side.
    shape = make(random) if random.random() < 0.5 else power_law(random) + 1
    with np.errstate(all="ignore"):
        ratios = formula.evaluate(points) / evaluate(shape, formula.values(points))
    upper = bool(random.integers(2))
    nearest = (np.max if upper else np.min)(ratios[np.isfinite(ratios)], initial=-1e6 if upper else 1e6)
    bound = shape * float(nearest * pick(random, [0.98, 0.9999, 1.0001, 1.02, 1.2]))
    proofs = prove_all(formula, Constraints(bounds=(Bound("the bound", bound, upper),)), boxes=BOXES // 4)
    for proof in proofs:
        case = f"seed {seed}: {formula}; bound {bound}; {proof}"
        if proof.outcome == "proved":
            assert not np.any(faults(formula, bound, proof, points, (1e-3, 0.1), 1e-9)), case
        elif proof.outcome == "refuted":
            point = {name: np.array([value]) for name, value in proof.point.items()}
            assert inside(point), case
            if not faults(
                formula, bound, proof, point, [*np.geomspace(1e-18, 0.01, 40), *np.linspace(0.01, 1, 400)], 0
            ):
                assert proof.claim == "finite", case
                assert "division" in proof.message, case  # at a pole that no float hits exactly
    return proofs


@pytest.mark.parametrize(
    ("make", "count", "settled"), [(any_tree, 150, 0.96), (design_formula, 50, 0.95), (section_formula, 40, 0.85)]
)
def test_sampling_agrees_with_every_verdict(make, count, settled):
    points = dense_points(np.random.default_rng(0))
    outcomes = Counter()
    for seed in (*range(count), 349):  # the last has a bound that is undefined in part of the domain
        proofs = cross_examine(make, seed, points)
        outcomes.update(proof.outcome for proof in (proofs if proofs[0].outcome == "proved" else proofs[:1]))
    assert min(outcomes["proved"], outcomes["refuted"]) > count
    assert outcomes["undecided"] < (1 - settled) * outcomes.total()


@pytest.mark.parametrize("make", [any_tree, design_formula])
def test_elasticities_match_differences_of_the_evaluator(make):
    random = np.random.default_rng(1)
    points = dense_points(random, 300)
    checked = 0
    for _ in range(300):
        formula = formula_of(make(random) + 5)
        if prove_required(formula, Constraints())[-1].outcome != "proved":
            continue
        middle = np.log(formula.evaluate(points))
        for name in RANGES:
            with np.errstate(all="ignore"):
                down, up = (np.log(formula.evaluate({**points, name: points[name] * k})) for k in (1 - 1e-6, 1 + 1e-6))
                sharp = np.log(formula.evaluate({**points, name: points[name] * (1 + 1e-8)}))
                # An infinite slope, as of cbrt(x) at zero, has no second difference but depends on the step.
                smooth = (np.abs(up + down - 2 * middle) < 1e-10) & (
                    np.abs(100 * (sharp - middle) - (up - middle)) < 1e-10
                )
            rate = np.broadcast_to(evaluate(elasticity(formula, name), formula.values(points)), middle.shape)
            agree = np.isclose(rate, (up - down) / 2e-6, rtol=1e-3, atol=1e-4)
            assert agree[smooth].all(), f"{formula}, by {name}: {elasticity(formula, name)}"
            checked += smooth.any()
    assert checked > 300
