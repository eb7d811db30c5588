"""However people lay a table out, its tests are found: all of them, and nothing else."""

import numpy as np
import pytest

from eqsmith.formulas.errors import InputError

NAMES, UNITS = ["source", "b", "d", "fc", "rho", "V"], ["", "mm", "mm", "MPa", "%", "kN"]
WORDS = ["Reference", "Web width", "Effective depth", "Concrete strength", "Steel ratio", "Shear at failure"]
GROUPS = ["", "Geometry", "", "Materials", "", "Result"]
BIBLIOGRAPHY = [[1, "Kani, G. (1967) How safe are our large beams?"], [2, "Moody, K. (1954) Shear strength"]]


def statistic(label, function, tests, digits=2):
    return [label, *function(np.array([row[1:] for row in tests], dtype=float), axis=0).round(digits).tolist()]


def summary(tests):
    functions = {"Min": np.min, "Max": np.max, "Mean": np.mean, "St. dev.": np.std}
    return [statistic(label, function, tests) for label, function in functions.items()]


def beside(rows, block, gap=1, down=0):
    block = [[]] * down + block
    return [[*row, *[""] * gap, *(block[i] if i < len(block) else [])] for i, row in enumerate(rows)]


def in_blocks(tests, before=lambda block: [], after=lambda block: []):
    blocks = [tests[start : start + 10] for start in range(0, len(tests), 10)]
    return [row for block in blocks for row in (*before(block), *block, *after(block))]


