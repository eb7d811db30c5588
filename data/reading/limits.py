"""The sizes beyond which a table is refused."""

from eqsmith.formulas.errors import InputError

MAX_ROWS = 1_000_000
MAX_COLUMNS = 500
MAX_INPUTS = 100
MAX_FILE_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
# Room for titles, notes and margins, while it is not yet known where the table lies.
MARGIN = 100
# A sheet is held as a full rectangle, so one stray cell far from the table can cost gigabytes.
MAX_SPARSE_CELLS = 20_000_000


def check_size(rows: int = 0, columns: int = 0, margin: int = 0) -> None:
    if rows > MAX_ROWS + margin:
        raise InputError(f"it has more than {MAX_ROWS:,} rows, which is the limit")
    if columns > MAX_COLUMNS + margin:
        raise InputError(f"it has {columns:,} columns, and the limit is {MAX_COLUMNS}")


def check_area(rows: int, columns: int, filled: int) -> None:
    if rows * columns > max(MAX_SPARSE_CELLS, 10 * filled):
        raise InputError(
            f"it spans {rows:,} rows by {columns:,} columns but is nearly empty; "
            "delete the stray cells far from the table"
        )
