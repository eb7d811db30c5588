"""A small simulated table of beam tests, and ways to save, read and prepare it."""

import csv

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from eqsmith.data.prepare import prepare
from eqsmith.data.reading import read_table
from eqsmith.data.study import make_study

STUDIES = ["Kani 1967", "Moody et al. 1954", "Leonhardt 1962", "Kong 1970", "Smith & Vantsiotis", "Tan 1995"]


@pytest.fixture
def beams():
    """Sixty simulated tests, ten from each of six studies."""
    random = np.random.default_rng(0)
    b, d = random.integers(100, 400, 60), random.integers(150, 1400, 60)
    fc, rho = random.uniform(20, 80, 60).round(1), random.uniform(0.5, 3, 60).round(2)
    shear = 0.18 * np.cbrt(rho * fc) * b * d / 1000 * random.lognormal(0, 0.12, 60)
    return pd.DataFrame(
        {
            "source": np.repeat(STUDIES, 10),
            "b [mm]": b,
            "d [mm]": d,
            "fc [MPa]": fc,
            "rho [%]": rho,
            "V [kN]": shear.round(1),
        }
    )


@pytest.fixture
def save(tmp_path):
    """Writes text, bytes or rows of cells to a file. `merges` are ranges such as A1:C1."""

    def write(content, suffix=".csv", merges=(), delimiter=","):
        path = tmp_path / f"table{suffix}"
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        elif suffix == ".xlsx":
            with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
                for name, rows in (content if isinstance(content, dict) else {"Tests": content}).items():
                    sheet = book.add_worksheet(name)
                    for span in merges:
                        sheet.merge_range(span, "")
                    for number, row in enumerate(rows):
                        sheet.write_row(number, 0, row)
        else:
            width = max(map(len, content))
            with path.open("w", newline="", encoding="utf-8") as file:
                csv.writer(file, delimiter=delimiter).writerows([*row, *[""] * (width - len(row))] for row in content)
        return path

    return write


@pytest.fixture(scope="session")
def read():
    return lambda source, **options: read_table(source, make_study(**options))


@pytest.fixture(scope="session")
def prepared():
    def run(source, target="V", **options):
        study = make_study(target=target, **options)
        return prepare(read_table(source, study), study)

    return run


@pytest.fixture(scope="session")
def notes_of():
    """The notes of one kind, from a table or a dataset."""
    return lambda holder, kind: [note for note in holder.notes if note.kind == kind]
