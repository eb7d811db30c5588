"""Row filters: --where and --skip-rows."""

import operator
import re
from collections.abc import Sequence

import numpy as np

from eqsmith.data.options.table import ColumnOptions
from eqsmith.data.reading.cells import written_number
from eqsmith.data.reading.table import Table, rows_note
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import Floats, evaluate
from eqsmith.formulas.expression import names_in
from eqsmith.formulas.formula import with_features
from eqsmith.formulas.names import candidates, listed, parse_typed, tidy_label
from eqsmith.formulas.prediction import Flags
from eqsmith.formulas.quantities import Feature
from eqsmith.formulas.record import Note

_COMPARISONS = {
    **dict.fromkeys(("<=", "≤"), operator.le),
    **dict.fromkeys((">=", "≥"), operator.ge),
    **dict.fromkeys(("!=", "<>", "≠"), operator.ne),
    **dict.fromkeys(("==", "="), operator.eq),
    "<": operator.lt,
    ">": operator.gt,
}
_COMPARISON = re.compile(f"({'|'.join(_COMPARISONS)})")
_LONGEST = 1000
_MEMBERSHIP = re.compile(r"(.+?)\s+(not\s+)?in\s+(.+)", re.DOTALL)


def filter_rows(table: Table, options: ColumnOptions, features: tuple[Feature, ...]) -> tuple[Flags, list[Note]]:
    """The rows that pass, and a note for each filter that stops any."""
    kept, notes = np.ones(len(table), dtype=bool), []
    passes = {"--skip-rows": ~_listed_rows(table, options.skip_rows)}
    passes |= {f"The condition '{text}'": _meets(text, table, features) for text in options.where}
    for label, passed in passes.items():
        if (stopped := kept & ~passed).any():
            notes.append(rows_note("dropped_rows", f"{label} leaves out {{count}} ({{rows}}).", table.rows[stopped]))
        if not (kept := kept & passed).any():
            raise InputError(f"{label} leaves no row.")
    return kept, notes


def _listed_rows(table: Table, spans: Sequence[str]) -> Flags:
    skipped = np.zeros(len(table), dtype=bool)
    for span in spans:
        if not (match := re.fullmatch(r"([0-9]{1,9})(?:\s*-\s*([0-9]{1,9}))?", span)):
            raise InputError(f"--skip-rows takes row numbers such as 12,40-45, not '{span}'.")
        inside = (table.rows >= int(match[1])) & (table.rows <= int(match[2] or match[1]))
        if not inside.any():
            raise InputError(
                f"--skip-rows {span} names no test. The tests are in rows {table.rows[0]} to {table.rows[-1]}."
            )
        skipped |= inside
    return skipped


def _meets(text: str, table: Table, features: tuple[Feature, ...]) -> Flags:
    """A row that lacks a value meets no condition on numbers."""
    if len(text) > _LONGEST:
        raise InputError(f"A condition has {len(text):,} characters; the limit is {_LONGEST:,}.")
    for word, combine in (("or", np.logical_or), ("and", np.logical_and)):
        # The last "and" of "source = Kim and Park and d < 500" joins conditions; the first is part of a name.
        for joint in reversed(list(re.finditer(rf"\s+{word}\s+", text))):
            first, second = text[: joint.start()], text[joint.end() :]
            if all(_COMPARISON.search(side) or _MEMBERSHIP.fullmatch(side) for side in (first, second)):
                return np.asarray(combine(_meets(first, table, features), _meets(second, table, features)))
    parts = [part.strip() for part in _COMPARISON.split(text)]
    if len(parts) == 1:
        if not (match := _MEMBERSHIP.fullmatch(text.strip())):
            raise InputError(f"Cannot read the condition '{text}'. Write one such as 'a/d < 2.5' or 'shape in R, C'.")
        items = re.findall(r"""\s*("[^"]*"|'[^']*'|[^,]+)""", re.sub(r"^\((.*)\)$|^\[(.*)\]$", r"\1\2", match[3]))
        return _is_among(match[1], items, table, negated=bool(match[2]))
    compare, named = _COMPARISONS[parts[1]], candidates(parts[0], table.columns) if _is_plain(parts[0], table) else []
    if compare in (operator.eq, operator.ne) and len(named) == 1 and not named[0].is_numeric:
        return _is_among(parts[0], [text.partition(parts[1])[2]], table, negated=compare is operator.ne)
    sides = [_value(side, table, features) for side in parts[::2]]
    passed = np.ones(len(table), dtype=bool)
    for left, mark, right in zip(sides, parts[1::2], sides[1:], strict=False):
        # 0.3/0.1 is to equal 3.
        left = np.where(np.isclose(left, right, rtol=1e-12, atol=0), right, left)
        passed &= _COMPARISONS[mark](left, right) & ~np.isnan(left + right)
    return passed


def _is_plain(side: str, table: Table) -> bool:
    """Whether a side is a name or a header, and not a formula."""
    return not re.search(r"[-+*/^]", side) or any(column.header.strip() == side for column in table.columns)


def _value(side: str, table: Table, features: tuple[Feature, ...]) -> Floats:
    numbers = {column.name: column.numbers for column in table.columns}
    names = [*numbers, *(feature.name for feature in features)]
    if side not in names and not written_number(side) and _is_plain(side, table) and candidates(side, table.columns):
        side = table.column(side, "--where").name
    expression = parse_typed(side, names)
    for name in names_in(expression):
        if name in numbers:
            table.require_numbers(table.column(name))
    return evaluate(expression, with_features(numbers, features))


def _is_among(asked: str, items: Sequence[str], table: Table, negated: bool) -> Flags:
    column = table.column(asked, "--where")
    labels = column.labels()
    present = list(dict.fromkeys(labels.tolist()))
    wanted: list[str] = []
    for item in (tidy_label(item.strip().strip("'\"")) for item in items):
        same = [label for label in present if label.casefold() == item.casefold()]
        if column.is_numeric and (number := written_number(item)):
            same = labels[column.numbers == float(number.digits.replace(",", "."))][:1].tolist()
        if not same:
            raise InputError(f"No row has {column.name} = '{item}'. Its values are {listed([*filter(None, present)])}.")
        # Short codes such as c and C may be different kinds.
        wanted += [item] if item in same and len(item) < 3 else same
    if column.is_numeric:
        found = np.isin(column.numbers, column.numbers[np.isin(labels, wanted)])
    else:
        found = np.isin(labels, wanted)
    return ~found if negated else found
