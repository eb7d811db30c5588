"""Numbers, gaps and units as people type them."""

import datetime
import math

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from eqsmith.formulas.errors import InputError


@pytest.fixture
def column(save, read):
    """Reads cells as the column x of a small file."""

    def run(cells, header="x", suffix=".csv", delimiter=",", **options):
        rows = [["name", header, "y", "z"], *([f"B{i}", cell, 10 + i * i, 7 + i] for i, cell in enumerate(cells))]
        return read(save(rows, suffix, delimiter=delimiter), **options).columns[1]

    return run


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["12,5", "0,125", "1,234"], [12.5, 0.125, 1.234]),
        (["1,234.5", "1,234", "12"], [1234.5, 1234, 12]),
        (["1.234,5", "1.234", "12"], [1234.5, 1234, 12]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["1 234,5", "1\u00a0234", "1\u202f234", "1'234"], [1234.5, 1234, 1234, 1234]),
        (["12.5", "12,5"], [12.5, 12.5]),
        (["\u22123.5", "+2", " 7 ", "'8", ".5", "5."], [-3.5, 2, 7, 8, 0.5, 5]),
        (["2E+05", "2,1e3", "2.1×10^5", "2.1 x 10⁵", "3×10⁻³"], [2e5, 2100, 2.1e5, 2.1e5, 0.003]),
        (["１２．５", "3"], [12.5, 3]),
    ],
)
def test_numbers_in_local_forms(cells, numbers, suffix, column):
    assert column(cells, suffix=suffix).numbers.tolist() == numbers


@pytest.mark.parametrize("cell", ["-", "–", "—", "--", "n/a", "N.A.", "NaN", "#N/A", "#DIV/0!", "?", "NR", "/", " "])
def test_placeholders_are_gaps(cell, column):
    read = column([1.5, cell, 2.5])
    assert (read.count, read.has_text.any()) == (2, False)


@pytest.mark.parametrize(
    "cell", ["1_2", "12-15", "<5", "~30", "30*", "30²", "3x64", "38+76", "1/2", "4#8", "inf", "1e999", "1.2.3", "12 15"]
)
def test_what_is_nearly_a_number_is_never_guessed(cell, column):
    assert column([1.5, cell, 2.5]).has_text.tolist() == [False, True, False]


@pytest.mark.parametrize(("decimal", "numbers"), [("point", [1234, 2500, 980]), ("comma", [1.234, 2.5, 980])])
def test_an_ambiguous_comma_needs_the_option(decimal, numbers, column):
    with pytest.raises(InputError, match=r"'1,234' in row 2 of the column x is ambiguous.*--decimal"):
        column(["1,234", "2,500", "980"])
    assert column(["1,234", "2,500", "980"], decimal=decimal).numbers.tolist() == numbers


def test_an_ambiguous_point_between_semicolons_needs_the_option(column):
    with pytest.raises(InputError, match="--decimal"):
        column(["1.234", "2.500", "980"], delimiter=";")
    assert column(["1.234", "2.500", "980"]).numbers.tolist() == [1.234, 2.5, 980]


def test_other_columns_settle_the_decimal_mark(save, read):
    assert read(save("a;b\n1.234;2,5\n980;3,5\n")).column("a").numbers.tolist() == [1234, 980]
    assert read(save('a,b\n"1,234",2.5\n980,3.5\n')).column("a").numbers.tolist() == [1234, 980]


def test_a_comma_typed_among_small_decimals_is_no_thousands_separator(column):
    with pytest.raises(InputError, match=r"'1,234' in row 4.*ambiguous"):
        column(["1.25", "0.985", "1,234", "2.1", "1.8"])


def test_a_point_typed_among_small_decimal_commas_is_no_thousands_separator(column):
    with pytest.raises(InputError, match=r"'1.234' in row 4.*ambiguous"):
        column(["1,25", "0,985", "1.234", "2,1", "1,8"], delimiter=";")


def test_a_column_pasted_with_points_among_decimal_commas_is_not_multiplied(save, read):
    with pytest.raises(InputError, match=r"'1.125' in row 2 of the column a is ambiguous"):
        read(save("a;b\n1.125;2,5\n2.375;3,5\n1.875;4,5\n"))


@pytest.mark.parametrize(
    ("header", "cells", "unit", "numbers"),
    [
        ("x", ["200 mm", "300mm", "0.4 m"], "mm", [200, 300, 400]),
        ("x [mm]", [200, "12 in", 400], "mm", [200, 304.8, 400]),
        ("x [%]", ["1.5%", 2, "2,5 %"], "%", [1.5, 2, 2.5]),
        ("x", ["1.5%", "2%", 0], "-", [0.015, 0.02, 0]),
        ("x [-]", ["1.5%", 0.02], "-", [0.015, 0.02]),
        ("x [mm]", [200, "30 MPa", 400], "mm", [200, math.nan, 400]),
    ],
)
def test_units_typed_into_cells(header, cells, unit, numbers, column):
    read = column(cells, header)
    assert read.unit == unit
    np.testing.assert_array_equal(read.numbers, numbers)


def test_percentages_among_bare_numbers_need_a_unit(column):
    with pytest.raises(InputError, match="--unit x=%"):
        column(["1.5%", 2, "3%"])
    assert column(["1.5%", 2, "3%"], unit="x=%").numbers.tolist() == [1.5, 2, 3]


def test_specimen_labels_are_not_quantities(column):
    assert not column(["1N", "2F", "3N", "4C", "5A"]).is_numeric


@pytest.mark.parametrize(
    ("header", "shown", "number"), [("rho [%]", "0.0%", 1.5), ("rho", "0.0%", 0.015), ("rho [%]", '0.0"%"', 0.015)]
)
def test_a_cell_formatted_as_percent_is_read_as_it_shows(header, shown, number, tmp_path, read):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("C3", [header, "V"])
        sheet.write_column("C4", [0.015] * 3, book.add_format({"num_format": shown}))
        sheet.write_column("D4", [10, 20, 40])
    assert read(tmp_path / "t.xlsx").column("rho").numbers.tolist() == [number] * 3


def test_a_number_that_a_spreadsheet_made_a_date_is_text(tmp_path, read):
    pd.DataFrame({"a": [1.25, datetime.date(2020, 5, 1), 2.5], "b": [1, 2, 4]}).to_excel(
        tmp_path / "t.xlsx", index=False
    )
    assert read(tmp_path / "t.xlsx").column("a").has_text.tolist() == [False, True, False]


@pytest.mark.parametrize(("setting", "count"), [("x=0", 3), ("x=0,-999", 2), ("X=text", 4), ("x=lost", 4)])
def test_missing_blanks_the_named_values(setting, count, column):
    read = column([5, 0, -999, "lost", 6], missing=setting)
    assert (read.count, read.has_text.any()) == (count, count < 4)


def test_random_numbers_come_back_from_every_local_form(save, read):
    random = np.random.default_rng(1)
    for thousands, decimal in [("", "."), ("", ","), (",", "."), (".", ","), (" ", ","), ("'", ".")] * 5:
        numbers = (random.choice([-1, 1], (12, 3)) * 10 ** random.uniform(-1, 7, (12, 3))).round(2)
        marks = str.maketrans({",": thousands, ".": decimal})
        rows = [[f"{number:,.2f}".translate(marks) for number in row] for row in numbers]
        table = read(save([["a", "b", "c"], *rows], delimiter=random.choice([",", ";", "\t"])))
        assert np.column_stack([column.numbers for column in table.columns]).tolist() == numbers.tolist()
