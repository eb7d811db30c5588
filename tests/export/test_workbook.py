"""formula.xlsx as LibreOffice calculates it, and its text against what only Excel forbids."""

import re
import zipfile
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from openpyxl.formula import Tokenizer

from eqsmith.export import account, checks
from eqsmith.export.workbook import workbook
from eqsmith.formulas.evaluator import evaluate
from eqsmith.formulas.parser import parse, parse_stored
from eqsmith.formulas.published import FORMULAS
from eqsmith.formulas.quantities import Feature, Interval, Limit, Variable

pytestmark = pytest.mark.usefixtures("short_batch")

MEMBER = {"d": 400, "bw": 200, "a": 800, "fc": 45, "rho_l": 1.5, "rho_v": 0.25, "L": 3000, "shape": "T"}
# 0.00021*1.15*200*400*(1 + sqrt(0.5))*67.5^(1/3)*1.225/2^0.7
PREDICTION = 101.26
EXCEL_2007 = """ABS ACOS AND ASIN ATAN AVERAGE COS COSH COUNT COUNTA COUNTIFS DEVSQ EXACT EXP IF IFERROR INT ISBLANK
ISNUMBER LEN LN LOG10 MAX MID MIN MMULT N NA NOT OR PI SIGN SIN SINH SQRT STDEV SUMPRODUCT SUMSQ TAN TANH"""


def formula_cells(book):
    return [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]


def assert_stored_values_are_right(content, calculated, books):
    stored, cells = books.open(content, data_only=True), formula_cells(books.open(content))
    assert cells
    for cell in cells:
        old, new = (book[cell.parent.title][cell.coordinate].value for book in (stored, calculated))
        expected = new if isinstance(new, str) else pytest.approx(new, rel=1e-9, abs=1e-11)
        assert old is not None and old == expected, (cell, cell.value)


def assert_excel_accepts(content, books):
    book = books.open(content)
    names = list(book.defined_names)
    assert len({name.lower() for name in names}) == len(names)
    for name in names:
        assert re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,254}", name)
        assert not re.match(r"(?i)[a-z]{1,3}\d+$|(r\d*)?(c\d*)?$|[rc]\d|rc\d|true$|false$", name), name
    for text in {getattr(cell.value, "text", cell.value) for cell in formula_cells(book)}:
        assert len(text) <= 8192
        depth = 0
        for token in Tokenizer(text).items:
            if token.type == "FUNC":
                depth += 1 if token.subtype == "OPEN" else -1
                assert depth <= 64
                assert token.subtype == "CLOSE" or token.value[:-1] in EXCEL_2007.split()
            elif token.subtype == "TEXT":
                assert len(token.value) <= 257
            elif token.subtype == "RANGE":
                assert token.value in names or re.fullmatch(r"[$A-Z]+\d+(:[$A-Z]+\d+)?", token.value), token.value


def test_stored_values_equal_a_recalculation(sample_run, record_of, formula_of, books, recalculate):
    record, tests = sample_run(40)
    # A signed target, and tests for which the formula is undefined.
    signed = replace(formula_of("sqrt(d - 300) - fc/5", d=(150, 900), fc=(20, 90)), interval=Interval(-2, 3, False))
    own = replace(tests, columns={name: tests.columns[name] for name in ("d", "fc")}, held_out={}, studies=None)
    runs = [(record, tests), (record_of(signed), replace(own, y=tests.y - 100)), (record_of(signed), own)]
    runs += [(record_of(FORMULAS[name]), None) for name in ("ec4_circular", "buckling_one_term", "corbel_aci318")]
    contents = [workbook(*run) for run in runs]
    for content, calculated in zip(contents, recalculate(*map(books.open, contents)), strict=True):
        assert_stored_values_are_right(content, calculated, books)
        assert_excel_accepts(content, books)


def test_live_statistics_are_those_of_the_record(sample_run, books):
    record, tests = sample_run()
    sheet = books.open(workbook(record, tests), data_only=True)["Tests"]
    score = record.shown.in_sample
    expected = {"Mean of": score.mean, "CoV of": score.cov, "Mean absolute": score.mape / 100, "Within": score.a20}
    for label, value in (expected | {"R²": score.r2, "RMSE": score.rmse, "MAE": score.mae}).items():
        assert books.beside(sheet, label).value == pytest.approx(value, rel=1e-9)


