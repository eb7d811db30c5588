"""The `eqsmith` command."""

import gc
import sys
from typing import Annotated

import typer

from eqsmith import __version__
from eqsmith.commands import check, example, export, fit, inspect, predict
from eqsmith.formulas.errors import InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

app.command("fit")(fit.command)
app.command("inspect")(inspect.command)
# A formula may start with a minus.
app.command("check", context_settings={"ignore_unknown_options": True})(check.command)
app.command("predict")(predict.command)
app.command("export")(export.command)
app.command("example")(example.command)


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
    # The libraries make millions of lasting objects, which the collector would walk again and again.
    gc.set_threshold(200_000)
    try:
        app()
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
    finally:
        gc.freeze()
