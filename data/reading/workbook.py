"""XLSX, XLS and ODS workbooks. Calamine reads the values; what it does not tell is looked up in the file."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from eqsmith.data.reading.cells import Cells
from eqsmith.data.reading.grid import Grid, collect
from eqsmith.data.reading.limits import MAX_UNPACKED_BYTES
from eqsmith.data.reading.sheet_formats import Survey, survey_ods, survey_xls, survey_xlsx
from eqsmith.formulas.errors import InputError

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(content: bytes, suffix: str) -> bool:
    """By its first bytes, since programs export tab-separated text as .xls."""
    return content.startswith((_ZIP, _COMPOUND)) or (suffix.lower() in SUFFIXES and suffix.lower() != ".xls")


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except PasswordError as error:
        raise InputError("it is protected by a password; save a copy without one") from error
    except BaseException as error:
        damage = (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, LookupError, ValueError, EOFError, OSError)
        # Calamine's Rust code panics on some damaged files, and that is no Exception.
        if not isinstance(error, (*damage, NotImplementedError)) and type(error).__name__ != "PanicException":
            raise
        raise InputError(f"it is truncated, damaged or not a workbook ({error})") from error


class Workbook:
    def __init__(self, content: bytes) -> None:
        self.content = content
        with _damage_named():
            self.archive = None if content.startswith(_COMPOUND) else zipfile.ZipFile(io.BytesIO(content))
            if self.archive and sum(part.file_size for part in self.archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"it unpacks to more than {MAX_UNPACKED_BYTES // 10**9} GB, which is the limit")
            self.parts = self.archive.namelist() if self.archive else []
            # Calamine loads every sheet of an ODS file on opening it, so its size is checked first.
            self.ods = survey_ods(self.archive) if self.archive and "content.xml" in self.parts else None
            self.book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [sheet for sheet in self.book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.hidden = {sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible}

    def grid(self, name: str) -> Grid:
        with _damage_named():
            survey = self._survey(self.book.sheet_names.index(name))
            sheet = self.book.get_sheet_by_name(name, load_merged_cells=self.ods is None)
            if sheet.start is None:
                return Grid(*collect([], Cells.of_values)[:2])
            merges = sheet.merged_cell_ranges if self.ods is None else survey.merges
            columns, rows, _ = collect(sheet.iter_rows(), Cells.of_values)
        left = sheet.start[1]
        percent_rows = {column - left: rows for column, rows in survey.percent_rows.items()}
        grid = Grid(columns, rows, left, merges, percent_rows)
        grid.fill_merged_rows()
        return grid

    def _survey(self, index: int) -> Survey:
        if self.ods is not None:
            return self.ods[index]
        if self.archive is None:
            return survey_xls(self.content, index)
        return survey_xlsx(self.archive, index) if "xl/workbook.xml" in self.parts else Survey()
