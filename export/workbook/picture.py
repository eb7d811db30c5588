"""The typeset equation as a picture, since a cell cannot hold one."""

import re
from dataclasses import dataclass
from io import BytesIO
from threading import Lock

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser
from PIL import Image

from eqsmith.export.factors import for_print
from eqsmith.export.typeset import Layout, symbols
from eqsmith.export.typeset.latex import MathText
from eqsmith.formulas.formula import Formula

_MOST_EQUATIONS = 16
_SHARPNESS = 2.5  # pixels of the picture to one of the screen
_DPI = 96 * _SHARPNESS
_GAP = round(12 * _SHARPNESS)
# What Matplotlib's own fonts hold: Latin, Greek and Russian letters.
_DRAWABLE = re.compile(r"[0-9A-Za-z_,.À-ÖØ-öø-žΑ-ΡΣ-Ωα-ωА-я]*")
_PARSING = Lock()  # Matplotlib shares one parser between threads


@dataclass(frozen=True)
class Picture:
    png: bytes
    height: int  # in pixels of the screen


def load_fonts() -> None:
    _drawn(r"\sqrt{x_1} + \mathrm{a}", 15)


def _drawn(mathematics: str, size: float) -> tuple[Image.Image, int]:
    """The ink, and its height above the baseline."""
    with _PARSING:
        drawn = MathTextParser("agg").parse(f"${mathematics}$", _DPI, FontProperties(size=size, math_fontfamily="stix"))
    return Image.fromarray(np.asarray(drawn.image)), round(drawn.height - drawn.depth)


def equation_picture(formula: Formula, width: int) -> Picture | None:
    """The equation, then its factors and features side by side. None where the fonts lack a letter."""
    factored, notation = for_print(formula), symbols(formula)
    used = formula.needs(formula.expression) | {formula.target.name}
    if not all(_DRAWABLE.fullmatch(notation[name].base + notation[name].subscript) for name in used):
        return None
    # The Calculator lists every step in words too, so a long tail can be left out.
    steps = [(step.name, step.expression) for step in (*factored.factors, *factored.features)]
    equations = [(formula.target.name, factored.expression), *steps][:_MOST_EQUATIONS]
    lines: list[list[tuple[Image.Image, int]]] = []
    for position, equation in enumerate(equations):
        ink, ascent = _drawn(MathText().print(Layout(notation).equation(*equation)), 12 if position else 15)
        if position < 2 or sum(part.width + 3 * _GAP for part, _ in lines[-1]) + ink.width > width * _SHARPNESS:
            lines.append([])
        lines[-1].append((ink, ascent))

    placed, top = [], 0
    for line in lines:
        left, baseline = 0, top + max(ascent for _, ascent in line)
        for ink, ascent in line:
            placed.append((ink, left, baseline - ascent))
            left += ink.width + 3 * _GAP
        top = max(y + ink.height for ink, _, y in placed) + _GAP
    page = Image.new("L", (max(x + ink.width for ink, x, _ in placed), top - _GAP), "white")
    for ink, x, y in placed:
        page.paste(0, (x, y), ink)
    # A row is at most 545 pixels high.
    sharpness = max(_SHARPNESS, page.width / width, page.height / 500)
    file = BytesIO()
    page.save(file, "png", dpi=(96 * sharpness, 96 * sharpness))
    return Picture(file.getvalue(), round(page.height / sharpness))
