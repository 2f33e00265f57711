"""Random tables, written in random dialects by other libraries, read back equal."""

import csv
import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from mcf.tables import ReadOptions, read_bytes
from mcf.tables.delimited import read_delimited

WORDS = {
    "cp1252": ["créatinine élevée", "Müller", "décès à l'hôpital", "µmol/L", "männlich"],
    "gbk": ["血红蛋白", "出院方式", "年龄性别", "诊断结果", "死亡原因"],
}
AWKWARD = ["None", "a, b", 'said "no"', "one;two", "two\nlines", "$11-$25k", "x|y", "Unknown"]


def random_table(random, words):
    rows = int(random.integers(12, 60))
    makers = [
        lambda: random.normal(0, 10 ** random.integers(0, 6), rows).round(2),
        lambda: random.integers(0, 10 ** random.integers(1, 8), rows),
        lambda: np.where(random.random(rows) < 0.2, np.nan, random.random(rows)),
        lambda: pd.array(random.choice([*words, *AWKWARD], rows), "str"),
        lambda: np.datetime64("2020-01-13", "us") + (np.arange(rows) * 5).astype("m8[D]"),
    ]
    columns = {
        "id": [f"{number:04}" for number in random.permutation(rows)],
        words[0]: random.normal(5, 2, rows).round(2),
        **{f"{random.choice(words)} {j}": makers[random.integers(5)]() for j in range(random.integers(1, 8))},
        "outcome": random.permutation(np.arange(rows) % 2),
    }
    return pd.DataFrame(columns)


def spelled(table, random):
    mark, gap = random.choice([".", ","]), random.choice(["", "NA", "n/a", "?", ".", "NULL", "#N/A"])
    grouped, dates = random.choice(["", ","]), random.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"])

    def spell(value):
        if isinstance(value, str):
            return value + " " * (random.random() < 0.1)
        if isinstance(value, pd.Timestamp):
            return value.strftime(dates)
        text = format(value, grouped).translate(str.maketrans(".,", ",.") if mark == "," else {})
        return gap if pd.isna(value) else text

    return [list(table), *([spell(value) for value in row] for row in table.itertuples(index=False))]


def framed(rows, random):
    """With a title, a note, and empty rows and columns, each by chance."""
    if random.random() < 0.3:
        rows.insert(int(random.integers(3, 9)), [])
    if random.random() < 0.4:
        rows = [["Study export, March"], *[[]] * int(random.integers(2)), *rows]
    if random.random() < 0.4:
        rows += [*[[]] * int(random.integers(2)), ["Note: values were checked twice"]]
    if random.random() < 0.3:
        rows = [["", *row] for row in rows]
    width = max(map(len, rows)) + int(random.integers(2))
    return [row + [""] * (width - len(row)) for row in rows] if random.random() < 0.5 else rows


def packed(content, random):
    if random.random() < 0.7:
        return content
    if random.random() < 0.5:
        return gzip.compress(content)
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export/table.csv", content)
    return file.getvalue()


def assert_reads_back(content, table):
    reading = read_bytes(content, "table")
    pd.testing.assert_frame_equal(reading.table, table, check_exact=True)
    pd.testing.assert_frame_equal(read_bytes(content, "table", reading.options).table, table, check_exact=True)


@pytest.mark.parametrize("seed", range(80))
def test_delimited_text(seed, monkeypatch):
    random = np.random.default_rng(seed)
    monkeypatch.setattr("mcf.tables.delimited._CHUNK_BYTES", int(random.choice([300, 1 << 19])))
    legacy = random.choice(list(WORDS))
    table, text = random_table(random, WORDS[legacy]), io.StringIO()
    csv.writer(
        text,
        delimiter=str(random.choice(list(",;\t|"))),
        quoting=int(random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
        lineterminator=str(random.choice(["\n", "\r\n"])),
    ).writerows(framed(spelled(table, random), random))
    encoding = random.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", legacy])
    assert_reads_back(packed(text.getvalue().encode(encoding), random), table)


@pytest.mark.parametrize("seed", range(20))
def test_workbooks(seed, xlsx):
    random = np.random.default_rng(seed)
    table = random_table(random, WORDS["gbk"])
    table = table.round(dict.fromkeys(table.select_dtypes("float"), 10))
    typed = [list(table), *table.astype(object).where(table.notna(), None).to_numpy().tolist()]
    rows = framed(typed if seed % 2 else spelled(table, random), random)
    assert_reads_back(xlsx(About=[["Read me first"]], Patients=rows), table)


@pytest.mark.parametrize("seed", range(10))
def test_parquet(seed):
    table = random_table(np.random.default_rng(seed), WORDS["cp1252"])
    assert_reads_back(table.to_parquet(), table)


@pytest.mark.parametrize("seed", range(20))
def test_samples_in_columns(seed):
    table = random_table(np.random.default_rng(seed), WORDS["cp1252"]).select_dtypes(exclude="datetime")
    content = table.astype(object).T.to_csv(header=False).encode()
    assert_reads_back(content, table)
    assert read_bytes(content, "table", ReadOptions()).options.samples_in_columns


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ",")])
def test_a_table_whose_cells_seldom_repeat(separator, mark, monkeypatch):
    monkeypatch.setattr("mcf.tables.cells.SLAB_CELLS", 1000)
    monkeypatch.setattr("mcf.tables.cells._VOTERS", 100)
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(300, 40)) * 10.0 ** random.integers(-9, 9, 40)).add_prefix("x")
    table = table.mask(random.random(table.shape) < 0.01).assign(
        id=[f"{row:03}" for row in range(300)],
        arm=["a", "b"] * 150,
        stage=pd.array(["1-2"] * 5 + [None] * 295, "str"),
    )
    assert_reads_back(table.to_csv(sep=separator, decimal=mark, index=False).encode(), table)


def test_cells_that_repeat_are_held_once_under_a_long_header():
    text = ",".join(f"event_{j}" for j in range(3000)) + "\n" + ("0,1," * 1499 + "0,1\n") * 40
    assert len(read_delimited(text.encode(), ",").words.text) < 3100
