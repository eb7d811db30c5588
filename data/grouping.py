"""Which rows belong together: the study column, repeated rows, and the groups that folds keep whole."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eqsmith.data.dataset import Ints
from eqsmith.data.reading.table import Column, Table, rows_note, shortened
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.names import listed
from eqsmith.formulas.prediction import Flags
from eqsmith.formulas.record import Note

MIN_GROUPS = 5  # one for each fold
UNNAMED = "(no study named)"

# In order of preference.
_STUDY_WORDS = (
    "sources?|quellen?|fuente|fonte|источник|来源|数据来源|出典|출처",
    "study|studies|studie|estudio|[eé]tude",
    "references?|refs?|referenz|refer[eê]ncias?|r[eé]f[eé]rences?|citation|literature?|papers?|publication|"
    "文献|参考文献|文献来源|참고문헌",
    "authors?|researchers?|investigat(?:or|ion)s?|forscher|autor(?:en|es|e|i)?|auteurs?|автор|作者|研究者|著者|저자|연구자",
    "laboratory|lab|program(?:me)?|campaign",
    "series",
)
_QUALIFIER = "(?:data|test|first|original|research|experimental|and|of|name|names|no|nr|id|number|code|year|s)"
_DITTO = {'"', "''", "〃", "”", "„", "ditto", "do.", "idem", "ibid", "ibid.", "same", "同上"}
_REST_OF_NAME = re.compile(r"\(?(?:19|20)\d\d[a-z]?\)?|\[\d+\]|(?:et al|and |& ).*")
_CLOSE = 0.005  # two entries of one test differ by no more than their rounding
_NEIGHBOURS = 25


@dataclass(frozen=True)
class Grouping:
    groups: Ints
    by_study: bool
    notes: list[Note]


def study_column(table: Table, asked: str = "", taken: Sequence[Column] = ()) -> Column | None:
    """The column that --group names, or else the one whose name says that it is the study."""
    if asked:
        return table.column(asked, "--group")
    any_word = "|".join(_STUDY_WORDS)
    unnamed: dict[Column, float] = {}
    for words in _STUDY_WORDS:
        pattern = re.compile(rf"(?:{_QUALIFIER}_?)*(?:{words})(?:_?(?:{_QUALIFIER}|{any_word}))*", re.IGNORECASE)
        for column in table.columns:
            if column not in taken and pattern.fullmatch(column.name):
                unnamed[column] = _share_unnamed(column)
                if unnamed[column] < 0.02:
                    return column
    return min((column for column in unnamed if unnamed[column] < 0.5), key=unnamed.__getitem__, default=None)


def _share_unnamed(column: Column) -> float:
    """The share of rows for which a column names no study."""
    if column.is_numeric and (column.unit not in ("", "-") or np.nansum(column.numbers % 1) > 0):
        return 1.0
    labels = study_labels(column)
    # A label for each row is the specimen's own reference, not its study's.
    return 1.0 if len(set(labels.tolist())) > max(0.9 * len(labels), 1) else float(np.mean(labels == UNNAMED))


def studies_of(table: Table, source: Column | None, kept: Flags) -> tuple[NDArray[Any] | None, list[Note]]:
    """The study of each kept row, from its column or else from the headings that divide the table."""
    if source is None and table.blocks is None:
        return None, []
    labels = study_labels(source) if source else np.where(table.blocks == "", UNNAMED, table.blocks)  # type: ignore[arg-type]
    notes = [] if source else [Note("studies", "The headings between blocks of rows are taken to name the studies.")]
    if (unnamed := kept & (labels == UNNAMED)).any():
        notes.append(rows_note("studies", "No study is named for {rows}; they count as one.", table.rows[unnamed]))
    return labels[kept], notes


def study_labels(column: Column) -> NDArray[Any]:
    """Each row's study. A name given once for a block applies down to the next."""
    labels = column.labels()
    blank = labels == ""
    ditto = pd.Series(labels).isin(_DITTO).to_numpy()
    repeats = np.count_nonzero((labels[1:] == labels[:-1]) & ~blank[1:] & ~ditto[1:])
    # Where names are written on every row, a blank is a study that is not known.
    inherits = ditto.copy()
    if repeats < np.count_nonzero(blank):
        # A name may run on into the row below, as "Kani" over "(1967)" does.
        runs_on = np.array([bool(label and _REST_OF_NAME.fullmatch(label)) for label in labels.tolist()])
        runs_on &= np.append(False, ~(blank | runs_on)[:-1])
        labels[np.roll(runs_on, -1)] += " " + labels[runs_on]
        inherits |= blank | runs_on
    labels = labels[np.maximum.accumulate(np.where(inherits, 0, np.arange(len(labels))))]
    return one_spelling(np.where(labels == "", UNNAMED, labels))


def one_spelling(labels: NDArray[Any], shortest: int = 1) -> NDArray[Any]:
    """Labels that differ only in case, spacing or stops, all spelt the commonest way. Short codes keep their case."""
    spellings: dict[str, str] = {}
    chosen = {}
    for label, _ in Counter(labels.tolist()).most_common():
        key = re.sub(r"[\s,]|\.(?!\d)", "", label.casefold()) if len(label) >= shortest else label
        chosen[label] = spellings.setdefault(key, label)
    return np.array([chosen[label] for label in labels.tolist()], dtype=object)


