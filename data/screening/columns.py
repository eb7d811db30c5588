"""Columns that would spoil a formula: labels, other results, predictions, and the target in disguise."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from eqsmith.data.reading.table import Column
from eqsmith.data.screening.exact import (
    Term,
    exact_columns,
    linear_law,
    rounding_of,
    sample_of,
    unexplained,
    with_products,
)
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.names import make_name, split_header
from eqsmith.formulas.units import PURE, conversion, is_known, same_dimension

_SERIAL = re.compile(
    r"(?:(?:test|specimen|spec|sample|beam|column|slab|entry|record|row|case|data|serial|s|sl|sr|lfd|exp|ref) ?)?"
    r"(?:id|no|nr|num|number|nummer|index|idx)|serial|row|case|test|specimen|sample|entry|s n|序号|编号|番号|번호"
)
_YEAR = re.compile(r"\b(?:year|yr|jahr|año|ano|anno|année|date)\b|年|연도|год")
_RESULT = re.compile(
    r"\b(?:deflections?|defl|displacements?|disp|drift|ductility|dissipat\w+|durchbiegung|verformung|flecha|rotation"
    r"|slip(?! (?:modulus|factor|coefficient|stiffness))|delta (?:u|max|peak|ult)|crack (?:width|angle|spacing)"
    r"|failure (?:mode|type)|mode of failure|at (?:\w+ )?(?:peak|failure|ultimate|collapse|max\w*))\b|挠度|位移|처짐"
)
_IMPOSED = re.compile(r"\b(?:initial|imperfections?|imposed|applied|pre|allowable|limit|rate)\b")
_STIFFNESS = re.compile(r"\b(?:initial|secant) stiffness\b")
_OTHER_LOAD = re.compile(
    r"\b(?:ultimate|peak|max|maximum|failure|cracking|crack|residual|collapse) (?:\w+ )?(?:load|moment|force)\b"
)
_CODE = re.compile(
    r"(?:\b|(?<=\b[vpnm]))(?:mc ?(?:20)?\d\d|aci|ec ?[2-9]|eurocode|en ?199\d|aisc|aisi|aashto|csa|jsce|aij"
    r"|nzs|ceb|csct|mcft|(?:bs|gb|is|din|sia|nbr) ?\d{3,5}|as ?\d{4}"
    r"|pred(?:icted|iction)?|calc(?:ulated)?|theo(?:r\w*)?|fe[am])(?![a-z])|预测|计算值"
)
_MAYBE_CODE = re.compile(
    r"(?:\b|(?<=\b[vpnm]))(?:cal|code|model|fib|fe|est(?:imated?)?|num(?:erical)?|sim|analytical|eq)(?![a-z])"
    r"|\b(?:ann|gep|xgb\w*|stm|proposed|et al|(?:19|20)\d\d)\b|^[vpnm] ?(?:n|r ?[dkm]?)\b"
)
# Symbols such as Pmax, M_test and Vcr. Pcr and Mcr are elastic buckling loads, which are fair inputs.
_MEASURED = re.compile(r"[VPMQ]_?(?:u|ult|max|peak|exp|test|crack)|V_?cr")
_MECHANICS = re.compile(r"axial|pre\w*|plastic|squash|yield|elastic|euler|critical|buckling|strength|stress")
_ERROR = re.compile(r"(?:(?:rel|abs|percent)\w* )?(?:error|deviation|difference|diff|residual|bias)")
_TEST_OVER_PREDICTED = re.compile(
    r"(?:test|exp)\w*\b.*(?:pred|cal|theo|model|code)|\b(?:model (?:error|factor)|professional factor)\b"
)
# Between the usual units of force, stress, length and moment.
_UNIT_FACTORS = np.array([1, 4.44822, 6.89476, 9.80665, 2.54, 3.048, 1.35582, 1.12985])


def _words(column: Column) -> str:
    text = f"{make_name(split_header(column.header[:200])[0])} {make_name(column.description)}"
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).replace("_", " ").lower().split())


def _given(column: Column, rows: np.ndarray) -> Floats:
    values = column.numbers[rows]
    return values[~np.isnan(values)]


def suspects(columns: Sequence[Column], target: Column | None, rows: np.ndarray) -> dict[str, str]:
    """The numeric columns to leave out of the default inputs, each with what it seems to be."""
    found = {column.name: reason for column in columns if (reason := _label(column, columns, target, rows))}
    rest = [column for column in columns if column.name not in found]
    by_name = {column.name: reason for column in rest if (reason := _other_result(column, target, rows))}
    if target is not None and len(rest) > 1:
        if by_name and _all_give_target(rest, target, rows):
            by_name = {}
        for column in rest:
            if reason := _restatement(column, target, rows) or _ratio(column, rest, by_name, target, rows):
                found[column.name] = reason
    # A table of load against deflection has nothing else to go by.
    return found if all(c.name in found or c.name in by_name for c in columns) else by_name | found


def _label(column: Column, columns: Sequence[Column], target: Column | None, rows: np.ndarray) -> str:
    values, words = _given(column, rows), _words(column)
    if column.unit not in ("", PURE, "year") or not len(values):
        return ""
    whole = not (values % 1).any()
    if _YEAR.search(words) and 1800 <= np.median(values) <= 2100:
        return "a year"
    if column.unit == "year" or not whole:
        return ""
    if (_SERIAL.fullmatch(words) and not re.fullmatch(r"N_?[or]|I_?d|S_?n", column.header)) or column.header == "No":
        return "a serial number"
    distinct = np.unique(values)
    if distinct[0] >= 1900 and distinct[-1] <= 2040 and len(distinct) >= 3 and (distinct % 5).any():
        reason = "a year"
    elif len(values) >= 10 and (
        np.mean(np.diff(values) == 1) >= 0.8 or distinct[-1] - distinct[0] + 1 == len(distinct) == len(values)
    ):
        reason = "a serial number"
    else:
        return ""
    return "" if column.header and target and _is_telling(column, columns, target, rows) else reason


def _complete(columns: Sequence[Column], rows: np.ndarray) -> dict[str, Floats]:
    """A sample of the columns that have no gap in it."""
    sample = rows[sample_of(len(rows))]
    return {c.name: values for c in columns if not np.isnan(values := c.numbers[sample]).any()}


def _is_telling(column: Column, columns: Sequence[Column], target: Column, rows: np.ndarray) -> bool:
    """Whether the target follows a column that merely looks like a label, as in a table with x = 1, 2, 3."""
    others = _complete([*columns, target], rows)
    if column.name not in others:
        return False
    own, y = others.pop(column.name), others.pop(target.name)
    return not others or unexplained(y, [own, *others.values()]) < 0.5 * unexplained(y, list(others.values()))


def _all_give_target(columns: Sequence[Column], target: Column, rows: np.ndarray) -> bool:
    values = _complete([*columns, target], rows)
    return len(exact_columns(values.pop(target.name), values)) == len(columns)


def _pair(column: Column, target: Column, rows: np.ndarray) -> tuple[Floats, Floats]:
    both = rows[~np.isnan(column.numbers[rows])]
    sample = both[sample_of(len(both))]
    return column.numbers[sample], target.numbers[sample]


def _ranks(values: Floats) -> Floats:
    return np.argsort(np.argsort(values)).astype(np.float64)


def _correlation(a: Floats, b: Floats) -> float:
    if len(a) < 5 or not (np.ptp(a) and np.ptp(b)):
        return 0.0
    a, b = (np.log(values) if values.min() > 0 else values / np.abs(values).max() for values in (a, b))
    return float(np.corrcoef(a, b)[0, 1])


def _other_result(column: Column, target: Column | None, rows: np.ndarray) -> str:
    words = _words(column)
    if (_RESULT.search(words) and not _IMPOSED.search(words)) or _STIFFNESS.search(words):
        return "another result of the test"
    is_code = _CODE.search(words) and not re.fullmatch(r"Ec_?\d", column.name)
    is_ratio = _TEST_OVER_PREDICTED.search(words) or (is_code and "/" in split_header(column.header)[0])
    if is_ratio or _ERROR.fullmatch(words):
        return "a ratio of test to prediction"
    if target is None:
        return "a prediction" if is_code else ""
    values, y = _pair(column, target, rows)
    correlation = _correlation(values, y)
    if _MEASURED.fullmatch(column.name) and correlation > 0.7:
        return "another result of the test"
    both_stated = is_known(column.unit) and is_known(target.unit)
    if not len(values) or (both_stated and not same_dimension(column.unit, target.unit)):
        return ""
    if _OTHER_LOAD.search(words) and not _IMPOSED.search(words) and (both_stated or correlation > 0.5):
        return "another result of the test"
    size = np.median(np.abs(values)) * (_factor(column, target) or 1) / (np.median(np.abs(y)) or 1)
    # A formula is often known by its author: a word over values that are much like the target's.
    is_named = both_stated and column.unit != PURE and re.search(r"[a-z]{5}", words) and not _MECHANICS.search(words)
    is_prediction = (
        (is_code and 0.1 < size < 10)
        or ((is_code or _MAYBE_CODE.search(words)) and correlation > 0.7)
        or (is_named and 0.4 < size < 2.5 and correlation > 0.9)
    )
    return "a prediction" if is_prediction else ""


def _factor(column: Column, target: Column) -> float | None:
    try:
        return conversion(column.unit, target.unit)[0] if column.unit and target.unit else None
    except InputError:
        return None


def mentions(column: Column, target: Column) -> bool:
    """Whether a header is written in terms of the target, as `ln(V)` and `V/bd` are."""
    name, words = re.escape(target.name), split_header(column.header)[0]
    own = re.escape(split_header(target.header)[0] or target.name)
    return bool(
        re.search(rf"(?<![\w'])(?:{own}|{name})\s*[/*^]|[/*]\s*\(?(?:{own}|{name})(?![\w'])", words)
        or re.fullmatch(
            rf"(?i:ln|log|log10|lg|sqrt|norm|normali[sz]ed)_?{name}|{name}_(?i:ln|log|norm\w*)", column.name
        )
    )


def _restatement(column: Column, target: Column, rows: np.ndarray) -> str:
    values, y = _pair(column, target, rows)
    if len(y) < 10 or abs(_correlation(_ranks(values), _ranks(y))) < 0.9:
        return ""
    law = linear_law(Term(values, False), [Term(y, True)]) if y.min() > 0 else None
    if law is not None and np.isclose(law[0], 1 / np.log([math.e, 10, 2]), rtol=0.01).any():
        return "the logarithm of the target"
    if (law := linear_law(Term(y, False), [Term(values, False)])) is None:
        return ""
    if (factor := _factor(column, target)) is not None:
        is_unit = bool(np.isclose(law[0], factor, rtol=0.01))
    else:
        powers = np.log10(abs(law[0]) * np.append(_UNIT_FACTORS, 1 / _UNIT_FACTORS))
        is_unit = not (column.unit and target.unit) and bool((np.abs(powers - np.round(powers)) < 0.001).any())
    return "the target in another unit" if is_unit or column.name.startswith(f"{target.name}_") else ""


def _ratio(
    column: Column, columns: Sequence[Column], named: Mapping[str, str], target: Column, rows: np.ndarray
) -> str:
    """A test/predicted ratio, known by its values: the target over another column."""
    rows = rows[column.numbers[rows] > 0]
    rows = rows[sample_of(len(rows), 200)]
    ratio, y = column.numbers[rows], target.numbers[rows]
    if column.unit not in ("", PURE) or len(rows) < 10 or not 0.4 < np.median(ratio) < 2.5 or y.min() <= 0:
        return ""
    rounding = rounding_of(ratio) / ratio + rounding_of(y) / y
    for other in columns:
        predicted = other.numbers[rows]
        if other is column or not (predicted > 0).all() or (len(columns) < 4 and other.name not in named):
            continue
        for power in (1, -1):
            misses = np.abs(np.log(y / predicted) - power * np.log(ratio))
            if (
                np.median(misses) < 0.02
                and np.mean(misses <= 1.2 * (rounding + rounding_of(predicted) / predicted)) > 0.9
            ):
                return f"the ratio of the target to {other.name}"
    return ""


def is_strength_index(column: Column, columns: Sequence[Column], target: Column, rows: np.ndarray) -> bool:
    """A ratio to a prediction that the table does not hold, such as P/(As*fy + Ac*fc).

    Dividing the target by it takes away nearly all the scatter of the tests.
    """
    if column.unit not in ("", PURE) or not len(own := _given(column, rows)) or not 0.5 < np.median(own) < 2:
        return False
    others = _complete([*columns, target], rows[column.numbers[rows] > 0])
    ratio, y = others.pop(column.name), others.pop(target.name)
    # Real tests repeat their nominal sizes. In a simulated table the column may be a true factor.
    repeating = sum(len(np.unique(values)) < len(y) / 2 for values in others.values())
    if len(np.unique(ratio)) < 15 or y.min() <= 0 or repeating < max(2, len(others) / 2):
        return False
    terms = with_products(list(others.values())) if len(y) > (len(others) + 2) ** 2 else list(others.values())
    left = min(unexplained(y * ratio**power, terms) for power in (-1, 1))
    return left < min(0.03**2, 0.3**2 * unexplained(y, terms))
