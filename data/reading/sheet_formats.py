"""What a sheet shows but its values do not: how far it reaches, and which cells are formatted as percent.

A cell that shows 1.5% stores 0.015, which under the header `rho [%]` would be read 100 times too small.
"""

import io
import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import ZipFile

from eqsmith.data.reading.grid import Span
from eqsmith.data.reading.limits import MARGIN, MAX_COLUMNS, MAX_ROWS, check_area, check_size

_BUILT_IN_PERCENT = {"9", "10"}
_FILLED_CELL = rb'c r="(%b)(\d+)"[^>]*(?<!/)>(?!</)'
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)((?:[\s/][^>]*)?)>")


@dataclass
class Survey:
    percent_rows: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))  # by column, from 0
    merges: list[Span] = field(default_factory=list)


def _is_percent(code: str) -> bool:
    """A quoted or escaped % is only a label: it does not scale the number."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^\]]*\]', "", code)


def _pieces(archive: ZipFile, part: str, end: bytes) -> Iterator[bytes]:
    """A part of the archive, some megabytes at a time, cut where a row ends."""
    with archive.open(part) as stream:
        rest = b""
        while block := stream.read(1 << 22):
            whole, found, rest = (rest + block).rpartition(end)
            if not found:
                whole, rest = rest, b""
            yield whole + found
        yield rest


def _column_index(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def survey_xlsx(archive: ZipFile, index: int) -> Survey:
    survey = Survey()
    styles = "|".join(map(str, _percent_styles(archive))).encode()
    percent = re.compile(rb'[<:]c(?=[^>]* s="(?:%b)")[^>]*? r="([A-Z]+)(\d+)"[^>]*(?<!/)>' % styles)
    height = filled = 0
    width = 26
    for piece in _pieces(archive, _sheet_part(archive, index), b"row>"):
        filled += piece.count(b"c>")
        wide = {letters for letters, _ in re.findall(_FILLED_CELL % b"[A-Z]{2,}", piece)}
        width = max([width, *(_column_index(letters) + 1 for letters in wide)])
        last_value = max(piece.rfind(b"v>"), piece.rfind(b"is>"))
        if last := re.compile(rb'c r="[A-Z]+(\d+)"').match(piece, piece.rfind(b'c r="', 0, max(last_value, 0))):
            height = max(height, int(last[1]))
        check_size(height, width, MARGIN)
        for letters, row in percent.findall(piece) if styles else ():
            survey.percent_rows[_column_index(letters)].append(int(row))
    check_area(height, width if width > 26 else 1, filled)
    return survey


def _sheet_part(archive: ZipFile, index: int) -> str:
    sheet = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall("{*}sheets/{*}sheet")[index]
    link = next(value for key, value in sheet.attrib.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {entry.get("Id"): entry.attrib["Target"] for entry in links}[link]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _percent_styles(archive: ZipFile) -> list[int]:
    if "xl/styles.xml" not in archive.namelist():
        return []
    root = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {entry.get("numFmtId"): entry.get("formatCode", "") for entry in root.findall("{*}numFmts/{*}numFmt")}
    percent = (_BUILT_IN_PERCENT - set(codes)) | {number for number, code in codes.items() if _is_percent(code)}
    return [style for style, entry in enumerate(root.findall("{*}cellXfs/{*}xf")) if entry.get("numFmtId") in percent]


def survey_xls(content: bytes, index: int) -> Survey:
    import xlrd

    survey = Survey()
    try:
        book = xlrd.open_workbook(file_contents=content, formatting_info=True, on_demand=True, logfile=io.StringIO())
        formats = (book.format_map.get(style.format_key) for style in book.xf_list)
        styles = {style for style, shown in enumerate(formats) if shown and _is_percent(shown.format_str or "")}
        sheet = book.sheet_by_index(index) if styles else None
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error, AssertionError) as error:
        raise ValueError(str(error)) from error
    for row in range(sheet.nrows if sheet else 0):
        for column, cell in enumerate(sheet.row(row) if sheet else ()):
            if cell.xf_index in styles:
                survey.percent_rows[column].append(row + 1)
    return survey


def survey_ods(archive: ZipFile) -> list[Survey]:
    """One for each sheet. ODS writes a run of equal rows or cells once, with a count."""
    surveys: list[Survey] = []
    row = next_row = column = height = width = filled = 0
    for piece in _pieces(archive, "content.xml", b"</table:table-row>"):
        for tag, attributes in _ODS_TAG.findall(piece):
            if tag == b"table":
                surveys.append(Survey())
                next_row = height = width = filled = 0
            elif tag == b"table-row":
                row, column = next_row, 0
                next_row += _count(b"rows-repeated", attributes)
            else:
                first = column
                column += _count(b"columns-repeated", attributes)
                if b"value-type" in attributes:
                    height, width, filled = next_row, max(width, column), filled + 1
                    if height > MAX_ROWS or width > MAX_COLUMNS:
                        check_size(height, width, MARGIN)
                    if b"-spanned" in attributes or b'"percentage"' in attributes:
                        check_area(height, width, filled)
                        _note_ods_cell(surveys[-1], attributes, range(row, next_row), range(first, column))
        check_area(height, width, filled)
    return surveys


def _note_ods_cell(survey: Survey, attributes: bytes, rows: range, columns: range) -> None:
    if b"-spanned" in attributes:
        last = (
            rows[0] + _count(b"rows-spanned", attributes) - 1,
            columns[0] + _count(b"columns-spanned", attributes) - 1,
        )
        survey.merges.append(((rows[0], columns[0]), last))
    for column in columns if b'"percentage"' in attributes else ():
        survey.percent_rows[column].extend(row + 1 for row in rows)


def _count(attribute: bytes, attributes: bytes) -> int:
    _, found, rest = attributes.partition(attribute + b'="')
    return int(rest.partition(b'"')[0]) if found else 1
