from decimal import Decimal

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from mcf.errors import InputError
from mcf.tables import ReadOptions
from mcf.tables.formats import open_contents

WRITERS = {"Stata": pyreadstat.write_dta, "SAS": pyreadstat.write_xport, "SPSS": pyreadstat.write_sav}
MOMENT, DAY = pd.Timestamp("2021-03-05 14:30"), pd.Timestamp("2021-03-05")
DAYS = (DAY - pd.Timestamp("1960")).days
SECONDS = (MOMENT - pd.Timestamp("1960")).total_seconds()
SPSS_SECONDS = (MOMENT - pd.Timestamp("1582-10-14")).total_seconds()


@pytest.fixture
def saved(tmp_path):
    def save(program, columns, **options):
        WRITERS[program](pd.DataFrame(columns), tmp_path / "file", **options)
        return (tmp_path / "file").read_bytes()

    return save


@pytest.mark.parametrize(
    ("program", "display", "stored", "meant"),
    [
        *(("Stata", display, DAYS, DAY) for display in ("%td", "%tdnn/dd/CCYY", "%-tdMon_dd,_CCYY", "%dD_m_Y")),
        ("Stata", "%tcCCYY-NN-DD_HH:MM", SECONDS * 1000, MOMENT),
        ("Stata", "%tC", (SECONDS + 27) * 1000, MOMENT),
        ("Stata", "%tw", 61 * 52 + 9, DAY),
        ("Stata", "%tm", 61 * 12 + 2, pd.Timestamp("2021-03")),
        ("Stata", "%tq", 61 * 4 + 1, pd.Timestamp("2021-04")),
        ("Stata", "%th", 61 * 2 + 1, pd.Timestamp("2021-07")),
        ("Stata", "%ty", 2021, 2021),
        ("Stata", "%tcHH:MM", 30 * 3_600_000, 1.25),
        *(("SAS", display, DAYS, DAY) for display in ("DATE9.", "MONYY7.", "DDMMYYP10.", "E8601DA.", "WORDDATE.")),
        *(("SAS", display, SECONDS, MOMENT) for display in ("DATETIME22.3", "E8601DT19.", "DTDATE9.")),
        ("SAS", "TIME8.", 30 * 3600, 1.25),
        ("SAS", "DATE9.", 1e12, 1e12),
        ("SAS", "BEST12.", 7, 7),
        *(("SPSS", display, SPSS_SECONDS, MOMENT) for display in ("DATETIME20", "YMDHMS19", "MOYR8", "EDATE10")),
        *(("SPSS", display, 30 * 3600, 1.25) for display in ("TIME8", "DTIME11")),
    ],
)
def test_times_in_any_display_format(read, saved, program, display, stored, meant):
    content = saved(program, {"x": [stored, np.nan], "id": ["a", "b"]}, variable_format={"x": display})
    column = read(content).table.x
    assert column[0] == meant
    assert pd.isna(column[1])
    assert bool(open_contents(content, ReadOptions()).findings) == (meant == 1.25)


def test_parquet_decimals_are_numbers(read):
    table = pd.DataFrame({"gravity": [Decimal("1.025"), Decimal("1.010")], "typed": ["1,5", "2,5"]})
    assert read(table.to_parquet()).table.gravity.tolist() == [1.025, 1.01]


@pytest.mark.parametrize(("kind", "powers"), [(np.float32, (-30, 30)), (np.float16, (-1, 4))])
def test_short_floats_equal_their_text(kind, powers):
    random = np.random.default_rng(0)
    numbers = np.append(10 ** random.uniform(*powers, 5000), random.normal(size=500).round(2)).astype(kind)
    grid = open_contents(pd.DataFrame({"x": numbers}).to_parquet(), ReadOptions()).grid
    assert grid.words.stored[grid.codes[1:, 0]].tolist() == [float(str(number)) for number in numbers]


def test_a_gap_code_finds_stata_floats(read, tmp_path):
    pd.DataFrame({"x": np.float32([1.1, 99.9]), "id": ["a", "b"]}).to_stata(tmp_path / "a", write_index=False)
    np.testing.assert_array_equal(read((tmp_path / "a").read_bytes(), gaps=["99.9"]).table.x, [1.1, np.nan])


@pytest.mark.parametrize(("program", "options"), [("SAS", {"file_format_version": 5}), *((p, {}) for p in WRITERS)])
def test_a_file_cut_short_is_refused(read, saved, program, options):
    content = saved(program, {"x": np.arange(200) / 7, "y": np.arange(200) % 3, "id": "abcdefg"}, **options)
    assert len(read(content).table) == 200
    for lost in (333, 800, 1600):
        with pytest.raises(InputError, match="cut short"):
            read(content[:-lost])


def test_labels_and_missing_codes_are_passed_on(saved):
    columns = {"pain": [0, 5, 97, 10], "site": ["a", "x", "b", "a"]}
    labels = {"pain": {0: "none", 2.5: "some", 97: "refused"}, "site": {"a": "Leeds"}}
    missing = {"pain": [{"lo": 90, "hi": 99}, -1], "site": ["x"]}
    source = open_contents(saved("SPSS", columns, variable_value_labels=labels, missing_ranges=missing), ReadOptions())
    assert source.value_labels == {"pain": {"0": "none", "2.5": "some", "97": "refused"}, "site": {"a": "Leeds"}}
    assert source.missing_codes == {"pain": ("-1", "90", "97", "99"), "site": ("x",)}
    assert source.grid.codes[3, 0] == source.grid.codes[2, 1] == 0


def test_values_labelled_as_unknown_are_reported_gaps(read, tmp_path):
    table = pd.DataFrame(
        {"age": [31.0, 45, 60, 72, 99, 80], "smoker": [1.0, 2, 8, 9, 1, 2], "old": [50.0, 61, 72, 90, 83, 55]}
    )
    labels = {
        "age": {99: "ei vastausta"},
        "smoker": {1: "yes", 2: "no", 8: "Refused", 9: "Don't know"},
        "old": {90: "90+"},
    }
    pyreadstat.write_sav(table, tmp_path / "a", variable_value_labels=labels)
    reading = read((tmp_path / "a").read_bytes())
    assert reading.table.isna().sum().tolist() == [1, 2, 0]
    assert reading.table["smoker"].dropna().tolist() == ["yes", "no", "yes", "no"]
    assert [finding.column for finding in reading.findings if finding.code == "gap-codes"] == ["age", "smoker"]
