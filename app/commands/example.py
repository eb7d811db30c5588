"""`eqsmith example`."""

from typing import Annotated

import typer

from eqsmith.commands.options import Force, Out
from eqsmith.formulas.errors import InputError
from eqsmith.studies import EXAMPLES


def command(
    name: Annotated[str, typer.Argument(metavar="[NAME]", help=f"{', '.join(EXAMPLES)}; none lists them.")] = "",
    out: Out = None,
    force: Force = False,
    full: Annotated[bool, typer.Option("--full", help="Run the paper's whole tuning budget. It is slow.")] = False,
    effort: Annotated[str | None, typer.Option(metavar="X", help="Scales the work of each search.")] = None,
    seed: Annotated[str | None, typer.Option(metavar="N", help="The seed of each search.")] = None,
    jobs: Annotated[str | None, typer.Option(metavar="N", help="The number of workers.")] = None,
) -> None:
    """Run a published study as a worked example, and compare with its paper."""
    if not name:
        for example, summary in EXAMPLES.items():
            typer.echo(f"{example:<10}{summary}")
        return
    if name.lower() not in EXAMPLES:
        raise InputError(f"'{name}' is not an example. The examples are {', '.join(EXAMPLES)}.")

    from eqsmith.commands.summary import show
    from eqsmith.export import account
    from eqsmith.studies.workspace import COMPARISON_FILE, run_example

    work = run_example(
        name.lower(), out, force=force, full=full, announce=_announce, effort=effort, seed=seed, jobs=jobs
    )
    first, *others = work.fits
    show(first.result.record, work.folder)
    for fit in others:
        record = fit.result.record
        typer.echo(f"\n{account.title(record)}, in {work.folder / fit.folder}:")
        typer.echo("\n".join([*account.as_text(record.formula), account.headline(record)]))
    typer.echo("".join(f"\nNote: {omission}\n" for omission in work.omissions))
    typer.echo(f"The comparison with the paper is {work.folder / COMPARISON_FILE}.")


def _announce(title: str) -> None:
    typer.secho(title, bold=True, err=True)
