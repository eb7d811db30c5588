import numpy as np
import pandas as pd
import pytest

from eqsmith.fitting.engines import check_options, engine_names
from eqsmith.fitting.engines.templates import search
from eqsmith.fitting.engines.templates.catalogue import FORMS
from eqsmith.fitting.engines.templates.reading import Template
from eqsmith.fitting.engines.templates.separable import fit_surface
from eqsmith.fitting.origin import describe
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.expression import size
from eqsmith.formulas.parser import parse


def perry_robertson(x, x0, alpha):
    phi = 0.5 * (1 + alpha * x / x0 + (x / x0) ** 2)
    return 1 / (phi + np.sqrt(phi**2 - (x / x0) ** 2))


def ylinen(x, x0, c):
    half = (1 + (x0 / x) ** 2) / (2 * c)
    return half - np.sqrt(half**2 - (x0 / x) ** 2 / c)


# Each as the textbooks write it, with the ranges of its constants other than x0.
TEXTBOOK = {
    "power_law": (lambda x, p: x**p, {"p": (-2, 2)}),
    "decay": (lambda x, r, x0, n: r + (1 - r) / (1 + (x / x0) ** n), {"r": (0.05, 0.4), "n": (0.5, 3)}),
    "rankine": (lambda x, x0: x0**2 / (x0**2 + x**2), {}),
    "perry_robertson": (perry_robertson, {"alpha": (0.1, 0.8)}),
    "ylinen": (ylinen, {"c": (0.6, 0.95)}),
    "size_effect": (lambda x, x0: (1 + x / x0) ** -0.5, {}),
}


def constants_of(candidate):
    return {name: constant.value for name, constant in candidate.constants.items()}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", FORMS)
def test_each_form_recovers_its_constants_without_starting_values(task_for, name, seed):
    random = np.random.default_rng(seed)
    curve, ranges = TEXTBOOK[name]
    unit = 1000.0 ** (seed - 1)
    known = {constant: random.uniform(*span) for constant, span in ranges.items()}
    if name != "power_law":
        known["x0"] = unit * random.uniform(30, 150)
    x, scale = unit * np.linspace(10, 250, 40), 10 ** random.uniform(-2, 5)
    (found,) = search(task_for(pd.DataFrame({"x": x, "V": scale * curve(x, **known)}), template=f"{name}(x)"))
    assert constants_of(found) == pytest.approx({"a": scale, **known}, rel=1e-3)


@pytest.mark.parametrize(
    ("text", "known"),
    [
        ("a1 + a2/((e/h)^a3 + 1)", {"a1": -0.297, "a2": 1.177, "a3": 0.511}),
        ("a*L^m*h^n", {"a": 3.2e-7, "m": -1.4, "n": 4.0}),
        ("a*h^2/(1 + b*(L/h)^2)", {"a": 0.065, "b": 0.0021}),
        ("a*exp(-L/b) + c", {"a": 420.0, "b": 730.0, "c": 35.0}),
        ("a*h^2*(1 - b*e/h)*(1 + (L/c)^n)^(-1)", {"a": 0.06, "b": 0.4, "c": 1500.0, "n": 2.6}),
        ("min(a*h^2, b*h^4/L^2)", {"a": 0.065, "b": 7.9}),
        ("a*ln(L/b) - c*e", {"a": 12.0, "b": 900.0, "c": 0.1}),
    ],
)
def test_typed_forms_recover_their_constants(task_for, text, known):
    e, length, h = np.random.default_rng(0).uniform([0, 400, 80], [100, 1900, 120], (60, 3)).T
    columns = {"e": np.where(e < 10, 0, e), "L": length, "h": h}
    table = pd.DataFrame({**columns, "V": evaluate(parse(text, free_names=True), columns | known)})
    (found,) = search(task_for(table, template=text))
    assert constants_of(found) == pytest.approx(known, rel=1e-3)
    assert found.template == text