def test_each_fault_is_flagged_and_a_missing_input_gives_no_number(sample_run, books, recalculate):
    record, _ = sample_run()
    # What is changed, the flag, and whether a number is shown.
    cases = [
        ({}, checks.INSIDE, True),
        ({"rho_v": None}, checks.MISSING + "rho_v", False),
        ({"d": None, "shape": None}, checks.MISSING + "d, shape", False),
        ({"fc": "45"}, checks.NOT_A_NUMBER + "fc", False),
        ({"fc": "=1/0"}, checks.NOT_A_NUMBER + "fc", False),
        ({"shape": "rect*"}, checks.UNKNOWN_CATEGORY + "shape", False),
        ({"a": 0}, checks.UNDEFINED, False),
        ({"fc": 200, "rho_l": 9}, checks.OUTSIDE_RANGE + "fc, rho_l", True),
        ({"L": 60000}, checks.OUTSIDE_RANGE + "L", True),
        ({"a": 2000}, checks.OUTSIDE_RANGE + "a_d", True),
        ({"bw": 500}, checks.OUTSIDE_RANGE + "bw/d", True),
        ({"L": 6500}, checks.OUTSIDE_REGION, True),
        ({"L": None}, checks.INSIDE + checks.NOT_CHECKED + "L", True),
        ({"L": 4500}, checks.SPARSE, True),
    ]
    members = [MEMBER | change for change, _, _ in cases]
    content = workbook(record, None)
    batch = books.paste(books.open(content), {name: [member[name] for member in members] for name in MEMBER})
    singles = [books.open(content) for _ in members]
    for book, member in zip(singles, members, strict=True):
        for name, value in member.items():
            books.beside(book["Calculator"], name).value = value
    batch, *singles = recalculate(batch, *singles)
    assert books.read(batch["Batch"], "Check", len(cases)) == [flag for _, flag, _ in cases]
    assert [books.beside(book["Calculator"], "Check").value for book in singles] == [flag for _, flag, _ in cases]
    for title in ("Mean prediction V", "90% interval, lower", "Design resistance V_d"):
        in_batch = books.read(batch["Batch"], title, len(cases))
        assert in_batch == [pytest.approx(books.beside(book["Calculator"], title).value) for book in singles]
        assert [isinstance(value, float) for value in in_batch] == [shown for _, _, shown in cases]

    results = {title: books.beside(singles[0]["Calculator"], title).value for title in ("Mean", "90%", "Design")}
    scatter = np.sqrt(np.log(1 + 0.06**2 + 0.02**2 + 0.13**2))
    design = 1.01 * PREDICTION * np.exp(-3.04 * scatter - scatter**2 / 2)
    assert results == pytest.approx({"Mean": PREDICTION, "90%": 0.81 * PREDICTION, "Design": design}, rel=1e-4)


def test_a_paste_longer_than_the_batch_draws_a_warning(formula_of, record_of, books, recalculate):
    book = books.open(workbook(record_of(formula_of("3*x + 5", x=(1, 9))), None))
    book["Batch"].cell(book["Batch"].max_row + 1, 2, 4.0)
    assert books.beside(recalculate(book)[0]["Batch"], "Only the first 16 members")


def test_formulas_past_the_limits_of_excel_are_split(formula_of, record_of, books, recalculate):
    names = [f"a_rather_long_name_for_the_input_with_the_number_{n}" for n in range(100)]
    wide = formula_of("1", **dict.fromkeys(names, (1, 3)))
    terms = " + ".join(f"{n + 1}*sqrt({name})" for n, name in enumerate(names))
    total = Feature(name="total", expression=parse(f"max({', '.join(names[:60])})", names), low=1.0, high=3.0)
    ratio = Limit(parse("/".join(names[:8]), names), 0.0, 9.0)
    wide = replace(wide, expression=parse_stored(f"{terms} + {terms} + total"), features=(total,), ratios=(ratio,))
    deep = replace(formula_of("x", x=(1, 3)), expression=parse_stored("cbrt(1 + " * 70 + "x" + ")" * 70))
    contents = [workbook(record_of(formula), None) for formula in (wide, deep)]
    outside = books.paste(books.open(contents[0]), {name: [7.0] for name in names})
    *calculated, outside = recalculate(*map(books.open, contents), outside)
    for formula, content, book in zip((wide, deep), contents, calculated, strict=True):
        assert_excel_accepts(content, books)
        assert_stored_values_are_right(content, book, books)
        member = {item.name: books.beside(book["Calculator"], item.name).value for item in formula.inputs}
        expected = evaluate(formula.expand(formula.expression), member)
        assert books.beside(book["Calculator"], "Mean prediction").value == pytest.approx(expected, rel=1e-9)
    assert books.read(outside["Batch"], "Check", 1) == [checks.OUTSIDE_RANGE + ", ".join([*names, "total"])]


