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
    return pd.DataFrame({f"c{j}": random.choice(own, 60) for j, own in enumerate(words)}, dtype="str")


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
        own = encoded.features[encoded.features["column"] == name]
        assert {*own["level"].dropna(), *own["versus"].dropna()} == set(labels.dropna())
        for at, level in own["level"].items():
            expected = np.where(labels.isna() & (labels.nunique() in (0, 2)), np.nan, labels == level)
            np.testing.assert_array_equal(dense(encoded.X)[:, at], expected)


@pytest.mark.parametrize("seed", range(3))
def test_text_kept_in_parquet_dictionaries_reads_as_in_csv(seed):
    table, file = text_table(seed).assign(age=np.arange(60) % 17), io.BytesIO()
    table.astype({"c0": "category"}).to_parquet(file)
    stored, written = read_bytes(file.getvalue(), "t"), read_bytes(table.to_csv(index=False).encode(), "t")
    pd.testing.assert_frame_equal(stored.table, written.table)
    assert stored.findings == written.findings
