"""Rows of means, totals and the like, which are not tests. They are known by their labels or by their values."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from eqsmith.data.dataset import Ints
from eqsmith.data.reading.cells import Cells
from eqsmith.data.reading.table import Kind
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.prediction import Flags

_WORDS = (
    r"mean|average|avg|(?:sub-?|grand )?totals?|sum|summe|gesamt|mittel(?:wert)?|moyenne|m[eé]dia|promedio|median"
    r"|min(?:imum|imo)?|max(?:imum|imo)?|st(?:an)?d(?:ard)?\.? ?(?:dev(?:iation)?)?|st\.? ?dev|variance|c\.?o\.?v"
    r"|coefficient of variation|standardabweichung"
    r"|среднее|итого|平均值?|均值|最[小大][值値]|标准差|合计|合計|변동계수|평균|합계|최[소대]값?"
)
_CAPTION = re.compile(
    rf"(?:(?:overall|series|group) )?(?:{_WORDS})(?: values?| of .{{1,20}}| all)?[\s.:=]*(?:[(\[].{{0,12}}[)\]])?",
    re.IGNORECASE,
)
_MENTION = re.compile(rf".*\b(?:{_WORDS})\b.*", re.IGNORECASE)
_SURNAME = re.compile("Min|Max|Sum")
# These are also the names of specimens, so they count only next to a summary.
_SHORT = re.compile(
    r"(?:n|s\.?d|c\.?v|count|range|mode|skewness|kurtosis|σ|μ|q[13]|\d\d?%)[\s.:=]*(?:\(%\))?", re.IGNORECASE
)
Statistics = tuple[Callable[[Floats], Any], ...]
_AVERAGES: Statistics = (np.mean, np.sum, len, np.std, partial(np.std, ddof=1))
_EXTREMES: Statistics = (np.min, np.max)
_TAIL = 10  # rows of a closing summary
_LEAST_TESTS = 5  # fewer rows agree with a statistic by chance
_LONGEST_BLOCK = 500
_MOST_BLOCKS = 5000


def summary_words(cells: Cells) -> Flags:
    """Which cells say "mean", "total" or the like."""
    return _matching(cells, _CAPTION, np.ones(len(cells.kinds), dtype=bool))


def _matching(cells: Cells, pattern: re.Pattern[str], among: Flags) -> Flags:
    found = np.zeros(len(among), dtype=bool)
    positions = np.flatnonzero((cells.kinds == Kind.TEXT) & among)
    codes, words = pd.factorize(cells.text[positions].astype(object))
    found[positions] = np.array([len(w) < 60 and bool(pattern.fullmatch(w.strip())) for w in words], dtype=bool)[codes]
    return found


def summary_rows(columns: list[Cells], numeric: Flags, body: Flags) -> Flags:
    """Which rows of the body summarise the others. `numeric` marks the columns that are well filled with numbers."""
    measured = [cells.numbers for cells, wanted in zip(columns, numeric, strict=True) if wanted]
    mentions = [_matching(cells, _MENTION, body) for cells in columns]
    captions = [_matching(cells, _CAPTION, flags) for cells, flags in zip(columns, mentions, strict=True)]
    captioned = np.any(captions, axis=0)
    # A word that most rows mention is a remark on the tests, such as "at max load".
    mentioning = np.any([captioned, *(flags for flags in mentions if flags.sum() < 0.7 * body.sum())], axis=0)
    texts = sum((cells.kinds == Kind.TEXT).astype(np.int16) for cells in columns)
    ordinary = body & ~mentioning
    summary = _captioned(columns, numeric, captions, body & ~captioned) | _subtotals(measured, mentioning, ordinary)
    # Among tests that all have a name, rows with none may be the means of their blocks.
    nameless = ordinary & (texts == 0)
    nameless &= nameless.sum() < 0.4 * body.sum()
    if nameless.any():
        bare = _subtotals(measured, nameless, ordinary & ~nameless)
        summary |= bare & (bare.sum() > nameless.sum() / 2)
    if summary.any():
        near = captioned | np.any([_matching(cells, _SHORT, body) for cells in columns], axis=0)
        near &= texts <= np.max(texts, where=summary, initial=0)
        for _ in range(_TAIL):
            summary[1:] |= summary[:-1] & near[1:]
            summary[:-1] |= summary[1:] & (near & captioned)[:-1]
    rest = np.flatnonzero(body & ~summary)
    summary[rest[_closing_statistics(measured, rest, nameless) :]] = True
    return summary


def _captioned(columns: list[Cells], numeric: Flags, captions_by_column: list[Flags], ordinary: Flags) -> Flags:
    """Rows that begin with a word such as "Mean", or have one among their numbers."""
    found = np.zeros(len(ordinary), dtype=bool)
    tests = np.flatnonzero(ordinary)
    if len(tests) < 2:
        return found
    positions, begun = np.arange(len(ordinary)), np.zeros(len(ordinary), dtype=bool)
    at_an_end = (positions > tests[-1]) | ((positions < tests[0]) & (len(tests) >= _LEAST_TESTS))
    for cells, is_numeric, captions in zip(columns, numeric, captions_by_column, strict=True):
        if captions.any():
            words = pd.Series(cells.text[captions].astype(object))
            if is_numeric:
                found |= captions
            elif words.nunique() > 1 or not _SURNAME.fullmatch(words[0].strip()):
                # In a column of a few kinds, "Average" may be one of them.
                names_rows = len(pd.unique(cells.text[ordinary].astype(object))) > 6
                found |= captions & ~begun & ((at_an_end & words.is_unique) | (names_rows & (positions > tests[1])))
        begun |= cells.kinds != Kind.EMPTY
    return found


def _subtotals(columns: list[Floats], suspects: Flags, ordinary: Flags) -> Flags:
    """The suspects that are the mean or the sum of some run of tests just above them."""
    found, tests = np.zeros(len(suspects), dtype=bool), np.flatnonzero(ordinary)
    for position in np.flatnonzero(suspects)[-_MOST_BLOCKS:]:
        above = tests[: np.searchsorted(tests, position)][: -_LONGEST_BLOCK - 1 : -1]
        agreeing = np.ones((2, len(above)), dtype=bool)
        agreeing[:, :1] = False
        given = [numbers for numbers in columns if not np.isnan(numbers[position])]
        for numbers in given:
            totals, counts = np.nancumsum(numbers[above]), np.cumsum(~np.isnan(numbers[above]))
            agreeing &= _agrees(numbers[position], np.array([totals, totals / np.maximum(counts, 1)]))
            if not agreeing.any():
                break
        found[position] = bool(given) and agreeing.any()
    return found


def _agrees(shown: float, exact: Any) -> Any:
    """To the precision that a summary is shown in."""
    decimals = len(f"{shown:.12g}".partition(".")[2])
    return np.abs(shown - exact) <= min(0.51 * 10.0**-decimals, 0.01 * abs(shown)) + 1e-9 * abs(shown)


def _closing_statistics(columns: list[Floats], rows: Ints, suspects: Flags) -> int:
    """Where a closing run of statistics begins, whatever its labels; the number of rows if there is none."""
    with np.errstate(all="ignore"):
        for start in range(max(_LEAST_TESTS, len(rows) - _TAIL), len(rows)):
            tests, row, following = rows[:start], rows[start], rows[start + 1 : start + 2]
            # A spreadsheet's mean may leave out some cells, so a suspect row need not agree in every column.
            if _is_statistic(columns, row, tests, _AVERAGES, slips=min(2, len(columns) // 4) * suspects[row]):
                return start
            # A real member may be the smallest or the largest, so an extreme needs a second statistic.
            if _is_statistic(columns, row, tests, _EXTREMES) and any(
                _is_statistic(columns, later, np.append(tests, row) if kinds is _EXTREMES else tests, kinds)
                for later in following
                for kinds in (_EXTREMES, _AVERAGES)
            ):
                return start
    return len(rows)


def _is_statistic(columns: list[Floats], row: int, tests: Ints, statistics: Statistics, slips: int = 0) -> bool:
    given = [numbers for numbers in columns if not np.isnan(numbers[row])]
    misses, twins, telling = dict.fromkeys(statistics, 0), tests, 0
    for numbers in reversed(given):
        values, own = numbers[tests], numbers[row]
        values = values[~np.isnan(values)]
        if len(values) and (low := values.min()) < (high := values.max()):
            misses = {function: count + (not _agrees(own, function(values))) for function, count in misses.items()}
            if not (misses := {function: count for function, count in misses.items() if count <= slips}):
                return False
            # The middle member of an even series has the mean of each input.
            telling += not np.isclose(own, (low + high) / 2, rtol=1e-9, atol=0)
        twins = twins[numbers[twins] == own]
    least = 3 if statistics is _EXTREMES else 1 if len(given) <= len(columns) / 2 else 2
    return telling - min(misses.values()) >= least and not len(twins)
