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

    from eqsmith.export import account
    from eqsmith.studies.workspace import COMPARISON_FILE, run_example

    work = run_example(
        name.lower(), out, force=force, full=full, announce=_announce, effort=effort, seed=seed, jobs=jobs
    )
    for fit in work.fits:
        record = fit.result.record
        typer.secho(f"\n{account.title(record)}", bold=True)
        lines = [
            account.simulated_label(record),
            *(f"    {line}" for line in account.as_text(record.formula)),
            account.headline(record),
            *account.proved(record),
            f"Its report, with the workbook and the other files beside it: {work.folder / fit.folder / 'report.html'}",
        ]
        typer.echo("\n".join(filter(None, lines)))
    typer.echo("".join(f"\nNote: {omission}\n" for omission in work.omissions))
    typer.echo(account.NOT_A_DESIGN_VALUE.replace("The formula", "Each formula"))
    typer.echo(f"Start with {work.folder / COMPARISON_FILE}, the comparison with the paper.")


def _announce(title: str) -> None:
    typer.secho(title, bold=True, err=True)
