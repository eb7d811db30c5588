"""`formula.docx`, with equations that Word can edit."""

from collections.abc import Sequence
from datetime import datetime
from io import BytesIO
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

from eqsmith.export.document.content import Block, Bullets, Equations, Heading, Paragraph, Table, Text, document
from eqsmith.export.formats import one_line
from eqsmith.export.typeset.layout import EQUALS, row
from eqsmith.export.typeset.markup import to_omml
from eqsmith.formulas.record import Record

_LINE = 162  # mm, on A4
_NAVY = RGBColor(0x1F, 0x38, 0x64)
_TONES = {"plain": "Normal", "lead-in": "Lead-in", "warning": "Warning", "small": "Small Print"}
_KEPT_TOGETHER = 12  # a table of no more rows stays on one page


def word_document(record: Record) -> bytes:
    content, file = document(record), docx.Document()
    _set_up(file, content.title)
    file.add_paragraph(content.title, "Title")
    for block in (*content.opening, *content.statement, *content.evidence):
        _add(file, block)
    saved = BytesIO()
    file.save(saved)
    return saved.getvalue()


def _set_up(file: Any, title: str) -> None:
    properties = file.core_properties
    properties.title, properties.author, properties.comments = title[:255], "eqsmith", ""
    properties.created = properties.modified = datetime(2000, 1, 1)
    page = file.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm((210 - _LINE) / 2)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'))

    def style(name: str, size: float, before: float, after: float) -> Any:
        if name not in file.styles:
            file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = file.styles["Normal"]
        found = file.styles[name]
        found.font.size, spacing = Pt(size), found.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.0
        return found

    style("Normal", 11, 6, 6).font.name = "Calibri"
    style("Title", 20, 0, 10).font.color.rgb = _NAVY
    style("Heading 1", 13, 16, 4).font.color.rgb = _NAVY
    style("Lead-in", 11, 6, 6).paragraph_format.keep_with_next = True
    style("Equation", 11, 4, 4).paragraph_format.left_indent = Mm(8)
    style("List Bullet", 11, 0, 2)
    style("Table Text", 10, 2, 2)
    style("Small Print", 9, 8, 4)
    warning = style("Warning", 11, 6, 6).font
    warning.bold, warning.color.rgb = True, RGBColor(0xA3, 0x16, 0x1B)


def _add(file: Any, block: Block) -> None:
    match block:
        case Heading(text):
            file.add_paragraph(text, "Heading 1")
        case Paragraph(parts, tone):
            _fill(file.add_paragraph(style=_TONES[tone]), parts)
        case Bullets(items):
            for item in items:
                _fill(file.add_paragraph(style="List Bullet"), item)
        case Equations(sides):
            for left, right in sides:
                flush_left = '<m:oMathParaPr><m:jc m:val="left"/></m:oMathParaPr>'
                display = f"<m:oMathPara {nsdecls('m')}>{flush_left}{to_omml(row(left, EQUALS, right))}</m:oMathPara>"
                file.add_paragraph(style="Equation")._p.append(parse_xml(display))
        case Table():
            _add_table(file, block)


def _fill(paragraph: Any, parts: Sequence[Text]) -> None:
    for part in parts:
        if isinstance(part, str):
            paragraph.add_run(one_line(f"|{part}|")[1:-1])
        else:
            paragraph._p.append(parse_xml(to_omml(part)))


def _add_table(file: Any, content: Table) -> None:
    lines = [content.header, *content.rows] if content.header else list(content.rows)
    table = file.add_table(len(lines), len(content.widths))
    table.autofit = False
    rules = "".join(
        f'<w:{edge} w:val="single" w:sz="{weight}" w:space="0" w:color="{colour}"/>'
        for edge, weight, colour in (("top", 8, _NAVY), ("bottom", 8, _NAVY), ("insideH", 4, "D0D5DD"))
    )
    # The schema wants the borders before the layout.
    table._tbl.tblPr.find(qn("w:tblLayout")).addprevious(
        parse_xml(f"<w:tblBorders {nsdecls('w')}>{rules}</w:tblBorders>")
    )
    for column, share in zip(table.columns, content.widths, strict=True):
        column.width = Mm(_LINE * share)
    style_id = file.styles["Table Text"].style_id
    for position, (line, cells) in enumerate(zip(table.rows, lines, strict=True)):
        is_header = cells is content.header
        if is_header:
            line._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {nsdecls('w')}/>"))
        for column, (cell, text) in enumerate(zip(line.cells, cells, strict=True)):
            cell.width, paragraph = Mm(_LINE * content.widths[column]), cell.paragraphs[0]
            paragraph._p.style = style_id  # by its name, each cell would search all styles
            paragraph.paragraph_format.keep_with_next = position + 1 < len(lines) <= _KEPT_TOGETHER or None
            if content.figures and column:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            # Word centres an equation that is alone in its paragraph.
            _fill(paragraph, (text,) if isinstance(text, str) else (text, " "))
            if is_header:
                paragraph.runs[0].bold = True
