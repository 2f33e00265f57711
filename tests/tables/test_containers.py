"""R data, .ods, .xlsb, .xls, .sas7bdat, web pages and Excel 2003 XML.

The made-up tables in files/ were written by R (save, saveRDS, haven), xlwt and odfpy.
"""

import bz2
import gzip
import lzma
import struct
from pathlib import Path

import pandas as pd
import pytest

from mcf.errors import InputError
from mcf.tables import limits, read_path, workbook
from tests.tables.test_formats import CSV, labels, zipped

FILES = Path(__file__).parent / "files"


def cells(reading):
    return reading.table.astype(object).where(reading.table.notna(), None).to_dict("list")


def days(*written):
    return [day and pd.Timestamp(day) for day in written]


def ods(rows):
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    body = f'<office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    content = f"<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>"
    return zipped(**{"mimetype": kind, "META-INF/manifest.xml": f'<m type="{kind}"/>', "content.xml": content})


def ods_row(*cells, times=1):
    return f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'


def ods_cell(text="", times=1, down=1):
    start = f'<table:table-cell table:number-columns-repeated="{times}" table:number-rows-spanned="{down}"'
    return start + (f' office:value-type="string"><text:p>{text}</text:p></table:table-cell>' if text else "/>")


def xlsb(rows):
    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    sheet = record(129) + record(148, bytes(16)) + record(145)
    for row, values in rows.items():
        sheet += record(0, struct.pack("<I", row) + bytes(13))
        for column, value in values.items():
            place = struct.pack("<II", column, 0)
            sheet += (
                record(6, place + wide(value))
                if isinstance(value, str)
                else record(5, place + struct.pack("<d", value))
            )
    book = record(131) + record(156, bytes(8) + wide("rId1") + wide("S")) + record(144) + record(132)
    merged = record(177, struct.pack("<I", 1)) + record(176, struct.pack("<4I", 1, 2, 2, 2)) + record(178)
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = '<Relationships><Relationship Id="{}" Type="' + kinds + '/{}" Target="{}"/></Relationships>'
    return zipped(
        **{
            "_rels/.rels": link.format("rId1", "officeDocument", "xl/workbook.bin"),
            "xl/workbook.bin": book,
            "xl/_rels/workbook.bin.rels": link.format("rId1", "worksheet", "worksheets/sheet1.bin"),
            "xl/worksheets/sheet1.bin": sheet + record(146) + merged + record(130),
        }
    )


def xml_2003(rows, before=""):
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    sheet = f'<Worksheet ss:Name="A &amp; B"><Table>{rows}</Table></Worksheet>'
    return f'<?xml version="1.0"?>{before}<Workbook xmlns="{space}" xmlns:ss="{space}">{sheet}</Workbook>'


def cell(value, kind="String", attributes=""):
    return f'<Cell {attributes}><Data ss:Type="{kind}">{value}</Data><Comment><Data>note</Data></Comment></Cell>'


@pytest.mark.parametrize("name", ["trial.rda", "trial.rds"])
def test_r_columns_keep_their_meaning(name):
    reading = read_path(FILES / name)
    assert cells(reading) == {
        "row name": ["P1", "P2", "P3", "P4"],
        "n": [1, 2, 3, 4],
        "age": [61.5, None, 70.25, 48],
        "arm": ["drug", "placebo", None, "drug"],
        "grade": [10, 20, 20, 30],
        "seen": days("2024-03-25", None, "1969-12-31", "2020-02-29"),
        "at": days(*(f"2024-03-25 {hour}:30" for hour in range(10, 14))),
        "stay": [1.25, 0.5, None, 2],
        "ill": ["true", "false", None, "true"],
        "site": ["Zürich", "北京", None, "Oslo"],
    }
    assert labels(reading) == {"age": "Age in years"}


def test_r_tables_are_chosen_like_sheets(read):
    content = (FILES / "trial.rda").read_bytes()
    assert read(content).sheets == ("trial", "more$visits", "genes")
    assert cells(read(content, sheet="genes")) == {"a": [1.5, 2.5, 3.5], "b": [4.5, 5.5, 6.5]}
    assert cells(read(zipped(**{"a.RData": content}), sheet="a.RData > more$visits"))["id"] == [1, None, 3]


@pytest.mark.parametrize(
    ("name", "shape"), [("pbc.rda", (418, 20)), ("web_page.xls", (60, 4)), ("xml_2003.xls", (60, 4))]
)
def test_published_exports(public_data, name, shape):
    assert read_path(public_data / "exports" / name).table.shape == shape


def test_a_cut_r_file_is_refused(read):
    content = lzma.decompress((FILES / "trial.rda").read_bytes())
    for end in range(12, len(content), 37):
        with pytest.raises(InputError, match="cut short"):
            read(content[:end])


@pytest.mark.parametrize("name", ["trial.xls", "trial.ods"])
def test_other_workbooks(name):
    assert cells(read_path(FILES / name)) == {
        "id": ["P1", "P2", "P3"],
        "site": ["Zürich", "Zürich", "北京"],
        "age": [61.5, 1.234, 70],
        "seen": days("2024-03-25", "2020-02-29", "2021-01-13"),
    }


def test_sas7bdat():
    reading = read_path(FILES / "trial.sas7bdat.gz")
    seen = days("2024-03-25", None, "1969-12-31")
    assert cells(reading) == {"age": [61.5, None, 70.25], "arm": ["drug", "placebo", "drug"], "seen": seen}
    assert labels(reading) == {"age": "Age in years"}


