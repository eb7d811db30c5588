"""`eqsmith predict`: a formula's predictions for a table of members."""

import io
import sys
from typing import Annotated, Any

import typer

from eqsmith.commands.options import takes
from eqsmith.data.options.table import ReadOptions


@takes(ReadOptions)
def command(
    formula: Annotated[str, typer.Argument(metavar="FORMULA", help="A formula.json, or a published formula's name.")],
    table: Annotated[str, typer.Argument(metavar="TABLE", help="The members, a row for each.")],
    **options: Any,
) -> None:
    """Predict a table of members, as CSV on standard output."""
    from eqsmith.data.members import predict_members
    from eqsmith.data.reading import read_table
    from eqsmith.data.study import make_study
    from eqsmith.export import account
    from eqsmith.formulas.names import tidy_label
    from eqsmith.reopening import reopen

    record = reopen(formula, with_tests=False).record
    predictions = predict_members(record.formula, read_table(table, make_study(**options)))
    caveats = [account.simulated_label(record), account.interval_sentence(record.formula), account.NOT_A_DESIGN_VALUE]
    for note in filter(None, [*caveats, *predictions.notes]):
        typer.echo(f"Note: {tidy_label(note)}", err=True)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    predictions.write(sys.stdout)
