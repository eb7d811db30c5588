"""`formula.tex`: a whole document, with the part to paste marked in it."""

import re
from itertools import count

from eqsmith.export.document.content import Block, Bullets, Equations, Heading, Paragraph, Table, Text, document
from eqsmith.export.typeset import Symbol
from eqsmith.export.typeset.latex import Latex, can_be_set, escaped
from eqsmith.formulas.record import Record

BEGIN_FRAGMENT = "% ---- begin fragment: paste into any document that loads amsmath ----"
END_FRAGMENT = "% ---- end fragment ----"
_ROWS_ON_A_PAGE = 24  # a tabular cannot break, and longtable would fail in two columns

_PREAMBLE = r"""% Compile with pdflatex. The formula alone, to paste, is marked as the fragment below.
\documentclass[11pt,a4paper]{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern}
\usepackage{amsmath}
\usepackage[margin=24mm]{geometry}
\allowdisplaybreaks
\raggedbottom
\setlength{\jot}{7pt}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\setlength{\emergencystretch}{4em}

\begin{document}"""


def latex_document(record: Record) -> str:
    stood_in: dict[str, Symbol] = {}

    def with_stand_ins(symbols: dict[str, Symbol]) -> dict[str, Symbol]:
        free = (symbol for n in count(1) if (symbol := Symbol("x", str(n))) not in symbols.values())
        stood_in.update({name: next(free) for name, own in symbols.items() if not can_be_set(own.base + own.subscript)})
        return symbols | stood_in

    content = document(record, with_stand_ins)
    key = [
        f"% x_{symbol.subscript} stands for {name}, which pdflatex has no font for."
        for name, symbol in stood_in.items()
    ]
    parts = [
        _PREAMBLE,
        rf"{{\raggedright\LARGE\bfseries {_text(content.title)}\par}}",
        *map(_block, content.opening),
        "\n".join([BEGIN_FRAGMENT, *key, "\n".join(map(_block, content.statement)), END_FRAGMENT]),
        *map(_block, content.evidence),
        "\\end{document}\n",
    ]
    return "\n\n".join(parts)


def _text(part: Text) -> str:
    if not isinstance(part, str):
        return f"${Latex().print(part)}$"
    # A word too long for its line, such as a checksum, may break anywhere.
    words = re.sub(r"\S{70}(?=\S)", lambda word: "\0".join(re.findall(".{1,10}", word[0])) + "\0", part).split("\0")
    spaced = (" " * word.startswith(" ") + escaped(word) + " " * word.endswith(" ") for word in words)
    # TeX cannot read a line of any length.
    return re.sub(r"(.{100,}?) ", "\\1\n", "\\allowbreak%\n".join(spaced))


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return rf"\subsection*{{{_text(text)}}}"
        case Paragraph(parts, tone):
            text = "".join(_text(part).replace(", ", ",\n") if part == ", " else _text(part) for part in parts)
            return {
                "warning": rf"\par\noindent\fbox{{\parbox{{0.98\linewidth}}{{\raggedright\bfseries {text}}}}}\par",
                "small": rf"{{\footnotesize {text}\par}}",
                "lead-in": rf"{text}\nopagebreak",
            }.get(tone, text)
        case Bullets(items):
            lines = (rf"  \item {''.join(map(_text, item))}" for item in items)
            return "\n".join(
                [r"\begin{itemize}\setlength{\itemsep}{0pt}\setlength{\parskip}{0pt}", *lines, r"\end{itemize}"]
            )
        case Equations(sides, numbered):
            kind = "align" if numbered else "align*"
            # A calculation that runs on names its result once.
            body = " \\\\\n".join(
                f"  {'' if n and left == sides[n - 1][0] else Latex().print(left)} &= {Latex().print(right)}"
                for n, (left, right) in enumerate(sides)
            )
            return f"\\begin{{{kind}}}\n{body}\n\\end{{{kind}}}"
        case Table(rows=rows):
            starts = range(0, len(rows), _ROWS_ON_A_PAGE)
            return "\n".join(_tabular(block, rows[start : start + _ROWS_ON_A_PAGE]) for start in starts)


def _tabular(table: Table, rows: tuple[tuple[Text, ...], ...]) -> str:
    def line(cells: tuple[Text, ...], font: str = "") -> str:
        sides = (r"\raggedleft" if table.figures and n else r"\raggedright" for n in range(len(cells)))
        texts = (f"{side}{font} {_text(cell)}" for side, cell in zip(sides, cells, strict=True))
        return "  " + " & ".join(texts) + r" \tabularnewline"

    columns = "".join(rf"p{{\dimexpr {width:.3f}\linewidth-2\tabcolsep}}" for width in table.widths)
    header = [line(table.header, r"\bfseries"), r"  \hline"] if table.header else []
    opening = rf"\par\smallskip\noindent{{\small\renewcommand{{\arraystretch}}{{1.25}}\begin{{tabular}}{{{columns}}}"
    return "\n".join([opening, r"  \hline", *header, *map(line, rows), r"  \hline", r"\end{tabular}}\par\smallskip"])
