"""What an .xlsx file says of its sheets beside their values, which is all that calamine reports."""

import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass
from pathlib import PurePosixPath
from xml.etree import ElementTree

import numpy as np

from mcf.findings import Finding
from mcf.tables import limits
from mcf.tables.archives import unzip
from mcf.tables.grid import Merge
from mcf.tables.sheet_sizes import measure_ods, measure_xlsb
from mcf.tables.wording import counted, listed

_CELL = rb"<(?:\w+:)?c"
_FILLED_CELL = re.compile(_CELL + rb"""\s(?:[^<>]*?\s)??r=["']([A-Za-z]+)(\d+)[^<>]*(?<!/)>""")
_WHOLE_CELL = re.compile(_FILLED_CELL.pattern + rb".*?(?:</(?:\w+:)?c>|\Z)", re.DOTALL)
_UNPLACED_CELL = re.compile(_CELL + rb"(?:>|\s(?!r=)(?![^<>]*\sr=))")
_ROW_NUMBER = re.compile(rb"""row\s(?:[^<>]*?\s)??r=["'](\d+)""")
_SHARED_TEXT = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d+)""")
_HIDDEN = re.compile(rb"""hidden=["'](?:1|true)["']""")
_TYPE = re.compile(rb"""\st=["']n["']""")
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
# In a number format, a percent sign that is quoted, escaped or in brackets is only shown: it scales nothing.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
# A few cells are strays if this many empty rows or columns part them from the rest.
_ROW_GAP, _COLUMN_GAP, _MAX_STRAYS = 1000, 100, 20


@dataclass(frozen=True)
class SheetFacts:
    has_merges: bool = True
    findings: tuple[Finding, ...] = ()
    # Those that calamine does not report.
    merged: tuple[Merge, ...] = ()


@dataclass(frozen=True)
class _Extent:
    """How far a sheet is filled, strays apart, and the bytes of the shared texts that it repeats."""

    rows: int
    columns: int
    has_strays: bool
    text: int


def prepare(content: bytes) -> tuple[bytes, dict[str, SheetFacts]]:
    """The workbook with its percentages as text and without stray cells, and what to say of each sheet.

    The sheets are measured before they are loaded: a cell in the far corner makes billions of cells, and the
    size that a sheet declares need not be true.
    """
    archive = zipfile.ZipFile(io.BytesIO(content))
    limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
    if _part(archive, "workbook.bin"):
        measure_xlsb(archive)
    merged = measure_ods(unzip(archive, archive.getinfo("content.xml"))) if "content.xml" in archive.namelist() else {}
    text_sizes = np.array([len(text) for text in _part(archive, "sharedstrings.xml").split(b"si>")[1::2]])
    names, percent_styles = _sheet_names(archive), _percent_styles(archive)
    facts = {name: SheetFacts(False, merged=tuple(ranges)) for name, ranges in merged.items()}
    rewritten, cells, text = {}, 0, 0
    for member in archive.infolist():
        if b"sheetData" not in (xml := unzip(archive, member)):
            continue
        extent = _extent(xml, text_sizes)
        limits.check_shape(extent.rows, extent.columns)
        cells, text = cells + extent.rows * extent.columns, text + extent.text
        limits.check_cells(cells, limits.MAX_SHEET_CELLS)
        limits.check_unpacked(text)
        tidy, strays = _without_strays(xml, extent) if extent.has_strays else (xml, [])
        tidy = _with_percent_text(tidy, percent_styles) if percent_styles else tidy
        if tidy != xml:
            rewritten[member.filename] = tidy
        findings = (*strays, *_hidden(xml, extent.columns))
        facts[names.get(_base_name(member.filename), "")] = SheetFacts(b"mergeCell" in xml, findings)
    return _repacked(archive, rewritten) if rewritten else content, facts


def _base_name(path: str) -> str:
    return PurePosixPath(path.replace("\\", "/").lower()).name


def _part(archive: zipfile.ZipFile, name: str) -> bytes:
    return next((unzip(archive, member) for member in archive.infolist() if _base_name(member.filename) == name), b"")


def _tree(archive: zipfile.ZipFile, name: str) -> ElementTree.Element:
    return ElementTree.fromstring(_part(archive, name) or b"<none/>")


def _sheet_names(archive: zipfile.ZipFile) -> dict[str, str]:
    """The name on each sheet's tab, by the name of its file."""
    files = {link.get("Id"): _base_name(link.get("Target", "")) for link in _tree(archive, "workbook.xml.rels")}
    return {
        files[link]: sheet.get("name", "")
        for sheet in _tree(archive, "workbook.xml").iterfind("{*}sheets/{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and link in files
    }


def _repacked(archive: zipfile.ZipFile, rewritten: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(name, rewritten.pop(name, b"") or unzip(archive, archive.getinfo(name)))
    return file.getvalue()


def _extent(xml: bytes, text_sizes: np.ndarray) -> _Extent:
    in_row, in_column = Counter[bytes](), Counter[bytes]()
    unplaced_rows = unplaced_columns = text = 0
    for count, row in enumerate(re.finditer(rb"(?s).+?(?:row>|\Z)", xml), 1):
        line = row[0]
        if places := _FILLED_CELL.findall(line):
            letters, numbers = zip(*places, strict=True)
            in_column.update(letters)
            in_row.update(numbers)
        if _UNPLACED_CELL.search(line):
            unplaced_rows = max(unplaced_rows, count, *map(int, _ROW_NUMBER.findall(line)))
            unplaced_columns = max(unplaced_columns, len(re.findall(_CELL + rb"[\s>/]", line)))
        if len(text_sizes) and (used := _SHARED_TEXT.findall(line)):
            text += int(text_sizes.take(list(map(int, used)), mode="clip").sum())
        limits.check_shape(max(len(in_row), unplaced_rows), max(len(in_column), unplaced_columns))
    rows = sorted((int(number), count) for number, count in in_row.items())
    columns = sorted((_column_number(letters), count) for letters, count in in_column.items())
    farthest = max(rows, default=(0,))[0], max(columns, default=(0,))[0]
    if unplaced_rows:
        return _Extent(max(farthest[0], unplaced_rows), max(farthest[1], unplaced_columns), False, text)
    near = _last_before_strays(rows, _ROW_GAP), _last_before_strays(columns, _COLUMN_GAP)
    return _Extent(*near, near != farthest, text)


def _last_before_strays(filled: list[tuple[int, int]], gap: int) -> int:
    """`filled` has the rows (or columns) in order, each with its count of cells."""
    total = beyond = sum(count for _, count in filled)
    last = 0
    for position, count in filled:
        if position - last > gap and beyond <= min(_MAX_STRAYS, total / 4):
            break
        last, beyond = position, beyond - count
    return last


def _without_strays(xml: bytes, extent: _Extent) -> tuple[bytes, list[Finding]]:
    places = []

    def unless_stray(cell: re.Match[bytes]) -> bytes:
        if int(cell[2]) <= extent.rows and _column_number(cell[1]) <= extent.columns:
            return cell[0]
        places.append((cell[1] + cell[2]).decode())
        return b""

    tidy = _WHOLE_CELL.sub(unless_stray, xml)
    message = f"Left out {counted(len(places), 'stray cell')} far from the table: {listed(places)}."
    return tidy, [Finding("stray-cells", None, message)]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters[:8].upper())))


