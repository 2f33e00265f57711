"""Excel workbooks to grids."""

import datetime as dt
import io
import re
import zipfile
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mcf.tables import limits
from mcf.tables.archives import unzip
from mcf.tables.grid import SLAB_CELLS, TEXT, Grid, Piece, encode, joined_words, number_words, stack, text_words

_CELL = rb"<(?:\w+:)?c"
_FILLED_CELL = re.compile(_CELL + rb"""\s(?:[^<>]*?\s)??r=["']([A-Za-z]+)(\d+)[^<>]*(?<!/)>""")
_UNPLACED_CELL = re.compile(_CELL + rb"(?:>|\s(?!r=)(?![^<>]*\sr=))")
_ROW_NUMBER = re.compile(rb"""row\s(?:[^<>]*?\s)??r=["'](\d+)""")
_SHARED_TEXT = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d+)""")


class Workbook:
    """The worksheets that hold anything, the likeliest table first."""

    def __init__(self, content: bytes) -> None:
        if content.startswith(b"PK"):
            _check_extent(zipfile.ZipFile(io.BytesIO(content)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
        self._hidden = {tab.name for tab in tabs if tab.visible != SheetVisibleEnum.Visible}
        sheets = (book.get_sheet_by_name(tab.name, load_merged_cells=False) for tab in tabs)
        self._sheets = {sheet.name: sheet for sheet in sheets if sheet.height}
        self.names = tuple(sorted(self._sheets, key=self._promise, reverse=True))

    def _promise(self, name: str) -> tuple[bool, bool, bool, int]:
        rows, columns = self.shape(name)
        return min(rows, columns) > 1, name not in self._hidden, name.lower() == "data", rows * columns

    def shape(self, name: str) -> tuple[int, int]:
        return self._sheets[name].height, self._sheets[name].width

    def grid(self, name: str) -> Grid:
        return stack(_pieces(self._sheets[name]))


def _pieces(sheet: CalamineSheet) -> Iterator[Piece]:
    rows = iter(sheet.to_python(skip_empty_area=False))
    while batch := list(islice(rows, SLAB_CELLS // sheet.width + 1)):
        cells = np.fromiter(chain.from_iterable(batch), object)
        is_number = np.fromiter((type(cell) is float for cell in cells), bool, len(cells))
        text_codes, texts = encode(pa.array(map(_as_text, cells[~is_number]), TEXT))
        codes = np.empty(len(cells), np.int32)
        codes[~is_number] = text_codes
        codes[is_number] = len(texts) + np.arange(is_number.sum())
        words = joined_words([text_words(texts), number_words(cells[is_number].astype(float))])
        yield Piece(codes, np.array([len(row) for row in batch]), words)


def _as_text(cell: object) -> str:
    if isinstance(cell, dt.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


def _check_extent(archive: zipfile.ZipFile) -> None:
    """Measure what the sheets would take before they are loaded.

    One stray cell in the far corner makes a sheet of billions of cells, and the size that a sheet declares
    need not be true.
    """
    limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
    shared = [member for member in archive.infolist() if member.filename.lower().endswith("sharedstrings.xml")]
    text_sizes = np.array([len(text) for member in shared for text in unzip(archive, member).split(b"si>")[1::2]])
    cells = text = 0
    for member in archive.infolist():
        xml = unzip(archive, member)
        if b"sheetData" in xml:
            rows, columns, text_size = _extent(xml, text_sizes)
            cells, text = cells + rows * columns, text + text_size
    limits.check_cells(cells, limits.MAX_SHEET_CELLS)
    limits.check_unpacked(text)


def _extent(xml: bytes, text_sizes: np.ndarray) -> tuple[int, int, int]:
    """The last filled row and column of a sheet, and the bytes of the shared texts that it repeats."""
    rows = columns = text = 0
    for count, row in enumerate(re.finditer(rb"(?s).+?(?:row>|\Z)", xml), 1):
        line = row[0]
        if places := _FILLED_CELL.findall(line):
            letters, numbers = zip(*places, strict=True)
            rows = max(rows, *map(int, set(numbers)))
            widest = max(map(len, letters))
            columns = max(columns, _column_number(max(name.upper() for name in letters if len(name) == widest)))
        if _UNPLACED_CELL.search(line):
            rows = max(rows, count, *map(int, _ROW_NUMBER.findall(line)))
            columns = max(columns, len(re.findall(_CELL + rb"[\s>/]", line)))
        if len(text_sizes) and (used := _SHARED_TEXT.findall(line)):
            text += int(text_sizes.take(list(map(int, used)), mode="clip").sum())
        limits.check_shape(rows, columns, limits.MAX_SHEET_CELLS)
    return rows, columns, text


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters[:8])))
