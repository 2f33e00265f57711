"""A report as a Word document, with real styles, so that it can be edited and pasted into a manuscript."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from mcf.report.printing import least_width
from mcf.report.word_tables import CELL_POINTS, add_table, fitted, rule_tables
from mcf.views.sections import Chart, Report, Section, Table, Text, Verbatim, cell_text

PAGE_MM, MARGIN_MM = (210, 297), 20
TEXT_MM, TALLEST_FIGURE_MM = PAGE_MM[0] - 2 * MARGIN_MM, 215
# Each style's size, and the space before and after it, in points.
STYLES = {
    "Normal": (10, 0, 6),
    "Title": (20, 0, 12),
    "Heading 1": (14, 18, 6),
    "Caption": (9, 10, 4),
    "Verdict": (11, 4, 8),
    "Caution": (10, 0, 6),
    "Note": (8.5, 4, 8),
    "Code": (8.5, 0, 6),
    "Cell": (CELL_POINTS, 1.5, 1.5),
}
TONES = {"verdict": "Verdict", "caption": "Verdict", "quiet": "Note"}
TONES |= dict.fromkeys(("caution", "warning", "error"), "Caution")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def word_document(report: Report, sections: Sequence[Section], images: Sequence[bytes], width_mm: int) -> bytes:
    """`images` has a PNG for each chart, in order, drawn `width_mm` wide."""
    writer = _Writer(_blank(report.title), iter(images), min(width_mm, TEXT_MM))
    writer.paragraph(report.title, "Title")
    writer.paragraph(report.verdict, "Verdict")
    for section in sections:
        writer.section(section, said=report.verdict)
    writer.document.save(output := io.BytesIO())
    return output.getvalue()


def storable(text: str) -> str:
    """A control character, which XML cannot hold, becomes its visible symbol."""
    return _NOT_IN_XML.sub(lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "\ufffd", text)


class _Writer:
    def __init__(self, document: Document, images: Iterator[bytes], width_mm: int) -> None:
        self.document, self.images, self.width_mm = document, images, width_mm
        self.numbers: Counter[str] = Counter()

    def section(self, section: Section, said: str) -> None:
        heading = self.paragraph(section.title, "Heading 1")
        if section.tripod:
            # Were this a paragraph of its own, LibreOffice could leave the heading behind at the foot of a page.
            items = heading.add_run(f"\nTRIPOD+AI {section.tripod}").font
            items.size, items.bold = Pt(STYLES["Note"][0]), False
        for block in section.blocks:
            if isinstance(block, Chart):
                self.chart(block)
            elif isinstance(block, Table):
                self.table(block, block.caption or section.title)
            elif isinstance(block, Verbatim):
                self.paragraph(block.text, "Code")
            elif isinstance(block, Text) and block.text not in ("", said):
                self.paragraph(block.text, TONES.get(block.tone, "Normal"))

    def paragraph(self, text: str, style: str) -> Paragraph:
        return self.document.add_paragraph(storable(text), style)

    def caption(self, kind: str, text: str) -> None:
        """The number is a field, so Word can refer to it and renumber it."""
        self.numbers[kind] += 1
        paragraph = self.paragraph(f"{kind} ", "Caption")
        _field(paragraph, f"SEQ {kind} \\* ARABIC", self.numbers[kind])
        paragraph.add_run(storable(f". {text}"))

    def chart(self, chart: Chart) -> None:
        self.caption("Figure", chart.caption)
        paragraph = self.paragraph("", "Normal")
        paragraph.paragraph_format.keep_with_next = bool(chart.note)
        width = min(max(self.width_mm, least_width(chart.figure)), TEXT_MM)
        picture = paragraph.add_run().add_picture(io.BytesIO(next(self.images)), Mm(width))
        shrink = min(1, Mm(TALLEST_FIGURE_MM) / picture.height)
        picture.width, picture.height = Mm(picture.width.mm * shrink), Mm(picture.height.mm * shrink)
        picture._inline.docPr.set("descr", storable(chart.caption))
        # LibreOffice would add margins of its own, and push the picture past the text.
        picture._inline.attrib.update({"distL": "0", "distR": "0"})
        if chart.note:
            self.paragraph(chart.note, "Note")

    def table(self, table: Table, caption: str) -> None:
        # Table 1 is known by that name on screen too.
        self.caption("Table", caption.removeprefix("Table 1. "))
        columns = [[storable(str(name)), *map(storable, map(cell_text, cells))] for name, cells in table.shown.items()]
        for at, (part, widths) in enumerate(fitted(columns, TEXT_MM)):
            if at:
                self.paragraph(f"Table {self.numbers['Table']}, continued", "Caption")
            add_table(self.document, part, widths)
        # Paper has no tooltips, so the headings are explained below.
        about = [f"{name}: {table.about[name]}" for name in table.shown.columns if table.about.get(name)]
        self.paragraph(" ".join([table.note, *about]).strip(), "Note")


def _blank(title: str) -> Document:
    document = docx.Document()
    page, properties = document.sections[0], document.core_properties
    page.page_width, page.page_height = map(Mm, PAGE_MM)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(MARGIN_MM)
    properties.author = properties.last_modified_by = properties.comments = ""
    # Word allows a property 255 characters.
    properties.title = storable(title)[:255]
    properties.created = properties.modified = datetime.now(UTC)
    _style(document)
    rule_tables(document)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    _field(footer, "PAGE", 1)
    return document


def _style(document: Document) -> None:
    styles = document.styles
    for name, (size, before, after) in STYLES.items():
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        style = styles[name]
        # The template's theme fonts would win over a named one.
        style.element.get_or_add_rPr()._remove_rFonts()
        style.font.name = "Courier New" if name == "Code" else "Arial"
        style.element.rPr.rFonts.set(qn("w:eastAsia"), "SimSun")
        style.font.size, style.font.color.rgb = Pt(size), RGBColor(0, 0, 0)
        style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(before), Pt(after)
    styles["Caption"].paragraph_format.keep_with_next = True
    styles["Cell"].paragraph_format.line_spacing = 1
    styles["Verdict"].font.bold = styles["Caution"].font.italic = True


def _field(paragraph: Paragraph, instruction: str, value: int) -> None:
    field = OxmlElement("w:fldSimple", {qn("w:instr"): instruction})
    field.append(paragraph.add_run(str(value))._r)
    paragraph._p.append(field)
