"""`eqsmith fit`."""

from typing import Annotated, Any

import typer

from eqsmith.commands.options import Force, NoData, Out, takes
from eqsmith.data.options.models import ModelOptions
from eqsmith.data.options.search import SearchOptions
from eqsmith.data.options.table import ColumnOptions, ConstraintOptions, ReadOptions
from eqsmith.data.options.trust import DesignOptions, ValidationOptions


@takes(ColumnOptions, ReadOptions, ConstraintOptions, SearchOptions, ModelOptions, ValidationOptions, DesignOptions)
def command(
    table: Annotated[str, typer.Argument(metavar="TABLE", help="The table of tests, or a study.toml.")],
    out: Out = None,
    force: Force = False,
    no_data: NoData = False,
    **options: Any,
) -> None:
    """Find a formula for a table of tests, and write its files."""
    from eqsmith.commands.summary import show
    from eqsmith.export.folder import check_destination
    from eqsmith.fit_table import fit

    check_destination(out, force)
    result = fit(table, progress=True, **options)
    show(result.record, result.save(out, force=force, no_data=no_data))
