"""Where a formula applies: the tested range of ratios, and the cloud of tests."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.formulas.derivative import fixed_powers
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.expression import Expr, Product, Var, names_in, size, walk
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.quantities import Limit, Region, Variable
from eqsmith.formulas.units import same_dimension

MAX_COORDINATES = 16
MAX_UNUSED_RATIOS = 4
_SCREENED_ROWS = 2000
# The logarithmic range of a ratio over that of its box. Independent inputs give 0.7 or more.
_NARROW, _NARROW_WITHOUT_UNITS = 0.6, 0.5
# Gives the cloud some thickness where one input follows from others.
_RIDGE = 1e-3


def with_applicability(formula: Formula, dataset: Dataset) -> Formula:
    """The formula with the ratios and regions of these tests, every one of which is in range."""
    numeric = [variable for variable in dataset.inputs if not variable.categories]
    needed = formula.needs(formula.expression)
    varying = [variable for variable in numeric if variable.low != variable.high]
    used = [variable for variable in varying if variable.name in needed]
    everything = (used + [variable for variable in varying if variable.name not in needed])[:MAX_COORDINATES]
    clouds = [used, everything] if len(used) < len(everything) else [everything]
    return replace(
        formula,
        ratios=_ratios(formula, dataset, {variable.name: variable for variable in numeric}),
        regions=tuple(_region(variables, dataset) for variables in clouds if len(variables) > 1),
    )


def _ratios(formula: Formula, dataset: Dataset, inputs: dict[str, Variable]) -> tuple[Limit, ...]:
    # A feature that is just a ratio has its range checked already.
    covered = [{*pair} for feature in formula.features if (pair := _plain_ratio(feature.expression))]
    limits = []

    def add(top: str, bottom: str) -> None:
        values = evaluate(Var(top) / Var(bottom), dataset.columns)
        if {top, bottom} not in covered and np.isfinite(values).all():
            covered.append({top, bottom})
            unit = _ratio_unit(inputs[top].unit, inputs[bottom].unit)
            limits.append(Limit(Var(top) / Var(bottom), float(values.min()), float(values.max()), unit))

    for pair in _written_ratios(formula.expand(formula.expression), inputs):
        add(*pair)
    most = len(limits) + MAX_UNUSED_RATIOS
    for top, bottom in _narrow_ratios(dataset, inputs, formula.needs(formula.expression)):
        # With h/d and a/d checked, a/h adds little.
        implied = any({top, other} in covered and {bottom, other} in covered for other in inputs)
        if len(limits) < most and not implied:
            add(top, bottom)
    return tuple(limits)


def _plain_ratio(node: Expr) -> tuple[str, str] | None:
    match node:
        case Product((Var(top), Var(bottom)), (False, True)):
            return top, bottom
    return None


def _written_ratios(expression: Expr, inputs: dict[str, Variable]) -> Iterator[tuple[str, str]]:
    """Inputs that divide each other in one product, if they stand alone in it or may be of one kind."""
    for node in sorted(walk(expression), key=size):
        powers = _input_powers(node, inputs) if isinstance(node, Product) else {}
        for top, bottom in permutations(powers, 2):
            if powers[top] > 0 > powers[bottom]:
                matched = powers[top] == -powers[bottom]
                unknown = not (inputs[top].unit and inputs[bottom].unit)
                if matched and len(names_in(node)) == 2:
                    yield top, bottom
                elif _alike(inputs[top], inputs[bottom]) or (matched and unknown):
                    yield _upright(inputs[top], inputs[bottom])


def _input_powers(node: Expr, inputs: dict[str, Variable]) -> dict[str, float]:
    """The power of each input that is a factor of the node."""
    if isinstance(node, Var):
        return {node.name: 1.0} if node.name in inputs else {}
    powers: dict[str, float] = {}
    for base, outer in fixed_powers(node):
        for name, inner in _input_powers(base, inputs).items():
            powers[name] = powers.get(name, 0.0) + outer * inner
    return powers


def _upright(first: Variable, second: Variable) -> tuple[str, str]:
    """What can be zero goes on top; otherwise the larger, as in L/D."""
    top, bottom = sorted((first, second), key=lambda x: ((x.low or 0) > 0, -(x.low or 0) * (x.high or 0)))
    return top.name, bottom.name


def _alike(first: Variable, second: Variable) -> bool:
    if not (first.unit and second.unit):
        return False
    return first.unit == second.unit or same_dimension(first.unit, second.unit)


def _narrow_ratios(dataset: Dataset, inputs: dict[str, Variable], needed: frozenset[str]) -> list[tuple[str, str]]:
    """Ratios whose tested range is clearly narrower than their two ranges imply, the narrowest first."""
    stride = -(-len(dataset) // _SCREENED_ROWS)
    with np.errstate(divide="ignore"):
        logs = {
            name: np.log(dataset.columns[name][::stride])
            for name, variable in inputs.items()
            if variable.low is not None and variable.low >= 0 and variable.unit not in ("-", "%")
        }
    found = []
    for first, second in combinations(logs, 2):
        stated = bool(inputs[first].unit and inputs[second].unit)
        if not {first, second} & needed or (stated and not _alike(inputs[first], inputs[second])):
            continue
        both = np.isfinite(logs[first] + logs[second])
        a, b = logs[first][both], logs[second][both]
        if both.sum() > 2 and np.ptp(a) and np.ptp(b):
            share = np.ptp(a - b) / (np.ptp(a) + np.ptp(b))
            if share < (_NARROW if stated else _NARROW_WITHOUT_UNITS):
                found.append((share, _upright(inputs[first], inputs[second])))
    return [pair for _, pair in sorted(found)]


def _ratio_unit(top: str, bottom: str) -> str:
    if not (top and bottom):
        return ""
    if top == bottom:
        return "-"
    if bottom == "-":
        return top
    return f"{'1' if top == '-' else top}/{bottom if bottom.isalnum() else f'({bottom})'}"


def _region(variables: Sequence[Variable], dataset: Dataset) -> Region:
    coordinates = tuple(map(Region.coordinate, variables))
    points = np.array([evaluate(axis, dataset.columns) for axis in coordinates])
    centre = points.mean(axis=1)
    points -= centre[:, None]
    covariance = points @ points.T / (len(dataset) - 1)
    deviations = np.sqrt(np.diag(covariance)).clip(min=np.finfo(float).tiny)
    correlation = covariance / deviations / deviations[:, None] + _RIDGE * np.eye(len(variables))
    inverse = np.tril(np.linalg.inv(np.linalg.cholesky(correlation)))
    # Short numbers, the same on any machine; the distances below come from them as rounded.
    whitening = np.vectorize(lambda weight: float(f"{weight:.6g}"))(inverse.round(9) / deviations)
    scores = whitening @ points
    distances = np.sqrt(np.einsum("ij,ij->j", scores, scores))
    sparse, limit = np.ceil(np.quantile(distances, [0.95, 1]) * 1000 + 0.01) / 1000
    rows = tuple(tuple(row[: index + 1]) for index, row in enumerate(whitening.tolist()))
    return Region(coordinates, tuple(centre.tolist()), rows, float(sparse), float(limit))