def column_letters(number: int) -> str:
    return column_letters((number - 1) // 26) + chr(ord("A") + (number - 1) % 26) if number > 0 else ""


def _percent_styles(archive: zipfile.ZipFile) -> list[bytes]:
    styles = _tree(archive, "styles.xml")
    custom = {form.get("numFmtId", ""): form.get("formatCode", "") for form in styles.iterfind("{*}numFmts/{*}numFmt")}
    formats = _BUILT_IN_FORMATS | custom
    return [
        b"%d" % number
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if "%" in _LITERAL.sub("", formats.get(style.get("numFmtId", ""), ""))
    ]


def _with_percent_text(xml: bytes, styles: list[bytes]) -> bytes:
    """Turn each number in one of these styles into the result of a formula that gives text."""
    number_in_style = (
        rb"""(<(?:\w+:)?c)(?=[^<>]*\ss=["'](?:%b)["'])(?![^<>]*\st=["'][^n])(\s[^<>]*)(?<!/)"""
        rb"(>\s*(?:<(?:\w+:)?f\b[^<>]*(?:/>|>[^<>]*</(?:\w+:)?f>)\s*)?<(?:\w+:)?v>)(-?[\d.]+(?:[eE][-+]?\d+)?)"
    ) % b"|".join(styles)
    return re.sub(
        number_in_style,
        lambda cell: b'%b%b t="str"%b%b' % (cell[1], _TYPE.sub(b"", cell[2]), cell[3], _percent(float(cell[4]))),
        xml,
    )


def _percent(fraction: float) -> bytes:
    """At Excel's 15 digits. Three decimals get a fourth, or 12.345% could be taken for twelve thousand."""
    digits = b"%.15g" % (fraction * 100)
    return digits + (b"0%" if digits[-4:-3] == b"." and b"e" not in digits else b"%")


def _hidden(xml: bytes, last_column: int) -> list[Finding]:
    rows, columns = [], list[int]()
    for mark in _HIDDEN.finditer(xml):
        tag = xml[xml.rfind(b"<", 0, mark.start()) : xml.find(b">", mark.end()) + 1]
        numbers = {name: int(number) for name, number in re.findall(rb"""\s(r|min|max)=["'](\d+)""", tag)}
        if re.match(rb"<(\w+:)?row\s", tag) and not tag.endswith(b"/>") and b"r" in numbers:
            rows.append(numbers[b"r"])
        elif re.match(rb"<(\w+:)?col\s", tag):
            columns += range(numbers[b"min"], min(numbers[b"max"], last_column) + 1)
    letters = list(map(column_letters, columns))
    return [
        Finding(
            f"hidden-{noun}s",
            None,
            f"The sheet has {counted(len(places), f'hidden {noun}')}, starting with {noun} {places[0]}. "
            f"Hidden {noun}s are read like the others: delete any that do not belong in the analysis.",
        )
        for noun, places in (("row", rows), ("column", letters))
        if places
    ]
