"""The saved figures: which there are, where their marks lie, and that odd tests cannot break them."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from eqsmith.export.report import report_files
from eqsmith.fitting.statistics import score
from eqsmith.formulas.parser import parse

SVG = "{http://www.w3.org/2000/svg}"
EXPECTED = """front predicted-against-test predicted-against-test-in-sample residuals error-histogram sample-history
trends error-by-study radar taylor error-box-plots fold-box-plots teacher-xgboost intervals-gaussian-process
compared-1-script-b-x compared-1-script-b-x-trends tuning-xgboost tuning-settings distributions input-box-plots
correlation-pearson correlation-spearman variance-inflation sweeps response-surface direction-audit
importance-permutation importance-built-in importance-by-teacher shap-bar shap-beeswarm shap-dependence shap-heatmap
shap-decision shap-force shap-waterfall-worst shap-waterfall-typical shap-waterfall-best gene-1 gene-2 gene-shares
constants"""


def texts(svg):
    return ["".join(text.itertext()).replace("\u200b", "") for text in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def scale(svg, axis):
    """From a label's number to the place of its tick, read from the picture alone."""
    root = ElementTree.fromstring(svg)
    strokes = np.array(re.findall(r"[\d.]+", root.findall(f"{SVG}path")[-1].get("d")), dtype=float).reshape(-1, 2, 2)
    (x0, y0), (x1, y1) = strokes.transpose(1, 2, 0)
    is_tick = np.isclose(abs(y1 - y0) if axis == "x" else abs(x1 - x0), 2.5, atol=0.02)
    labels = [text for text in root.findall(f"{SVG}text") if text.get("font-size") == "7.5"]
    values = [float(text.text) for text in labels if text.get("text-anchor") == ("middle" if axis == "x" else "end")]
    return np.array(values), (x0 if axis == "x" else y0)[is_tick]


def test_every_figure_is_valid_svg_and_says_simulated(full_files):
    assert {f"figures/{name}.svg" for name in EXPECTED.split()} <= set(full_files)
    for name, content in full_files.items():
        if name != "report.html":
            assert re.fullmatch(r"figures/[a-z0-9-]+\.svg", name)
            assert "Simulated data" in texts(content), name


def test_real_tests_are_not_called_simulated(sample_run):
    record, _ = sample_run()
    files = report_files(replace(record, provenance=replace(record.provenance, simulated=False)), None)
    assert len(files) > 1
    assert not any(b"imulated" in content for content in files.values())


def test_no_label_leaves_its_figure(open_page, full_files):
    cut_off = """labels => labels.filter(label => {
      const own = label.getBoundingClientRect(), all = label.ownerSVGElement.getBoundingClientRect();
      const gaps = [own.left - all.left, all.right - own.right, own.top - all.top, all.bottom - own.bottom];
      return own.width && Math.min(...gaps) < -2;
    }).map(label => label.closest("figure").id + ": " + label.textContent)"""
    assert open_page(full_files["report.html"]).locator("svg text").evaluate_all(cut_off) == []


@pytest.mark.parametrize("name", ["predicted-against-test", "predicted-against-test-in-sample"])
def test_each_dot_reads_back_as_its_test(full_run, full_files, name):
    record, tests = full_run
    predicted = record.formula.evaluate(tests.columns) if name.endswith("sample") else tests.held_out[record.size]
    svg = full_files[f"figures/{name}.svg"]
    dots = np.array(re.findall(rb"M([\d.]+) ([\d.]+)h\.01", svg), dtype=float)
    read = []
    for axis, places in zip("xy", dots.T, strict=True):
        values, ticks = scale(svg, axis)
        read.append(np.exp(np.polyval(np.polyfit(ticks, np.log(values), 1), places)))
    assert len(dots) == len(tests.y)
    misses = np.abs(np.log(read)[:, :, None] - np.log([tests.y, predicted])[:, None, :]).max(axis=0)
    assert misses.min(axis=0).max() < 1e-3


def test_taylor_marker_lies_at_the_centred_rms_error(full_run, full_files):
    record, tests = full_run
    svg = full_files["figures/taylor.svg"]
    marker = next(use for use in ElementTree.fromstring(svg).iter(f"{SVG}use") if "#0b66a8" in use.get("style"))
    x, y = (np.polyval(np.polyfit(*scale(svg, axis)[::-1], 1), float(marker.get(axis))) for axis in "xy")
    predicted = tests.held_out[record.size]
    assert np.hypot(x, y) == pytest.approx(predicted.std() / tests.y.std(), abs=1e-3)
    assert np.hypot(x - 1, y) == pytest.approx((predicted - tests.y).std() / tests.y.std(), abs=1e-3)


def test_waterfall_shows_the_worst_explained_prediction(full_run, full_files):
    record, tests = full_run
    total = record.explanations.shap_base + sum(tests.shap.values())
    worst = np.nanargmax(np.abs(np.log(tests.y / tests.teachers["xgboost"])) + 0 * total)
    shown = texts(full_files["figures/shap-waterfall-worst.svg"])
    assert f"Row {tests.rows[worst]}, the worst prediction" in shown
    assert f"Predicted {np.exp(total[worst]):.3g}" in shown
    assert f"×{np.exp(tests.shap['fc'][worst]):.2f}" in shown


def test_figures_name_what_is_wrong(full_files):
    assert "undetermined" in texts(full_files["figures/constants.svg"])
    assert "infinite" in texts(full_files["figures/variance-inflation.svg"])
    assert [text for text in texts(full_files["figures/direction-audit.svg"]) if "!" in text] == ["↕ mixed !"]
    assert "Unseen studies; * all tests" in texts(full_files["figures/radar.svg"])
    assert {"÷", "sqrt", "fc", "0.25", "π"} < set(texts(full_files["figures/gene-1.svg"]))


@pytest.mark.parametrize(
    ("rows", "target", "text"),
    [
        (40, lambda y: y - np.median(y), "a - 2*d"),  # signed
        (40, lambda y: -y, "-d"),
        (40, lambda y: 0 * y + 5, "5"),
        (40, lambda y: y, "sqrt(-d)"),  # undefined everywhere
        (40, lambda y: y, "(fc - 50)*exp(d/1.3)"),  # wild, and of either sign
        (40, lambda y: y * 1e-12, "0*d"),
        (1, lambda y: y, "d"),
    ],
)
def test_odd_tests_still_give_figures(sample_run, rows, target, text):
    record, tests = sample_run(40)
    columns = {name: tests.columns[name][:rows] for name in ("d", "a", "fc")}
    inputs = tuple(variable for variable in record.formula.inputs if variable.name in columns)
    formula = replace(
        record.formula, expression=parse(text, columns), inputs=inputs, features=(), lookups=(), ratios=(), regions=()
    )
    y, predicted = target(tests.y)[:rows], formula.evaluate(columns)
    statistics = score(y, predicted)
    entry = replace(record.shown, formula=formula, in_sample=statistics, held_out=statistics, designs=(), trends=())
    record = replace(record, front=(entry, record.front[1]), size=formula.size, comparisons=())
    tests = replace(
        tests,
        columns=columns,
        y=y,
        rows=tests.rows[:rows],
        studies=tests.studies[:rows],
        held_out={formula.size: predicted},
        teachers={"xgboost": y},
    )
    files = report_files(record, tests)
    assert "figures/predicted-against-test.svg" in files
    assert (b"Test/predicted" in files["figures/error-box-plots.svg"]) == bool(y.min() > 0 or y.max() < 0)
    for name in set(files) - {"report.html"}:
        assert not re.search(r"\b(nan|inf)\b", " ".join(texts(files[name]))), name
