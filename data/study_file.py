"""`study.toml`: every option of a run, in a file."""

import os
import tomllib
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import tomli_w

from eqsmith.data.study import Study, make_study
from eqsmith.formulas.errors import InputError

_MAX_BYTES = 1_000_000
_HEADING = "# Repeat this run with: eqsmith fit study.toml\n"


def read_study(path: str | os.PathLike[str]) -> Study:
    """The study of a file. Its paths are taken from the file's own folder."""
    file = Path(path)
    try:
        if file.stat().st_size > _MAX_BYTES:
            raise ValueError("it is larger than 1 MB")
        study = make_study(**tomllib.loads(file.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise InputError(f"Cannot open {file}: {error.strerror}.") from error
    except InputError as error:
        raise InputError(f"In {file}: {error}") from error
    except (ValueError, RecursionError) as error:
        hint = (
            " Write a Windows path with / or between single quotes."
            if "\\" in repr(error) or "hex" in str(error)
            else ""
        )
        raise InputError(f"Cannot read {file} as UTF-8 TOML: {error}.{hint}") from error
    if not study.table:
        raise InputError(f'{file} names no table. Add a line such as: table = "tests.csv"')
    return _with_paths(study, lambda text: str(file.parent / text))


def study_for(table: str | os.PathLike[str], /, **options: Any) -> Study:
    """The study of a table, or that of a study.toml with the options that are given overriding the file's."""
    if Path(table).suffix.lower() != ".toml":
        return make_study(**{**options, "table": str(table)})
    given = {name: value for name, value in options.items() if value is not None}
    return make_study(**{**vars(read_study(table)), **given})


def study_toml(study: Study, folder: Path) -> str:
    """The file for a study, with its paths given from `folder`. Options at their defaults are left out."""
    study, default = _with_paths(study, lambda text: _from(folder, text)), Study()
    names = dict.fromkeys(["table", "target", *(field.name for field in fields(Study))])
    # The workers of one machine are no part of the study.
    chosen = [name for name in names if name not in ("jobs", "scheduler") and getattr(study, name) is not None]
    settings = {name: getattr(study, name) for name in chosen if getattr(study, name) != getattr(default, name)}
    return _HEADING + tomli_w.dumps({**settings, "seed": study.seed})


def _with_paths(study: Study, change: Callable[[str], str]) -> Study:
    def compared(entry: str) -> str:
        name, equals, formula = entry.partition("=") if "=" in entry else ("", "", entry)
        return name + equals + change(formula.strip()) if formula.strip().lower().endswith(".json") else entry

    return replace(
        study,
        table=study.table and change(study.table),
        test_table=study.test_table and change(study.test_table),
        compare=tuple(map(compared, study.compare)),
    )


def _from(folder: Path, text: str) -> str:
    path = Path(text).resolve()
    if path.anchor != folder.resolve().anchor:  # another drive
        return path.as_posix()
    return Path(os.path.relpath(path, folder.resolve())).as_posix()
