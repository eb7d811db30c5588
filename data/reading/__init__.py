"""Files as people save them, read into a table of named columns."""

from pathlib import Path

import numpy as np
import pandas as pd

from eqsmith.data.options.table import ReadOptions
from eqsmith.data.reading.table import TEXT, Column, Kind, Table
from eqsmith.formulas.names import distinct, name_and_unit


def read_table(source: str | Path | pd.DataFrame, options: ReadOptions) -> Table:
    frame = source if isinstance(source, pd.DataFrame) else pd.read_csv(source)
    labels = [name_and_unit(str(header)) for header in frame]
    columns = []
    for header, name, (_, unit) in zip(frame, distinct(name for name, _ in labels), labels, strict=True):
        numbers = pd.to_numeric(frame[header], errors="coerce").to_numpy(float)
        kinds = np.where(frame[header].isna(), Kind.EMPTY, np.where(np.isnan(numbers), Kind.TEXT, Kind.NUMBER))
        text = np.array(frame[header].map(str).tolist(), dtype=TEXT)
        unit = options.unit.get(name, unit)
        columns.append(Column(header=str(header), name=name, unit=unit, numbers=numbers, text=text, kinds=kinds))
    name = "" if isinstance(source, pd.DataFrame) else Path(source).name
    return Table(columns=tuple(columns), rows=np.arange(len(frame)) + 2, name=name)
