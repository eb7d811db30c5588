"""`tests.csv`: the scored tests, written and read back.

Columns go by position up to the target, so that a user's column may have any header.
"""

import csv
import math
from codecs import BOM_UTF8
from functools import lru_cache
from io import StringIO
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

from eqsmith.data.reading.cells import guarded
from eqsmith.data.scored import ScoredTests
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.evidence import Statistics
from eqsmith.formulas.names import split_header
from eqsmith.formulas.quantities import Variable
from eqsmith.formulas.record import Record

# With the mark, Excel reads the file as UTF-8.
_ENCODING = "utf-8-sig"
_ROW, _STUDY, _FOLD = "source_row", "study", "fold"
_HELD_OUT, _TEACHER, _SHAP = "held_out_size_", "teacher_", "shap_"
_NEW_LINE = b"\r\n"
_CELLS_AT_A_TIME = 200_000
# A file that a spreadsheet saved again has lost a few digits.
_TOLERANCE = 1e-7


def write_tests(path: Path, record: Record, tests: ScoredTests) -> None:
    columns = _columns(record, tests)
    step = max(1, _CELLS_AT_A_TIME // len(columns))
    with path.open("wb") as file:
        file.write(BOM_UTF8 + b",".join(_field(header) for header, _ in columns) + _NEW_LINE)
        for start in range(0, len(tests.y), step):
            runs = groupby((values[start : start + step] for _, values in columns), lambda values: values.dtype.kind)
            parts = [part for kind, run in runs for part in _cells(kind, list(run))]
            file.write(_NEW_LINE.join(map(b",".join, zip(*parts, strict=True))) + _NEW_LINE)


def read_tests(path: Path, record: Record) -> ScoredTests:
    """Raises InputError unless the file holds the very tests that the record's statistics came from."""
    try:
        tests = _read(path, record)
        _check(record, tests)
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(f"{path} does not hold the tests of this formula: {str(error).strip()}.") from error
    return tests


def _columns(record: Record, tests: ScoredTests) -> list[tuple[str, NDArray[Any]]]:
    formula, validation = record.formula, record.validation
    unit = f" [{formula.target.unit}]" * bool(formula.target.unit)
    fitted = record.shown.origin.was_fitted
    caveat = "" if validation and validation.by_study else " (same laboratories only)"
    columns = [
        (_ROW, tests.rows),
        (_STUDY, tests.studies),
        *((_header(variable), tests.columns[variable.name]) for variable in formula.inputs),
        (_header(formula.target), tests.y),
        (f"predicted{'_in_sample' * fitted}{unit}", np.broadcast_to(formula.evaluate(tests.columns), len(tests.y))),
        (_FOLD, tests.folds),
        (f"held_out{caveat}{unit}", tests.held_out.get(record.size)),
        ("data", np.broadcast_to("simulated", len(tests.y)) if record.provenance.simulated else None),
        *((f"{_HELD_OUT}{size}", values) for size, values in tests.held_out.items()),
        *((_TEACHER + name, values) for name, values in tests.teachers.items()),
        *((_SHAP + name, values) for name, values in tests.shap.items()),
    ]
    return [(header, values) for header, values in columns if values is not None]


def _header(variable: Variable) -> str:
    """The user's header, with the unit that the numbers are in."""
    header = " ".join((variable.header or variable.name).split())
    words, unit = split_header(header)
    return header if unit == variable.unit or not variable.unit else f"{words or variable.name} [{variable.unit}]"


def _cells(kind: str, columns: list[NDArray[Any]]) -> list[list[bytes]]:
    """Adjoining columns of one kind as lists with an entry for each row."""
    if kind not in "fiu":
        return [list(map(_field, map(str, values.tolist()))) for values in columns]
    # A row of JSON is a row of CSV, with the shortest exact digits, and is written many times faster.
    rows = to_json(np.column_stack(columns).tolist())[2:-2]
    return [rows.replace(b"NaN", b"").split(b"],[")]


@lru_cache(maxsize=4096)
def _field(text: str) -> bytes:
    line = StringIO()
    csv.writer(line).writerow([guarded(text)])
    return line.getvalue().encode().removesuffix(_NEW_LINE)


def _read(path: Path, record: Record) -> ScoredTests:
    import pandas as pd

    formula = record.formula
    with path.open(encoding=_ENCODING, newline="") as file:
        headers = [header.removeprefix("'") for header in next(csv.reader(file), [])]
    own = [_header(variable) for variable in (*formula.inputs, formula.target)]
    lead = next((lead for lead in ([_ROW, _STUDY], [_ROW]) if headers[: len(lead + own)] == lead + own), None)
    if lead is None:
        raise ValueError("it has other columns")
    texts = [n for n, variable in enumerate(formula.inputs, len(lead)) if variable.categories] + [1] * (_STUDY in lead)
    frame = pd.read_csv(
        path,
        encoding=_ENCODING,
        header=0,
        names=range(len(headers)),
        dtype=dict.fromkeys(texts, object),
        keep_default_na=False,
        na_values={n: [""] for n in range(len(headers)) if n not in texts},
        low_memory=False,
    )

    def column(position: int, kind: type = float) -> NDArray[Any]:
        if position in texts:
            return np.array([str(text).removeprefix("'") for text in frame[position]], dtype=object)
        return frame[position].astype(kind).to_numpy()

    rest = {header: n for n, header in enumerate(headers) if n >= len(lead + own)}

    def named(prefix: str) -> dict[str, Floats]:
        return {header.removeprefix(prefix): column(n) for header, n in rest.items() if header.startswith(prefix)}

    return ScoredTests(
        columns={variable.name: column(n) for n, variable in enumerate(formula.inputs, len(lead))},
        y=column(len(lead + own) - 1),
        rows=column(0, np.int64),
        studies=column(1) if _STUDY in lead else None,
        folds=column(rest[_FOLD], np.int64) if _FOLD in rest else None,
        held_out={int(size): values for size, values in named(_HELD_OUT).items()},
        teachers=named(_TEACHER),
        shap=named(_SHAP),
    )


def _check(record: Record, tests: ScoredTests) -> None:
    def agrees(score: Statistics | None, predicted: Floats | None) -> bool:
        if score is None or score.mae is None:
            return True
        if predicted is None or score.n != len(tests.y):
            return False
        error = float(np.abs(tests.y - np.nan_to_num(predicted)).mean())
        return math.isclose(error, score.mae, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE * np.abs(tests.y).mean())

    if not len(tests.y) or record.shown.in_sample is None:
        raise ValueError("no tests were scored")
    for entry in record.front:
        if not agrees(entry.in_sample, entry.formula.evaluate(tests.columns)):
            raise ValueError("its rows give other statistics")
        if not agrees(entry.held_out, tests.held_out.get(entry.formula.size)):
            raise ValueError("its held-out predictions give other statistics")