def test_a_form_with_unidentifiable_constants_recovers_its_curve_and_names_them(task_for, values_of):
    lam = np.linspace(14, 66, 40)
    phi = -8.59 - 740 / lam**2 + 1.86 * np.sqrt((4.87 + 8.83 / lam**2) ** 2 + 5260.41 / lam**2)
    text = "b1 + b2/lam^2 + b3*sqrt((b4 + b5/lam^2)^2 + b6/lam^2)"
    task = task_for(pd.DataFrame({"lam": lam, "V": phi}), template=text)
    (found,) = search(task)
    assert values_of(found, {"lam": lam}) == pytest.approx(phi, rel=1e-3)
    origin = describe(found, constants_of(found), task.dataset)
    assert {"b3", "b4", "b6"} <= {constant.name for constant in origin.constants if constant.standard_error is None}


@pytest.mark.parametrize("start", [{}, {"a": 1, "b": 0}])
def test_an_undefined_trial_step_does_not_end_the_fit(task_for, start):
    x = np.linspace(1, 6, 21)
    (found,) = search(task_for(pd.DataFrame({"x": x, "V": 2 * np.sqrt(x - 0.9)}), template="a*sqrt(x-b)", start=start))
    assert constants_of(found) == pytest.approx({"a": 2, "b": 0.9}, rel=1e-6)


def test_standard_errors_are_those_of_linear_regression(task_for):
    x = np.linspace(-3, 3, 30)
    y = 2 * x + 1 + np.random.default_rng(0).normal(0, 0.3, 30)
    task = task_for(pd.DataFrame({"x": x, "V": y}), template="a*x + b")
    (found,) = search(task)
    values, covariance = np.polyfit(x, y, 1, cov=True)
    constants = describe(found, constants_of(found), task.dataset).constants
    assert [constant.value for constant in constants] == pytest.approx(values, rel=1e-5)
    assert [constant.standard_error for constant in constants] == pytest.approx(np.diag(covariance) ** 0.5, rel=1e-4)


def test_bounds_hold_and_equal_bounds_fix_a_constant(task_for, beams):
    bounds = {"m": (0.6, 1.0), "n": (1, 1)}
    (found,) = search(task_for(beams, template="a*fc^m*b^n*d^q", bounds=bounds))
    assert found.constants["m"].value == pytest.approx(0.6, abs=1e-3)
    assert (found.constants["m"].low, found.constants["n"].value) == (0.6, 1)


@pytest.mark.parametrize(
    ("options", "written"),
    [
        ({"template": "size-effect(d)", "reference": "sqrt(fc)*b*d"}, "a*sqrt(fc)*b*d/sqrt(1 + d/x0)"),
        ({"template": "b*d*power_law(fc)*size_effect(d)"}, "a*b*d*fc^p/sqrt(1 + d/x0)"),
        ({"template": "x0*sqrt(fc)*b*d*Size_Effect(max(d, 1))"}, "x0*sqrt(fc)*b*d/sqrt(1 + max(d, 1)/x0_2)"),
    ],
)
def test_forms_of_the_catalogue_combine_with_columns_and_the_reference(task_for, beams, values_of, options, written):
    task = task_for(beams, **options)
    (found,) = search(task)
    assert found.template == written
    assert np.abs(values_of(found, task.columns) / task.y - 1).mean() < 0.03


def test_without_a_template_the_catalogue_is_tried_within_the_size_limit(task_for, beams, values_of):
    task = task_for(beams, engine="lmfit", max_size=18, first_search=parse("0.5*sqrt(fc)*b*d", beams))
    found = search(task)
    best = min(found, key=lambda candidate: np.abs(values_of(candidate, task.columns) / task.y - 1).mean())
    assert best.template == "a*sqrt(fc)*b*d/sqrt(1 + d/x0)"
    assert max(size(candidate.expression) for candidate in found) <= 18


def bamboo(columns, power=1.0):
    decay = -0.297 + 1.177 / ((columns["e"] / columns["h"]) ** 0.511 + 1)
    return 65 * columns["h"] ** 2 * (decay / (1 + (columns["L"] / columns["h"] / 15) ** 2)) ** power


