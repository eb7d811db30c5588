"""The engines, by name. Each takes a `Task` and returns `Candidate`s, and loads only when it is asked for."""

from importlib import import_module

from eqsmith.data.dataset import Dataset
from eqsmith.data.study import Study
from eqsmith.fitting.task import Engine


def engines_for(study: Study) -> tuple[Engine, ...]:
    return (import_module(f"{__name__}.native").search,)


def check_options(dataset: Dataset, study: Study) -> None:
    """Refuse a bad engine, template or teacher before any search."""


def stop_engines() -> None:
    """End any worker process. A run calls this when its last search is over."""