# Each takes the header and the tests.
LAYOUTS = {
    "title": lambda h, t: [["Table 3. Shear tests, 1954 to 1995"], [], h, *t],
    "title with no gap": lambda h, t: [["Shear database"], ["All dimensions in mm"], h, *t],
    "title over the middle": lambda h, t: [["", "", "Shear database"], h, *t],
    "details of the file": lambda h, t: [["Version", 2], ["Year", 2019], ["Tests", 60], [], h, *t],
    "details with no gap": lambda h, t: [["Version", 2], ["Year", 2019], h, *t],
    "constants above": lambda h, t: [["Es", 200000, "gamma_c", 1.5, "phi", 0.75], [], h, *t],
    "a table of constants above": lambda h, t: [["", "Es", "nu", "gamma"], ["Values", 200000, 0.3, 1.5], [], h, *t],
    "a long preamble": lambda h, t: [*([f"Remark {i}: see the paper"] for i in range(40)), [], h, *t],
    "comment lines": lambda h, t: [["# exported 2020-01-01"], ["# units: mm", " MPa", " kN"], h, *t],
    "summary above the header": lambda h, t: [*summary(t), [], h, *t],
    "long summary above the header": lambda h, t: [*summary(t), statistic("Median", np.median, t), h, *t],
    "summary under the header": lambda h, t: [h, *summary(t), *t],
    "numbered columns above": lambda h, t: [[1, 2, 3, 4, 5, 6], h, *t],
    "numbered columns below": lambda h, t: [h, [1, 2, 3, 4, 5, 6], *t],
    "numbers in brackets below": lambda h, t: [h, [f"({n})" for n in range(1, 7)], *t],
    "numbered columns under units": lambda h, t: [NAMES, UNITS, [1, 2, 3, 4, 5, 6], *t],
    "away from A1": lambda h, t: [[], [], [], *(["", "", *row] for row in (h, *t))],
    "empty columns within": lambda h, t: [[*row[:2], "", *row[2:5], "", "", row[5]] for row in (h, *t)],
    "empty rows within": lambda h, t: [h, [], *in_blocks(t, after=lambda block: [[], []])],
    "every other row empty": lambda h, t: [line for row in (h, *t) for line in (row, [])],
    "units": lambda h, t: [NAMES, UNITS, *t],
    "units with a caption": lambda h, t: [NAMES, ["Units", *UNITS[1:]], *t],
    "units in brackets": lambda h, t: [NAMES, [f"({unit or '-'})" for unit in UNITS], *t],
    "units above": lambda h, t: [UNITS, NAMES, *t],
    "units after a gap": lambda h, t: [NAMES, [], UNITS, [], *t],
    "units on a second line": lambda h, t: [[text.replace(" ", "\n") for text in h], *t],
    "descriptions above": lambda h, t: [WORDS, h, *t],
    "descriptions below": lambda h, t: [h, WORDS, *t],
    "groups": lambda h, t: [GROUPS, h, *t],
    "groups, descriptions and units": lambda h, t: [["Shear tests"], GROUPS, WORDS, NAMES, UNITS, *t],
    "types below": lambda h, t: [h, ["text", "int", "int", "float", "float", "float"], *t],
    "a rule under the header": lambda h, t: [h, ["-----"] * 6, *t],
    "a double rule at the end": lambda h, t: [h, *t, ["====="] * 6],
    "heading on every page": lambda h, t: in_blocks(t, before=lambda block: [h]),
    "heading and units on every page": lambda h, t: in_blocks(t, before=lambda block: [[], NAMES, UNITS]),
    "continued": lambda h, t: [h, *t[:30], [], ["Table 1 (continued)"], h, *t[30:]],
    "block titles": lambda h, t: [h, *in_blocks(t, before=lambda block: [[f"Tests of {block[0][0]}"]])],
    "block titles of two cells": lambda h, t: [h, *in_blocks(t, before=lambda block: [["Series", "Toronto"]])],
    "notes below": lambda h, t: [h, *t, [], ["Notes:"], ["* cube strength times 0.8"], ["1 kip = 4.448 kN"]],
    "notes with no gap": lambda h, t: [h, *t, ["Note: fc is the cylinder strength"]],
    "legend below": lambda h, t: [h, *t, [], ["b", "web width"], ["d", "effective depth"], ["V", "shear", "kN"]],
    "count below": lambda h, t: [h, *t, ["Number of tests", 60]],
    "n below": lambda h, t: [h, *t, ["n", 60, 60, 60, 60, 60]],
    "bibliography below": lambda h, t: [h, *t, [], ["References"], *BIBLIOGRAPHY],
    "bibliography with years": lambda h, t: [h, *t, [], ["Kani", 1967, "ACI Journal", 64, 128], ["Tan", 1995, "", 92]],
    "bibliography beside": lambda h, t: beside([h, *t], [["No", "Paper"], *BIBLIOGRAPHY]),
    "summary below": lambda h, t: [h, *t, *summary(t)],
    "summary after a gap": lambda h, t: [h, *t, [], *summary(t)],
    "summary with its own header": lambda h, t: [h, *t, [], ["Statistic", *NAMES[1:]], *summary(t)],
    "summary of the target": lambda h, t: [h, *t, ["", "", "", "", "Mean", 180.2], ["", "", "", "", "CoV", 0.61]],
    "summary labelled on the right": lambda h, t: [h, *t, ["", *statistic("", np.mean, t)[1:], "average"]],
    "summary with no label": lambda h, t: [h, *t, statistic("", np.mean, t)],
    "summary with one stale cell": lambda h, t: [h, *t, [*statistic("", np.mean, t)[:5], 171.3]],
    "extremes with no label": lambda h, t: [h, *t, statistic("", np.min, t), statistic("", np.max, t)],
    "deviation with no label": lambda h, t: [h, *t, [], statistic("", np.std, t), statistic("", np.median, t)],
    "summary in Turkish": lambda h, t: [h, *t, statistic("Ortalama", np.mean, t), statistic("Sapma", np.std, t)],
    "summary in other words": lambda h, t: [h, *t, statistic("Lowest", np.min, t), statistic("Highest", np.max, t)],
    "summary of all tests": lambda h, t: [h, *t, statistic("All 60 tests", np.mean, t)],
    "mean of each block": lambda h, t: [h, *in_blocks(t, after=lambda block: [statistic("Mean", np.mean, block)])],
    "statistics of each three": lambda h, t: [
        h,
        *(row for start in range(0, 60, 3) for row in (*t[start : start + 3], *summary(t[start : start + 3])[2:])),
    ],
    "named mean of each block": lambda h, t: [
        h,
        *in_blocks(t, after=lambda block: [statistic(f"{block[0][0]} Average", np.mean, block)]),
    ],
    "bare mean of each block": lambda h, t: [h, *in_blocks(t, after=lambda block: [statistic("", np.mean, block)])],
    "summary beside": lambda h, t: beside([h, *t], [["", *h[1:]], *summary(t)]),
    "summary beside, lower down": lambda h, t: beside([h, *t], [["", *h[1:]], *summary(t)], down=5),
    "summary close beside": lambda h, t: beside([h, *t], [["", *h[1:]], *summary(t)], gap=0),
    "summary on the left": lambda h, t: [
        [*own, *[""] * (3 - len(own)), *row]
        for own, row in zip([["Mean", 3.2], ["CoV", 0.2], *[[]] * 59], (h, *t), strict=True)
    ],
    "another table below": lambda h, t: [h, *t, [], ["Code", "Mean", "CoV"], ["EC2", 1.1, 0.2], ["ACI", 1.4, 0.3]],
}


