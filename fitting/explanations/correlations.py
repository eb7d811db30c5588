"""How the columns of the table move together."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from eqsmith.data.dataset import Dataset
from eqsmith.fitting.members import varying_inputs
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.insight import Explanations, Matrix

# Beyond this a column is a combination of the others, to within rounding error.
_INFINITE_INFLATION = 1e10


def correlations(dataset: Dataset) -> Explanations:
    """Of the numeric inputs and the target. A constant column has no correlation and is left out."""
    columns = {name: dataset.columns[name] for name in varying_inputs(dataset)}
    inputs = len(columns)
    if np.ptp(dataset.y) > 0:
        columns[dataset.target.name] = dataset.y
    table = np.array(list(columns.values())).reshape(len(columns), len(dataset))
    pearson = correlation(table)
    return Explanations(
        names=tuple(columns),
        pearson=as_matrix(pearson),
        spearman=as_matrix(correlation(rankdata(table, axis=1))),
        inflation=_inflation(list(columns)[:inputs], pearson[:inputs, :inputs]),
    )


def correlation(table: Floats) -> Floats:
    """Between the rows of `table`; 0 for a constant one."""
    centred = table - table.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    unit = centred / np.where(lengths > 0, lengths, 1.0)
    return np.clip(unit @ unit.T, -1.0, 1.0)


def as_matrix(array: Floats) -> Matrix:
    return tuple(map(tuple, array.tolist()))


def _inflation(names: Sequence[str], pearson: Floats) -> dict[str, float | None]:
    """The diagonal of the inverse, taken by eigenvalues so that collinear columns do not spoil the others."""
    eigenvalues, vectors = np.linalg.eigh(pearson)
    factors = (vectors**2 / np.maximum(eigenvalues, 1e-16)).sum(axis=1).tolist()
    return {name: f if f < _INFINITE_INFLATION else None for name, f in zip(names, factors, strict=True)}
