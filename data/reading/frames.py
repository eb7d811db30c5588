"""A pandas DataFrame as a table."""

import numpy as np
import pandas as pd

from eqsmith.data.options.table import ReadOptions
from eqsmith.data.reading.assembly import assemble
from eqsmith.data.reading.cells import Cells
from eqsmith.data.reading.heading import Label, named_apart
from eqsmith.data.reading.limits import check_size
from eqsmith.data.reading.table import Table
from eqsmith.formulas.errors import InputError
from eqsmith.formulas.names import header_of_key, name_and_unit


def read_frame(frame: pd.DataFrame, options: ReadOptions) -> Table:
    """Rows are numbered as they would be in a spreadsheet, the first test being row 2."""
    if frame.empty:
        raise InputError("it is empty")
    check_size(*frame.shape)
    named_levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named_levels) if named_levels else frame
    labels = []
    for position, key in enumerate(frame.columns):
        header = header_of_key(key)
        name, unit = name_and_unit(header)
        labels.append(Label(header, name or f"column_{position + 1}", unit))
    cells = [_cells(series) for _, series in frame.items()]
    return assemble(named_apart(labels, [""] * len(labels)), cells, np.arange(len(frame)) + 2, options, {})


def _cells(series: pd.Series) -> Cells:
    if series.dtype.kind in "fiu":
        return Cells.of_numbers(series.to_numpy(dtype=np.float64, na_value=np.nan))
    return Cells.of_values([None if gap else cell for cell, gap in zip(series.tolist(), series.isna(), strict=True)])
