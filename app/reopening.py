"""A saved run, or a published formula, as a Result that can be saved again."""

import logging
from difflib import get_close_matches
from pathlib import Path

from eqsmith import __version__
from eqsmith.data.restate import restate_tests
from eqsmith.data.scored import ScoredTests
from eqsmith.data.scored_file import read_tests
from eqsmith.data.study import Study
from eqsmith.data.study_file import read_study
from eqsmith.export.folder import RECORD_FILE, STUDY_FILE, TESTS_FILE, saved_as
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.insight import Origin
from eqsmith.formulas.published import FORMULAS
from eqsmith.formulas.record import Assessment, Provenance, Record
from eqsmith.formulas.restate import restate, restated_sizes
from eqsmith.formulas.storage import read_record
from eqsmith.result import Result

_log = logging.getLogger("eqsmith")


def reopen(source: str, *, pick: int | None = None, units: str | None = None, with_tests: bool = True) -> Result:
    """`source` is a formula.json, the folder that holds one, or the name of a published formula."""
    record, path = find_record(source), _record_file(source)
    tests = _tests_beside(path, record) if path and with_tests else None
    study = _study_beside(path, record) if path else None
    if pick is not None:
        record = record.pick(pick)
    if units is not None:
        before, record = record, restate(record, units)
        tests = tests and restate_tests(tests, before.formula, record.formula, restated_sizes(before, record))
    return Result(record, tests, study)


def find_record(source: str) -> Record:
    """The record alone, of anything that `reopen` takes."""
    path = _record_file(source)
    return read_record(path) if path else _published(source)


def _published(name: str) -> Record:
    formula = FORMULAS[name]
    entry = Assessment(formula=formula, origin=Origin(engine="published"))
    provenance = Provenance(version=__version__, title=f"Published formula {name}")
    return Record(front=(entry,), size=formula.size, recommended=formula.size, provenance=provenance)


def _record_file(source: str) -> Path | None:
    """None for a published formula."""
    path = Path(source)
    try:
        if source in FORMULAS and not path.is_file():
            return None
        if path.is_dir():
            return path / RECORD_FILE
        if path.suffix or path.exists():
            return path
    except OSError:
        return path  # reading it gives the reason
    close = get_close_matches(str(path), FORMULAS, n=1)
    hint = f"Did you mean '{close[0]}'?" if close else f"The published formulas are: {', '.join(FORMULAS)}."
    raise InputError(f"'{path}' is neither a file nor a published formula. {hint}")


def _tests_beside(path: Path, record: Record) -> ScoredTests | None:
    faults = []
    for file in saved_as(path.parent, TESTS_FILE):
        try:
            return read_tests(file, record)
        except InputError as error:
            faults.append(str(error))
    if record.shown.in_sample:
        reason = faults[0] if faults else f"There is no {TESTS_FILE} beside {path}."
        _log.warning("%s The files will hold no test rows.", reason)
    return None


def _study_beside(path: Path, record: Record) -> Study | None:
    for file in saved_as(path.parent, STUDY_FILE):
        try:
            study = read_study(file)
        except InputError as error:
            _log.warning("%s The files will have no %s.", error, STUDY_FILE)
            continue
        if (Path(study.table).name, study.seed) == (record.provenance.table, record.provenance.seed):
            return study
    return None
