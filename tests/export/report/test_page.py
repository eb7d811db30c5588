"""What the page says, and how it looks in a browser."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np

from eqsmith.export.report import report_files
from eqsmith.export.report.page import page_html
from eqsmith.formulas.evidence import Proof
from eqsmith.formulas.published import FORMULAS


def test_first_screen_gives_formula_error_and_proofs(open_page, sample_run):
    record, tests = sample_run()
    page = open_page(page_html(record, tests, []).encode(), height=720)
    text = page.inner_text("header")
    assert f"{record.shown.held_out.mape:.1f}% on average" in text and "unseen studies" in text
    for words in ("Simulated data", "It is finite", "It is positive", "not a design value", "stated units only"):
        assert words in text
    assert page.locator("header .main:visible mfrac").count() > 0
    box = page.locator("header").bounding_box()
    assert box["y"] + box["height"] < 720


def test_hostile_names_stay_text(open_page, full_files, hostile_texts):
    page = open_page(full_files["report.html"])
    assert page.locator("b").count() == 0
    assert page.locator("script").count() == 1
    for text in hostile_texts:
        assert text in page.inner_text("h1")
        assert text in page.inner_text("#member")
        assert text in page.text_content("#trends table")
        assert text in page.text_content("#figure-error-by-study svg")
    assert "</script><b> $x^$ ../" in page.text_content("#figure-radar svg")
    assert float(page.inner_text("#mean")) > 0


def test_the_page_is_one_file_with_every_figure(open_page, full_files):
    html = full_files["report.html"]
    assert not re.search(rb"https?:|url\((?!#)|src=|@import", html)
    page = open_page(html)
    embedded = page.locator("figure").evaluate_all("figures => figures.map(figure => figure.id.slice(7))")
    assert sorted(f"figures/{name}.svg" for name in embedded) == sorted(set(full_files) - {"report.html"})
    ids = page.locator("[id]").evaluate_all("elements => elements.map(element => element.id)")
    assert len(ids) == len(set(ids))
    assert set(page.locator("nav a").evaluate_all("links => links.map(link => link.hash.slice(1))")) < set(ids)


def test_nothing_overflows_a_phone_or_a_printed_page(open_page, full_files):
    too_wide = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.textContent)"
    page = open_page(full_files["report.html"], width=360)
    page.evaluate("dispatchEvent(new Event('beforeprint')); fitEquations()")
    assert page.locator("details:not([open])").count() == 0
    assert page.locator("html, .equation").evaluate_all(too_wide) == []
    page.set_viewport_size({"width": 672, "height": 1000})  # A4 within its margins
    page.emulate_media(media="print")
    page.evaluate("fitEquations()")
    assert page.locator("html, .equation, .scroll").evaluate_all(too_wide) == []


def test_errors_without_studies_are_labelled(sample_run):
    record, tests = sample_run(30)
    formula = replace(record.formula, interval=replace(record.formula.interval, by_study=False))
    front = (*record.front[:-1], replace(record.shown, formula=formula, biases=()))
    files = report_files(replace(record, front=front, validation=replace(record.validation, by_study=False)), tests)
    assert not any(b"nseen" in content for content in files.values())
    assert b"90% interval (same laboratories only): <output" in files["report.html"]
    for name in ("front", "predicted-against-test", "residuals", "trends", "taylor"):
        assert b"same laboratories only" in files[f"figures/{name}.svg"]
    assert b"In-sample" in files["figures/predicted-against-test-in-sample.svg"]


def test_without_tests_nothing_of_a_row_is_shown(full_run):
    files = report_files(full_run[0], None)
    for name in files:
        assert not re.search("predicted-against|residual|trends|distrib|history|waterfall|force|beeswarm", name)
    assert not any(b"h.01" in files[f"figures/{name}.svg"] for name in ("error-by-study", "front", "sweeps"))
    assert b"holds no test rows" in files["report.html"]


def test_a_picked_formula_shows_its_own_evidence(open_page, sample_run):
    record, tests = sample_run()
    failed = Proof(claim="positive", outcome="refuted", message="It turns negative.", point={"d": 151.0})
    record = replace(record, front=(replace(record.front[0], proofs=(failed,)), *record.front[1:])).pick(5)
    page = open_page(page_html(record, tests, []).encode())
    assert f"{record.front[0].held_out.mape:.1f}% on average" in page.inner_text("header")
    assert page.inner_text(".proofs .bad") == "Fails: It turns negative."
    assert page.locator(".design").count() == 0


def test_published_formulas_need_no_tests(open_page, record_of):
    for name, formula in FORMULAS.items():
        files = report_files(record_of(formula), None)
        assert list(files) == ["report.html"]
        page = open_page(files["report.html"])
        assert page.locator("h2").all_inner_texts()[2:] == ["Calculator", "Limits and source"]
        assert "not scored" in page.inner_text("header")
        assert float(page.inner_text("#mean")) > 0, name


def test_a_large_table_is_thinned_and_says_so(sample_run):
    files = report_files(*sample_run(30_000))
    assert b"Only 10,000 of the 30,000 tests are shown" in files["report.html"]
    assert len(files["report.html"]) < 2_000_000
    assert 9_990 <= files["figures/predicted-against-test.svg"].count(b"h.01") <= 10_000


def test_output_is_the_same_in_any_thread_and_under_any_style(sample_run):
    record, tests = sample_run(30)
    record = replace(record, comparisons=(), teaching=None)
    first = report_files(record, tests)
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True}), ThreadPoolExecutor(2) as pool:
        assert list(pool.map(report_files, [record] * 2, [tests] * 2)) == [first] * 2
        assert matplotlib.rcParams["font.size"] == 30


def test_control_characters_and_foreign_letters_in_a_study(sample_run):
    record, tests = sample_run(30)
    old, new = record.shown.biases[0].study, "强度\x00\x0b\u2061\ud800 x"
    biases = (replace(record.shown.biases[0], study=new), *record.shown.biases[1:])
    record = replace(record, front=(replace(record.shown, biases=biases),), comparisons=(), teaching=None)
    files = report_files(record, replace(tests, studies=np.where(tests.studies == old, new, tests.studies)))
    assert "强度 x (" in "".join(ElementTree.fromstring(files["figures/error-by-study.svg"]).itertext())
    assert "强度 x<" in files["report.html"].decode()


def test_long_names_show_whole_beside_their_fields(open_page, formula_of, record_of):
    names = ["Concrete_compressive_strength", "Bar_diameter", "d"]
    formula = formula_of("*".join(names), **dict.fromkeys(names, (1, 2)))
    page = open_page(page_html(record_of(formula), None, []).encode(), width=360)
    assert page.locator("label").evaluate_all("all => all.filter(l => l.scrollWidth > l.clientWidth + 1).length") == 0
