"""Matplotlib's SVG made small, with our labels over it, their symbols set in italics and subscripts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from io import StringIO
from typing import Literal

from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from eqsmith.export.figures.style import END, FONT_SIZE, GREY, INK, ITALIC, SUBSCRIPT

_NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
_ROOT = 'font-family="Helvetica, Arial, DejaVu Sans, sans-serif" stroke-linejoin="round"'
_TEXT = re.compile(r"(?<=>)([^<]*</text>)")
_GEOMETRY = re.compile(r' (?:d|x|y)="[^"]*"')
_SURPLUS_DIGITS = re.compile(r"(\.\d\d)\d+")
_DOT = re.compile(r"M (\S+ \S+) L \1(?=[ \"])")
_UNNEEDED = re.compile(r'(?<=<g) id="[^"]*"| font-family: [^;"]*;?| transform="rotate\(-0 [^"]*"')


@dataclass(frozen=True)
class Label:
    """In points from the lower left corner."""

    x: float
    y: float  # of the baseline, unless `centred`
    text: str
    size: float = FONT_SIZE
    colour: str = INK
    anchor: Literal["start", "middle", "end"] = "start"
    centred: bool = False
    angle: float = 0
    bold: bool = False


@dataclass(frozen=True)
class Rule:
    x0: float
    y0: float
    x1: float
    y1: float


def svg_element(figure: Figure, overlay: Sequence[Label | Rule]) -> str:
    """The figure as an `<svg>` element that can stand in a page beside others."""
    buffer = StringIO()
    FigureCanvasSVG(figure).print_svg(buffer, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    # The first block is a style sheet, which in a page would apply to every element.
    parts = _TEXT.split(buffer.getvalue().split("</defs>", 1)[1].rpartition("</svg>")[0])
    parts[::2] = map(_shortened, parts[::2])
    parts[1::2] = map(_typeset, parts[1::2])
    width, height = 72 * figure.get_size_inches()
    rules = (item for item in overlay if isinstance(item, Rule))
    if path := "".join(f"M{r.x0:.2f} {height - r.y0:.2f}L{r.x1:.2f} {height - r.y1:.2f}" for r in rules):
        parts.append(f'<path d="{path}" stroke="{GREY}" stroke-width="0.6"/>')
    parts += [_text(item, height) for item in overlay if isinstance(item, Label) and item.text]
    size = f'width="{width:g}pt" height="{height:g}pt" viewBox="0 0 {width:g} {height:g}"'
    return f"<svg {size} {_ROOT}>{''.join(parts)}</svg>"


def svg_file(element: str) -> bytes:
    return f'<?xml version="1.0" encoding="utf-8"?>\n<svg {_NAMESPACES}{element.removeprefix("<svg ")}\n'.encode()


def _text(label: Label, height: float) -> str:
    x, y = f"{label.x:.2f}", f"{height - label.y + 0.35 * label.size * label.centred:.2f}"
    look = f'font-size="{label.size:.3g}" fill="{label.colour}" text-anchor="{label.anchor}"'
    look += ' font-weight="bold"' * label.bold + f' transform="rotate({-label.angle:g} {x} {y})"' * bool(label.angle)
    return f'<text x="{x}" y="{y}" {look}>{_typeset(escape(label.text))}</text>'


def _shortened(markup: str) -> str:
    markup = _GEOMETRY.sub(lambda attribute: _SURPLUS_DIGITS.sub(lambda digits: digits[1], attribute[0]), markup)
    markup = _DOT.sub(lambda dot: f"M{dot[1]}h.01", " ".join(markup.split()))
    return _UNNEEDED.sub("", markup.replace("> <", "><"))


def _typeset(text: str) -> str:
    text = re.sub(f"{ITALIC}(.*?){END}", r'<tspan font-style="italic">\1</tspan>', text)
    # Firefox ignores baseline-shift, so the line moves down and then up again.
    lowered = '<tspan dy="2" font-size="78%">\\1</tspan><tspan dy="-2">\u200b</tspan>'
    return re.sub(f"{SUBSCRIPT}(.*?){END}", lowered, text)
