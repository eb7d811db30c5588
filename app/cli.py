"""The `eqsmith` command."""

import sys
from importlib import import_module
from typing import Annotated

import typer

from eqsmith import __version__
from eqsmith.formulas.errors import InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

for _name in ("fit", "inspect", "check", "predict", "export", "example"):
    try:  # TEMPORARY
        app.command(_name)(import_module(f"eqsmith.commands.{_name}").command)
    except Exception:
        pass


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"eqsmith {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Short design formulas from tables of structural tests."""


def main() -> None:
    try:
        app()
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