@pytest.fixture
def header(beams):
    return list(beams.columns)


@pytest.fixture
def tests(beams):
    return beams.to_numpy().tolist()


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_tests_are_found(layout, suffix, header, tests, save, read):
    rows = LAYOUTS[layout](header, tests)
    table = read(save(rows, suffix))
    assert [(column.name, column.unit) for column in table.columns] == list(zip(NAMES, UNITS, strict=True))
    assert np.column_stack([column.numbers for column in table.columns[1:]]).tolist() == [row[1:] for row in tests]
    assert all(tests[index][-1] in rows[row - 1] for index, row in enumerate(table.rows))


@pytest.mark.parametrize("layout", ["summary below", "notes below", "mean of each block", "another table below"])
def test_every_row_that_is_set_aside_is_named(layout, header, tests, save, read):
    rows = LAYOUTS[layout](header, tests)
    table = read(save(rows))
    named = [row for note in table.notes for row in note.rows]
    assert sorted([1, *table.rows, *named]) == [number for number, row in enumerate(rows, 1) if row]


@pytest.mark.parametrize("label", ["Min", "Max 2001", "N", "Sum et al.", "Total", "Average"])
def test_a_study_or_specimen_named_like_a_statistic_is_a_test(label, header, tests, save, read):
    for row in tests[20:30]:
        row[0] = label
    assert len(read(save([header, *tests]))) == 60


def test_tests_by_min_next_to_a_summary_are_tests(header, tests, save, read):
    for row in tests[55:]:
        row[0] = "Min et al. 2011"
    assert len(read(save([header, *tests, *summary(tests)]))) == 60


def test_no_stretch_of_a_real_table_loses_a_row(shared, save, read):
    random = np.random.default_rng(0)
    for path in sorted((shared / "data/tables").glob("*.csv")):
        header, *lines = path.read_text(encoding="utf-8").splitlines()
        for count in random.integers(1, 40, 25):
            start = random.integers(len(lines) - count)
            table = read(save("\n".join([header, *lines[start : start + count]])))
            assert (len(table), table.notes) == (count, ()), (path.name, start)


@pytest.mark.parametrize("place", [0, 30, 59])
def test_one_test_by_an_author_called_min_is_a_test(place, header, tests, save, read):
    for number, row in enumerate(tests):
        row[0] = "Min" if number == place else f"Author {number // 3}"
    assert len(read(save([header, *tests]))) == 60


@pytest.mark.parametrize("place", [0, 1, 30, 59])
@pytest.mark.parametrize("cells", [["-"] * 4, ["", "", "", ""], ["see", "the", "test", "report"]])
def test_a_test_that_lacks_most_values_is_still_a_row(cells, place, header, tests, save, read):
    tests[place][1:5] = cells
    table = read(save([header, *tests]))
    assert len(table) == 60
    assert [column.name for column in table.columns] == NAMES


def test_a_last_study_that_lacks_most_values_is_kept_after_a_gap(header, tests, save, read):
    last = [[row[0], "", row[2], "", "", row[5]] for row in tests[50:]]
    assert len(read(save([header, *tests[:50], [], *last]))) == 60


def test_a_sparse_column_after_an_empty_one_belongs_to_the_table(header, tests, save, read):
    rows = beside([header, *tests], [["da [mm]"], *([10 + number] for number in range(20))])
    assert read(save(rows)).column("da").count == 20


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_few_members_are_a_table(count, header, tests, save, read):
    for rows in ([header, *tests[:count]], [["Members"], [], NAMES, UNITS, *tests[:count]]):
        assert read(save(rows)).column("fc").numbers.tolist() == [row[3] for row in tests[:count]]


def test_members_that_step_evenly_are_no_summary(save, read):
    rows = [["b", "d"], *([200, depth] for depth in (100, 200, 300, 400, 500, 300))]
    assert len(read(save(rows))) == 6
    corners = [[b, d, fc] for b in (200, 400) for d in (300, 500) for fc in (20, 40)]
    assert len(read(save([["b", "d", "fc"], *corners, [300, 400, 30]]))) == 9


