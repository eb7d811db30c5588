"""gplearn and GEP, and the conversion that they share with PySR."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from gplearn._program import _Program
from gplearn.functions import add2, div2, log1, sqrt1, sub2

from eqsmith.fitting.engines import genetic, gep
from eqsmith.fitting.engines.folding import fold
from eqsmith.fitting.engines.index import IndexSearch
from eqsmith.fitting.engines.programs import FUNCTIONS, UNDEFINED, regress, to_expression
from eqsmith.fitting.origin import describe
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.expression import Var, size
from eqsmith.formulas.parser import parse

PLAIN = {function.name: function for function in FUNCTIONS}
QUICK = {"effort": 0.3, "population": 150}


def program(nodes=None, random=None):
    return _Program(FUNCTIONS, {}, (1, 4), "half and half", 3, (-3, 3), None, 0, 0, random, program=nodes)


@pytest.mark.parametrize(
    ("nodes", "guarded", "plain"),
    [([sqrt1, -4.0], 2, np.nan), ([log1, -4.0], 1.386, np.nan), ([div2, 5.0, 0.0005], 1, 10_000)],
)
def test_the_search_and_the_formula_both_use_unguarded_operators(nodes, guarded, plain):
    row = np.ones((1, 3))
    assert program(nodes).execute(row) == pytest.approx([guarded], abs=1e-3)
    ours = [PLAIN[nodes[0].name], *nodes[1:]]
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(program(ours).execute(row), plain)
    np.testing.assert_allclose(evaluate(to_expression(ours, []), {}), plain)


def test_constants_come_from_the_tree_and_not_from_its_text():
    nodes = [div2, 0, sub2, 0.1234, 0.1229]
    assert str(program(nodes)) == "div(X0, sub(0.123, 0.123))"
    assert evaluate(fold(to_expression(nodes, [Var("x")]), ()).expression, {"x": 1}) == pytest.approx(2000)


def test_a_program_that_is_undefined_on_one_row_loses():
    output = np.array([1.0, 2.0, np.nan])
    assert regress([output], np.array([1.0, 2.0, 3.0]), np.full(3, 1 / 3))[1] == UNDEFINED


def test_random_programs_keep_their_values_through_conversion_and_unscaling(task_for, values_of):
    random = np.random.RandomState(0)
    p, q, r, y = random.uniform([100, -0.002, 0.5, 1e4], [900, 0.004, 3, 5e4], (40, 4)).T
    task = task_for(pd.DataFrame({"p": p, "q": q, "r": r, "V": y}), first_search=parse("70*p^0.8/r", ["p", "r"]))
    problem = IndexSearch(task, "gplearn")
    exact = np.array([evaluate(leaf, task.columns) for leaf in problem.leaves]).T
    compared = 0
    for _ in range(600):
        tree = program(random=random)
        expression = to_expression(tree.program, problem.leaves)
        if np.isfinite(evaluate(expression, task.columns)).all():
            found = values_of(problem.candidate(expression), task.columns)
            np.testing.assert_allclose(found, tree.execute(exact) * y / problem.y, rtol=1e-5, atol=1e-3)
            compared += 1
    assert compared > 200


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("(x/2)*(x/4)/(z/8)", "x^2/z"),
        ("x/2 + z/4 - x/4", "0.25*(x + z)"),
        ("3 - 2*(x/4 + 1)", "0.5*(2 - x)"),
        ("sqrt(x/4)*sqrt(-z*9)", "1.5*sqrt(x)*sqrt(-z)"),
        ("sqrt(z*z)", "sqrt(z^2)"),
        ("cbrt(-8*z) + x - x", "-2*cbrt(z)"),
        ("(4*x)^(z/2)", "(4*x)^(0.5*z)"),
    ],
)
def test_folding_gathers_numbers(text, folded):
    assert str(fold(parse(text, "xz"), {"x"}).expression) == folded


def test_candidates_are_ranked_in_float64_on_the_raw_columns(task_for, values_of):
    x = np.linspace(1, 2, 30)
    task = task_for(pd.DataFrame({"x": x, "V": x * np.tile([1.05, 1 / 1.05], 15)}))
    problem = IndexSearch(task, "pysr")
    (leaf,) = problem.leaves
    worse, better = (problem.candidate(leaf * factor) for factor in (1.0004, 1.0002))
    losses = [np.mean(np.log(values_of(candidate, task.columns) / task.y) ** 2) for candidate in (worse, better)]
    assert losses[0] == pytest.approx(losses[1], rel=1e-4)
    worse = replace(worse, engine="loses")
    assert [found.engine for found in problem.front([worse, better]) + problem.front([better, worse])] == ["pysr"] * 2


@pytest.mark.parametrize("engine", [genetic, gep])
def test_the_search_is_seeded_blind_to_units_and_within_the_size(task_for, beams, values_of, engine):
    inches = beams.assign(b=beams.b / 25.4, d=beams.d / 25.4, fc=beams.fc * 145.038, V=beams.V / 4448.22)
    tasks = [task_for(table, reference="b*d", max_size=20, **QUICK) for table in (beams, inches)]
    fronts = [engine.search(task) for task in tasks]
    assert [found.expression for found in fronts[0]] == [found.expression for found in fronts[1]]
    assert max(size(found.expression) for found in fronts[0]) <= 20
    errors = [
        min(np.abs(values_of(found, task.columns) / task.y - 1).mean() for found in front)
        for task, front in zip(tasks, fronts, strict=True)
    ]
    assert errors[0] == pytest.approx(errors[1], rel=1e-4)
    assert errors[0] < 0.07
    assert engine.search(replace(tasks[0], seed=1)) != fronts[0]


def test_the_first_searchs_formula_is_not_passed_off_as_an_engines(task_for, beams):
    task = task_for(beams, first_search=parse("0.14*sqrt(fc)*b*d", beams), effort=0.1, population=50)
    assert genetic.search(task)[-1].engine == "native (reference for gplearn)"
    *linked, plainest = gep.search(task)
    assert {len(found.genes) for found in linked} == {2}
    assert size(plainest.expression) == 1


@pytest.mark.parametrize("engine", [genetic, gep])
def test_a_signed_target_is_searched_as_it_stands(task_for, values_of, engine):
    p, q = np.random.default_rng(0).uniform(-2, 2, (2, 60))
    task = task_for(pd.DataFrame({"p": p, "q": q, "V": 30 * p * q}), first_search=Var("p"), **QUICK)
    assert min(np.abs(values_of(found, task.columns) - task.y).max() for found in engine.search(task)) < 1e-3


@pytest.mark.parametrize(
    ("nodes", "head"),
    [
        ([0], 0),
        ([add2, 0, 1], 1),
        ([add2, sqrt1, 0, 1], 2),
        ([add2, 0, sqrt1, 1], 3),
        ([add2, add2, 0, sqrt1, 1, 2], 5),
    ],
)
def test_the_head_ends_at_the_last_operator_read_by_levels(nodes, head):
    assert gep.head_needed(nodes) == head


def test_every_gene_keeps_to_the_head_length(task_for, beams):
    task = task_for(beams, genes=3, head_length=2, **QUICK)
    with np.errstate(all="ignore"):
        chromosomes = gep.Evolution(IndexSearch(task, "gep"), task).run()
    assert {len(chromosome.genes) for chromosome in chromosomes} == {3}
    assert max(gene.length_ for chromosome in chromosomes for gene in chromosome.genes) == 2 * 2 + 1


@pytest.mark.parametrize(("linking", "join"), [("+", np.add), ("-", np.subtract), ("*", np.multiply), ("/", np.divide)])
def test_the_linked_genes_are_the_formula_and_their_shares_add_up(task_for, beams, values_of, linking, join):
    task = task_for(beams, reference="b*d", linking=linking, **QUICK)
    found = min(gep.search(task), key=lambda found: np.abs(values_of(found, task.columns) / task.y - 1).mean())
    genes = describe(found, {name: constant.value for name, constant in found.constants.items()}, task.dataset).genes
    first, second = (evaluate(gene.expression, task.columns) for gene in genes)
    assert values_of(found, task.columns) == pytest.approx(join(first, second) * beams.b * beams.d)
    assert np.abs(values_of(found, task.columns) / task.y - 1).mean() < 0.08
    assert genes[0].share == pytest.approx(np.abs(first).mean() / (np.abs(first).mean() + np.abs(second).mean()))
    assert genes[0].share + genes[1].share == pytest.approx(1)
