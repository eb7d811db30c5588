"""Boxes and users' text as LaTeX that pdflatex compiles with amsmath alone."""

import re
import unicodedata

from eqsmith.export.formats import one_line
from eqsmith.export.typeset.layout import Atom, Box, Fence, Fraction, Root, Row, Scripts, is_tall
from eqsmith.export.typeset.notation import GREEK

_MATH = (
    {letter: "\\" + name for name, letter in GREEK.items()}
    | dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))
    | {"ε": r"\varepsilon", "ϵ": r"\epsilon", "ϕ": r"\phi", "φ": r"\phi", "ς": r"\varsigma", "µ": r"\mu"}
    | {"−": "-", "×": r"\times", "⋅": r"\cdot", "·": r"\cdot", "′": r"\prime", "\u2009": r"\,", "\u2005": r"\;"}
    | {"≤": r"\le", "≥": r"\ge", "≈": r"\approx", "±": r"\pm", "°": r"{}^\circ", "∞": r"\infty", "∆": r"\Delta"}
)
_TEXT = {
    **{mark: "\\" + mark for mark in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "\u2013": "--",
    "\u2014": "---",
    "\u2018": "`",
    "\u2019": "'",
    "\u201c": "``",
    "\u201d": "''",
    '"': r"{\fontencoding{T1}\selectfont\textquotedbl}",
}
# A pair such as -- or ,, would be set as one character.
_PIECE = re.compile(r"(?P<raised>[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+)|(?P<doubled>[-,'])(?=(?P=doubled))|[^A-Za-z0-9 ]")
# Accented letters that LaTeX reads as they are: in any font encoding, and in T1 only.
_ANY_ENCODING = re.compile("[À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİıĴ-ķĹ-ľŁ-ňŌ-ťŨ-űŴ-ž]")
_T1_ONLY = "ÐðÞþĄąĐđĘęĮįŊŋŲų«»"
# A plain TeX installation has no Cyrillic font.
_CYRILLIC = dict(
    zip(
        "абвгдеёжзийклмнопрстуфхцчшщъыьэюяіїєґ",
        "a b v g d e yo zh z i y k l m n o p r s t u f kh ts ch sh shch ' y ' e yu ya i yi ye g".split(),  # noqa: SIM905
        strict=True,
    )
)


def escaped(text: str) -> str:
    """Text that shows as itself. A character that pdflatex has no font for shows as its code point."""
    return _PIECE.sub(_piece, unicodedata.normalize("NFC", one_line(text)))


def _piece(match: re.Match[str]) -> str:
    if match["raised"]:
        return rf"\textsuperscript{{{unicodedata.normalize('NFKC', match[0]).replace('−', '--')}}}"
    return _character(match[0]) + "{}" * bool(match["doubled"])


def can_be_set(text: str) -> bool:
    return "[U+" not in escaped(text)


def _character(mark: str) -> str:
    if mark in _TEXT:
        return _TEXT[mark]
    if mark.isascii() or _ANY_ENCODING.match(mark):
        return mark
    if mark in _MATH:
        return rf"\ensuremath{{{_MATH[mark]}}}"
    if mark in _T1_ONLY:
        return rf"{{\fontencoding{{T1}}\selectfont {mark}}}"
    if latin := _CYRILLIC.get(mark.lower()):
        return latin.capitalize() if mark.isupper() else latin
    bare = "".join(part for part in unicodedata.normalize("NFKD", mark) if not unicodedata.combining(part))
    return "".join(map(_character, bare)) if bare and bare != mark else rf"\allowbreak{{}}[U+{ord(mark):04X}]"


class Latex:
    fraction = r"\frac"

    def print(self, box: Box) -> str:
        match box:
            case Atom():
                return self.atom(box)
            case Row(items):
                return " ".join(map(self.print, items))
            case Fraction(top, bottom, inner):
                command = r"\dfrac" if inner else self.fraction
                return f"{command}{{{self.print(top)}}}{{{self.print(bottom)}}}"
            case Root(body, degree):
                return rf"\sqrt{f'[{degree}]' * bool(degree)}{{{self.print(body)}}}"
            case Scripts(base, below, above):
                scripts = (f"{mark}{{{self.print(part)}}}" for mark, part in (("_", below), ("^", above)) if part)
                return self.print(base) + "".join(scripts)
            case Fence(body, marks):
                if is_tall(body) or marks == "||":
                    return rf"\left{marks[0]} {self.print(body)} \right{marks[1]}"
                return f"{marks[0]}{self.print(body)}{marks[1]}"

    def atom(self, atom: Atom) -> str:
        if atom.kind == "function":
            return rf"\operatorname{{{atom.text}}}"
        if atom.kind != "word" and (atom.text.isascii() or atom.text in _MATH):
            return _MATH.get(atom.text, atom.text)
        if re.fullmatch("[0-9A-Za-z,.]+", atom.text):
            return rf"\mathrm{{{atom.text}}}"
        return self.text(atom)

    def text(self, atom: Atom) -> str:
        return rf"\text{'it' if atom.kind == 'letter' else 'normal'}{{{escaped(atom.text)}}}"


class MathText(Latex):
    """Matplotlib's dialect, for names of letters, digits and underscores."""

    fraction = r"\dfrac"

    def text(self, atom: Atom) -> str:
        letters = atom.text.replace("_", r"\_")
        return letters if atom.kind == "letter" else rf"\mathrm{{{letters}}}"
