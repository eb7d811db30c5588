"""Which columns of a table are the inputs, and which rows are complete in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from eqsmith.data.reading.table import Column, Kind, Table, rows_note
from eqsmith.data.screening.columns import is_strength_index, mentions, suspects
from eqsmith.data.screening.exact import refuse_exact_law
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.names import listed
from eqsmith.formulas.prediction import Flags
from eqsmith.formulas.record import Note

MAX_CATEGORIES = 20
_MOST_COST = 0.2  # of the rows that one default input may cost
_LEAST_KEPT = 2 / 3  # of the rows that all of them together must leave
_STRAY_TEXT = 0.1  # up to this share of text in a column of numbers is a slip; more is its nature


@dataclass
class Selection:
    inputs: list[Column]
    reasons: dict[str, str] = field(default_factory=dict)  # why each other column is left out

    def leave_out(self, column: Column, reason: str) -> None:
        self.inputs.remove(column)
        self.reasons[column.name] = reason

    @property
    def notes(self) -> list[Note]:
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.reasons.items():
            by_reason.setdefault(reason, []).append(name)
        return [
            Note("left_out", f"Left out of the inputs as {reason}: {listed(names, most=100)}. --inputs overrides this.")
            for reason, names in by_reason.items()
        ]


def given(column: Column) -> Flags:
    return column.kinds == Kind.NUMBER


def screened(columns: Sequence[Column], target: Column | None, kept: Flags) -> Selection:
    """The columns that hold numbers and do not read as anything but inputs."""
    selection = Selection(list(columns))
    for column in columns:
        if not column.is_numeric:
            kinds = len(set(column.labels()[kept].tolist()) - {""}) if column.has_text.any() else 0
            few = 1 < kinds <= min(MAX_CATEGORIES, kept.sum() / 3)
            selection.leave_out(column, "text that could be categories" if few else "text" if kinds else "empty")
    found = suspects(selection.inputs, target, np.flatnonzero(kept))
    for column in [column for column in selection.inputs if column.name in found]:
        selection.leave_out(column, found[column.name])
    return selection


def default_inputs(
    table: Table, columns: Sequence[Column], named: Sequence[Column], target: Column, kept: Flags
) -> Selection:
    """Every column that passes screening and does not cost too many rows, to join the `named` inputs."""
    selection = screened(columns, target, kept)
    for column in list(selection.inputs):
        if np.count_nonzero(column.has_text & kept) > max(3, _STRAY_TEXT * np.count_nonzero(given(column) & kept)):
            selection.leave_out(column, "numbers mixed with text")
    complete = kept
    for column in sorted(selection.inputs, key=lambda column: -np.count_nonzero(given(column) & kept)):
        left = complete & (given(column) | column.has_text)
        is_only_input = len(selection.inputs) == 1 and not named
        if is_only_input or left.sum() >= max((1 - _MOST_COST) * complete.sum(), _LEAST_KEPT * kept.sum()):
            complete = left
        else:
            selection.leave_out(column, "too sparsely filled")
    for column in selection.inputs:
        table.require_numbers(column, kept)
    if complete.any():
        values = {column.name: column.numbers[complete] for column in (*named, *selection.inputs)}
        law = refuse_exact_law(target.name, target.numbers[complete], values, [column.name for column in named])
        inputs, rows = [*named, *selection.inputs], np.flatnonzero(complete)
        for column in [column for column in selection.inputs if column.name not in law]:
            if mentions(column, target) or is_strength_index(column, inputs, target, rows):
                selection.leave_out(column, "calculated from the target")
    return selection


def complete_rows(table: Table, needed: Sequence[tuple[Column, Flags]], kept: Flags) -> tuple[Flags, list[Note]]:
    """The rows with a value in each needed column, and the others listed under the first that they lack."""
    notes, before = [], kept.sum()
    for column, filled in needed:
        if (lacking := kept & ~filled).any():
            message = f"Left out because {column.name} has no value: {{count}} ({{rows}})."
            if lacking.sum() > before / 2:
                message += f" That is most of the table; a run without {column.name} would keep them."
            notes.append(rows_note("dropped_rows", message, table.rows[lacking]))
        kept = kept & filled
    return kept, notes


def check_categories(column: Column, categories: Sequence[str], table: Table, kept: Flags) -> None:
    if len(categories) > MAX_CATEGORIES:
        if column.count:
            table.require_numbers(column, kept)
        raise InputError(
            f"The input {column.name} holds {len(categories):,} different texts. "
            f"A text input gets a coefficient for each, so it may have at most {MAX_CATEGORIES}."
        )
