"""The main job: a table of tests in, a checked formula out."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING, Any

from eqsmith.data.prepare import prepare
from eqsmith.data.reading import read_table
from eqsmith.data.study import make_study
from eqsmith.data.study_file import study_for
from eqsmith.progress import progress_bars
from eqsmith.result import Result, provenance_of

if TYPE_CHECKING:
    import pandas as pd


def fit(table: str | PathLike[str] | pd.DataFrame, *, progress: bool = False, **options: Any) -> Result:
    """Find, prove and validate a formula, as `eqsmith fit` does.

    `table` is a file of tests, a DataFrame, or a study.toml whose settings the options override.
    The options are those of the command, such as `target="V"` or `max_size=20`.
    """
    study = study_for(table, **options) if isinstance(table, str | PathLike) else make_study(**options)
    dataset = prepare(read_table(study.table if isinstance(table, str | PathLike) else table, study), study)
    # Only now, so that a bad table is refused before the engine loads.
    from eqsmith.export.folder import preload
    from eqsmith.fitting.independent import read_independent
    from eqsmith.fitting.run import run

    independent = read_independent(dataset, study)
    with progress_bars(progress) as report:
        record, tests = run(dataset, study, provenance_of(dataset, study), independent, report, preload)
    return Result(record, tests, study)
