"""Which teachers a study asks for, with what settings, and whether they can run."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import TypeVar

from eqsmith.data.dataset import Dataset
from eqsmith.data.options.models import Setting
from eqsmith.data.study import Study
from eqsmith.fitting.sampling import sample_rows
from eqsmith.fitting.teachers.kinds import DEFAULT, KINDS
from eqsmith.fitting.teachers.teacher import train
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.expression import Num
from eqsmith.formulas.record import Note

T = TypeVar("T")

_ALIASES = {
    "tree": "decision-tree",
    "rf": "random-forest",
    "lsboost": "gradient-boosting",
    "gp": "gaussian-process",
    "mlp": "neural-network",
}
_TRIAL_ROWS = 30


def teacher_names(study: Study) -> tuple[str, ...]:
    """The one that the study says to distil, if any, comes first."""
    names = [_name(study.distil)] if study.distil else []
    for typed in study.teacher or tuple(names) or (DEFAULT,):
        names += filter(is_installed, KINDS) if typed.lower() == "all" else [_name(typed)]
    return tuple(dict.fromkeys(names))


def for_teacher(name: str, by_teacher: Mapping[str, Mapping[str, T]]) -> dict[str, T]:
    """One teacher's part of an option that is given by teacher."""
    return {key: value for typed, part in by_teacher.items() if _name(typed) == name for key, value in part.items()}


def trials_for(name: str, study: Study) -> int:
    """Where `tune_over` names some teachers, the others are not tuned."""
    return study.tune if not study.tune_over or name in map(_name, study.tune_over) else 0


def settings_for(name: str, study: Study) -> dict[str, Setting]:
    return {**KINDS[name].defaults, **for_teacher(name, study.teacher_settings)}


def check_teachers(dataset: Dataset, study: Study) -> tuple[Note, ...]:
    names = teacher_names(study)
    for name in names:
        if not is_installed(name):
            raise InputError(f"The teacher {name} is not installed. {how_to_install(name)}")
        fixed, listed = for_teacher(name, study.teacher_settings), for_teacher(name, study.tune_over)
        for setting, values in listed.items():
            if setting in fixed:
                raise InputError(f"'{setting}' of {name} is in both teacher_settings and tune_over; keep one.")
            if not values:
                raise InputError(f"tune_over lists no value for '{setting}' of {name}.")
        changes = [{setting: value} for setting, values in listed.items() for value in values]
        for given in filter(None, (fixed | change for change in ({}, *changes))):
            _try_settings(name, given, dataset)
    absent = [name for name in KINDS if name not in names] if "all" in map(str.lower, study.teacher) else []
    if not absent:
        return ()
    return (Note("teachers", f"Not compared, as not installed: {', '.join(absent)}. {how_to_install(*absent)}"),)


def _name(typed: str) -> str:
    name = typed.lower().replace("_", "-").replace(" ", "-")
    name = _ALIASES.get(name, name)
    if name not in KINDS:
        raise InputError(f"'{typed}' is not a teacher. The teachers are: {', '.join(KINDS)}, or all.")
    return name


def is_installed(name: str) -> bool:
    return not KINDS[name].optional or find_spec(KINDS[name].module) is not None


def how_to_install(*names: str) -> str:
    return f"Run: pip install {' '.join(KINDS[name].module for name in names)}"


def _try_settings(name: str, given: Mapping[str, Setting], dataset: Dataset) -> None:
    """Only the library knows which settings it takes, so train it on a few rows."""
    kind = KINDS[name]
    for setting in given:
        if setting in kind.plumbing or setting == kind.seed_setting:
            raise InputError(f"'{setting}' of {name} cannot be set: eqsmith sets seeds, threads and output itself.")
        # These two would take a misspelt setting and ignore it.
        if name in ("xgboost", "lightgbm") and setting not in kind.build({}, 0).get_params():
            raise InputError(f"The teacher {name} has no setting '{setting}'.")
    try:
        train(name, {**kind.defaults, **given}, sample_rows(dataset, _TRIAL_ROWS, 0), Num(1.0), 0)
    except Exception as error:  # each library has error classes of its own
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"The teacher {name} refuses the settings {dict(given)}: {reason}") from error
