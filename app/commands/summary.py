"""The closing summary of a command."""

from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from eqsmith.export import account
from eqsmith.export.formats import one_line
from eqsmith.formulas.record import Record
from eqsmith.verdict import design_paragraphs


def show(record: Record, folder: Path | None) -> None:
    # Users' names are printed as they are: no markup, and no line breaks inside the formula.
    console = Console(markup=False, highlight=False, emoji=False)
    formula = record.formula

    def paragraph(*lines: str, style: str = "") -> None:
        if any(lines):
            console.print("\n".join(filter(None, lines)) + "\n", style=style, soft_wrap=True)

    paragraph(*(f"Note: {one_line(note.message)}" for note in record.notes))
    paragraph(account.simulated_label(record), style="yellow")
    paragraph(str(formula), style="bold")
    quantities = (formula.target, *formula.used_inputs)
    units = ", ".join(f"{x.name} [{one_line(x.unit)}]" for x in quantities if x.unit)
    paragraph(
        *(f"{feature.name} = {feature.expression}" for feature in formula.used_features),
        *(
            f"{lookup.name} = " + ", ".join(f"{k} for {one_line(label)}" for label, k in lookup.coefficients.items())
            for lookup in formula.lookups
        ),
        f"Size {formula.size}." + (f" Units: {units}." if units else ""),
        account.units_caveat(formula),
    )
    paragraph(account.headline(record), account.interval_sentence(formula), account.NOT_A_DESIGN_VALUE)
    _print_table(console, _statistics(record))
    if record.comparisons:
        _print_table(console, account.comparison_table(record))
    if record.validation and record.validation.others:
        _print_table(console, account.statistics_rows(record.validation.others, formula.target.unit))
    paragraph(*account.proved(record))
    for lines in design_paragraphs(record):
        paragraph(*lines)
    if len(record.front) > 1:
        sizes = ", ".join(str(entry.formula.size) for entry in record.front)
        paragraph(f"The front has the sizes {sizes}; `eqsmith export --pick SIZE` writes another.")
    if folder is not None:
        console.print(f"Files are in {folder}; start with report.html.", soft_wrap=True)


def _statistics(record: Record) -> account.Table:
    entry = record.shown
    held = account.held_out_label(record)
    scores = {held: entry.held_out}
    if record.teaching:
        teacher = next(score for score in record.teaching.scores if score.name == record.teaching.teacher)
        scores[f"Teacher ({teacher.name}), same folds"] = teacher.held_out
    scores |= {account.in_sample_label(record): entry.in_sample, "Independent table": entry.independent}
    return account.statistics_rows({label: x for label, x in scores.items() if x}, record.formula.target.unit)


def _print_table(console: Console, figures: account.Table) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, caption=" ")
    for place, header in enumerate(figures.header):
        table.add_column(Text(one_line(header)), justify="right" if place else "left", no_wrap=not place)
    for row in figures.rows:
        table.add_row(*map(Text, row))
    console.print(table)
