"""The engines, by name. Each takes a `Task` and returns `Candidate`s, and loads only when it is asked for."""

from importlib import import_module

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.task import Engine
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.record import Note

_MODULES = {"native": "native", "pysr": "pysr", "gep": "gep", "gplearn": "genetic", "lmfit": "templates"}


def engine_names(study: Study) -> tuple[str, ...]:
    """A form to fit brings in lmfit; with no engine named, lmfit then runs alone."""
    for name in study.engine:
        if name.lower() not in _MODULES:
            raise InputError(f"'{name}' is not an engine. The engines are: {', '.join(_MODULES)}.")
    names = [*map(str.lower, study.engine), *(["lmfit"] if study.template or study.separable else [])]
    return tuple(dict.fromkeys(names)) or ("native",)


def engines_for(study: Study) -> tuple[Engine, ...]:
    return tuple(import_module(f"{__name__}.{_MODULES[name]}").search for name in engine_names(study))


def check_options(dataset: Dataset, study: Study) -> tuple[Note, ...]:
    """Refuse a bad engine, template or teacher before any search. The notes name what will be passed over."""
    from eqsmith.fitting.engines.pysr.client import check_installed
    from eqsmith.fitting.engines.templates import check_templates
    from eqsmith.fitting.members import check_members
    from eqsmith.fitting.teachers.options import check_teachers

    names = engine_names(study)
    check_members(dataset, study)
    if "pysr" in names:
        check_installed()
    return (*check_teachers(dataset, study), *check_templates(dataset, study, alone=names == ("lmfit",)))


def stop_engines() -> None:
    """End any worker process. A run calls this when its last search is over."""
    from eqsmith.fitting.engines.pysr.client import WORKER

    WORKER.stop()
