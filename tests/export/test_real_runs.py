"""The files of real runs on real tables."""

import html
import json
import re
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest

import eqsmith
from eqsmith.export.python import python_module
from eqsmith.export.workbook import workbook
from eqsmith.formulas.expression import Num, map_children
from eqsmith.formulas.storage import read_record
from eqsmith.reopening import reopen

pytestmark = pytest.mark.usefixtures("short_batch")

# Run with no site packages, so with no eqsmith.
SCRIPT = "import json, sys; from formula import V; print(json.dumps([V(**row) for row in json.load(sys.stdin)]))"


@pytest.fixture(scope="module")
def beams(shared):
    return eqsmith.fit(shared / "data/tables/rc_deep_beam_shear.csv", target="V", effort=0.05, max_size=20, jobs=1)


@pytest.fixture
def texts_of(books, compile_latex):
    """What a reader sees in each file of a folder, without white space."""

    def read(folder):
        pdf = pytest.importorskip("pypdf").PdfReader(compile_latex((folder / "formula.tex").read_text("utf-8"))[1])
        module = {}
        exec((folder / "formula.py").read_text("utf-8"), module)
        sheets = books.open((folder / "formula.xlsx").read_bytes())
        cells = (cell for sheet in sheets for row in sheet.iter_rows() for cell in row if cell.data_type == "s")
        page = re.sub(r"(?s)<script>.*</script>|<[^>]*>", "", (folder / "report.html").read_text("utf-8"))
        texts = {
            "tex": "".join(leaf.extract_text() for leaf in pdf.pages),
            "docx": "".join(node.text or "" for node in docx.Document(folder / "formula.docx").element.iter("{*}t")),
            "py": "".join(item.__doc__ for item in module.values() if getattr(item, "__globals__", None) is module),
            "xlsx": "".join(cell.value for cell in cells),
            "html": html.unescape(page),
        }
        return {kind: re.sub(r"\s", "", text) for kind, text in texts.items()}

    return read


def test_the_workbook_and_the_function_match_the_scored_predictions(beams, books, recalculate, tmp_path):
    folder = beams.save(tmp_path / "out")
    scored = pd.read_csv(folder / "tests.csv")["predicted_in_sample [kN]"].to_numpy()
    assert 100 * np.abs(scored / beams.tests.y - 1).mean() == pytest.approx(beams.record.shown.in_sample.mape)

    def matches(found):
        return len(found) == len(scored) == 839 and np.allclose(found, scored, rtol=1e-9, atol=0)

    def from_python():
        rows = json.dumps(pd.DataFrame(beams.tests.columns).to_dict("records"))
        command = [sys.executable, "-S", "-E", "-B", "-W", "error", "-c", SCRIPT]
        return json.loads(subprocess.run(command, cwd=folder, input=rows, capture_output=True, text=True).stdout)

    def with_a_wrong_constant(node):
        is_fitted = isinstance(node, Num) and node.value % 1
        return Num(node.value * 1.000001) if is_fitted else map_children(node, with_a_wrong_constant)

    formula = replace(beams.formula, expression=with_a_wrong_constant(beams.formula.expression))
    wrong = replace(beams.record, front=(replace(beams.record.shown, formula=formula),))
    book, planted = map(books.open, [(folder / "formula.xlsx").read_bytes(), workbook(wrong, beams.tests)])
    found = [books.numbers(done["Tests"], "Predicted", len(scored)) for done in recalculate(book, planted)]
    assert matches(found[0]) and not matches(found[1])

    assert matches(from_python())
    (folder / "formula.py").write_text(python_module(wrong), encoding="utf-8")
    assert not matches(from_python())


def test_a_picked_formula_is_scored_on_its_own_predictions(beams, texts_of, tmp_path):
    size = beams.record.front[len(beams.record.front) // 3].formula.size
    folder = reopen(str(beams.save(tmp_path / "run")), pick=size).save(tmp_path / "picked")
    rows = pd.read_csv(folder / "tests.csv")
    assert read_record(folder / "formula.json").formula.size == size != beams.record.size
    np.testing.assert_allclose(rows["predicted_in_sample [kN]"], eqsmith.load(folder / "formula.json").predict(rows))
    mape = 100 * (rows["held_out [kN]"] / rows["V [kN]"] - 1).abs().mean()
    for kind, text in texts_of(folder).items():
        assert f"MAPE{mape:.1f}%" in text and f"size{size}waspicked" in text, kind


def test_no_data_leaves_no_test_result_in_any_file(beams, tmp_path):
    def results_in(folder):
        parts = []
        for path in filter(Path.is_file, folder.rglob("*")):
            archive = zipfile.ZipFile(path) if zipfile.is_zipfile(path) else None
            parts += map(archive.read, archive.namelist()) if archive else [path.read_bytes()]
        return results & set(re.findall(rb"[\d.]+", b" ".join(parts)))

    # Those that no coordinate of a figure and no end of a range could equal.
    results = {repr(y).encode() for y in beams.tests.y.tolist() if 600 < y < beams.tests.y.max() and y % 1}
    assert len(results) > 10 and results_in(beams.save(tmp_path / "all")) == results
    assert not results_in(beams.save(tmp_path / "public", no_data=True))
    assert not list((tmp_path / "public/figures").glob("predicted*"))


def test_awkward_columns_and_studies_and_a_failed_claim_show_in_every_file(shared, texts_of, hostile_texts, tmp_path):
    table = pd.read_csv(shared / "data/tables/flat_slab_punching.csv").iloc[:120]
    table.columns = ["source", *hostile_texts, "V [kN]"]
    studies = [f"{text} 1999" for text in hostile_texts]
    table["source"] = table["source"].replace(dict(zip(table["source"].value_counts().index, studies, strict=False)))
    table.to_csv(tmp_path / "slabs.csv", index=False)
    result = eqsmith.check("x1_1*script_b/300 - 200", tmp_path / "slabs.csv", target="V")
    for kind, text in texts_of(result.save(tmp_path / "out")).items():
        # The function's documentation lists no studies.
        for shown in (*hostile_texts, *(studies if kind != "py" else ()), "Fails: The formula is not positive"):
            assert shown.replace(" ", "") in text, (kind, shown)
