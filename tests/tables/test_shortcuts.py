"""Each shortcut gives what the long way gives."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from mcf.arrays import dense
from mcf.cohort.encoding import encode
from mcf.tables import as_labels, read_bytes
from mcf.tables.annotations import with_annotations
from mcf.tables.cells import DecimalMark, classify
from mcf.tables.grid import text_words
from mcf.tables.reading import ReadOptions
from mcf.tables.typed_files import read_parquet

PARTS = (
    *(
        "",
        " ",
        "-",
        "_",
        ".",
        ",",
        "/",
        ":",
        "+",
        "<",
        ">",
        "≤",
        "%",
        "e",
        "\n",
        "\xa0",
        "é",
        "0",
        "7",
        "12",
        "007",
        "1,5",
    ),
    *("P", "H", "L", "ca", "over", "inf", "neg", "mg", "NA", "Na", "LOD", "below limit of ", "#DIV/0!", "not detected"),
    *("2020-03-04", "3/4/21", "yes", "Yes"),
)


def spellings(random, count):
    return ["".join(random.choice(PARTS, random.integers(1, 4))) for _ in range(count)]


def text_table(seed):
    random = np.random.default_rng(seed)
    words = (np.array([*spellings(random, random.integers(0, 5)), None], object) for _ in range(40))
    return pd.DataFrame({f"c{j}": random.choice(part, 60) for j, part in enumerate(words)}, dtype="str")


@pytest.mark.parametrize("mark", ".,")
def test_words_that_skip_a_pattern_would_not_have_matched_it(monkeypatch, mark):
    words = text_words(pa.array(spellings(np.random.default_rng(0), 20_000)))
    decimal = DecimalMark(mark, settled=False)
    quick = with_annotations(classify(words, decimal), decimal)
    monkeypatch.setattr("mcf.tables.cells._MAY_BE_SPELLED", "(?s).*")
    monkeypatch.setattr("mcf.tables.cells._NO_NUMBER", "never")
    monkeypatch.setattr("mcf.tables.annotations._PLAIN_ID", "never a word")
    careful = with_annotations(classify(words, decimal), decimal)
    for part in ("kinds", "values", "notes"):
        np.testing.assert_array_equal(getattr(quick, part), getattr(careful, part))


@pytest.mark.parametrize("seed", range(3))
def test_categories_encoded_together_are_as_each_alone(seed):
    table, rows = text_table(seed), np.arange(0, 60, seed + 1)
    encoded = encode(table, rows, [], list(table))
    for name in table:
        labels = as_labels(table[name].astype(object).iloc[rows])
        part = encoded.features[encoded.features["column"] == name]
        assert {*part["level"].dropna(), *part["versus"].dropna()} == set(labels.dropna())
        for at, level in part["level"].items():
            expected = np.where(labels.isna() & (labels.nunique() in (0, 2)), np.nan, labels == level)
            np.testing.assert_array_equal(dense(encoded.X)[:, at], expected)


@pytest.mark.parametrize("seed", range(3))
def test_text_kept_in_parquet_dictionaries_reads_as_in_csv(seed):
    table, file = text_table(seed).assign(age=np.arange(60) % 17), io.BytesIO()
    table.astype({"c0": "category"}).to_parquet(file)
    stored, written = read_bytes(file.getvalue(), "t"), read_bytes(table.to_csv(index=False).encode(), "t")
    pd.testing.assert_frame_equal(stored.table, written.table)
    assert stored.findings == written.findings


def measurements(seed, rows=1200):
    """Long columns of distinct numbers, each with something that the reader must notice."""
    random = np.random.default_rng(seed)
    names = ["plain", "gaps", "coded", "infinite", "single", "visit_date", "icd_code", "record_id", "whole", "kept"]
    table = pd.DataFrame(random.normal(50, 5, (rows, len(names))), columns=names)
    for name, value in {"gaps": np.nan, "coded": -999, "infinite": np.inf}.items():
        table.loc[random.integers(1, rows - 1, 9), name] = value
    table["visit_date"] += 45_000
    table[["record_id", "whole"]] = random.integers(1e11, 1e12, (rows, 2)).astype(float)
    table = table.astype({"single": "float32"})
    if seed % 2:
        table.loc[rows] = table.replace(np.inf, np.nan).sum()
    return table.assign(group=random.choice(["a", "b"], len(table))) if seed > 1 else table


def assert_same_reading(quick, careful):
    pd.testing.assert_frame_equal(quick.table, careful.table, check_exact=True)
    assert quick.table.attrs == careful.table.attrs
    assert (quick.findings, quick.options) == (careful.findings, careful.options)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("columns", [slice(None), slice(4)])
@pytest.mark.parametrize("options", [{}, {"gaps": ("-999", "b"), "text_columns": ("coded",)}, {"header_row": 0}])
def test_numbers_kept_whole_read_as_words_do(monkeypatch, seed, columns, options):
    content = measurements(seed).iloc[:, columns].to_parquet()
    words = read_parquet(content).grid.words
    assert len(words.stored) > len(words.text)
    quick = read_bytes(content, "t", ReadOptions(**options))
    monkeypatch.setattr("mcf.tables.typed_files.MIN_WHOLE_ROWS", 10**9)
    assert_same_reading(quick, read_bytes(content, "t", ReadOptions(**options)))


@pytest.mark.parametrize("seed", range(3))
def test_chunks_cut_in_threads_read_as_one(monkeypatch, seed):
    table = measurements(seed, 60).join(text_table(seed).iloc[:, :12]).assign(note="a\nb,\nc" if seed else "d")
    content = table.to_csv(index=False).encode()
    careful = read_bytes(content, "t")
    monkeypatch.setattr("mcf.tables.delimited._CHUNK_BYTES", 500)
    assert_same_reading(read_bytes(content, "t"), careful)
