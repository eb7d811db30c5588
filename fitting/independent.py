"""The table of --test-table, and what would keep its score from being an independent one."""

from dataclasses import replace

import numpy as np

from eqsmith.data.dataset import Dataset
from eqsmith.data.grouping import codes_of
from eqsmith.data.prepare import prepare_like
from eqsmith.data.reading import read_test_table
from eqsmith.data.reading.table import rows_note
from eqsmith.data.study import Study
from eqsmith.fitting.statistics import unpredicted
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.prediction import Flags, in_range
from eqsmith.formulas.record import Note

_LEAD = "In the test table: "
_DIGITS = 5  # a test that was copied to another table, in other units perhaps, keeps this many


def read_independent(dataset: Dataset, study: Study, formula: Formula | None = None) -> Dataset | None:
    """The test table, if there is one. For a known `formula`, it needs only the columns which that uses."""
    if not study.test_table:
        return None
    if formula is not None:
        needed = formula.needs(formula.expression)
        dataset = replace(
            dataset,
            inputs=tuple(variable for variable in dataset.inputs if variable.name in needed),
            features=tuple(feature for feature in dataset.features if feature.name in needed),
        )
    return prepare_like(read_test_table(study.test_table, study, study.test_sheet), dataset, study)


def independent_notes(independent: Dataset, dataset: Dataset, formula: Formula) -> list[Note]:
    inputs = {variable.name: independent.columns[variable.name] for variable in independent.inputs}
    doubts = {
        "The main table also holds {count} ({rows}), so the score is not independent.": _seen(independent, dataset),
        "The score includes {count} outside the main table's tested range ({rows}).": ~in_range(formula, inputs),
    }
    named = [rows_note("test_table", _LEAD + text, independent.rows[x]) for text, x in doubts.items() if x.any()]
    return [*independent.notes, *named, *unpredicted(independent, formula.evaluate(independent.columns), _LEAD)]


def _seen(independent: Dataset, dataset: Dataset) -> Flags:
    """Whether each independent test has the inputs and the result of one in the main table."""
    pairs = [(dataset.columns[x.name], independent.columns[x.name]) for x in independent.inputs]
    columns = [np.concatenate(pair) for pair in (*pairs, (dataset.y, independent.y))]
    codes = codes_of([_rounded(x) if x.dtype.kind == "f" else x for x in columns], len(columns[-1]))
    return np.isin(codes[len(dataset) :], codes[: len(dataset)])


def _rounded(values: Floats) -> Floats:
    mantissas, exponents = np.frexp(values)
    return np.ldexp(mantissas.round(_DIGITS), exponents)
