import io

import numpy as np
import pandas as pd
import pytest

from mcf.tables import ReadingWarning, as_labels, as_numbers, read_table

nan, inf = np.nan, np.inf


@pytest.fixture
def column(read):
    """Read cells as one column of a file; gives the values and the findings' messages by code."""

    def read_cells(cells, name="x", separator=",", **options):
        rows = "".join(f'{row}{separator}"{cell}"\n' for row, cell in enumerate(cells))
        reading = read(f"row{separator}{name}\n{rows}", **options)
        return reading.table[name], {finding.code: finding.message for finding in reading.findings}

    return read_cells


@pytest.mark.parametrize(
    ("cells", "expected", "code"),
    [
        (["1.5", "NA", "n/a", "?", ".", "-", "#N/A", "null", "NaN", ""], [1.5] + [nan] * 9, None),
        (["1", "None", "unknown", "ND", "inf", "1e999"], [1] + [nan] * 5, "words-as-gaps"),
        (["2", "<0.5", "> 89", ">0.25", "≤4", ">=7", "<0"], [2, 0.25, 90, 0.26, 2, 7, -1], "detection-limits"),
        (["3", "8", "<LOD", "BLQ", "not detected", ">ULOQ"], [3, 8, -inf, -inf, -inf, inf], "detection-limits"),
        (["1,22,333", "0,5", "1,25"], [122333, 0.5, 1.25], "mixed-decimals"),
        (["12%", "7.5 %"], [12, 7.5], "percentages"),
        (["1,234.5", "1,234,567", "2,500", "12 500", "1'000"], [1234.5, 1234567, 2500, 12500, 1000], None),
        (["1.234,5", "0,25", "2.500", "1,5e3"], [1234.5, 0.25, 2500, 1500], None),
        (["−1.5", "+2", "(3.50)", "$4", "-$5", "１.５", ".5"], [-1.5, 2, -3.5, 4, -5, 1.5, 0.5], None),
        (["1.25", "2.5", "3,5"], [1.25, 2.5, 3.5], "mixed-decimals"),
        (["70 kg", "81.5kg", "66", ""], [70, 81.5, 66, nan], "units"),
        (["34", "07", *["51"] * 20], [34, 7, *[51] * 20], None),
    ],
)
def test_spellings_of_numbers(column, cells, expected, code):
    values, findings = column(cells)
    np.testing.assert_array_equal(values, expected)
    assert list(findings) == ([code] if code else [])
    np.testing.assert_array_equal(as_numbers(pd.Series(cells)), expected)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "012", "113"],
        ["12345678901234567890", "12345678901234567891"],
        ["9007199254740993", "5"],
        ["None", "Norm", ">200", ">300"],
        ["<30", ">30", "NO"],
        ["<65", ">=65"],
        ["+", "-", "++"],
        ["AA", "Aa", "aa"],
        ["5 mg", "2 g"],
        ["Unknown", "Male"],
        ["Na", "K", "Cl"],
        ["V57", "E909", "V45", "V58", *["250.10", "428", "250.1"] * 30],
    ],
)
def test_labels_and_codes_stay_as_written(column, cells):
    assert column(cells)[0].tolist() == cells


def test_an_id_column_loses_no_odd_id(column):
    cells = [*map(str, range(100, 140)), "139b"]
    assert column(cells, name="patient_id")[0].tolist() == cells


def test_ids_that_a_spreadsheet_rounded_are_flagged(column):
    assert "rounded-ids" in column(["1.23457E+17", "1.23457E+17"], name="patient_id")[1]


def test_typos_are_counted_and_named(column):
    values, findings = column([*["1.5"] * 30, "1..5", "haemolysed"])
    assert values.isna().sum() == 2
    assert all(part in findings["typos"] for part in ("2 cells", "1..5", "haemolysed"))


def test_a_column_with_much_text_stays_text_and_says_why(column):
    values, findings = column([*["1.5"] * 10, *["see note"] * 4])
    assert values.dtype == "str"
    assert "see note" in findings["mixed-column"]


def test_case_and_spaces_do_not_split_a_label(column):
    values, findings = column(["Yes", "yes ", " Yes", "NO", "no", "no", "N/A"])
    assert values.fillna("").tolist() == ["Yes", "Yes", "Yes", "no", "no", "no", ""]
    assert "merged-labels" in findings


def test_full_width_letters_and_a_full_stop_do_not_split_a_label(column):
    assert column(["yes", "yes", "yes.", "ｙｅｓ", "no"])[0].tolist() == ["yes"] * 4 + ["no"]


def test_an_ambiguous_number_is_named_and_can_be_settled(column):
    values, findings = column(["1,234", "2,500"])
    assert values.tolist() == [1234, 2500]
    assert "1,234" in findings["ambiguous-number"]
    values, findings = column(["1,234", "2,500"], decimal=",")
    assert (values.tolist(), findings) == ([1.234, 2.5], {})


def test_a_point_between_semicolons_is_ambiguous_too(column):
    assert "1.234" in column(["1.234", "980"], separator=";")[1]["ambiguous-number"]
    assert column(["1.234", "980"])[1] == {}