def test_awkward_names_are_kept_as_labels_and_mended_as_defined_names(formula_of, record_of, books):
    names = ["rho1", "phi1", "fc1", "R", "C", "C1_x", "R1C1", "RC", "d", "D", "TRUE", "_x", "ρ", "强度", "длина"]
    content = workbook(record_of(formula_of("+".join(names), **dict.fromkeys(names, (1, 2)))), None)
    assert_excel_accepts(content, books)
    sheet, defined = books.open(content)["Calculator"], books.open(content).defined_names.values()
    cells = {f"Calculator!$B${books.beside(sheet, name).row}" for name in names}
    assert len(cells) == len(names) and cells <= {name.attr_text for name in defined}


def test_users_text_stays_text(sample_run, hostile_texts, books):
    record, tests = sample_run(40, hostile=True)
    tests.studies[0] = "<r><t>markup</t></r>"
    tests.studies[1] = "bell\x07"
    book = books.open(workbook(record, tests))
    for name in ("Calculator", "Tests"):
        texts = {cell.value for row in book[name].iter_rows() for cell in row if cell.data_type == "s"}
        assert texts >= set(hostile_texts)
    assert books.read(book["Tests"], "Study", 1)[0].strip() == "<r><t>markup</t></r>"
    assert not [cell for cell in formula_cells(book) if "1+1" in str(cell.value)]


def test_the_sheets_are_ready_to_use(sample_run, books):
    record, tests = sample_run(40)
    content = workbook(record, tests)
    book, parts = books.open(content), zipfile.ZipFile(BytesIO(content)).namelist()
    assert book.sheetnames == ["Calculator", "Batch", "Tests", "About"]
    assert {"xl/charts/chart1.xml", "xl/media/image1.png"} <= set(parts)
    assert not [part for part in parts if "vba" in part.lower()]
    assert all(cell.protection.locked for cell in formula_cells(book))
    assert all(sheet.protection.sheet and not sheet.protection.password for sheet in book)
    assert all(account.simulated_label(record) == sheet["A2"].value for sheet in book)
    sheet = book["Calculator"]
    assert sheet.sheet_properties.pageSetUpPr.fitToPage and sheet.page_setup.fitToHeight in (None, 1)
    assert not any(books.beside(sheet, name).protection.locked for name in MEMBER)
    rules = {str(rule.sqref): rule for rule in sheet.data_validations.dataValidation}
    assert rules[books.beside(sheet, "shape").coordinate].type == "list"
    assert float(rules[books.beside(sheet, "fc").coordinate].formula2) == pytest.approx(tests.columns["fc"].max())
    assert {"fc_MPa", "rho_l_pct", "k_1", "V_kN"} <= set(book.defined_names)
    about = {cell.value for row in book["About"].iter_rows() for cell in row}
    assert about >= {"beams.csv", "5f" * 32, "eqsmith 0.1.0", account.headline(record), record.shown.proofs[0].message}
    assert content == workbook(record, tests)


def test_a_large_table_is_thinned_and_says_so(sample_run, books, monkeypatch):
    monkeypatch.setattr(account, "MAX_SHOWN_TESTS", 50)
    record, tests = sample_run(120)
    sheet = books.open(workbook(record, tests), data_only=True)["Tests"]
    rows = [cell.value for cell in books.column(sheet, "Row")]
    assert (len(set(rows)), rows[0], rows[-1]) == (50, tests.rows[0], tests.rows[-1])
    assert books.beside(sheet, "Only 50 of the 120 tests")


def test_a_dropped_text_input_is_still_checked(formula_of, record_of, books, recalculate):
    formula = formula_of("2*x", x=(1, 9))
    formula = replace(formula, inputs=(*formula.inputs, Variable(name="grade", categories=("1", "B"))))
    book = books.paste(books.open(workbook(record_of(formula), None)), {"x": [2, 2, 2], "grade": [1, "B", "C"]})
    flags = books.read(recalculate(book)[0]["Batch"], "Check", 3)
    assert flags == [checks.INSIDE, checks.INSIDE, checks.UNKNOWN_CATEGORY + "grade"]
