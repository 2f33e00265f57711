import io
import warnings

import numpy as np
import pandas as pd
import pytest

from mcf.errors import InputError
from mcf.tables import read_table
from mcf.tables.column import Column, columns_of
from mcf.tables.data_frames import read_frame
from mcf.tables.gap_codes import evident_codes
from mcf.tables.known import find_columns, read_cells

RNG = np.random.default_rng(0)
VALUES = RNG.uniform(1, 20, 60).round(1)
WHOLE = RNG.integers(60, 140, 60)
nan, inf = np.nan, np.inf


def csv(cells, name="x"):
    return pd.DataFrame({"row": range(len(cells)), name: cells}).to_csv(index=False)


def codes(reading):
    return {finding.code: finding.message for finding in reading.findings}


@pytest.mark.parametrize(
    ("high", "low"),
    [
        ("{} ↑", "{}↓"),
        ("↑{}", "↓ {}"),
        ("{} H", "{}L"),
        ("{} (H)", "{} (L)"),
        ("H {}", "L {}"),
        ("{}*", "{} **"),
        ("{} mg/L HH", "{} mg/l L"),
        ("{} hoch", "{} niedrig"),
        ("{} 偏高", "{}低"),
    ],
)
@pytest.mark.parametrize("mark", [".", ","])
def test_a_flag_changes_no_value(read, high, low, mark):
    cells = [(high if x > 12 else low if x < 4 else "{}").format(str(x).replace(".", mark)) for x in VALUES]
    assert read(csv(cells)).table["x"].tolist() == VALUES.tolist()
    assert read_frame(pd.DataFrame({"x": cells}))[0]["x"].tolist() == VALUES.tolist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.5×10³", "2 x 10^-2", "3*10^4", "10⁵", "4×10⁻³", "7"], [1500, 0.02, 30000, 1e5, 0.004, 7]),
        (["1:80", "1:160", "<1:40", "negative", "1 : 320"], [80, 160, 20, -inf, 320]),
        ([*map(str, range(30, 40)), "90+", "90+", "90+", "90+"], [*range(30, 40), 90, 90, 90, 90]),
        (["1/80", "1/160", "<1/40", "1/320"], [80, 160, 20, 320]),
        (
            ["1.5", "2.5", "< NWG", "indétectable", "no detectable", "小于0.5", "über 100"],
            [1.5, 2.5, -inf, -inf, -inf, 0.25, 101],
        ),
        ([f"{x:03}" for x in WHOLE], WHOLE),
        ([f"{x} ммоль/л" for x in VALUES], VALUES),
        ([f"{x} Jahre" for x in WHOLE], WHOLE),
    ],
)
def test_notations(read, cells, expected):
    np.testing.assert_array_equal(read(csv(cells)).table["x"], expected)


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1+", "2+", "3+"] * 9,
        ["negative", "1+", "2+"] * 9,
        ["3+4", "4+3", "3+3", "4+4"] * 9,
        ["1a", "1b", "2", "3a", "4"] * 9,
        ["1"] * 40 + ["4ER+", "3a", "2b"],
        ["1", "2", "3"] * 15 + ["3a"],
        [f"{n // 2 + 1}{'AB'[n % 2]}" for n in range(40)],
        [f"{n // 3:03}" for n in range(60)],
        [f"{n:03}" for n in RNG.permutation(60)],
        [f"{n}:{m:02}" for n in range(1, 12) for m in (5, 30)],
    ],
)
def test_grades_and_ids_stay_labels(read, cells):
    assert read(csv(cells)).table["x"].tolist() == cells


@pytest.mark.parametrize("phrase", ["not ordered", "keine Probe", "未送检", "x"])
def test_any_phrase_in_a_measurement_is_a_named_gap(read, phrase):
    reading = read(csv([phrase if n % 3 else x for n, x in enumerate(VALUES)]))
    np.testing.assert_array_equal(reading.table["x"], np.where(np.arange(60) % 3, nan, VALUES))
    assert phrase in codes(reading)["typos"]
    assert columns_of(reading.table)["x"].gaps == (phrase,)


def test_two_numbers_a_cell_become_two_columns(read):
    table = read(csv([f"{x + 50}/{x}" for x in WHOLE], "RR")).table
    assert (table["RR (first)"].tolist(), table["RR (second)"].tolist()) == ((WHOLE + 50).tolist(), WHOLE.tolist())


@pytest.mark.parametrize(
    ("cells", "named"),
    [
        ([f"{x} mg/L" for x in VALUES] + ["0.15 mg/dL"], ["mg/L", "mg/dL"]),
        ([f"{x} Jahre" for x in WHOLE] + ["6 Monate"], ["Jahre", "Monate"]),
        ([*map(str, range(1, 18)), "6 months"], ["months", "not stated"]),
        ([f"{x}%" for x in WHOLE] + ["0.3", "0.4"], ["%", "not stated"]),
    ],
)
def test_two_units_are_never_mixed(read, cells, named):
    reading = read(csv(cells))
    assert columns_of(reading.table)["x"].reason == "two-units"
    assert all(unit in codes(reading)["two-units"] for unit in named)


def test_a_column_of_units_belongs_to_its_measurement(read):
    table = pd.DataFrame({"age": WHOLE, "sex": ["m", "w"] * 30, "x": VALUES, "E": ["mg/dL", "µmol/L"] * 30})
    columns = columns_of(read(table.to_csv(index=False)).table)
    assert (columns["age"].kind, columns["x"].reason) == ("number", "two-units")
    assert columns_of(read(table.assign(E="mg/dL").to_csv(index=False)).table)["x"].unit == "mg/dL"