def test_other_columns_settle_an_ambiguous_one(read):
    reading = read("a;b\n1,234;0,5\n2,500;1,25\n")
    assert (reading.table.a.tolist(), reading.findings) == ([1.234, 2.5], ())


def test_a_slip_of_the_decimal_mark_is_queried(column):
    assert "ambiguous-number" in column(["1.25", "0.981", "1,234"])[1]


def test_a_column_may_have_its_own_decimal_mark(read):
    reading = read("a\tb\tc\n0.5\t1,25\t7.5\n1.5\t1,234\t8.5\n")
    assert reading.table.b.tolist() == [1.25, 1.234]


def test_a_gap_code_is_reported_and_can_be_declared(column):
    assert "gap-codes" in column(["61", "-999", "45"])[1]
    np.testing.assert_array_equal(column(["61", "-999.0", "x"], gaps=["-999", "X"])[0], [61, nan, nan])


def test_a_column_can_be_kept_as_text(column):
    assert column(["1.10", "NA"], text_columns=["x"])[0].tolist() == ["1.10", "NA"]


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-25 14:05",
        "2024-03-25T15:05:00+01:00",
        "2024/3/25 14:05",
        "25/03/2024 14:05",
        "3/25/24 2:05 PM",
        "25.3.2024 14:05:00",
        "25-Mar-2024 14:05",
        "25MAR2024:14:05:00",
        "March 25th, 2024, 2:05 pm",
        "2024年3月25日 14:05",
    ],
)
def test_dates(column, written):
    values, findings = column([written, ""])
    assert (values[0], findings) == (pd.Timestamp("2024-03-25 14:05"), {})
    assert pd.isna(values[1])


def test_an_ambiguous_date_is_named_and_can_be_settled(column):
    assert "01/02/2024" in column(["01/02/2024"] * 2)[1]["ambiguous-date"]
    values, findings = column(["01/02/2024"] * 2, day_first=False)
    assert (values[0], findings) == (pd.Timestamp("2024-01-02"), {})


def test_day_numbers_are_dates_only_under_the_name_of_a_date(column):
    values, findings = column(["45376.5", "", "45377"], name="visit_date")
    assert (values[0], values.count(), list(findings)) == (pd.Timestamp("2024-03-25 12:00"), 2, ["serial-dates"])
    assert column(["45376", "45377"], name="cost")[0].tolist() == [45376, 45377]
    assert column(["3", "40"], name="visit_date")[0].tolist() == [3, 40]


def test_what_may_be_day_numbers_is_queried(column):
    days = list(range(45_000, 45_400, 20))
    assert list(column(days, name="seen")[1]) == ["possible-dates"]
    assert column([*days, 900], name="cost")[1] == {}


def test_an_impossible_date_is_named(column):
    assert "2024-02-31" in column(["2024-02-28", "2024-02-31"])[1]["typos"]


def test_a_wide_table_cannot_flood_the_findings(read):
    header = ",".join(f"m{j}" for j in range(300))
    reading = read("\n".join([header, ",".join(["1.5"] * 300), ",".join(["<1"] * 300)]))
    assert len(reading.findings) == 11
    assert "290 more columns" in reading.findings[-1].message


def test_only_large_tables_get_small_integers(read, monkeypatch):
    text = "a,b,c,d\n1,200,70000,0.5\n0,1,1,1\n"
    assert read(text).table.dtypes.tolist() == ["int64", "int64", "int64", "float64"]
    monkeypatch.setattr("mcf.tables.numbers.SMALL_INTEGERS_FROM_CELLS", 8)
    table = read(text).table
    assert table.dtypes.tolist() == ["int8", "int16", "int32", "float64"]
    assert table.iloc[0].tolist() == [1, 200, 70000, 0.5]


def test_the_library_warns_of_what_it_changed():
    with pytest.warns(ReadingWarning, match="<0.5"):
        assert read_table(io.BytesIO(b"a,b\n1,<0.5\n2,3\n")).b.tolist() == [0.25, 3]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1.0, nan, 2.5, 1e15], ["1", "", "2.5", "1000000000000000"]),
        (pd.array([2**62 + 1, None], "Int64"), [str(2**62 + 1), ""]),
        ([True, False], ["True", "False"]),
        ([1.0, "a ", None], ["1", "a", ""]),
        (pd.Categorical([1.0, 2.0, nan]), ["1", "2", ""]),
        (pd.arrays.SparseArray([0, 1, 0]), ["0", "1", "0"]),
        (["Yes", "yes ", "Yes", "None"], ["Yes", "Yes", "Yes", "None"]),
        ([nan, nan], ["", ""]),
        (pd.array([], "str"), []),
    ],
)
def test_any_column_as_labels(values, expected):
    column = pd.Series(values, index=range(5, 5 + len(values)))
    labels = as_labels(column)
    assert labels.fillna("").tolist() == expected
    assert labels.index.equals(column.index)


def test_a_limit_does_not_depend_on_other_patients():
    assert as_numbers(pd.Series(["<0.5"]))[0] == as_numbers(pd.Series(["<0.5", "100", "0.6"]))[0]
    assert as_numbers(pd.Series(["<LOD"]))[0] == as_numbers(pd.Series(["<LOD", "-3"]))[0]