@pytest.mark.parametrize("separable", [("e/h", "L/h"), ("a1 + a2/((e/h)^a3 + 1)", "rankine(L/h)")])
def test_a_separable_surface_is_recovered_from_the_teacher_alone(task_for, values_of, separable):
    e, length, h = np.random.default_rng(0).uniform([0, 400, 80], [100, 1900, 120], (60, 3)).T
    columns = {"e": e, "L": length, "h": h}
    table = pd.DataFrame({**columns, "V": np.linspace(2e5, 3e5, 60)})
    task = task_for(table, teacher=bamboo, reference="65*h^2", separable=separable)
    found = fit_surface(task, Template(task.reference, {}), 6)
    assert values_of(found, columns) == pytest.approx(bamboo(columns), rel=1e-3)


def test_a_separable_fit_ends_on_the_tests_and_keeps_its_fixed_power(task_for, values_of):
    e, length, h = np.random.default_rng(0).uniform([0, 400, 80], [100, 1900, 120], (60, 3)).T
    columns = {"e": e, "L": length, "h": h}
    separable = ("a1 + a2/((e/h)^a3 + 1)", "1/(1 + b*(L/h)^2)")
    table = pd.DataFrame({**columns, "V": bamboo(columns, 0.9)})
    task = task_for(table, teacher=bamboo, reference="65*h^2", separable=separable, separable_power=0.9)
    (found,) = search(task)
    assert found.template.endswith("^0.9")
    assert constants_of(found) == pytest.approx({"a1": -0.297, "a2": 1.177, "a3": 0.511, "b": 15**-2}, rel=1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"engine": "operon"}, "not an engine"),
        ({"template": "fc*b*d"}, "no constant to fit"),
        ({"template": "p*q"}, "uses no column"),
        ({"template": "a*Fc^n*d"}, "Did you mean the column 'fc'"),
        ({"template": "a*V*d"}, "target"),
        ({"template": "a*log(d)"}, "ambiguous"),
        ({"template": "rankine(d"}, "closing bracket"),
        ({"template": "rankine(d, b)"}, "one argument"),
        ({"template": "rankine(depth)"}, "not a column"),
        ({"template": "a*sqrt(-d)"}, "No constants were found"),
        ({"template": "a*d", "start": {"q": 1}}, "'q' has a start or bounds"),
        ({"start": {"a": 1}}, "no template"),
        ({"template": "a*d", "bounds": {"a": (2, 1)}}, "smaller first"),
        ({"template": "a*d", "bounds": {"a": (1, 2)}, "start": {"a": 3}}, "cannot start at 3"),
        ({"separable": "d"}, "twice"),
        ({"separable": ["d", "d/b"]}, "that the other one lacks"),
        ({"separable": ["a*d", "a*fc"]}, "Both separable factors"),
        ({"surface": "d"}, "two different inputs"),
        ({"hold": {"depth": 3}}, "not a numeric input"),
        ({"span": {"d": (3, 1)}}, "smaller first"),
    ],
)
def test_bad_options_are_refused_before_any_search(prepared, beams, options, message):
    with pytest.raises(InputError, match=message):
        check_options(*prepared(beams, **options))


def test_a_template_that_cannot_be_fitted_is_noted_and_the_others_go_on(task_for, beams):
    task = task_for(beams, template=["a*sqrt(-d)", "a*b*d"])
    (note,) = check_options(task.dataset, task.study)
    assert "a*sqrt(-d)" in note.message
    assert [candidate.template for candidate in search(task)] == ["a*b*d"]


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({}, ("native",)),
        ({"template": "a*d"}, ("lmfit",)),
        ({"template": "a*d", "engine": "native"}, ("native", "lmfit")),
        ({"engine": ["GEP,gplearn", "gep"]}, ("gep", "gplearn")),
    ],
)
def test_which_engines_run(prepared, beams, options, names):
    assert engine_names(prepared(beams, **options)[1]) == names
