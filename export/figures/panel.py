"""A panel whose ticks and labels are written straight into the SVG.

Matplotlib draws the data. Its own ticks and texts would take longer than all other files of a run together.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis, YAxis
from matplotlib.ticker import FixedFormatter, FixedLocator

from eqsmith.export.figures.style import FONT_SIZE, text_width
from eqsmith.export.figures.svg import Label, Rule

_TICK, _TICK_SIZE = 2.5, FONT_SIZE - 0.5
_TITLE_ROOM = 13


class _Tickless(Axis):
    """Matplotlib makes ticks just to hand them these settings, which is half the cost of a panel."""

    def set_clip_path(self, *arguments: Any, **settings: Any) -> None:
        pass

    def grid(self, *arguments: Any, **settings: Any) -> None:
        pass


class _Across(_Tickless, XAxis):
    pass


class _Up(_Tickless, YAxis):
    pass


class Panel(Axes):
    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.set_axis_off()
        self.framed = True
        self._written: list[Label] = []

    def _init_axis(self) -> None:
        self.xaxis, self.yaxis = _Across(self, clear=False), _Up(self, clear=False)

    def write(self, x: float, y: float, text: str, **look: Any) -> None:
        """A text at a place in the data's units. `look` sets the other fields of a `Label`."""
        self._written.append(Label(x, y, text, **look))

    @property
    def left_margin(self) -> float:
        return tick_width(self.yaxis) + 8 + _TITLE_ROOM * bool(self.get_ylabel())

    def overlay(self, start: float, end: float) -> Iterator[Label | Rule]:
        """All that Matplotlib does not draw, once the panel lies between `start` and `end` on a figure of 72 dpi."""
        self.apply_aspect()
        if self.framed:
            yield from self._frame(start, end)
        self.get_xlim()  # settles the scales
        for label in self._written:
            x, y = self.transData.transform((label.x, label.y))
            yield replace(label, x=x, y=y)

    def _frame(self, start: float, end: float) -> Iterator[Label | Rule]:
        left, bottom, right, top = self.bbox.extents
        yield Rule(left, bottom, right, bottom)
        for x, text in _ticks(self.xaxis, left, right):
            yield Rule(x, bottom, x, bottom - _TICK)
            yield Label(x, bottom - 10.7, text, size=_TICK_SIZE, anchor="middle")
        ticks = _ticks(self.yaxis, bottom, top)
        if ticks:
            yield Rule(left, bottom, left, top)
        for y, text in ticks:
            yield Rule(left, y, left - _TICK, y)
            yield Label(left - 2 * _TICK, y, text, size=_TICK_SIZE, anchor="end", centred=True)
        # A title too long for the panel is centred on the whole width.
        fits = text_width(self.get_xlabel()) < right - left
        yield Label((left + right if fits else start + end) / 2, bottom - 22, self.get_xlabel(), anchor="middle")
        x = left - self.left_margin + _TITLE_ROOM - 3
        yield Label(x, (bottom + top) / 2, self.get_ylabel(), anchor="middle", angle=90)


def fix_ticks(axis: Axis, places: Sequence[float], texts: Sequence[str]) -> None:
    axis.set_major_locator(FixedLocator(places))
    axis.set_major_formatter(FixedFormatter(texts))


def tick_width(axis: Axis) -> float:
    return max((text_width(text) for _, text in _ticks(axis, 0, 1)), default=0)


def _ticks(axis: Axis, start: float, end: float) -> list[tuple[float, str]]:
    """The place and text of each tick, on an axis drawn from `start` to `end`."""
    values = list(axis.get_majorticklocs())
    low, high, *scaled = axis.get_transform().transform(np.array([*axis.get_view_interval(), *values], dtype=float))
    shares = ((value - low) / (high - low) for value in scaled)
    texts = axis.get_major_formatter().format_ticks(values)
    return [
        (start + at * (end - start), text) for at, text in zip(shares, texts, strict=True) if abs(at - 0.5) < 0.5001
    ]
