"""The output folder of a run: which files it holds, and where they go."""

import logging
import os
import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from eqsmith.data.scored import ScoredTests
from eqsmith.data.study import Study
from eqsmith.export.report import report_files
from eqsmith.export.staging import Content, is_among, marked_names, nearest_folder, own_files, publish
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.record import Record
from eqsmith.formulas.storage import record_json

TESTS_FILE = "tests.csv"
STUDY_FILE = "study.toml"

_log = logging.getLogger("eqsmith")


def check_destination(out: Path | None, force: bool) -> None:
    """Raise if the files could not go there. Call it before a search, so that no work is lost."""
    try:
        folder = Path(out or ".")
        existing = nearest_folder(folder)
        if not existing.is_dir():
            raise InputError(f"Cannot write into {folder}: {existing} is not a folder.")
        if not os.access(existing, os.W_OK | os.X_OK):
            raise InputError(f"Cannot write into {existing}: permission denied. Choose another folder with --out.")
        if out is not None and not force and folder.is_dir() and any(folder.iterdir()):
            raise InputError(f"The folder {folder} is not empty. Choose another, or add --force to write into it.")
    except OSError as error:
        raise InputError(f"Cannot write into {folder}: {error.strerror}.") from error


def write_files(
    record: Record,
    tests: ScoredTests | None,
    study: Study | None,
    out: Path | None,
    *,
    force: bool = False,
    no_data: bool = False,
    extra: Mapping[str, bytes] = {},
) -> Path:
    """Write every file or none, and return the folder. Without `out` it is a new one."""
    check_destination(out, force)
    files = _contents(record, None if no_data else tests) | dict(extra)
    # The files took a while, in which another run may have taken the folder.
    check_destination(out, force)
    folder = _new_folder(record) if out is None else Path(out)
    sources = [Path(table) for table in (study.table, study.test_table) if table] if study else []
    try:
        replaced = own_files(folder, sources)
        publish(_clear_of_tables(files, folder, replaced, sources), folder, replaced)
    except OSError as error:
        hint = " Is one of its files open in another program?" if isinstance(error, PermissionError) else ""
        raise InputError(f"Cannot write into {folder}: {error.strerror}. Nothing was changed.{hint}") from error
    return folder


def _contents(record: Record, tests: ScoredTests | None) -> dict[str, Content]:
    return {"formula.json": record_json(record).encode(), **report_files(record, tests)}


def _new_folder(record: Record) -> Path:
    stem = re.sub(r"[^\w-]+", "_", Path(record.provenance.table).stem or record.formula.target.name)[:80].strip("_-")
    names = (f"{stem or 'eqsmith'}-formula" + (f"-{n}" if n > 1 else "") for n in count(1))
    return Path(next(name for name in names if not os.path.lexists(name)))


def _clear_of_tables(
    files: dict[str, Content], folder: Path, replaced: set[str], sources: list[Path]
) -> dict[str, Content]:
    """A user's table keeps its name, so that the same command still reads it. Our file gives way."""

    def is_taken(name: str) -> bool:
        return name not in replaced and os.path.lexists(folder / name)

    placed = {}
    for name, content in files.items():
        path = folder / name
        if is_taken(name) and (name == TESTS_FILE or is_among(path, sources)):
            if isinstance(content, bytes) and path.is_file() and path.read_bytes() == content:
                continue
            name = next(free for free in marked_names(name, "eqsmith") if not is_taken(free))
            _log.warning("%s is your own table and stays as it is; eqsmith's file is %s.", path, name)
        placed[name] = content
    return placed
