"""Real files, formats, encodings, sheets and damage."""

import json
import subprocess
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from eqsmith.formulas.errors import InputError

BOND = "Final_Subgroups_Bond_Database.xlsx"


def contents(table):
    return [(c.name, c.unit, c.numbers.tolist() if c.is_numeric else c.labels().tolist()) for c in table.columns]


def rows_of(frame):
    return [list(frame.columns), *frame.to_numpy().tolist()]


@pytest.mark.parametrize("entry", range(14))
def test_the_known_reading_of_a_real_file(entry, shared, read):
    readings = json.loads((shared / "data/readings.json").read_text(encoding="utf-8"))
    assert len(readings) == 14
    known = readings[entry]
    table = read(shared / "data/as-saved" / known["file"], sheet=known["sheet"], **known["options"])
    assert len(table) == known["rows"]
    for wanted in known["means"]:
        (column,) = [column for column in table.columns if column.header == wanted["header"]]
        assert column.count == wanted["n"]
        assert np.nanmean(column.numbers) == pytest.approx(wanted["mean"], rel=1e-5)


def test_the_two_ambiguous_real_files_name_their_option(shared, read):
    with pytest.raises(InputError, match=r"several sheets.*Steel_SCC.*FRP_UHPC_Beam.*--sheet"):
        read(shared / "data/as-saved" / BOND)
    with pytest.raises(InputError, match=r"not UTF-8.*--encoding"):
        read(shared / "data/as-saved/interface_experiment.csv")


