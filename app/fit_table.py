"""The main job: a table of tests in, a checked formula out."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eqsmith.data.prepare import prepare, prepare_like
from eqsmith.data.reading import read_table
from eqsmith.data.study import Study, make_study
from eqsmith.progress import progress_bars
from eqsmith.result import Result, provenance_of

if TYPE_CHECKING:
    import pandas as pd


def fit(table: str | PathLike[str] | pd.DataFrame, *, progress: bool = False, **options: Any) -> Result:
    """Find, prove and validate a formula, as `eqsmith fit` does.

    `table` is a file of tests, a DataFrame, or a study.toml whose settings the options override.
    The options are those of the command, such as `target="V"` or `max_size=20`.
    """
    if not isinstance(table, str | PathLike):
        return fit_study(make_study(**options), table, progress)
    if Path(table).suffix.lower() != ".toml":
        return fit_study(make_study(table=str(table), **options), progress=progress)
    from eqsmith.data.study_file import read_study

    given = {name: value for name, value in options.items() if value is not None}
    return fit_study(make_study(**{**vars(read_study(Path(table))), **given}), progress=progress)


def fit_study(study: Study, frame: pd.DataFrame | None = None, progress: bool = False) -> Result:
    dataset = prepare(read_table(study.table if frame is None else frame, study), study)
    independent = prepare_like(read_table(study.test_table, study), dataset, study) if study.test_table else None
    # Only now, so that a bad table is refused before the engine loads.
    from eqsmith.fitting.run import run

    with progress_bars(progress) as report:
        record, tests = run(dataset, study, provenance_of(dataset, study), independent, report)
    return Result(record, tests, study)