def test_new_patients_in_two_units_are_refused_if_training_named_none():
    with pytest.raises(InputError, match="mg/dL"):
        read_cells(pd.Series(["12.5 mg/dL", "12.5 mg/L"]), Column("x", low=1, high=90), Column("x", "category"))


def test_a_column_typed_with_commas_is_ambiguous(read):
    assert "1,975" in codes(read('a,b\n0.25,"1,975"\n1.5,"1,079"\n'))["ambiguous-number"]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([*VALUES, -99], [-99]),
        ([*VALUES, 999, 888, 888], [888, 999]),
        ([*VALUES, -1, -1], [-1]),
        ([*VALUES, 99.9, 99.9], [99.9]),
        ([0, 1] * 20 + [9] * 4, [9]),
        ([*range(11), 99, 99, 98, 98], [98, 99]),
        ([*range(20, 96), 99, 99], []),
        ([*range(10)] * 5, []),
        ([-1, 0, 1] * 9, []),
        ([*range(-8, 9), -9, -9], []),
        ([0, 0, 1, 2, 3, 9], []),
        ([*range(100, 900, 7), 999], []),
    ],
)
def test_evident_gap_codes(values, expected):
    assert evident_codes(np.array(values, float)) == expected


@pytest.mark.parametrize("draw", ["counts", "skewed", "changes"])
def test_real_values_are_seldom_taken_for_codes(draw):
    rng = np.random.default_rng(1)
    values = {
        "counts": rng.negative_binomial(1, rng.uniform(0.02, 0.9, 2000), (100, 2000)),
        "skewed": rng.lognormal(rng.uniform(0, 5, 2000), 1, (100, 2000)).round(),
        "changes": rng.normal(0, rng.uniform(0.3, 40, 2000), (100, 2000)).round(),
    }[draw]
    assert read_frame(pd.DataFrame(values))[0].isna().any().sum() <= 2


def test_a_gap_code_is_a_gap_from_any_source_unless_guessing_is_off(read):
    text = csv([*VALUES, -99])
    assert np.isnan(read(text).table["x"].iloc[-1])
    assert np.isnan(read_frame(pd.read_csv(io.StringIO(text)))[0]["x"].iloc[-1])
    assert read_frame(read(text, guess_gaps=False).table)[0]["x"].iloc[-1] == -99


def test_descriptions_survive_what_users_do_to_a_table(tmp_path):
    with warnings.catch_warnings(action="ignore"):
        table = read_table(io.BytesIO(csv([f"{x} kg" for x in VALUES]).encode()))
    table.iloc[::2].assign(more=1).to_parquet(tmp_path / "t")
    assert columns_of(pd.read_parquet(tmp_path / "t"))["x"].unit == "kg"


SEX, STAGE = Column("x", "category", levels=("Female", "Male")), Column("x", "category", levels=("1", "2", "3a"))


@pytest.mark.parametrize(
    ("column", "cells", "expected"),
    [
        (SEX, ["M", "f", "male ", "W", ""], [1, 0, 1, "unread", nan]),
        (Column("x", "category", levels=("N", "Y")), ["yes", "0", "TRUE", "not done"], [1, 0, 1, "unread"]),
        (Column("x", "category", levels=("no", "yes")), ["NE", "JA"], ["unread", 1]),
        (Column("x", "category", levels=("neg", "pos")), ["-", "Positive"], [nan, 1]),
        (Column("x", "category", levels=("II", "III")), ["I", "iii"], ["unread", 1]),
        (Column("x", "category", levels=("+", "-")), ["-", "-"], [1, 1]),
        (Column("x", "category", levels=("x",)), ["yes", "no", ""], [0, nan, nan]),
        (STAGE, ["3a", *["1", "2.0"] * 20], [2, *[0, 1] * 20]),
        (Column("x", low=0, high=1), ["yes", "no", "TRUE"], [1, 0, 1]),
        (Column("x", low=1, high=2), ["yes", "2"], ["unread", 2]),
        (Column("x", low=20, high=100, gaps=("99",)), ["99", "-99", "50"], [nan, nan, 50]),
        (Column("x", low=50, high=5000), ["999", "100", "110", "120"], [999, 100, 110, 120]),
        (Column("x", low=1, high=90, unit="mg/L"), ["5 mg/l", "7", "1 mg/dL", ">ULOQ"], [5, 7, "unread", inf]),
        (Column("x", low=0.1, high=0.9), ["30%", "40%"], [0.3, 0.4]),
        (Column("x", low=0, high=10, spellings=(("0", "no pain"),)), ["No pain", "4"], [0, 4]),
        (Column("x (second)", low=50, high=110, part_of="x", part=1), ["120/80", "130/85"], [80, 85]),
    ],
)
@pytest.mark.parametrize("guided", [False, True])
def test_a_new_cell_is_read_under_its_column_alone_or_in_company(column, cells, expected, guided):
    def values(cells):
        with warnings.catch_warnings(action="ignore"):
            table = read_table(io.BytesIO(csv(cells).encode()), known=[column] if guided else [], header_row=1)
        name = find_columns(table, [column])[column.name]
        found = read_cells(table[name], column, columns_of(table)[name])
        return ["unread" if unread else value for value, unread in zip(found.values, found.unread, strict=True)]

    np.testing.assert_equal(values(cells), expected)
    np.testing.assert_equal([values([cell])[0] for cell in cells[:5]], expected[:5])


@pytest.mark.parametrize(("low", "high", "expected"), [(0.4, 9, 1.975), (200, 9000, 1975)])
def test_the_training_range_settles_a_lone_comma(low, high, expected):
    column = Column("x", low=low, high=high)
    table = read_table(io.BytesIO(csv(["1,975"]).encode()), known=[column])
    assert read_cells(table["x"], column, columns_of(table)["x"]).values.tolist() == [expected]
