"""Rows of means, totals and the like, which are not tests."""

import re
from typing import Any

import numpy as np
import pandas as pd

from eqsmith.data.dataset import Ints
from eqsmith.data.reading.cells import Cells
from eqsmith.data.reading.table import Kind
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.prediction import Flags

_PLAIN = (
    r"mean|average|avg|(?:sub-?|grand )?totals?|sum|summe|gesamt|mittel(?:wert)?|moyenne|m[eé]dia|promedio|median"
    r"|min(?:imum|imo)?|max(?:imum|imo)?|st(?:an)?d(?:ard)?\.? ?(?:dev(?:iation)?)?|st\.? ?dev|variance|c\.?o\.?v"
    r"|coefficient of variation|standardabweichung"
    r"|среднее|итого|平均值?|均值|最[小大][值値]|标准差|合计|合計|변동계수|평균|합계|최[소대]값?"
)
# These are also the names of specimens, so they count only next to a plain word.
_SHORT = r"n|s\.?d|c\.?v|count|range|mode|skewness|kurtosis|σ|μ|q[13]|\d\d?%"
_WORD = rf"(?:(?:overall|series|group) )?(?:{_PLAIN})(?: values?| of .{{1,20}}| all)?[\s.:=]*(?:[(\[].{{0,12}}[)\]])?"
_IS_PLAIN = re.compile(_WORD, re.IGNORECASE).fullmatch
_IS_SHORT = re.compile(rf"(?:{_SHORT})[\s.:=]*(?:\(%\))?", re.IGNORECASE).fullmatch
_TAIL = 10
_LONGEST_BLOCK = 2000


def summary_words(cells: Cells, short: bool = False) -> Flags:
    """Which cells say "mean", "total" or the like."""
    found = np.zeros(len(cells.kinds), dtype=bool)
    positions = np.flatnonzero(cells.kinds == Kind.TEXT)
    codes, words = pd.factorize(cells.text[positions].astype(object))
    test = _IS_SHORT if short else _IS_PLAIN
    found[positions] = np.array([len(word) < 50 and bool(test(word.strip())) for word in words], dtype=bool)[codes]
    return found


def summary_rows(columns: list[Cells], numeric: Flags, tests: Ints) -> Flags:
    """Which of the rows at `tests` summarise the others."""
    measured = [cells for cells, wanted in zip(columns, numeric, strict=True) if wanted]
    kinds = np.array([cells.kinds[tests] for cells in columns])
    leading = (kinds != Kind.EMPTY).argmax(axis=0)
    words = np.array([summary_words(cells)[tests] for cells in columns])
    labelled = words.any(axis=0)
    ordinary = tests[~labelled]
    summary = np.zeros(len(tests), dtype=bool)
    for column in np.flatnonzero(words.any(axis=1)):
        labels = columns[column].text[tests].astype(object)
        # In a column of a few kinds, "Average" may be one of them.
        names_rows = len(pd.unique(labels)) > 6
        is_rare = pd.Series(labels[words[column]]).is_unique
        for place in np.flatnonzero(words[column])[-_LONGEST_BLOCK:]:
            before = ordinary[: np.searchsorted(ordinary, tests[place])][-_LONGEST_BLOCK:]
            is_label = leading[place] == column and (names_rows or (is_rare and len(tests) - place <= _TAIL))
            summary[place] |= len(before) >= 2 and bool(
                numeric[column]
                or is_label
                or _is_subtotal(_numbers(measured, before), _numbers(measured, tests[[place]])[0])
            )
    if summary.any():
        near: Any = labelled | np.any([summary_words(cells, short=True)[tests] for cells in columns], axis=0)
        near &= (kinds == Kind.TEXT).sum(axis=0) <= (kinds[:, summary] == Kind.TEXT).sum(axis=0).max()
        for _ in range(_TAIL):
            summary[1:] |= summary[:-1] & near[1:]
            summary[:-1] |= summary[1:] & labelled[:-1]
    rest = np.flatnonzero(~summary)
    wordless = ~(kinds[:, rest] == Kind.TEXT).any(axis=0)
    summary[rest[_unlabelled_start(measured, tests[rest], wordless) :]] = True
    return summary


def _numbers(columns: list[Cells], positions: Ints) -> Floats:
    return np.column_stack([cells.numbers[positions] for cells in columns])


def _agree(row: Floats, statistic: Floats) -> Flags:
    """To the precision that a summary is shown in."""
    decimals = np.array([len(f"{value:.12g}".partition(".")[2]) for value in row])
    return np.abs(row - statistic) <= np.minimum(0.51 * 10.0**-decimals, 0.01 * np.abs(row)) + 1e-9 * np.abs(row)


def _is_subtotal(above: Floats, row: Floats) -> bool:
    """Whether a row is the mean or the sum of some run of rows just above it."""
    given = ~np.isnan(row)
    totals = np.nancumsum(above[::-1, given], axis=0)[1:]
    counts = np.maximum(np.cumsum(~np.isnan(above[::-1, given]), axis=0)[1:], 1)
    return any(_agree(row[given], statistic).all(axis=1).any() for statistic in (totals, totals / counts))


def _unlabelled_start(columns: list[Cells], tests: Ints, wordless: Flags) -> int:
    """Where a closing run of bare statistics begins; the number of rows if there is none."""
    count = len(tests)
    first = max(5, count - _TAIL, int(np.flatnonzero(np.append(True, ~wordless))[-1]))
    if first >= count:
        return count
    heads = (cells.numbers[tests[:first]] for cells in columns)
    with np.errstate(all="ignore"):
        low, high, total, number = np.array(
            [(np.fmin.reduce(head), np.fmax.reduce(head), np.nansum(head), np.isfinite(head).sum()) for head in heads]
        ).T
        for start in range(first, count):
            tail = _numbers(columns, tests[start:])
            varied = high > low
            averages = [_matches(row, (total, total / number), varied) for row in tail]
            if any(averages) and (averages[0] or _matches(tail[0], (low, high), varied)):
                return start
            low, high = np.fmin(low, tail[0]), np.fmax(high, tail[0])
            total, number = total + np.nan_to_num(tail[0]), number + ~np.isnan(tail[0])
    return count


def _matches(row: Floats, statistics: tuple[Floats, ...], varied: Flags) -> bool:
    given = ~np.isnan(row) & varied
    enough = given.sum() >= 2 or (given.any() and np.isnan(row).mean() >= 0.5)
    return bool(enough) and any(_agree(row[given], statistic[given]).all() for statistic in statistics)
