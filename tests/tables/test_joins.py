import pandas as pd
import pytest

from mcf.cohort.question import Question
from mcf.errors import InputError
from mcf.project.reading import read_source
from mcf.project.record import Input
from mcf.project.reproduce import python_lines
from mcf.project.source import Join, Source
from mcf.tables import Reading, ReadOptions, join, read_bytes
from mcf.tables.column import Column, described, descriptions
from mcf.tables.data_frames import read_frame


def test_the_key_is_found_and_both_sides_are_counted(read):
    left = read("Idx,sample,x\n1,a1,5\n2,a2,6\n3,a3,7\n4,,8\n")
    right = read("Idx,code,y\n1,a3,0\n2,a9,0\n3,a1,1\n4,,1\n5,a8,1\n")
    joined = join(left, right)
    assert joined.table[["sample", "x", "y"]].to_numpy().tolist() == [["a1", 5, 1], ["a3", 7, 0]]
    assert "2 of 4 rows matched, and 2 of 5" in joined.description
    assert all(name in joined.findings[0].message for name in ("a2", "a9"))


def test_ids_match_across_types_and_lost_zeros(read):
    joined = join(read("id,x\n007,1\n012,2\n113,3\n"), read("id,y\n113.0,c\n7,a\n12,b\n"))
    assert joined.table.y.tolist() == ["a", "b", "c"]
    assert joined.findings[-1].code == "join-loose"


def test_ids_that_differ_only_in_zeros_stay_apart(read):
    assert join(read("id,x\n07,1\n7,2\n8,3\n"), read("id,y\n7,a\n9,b\n")).table.x.tolist() == [2]


def test_visits_take_their_patients_outcome(read):
    joined = join(read("id,x\na,1\nb,2\na,3\n"), read("id,y\nb,0\na,1\na,1\n"), on="id")
    assert joined.table.y.tolist() == [1, 0, 1]


def test_a_shared_column_is_kept_twice_only_if_the_files_disagree(read):
    joined = join(read("id,age,crp\na,50,1\nb,,2\n"), read("id,age,crp\nb,,4\na,50,3\n"))
    assert list(joined.table) == ["id", "age", "crp", "crp (file)"]
    assert joined.table["crp (file)"].tolist() == [3, 4]


@pytest.mark.parametrize(
    ("right", "on", "cause"),
    [
        ("id,y\na,1\na,0\nb,1\n", "id", "multiply rows"),
        ("id,y\nc,1\nd,0\n", "id", "No ID in"),
        ("n,y\n1,1\n2,0\n", None, "no evident ID"),
        ("id,y\na,1\n", "nope", "no column"),
    ],
)
def test_joins_that_would_mislead_are_refused(read, right, on, cause):
    with pytest.raises(InputError, match=cause):
        join(read("id,x\na,1\nb,2\n"), read(right), on)


def test_a_measurement_is_never_guessed_to_be_the_id(read):
    with pytest.raises(InputError, match="no evident ID"):
        join(read("id,crp\np1,1.0\np2,12.345\np3,7.25\n"), read("id,x\nq1,1\nq2,2\n"))


def joined_files(first, second, **options):
    files = {"a.csv": first.encode(), "b.csv": second.encode()}
    source = Source("a.csv", ReadOptions(**options), (Join("b.csv"),))
    return read_source(source, lambda name, how: read_bytes(files[name], name, how)).table


def test_options_about_values_reach_the_second_file_and_those_about_layout_do_not():
    first, second = "Ward 3;\nid;x\nP1;1\nP2;2\n", "id,bmi,seen\nP1,-7,02/10/2020\nP2,25,03/10/2020\n"
    table = joined_files(first, second, gaps=("-7",), day_first=False, header_row=2, separator=";")
    assert table.bmi.isna().tolist() == [True, False]
    assert table.seen.dt.month.tolist() == [2, 3]


@pytest.mark.parametrize("step", [1, -1])
def test_an_ambiguous_file_takes_the_others_date_order_and_decimal_mark(step):
    clear = "id\tborn\tx\nP1\t01/25/1950\t1,5\nP2\t02/03/1960\t2,25\n"
    ambiguous = "id\tseen\tdose\nP1\t02/10/2020\t1,250\nP2\t03/10/2020\t2,500\n"
    table = joined_files(*[clear, ambiguous][::step])
    assert (table.seen.dt.month.tolist(), table.dose.tolist()) == ([2, 3], [1.25, 2.5])


def test_whole_numbers_settle_no_decimal_mark():
    assert joined_files("id,x\nP1,1\nP2,2\n", "id;dose\nP1;1,250\nP2;2,500\n").dose.tolist() == [1.25, 2.5]


def test_plain_data_frames_are_still_checked_after_a_join(read):
    plain = pd.DataFrame({"id": [f"P{n}" for n in range(12)], "bmi": [-99, -99, *range(20, 30)]})
    file = read("id,x\n" + "".join(f"P{n},{n}\n" for n in range(12)))
    for first in (file, Reading(plain[["id"]], "first", "")):
        assert read_frame(join(first, Reading(plain, "second", "")).table)[0].bmi.count() == 10


def test_descriptions_follow_their_columns():
    def side(name, values, unit):
        return Reading(described(pd.DataFrame({"id": ["P1", "P2"], "x": values}), [Column("x", unit=unit)]), name, "")

    known = descriptions(join(side("a", [1, 2], "mg"), side("b", [3, 4], "g")).table)
    assert {name: column.unit for name, column in known.items()} == {"x": "mg", "x (b)": "g"}


@pytest.mark.filterwarnings("ignore::mcf.tables.ReadingWarning")
def test_the_python_lines_of_a_report_read_both_files_alike(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (first := tmp_path / "a.csv").write_text("id,born\nP1,01/25/1950\nP2,02/03/1960\n")
    (second := tmp_path / "b.csv").write_text("key,bmi,seen\nP1,-7,02/10/2020\nP2,25,03/10/2020\n")
    source = Source(str(first), ReadOptions(gaps=("-7",)), (Join(str(second), "id", "key"),))
    lines = python_lines("compare_selectors", ReadOptions(), Input(source, Question("y"), {}, ""))
    exec(lines.partition("study =")[0], names := {})
    assert (names["table"].bmi.count(), names["table"].seen.dt.month.tolist()) == (1, [2, 3])


def test_visits_that_write_an_id_in_two_ways_are_one_patients(read):
    joined = join(read("id,x\n07,1\n07,2\n7,3\n8,4\n8,5\n"), read("id,y\n07,a\n08,b\n"), on="id").table
    assert joined.y.tolist() == list("aaabb") and joined.id.tolist() == ["07", "07", "07", "8", "8"]
