"""The columns that a study's formulas use, which must be inputs whatever else is."""

from collections.abc import Sequence

from eqsmith.data.reading.table import Column
from eqsmith.data.study import Study
from eqsmith.formulas.expression import names_in
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.names import names_typed
from eqsmith.formulas.prediction import match_inputs
from eqsmith.formulas.quantities import Feature
from eqsmith.formulas.storage import load


def mentioned_columns(
    columns: Sequence[Column], features: Sequence[Feature], study: Study, judging: Sequence[str | Formula]
) -> list[Column]:
    names = [column.name for column in columns]
    used = {name for feature in features for name in names_in(feature.expression)}
    compared = [_stored(entry.partition("=")[2] or entry) for entry in study.compare]
    for formula in (*judging, *compared, study.reference, *study.at_most, *study.at_least):
        if isinstance(formula, str):
            used.update(names_typed(formula, names))
        else:
            matched = match_inputs(formula, columns)
            used.update(matched[variable.name].name for variable in formula.used_inputs)
    return [column for column in columns if column.name in used]


def template_columns(columns: Sequence[Column], study: Study) -> list[Column]:
    """A name that is given a starting value or bounds is a constant, even if a column has it too."""
    names = [column.name for column in columns if column.name not in {*study.start, *study.bounds}]
    used = {name for text in (*study.template, *study.separable) for name in names_typed(text, names)}
    return [column for column in columns if column.name in used]


def _stored(text: str) -> str | Formula:
    """The formula that a text names, if it is a published one or a formula.json."""
    from eqsmith.formulas.published import FORMULAS

    return load(text.strip()) if text.strip().lower().endswith(".json") else FORMULAS.get(text.strip(), text)
