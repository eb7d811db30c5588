"""Formulas that a user brings: typed, published or stored, scored on the same rows as ours."""

from pathlib import Path

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.data.reading.table import rows_note
from eqsmith.data.study import Study
from eqsmith.data.typed import adopt, typed_formula, units_note
from eqsmith.fitting.statistics import score_on, unpredicted
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.prediction import in_own_unit, in_range, match_inputs
from eqsmith.formulas.record import Comparison, Note


def is_stored(text: str) -> bool:
    return Path(text.strip()).suffix.lower() == ".json"


def resolved(text: str) -> str | Formula:
    """The formula of a file or of a published name. Any other text is a typed formula, and stays text."""
    from eqsmith.formulas.published import FORMULAS
    from eqsmith.formulas.storage import load

    return load(text.strip()) if is_stored(text) else FORMULAS.get(text.strip(), text)


def for_table(given: str | Formula, dataset: Dataset) -> Formula:
    """The formula in the names, units and tested ranges of a table."""
    return typed_formula(given, dataset) if isinstance(given, str) else adopt(given, dataset)


def named_formulas(study: Study) -> dict[str, str | Formula]:
    """What --compare asks for, by name."""
    named: dict[str, str | Formula] = {}
    for entry in study.compare:
        name, equals, text = (part.strip() for part in entry.partition("="))
        if not name or (equals and not text):
            raise InputError(f"--compare takes NAME=FORMULA or the name of a published formula, not '{entry}'.")
        if name in named:
            raise InputError(f"--compare has two formulas called '{name}'. Give each its own name.")
        named[name] = resolved(text or name)
    return named


def scope_notes(label: str, given: str | Formula, dataset: Dataset) -> list[Note]:
    """The tests that lie outside the range which a stored or published formula came with."""
    if isinstance(given, str):
        return []
    matched = match_inputs(given, dataset.inputs)
    columns = {
        variable.name: in_own_unit(dataset.columns[column.name], column, variable)
        for variable in given.inputs
        if (column := matched.get(variable.name)) and not (variable.categories or column.categories)
    }
    outside = ~np.broadcast_to(in_range(given, columns), len(dataset))
    message = f"{label} is scored outside its own range in {{count}} ({{rows}})."
    return [rows_note("outside_scope", message, dataset.rows[outside])] if outside.any() else []


def comparison_notes(dataset: Dataset, study: Study) -> list[Note]:
    """What would make a comparison unfair: units taken as they stand, and tests that it was not meant for."""
    notes = []
    for name, given in named_formulas(study).items():
        formula = for_table(given, dataset)
        notes += units_note("The comparison", name, formula) if isinstance(given, str) else []
        notes += scope_notes(f"The comparison '{name}'", given, dataset)
        notes += unpredicted(dataset, formula.evaluate(dataset.columns), f"For the comparison '{name}': ")
    return notes


def compare(dataset: Dataset, study: Study) -> tuple[Comparison, ...]:
    formulas = {name: for_table(given, dataset) for name, given in named_formulas(study).items()}
    return tuple(Comparison(name, formula, score_on(formula, dataset)) for name, formula in formulas.items())
