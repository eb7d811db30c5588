"""Values that look wrong: zeros that stand for "not measured", unit slips and outliers."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from eqsmith.data.dataset import Ints
from eqsmith.data.reading.table import rows_note, rows_text
from eqsmith.data.screening.exact import sample_of
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import Floats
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
        if gap >= max(np.log10(7), 2 * width) and len(few) <= (0.4 if gap > np.log10(30) else 0.1) * len(logs):
            edge = 10 ** (logs[cut] - gap / 2)
            apart = positive & ((values < edge) if are_low else (values > edge))
            times = float(f"{10 ** min(abs(np.median(few) - np.median(most)), 300):.1g}")
            size = f"about {times:,.0f} times {'smaller' if are_low else 'larger'}"
            message = f"{name} is {size} in {{rows}} than elsewhere, which may be a unit slip. The rows are kept."
            notes.append(rows_note("unit_slip", message, rows[apart]))
    return notes


def outlier_notes(target: str, y: Floats, inputs: Sequence[Floats], rows: Ints, named: Sequence[int]) -> list[Note]:
    """Tests far from a robust power law through the others. Rows in `named` are not named again."""
    positive = y.min() > 0
    if len(y) < 3 * len(inputs) + 10:
        return []
    sample = sample_of(len(y), 5000)
    logged = [values.min() > 0 for values in inputs]

    def term(index: int, positions: Ints | slice) -> Floats:
        values = inputs[index][positions]
        return np.log(values) if logged[index] else np.cbrt(values) if positive else values

    result = np.log(y) if positive else y / np.abs(y).max()
    design = np.column_stack([*(term(index, sample) for index in range(len(inputs))), np.ones(len(sample))])
    sizes = np.maximum(np.abs(design).max(axis=0), 1e-300)
    weights = np.where(np.isin(rows[sample], named), 1e-3, 1.0)
    trusted = weights.copy()
    for _ in range(6):
        solution = np.linalg.lstsq(design / sizes * weights[:, None], result[sample] * weights)[0] / sizes
        misses = np.abs(design @ solution - result[sample])
        scatter = max(1.4826 * float(np.median(misses)), 1e-9)
        weights = trusted / np.sqrt(1 + (misses / (2.4 * scatter)) ** 2)
    misses = np.abs(
        sum(solution[index] * term(index, slice(None)) for index in range(len(inputs))) + solution[-1] - result
    )
    far = (misses > max(5 * scatter, np.log(2) if positive else float(np.std(result)))) & ~np.isin(rows, named)
    slipped = far & (misses > np.log(30)) & positive
    notes = []
    if slipped.any():
        message = f"{target} is over 30 times off the trend of the other tests in {{rows}}, which may be a unit slip."
        notes.append(rows_note("unit_slip", f"{message} The rows are kept.", rows[slipped]))
    # Where many are far off, it is the power law that is wrong.
    if 0 < np.mean(far & ~slipped) <= max(0.03, 2 / len(y)):
        message = f"{target} is far from the trend of the other tests in {{rows}}. These outliers are kept."
        notes.append(rows_note("outlier", message, rows[far & ~slipped]))
    return notes
