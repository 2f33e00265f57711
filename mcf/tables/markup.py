"""Web pages and Excel 2003 XML, which hospital systems export under an .xls name, as workbooks."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lxml import etree

from mcf.tables import limits
from mcf.tables.grid import Merge
from mcf.tables.sheet_xml import SheetFacts
from mcf.tables.workbook import Workbook
from mcf.tables.xml_reader import XmlReader, attribute_number, local_name

_START = rb"(\xef\xbb\xbf)?\s*"
_WEB_PAGE = re.compile(_START + rb"<(?:!doctype|!--|\?xml|(?:html|head|meta|style|body|div|table|h\d|p)[\s>])", re.I)
_SPREADSHEET = re.compile(_START + rb"(?=<).{0,2000}?<(\w+:)?Workbook\s", re.DOTALL)
_UNSEEN = ("script", "style")


@dataclass
class _Sheet:
    """Filled cell by cell within the limits, and read like one of calamine's."""

    name: str
    height: int = 0
    width: int = 0
    rows: dict[int, list[Any]] = field(default_factory=dict)
    merged_cell_ranges: list[Merge] = field(default_factory=list)
    row: int = -1
    column: int = 0
    # For each column under a merged cell, that cell's last row.
    covered: dict[int, int] = field(default_factory=dict)

    def to_python(self, skip_empty_area: bool = True, nrows: int | None = None) -> list[list[Any]]:
        rows = (self.rows.get(at, []) for at in range(self.height)[:nrows])
        return [row + [""] * (self.width - len(row)) for row in rows]


class _Sheets:
    """All the sheets of a file share one limit on cells."""

    def __init__(self) -> None:
        self.all: list[_Sheet] = []
        self.hidden: set[str] = set()
        self._cells = self._spanned = 0

    def add(self, name: str) -> _Sheet:
        self.all.append(_Sheet(name))
        return self.all[-1]

    def put(self, sheet: _Sheet, value: Any, down: int, across: int) -> None:
        row, column = max(sheet.row, 0), sheet.column
        sheet.column += across
        if value == "":
            return
        height, width = max(sheet.height, row + 1), max(sheet.width, column + 1)
        if (height, width) != (sheet.height, sheet.width):
            self._cells += height * width - sheet.height * sheet.width
            limits.check_shape(height, width)
            limits.check_cells(self._cells, limits.MAX_SHEET_CELLS)
            sheet.height, sheet.width = height, width
        cells = sheet.rows.setdefault(row, [])
        cells += [""] * (column + 1 - len(cells))
        cells[column] = value
        if down * across > 1:
            sheet.merged_cell_ranges.append(((row, column), (row + down - 1, column + across - 1)))

    def cover(self, sheet: _Sheet, down: int, across: int) -> None:
        """In a web page, the rows below step around a tall cell."""
        self._spanned += down * across
        limits.check_shape(down, sheet.column + across)
        limits.check_cells(self._spanned, limits.MAX_SHEET_CELLS)
        sheet.covered.update(dict.fromkeys(range(sheet.column, sheet.column + across), sheet.row + down - 1))


@dataclass
class _OpenTable:
    sheet: _Sheet
    span: tuple[int, int] = (1, 1)
    text: list[str] | None = None


