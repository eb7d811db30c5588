"""Values that look wrong: zeros that stand for "not measured", unit slips and outliers."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from eqsmith.data.dataset import Ints
from eqsmith.data.reading.table import rows_note, rows_text
from eqsmith.data.screening.exact import sample_of
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.prediction import Flags
from eqsmith.formulas.quantities import Variable
from eqsmith.formulas.record import Note

_LENGTHS = ("mm", "cm", "m", "in", "ft")
_STRENGTH = re.compile(r"f_?[ctyupf]\w*|F[yu]\w*|E_?[a-z]?|.*(?i:strength|modulus|yield).*")
_CONCRETE = re.compile(r"f_?c\w*|.*concrete.*", re.IGNORECASE)
_DIMENSION = re.compile(r"[bdhtBDHL]w?|.*(?i:depth|width|thickness|diameter|height|span|length).*")
_MAY_BE_ZERO = re.compile(
    r"e[_\d]\w*|e[xytb]?|.*(?i:_ratio|ecc|imperf|offset|crack|slip|gap|open|hole|notch|loss|delta|splice).*"
)
_SENTINELS = (-99, -999, -9999, -99999, -999.9, -999.25)
_FEW = 0.25  # of the rows


def refuse_zero_results(target: str, y: Floats, rows: Ints) -> None:
    """A few zeros among positive results are gaps, not results."""
    zeros = y == 0
    if 0 < zeros.mean() <= _FEW and y.min() == 0:
        raise InputError(
            f"The target {target} is positive but for a zero in {rows_text(rows[zeros])}, which usually means "
            f'"not measured". Pass --missing {target}=0 to leave those rows out, or --signed if they are results.'
        )


def sign_notes(target: str, y: Floats, rows: Ints) -> list[Note]:
    if y.min() == 0:
        message = f'{target} is zero in {{count}} ({{rows}}). If that means "not measured", pass --missing {target}=0.'
        return [rows_note("zeros", message, rows[y == 0])]
    if y.min() > 0 or np.mean(y <= 0) > 0.05:
        return []
    message = f"{target} is positive but for {{rows}}, so it is fitted as a signed quantity. Check those signs."
    return [rows_note("outlier", message, rows[y <= 0])]


def refuse_sentinels(columns: Mapping[str, Floats], rows: Ints) -> None:
    for name, values in columns.items():
        if (low := values.min()) in _SENTINELS and not ((values < 0) & (values > low)).any():
            raise InputError(
                f"{name} is {low:g} in {rows_text(rows[values == low])} and is never otherwise negative, so that seems "
                f'to stand for "no value". Pass --missing {name}={low:g} to count it as empty.'
            )


def zero_notes(variables: Sequence[Variable], columns: Mapping[str, Floats], rows: Ints) -> list[Note]:
    """Zeros in a strength or a dimension, unless they go with a zero amount, as fyv does with no stirrups."""
    zeros = {v.name: columns[v.name] == 0 for v in variables if not (columns[v.name] < 0).any()}
    zeros = {name: flags for name, flags in zeros.items() if flags.any() and not flags.all()}
    never_zero = [
        v.name
        for v in variables
        if v.name in zeros
        and not _MAY_BE_ZERO.fullmatch(v.name)
        and (
            v.unit in _LENGTHS
            or (v.unit not in ("-", "%") and (_STRENGTH.fullmatch(v.name) or _DIMENSION.fullmatch(v.name)))
        )
    ]
    notes = []
    for name in never_zero:
        own = zeros[name]
        amounts = (flags for other, flags in zeros.items() if other not in never_zero)
        explained = any(flags[own].mean() >= 0.9 and own[flags].mean() >= 0.5 for flags in amounts)
        if _CONCRETE.fullmatch(name) or not explained:
            message = f'{name} is zero in {{count}} ({{rows}}). If that means "not measured", pass --missing {name}=0.'
            notes.append(rows_note("zeros", message, rows[own]))
    return notes


def slip_notes(columns: Mapping[str, Floats], rows: Ints) -> list[Note]:
    """A few values that a wide, empty gap sets apart from the rest of their column."""
    notes = []
    for name, values in columns.items():
        positive = values > 0
        if positive.sum() < 10 or (values < 0).any():
            continue
        logs = np.sort(np.log10(values[positive]))
        cut = int(np.diff(logs).argmax()) + 1
        gap, are_low = logs[cut] - logs[cut - 1], cut < len(logs) / 2
        few, most = (logs[:cut], logs[cut:]) if are_low else (logs[cut:], logs[:cut])
        width = np.subtract(*np.quantile(most, [0.75, 0.25]))
        distance = min(abs(np.median(few) - np.median(most)), 300)
        if gap >= max(np.log10(7), 2 * width) and len(few) <= (0.4 if distance > np.log10(50) else 0.1) * len(logs):
            edge = 10 ** (logs[cut] - gap / 2)
            apart = positive & ((values < edge) if are_low else (values > edge))
            times = float(f"{10**distance:.1g}")
            size = f"about {times:,.0f} times {'smaller' if are_low else 'larger'}"
            message = f"{name} is {size} in {{rows}} than elsewhere, which may be a unit slip. The rows are kept."
            notes.append(rows_note("unit_slip", message, rows[apart]))
    return notes


def outlier_notes(target: str, y: Floats, inputs: Sequence[Floats], rows: Ints, named: Sequence[int]) -> list[Note]:
    """Tests far from a robust power law through the others. Rows in `named` are not named again."""
    if len(y) < 3 * len(inputs) + 10:
        return []
    positive, is_named = y.min() > 0, np.isin(rows, named)
    result = np.log(y) if positive else y / np.abs(y).max()
    misses, scatter = _off_trend(result, inputs, positive, is_named)
    far = (np.abs(misses) > max(5 * scatter, np.log(2) if positive else float(np.std(result)))) & ~is_named
    slipped = far & (np.abs(misses) > np.log(30)) & positive
    notes = []
    if slipped.any():
        message = f"{target} is over 30 times off the trend of the other tests in {{rows}}, which may be a unit slip."
        notes.append(rows_note("unit_slip", f"{message} The rows are kept.", rows[slipped]))
    far &= ~slipped
    series = _in_series(far & (misses > 0)) | _in_series(far & (misses < 0))
    if positive and 0 < series.mean() <= _FEW:
        message = f"A whole series, in {{rows}}, is far from the trend of {target}. Check its units; it is kept."
        notes.append(rows_note("unit_slip", message, rows[series]))
        far &= ~series
    # Where many are far off, it is the power law that is wrong.
    if 0 < far.mean() <= max(0.03, 2 / len(y)):
        message = f"{target} is far from the trend of the other tests in {{rows}}. These outliers are kept."
        notes.append(rows_note("outlier", message, rows[far]))
    return notes


def _in_series(flags: Flags) -> Flags:
    """The flags that stand in runs of five or more."""
    runs = np.cumsum(~flags)
    return flags & (np.bincount(runs, flags)[runs] >= 5)


def _off_trend(result: Floats, inputs: Sequence[Floats], positive: bool, doubted: Flags) -> tuple[Floats, float]:
    """How far each result lies from a robust linear trend in the inputs, or their logarithms, and the scatter."""

    def term(values: Floats, positions: Ints | slice) -> Floats:
        own = values[positions]
        return np.log(own) if values.min() > 0 else np.cbrt(own) if positive else own

    sample = sample_of(len(result), 2000)
    design = np.column_stack([*(term(values, sample) for values in inputs), np.ones(len(sample))])
    sizes = np.maximum(np.abs(design).max(axis=0), 1e-300)

    def fitted(weights: Floats) -> tuple[float, Floats, Floats]:
        solution = np.linalg.lstsq(design / sizes * weights[:, None], result[sample] * weights)[0] / sizes
        misses = design @ solution - result[sample]
        return max(1.4826 * float(np.median(np.abs(misses))), 1e-9), misses, solution

    # A series in other units pulls the trend to itself, so the start may leave out any quarter of the rows.
    trusted, places = np.where(doubted[sample], 1e-3, 1.0), np.linspace(0, 1, len(sample))
    starts = (trusted * (np.abs(places - middle) > 1 / 8) for middle in np.linspace(1 / 8, 7 / 8, 13))
    whole, part = fitted(trusted), min(map(fitted, starts), key=lambda fit: fit[0])
    scatter, misses, solution = part if part[0] < 0.7 * whole[0] else whole
    for _ in range(5):
        scatter, misses, solution = fitted(trusted / (1 + (misses / (4 * scatter)) ** 2))
    trend = sum(slope * term(values, slice(None)) for slope, values in zip(solution, inputs, strict=False))
    return trend + solution[-1] - result, scatter
