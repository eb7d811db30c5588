"""`eqsmith check`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from eqsmith.commands.options import Force, NoData, takes
from eqsmith.data.options.table import ColumnOptions, ConstraintOptions, ReadOptions
from eqsmith.data.options.trust import ComparisonOptions, DesignOptions


@takes(ColumnOptions, ReadOptions, ConstraintOptions, ComparisonOptions, DesignOptions)
def command(
    formula: Annotated[
        str, typer.Argument(metavar="FORMULA", help="Formula text, a formula.json or the name of a published formula.")
    ],
    table: Annotated[str, typer.Argument(metavar="TABLE", help="The table of tests.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the statistics and findings as JSON.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if there is a finding.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write the files of fit to this folder.")] = None,
    force: Force = False,
    no_data: NoData = False,
    **options: Any,
) -> None:
    """Judge any formula against a table of tests."""
    from eqsmith import verdict
    from eqsmith.checking import check
    from eqsmith.commands.summary import show
    from eqsmith.export.folder import check_destination
    from eqsmith.export.formats import one_line

    if out is not None:
        check_destination(out, force)
    result = check(formula, table, **options)
    folder = None if out is None else result.save(out, force=force, no_data=no_data)
    if as_json:
        for note in result.record.notes:
            typer.echo(f"Note: {one_line(note.message)}", err=True)
        design_asked = bool(options["resistance"] or options["cov"])
        typer.echo(json.dumps(verdict.as_json(result.record, design_asked=design_asked), indent=1))
    else:
        show(result.record, folder)
        typer.echo("\n".join(verdict.closing_lines(result.record)))
    if strict and verdict.findings(result.record):
        raise typer.Exit(1)