class _WebPage:
    """A target for lxml's parser. A table inside another is a sheet of its own."""

    def __init__(self, sheets: _Sheets) -> None:
        self._sheets, self._open, self._is_seen = sheets, list[_OpenTable](), True

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._is_seen = tag not in _UNSEEN
        if tag == "table":
            self._open.append(_OpenTable(self._sheets.add(f"Table {len(self._sheets.all) + 1}")))
        elif self._open and tag in ("tr", "td", "th"):
            self._end_cell()
            table = self._open[-1]
            if tag == "tr":
                table.sheet.row, table.sheet.column = table.sheet.row + 1, 0
            else:
                table.span = attribute_number(attributes.get("rowspan")), attribute_number(attributes.get("colspan"))
                table.text = []
        elif tag in ("br", "p", "div"):
            self.data(" ")
        elif tag == "sup" and self._open and "".join(self._open[-1].text or ()).endswith("10"):
            # Or ten to the ninth would read as 109.
            self.data("^")

    def data(self, text: str) -> None:
        if self._is_seen and self._open and (cell := self._open[-1].text) is not None:
            cell.append(text)

    def end(self, tag: str) -> None:
        self._is_seen = True
        if self._open and tag in ("td", "th", "table"):
            self._end_cell()
            if tag == "table":
                self._open.pop()

    def _end_cell(self) -> None:
        table, sheet = self._open[-1], self._open[-1].sheet
        if table.text is None:
            return
        while sheet.covered.get(sheet.column, -2) >= sheet.row:
            sheet.column += 1
        if table.span[0] > 1:
            self._sheets.cover(sheet, *table.span)
        self._sheets.put(sheet, " ".join("".join(table.text).split()), *table.span)
        table.text = None

    def close(self) -> None:
        """lxml asks for this."""


class _Spreadsheet(XmlReader):
    def __init__(self, sheets: _Sheets) -> None:
        self._sheets, self._sheet = sheets, _Sheet("")
        self._path, self._text = list[str](), list[str]()
        self._type, self._span = "", (1, 1)

    def element(self, tag: str, attributes: Mapping[str, str]) -> None:
        sheet = self._sheet
        self._path.append(tag)
        if tag == "Worksheet":
            self._sheet = self._sheets.add(attributes.get("Name") or f"Sheet{len(self._sheets.all) + 1}")
        elif tag == "Row":
            sheet.row, sheet.column = attribute_number(attributes.get("Index"), sheet.row + 2) - 1, 0
            sheet.row += attribute_number(attributes.get("Span"), 0)
        elif tag == "Cell":
            sheet.column = attribute_number(attributes.get("Index"), sheet.column + 1) - 1
            self._span = (
                attribute_number(attributes.get("MergeDown"), 0) + 1,
                attribute_number(attributes.get("MergeAcross"), 0) + 1,
            )
            self._text, self._type = [], ""
        elif self._path[-2:] == ["Cell", "Data"]:
            self._type = attributes.get("Type", "")

    def data(self, text: str) -> None:
        if "Data" in self._path and "Comment" not in self._path:
            self._text.append(text)
        elif self._path[-1:] == ["Visible"] and "Hidden" in text:
            self._sheets.hidden.add(self._sheet.name)

    def end(self, tag: str) -> None:
        self._path.pop()
        if local_name(tag) == "Cell":
            self._sheets.put(self._sheet, _value("".join(self._text), self._type), *self._span)


def _value(text: str, stored_as: str) -> str | float:
    if stored_as == "Number" and re.fullmatch(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*", text):
        # A long ID keeps its digits.
        return text if text.isdigit() else float(text)
    if stored_as == "DateTime":
        return text.removesuffix(".000").removesuffix("T00:00:00").removeprefix("1899-12-31T").replace("T", " ")
    return {"0": "FALSE", "1": "TRUE"}.get(text, text) if stored_as == "Boolean" else text


def kind_of(text: bytes) -> str | None:
    return "Excel 2003 XML" if _SPREADSHEET.match(text) else "Web page" if _WEB_PAGE.match(text) else None


class MarkupWorkbook(Workbook):
    """From text in UTF-8, whatever encoding it declares."""

    def __init__(self, text: bytes) -> None:
        sheets = _Sheets()
        if _SPREADSHEET.match(text):
            _Spreadsheet(sheets).parse(text[text.index(b"<") :])
        else:
            # The parser would close a table that was cut short.
            if re.search(
                rb"(?i)<t[dh][\s>]",
                text[max(text.rfind(b"</table"), text.rfind(b"</TABLE"), text.rfind(b"</Table"), 0) :],
            ):
                raise EOFError
            parser = etree.HTMLParser(target=_WebPage(sheets), encoding="utf-8", no_network=True, huge_tree=True)
            etree.fromstring(text, parser)
        self._hidden = sheets.hidden
        self._facts = {sheet.name: SheetFacts() for sheet in sheets.all}
        self._hold(sheets.all)
