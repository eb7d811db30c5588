"""A figure one journal column wide, laid out with fixed margins. Lengths are in points."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from eqsmith.export.figures.panel import Panel, fix_ticks, tick_width
from eqsmith.export.figures.style import FONT_SIZE, GREY, RED, text_width
from eqsmith.export.figures.svg import Label, Rule, svg_element

COLUMN, PAGE = 252, 518  # 89 mm and 183 mm
_HEADING, _KEY_ROW = 15, 11
_BELOW, _RIGHT = 29, 10


class Canvas:
    """Panels in rows. Nothing is placed until `svg`, when the widths of the labels are known."""

    def __init__(self, height: float = 185, *, width: float = COLUMN, across: int = 1) -> None:
        self.figure = Figure(dpi=72)
        self.width = width
        self._row_height = height
        self._across = across
        self._panels: list[Panel] = []
        self._keys: list[Line2D] = []
        self._colour_bar: Axes | None = None

    @classmethod
    def grid(cls, panels: int) -> "Canvas":
        return cls(108, across=2) if panels > 1 else cls()

    @classmethod
    def rows(cls, labels: Sequence[str], x_label: str, pitch: float = 13) -> tuple["Canvas", Panel]:
        """One panel with a row for each label, at y = 0, 1, 2 from the top."""
        canvas = cls(_BELOW + pitch * (len(labels) + 0.6))
        axes = canvas.panel(x_label)
        fix_ticks(axes.yaxis, range(len(labels)), labels)
        axes.set_ylim(len(labels) - 0.3, -0.7)
        return canvas, axes

    def panel(self, x_label: str = "", y_label: str = "") -> Panel:
        axes = Panel(self.figure, (0, 0, 1, 1), xlabel=x_label, ylabel=y_label)
        self.figure.add_axes(axes)
        for axis, most in ((axes.xaxis, 3), (axes.yaxis, 4)):
            axis.set_major_locator(MaxNLocator(most if self._across > 1 else 5, steps=(1, 2, 2.5, 5, 10)))
        self._panels.append(axes)
        return axes

    def blank(self) -> Panel:
        """A panel without axes, which fills its place."""
        axes = self.panel()
        axes.framed = False
        return axes

    def key(self, label: str, **style: Any) -> None:
        """An entry of the legend, which stands below the panels."""
        self._keys.append(Line2D([], [], label=label, solid_capstyle="butt", **style))

    def dot_key(self, label: str, colour: str, marker: str = "o") -> None:
        self.key(label, color=colour, marker=marker, linestyle="none")

    def colour_bar(self, colours: ScalarMappable, label: str, ends: tuple[str, str] | None = None) -> None:
        self._colour_bar = self.figure.add_axes((0, 0, 1, 1))
        bar = self.figure.colorbar(colours, cax=self._colour_bar, label=label)
        if ends:
            bar.set_ticks(colours.get_clim(), labels=ends)

    def svg(self, heading: str, simulated: bool) -> str:
        key_widths = [text_width(str(key.get_label())) + 25 for key in self._keys] or [1.0]
        keys_across = len(key_widths) if sum(key_widths) < self.width else max(1, int(self.width // max(key_widths)))
        keys_height = _KEY_ROW * -(-len(self._keys) // keys_across) + 4 * bool(self._keys)
        panels_height = self._row_height * -(-len(self._panels) // self._across)
        height = keys_height + panels_height + (_HEADING if heading or simulated else 0) + 2
        self.figure.set_size_inches(self.width / 72, height / 72)
        bar_room = tick_width(self._colour_bar.yaxis) + 28 if self._colour_bar else 0
        cell = (self.width - bar_room) / self._across
        overlay: list[Label | Rule] = [
            Label(3, height - 10, heading, FONT_SIZE - 1, GREY),
            Label(self.width - 3, height - 10, "Simulated data" * simulated, FONT_SIZE - 1, RED, "end"),
        ]
        for number, axes in enumerate(self._panels):
            row, column = divmod(number, self._across)
            self._place(axes, column * cell, keys_height + panels_height - (row + 1) * self._row_height, cell)
            overlay += axes.overlay(column * cell, (column + 1) * cell)
        if self._colour_bar:
            bottom = keys_height + _BELOW
            self._move(self._colour_bar, self.width - bar_room - 2, bottom, 6, panels_height - _BELOW - 4)
        if self._keys:
            self.figure.legend(handles=self._keys, loc="lower center", ncols=keys_across)
        return svg_element(self.figure, overlay)

    def _place(self, axes: Panel, x: float, y: float, width: float) -> None:
        if axes.framed:
            # The last tick may stand at the very edge.
            left, right = axes.left_margin, max(_RIGHT, tick_width(axes.xaxis) / 2 + 1)
            self._move(axes, x + left, y + _BELOW, width - left - right, self._row_height - _BELOW - 4)
        else:
            self._move(axes, x + 2, y + 2, width - 4, self._row_height - 4)

    def _move(self, axes: Axes, x: float, y: float, width: float, height: float) -> None:
        across, up = 72 * self.figure.get_size_inches()
        axes.set_position((x / across, y / up, width / across, height / up))


@dataclass(frozen=True)
class Chart:
    """A figure, and the words that go with it on the page."""

    name: str  # of its file
    title: str
    caption: str
    canvas: Canvas
    heading: str = ""  # printed in the figure: which tests or model it shows