@pytest.mark.parametrize("kind", ["xls", "ods", "xlsx"])
def test_workbooks_saved_by_libreoffice(kind, libreoffice, beams, tmp_path, read):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet["B2"] = "Shear tests"
    for number, row in enumerate(rows_of(beams), 4):
        for place, cell in enumerate(row, 2):
            sheet.cell(number, place, cell)
    for number in range(5, 65):
        sheet[f"F{number}"], sheet[f"F{number}"].number_format = f"={sheet[f'F{number}'].value}/100", "0.00%"
    for first in range(5, 65, 10):
        sheet.merge_cells(f"B{first}:B{first + 9}")
    book.save(tmp_path / "beams.xlsx")
    command = [libreoffice, f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    subprocess.run([*command, "--convert-to", kind, "--outdir", "out", "beams.xlsx"], cwd=tmp_path, check=True)
    table = read(tmp_path / f"out/beams.{kind}")
    assert contents(table) == contents(read(beams))
    assert (table.header_row, table.rows[0]) == (4, 5)


@pytest.mark.parametrize(
    "form",
    [
        {"sep": "\t"},
        {"sep": ";", "decimal": ","},
        {"sep": "|"},
        {"decimal": ","},
        {"lineterminator": "\r\n", "encoding": "utf-8-sig"},
        {"lineterminator": "\r"},
        {"quoting": 1},
    ],
    ids=str,
)
def test_text_files_in_any_dialect(form, beams, tmp_path, read):
    beams.to_csv(tmp_path / "beams.txt", index=False, **form)
    assert contents(read(tmp_path / "beams.txt")) == contents(read(beams))


def test_text_that_is_named_as_a_workbook(beams, save, read):
    assert contents(read(save(beams.to_csv(index=False, sep="\t"), ".xls"))) == contents(read(beams))


@pytest.mark.parametrize("encoding", ["cp1253", "gbk", "utf-16"])
def test_another_encoding_must_be_named(encoding, save, read):
    path = save("ρ,τ\n1,2\n3,5\n".encode(encoding))
    with pytest.raises(InputError, match=r"not UTF-8.*--encoding"):
        read(path)
    assert [column.name for column in read(path, encoding=encoding).columns] == ["rho", "tau"]
    with pytest.raises(InputError, match="not the name of a text encoding"):
        read(path, encoding="greekish")


def test_a_cover_sheet_is_passed_over(beams, save, read):
    table = read(save({"About": [["Shear tests"], ["Version", 3]], "Data": rows_of(beams), "Spare": []}, ".xlsx"))
    assert (table.sheet, len(table)) == ("Data", 60)


def test_a_sheet_is_chosen_by_name(beams, save, read):
    path = save({"Slender": rows_of(beams), "Deep": rows_of(beams[:20])}, ".xlsx")
    assert len(read(path, sheet="deep")) == 20
    with pytest.raises(InputError, match=r"no sheet 'Short'\. Its sheets are 'Slender' and 'Deep'"):
        read(path, sheet="Short")


@pytest.mark.parametrize("last", ["", ",remark"])
def test_a_comma_in_an_unquoted_name_does_not_shift_its_row(last, save, read):
    rows = [f"{name},{100 + i},{200 + i * i}{last}" for i, name in enumerate(["Kani", "Tan", "Kong, 1970", "Moody"])]
    with pytest.raises(InputError, match=r"row 4 has \d cells under \d headers"):
        read(save("\n".join([f"source,b,V{last}", *rows])))


def test_unquoted_decimal_commas_are_refused(save, read):
    with pytest.raises(InputError, match="row 2 has 4 cells under 2 headers"):
        read(save("b,V\n1,5,20,5\n2,5,31,5\n"))


def test_a_row_with_a_cell_too_few_is_named(beams, save, read, notes_of):
    lines = beams.to_csv(index=False).splitlines()
    lines[7] = lines[7].rpartition(",")[0]
    assert [note.rows for note in notes_of(read(save("\n".join(lines))), "layout")] == [(8,)]


@pytest.mark.parametrize(
    ("content", "suffix", "cause"),
    [
        (b"", ".csv", "it is empty"),
        (b"", ".xlsx", "it is empty"),
        (b"\xef\xbb\xbf\r\n", ".csv", "no rows of numbers"),
        (b"b,d,V\n", ".csv", "no rows of numbers"),
        (b"b,d,V\n1,2,3\n4,5,6\n7,8", ".csv", "truncated"),
        (b'name,d\n"A",2\n"B', ".csv", "truncated"),
        (b"b,d,V\n1,2,3\n", ".xlsx", "not a workbook"),
        (b"\x89PNG\r\n\x1a\n\0\0", ".csv", "not UTF-8"),
    ],
)
def test_an_empty_or_damaged_file_names_the_cause(content, suffix, cause, save, read):
    with pytest.raises(InputError, match=cause):
        read(save(content, suffix))


def test_a_missing_file_and_a_folder(tmp_path, read):
    with pytest.raises(InputError, match="does not exist"):
        read(tmp_path / "none.csv")
    with pytest.raises(InputError, match="Cannot open"):
        read(tmp_path)


@pytest.mark.parametrize("name", ["PDS.xlsx", "frp_rc_testdata.xls"])
@pytest.mark.parametrize("share", [0.01, 0.3, 0.6, 0.9])
def test_a_truncated_workbook_is_refused(name, share, shared, save, read):
    content = (shared / "data/as-saved" / name).read_bytes()
    with pytest.raises(InputError, match="truncated"):
        read(save(content[: int(share * len(content))], "." + name.rpartition(".")[2]))


def test_random_cells_give_a_table_or_a_message(save, read):
    random = np.random.default_rng(0)
    cells = ["", "", 1, 2.5, 40, "1,234", "-", "mm", "(MPa)", "Mean", "d [mm]", "x", "5%", "Kani 1967", 0]
    outcomes = set()
    for _ in range(400):
        picks = random.choice(len(cells), random.integers(1, 9, 2), p=random.dirichlet(np.ones(len(cells))))
        try:
            table = read(save([[cells[pick] for pick in row] for row in picks]))
            outcomes.add(all(len(column.numbers) == len(table) > 0 for column in table.columns))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_too_many_rows_or_columns_are_refused(save, read):
    with pytest.raises(InputError, match="more than 1,000,000 rows"):
        read(save("a,b\n" + "1,2\n" * 1_000_001))
    wide = [[f"x{number}" for number in range(501)], [7] * 501, [9] * 501]
    for source in (save(wide), save(wide, ".xlsx"), pd.DataFrame(wide[1:])):
        with pytest.raises(InputError, match="501 columns, and the limit is 500"):
            read(source)
    assert len(read(save([row[:500] for row in wide])).columns) == 500


def test_too_large_a_file_is_refused(tmp_path, read):
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(200_000_001)
    with pytest.raises(InputError, match="larger than 200 MB"):
        read(tmp_path / "large.csv")


def test_a_workbook_that_unpacks_too_large_is_refused(beams, save, read):
    path = save(rows_of(beams), ".xlsx")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/padding.xml", " ")
        archive.getinfo("xl/padding.xml").file_size = 2_000_000_001
    with pytest.raises(InputError, match="unpacks to more than 2 GB"):
        read(path)


@pytest.mark.parametrize(("cell", "cause"), [("XFD3", "16,384 columns"), ("RZ900000", "stray cells")])
def test_a_stray_cell_far_away_is_refused_before_it_costs_memory(cell, cause, tmp_path, read):
    book = openpyxl.Workbook()
    book.active.append([1, 2])
    book.active[cell] = "x"
    book.save(tmp_path / "stray.xlsx")
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "stray.xlsx")


def test_a_dataframe_is_read_by_the_same_rules(read):
    columns = pd.MultiIndex.from_tuples([("f'c", "MPa"), ("web width", "mm"), ("n", "")])
    frame = pd.DataFrame([["30,5", 200, 1], ["n/a", None, 2]], pd.Index(["A", "B"], name="source"), columns)
    table = read(frame)
    assert [(c.name, c.unit, c.count) for c in table.columns] == [
        ("source", "", 0),
        ("fc", "MPa", 1),
        ("web_width", "mm", 1),
        ("n", "", 2),
    ]
    assert table.column("fc").numbers[0] == 30.5
