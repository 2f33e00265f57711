"""Word tables as journals rule them, fitted to the page."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias
from unicodedata import east_asian_width

import numpy as np
from docx.document import Document
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm

# A heading, then its cells.
TextColumn: TypeAlias = Sequence[str]

CELL_POINTS, LETTER_MM, PADDING_MM = 8, 1.6, 3.2
# Letters that stay on one line: an estimate with its interval where there is room, and else the interval alone.
ROOMY, TIGHT = 24, 15
MOST_ROWS_KEPT_TOGETHER = 20
_RULE = 'w:val="single" w:sz="6" w:color="000000"'
_STYLE = f"""<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="Journal"><w:name w:val="Journal"/>
<w:tblPr><w:tblBorders><w:top {_RULE}/><w:bottom {_RULE}/></w:tblBorders>
<w:tblCellMar><w:left w:w="60" w:type="dxa"/><w:right w:w="60" w:type="dxa"/></w:tblCellMar></w:tblPr>
<w:tblStylePr w:type="firstRow"><w:rPr><w:b/></w:rPr><w:tcPr><w:tcBorders><w:bottom {_RULE}/></w:tcBorders></w:tcPr>
</w:tblStylePr></w:style>"""


def rule_tables(document: Document) -> None:
    document.styles.element.append(parse_xml(_STYLE))


def fitted(columns: Sequence[TextColumn], page_mm: float) -> Iterator[tuple[list[TextColumn], list[float]]]:
    """Columns and their widths. Those that do not fit go on in another table, which repeats the first."""
    part: list[TextColumn] = []
    for column in columns:
        if len(part) > 1 and sum(_least_mm(each, TIGHT) for each in (*part, column)) > page_mm:
            yield part, _widths(part, page_mm)
            part = [columns[0]]
        part.append(column)
    if part:
        yield part, _widths(part, page_mm)


def add_table(document: Document, columns: Sequence[TextColumn], widths: Sequence[float]) -> None:
    table = document.add_table(0, len(columns), "Journal")
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Mm(width)
    for at, texts in enumerate(zip(*columns, strict=True)):
        row = table.add_row()
        row._tr.get_or_add_trPr().extend(map(OxmlElement, ["w:cantSplit"] if at else ["w:cantSplit", "w:tblHeader"]))
        for cell, text in zip(row.cells, texts, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.add_run(text)
            # By its ID: a look-up by name for every cell takes most of the time.
            paragraph._p.style = "Cell"
            if not at or len(columns[0]) <= MOST_ROWS_KEPT_TOGETHER:
                paragraph.paragraph_format.keep_with_next = True


def _widths(columns: Sequence[TextColumn], page_mm: float) -> list[float]:
    """Each column gets its least, and the rest of the page goes mostly to those that would wrap."""
    tight, roomy = (np.array([_least_mm(column, most) for column in columns]) for most in (TIGHT, ROOMY))
    least = roomy if roomy.sum() <= page_mm else tight
    wanted = np.maximum(least, [_mm(max(map(_letters, column))) for column in columns])
    share = np.sqrt(wanted - least + 0.1) if wanted.sum() > page_mm else wanted
    start = least if wanted.sum() > page_mm else wanted
    return (start + (page_mm - start.sum()) * share / share.sum()).tolist()


def _least_mm(column: TextColumn, most: int) -> float:
    # The heading is bold, and so wider.
    pieces = [*(f"{word} " for word in column[0].split()), *column[1:], ""]
    return _mm(min(most, max(map(_letters, pieces))))


def _letters(text: str) -> int:
    return len(text) + sum(east_asian_width(letter) in "WF" for letter in text)


def _mm(letters: int) -> float:
    return letters * LETTER_MM + PADDING_MM
