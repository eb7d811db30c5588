"""SHAP values of the teacher's whole prediction: those of its reference plus those of its strength index."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
from scipy.stats import rankdata

from eqsmith.data.dataset import Dataset, Ints
from eqsmith.fitting.explanations.correlations import correlation
from eqsmith.fitting.sampling import sample_positions, sample_rows
from eqsmith.fitting.teachers import Teacher
from eqsmith.fitting.teachers.kinds import KINDS
from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.expression import names_in
from eqsmith.formulas.formula import Columns
from eqsmith.formulas.insight import Explanations, Importance

# The base value, and each column's value in every row.
Shares = tuple[float, dict[str, Floats]]

_MAX_ROWS = 2500
_MIN_ROWS = 50
_BACKGROUND_POOL = 2000
# Budgets, met by explaining fewer rows: rows times tree nodes, or predictions of any other model.
_TREE_WORK = 30_000_000
_PREDICTIONS = 400_000
_MODEL_BACKGROUND = 16
_REFERENCE_BACKGROUND = 100
# Of the range of the predictions. XGBoost adds in float32.
_TOLERANCE = 1e-4


class _WithheldError(Exception):
    """The reason why values cannot be trusted."""


def with_shap(
    found: Explanations, dataset: Dataset, teacher: Teacher, seed: int
) -> tuple[Explanations, dict[str, Floats]]:
    """The explanations with their SHAP summary, and the values by row: NaN in a row that was not explained."""
    if not teacher.names:
        return replace(found, shap_withheld="The teacher has no numeric input to attribute anything to."), {}
    try:
        rows, (base, values) = _explained(dataset, teacher, seed)
    except _WithheldError as reason:
        return replace(found, shap_withheld=str(reason)), {}
    quantity = f"ln {dataset.target.name}" if teacher.relative else dataset.target.name
    means = {name: float(np.abs(column).mean()) for name, column in values.items()}
    by_row = {name: np.full(len(dataset), np.nan) for name in values}
    for name, column in values.items():
        by_row[name][rows] = column
    summary = replace(
        found,
        importances=(Importance("SHAP", means, measure=f"Mean |SHAP value| of {quantity}"), *found.importances),
        shap_base=base,
        shap_of=f"{quantity} as predicted by {teacher.name}",
        shap_logarithmic=teacher.relative,
        interactions=_partners({name: dataset.columns[name][rows] for name in values}, values),
    )
    return summary, by_row


def _explained(dataset: Dataset, teacher: Teacher, seed: int) -> tuple[Ints, Shares]:
    pool = sample_rows(dataset, _BACKGROUND_POOL, seed).columns
    if teacher.model is not None and KINDS[teacher.name].tree_shap:
        rows, (base, values) = _tree_shares(dataset, teacher, seed)
    else:
        rows = _rows(dataset, _PREDICTIONS // (2 * _MODEL_BACKGROUND * len(teacher.names)), seed)
        model_columns = {name: dataset.columns[name][rows] for name in teacher.names}
        base, values = sampled_shares(teacher.index, model_columns, pool, _MODEL_BACKGROUND, seed)
    columns = {name: dataset.columns[name][rows] for name in teacher.names}

    def reference(points: Columns) -> Floats:
        return teacher.additive(evaluate(teacher.reference, points))

    own = {name: columns[name] for name in names_in(teacher.reference)}
    own_base, own_values = sampled_shares(reference, own, pool, _REFERENCE_BACKGROUND, seed)
    base += own_base
    values = {name: values.get(name, 0.0) + own_values.get(name, np.zeros(len(rows))) for name in teacher.names}

    levels = teacher.level(columns)
    gap = np.abs(base + sum(values.values()) - levels).max()
    if not gap <= _TOLERANCE * np.ptp(levels) + 1e-9 * max(abs(base), 1.0):
        raise _WithheldError(f"The SHAP values of {teacher.name} miss its prediction by up to {gap:.2g}.")
    return rows, (base, values)


def _rows(dataset: Dataset, affordable: int, seed: int) -> Ints:
    return sample_positions(len(dataset), min(_MAX_ROWS, max(_MIN_ROWS, affordable)), seed)


def _tree_shares(dataset: Dataset, teacher: Teacher, seed: int) -> tuple[Ints, Shares]:
    import shap
    from shap.utils._exceptions import ExplainerError

    try:
        explainer = shap.TreeExplainer(teacher.model)
        rows = _rows(dataset, _TREE_WORK // int(np.sum(explainer.model.num_nodes)), seed)
        values = explainer.shap_values(teacher.matrix({name: dataset.columns[name][rows] for name in teacher.scales}))
    except ExplainerError as error:
        raise _WithheldError(
            f"The SHAP values of {teacher.name} do not add up to its predictions, as happens with very deep trees. "
            "Limit their depth to get them."
        ) from error
    except Exception as error:  # an explanation that the library cannot give must not cost the user the formula
        raise _WithheldError(
            f"The SHAP library cannot read this {teacher.name} model ({type(error).__name__})."
        ) from error
    scale = teacher.index_scale
    base = scale.middle + scale.half * float(np.ravel(explainer.expected_value)[0])
    return rows, (base, dict(zip(teacher.scales, scale.half * np.asarray(values, np.float64).T, strict=True)))


def sampled_shares(
    function: Callable[[Columns], Floats], columns: Mapping[str, Floats], pool: Columns, count: int, seed: int
) -> Shares:
    """Shapley values of any function, by changing `count` rows of the pool into each row, a column at a time.

    Every order is also taken backwards, which is exact for interactions of two columns. A step onto an
    impossible member passes its change to the next step, so the values still add up.
    """
    if not columns:
        return float(np.mean(function(pool))), {}
    levels = function(pool)
    # Evenly spread over the function's values, so that a few rows stand for the table.
    background = np.argsort(levels, kind="stable")[((np.arange(count) + 0.5) * len(levels) / count).astype(int)]
    rows = len(next(iter(columns.values())))
    totals = {name: np.zeros(rows) for name in columns}
    random = np.random.default_rng(seed)
    for start in background:
        order = random.permutation(list(columns)).tolist()
        for names in (order, order[::-1]):
            point = {name: np.full(rows, pool[name][start]) for name in columns}
            before = np.full(rows, levels[start])
            for name in names:
                point[name] = columns[name]
                after = function(point)
                after = np.where(np.isfinite(after), after, before)
                totals[name] += after - before
                before = after
    return float(levels[background].mean()), {name: total / (2 * count) for name, total in totals.items()}


def _partners(columns: Mapping[str, Floats], values: Mapping[str, Floats]) -> dict[str, str]:
    """For each X, the Z with the largest partial rank correlation with the SHAP value of X, given X."""
    names = list(columns)
    ranks = correlation(rankdata([*columns.values(), *(values[name] for name in names)], axis=1))
    partners = {}
    for x, name in enumerate(names):
        with_x, with_shap, own = ranks[x, : len(names)], ranks[len(names) + x, : len(names)], ranks[x, len(names) + x]
        left = (1 - with_x**2) * (1 - own**2)
        partial = np.abs(with_shap - with_x * own) / np.sqrt(np.where(left > 1e-9, left, np.inf))
        partial[x] = 0
        if partial.max() > 0:
            partners[name] = names[int(partial.argmax())]
    return partners