def test_merged_headers_tell_repeated_names_apart(save, read):
    rows = [["Beam", "Top bars", "", "Bottom bars", "", "V (kN)"], ["", "n", "fy (MPa)", "n", "fy (MPa)", ""]]
    rows += [[f"B{number}", 2, 400 + number, 4, 500 + number, 90 + number**2] for number in range(8)]
    for path in (save(rows, ".xlsx", merges=["A1:A2", "B1:C1", "D1:E1", "F1:F2"]), save(rows)):
        table = read(path)
        assert [c.name for c in table.columns] == [
            "Beam",
            "Top_bars_n",
            "Top_bars_fy",
            "Bottom_bars_n",
            "Bottom_bars_fy",
            "V",
        ]
        assert [c.unit for c in table.columns] == ["", "", "MPa", "", "MPa", "kN"]


def test_a_unit_over_a_merged_group_serves_its_columns(tests, save, read):
    rows = [["", "Dimensions (mm)", "", "Concrete (MPa)", "Steel (%)", "Load (kN)"], NAMES, *tests]
    assert [column.unit for column in read(save(rows, ".xlsx", merges=["B1:C1"])).columns] == UNITS


def test_symbols_that_are_also_units_are_headers(tests, save, read):
    table = read(save([WORDS, ["Ref", "tf", "d", "ft", "s", "V"], *tests]))
    assert [(c.name, c.unit) for c in table.columns] == [(name, "") for name in ("Ref", "tf", "d", "ft", "s", "V")]


def test_unknown_units_do_not_hide_a_row_of_units(tests, save, read):
    units = ["", "mm", "mm", "grade", "per cent", "ton"]
    assert [column.unit for column in read(save([NAMES, units, *tests])).columns] == units


def test_a_header_may_be_wrapped_over_rows(tests, save, read):
    upper, lower = ["Test", "Width", "Effective", "Concrete", "Steel", "Failure"], ["series", "(mm)", "depth"]
    table = read(save([upper, [*lower, "strength", "ratio", "load"], *tests]))
    assert table.column("Width").unit == "mm"
    assert table.column("failure load") is table.columns[5]


def test_a_value_merged_down_holds_for_each_row(header, tests, save, read):
    tests[1][3] = tests[2][3] = ""
    table = read(save([header, *tests], ".xlsx", merges=["D2:D4"]))
    assert table.column("fc").numbers[:4].tolist() == [tests[0][3]] * 3 + [tests[3][3]]


def test_repeated_and_missing_headers_get_names(tests, save, read):
    table = read(save([["source", "d", "d", "", "D", "V"], *tests]))
    assert [column.name for column in table.columns] == ["source", "d", "d_2", "column_D", "D", "V"]


def test_a_table_with_no_header_keeps_its_first_test(tests, save, read):
    table = read(save(tests))
    assert (len(table), table.header_row, table.columns[1].name) == (60, None, "column_B")


def test_headers_that_are_numbers_are_headers(tests, save, read):
    table = read(save([["Mix", "cement", "water", 7, 28, 90], *tests]))
    assert (len(table), table.column("28").count) == (60, 60)


def test_two_large_tables_need_the_header_row(header, tests, save, read):
    path = save([header, *tests[:30], [], ["Lab", "D", "t", "fy", "e", "P"], *tests[30:]])
    with pytest.raises(InputError, match=r"under row 1 and another under row 33.*--header-row"):
        read(path)
    assert [read(path, header_row=row).rows[[0, -1]].tolist() for row in (1, 33)] == [[2, 31], [34, 63]]


def test_columns_that_change_places_further_down_are_not_mixed(header, tests, save, read):
    swapped = [header[0], header[2], header[1], *header[3:]]
    with pytest.raises(InputError, match="--header-row"):
        read(save([header, *tests[:30], swapped, *tests[30:]]))


def test_a_unit_that_changes_further_down_is_refused(header, tests, save, read):
    later = [text.replace("MPa", "psi") for text in header]
    with pytest.raises(InputError, match="row 32 changes the unit of fc from MPa to psi"):
        read(save([header, *tests[:30], later, *tests[30:]]))


def test_a_header_and_a_row_of_units_must_agree(header, tests, save, read):
    path = save([header, ["", "mm", "mm", "psi", "%", "kN"], *tests])
    with pytest.raises(InputError, match="--unit fc=MPa"):
        read(path)
    assert read(path, unit="fc=psi").column("fc").unit == "psi"


def test_a_table_with_a_column_for_each_test_is_refused(header, tests, save, read):
    rows = [["Beam", *(f"B{number}" for number in range(60))], *map(list, list(zip(header, *tests, strict=True))[1:])]
    with pytest.raises(InputError, match="a column for each test"):
        read(save(rows))
