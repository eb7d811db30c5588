"""A study: the table and every option of a run."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from difflib import get_close_matches
from functools import cache
from typing import Any, get_origin

from pydantic import TypeAdapter, ValidationError

from eqsmith.data.options import option
from eqsmith.data.options.models import ModelOptions
from eqsmith.data.options.search import SearchOptions
from eqsmith.data.options.table import ColumnOptions, ConstraintOptions, ReadOptions
from eqsmith.data.options.trust import DesignOptions, ValidationOptions
from eqsmith.formulas.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Study(
    DesignOptions, ValidationOptions, ModelOptions, SearchOptions, ConstraintOptions, ColumnOptions, ReadOptions
):
    table: str = option("", "The file of tests.", cli=False)


@cache
def _adapter() -> TypeAdapter[Study]:
    return TypeAdapter(Study)


def make_study(**options: Any) -> Study:
    """A checked study. Lists and mappings may also be written as on the command line."""
    known = {field.name: field for field in fields(Study)}
    given = {}
    for name, value in options.items():
        if name not in known:
            close = get_close_matches(name, known, n=1)
            raise InputError(f"'{name}' is not an option." + (f" Did you mean '{close[0]}'?" if close else ""))
        if value is not None:
            field = known[name]
            value = str(value) if field.type is str and type(value) is int else value  # a sheet called 2020
            given[name] = _spelled_out(name, value, get_origin(field.type), field.metadata["commas"])
    try:
        return _adapter().validate_python(given)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"The option '{place}' cannot be {first['input']!r}: {first['msg']}.") from error


def _spelled_out(name: str, value: Any, kind: Any, commas: bool) -> Any:
    if kind not in (tuple, dict):
        return value
    if isinstance(value, dict):
        return value if kind is dict else [f"{key}={item}" for key, item in value.items()]
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if commas:
        items = [part.strip() for item in items for part in str(item).split(",") if part.strip()]
    if kind is tuple:
        return items
    pairs = {}
    for item in items:
        key, equals, setting = str(item).partition("=")
        if not equals or key.strip() in pairs:
            raise InputError(f"The option '{name}' takes NAME=VALUE, once for each name, not '{item}'.")
        pairs[key.strip()] = setting.strip()
    return pairs
