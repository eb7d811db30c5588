"""Formulas that a user brings: typed, published or stored, scored on the same rows as ours."""

from pathlib import Path

from eqsmith.data.dataset import Dataset
from eqsmith.data.prepare import adopt, typed_formula
from eqsmith.data.study import Study
from eqsmith.fitting.assessment import score_on
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.record import Comparison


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


def compare(dataset: Dataset, study: Study) -> tuple[Comparison, ...]:
    formulas = {name: for_table(given, dataset) for name, given in named_formulas(study).items()}
    return tuple(Comparison(name, formula, score_on(formula, dataset)) for name, formula in formulas.items())
