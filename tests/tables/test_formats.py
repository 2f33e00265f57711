import gzip
import io
import re
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from mcf.errors import InputError
from mcf.tables import limits, read_path
from mcf.tables.column import columns_of

CSV = b"id,M1,M2\n" + b"".join(b"p%d,%d,%d.5\n" % (i, i * 7, i) for i in range(50))
ROWS = [["id", "M1", "M2"], ["a", 1, 2.5], ["b", 3, 4.5], ["c", 5, 6.5]]


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def rewritten(workbook, old, new, **added):
    archive = zipfile.ZipFile(io.BytesIO(workbook))
    assert any(old in archive.read(name) for name in archive.namelist())
    return zipped(**{name: archive.read(name).replace(old, new) for name in archive.namelist()} | added)


@pytest.mark.parametrize(
    ("name", "encoding", "shown"),
    [
        *((name, "utf-8", "UTF-8") for name in ("?", "€", "β2", "年龄")),
        # Several of Windows' code pages spell the first two alike.
        *((name, "cp1252", "Windows-125.") for name in ("Müller", "µmol/L", "décès")),
        ("诊断结果", "gbk", "GBK"),
        ("β2", "utf-8-sig", "UTF-8"),
        ("β2", "utf-16", "UTF-16"),
        ("β2", "utf-16-be", "UTF-16-BE"),
    ],
)
def test_one_word_outside_ascii(read, name, encoding, shown):
    reading = read(CSV.decode().replace("M1", name).encode(encoding))
    assert reading.table.columns[1] == name
    assert re.search(rf"\({shown}\)", reading.description)


@pytest.mark.parametrize(("word", "encoding"), [("白细胞", "gbk"), ("Größe", "cp1252"), ("β2", "utf-8")])
def test_one_word_among_many_numbers(read, word, encoding):
    rows = [f"{n * 0.37:.2f},{n % 2},{word if n == 4_990 else 'x'}" for n in range(5_000)]
    assert read("\n".join(["dose,ill,note", *rows]).encode(encoding)).table["note"][4_990] == word


def test_an_encoding_can_be_named(read):
    content = CSV.decode().replace("M1", "возраст").encode("cp1251")
    assert read(content, encoding="cp1251").table.columns[1] == "возраст"
    with pytest.raises(InputError, match="another encoding"):
        read(content, encoding="utf-8")


def labels(reading):
    return {name: column.label for name, column in columns_of(reading.table).items() if column.label}


def test_sheets_and_display_names(read, xlsx):
    content = xlsx(Key=[["Name", "Label"], ["M1", "Alanine"], ["M2", "β-Alanine"]], Results=ROWS, Blank=[])
    reading = read(content)
    assert (reading.sheets, reading.findings) == (("Results", "Key"), ())
    assert labels(reading) == {"M1": "Alanine", "M2": "β-Alanine"}
    assert labels(read(content, names_sheet="")) == {}
    assert list(read(content, sheet="Key").table) == ["Name", "Label"]
    with pytest.raises(InputError, match="Results"):
        read(content, sheet="Nope")


def test_a_rival_sheet_is_named(read, xlsx):
    assert "Test" in read(xlsx(Train=ROWS, Test=ROWS[:3])).findings[0].message


def test_stored_numbers_ignore_the_decimal_mark_of_typed_ones(read, xlsx):
    assert read(xlsx(S=[["a", "b"], [1.234, "0,5"], [2.345, True]]), last_row=2).table.iloc[0].tolist() == [1.234, 0.5]


def test_a_workbook_inside_a_zip(read, xlsx):
    content = zipped(
        **{"__MACOSX/._a.csv": b"x" * 99999, "a.csv": b"a,b\n1,2\n", "b.xlsx": xlsx(One=ROWS, Two=ROWS[:2])}
    )
    assert read(content).sheets == ("b.xlsx > One", "b.xlsx > Two", "a.csv")
    assert len(read(content, sheet="b.xlsx > Two").table) == 1
    assert list(read(content, sheet="a.csv").table) == ["a", "b"]


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_value_labels_and_variable_labels(write, tmp_path):
    table = pd.DataFrame({"died": [0, 1, 0], "pain": [0, 5, 10], "code": ["007", "012", ""]})
    named = {"died": {0: "None", 1: "<30"}, "pain": {0: "none", 10: "worst"}}
    write(table, tmp_path / "data.txt", column_labels={"died": "Died in hospital"}, variable_value_labels=named)
    reading = read_path(tmp_path / "data.txt")
    assert reading.table.fillna("").to_dict("list") == table.assign(died=["None", "<30", "None"]).to_dict("list")
    assert labels(reading) == {"died": "Died in hospital"}


def test_user_missing_codes_are_gaps(tmp_path):
    table = pd.DataFrame({"age": [50, 99], "sex": [1, 9], "id": [1, 2]})
    labels = {"age": {99: "refused"}, "sex": {1: "male", 9: "not asked"}}
    pyreadstat.write_sav(table, tmp_path / "a", missing_ranges={"age": [99], "sex": [9]}, variable_value_labels=labels)
    read = read_path(tmp_path / "a").table
    assert read.iloc[0].tolist() == [50, "male", 1]
    assert read.iloc[1, :2].isna().all()


