"""The look that all figures share. The colours stay apart for colour-blind readers."""

from functools import lru_cache
from typing import Any
from unicodedata import east_asian_width

BLUE, ORANGE, GREEN, RED = "#0b66a8", "#d97a00", "#00875f", "#b3261e"
INK, GREY, PALE, SHADE = "#1c2530", "#59636e", "#9cc3e0", "#e6e8eb"
COLOURS = (ORANGE, GREEN, "#b0539a", "#56b4e9", "#7a5230", GREY, RED)
MARKERS = "osD^vP"
FONT_SIZE = 8
# Characters of no width mark up a label, as mathtext would cost more than the figure. `one_line` drops a user's own.
ITALIC, SUBSCRIPT, END = "\u2061", "\u2062", "\u2063"

SETTINGS: dict[Any, Any] = {
    "font.family": "DejaVu Sans",  # comes with Matplotlib, so the layout is the same on every machine
    "font.size": FONT_SIZE,
    "text.color": INK,
    "text.parse_math": False,  # a dollar sign in a name is text
    "svg.fonttype": "none",
    "path.simplify": False,
    "path.snap": False,
    "axes.edgecolor": GREY,
    "axes.facecolor": "none",
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.titley": 1.0,  # spares the search for a place
    "axes.formatter.limits": (-6, 7),
    "axes.formatter.useoffset": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0.7,
    "legend.borderaxespad": 0.1,
    "legend.columnspacing": 1.0,
    "legend.fontsize": FONT_SIZE - 0.5,
    "legend.frameon": False,
    "legend.handlelength": 1.7,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.3,
    "ytick.color": GREY,  # of a colour bar
    "ytick.labelcolor": INK,
    "ytick.labelsize": FONT_SIZE - 0.5,
    "ytick.major.pad": 2.5,
    "ytick.major.size": 2.5,
    "ytick.major.width": 0.6,
}


def series_style(number: int, **others: Any) -> dict[str, Any]:
    """A colour and a marker for each of several models. Only the first is blue."""
    colour = COLOURS[(number - 1) % len(COLOURS)] if number else BLUE
    return {"color": colour, "marker": MARKERS[number % len(MARKERS)], **others}


@lru_cache(maxsize=4096)
def text_width(text: str) -> float:
    """Roughly, in points. The reader's font decides the true width."""
    return FONT_SIZE * sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if letter in (ITALIC, SUBSCRIPT, END):
        return 0.0
    if letter in "mwMW%&@—…" or east_asian_width(letter) in "WF":
        return 0.95
    return 0.3 if letter in " .,:;/()[]fijlrtI'" else 0.58 if letter.islower() or letter.isdigit() else 0.72
