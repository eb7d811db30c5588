"""`eqsmith export`: write the files again, with no search."""

from enum import StrEnum
from typing import Annotated

import typer

from eqsmith.commands.options import Force, NoData, Out


class System(StrEnum):
    SI = "si"
    US = "us"


def command(
    formula: Annotated[str, typer.Argument(metavar="FORMULA", help="A formula.json, or a published formula's name.")],
    out: Out = None,
    pick: Annotated[int | None, typer.Option(metavar="SIZE", help="Show the front's formula of this size.")] = None,
    units: Annotated[System | None, typer.Option(case_sensitive=False, help="Restate it in SI or US units.")] = None,
    no_data: NoData = False,
    force: Force = False,
) -> None:
    """Write the files of a formula again, with no search."""
    from eqsmith.commands.summary import show
    from eqsmith.export.folder import check_destination
    from eqsmith.reopening import reopen

    check_destination(out, force)
    result = reopen(formula, pick=pick, units=units and units.value, with_tests=not no_data)
    show(result.record, result.save(out, force=force, no_data=no_data))
