"""Options that say how to read a table and what its columns mean."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge

from eqsmith.data.options import option


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Reading the table"""

    sheet: str = option("", "The sheet that holds the table.", "NAME")
    header_row: Annotated[int, Ge(1)] | None = option(None, "The row of the headers, counted from 1.", "N")
    encoding: str = option("utf-8", "The encoding of a text file.", "NAME")
    decimal: Literal["", "point", "comma"] = option("", "The decimal mark, where 1,234 could be either.", "point|comma")
    missing: tuple[str, ...] = option((), "What stands for no value in a column, such as fc=0.", "NAME=VALUE")
    unit: dict[str, str] = option({}, "The unit of a column, such as fc=MPa.", "NAME=UNIT", commas=True)


@dataclass(frozen=True, kw_only=True)
class ColumnOptions:
    """Columns and rows"""

    # Lists of columns are split at commas only once the table is known: a header may hold a comma.
    target: str = option("", "The column to predict.", "COLUMN")
    inputs: tuple[str, ...] = option((), "The columns to predict it from.", "COLUMNS")
    exclude: tuple[str, ...] = option((), "Columns to leave out of the default inputs.", "COLUMNS")
    category: tuple[str, ...] = option((), "Inputs to treat as categories, even if coded as numbers.", "COLUMNS")
    group: str = option("", "The column that names the study; found by its name if not given.", "COLUMN")
    where: tuple[str, ...] = option((), "Keep the rows that meet a condition, such as 'a/d < 2.5'.", "CONDITION")
    skip_rows: tuple[str, ...] = option((), "Spreadsheet rows to leave out, such as 12,40-45.", "ROWS", commas=True)
    signed: bool = option(False, "Zeros in the target are results, not gaps.")
    derive: dict[str, str] = option({}, "A derived feature, such as 'Ac=pi*D^2/4'.", "NAME=FORMULA")
    symbol: dict[str, str] = option({}, "How to typeset a name, such as fc=f_cm.", "NAME=SYMBOL", commas=True)
    describe: dict[str, str] = option({}, "What a name means, such as 'd=effective depth'.", "NAME=TEXT")
    test_sheet: str = option("", "The sheet that holds the independent table of --test-table.", "NAME")
    title: str = option("", "A heading for the files.", "TEXT")
    simulated: bool = option(False, "The table is simulated; every file will say so.")


@dataclass(frozen=True, kw_only=True)
class ConstraintOptions:
    """What the formula must obey"""

    increasing: tuple[str, ...] = option((), "Inputs that it must never fall with.", "COLUMNS")
    decreasing: tuple[str, ...] = option((), "Inputs that it must never rise with.", "COLUMNS")
    at_most: tuple[str, ...] = option((), "An upper bound, such as 'pi^2*E*I/L^2'.", "FORMULA")
    at_least: tuple[str, ...] = option((), "A lower bound.", "FORMULA")
