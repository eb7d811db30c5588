"""Matplotlib's SVG made small, with symbols set in italics and subscripts."""

import re
from io import StringIO

from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

# Characters of no width mark up a label, as mathtext would cost more than the figure. `one_line` drops a user's own.
ITALIC, SUBSCRIPT, END = "\u2061", "\u2062", "\u2063"
_NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
_ROOT = 'font-family="Helvetica, Arial, DejaVu Sans, sans-serif" stroke-linejoin="round"'
_TEXT = re.compile(r"(?<=>)([^<]*</text>)")
_SHORTER = (
    (re.compile(r"\s+"), " "),
    (re.compile(r"(^| )(?=<)|(?<=>) | (?=\")"), ""),
    (re.compile(r'(?<=<g) id="[^"]*"| font-family: [^;"]*;?| transform="rotate\(-0 [^"]*"'), ""),
    (re.compile(r"M (\S+ \S+) L \1(?=[ \"])"), r"M\1h.01"),  # a dot
)
_GEOMETRY = re.compile(r' (?:d|x|y)="[^"]*"')
_SURPLUS_DIGITS = re.compile(r"(?<=\.\d\d)\d+")


def svg_element(figure: Figure) -> str:
    """The figure as an `<svg>` element that can stand in a page beside others."""
    buffer = StringIO()
    FigureCanvasSVG(figure).print_svg(buffer, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    # The first block is a style sheet, which in a page would apply to every element.
    body = buffer.getvalue().split("</defs>", 1)[1]
    parts = _TEXT.split(body)
    parts[::2] = map(_shortened, parts[::2])
    parts[1::2] = map(_typeset, parts[1::2])
    width, height = (f"{72 * inches:g}" for inches in figure.get_size_inches())
    return f'<svg width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}" {_ROOT}>{"".join(parts)}'


def svg_file(element: str) -> bytes:
    return f'<?xml version="1.0" encoding="utf-8"?>\n<svg {_NAMESPACES}{element.removeprefix("<svg ")}\n'.encode()


def _shortened(markup: str) -> str:
    markup = _GEOMETRY.sub(lambda attribute: _SURPLUS_DIGITS.sub("", attribute[0]), markup)
    for pattern, replacement in _SHORTER:
        markup = pattern.sub(replacement, markup)
    return markup


def _typeset(text: str) -> str:
    text = re.sub(f"{ITALIC}(.*?){END}", r'<tspan font-style="italic">\1</tspan>', text)
    # Firefox ignores baseline-shift, so the line moves down and then up again.
    lowered = '<tspan dy="2" font-size="78%">\\1</tspan><tspan dy="-2">\u200b</tspan>'
    return re.sub(f"{SUBSCRIPT}(.*?){END}", lowered, text)
