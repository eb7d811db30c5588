"""Boxes as MathML for a page, and as OMML, the native equations of Word."""

from html import escape

from eqsmith.export.typeset.layout import (
    EQUALS,
    MINUS,
    SLASH,
    THIN,
    Atom,
    Box,
    Fence,
    Fraction,
    Root,
    Row,
    Scripts,
    is_tall,
)

_OMML = "http://schemas.openxmlformats.org/officeDocument/2006/math"
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
# Without it, Word sets upright words in the paragraph's font.
_FONT = '<w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr>'


def to_mathml(box: Box, *, block: bool = False) -> str:
    display = 'display="block"' if block else 'displaystyle="true"'
    return f"<math {display}>{_mathml(box)}</math>"


def to_omml(box: Box) -> str:
    return f'<m:oMath xmlns:m="{_OMML}" xmlns:w="{_WORD}">{_omml(box)}</m:oMath>'


def _mathml(box: Box) -> str:
    match box:
        case Atom("space"):
            return '<mspace width="0.17em"></mspace>'
        case Atom() if box == SLASH:
            return '<mo lspace="0" rspace="0" stretchy="false">/</mo>'
        case Atom("word", text):
            return f'<mi mathvariant="normal">{escape(text)}</mi>'
        case Atom(kind, text):
            tag = {"number": "mn", "operator": "mo"}.get(kind, "mi")
            return f"<{tag}>{escape(text)}</{tag}>"
        case Row(items):
            # A browser would space the sign in "= -2" as it does a subtraction.
            parts = (
                '<mo form="prefix">−</mo>' if item == MINUS and before in (EQUALS, THIN) else _mathml(item)
                for before, item in zip((None, *items), items, strict=False)
            )
            return f"<mrow>{''.join(parts)}</mrow>"
        case Fraction(top, bottom):
            return f'<mfrac displaystyle="true">{_mathml(top)}{_mathml(bottom)}</mfrac>'
        case Root(body, degree):
            return f"<mroot>{_mathml(body)}<mn>{degree}</mn></mroot>" if degree else f"<msqrt>{_mathml(body)}</msqrt>"
        case Scripts(base, below, above):
            tag = "m" + "sub" * bool(below) + "sup" * bool(above)
            return f"<{tag}>{''.join(_mathml(part) for part in (base, below, above) if part)}</{tag}>"
        case Fence(body, marks):
            stretchy = str(is_tall(body)).lower()
            left, right = (f'<mo stretchy="{stretchy}" lspace="0" rspace="0">{mark}</mo>' for mark in marks)
            return f"<mrow>{left}{_mathml(body)}{right}</mrow>"


def _omml(box: Box) -> str:
    match box:
        case Atom(kind, text):
            # "nor" marks plain text, in which Word reads no character as an operator.
            style = {"word": "<m:nor/>", "function": '<m:sty m:val="p"/>'}.get(kind, "<m:lit/>" * (box == SLASH))
            properties = f"<m:rPr>{style}</m:rPr>" if style else ""
            return f'<m:r>{properties}{_FONT}<m:t xml:space="preserve">{escape(text)}</m:t></m:r>'
        case Row(items):
            return "".join(map(_omml, items))
        case Fraction(top, bottom):
            return f"<m:f>{_slot('num', top)}{_slot('den', bottom)}</m:f>"
        case Root(body, degree):
            hidden = '<m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/>'
            return f"<m:rad>{_slot('deg', Atom('number', degree)) if degree else hidden}{_slot('e', body)}</m:rad>"
        case Scripts(base, below, above):
            tag = "s" + "Sub" * bool(below) + "Sup" * bool(above)
            return f"<m:{tag}>{_slot('e', base)}{_slot('sub', below)}{_slot('sup', above)}</m:{tag}>"
        case Fence(body, marks):
            ends = f'<m:begChr m:val="{marks[0]}"/><m:endChr m:val="{marks[1]}"/>'
            return f"<m:d><m:dPr>{ends}</m:dPr>{_slot('e', body)}</m:d>"


def _slot(tag: str, box: Box | None) -> str:
    return f"<m:{tag}>{_omml(box)}</m:{tag}>" if box else ""
