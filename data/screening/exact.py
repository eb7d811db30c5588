"""Whether some columns give another exactly, to the precision that they are printed in."""

from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement

import numpy as np

from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.names import listed

SAMPLE = 1000  # rows are enough to tell
_SHARE = 0.95  # of rows must agree: a few may have been corrected by hand
_MOST_SCATTER = 0.03  # however coarse the printing, more than this is not exact


def sample_of(count: int, size: int = SAMPLE) -> np.ndarray:
    """Positions spread evenly over the rows."""
    return np.linspace(0, count - 1, min(count, size)).astype(np.int64)


def _precision(values: Floats) -> tuple[int, int]:
    """The decimals and the significant digits that a column is printed to. A few cells may have more."""
    parts = [f"{value:.9e}".split("e") for value in np.unique(np.abs(values[values != 0]))[:: len(values) // 200 + 1]]
    digits = [len(mantissa.rstrip("0")) - 1 for mantissa, _ in parts]
    decimals = [count - 1 - int(exponent) for count, (_, exponent) in zip(digits, parts, strict=True)]
    usual = (int(np.quantile([0, *counts], 0.9, method="higher")) for counts in (decimals, digits))
    return max(0, next(usual)), max(1, next(usual))


def rounding_of(values: Floats) -> Floats:
    """How far each value may lie from what it was before it was printed."""
    decimals, digits = _precision(values)
    size = np.abs(values)
    with np.errstate(divide="ignore"):
        step = np.maximum(10.0**-decimals, 10.0 ** (np.floor(np.log10(size)) + 1 - max(digits, 3)))
    # Whole numbers that recur are counts or nominal sizes, not rounded ones.
    nominal = decimals == 0 and len(np.unique(values)) < len(values) / 3
    return np.asarray(np.minimum(step / 2, 0.003 * size) if nominal else step / 2) + 1e-7 * size


class Term:
    """A column, or its logarithm, with the error that printing may have put into it."""

    def __init__(self, values: Floats, logarithm: bool) -> None:
        self.values = np.log(values) if logarithm else values
        self.error = rounding_of(values) / (values if logarithm else 1)
        self.scale = 1.0 if logarithm else float(np.std(values))


def linear_law(result: Term, terms: list[Term]) -> Floats | None:
    """The coefficients, and then the constant, that give the result from the terms; None if none do."""
    if not np.ptp(result.values):
        return None
    spreads = np.array([np.std(term.values) or 1.0 for term in terms])
    centres = np.array([np.mean(term.values) for term in terms])
    design = np.column_stack([*(term.values for term in terms), np.ones(len(result.values))])
    design[:, :-1] = (design[:, :-1] - centres) / spreads
    errors = np.column_stack([term.error for term in terms]) / spreads
    weights = np.ones(len(design))
    for _ in range(4):
        solution = np.linalg.lstsq(design * weights[:, None], result.values * weights, rcond=1e-10)[0]
        misses = np.abs(design @ solution - result.values)
        allowed = result.error + errors @ np.abs(solution[:-1]) + 1e-9 * result.scale
        if np.median(misses) > 10 * _MOST_SCATTER * result.scale:
            return None
        weights = (misses / allowed <= np.quantile(misses / allowed, _SHARE)) / allowed
    # Scatter of a tenth of the result's own spread is no exact law either.
    most = min(_MOST_SCATTER * result.scale, 0.1 * float(np.std(result.values)))
    if np.mean(misses <= 1.2 * allowed) < _SHARE or np.quantile(misses, 0.7) > most:
        return None
    slopes = solution[:-1] / spreads
    return np.append(slopes, solution[-1] - slopes @ centres)


def exact_columns(y: Floats, columns: Mapping[str, Floats]) -> list[str]:
    """A smallest set of columns whose product of powers, or whose sum, is the target. It may be empty."""
    rows = sample_of(len(y))
    for logarithm in (True, False) if (y > 0).all() else (False,):
        result = Term(y[rows], logarithm)
        terms = {
            name: Term(values[rows], logarithm)
            for name, values in columns.items()
            if values.min() < values.max() and (values.min() > 0 or not logarithm)
        }
        if not terms or len(rows) < 1.2 * len(terms) + 8 or (law := linear_law(result, list(terms.values()))) is None:
            continue
        effects = {name: abs(slope) * np.std(terms[name].values) for name, slope in zip(terms, law, strict=False)}
        needed = sorted(terms, key=effects.__getitem__)
        step = len(needed) // 2
        while step:  # drop the weakest, many at a time and then one by one
            for start in range(0, len(order := list(needed)), step):
                rest = [name for name in needed if name not in order[start : start + step]]
                if rest and linear_law(result, [terms[name] for name in rest]) is not None:
                    needed = rest
            step //= 2
        return [name for name in columns if name in needed]
    return []


def refuse_exact_law(target: str, y: Floats, inputs: Mapping[str, Floats], named: Sequence[str]) -> list[str]:
    """Stop if a few inputs give the target exactly and others go unused. Returns those of a law that may stand."""
    varied = {name: values for name, values in inputs.items() if values.min() < values.max()}
    used = exact_columns(y, varied)
    unused = [name for name in varied if name not in used]
    if unused and not set(used) <= set(named):
        raise InputError(
            f"{listed(used)} give{'s' * (len(used) == 1)} {target} exactly, to the printed precision, while "
            f"{listed(unused)} would go unused. If one column was calculated from {target}, a formula in it would "
            "predict nothing. Name the real inputs with --inputs, or leave that column out with --exclude."
        )
    return used


def with_products(columns: list[Floats]) -> list[Floats]:
    """Terms for a smooth surface: each column on a scale of its own, and the product of each pair."""
    scaled = [np.log(values) if values.min() > 0 else np.cbrt(values) for values in columns]
    scaled = [(values - values.mean()) / (values.std() or 1) for values in scaled]
    return [*scaled, *(a * b - (a * b).mean() for a, b in combinations_with_replacement(scaled, 2))]


def unexplained(y: Floats, columns: list[Floats]) -> float:
    """The variance of y that a power law in the columns leaves, for each degree of freedom."""
    rows = sample_of(len(y))
    result, *terms = (np.log(values[rows]) if values.min() > 0 else values[rows] for values in (y, *columns))
    design = np.column_stack([*((term - term.mean()) / (term.std() or 1) for term in terms), np.ones(len(rows))])
    solution, _, rank, _ = np.linalg.lstsq(design, result)
    return float(np.sum((design @ solution - result) ** 2) / max(len(rows) - rank, 1))
