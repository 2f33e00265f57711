"""Measure .ods and .xlsb sheets before calamine loads them: a few bytes can stand for billions of cells."""

import struct
import zipfile
from collections.abc import Iterator, Mapping

from mcf.tables import limits
from mcf.tables.archives import unzip
from mcf.tables.grid import Merge
from mcf.tables.xml_reader import XmlReader, attribute_number

# The kinds of record in an .xlsb file.
_ROW, _FILLED_CELLS, _SHARED_CELL, _SHARED_TEXT = 0, range(2, 12), 7, 19


class _Size:
    """The cells and the text of a workbook so far."""

    def __init__(self) -> None:
        self._earlier = self._rows = self._columns = self._text = 0

    def next_sheet(self) -> None:
        self._earlier, self._rows, self._columns = self._earlier + self._rows * self._columns, 0, 0

    def reach(self, rows: int, columns: int) -> None:
        if rows > self._rows or columns > self._columns:
            self._rows, self._columns = max(rows, self._rows), max(columns, self._columns)
            limits.check_shape(self._rows, self._columns)
            limits.check_cells(self._earlier + self._rows * self._columns, limits.MAX_SHEET_CELLS)

    def add_text(self, size: int) -> None:
        self._text += size
        limits.check_unpacked(self._text)


class _OpenDocument(XmlReader):
    def __init__(self) -> None:
        self.merged: dict[str, list[Merge]] = {}
        self._size, self._name = _Size(), ""
        self._rows = self._columns = self._row_repeats = self._copies = 0

    def element(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "table":
            self._size.next_sheet()
            self._name, self._rows = attributes.get("name", ""), 0
            self.merged[self._name] = []
        elif tag == "table-row":
            self._row_repeats = attribute_number(attributes.get("number-rows-repeated"))
            self._rows, self._columns = self._rows + self._row_repeats, 0
        elif tag in ("table-cell", "covered-table-cell"):
            self._cell(attributes)
        elif tag == "s":
            self._size.add_text(attribute_number(attributes.get("c")) * max(self._copies, 1))

    def _cell(self, attributes: Mapping[str, str]) -> None:
        repeats, self._copies = attribute_number(attributes.get("number-columns-repeated")), 0
        top, left = self._rows - 1, self._columns
        self._columns += repeats
        # Empty cells are repeated to the sheet's far corner in ordinary files, and are not loaded.
        if any("value" in name or name == "formula" for name in attributes):
            self._size.reach(self._rows, self._columns)
            self._copies = repeats * self._row_repeats
            self.data(attributes.get("string-value", "") + attributes.get("formula", ""))
            down, across = (attribute_number(attributes.get(f"number-{side}-spanned")) for side in ("rows", "columns"))
            if down * across > 1:
                self.merged[self._name].append(((top, left), (top + down - 1, left + across - 1)))

    def data(self, text: str) -> None:
        self._size.add_text(len(text) * self._copies)


def measure_ods(xml: bytes) -> dict[str, list[Merge]]:
    """Refuse what is past a limit. Gives each sheet's merged cells, which calamine does not."""
    document = _OpenDocument()
    document.parse(xml)
    return document.merged


def measure_xlsb(archive: zipfile.ZipFile) -> None:
    """Refuse what is past a limit."""
    parts = {member.filename.lower().replace("\\", "/"): member for member in archive.infolist()}
    shared = unzip(archive, parts["xl/sharedstrings.bin"]) if "xl/sharedstrings.bin" in parts else b""
    text_sizes = [len(body) // 2 for kind, body in _records(shared) if kind == _SHARED_TEXT]
    size = _Size()
    for name, member in parts.items():
        if "sheets/" not in name or not name.endswith(".bin"):
            continue
        size.next_sheet()
        row = 0
        for kind, body in _records(unzip(archive, member)):
            if kind == _ROW:
                row = struct.unpack_from("<I", body)[0]
            elif kind in _FILLED_CELLS:
                size.reach(row + 1, struct.unpack_from("<I", body)[0] + 1)
                if kind == _SHARED_CELL:
                    size.add_text(text_sizes[struct.unpack_from("<I", body, 8)[0]])


def _records(part: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(part):
        kind, at = _number(part, at, 2)
        size, at = _number(part, at, 4)
        yield kind, part[at : at + size]
        at += size


def _number(part: bytes, at: int, most_bytes: int) -> tuple[int, int]:
    """Seven bits a byte, the lowest first, and where the number ends."""
    number = 0
    for place in range(most_bytes):
        number |= (part[at + place] & 0x7F) << 7 * place
        if part[at + place] < 0x80:
            break
    return number, at + place + 1
