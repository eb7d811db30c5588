"""`eqsmith inspect`: how a table was read."""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from eqsmith.commands.options import takes
from eqsmith.data.options.table import ColumnOptions, ReadOptions

if TYPE_CHECKING:
    from eqsmith.data.inspection import Inspection
    from eqsmith.data.reading.table import Column, Table


@takes(ReadOptions, ColumnOptions)
def command(
    table: Annotated[str, typer.Argument(metavar="TABLE", help="A table of tests, or a study.toml.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the rows and columns as JSON.")] = False,
    **options: Any,
) -> None:
    """Show how a table was read, and what screening found."""
    from eqsmith.data.inspection import described, inspect
    from eqsmith.data.reading import read_table
    from eqsmith.data.study_file import study_for

    study = study_for(table, **options)
    read = read_table(study.table, study)
    if not as_json:
        _show(read, inspect(read, study))
        return
    for note in read.notes:
        typer.echo(f"Note: {note.message}", err=True)
    typer.echo(json.dumps(described(read), indent=1))


def _show(table: "Table", found: "Inspection") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    from eqsmith.formulas.names import tidy_label

    console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 200)

    def say(text: str) -> None:
        console.print(tidy_label(text), soft_wrap=True)

    place = f"{table.name}, sheet '{table.sheet}'" if table.sheet else table.name
    headers = f"Header row: {table.header_row}." if table.header_row else "There is no header row."
    say(f"{place}: {len(table):,} rows ({table.rows[0]} to {table.rows[-1]}), {len(table.columns)} columns. {headers}")
    grid = Grid(box=box.SIMPLE_HEAD, pad_edge=False)
    for title in ("Header", "Name", "Unit", "Numbers", "Gaps", "Text", "Range", "Role"):
        grid.add_column(title, justify="right" if title in ("Numbers", "Gaps", "Text") else "left", overflow="fold")
    for column in table.columns:
        words = int(column.has_text.sum())
        counts = [f"{count:,}" if count else "" for count in (column.count, len(table) - column.count - words, words)]
        cells = [
            column.header[:80],
            column.name,
            column.unit,
            *counts,
            _range(column),
            found.roles.get(column.name, ""),
        ]
        grid.add_row(*(Text(tidy_label(cell)) for cell in cells))
    console.print(grid)
    say(
        f"Study column: {found.source.name}, with {found.studies:,} studies." if found.source else "Study column: none."
    )
    for note in found.notes:
        say(f"Note: {note.message}")
    if found.obstacle:
        say(f"A fit would stop: {found.obstacle}")
    elif found.usable_rows is None:
        say("Add --target to see the inputs that a fit would use, outliers, and columns that restate the target.")
    else:
        say(f"A fit would use {found.usable_rows:,} rows.")


def _range(column: "Column") -> str:
    import numpy as np

    from eqsmith.data.reading.table import shortened
    from eqsmith.export.formats import number

    if column.is_numeric:
        return f"{number(float(np.nanmin(column.numbers)))} to {number(float(np.nanmax(column.numbers)))}"
    labels = [label for label in dict.fromkeys(column.labels().tolist()) if label]
    return shortened(", ".join(labels)) if len(labels) <= 8 else f"{len(labels):,} different"