def codes_of(columns: Sequence[NDArray[Any]], count: int) -> Ints:
    """One code for each distinct row of the columns, in order of first appearance."""
    codes = np.zeros(count, dtype=np.int64)
    for column in columns:
        own, values = pd.factorize(column, use_na_sentinel=False)
        codes, distinct = pd.factorize(codes * len(values) + own)
        if len(distinct) == count:
            break
    return codes.astype(np.int64)


def group_rows(inputs: Sequence[NDArray[Any]], y: Floats, studies: NDArray[Any] | None, rows: Ints) -> Grouping:
    """Studies if there are enough, else rows with identical inputs. Repeats never straddle two groups."""
    same_inputs = codes_of(inputs, len(y))
    same_test = codes_of([same_inputs, y], len(y))
    original = np.unique(same_test, return_index=True)[1][same_test]
    copies = np.flatnonzero(original != np.arange(len(y)))
    notes = []
    if len(copies):
        message = "The inputs and result of an earlier row are repeated in {count} ({rows}). Repeats stay in one fold."
        notes.append(rows_note("repeated_rows", message, rows[copies]))
    exact = np.column_stack([original[copies], copies])
    close = _close_pairs(inputs, y)
    close = close[same_test[close[:, 0]] != same_test[close[:, 1]]]
    if studies is not None:
        codes = codes_of([studies], len(y))
        twice = _series_entered_twice(np.vstack([exact, close]), codes, studies, rows, notes)
        groups = _joined(codes, np.vstack([exact, twice]))
        if groups.max() + 1 >= MIN_GROUPS:
            return Grouping(groups, True, notes)
        found = f"Validation by study needs {MIN_GROUPS} separate studies and the table has {groups.max() + 1}"
    else:
        found = "No column names the study (--group can name one)"
    notes.append(Note("studies", f"{found}, so errors and intervals hold for the same laboratories only."))
    return Grouping(_joined(same_inputs, _in_runs(close, rows, notes)), False, notes)


def _close_pairs(inputs: Sequence[NDArray[Any]], y: Floats) -> Ints:
    """Pairs of rows that agree but for rounding. They lie near each other once sorted by the target."""
    order = np.argsort(y, kind="stable")
    pairs = [np.empty((0, 2), dtype=np.int64)]
    # With one or two inputs, different tests agree by chance.
    for step in range(1, _NEIGHBOURS + 1 if len(inputs) > 2 and len(y) <= 100_000 else 0):
        first, second = order[:-step], order[step:]
        for column in (y, *inputs):
            a, b = column[first], column[second]
            agree = np.abs(a - b) <= _CLOSE * np.abs(a) if column.dtype.kind == "f" else a == b
            first, second = first[agree], second[agree]
        pairs.append(np.sort(np.column_stack([first, second]), axis=1))
    return np.vstack(pairs)


def _series_entered_twice(pairs: Ints, codes: Ints, studies: NDArray[Any], rows: Ints, notes: list[Note]) -> Ints:
    """The pairs that show three or more tests of one study standing again under another."""
    pairs = pairs[codes[pairs[:, 0]] != codes[pairs[:, 1]]]
    link = codes_of(list(np.sort(codes[pairs], axis=1).T), len(pairs))
    repeated = np.flatnonzero(np.bincount(link) >= 3)
    twice = pairs[np.isin(link, repeated)]
    if len(twice):
        examples = pairs[np.unique(link, return_index=True)[1][repeated]]
        names = listed([" = ".join(f"'{shortened(label)}'" for label in studies[pair]) for pair in examples], most=5)
        message = f"Tests are entered under two studies in {{rows}}, so those studies stay in one fold: {names}."
        notes.append(rows_note("repeated_series", message, rows[np.unique(twice[:, 1])]))
    return twice


def _in_runs(pairs: Ints, rows: Ints, notes: list[Note]) -> Ints:
    """The pairs that show a stretch of rows entered again further down, with other rounding."""
    distance = pairs[:, 1] - pairs[:, 0]
    pairs = pairs[(np.bincount(distance)[distance] >= 5) & (distance >= 5)]
    if len(pairs):
        message = "A series seems to be entered again with other rounding in {rows}. Repeats stay in one fold."
        notes.append(rows_note("repeated_series", message, rows[np.unique(pairs[:, 1])]))
    return pairs


def _joined(codes: Ints, pairs: Ints) -> Ints:
    """The codes, made equal wherever a pair of rows links two of them."""
    links = codes[pairs]
    parent = np.arange(codes.max() + 1)
    while len(links := links[parent[links[:, 0]] != parent[links[:, 1]]]):
        roots = parent[links]
        np.minimum.at(parent, roots.max(axis=1), roots.min(axis=1))
        while (parent != parent[parent]).any():
            parent = parent[parent]
    return codes_of([parent[codes]], len(codes))
