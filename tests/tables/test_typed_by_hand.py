"""Cells as people type them: each has its right value, or is named as a doubt."""

import numpy as np
import pandas as pd
import pytest

from mcf.tables import ReadOptions, as_numbers, read_bytes
from mcf.tables.column import columns_of
from mcf.tables.synonyms import pooled_levels

WHOLE = ["48", "130", "275", "410", "620", "999"]
FEVERS = ["36.8", "37.2", "37.9", "38.4", "39.1"]
WEIGHTS = ["52", "61", "68", "74", "80", "93", "105"]


@pytest.fixture
def beside(read):
    """Read cells beside a column that shows the file's decimal mark; gives their values and findings' codes."""

    def read_cells(cells, mark=".", name="x"):
        others = [f"0{mark}{n + 11}" for n in range(40)]
        table = pd.DataFrame({"other": pd.Series(others), name: pd.Series(cells)})
        reading = read(table.to_csv(index=False, sep="\t"))
        return reading.table[name][: len(cells)], {found.code for found in reading.findings}

    return read_cells


@pytest.mark.parametrize("mark", [".", ","])
@pytest.mark.parametrize(
    ("cells", "others", "expected"),
    [
        (["1,018"], WHOLE, [1018]),
        (["1.018", "2.400"], WHOLE, [1018, 2400]),
        (["1,018 H", ">2,000"], WHOLE, [1018, 2001]),
        (["1,018"], ["45.5", "310.2", "870"], [1018]),
        (["1,018"], ["45,5", "310,2", "870"], [1.018]),
        (["1.018"], ["1.02", "1.01"], [1.018]),
        (["1,018", "1.025"], ["1.02", "1.01"], [1.018, 1.025]),
    ],
)
def test_a_column_decides_between_thousands_and_decimals(beside, mark, cells, others, expected):
    values, _ = beside([*cells, *others], mark)
    assert values.tolist()[: len(cells)] == expected
    assert as_numbers(pd.Series([*cells, *others])).tolist()[: len(cells)] == expected


@pytest.mark.parametrize(
    ("mark", "cells", "first", "is_doubted"),
    [
        (",", ["1,018", "1,025", "1,005"], 1.018, False),
        (".", ["1,018", "1,025", "1,005"], 1018, True),
        (",", ["1.018", "1.025", "1.005"], 1018, True),
        (".", ["12,000", "3", "5", "20"], 12000, True),
        (",", ["12,000", "3", "5", "20"], 12, True),
        (".", ["3.536", "3.536", *WHOLE], 3.536, True),
        (".", ["23.456", "31.002", "100"], 23.456, False),
    ],
)
def test_the_file_decides_what_the_column_leaves_open(beside, mark, cells, first, is_doubted):
    values, findings = beside(cells, mark)
    assert (values[0], "ambiguous-number" in findings) == (first, is_doubted)


def test_a_column_with_its_own_mark_is_read_alike_under_the_settled_options(xlsx):
    content = xlsx(Data=[["a", "b"], *(["0,5", int(cell)] for cell in WHOLE), ["0,7", "1,018"]])
    first = read_bytes(content, "file")
    assert first.table["b"].iloc[-1] == read_bytes(content, "file", first.options).table["b"].iloc[-1] == 1018
    assert read_bytes(content, "file", ReadOptions(decimal=",")).table["b"].iloc[-1] == 1.018


@pytest.mark.parametrize(
    ("cells", "others", "expected"),
    [
        (["38.0C", "37.8°C", "38,2 c", "38.1 ºC", "39℃", "38.3 deg C"], FEVERS, [38, 37.8, 38.2, 38.1, 39, 38.3]),
        (["38·2", "38½", "37 to 38"], FEVERS * 3, [38.2, 38.5, np.nan]),
        (["70kg (est)", "71 kg", "approx 72", "250 k"], WEIGHTS, [70, 71, 72, np.nan]),
        ([f"9{n}% on {n}L" for n in range(1, 8)], ["99%"], range(91, 98)),
        ([f"2.5 ({word})" for word in ("VBG", "ABG", "rpt", "ED", "ITU")], FEVERS, [2.5] * 5),
        (["yes", "N", "NE"], ["0", "1"] * 15, [1, 0, np.nan]),
    ],
)
def test_ward_notation(beside, cells, others, expected):
    np.testing.assert_array_equal(beside([*cells, *others])[0][: len(cells)], expected)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Temp", ["100.4F", *FEVERS]),
        ("Temp", ["100.4 F", "38.0 C", *FEVERS]),
        ("Temp", ["38C", "98.6", "99.1", "101.3"]),
        ("Weight", ["154 lb", *WEIGHTS]),
        ("Weight", ["11st 4lb", *WEIGHTS]),
        ("Height", ["1.75m", *map(str, range(160, 170))]),
        ("Stay (days)", ["36h", *WEIGHTS]),
    ],
)
def test_a_second_unit_is_never_pooled(beside, name, cells):
    values, findings = beside(cells, name=name)
    assert (values.tolist(), "two-units" in findings) == (cells, True)


def test_a_unit_that_suits_the_bare_numbers_is_theirs(read):
    table = read("\n".join(["Weight (lbs),Stay (hours)", *(f"{n},{n}" for n in WEIGHTS), "70 lb,70h", "60,60"])).table
    assert [column.unit for column in columns_of(table).values()] == ["lb", "h"]


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        ("M,Male,f,female,U", {"M": "Male", "f": "female"}),
        ("M,F,male", {"M": "male"}),
        ("y,yes,n,No,T2DM,yes (insulin),not known", {"y": "yes", "n": "No"}),
        ("+,pos,positive,-,neg", {"+": "positive", "pos": "positive", "-": "neg"}),
        ("0,1,no,yes", {"0": "no", "1": "yes"}),
        ("L,Left,R,Right,Both", {"L": "Left", "R": "Right"}),
        ("N,Normal,Abnormal", {"N": "Normal"}),
    ],
)
def test_spellings_of_a_level_are_pooled(levels, expected):
    assert pooled_levels(levels.split(",")) == expected


@pytest.mark.parametrize(
    "levels",
    [
        *("I,II,III", "A,AB,B,O,Other", "A,B,C,Control", "A,Absent,B", "N,N0,N1,No,Yes", "M,M1", "M,F,Mixed"),
        *("No,Normal,Not done", "N,No,Normal", "NE,DA,no", "heparin,heparinoid,none", "+,++,pos,neg", "0,1,2,no,yes"),
        *("T,TTA,G", "C,CC,CT", "No,negative,positive"),
    ],
)
def test_real_levels_stay_apart(levels):
    assert pooled_levels(levels.split(",")) == {}
