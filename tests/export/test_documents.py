"""formula.tex through pdflatex, formula.docx through LibreOffice, and formula.py on its own."""

import doctest
import inspect
import re
import subprocess
import sys
import warnings
import zipfile
from dataclasses import replace
from io import BytesIO

import docx
import numpy as np
import pytest

from eqsmith.export import account, checks
from eqsmith.export.document import latex_document, word_document
from eqsmith.export.document.tex import BEGIN_FRAGMENT, END_FRAGMENT
from eqsmith.export.example import example_member, member_columns
from eqsmith.export.python import python_module
from eqsmith.export.workbook import workbook
from eqsmith.formulas.prediction import in_range
from eqsmith.formulas.published import FORMULAS

MEMBER = {"d": 400, "bw": 200, "a": 800, "fc": 45, "rho_l": 1.5, "rho_v": 0.25, "shape": "T"}


def bodies(records):
    """Many documents as one, since pdflatex takes longer to start than to set them."""
    sources = [latex_document(record).partition(r"\begin{document}") for record in records]
    pages = "\\newpage\n".join(body.replace(r"\end{document}", "") for _, _, body in sources)
    return f"{sources[0][0]}\\begin{{document}}{pages}\\end{{document}}"


def overflows(log):
    return [float(points) for points in re.findall(r"Overfull \\hbox \(([\d.]+)pt", log)]


def word_text(content):
    return "\n".join(node.text or "" for node in docx.Document(BytesIO(content)).element.iter("{*}t"))


def test_random_formulas_compile(random_formula, record_of, compile_latex):
    log, _ = compile_latex(bodies(record_of(random_formula(seed)[0]) for seed in range(100)))
    assert "Missing character" not in log
    assert max(overflows(log), default=0) < 60  # within the margin


def test_real_formulas_fit_the_page(sample_run, record_of, compile_latex):
    log, _ = compile_latex(bodies([sample_run()[0], *map(record_of, FORMULAS.values())]))
    assert not overflows(log)


def test_users_text_shows_in_the_pdf(sample_run, hostile_texts, compile_latex):
    pdf_reader = pytest.importorskip("pypdf").PdfReader
    record, _ = sample_run(hostile=True)
    record = replace(record, provenance=replace(record.provenance, title="Müller -- Żółć [x] ~^| Иванов 强"))
    text = "".join(page.extract_text() for page in pdf_reader(compile_latex(latex_document(record))[1]).pages)
    squeezed = re.sub(r"\s", "", text)
    for hostile in hostile_texts:
        assert squeezed.count(hostile.replace(" ", "")) >= 2, hostile  # as a column and as a study
    assert "Müller--Żółć[x]~^|Ivanov[U+5F3A]" in squeezed


def test_the_fragment_needs_only_amsmath_whatever_the_characters(formula_of, record_of, compile_latex):
    every_character = "".join(map(chr, [*range(1, 0x500), *range(0x1E00, 0x2300), 0xFB01, 0x1F600]))
    formula = formula_of("_x*σ_c/强度 + длина^Höhe", **dict.fromkeys(["_x", "σ_c", "强度", "длина", "Höhe"], (1, 2)))
    inputs = [replace(item, header=every_character[n::5], unit="°C·mm^-2") for n, item in enumerate(formula.inputs)]
    source = latex_document(record_of(replace(formula, inputs=tuple(inputs)), title=every_character))
    fragment = source.partition(BEGIN_FRAGMENT)[2].partition(END_FRAGMENT)[0]
    assert r"\_x" in fragment and "% x_1 stands for 强度" in fragment
    compile_latex(source)
    compile_latex(
        rf"\documentclass[twocolumn]{{article}}\usepackage{{amsmath}}\begin{{document}}{fragment}\end{{document}}"
    )


