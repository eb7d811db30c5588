"""Command-line options, generated from the option groups of a study."""

import inspect
from collections.abc import Callable
from dataclasses import Field, fields
from pathlib import Path
from typing import Annotated, Any, get_origin

import typer

Command = Callable[..., None]

Out = Annotated[Path | None, typer.Option(metavar="DIR", help="The folder to write; a new one if not given.")]
Force = Annotated[bool, typer.Option("--force", help="Write into a folder that is not empty.")]
NoData = Annotated[bool, typer.Option("--no-data", help="Write files that hold no test row.")]


def takes(*groups: type) -> Callable[[Command], Command]:
    """Give a command the options of these groups. They arrive in its `**options`, None if not given."""

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command)
        own = [parameter for parameter in signature.parameters.values() if parameter.kind != parameter.VAR_KEYWORD]
        added = [_parameter(field, group) for group in groups for field in fields(group) if field.metadata["cli"]]
        command.__signature__ = signature.replace(parameters=[*own, *added])  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
        return command

    return decorate


def _parameter(field: Field[Any], group: type) -> inspect.Parameter:
    # Values stay text here: the study checks them, the same way for every interface.
    kind: Any = list[str] if get_origin(field.type) in (tuple, dict) else bool if field.type is bool else str
    has_default = isinstance(field.default, str | int | float) and field.default
    option = typer.Option(
        "--" + field.name.replace("_", "-"),
        help=field.metadata["description"] + (f" Default: {field.default}." if has_default else ""),
        metavar=field.metadata["metavar"] or None,
        rich_help_panel=group.__doc__,
    )
    return inspect.Parameter(
        field.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option]
    )