def test_ods_merges_and_empty_repeats(read):
    rows = ods_row(ods_cell("site"), ods_cell("n"), ods_cell(times=16000)) + ods_row(
        ods_cell("a", down=2), ods_cell("1")
    )
    rows += ods_row(ods_cell(), ods_cell("2")) + ods_row(ods_cell(times=16002), times=1_000_000)
    assert cells(read(ods(rows))) == {"site": ["a", "a"], "n": [1, 2]}


def test_xlsb(read):
    content = xlsb({0: {0: "id", 1: "âge", 2: "site"}, 1: {0: "a", 1: 1.234, 2: "x"}, 2: {0: "b", 1: 70}})
    assert cells(read(content)) == {"id": ["a", "b"], "âge": [1.234, 70], "site": ["x", "x"]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
def test_a_web_page(read, encoding):
    page = (
        "<html><table><tr><td><TABLE><tr><th>诊断结果<th>white<br>cells<th>crp"
        "<tr><td rowspan=2>a &amp; b<td>1.5×10<sup>3</sup><td>2<script>9</script>"
        "<tr><td>&nbsp;<td><b>3</b>.5<tr><td colspan=2>c<td>4</TABLE></table>"
    )
    expected = {"诊断结果": ["a & b", "a & b", "c"], "white cells": [1500, None, None], "crp": [2, 3.5, 4]}
    assert cells(read(page.encode(encoding))) == expected


def test_excel_2003_xml(read):
    rows = [
        cell("site") + cell("dose") + cell("seen"),
        cell("a", attributes='ss:MergeDown="1"') + cell(1.234, "Number") + cell("2024-03-25T00:00:00.000", "DateTime"),
        cell("2024-01-02T00:00:00.000", "DateTime", 'ss:Index="3"'),
    ]
    reading = read(xml_2003("".join(f"<Row>{row}</Row>" for row in rows)))
    assert cells(reading) == {"site": ["a", "a"], "dose": [1.234, None], "seen": days("2024-03-25", "2024-01-02")}
    assert reading.sheets == ("A & B",)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ((FILES / "endless.rds").read_bytes(), "limit"),
        (b"X\n" + struct.pack(">5i", 2, 0, 0, 16, 10**9), "limit"),
        (b"RDA3\nA\n3\n", "ascii = TRUE"),
        (ods(ods_row(ods_cell("1", times=16000), times=1_000_000)), "limit"),
        (ods(ods_row(ods_cell("x" * 2000), times=1_000_000)), "unpacks"),
        (ods(ods_row(ods_cell('<text:s text:c="2000000000"/>'))), "unpacks"),
        (xlsb({0: {0: 1}, 1_000_000: {16000: 1}}), "limit"),
        ("<table><tr><td colspan=999999999>a<td>b</table>", "limit"),
        ("<table><tr><td colspan=99999 rowspan=99999>a</table>", "limit"),
        ("<table><tr><td>a<td>b<tr><td>1<td>2", "cut short"),
        (xml_2003(f'<Row ss:Index="999999999">{cell(1)}</Row>'), "limit"),
        (xml_2003("<Row>" + cell(1, attributes='ss:Index="999999999"') + "</Row>"), "limit"),
        (xml_2003(f"<Row>{cell('&a;')}</Row>", '<!DOCTYPE Workbook [<!ENTITY a "b">]>'), "document type"),
        (xml_2003(f"<Row>{cell(1)}</Row>")[:-30], "cut short"),
    ],
    ids=lambda value: value[:14] if isinstance(value, str) else "",
)
def test_refusals(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize("library", [gzip, bz2, lzma])
def test_compression_within_the_limit(read, library, monkeypatch):
    assert read(library.compress(CSV)).table.shape == (50, 3)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", len(CSV) - 1)
    with pytest.raises(InputError, match="unpacks"):
        read(library.compress(CSV))


@pytest.mark.parametrize("fault", [ImportError, AttributeError, TypeError])
def test_a_library_s_fault_is_not_blamed_on_the_file(fault, monkeypatch):
    def fail(*_):
        raise fault

    monkeypatch.setattr(workbook, "_pieces", fail)
    with pytest.raises(fault):
        read_path(FILES / "trial.xls")


@pytest.mark.parametrize(
    ("names", "encoding", "shown"),
    [
        ("возраст,давление", "cp1251", "Windows-1251"),
        ("płeć,ciśnienie", "cp1250", "Windows-1250"),
        ("年齡,診斷結果", "big5", "Big5"),
        ("年齢,ヘモグロビン", "shift_jis", "Shift-JIS"),
        ("나이,혈색소", "euc_kr", "EUC-KR"),
    ],
)
def test_other_encodings(read, names, encoding, shown):
    reading = read(CSV.decode().replace("M1,M2", names).encode(encoding))
    assert list(reading.table)[1:] == names.split(",")
    assert shown in reading.description


def test_a_doubtful_encoding_is_reported_unless_named(read):
    content = CSV.replace(b"M1", "血红蛋白 性别".encode("gbk"))
    assert [finding.code for finding in read(content).findings] == ["guessed-encoding"]
    assert read(content, encoding="gbk").findings == read(CSV).findings == ()
