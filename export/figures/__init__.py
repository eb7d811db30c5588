"""Figures for the report and for papers: every one that the record and the tests have the data for."""

import threading
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import matplotlib
import numpy as np

from eqsmith.data.scored import ScoredTests
from eqsmith.export.figures import accuracy, columns, origin, response, rivals, teachers, trends
from eqsmith.export.figures.canvas import COLUMN, Chart
from eqsmith.export.figures.explained import Explained, explained_rows
from eqsmith.export.figures.shap_single import single_tests
from eqsmith.export.figures.shap_summary import summaries
from eqsmith.export.figures.style import SETTINGS
from eqsmith.export.figures.view import Labels, Sample
from eqsmith.formulas.record import Record

# Matplotlib's settings belong to the whole process.
_DRAWING = threading.Lock()


@dataclass(frozen=True)
class Drawing:
    name: str
    section: str  # of the report
    title: str
    caption: str
    svg: str  # an <svg> element
    wide: bool


def draw_figures(record: Record, tests: ScoredTests | None) -> list[Drawing]:
    with _DRAWING, matplotlib.rc_context(), warnings.catch_warnings(), np.errstate(all="ignore"):
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(SETTINGS)
        # Text stays text, so the reader's fonts supply the letters that Matplotlib's lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        return [
            _drawn(chart, section, record.provenance.simulated)
            for section, charts in _charts(record, tests)
            for chart in charts
        ]


def _drawn(chart: Chart, section: str, simulated: bool) -> Drawing:
    matplotlib.rcParams["svg.hashsalt"] = chart.name  # ids that repeat from run to run, but not within a page
    svg = chart.canvas.svg(chart.heading, simulated)
    return Drawing(chart.name, section, chart.title, chart.caption, svg, chart.canvas.width > COLUMN)


def _charts(record: Record, tests: ScoredTests | None) -> Iterator[tuple[str, Iterator[Chart]]]:
    labels = Labels(record.formula)
    sample = Sample(record, tests) if tests and len(tests.y) else None
    yield "front", accuracy.front(record, labels)
    yield "origin", origin.constants(record.shown.origin.constants, labels)
    yield "origin", origin.genes(record.shown.origin.genes, labels)
    yield "studies", trends.studies(record, sample, labels)
    yield "rivals", rivals.radar(record)
    if sample:
        yield "accuracy", accuracy.agreement(sample, labels)
        yield "accuracy", accuracy.errors(sample, labels)
        yield "trends", trends.own_trends(sample, labels)
        yield "rivals", rivals.spreads(sample, labels)
        yield "rivals", teachers.intervals(sample, labels)
        yield "models", rivals.each_model(sample, labels)
        yield "table", columns.distributions(sample, labels)
    yield "rivals", rivals.fold_scores(record)
    if record.teaching:
        yield "tuning", teachers.tuning(record.teaching, labels)
    yield from _explanations(record, tests, labels)


def _explanations(record: Record, tests: ScoredTests | None, labels: Labels) -> Iterator[tuple[str, Iterator[Chart]]]:
    found = record.explanations
    if found is None:
        return
    heading = teachers.teacher_heading(record.teaching.teacher if record.teaching else "")
    yield "table", columns.correlations(found, labels)
    yield "explanations", response.sweeps(found.sweeps, record.formula, labels, heading)
    if found.surface:
        yield "explanations", response.surface(found.surface, record.formula, labels, heading)
    yield "explanations", teachers.audit(found.audit, record, labels, heading)
    for importance in found.importances:
        yield (
            "shap" if importance.method == "SHAP" else "explanations",
            teachers.importance(importance, labels, heading),
        )
    if record.teaching:
        yield "explanations", teachers.own_importances(record.teaching, labels)
    if tests and len(positions := explained_rows(tests)):
        shap = Explained(record, found, Sample(record, tests, positions), heading)
        yield "shap", summaries(shap)
        yield "shap", single_tests(shap)
