"""The output folder of a run: which files it holds, and where they go."""

import logging
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from eqsmith.data.scored import ScoredTests
from eqsmith.data.scored_file import write_tests
from eqsmith.data.study import Study
from eqsmith.data.study_file import study_toml
from eqsmith.export.staging import MANIFEST, Content, is_among, marked_names, nearest_folder, own_files, publish
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.record import Record
from eqsmith.formulas.storage import record_json

RECORD_FILE = "formula.json"
TESTS_FILE = "tests.csv"
STUDY_FILE = "study.toml"
_GAVE_WAY = "eqsmith"  # tests.eqsmith.csv, where tests.csv is the user's
# An example's folder also holds other runs and their tables, which a run written into it leaves alone.
_OF_ONE_RUN = r"(formula|report|tests|study)\.[^/]*|figures/.*"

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
    stem = re.sub(r"[^\w-]+", "_", Path(record.provenance.table).stem or record.formula.target.name)[:80].strip("_-")
    folder = _destination(out, force, f"{stem or 'eqsmith'}-formula")
    if study:
        files[STUDY_FILE] = study_toml(study, folder).encode()
    sources = [Path(table) for table in (study.table, study.test_table) if table] if study else []
    _deliver(files, folder, sources, _OF_ONE_RUN)
    return folder


@cache
def preload() -> None:
    """Do now what writing needs whatever the formula. A run calls this while its searches go on."""
    for module in ("document", "python", "workbook", "figures"):
        import_module(f"eqsmith.export.{module}")
    from eqsmith.export.report.page import load_templates
    from eqsmith.export.workbook.picture import load_fonts

    load_templates()
    load_fonts()


def saved_as(folder: Path, name: str) -> list[Path]:
    """The files in which a run may have saved `name`, the likeliest first."""
    path = folder / name
    return [file for file in (*sorted(folder.glob(f"{path.stem}.{_GAVE_WAY}*{path.suffix}")), path) if file.is_file()]


@dataclass
class Stage:
    folder: Path  # empty, to be filled
    destination: Path  # where its files went, once the block has ended


@contextmanager
def staged(out: Path | None, force: bool, name: str) -> Iterator[Stage]:
    """Gather any tree of files, such as several runs, and deliver it whole when the block ends cleanly.

    Without `out` it goes to a new folder called `name`, `name-2` and so on.
    """
    with TemporaryDirectory(prefix="eqsmith-") as scratch:
        stage = Stage(Path(scratch), _destination(out, force, name))
        yield stage
        stage.destination = _destination(out, force, name)
        paths = sorted(path for path in stage.folder.rglob("*") if path.is_file() and path != stage.folder / MANIFEST)
        _deliver({path.relative_to(scratch).as_posix(): path.read_bytes() for path in paths}, stage.destination, [])


def _destination(out: Path | None, force: bool, name: str) -> Path:
    # Checked again: the files took a while, in which another run may have taken the folder.
    check_destination(out, force)
    names = (name + (f"-{n}" if n > 1 else "") for n in count(1))
    return Path(out or next(free for free in names if not os.path.lexists(free)))


def _deliver(files: dict[str, Content], folder: Path, sources: list[Path], stale: str = ".*") -> None:
    """Earlier files of ours go if they are written anew or their names match `stale`."""
    try:
        own = own_files(folder, sources)
        replaced = {name for name in own if name in files or re.fullmatch(stale, name)}
        publish(_clear_of_tables(files, folder, replaced, sources), folder, replaced, own - replaced)
    except OSError as error:
        hint = " Is one of its files open in another program?" if isinstance(error, PermissionError) else ""
        raise InputError(f"Cannot write into {folder}: {error.strerror}. Nothing was changed.{hint}") from error


def _contents(record: Record, tests: ScoredTests | None) -> dict[str, Content]:
    # Imported here, so that a bad --out is refused without waiting for their libraries.
    from eqsmith.export.document import latex_document, word_document
    from eqsmith.export.python import python_module
    from eqsmith.export.report import report_files
    from eqsmith.export.workbook import workbook

    files: dict[str, Content] = {
        RECORD_FILE: record_json(record).encode(),
        "formula.xlsx": workbook(record, tests),
        "formula.tex": latex_document(record).encode(),
        "formula.docx": word_document(record),
        "formula.py": python_module(record).encode(),
        **report_files(record, tests),
    }
    if tests is not None:
        files[TESTS_FILE] = partial(write_tests, record=record, tests=tests)
    return files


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
            name = next(free for free in marked_names(name, _GAVE_WAY) if not is_taken(free))
            _log.warning("%s is your own table and stays as it is; eqsmith's file is %s.", path, name)
        placed[name] = content
    return placed
