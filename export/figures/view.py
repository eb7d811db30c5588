"""What the figures are drawn from: labels, and the tests with their predictions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from eqsmith.data.dataset import Ints
from eqsmith.data.scored import ScoredTests, has_ratios, spaced
from eqsmith.export import account
from eqsmith.export.figures.style import END, ITALIC, SUBSCRIPT, text_width
from eqsmith.export.formats import one_line, unit_text
from eqsmith.export.typeset import symbol_of, symbols
from eqsmith.formulas.evaluator import Floats
from eqsmith.formulas.formula import Formula
from eqsmith.formulas.record import Record

Item = TypeVar("Item")
PANEL_TESTS = 2000
_PANELS = 6


def shortened(text: str, width: float = 105) -> str:
    """A user's text on one line of about this many points."""
    text = one_line(text)
    if text_width(text) <= width:
        return text
    # Names that are long tend to differ at their ends.
    keep = next((keep for keep in range(int(width), 3, -1) if text_width(text[:keep] + text[-5:]) < width - 8), 3)
    return f"{text[:keep]}…{text[-5:]}"


def file_name(name: str) -> str:
    """The part of a model's name that any file system accepts."""
    return "-".join(re.findall("[a-z0-9]+", name.lower()))[:30].rstrip("-")


def sheets(stem: str, items: Sequence[Item]) -> Iterator[tuple[str, Sequence[Item]]]:
    """Items shared out over figures of a few panels, each with the name of its file."""
    count = -(-len(items) // _PANELS)
    each = 2 * -(-len(items) // (2 * count or 1))  # full rows of two
    for number in range(count):
        yield f"{stem}-{number + 1}" if number else stem, items[number * each : (number + 1) * each]


class Labels:
    """Names as symbols, with their units."""

    def __init__(self, formula: Formula) -> None:
        self._symbols = symbols(formula)
        self._units = {item.name: item.unit for item in (formula.target, *formula.inputs, *formula.features)}
        self.target = formula.target.name

    def symbol(self, name: str) -> str:
        symbol = self._symbols.get(name) or symbol_of(name)
        base = shortened(symbol.base, 80)
        text = (f"{ITALIC}{base}{END}" if len(base) == 1 else base) + symbol.raised
        return text + (f"{SUBSCRIPT}{shortened(symbol.subscript, 60)}{END}" if symbol.subscript else "")

    def with_unit(self, text: str, name: str) -> str:
        unit = shortened(unit_text(self._units.get(name, "")), 50)
        return f"{text} [{unit}]" if unit else text

    def axis(self, name: str) -> str:
        return self.with_unit(self.symbol(name), name)


@dataclass(frozen=True)
class Predictions:
    """One model on the shown tests."""

    name: str
    values: Floats
    basis: str  # held-out or in-sample, in words


class Sample:
    """The tests that the figures show."""

    def __init__(self, record: Record, tests: ScoredTests, positions: Ints | None = None) -> None:
        self.record, self.tests = record, tests
        self.positions = spaced(len(tests.y), account.MAX_SHOWN_TESTS) if positions is None else positions
        self.y = tests.y[self.positions]
        self.rows = tests.rows[self.positions]
        self.columns = {name: column[self.positions] for name, column in tests.columns.items()}
        self.relative = has_ratios(tests.y)

    @cached_property
    def values(self) -> dict[str, NDArray[Any]]:
        return self.record.formula.values(self.columns)

    @cached_property
    def own(self) -> Predictions:
        """The formula as printed."""
        predicted = self.record.formula.evaluate(self.columns)
        return Predictions("Formula", np.broadcast_to(predicted, self.y.shape), account.in_sample_label(self.record))

    @cached_property
    def judged(self) -> Predictions:
        """What the headline error is taken on: held-out predictions, where there are any."""
        held_out = self.tests.held_out.get(self.record.size)
        if held_out is None:
            return self.own
        return Predictions("Formula", held_out[self.positions], account.held_out_label(self.record))

    @cached_property
    def teachers(self) -> tuple[Predictions, ...]:
        scores = self.record.teaching.scores if self.record.teaching else ()
        return tuple(
            Predictions(name, self.tests.teachers[name][self.positions], account.held_out_label(self.record))
            for name in (score.name for score in scores)
            if name in self.tests.teachers
        )

    @cached_property
    def comparisons(self) -> tuple[Predictions, ...]:
        """Those whose inputs are among the stored columns."""
        return tuple(
            Predictions(other.name, np.broadcast_to(other.formula.evaluate(self.columns), self.y.shape), "All tests")
            for other in self.record.comparisons
            if all(variable.name in self.columns for variable in other.formula.used_inputs)
        )

    @property
    def perfect(self) -> float:
        """The error of a perfect prediction."""
        return float(self.relative)

    def errors(self, predictions: Predictions) -> Floats:
        """Test/predicted, or test minus predicted for a signed target."""
        return self.y / predictions.values if self.relative else self.y - predictions.values

    def error_label(self, labels: Labels) -> str:
        return "Test/predicted" if self.relative else labels.with_unit("Test − predicted", labels.target)

    def thinned(self) -> tuple[Ints, str]:
        """The shown tests that a small panel has room for, and a sentence if they are not all."""
        note = f" Each panel shows {PANEL_TESTS:,} tests, evenly spaced." * (len(self.y) > PANEL_TESTS)
        return spaced(len(self.y), PANEL_TESTS), note