def test_word_holds_native_equations_and_the_same_content(sample_run, hostile_texts, libreoffice, tmp_path):
    record, _ = sample_run(hostile=True)
    content = word_document(record)
    xml = zipfile.ZipFile(BytesIO(content)).read("word/document.xml").decode()
    assert all(tag in xml for tag in ("<m:oMathPara", "<m:f>", "<m:rad>", "<m:sSub>")) and "<w:drawing" not in xml
    text = word_text(content)
    value = record.formula.evaluate(member_columns(example_member(record.formula))).item()
    for wanted in (*hostile_texts, account.headline(record), *account.limits(record), f"{value:.4g}"):
        assert wanted in text
    assert f"{value:.4g}" in latex_document(record)

    (tmp_path / "formula.docx").write_bytes(content)
    command = [libreoffice, f"-env:UserInstallation={tmp_path.as_uri()}/profile", "--headless", "--convert-to", "odt"]
    subprocess.run([*command, "formula.docx"], cwd=tmp_path, check=True, capture_output=True)
    formulas = re.findall(r"Object \d+/content.xml", " ".join(zipfile.ZipFile(tmp_path / "formula.odt").namelist()))
    assert len(formulas) == len(re.findall("<m:oMath[ >]", xml))


def test_every_file_labels_errors_from_the_same_laboratories(sample_run, books, short_batch):
    record, tests = sample_run(40)
    formula = replace(record.formula, interval=replace(record.formula.interval, by_study=False))
    validation = replace(record.validation, by_study=False)
    record = replace(record, front=(replace(record.shown, formula=formula),), validation=validation)
    sheets = [" ".join(map(str, sheet.values)) for sheet in books.open(workbook(record, tests))]
    for text in (latex_document(record), word_text(word_document(record)), python_module(record), *sheets):
        assert "same laboratories only" in " ".join(text.split()) and "unseen studies" not in text.lower()
        assert "Simulated data" in text


def test_the_example_is_inside_the_tests(sample_run):
    for formula in (sample_run()[0].formula, *FORMULAS.values()):
        assert in_range(formula, member_columns(example_member(formula))).all()


def test_the_python_file_runs_its_doctest_with_no_packages(sample_run, hostile_texts, function_in, tmp_path):
    source = python_module(sample_run(hostile=True)[0])
    (tmp_path / "formula.py").write_text(source, encoding="utf-8")
    command = [sys.executable, "-I", "-S", "-W", "error", "-m", "doctest", "-v", tmp_path / "formula.py"]
    assert "1 passed" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert all(text in function_in(source).__doc__ for text in hostile_texts)


def test_doctests_pass_and_never_run_users_text(random_formula, record_of, function_in):
    attempts = 0
    for formula in [*FORMULAS.values(), *(random_formula(seed)[0] for seed in range(50))]:
        first = replace(formula.inputs[0], header='\n>>> 1/0\n""" ' + ">>> 1/0 " * 40 + '\\"')
        function = function_in(python_module(record_of(replace(formula, inputs=(first, *formula.inputs[1:])))))
        test = doctest.DocTestParser().get_doctest(function.__doc__, {function.__name__: function}, "", "", 0)
        with warnings.catch_warnings(action="ignore"):
            failed, attempted = doctest.DocTestRunner(verbose=False).run(test)
        assert not failed and attempted <= 1
        attempts += attempted
    assert attempts > 50


def test_the_python_function_warns_and_refuses(sample_run, function_in):
    record, tests = sample_run()
    function = function_in(python_module(record))
    assert function.__name__ == "V"
    assert inspect.signature(function).parameters["L"].kind == inspect.Parameter.KEYWORD_ONLY
    with warnings.catch_warnings(action="error"):
        assert function(**MEMBER) == pytest.approx(101.26, rel=1e-4)
        for row in range(len(tests.y)):
            function(**{name: column[row] for name, column in tests.columns.items()})
    for change, flag in [({"L": 60000}, "range: L "), ({"bw": 500}, "bw/d"), ({"L": 6500}, checks.OUTSIDE_REGION)]:
        with pytest.warns(UserWarning, match=flag):
            function(**MEMBER | change)
    for change in ({"d": 0}, {"d": np.float64(0)}, {"fc": float("nan")}, {"a": -800}, {"shape": "round"}):
        with pytest.raises(ValueError):
            function(**MEMBER | change)