def test_sas_transport(tmp_path):
    table = pd.DataFrame({"AGE": [50.5, np.nan], "ARM": ["a", "b"]})
    pyreadstat.write_xport(table, tmp_path / "a")
    pd.testing.assert_frame_equal(read_path(tmp_path / "a").table, table)


def test_parquet_keeps_long_ids_and_its_index(read):
    table = pd.DataFrame({"n": [2**60 + 1, 5], "arm": pd.Categorical(["a", None])}, pd.Index(["x", "y"], name="id"))
    expected = {"n": [str(2**60 + 1), "5"], "arm": ["a", ""], "id": ["x", "y"]}
    assert read(table.to_parquet()).table.fillna("").to_dict("list") == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (gzip.compress(CSV)[:-20], "cut short"),
        (zipped(**{"a.csv": CSV})[:-30], "cut short"),
        (pd.DataFrame({"a": [1]}).to_parquet()[:-30], "cut short"),
        (b"$FL2@(#) SPSS DATA FILE", "cut short"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        (zipped(**{"a.csv": CSV}).replace(b"\x14\x00\x00\x00\x08", b"\x14\x00\x01\x00\x08"), "encrypted"),
        (b"%PDF-1.7 ...", "PDF"),
        (b"<html><table>", "no table"),
        (zipped(**{"word/document.xml": b"x"}), "Word"),
        (zipped(**{"a.png": b"x"}), "no table"),
        (gzip.compress(gzip.compress(gzip.compress(CSV))), "inside other archives"),
        (np.random.default_rng(0).bytes(5000), "not a table"),
        (pd.DataFrame({"a": [[1], [2]]}).to_parquet(), "lists"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_name_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize(
    "options",
    [{"encoding": "nonsense"}, {"decimal": ";"}, {"separator": ";;"}, {"header_row": 99}, {"text_columns": ["x"]}],
)
def test_bad_options_are_refused(read, options):
    with pytest.raises(InputError):
        read(CSV, **options)


def test_damage_gives_a_table_or_a_plain_refusal(read, xlsx):
    random, refused = np.random.default_rng(0), 0
    for original in (CSV[:120], xlsx(S=ROWS), pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}).to_parquet()):
        for _ in range(60):
            content = np.frombuffer(original, np.uint8).copy()
            content[random.integers(len(content), size=3)] = random.choice(list(b'\n,";\t 0\xff'), 3)
            try:
                assert read(content.tobytes()).table.columns.is_unique
            except InputError as error:
                refused += 1
                assert "\n" not in str(error)
    assert refused


def test_a_false_declared_range_is_ignored(read, xlsx):
    assert read(rewritten(xlsx(S=ROWS), b'ref="A1:C4"', b'ref="A1:XFD1048576"')).table.shape == (3, 3)


REFUSE_UNDER_CAP = """
import resource, sys, psutil
from mcf.tables.column import columns_of
from mcf.errors import InputError
from mcf.tables import read_path
cap = psutil.Process().memory_info().vms + 400_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sys.argv[1:]:
    try:
        read_path(path)
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_files_past_a_limit_are_refused_under_a_cap_on_memory_and_time(tmp_path, xlsx):
    claims_too_much = bytearray(zipped(**{"a.csv": CSV}))
    at = claims_too_much.index(b"PK\x01\x02") + 24
    claims_too_much[at : at + 4] = (limits.MAX_UNPACKED_BYTES + 1).to_bytes(4, "little")
    sheet = xlsx(S=ROWS)
    far_row = b'<row r="%d"><c r="XFD%d"><v>1</v></c></row>'
    far_corner = b"".join(far_row % (row, row) for row in range(1_000_000, 1_000_100)) + b"</sheetData>"
    unplaced = b"<row>" + b"<c><v>1</v></c>" * 16000 + b'</row><row r="1048576"><c><v>1</v></c></row></sheetData>'
    echoes = b"<row>" + b'<c t="s"><v>0</v></c>' * 2000 + b"</row></sheetData>"
    long_text = b"<sst><si><t>" + b"x" * 10**6 + b"</t></si></sst>"
    files = [
        (gzip.compress(b"0,1\n" * 2_500_000) * 101, "unpacks to more"),
        (claims_too_much, "unpacks to more"),
        (rewritten(sheet, b"</sheetData>", far_corner), "cells"),
        (rewritten(sheet, b"</sheetData>", unplaced), "cells"),
        (rewritten(sheet, b"</sheetData>", echoes, **{"xl/sharedStrings.xml": long_text}), "unpacks to more"),
        (b"0,1\n" * (limits.MAX_ROWS + 1), "rows"),
        (b"0," * 10_000_000, "columns"),
        (b"a," * 100_000 + b"\n" + b"1,2\n" * 100_000, "cells"),
        (pd.DataFrame({"a": np.zeros(limits.MAX_ROWS + 1, bool)}).to_parquet(), "rows"),
        (b"", "larger than the limit"),
    ]
    paths = [tmp_path / str(number) for number in range(len(files))]
    for path, (content, _) in zip(paths, files, strict=True):
        path.write_bytes(content)
    with paths[-1].open("wb") as hollow:
        hollow.truncate(limits.MAX_BYTES + 1)
    run = subprocess.run([sys.executable, "-c", REFUSE_UNDER_CAP, *paths], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    for message, (_, cause) in zip(run.stdout.splitlines(), files, strict=True):
        assert cause in message
