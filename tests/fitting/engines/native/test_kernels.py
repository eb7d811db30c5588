"""The compiled code against NumPy and the one evaluator, on the trees that real searches make."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from eqsmith.data.prepare import from_arrays
from eqsmith.fitting.engines.native import vectors
from eqsmith.fitting.engines.native.beam import Beam
from eqsmith.fitting.engines.native.least_squares import linearise, loss_of
from eqsmith.fitting.engines.native.printing import Printing
from eqsmith.fitting.engines.native.space import Space
from eqsmith.fitting.engines.native.tree import EXP, MAX, SIN, SUM, constant_tree, printed_size
from eqsmith.fitting.loss import Loss
from eqsmith.fitting.task import carry_on
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.expression import size

ROWS = 60
TARGETS = (
    lambda a, b, zero, signed: np.minimum(a, 2 * b) * (1 + zero) * np.exp(signed / 2),
    lambda a, b, zero, signed: signed * np.sin(b) * a - zero * np.log(a),
)


@pytest.fixture(scope="module", params=TARGETS, ids=["positive", "signed"])
def grown(request):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform([1, 0.3, -1, -1], [6, 2.8, 2, 1], (ROWS, 4)), columns=["a", "b", "zero", "signed"])
    table["zero"] = table["zero"].clip(lower=0)
    y = request.param(**table).to_numpy() * rng.lognormal(0, 0.05, ROWS)
    dataset = from_arrays(table, y, np.arange(ROWS) % 6)
    space = Space(dataset, dataset.columns, dataset.y, Loss.of(dataset).weights, rng)
    beam = Beam(space, 25, rng)
    beam.plant([constant_tree(1)])
    beam.grow(5e5, 1, carry_on)
    return space, list(beam.leaders(4))


def test_a_settled_search_stops_before_its_work_is_spent_and_effort_makes_it_wait_longer():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(1, 6, (ROWS, 2)), columns=["a", "b"])
    dataset = from_arrays(table, (table.a / table.b).to_numpy() * rng.lognormal(0, 0.05, ROWS), np.arange(ROWS) % 6)
    spent = []
    for effort in (1, 4):
        space = Space(dataset, dataset.columns, dataset.y, Loss.of(dataset).weights, rng)
        beam = Beam(space, 7, rng)
        beam.plant([constant_tree(1)])
        beam.grow(1e7, effort, carry_on)
        spent.append(space.fit.work[0])
    assert 2 * spent[0] < spent[1] < 1e6


def test_exp_and_ln():
    for x in np.random.default_rng(0).uniform(-600, 600, 300):
        assert vectors.exp(x) == pytest.approx(np.exp(x), rel=2e-11)
        assert vectors.ln_abs(-np.exp(x)) == pytest.approx(x, abs=2e-12)
    assert vectors.exp(0.2 * vectors.ln_abs(0.0)) == 0


def test_the_search_uses_sums_and_functions(grown):
    kinds = {kind for tree in grown[1] for kind in tree["kind"].tolist()}
    assert len(grown[1]) > 40
    assert SUM in kinds
    assert kinds & {MAX, EXP, SIN}


def test_a_printed_tree_has_the_size_and_the_loss_that_the_search_saw(grown):
    space, trees = grown
    dataset, loss = space.dataset, Loss.of(space.dataset)
    for tree, inward in product(trees, (False, True)):
        printing = Printing(tree, space.names, space.scales.tolist(), space.scale, inward)
        assert size(printing.expression) == printed_size(tree, *np.zeros((2, len(tree)), np.int64))
        constants = {name: constant.value for name, constant in printing.constants.items()}
        predicted = evaluate(printing.expression, dataset.columns | constants)
        misses = np.log(dataset.y / predicted) if space.relative else (dataset.y - predicted) / dataset.y.std()
        seen = loss_of(tree.view(np.recarray), space.rows, space.fit)
        assert loss.total(loss.discounted(misses[None])[0]) == pytest.approx(seen, rel=1e-6)


def test_the_jacobian_matches_differences(grown):
    space, trees = grown
    fit, step = space.fit, 1e-5
    for tree in (tree.view(np.recarray) for tree in trees[::6]):
        loss_of(tree, space.rows, fit)
        count = linearise(tree, space.rows, fit)
        analytic = fit.jacobian[:count] / fit.roots
        for line, node in zip(analytic, np.flatnonzero(tree["free"]), strict=True):
            sides = []
            for change in (-step, step):
                moved = tree.copy()
                moved["value"][node] += change
                loss_of(moved, space.rows, fit)
                sides.append(fit.residuals.copy())
            # A cap can sit exactly on a test, which spoils the differences of that test's study.
            agrees = np.isclose(line, (sides[0] - sides[1]) / (2 * step), rtol=1e-3, atol=1e-4)
            assert agrees.mean() > 0.6 if MAX in tree["kind"] or MAX + 1 in tree["kind"] else agrees.all()
