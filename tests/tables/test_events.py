from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mcf
from mcf.errors import InputError
from mcf.project.reading import read_source
from mcf.project.source import Source
from mcf.tables import EventLog, EventSettings, LogColumns, build_patient_table, simulated_log, suggest_log_columns
from mcf.tables.column import Column, described, descriptions
from mcf.tables.events.example import EXAMPLE_SETTINGS

PATIENTS = pd.DataFrame({"id": ["a", "b", "c"], "died": [1, 0, 0], "cut": [10, None, None], "end": [10, 30, 8]})
LOG = EventLog(pd.DataFrame({"id": list("aabc"), "t": [1, 10, 2, 3], "code": list("xyxz")}), "id", "t", "code")
SETTINGS = EventSettings("id", "died", cutoff="cut", after_entry=8)


def messages(reading):
    return {finding.code: finding.message for finding in reading.findings}


@pytest.mark.parametrize("summary", ["presence", "count", "last"])
@pytest.mark.parametrize("as_dates", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_features_equal_a_plain_loop(summary, as_dates, seed):
    random = np.random.default_rng(seed)
    events = pd.DataFrame(
        {name: random.integers(0, top, 400) for name, top in [("id", 22), ("t", 60), ("c", 5), ("v", 4)]}
    )
    cutoffs = random.integers(20, 50, 20)
    expected = np.full((20, 5), np.nan if summary == "last" else 0.0)
    for patient, time, code, value in sorted(events.to_numpy().tolist(), key=lambda event: event[1]):
        if patient < 20 and cutoffs[patient] - 18 <= time <= cutoffs[patient] - 3:
            expected[patient, code] = {"presence": 1, "count": expected[patient, code] + 1, "last": value}[summary]

    def on_clock(days):
        return pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D") if as_dates else days

    patients = pd.DataFrame({"id": np.arange(20.0), "y": np.arange(20) % 2, "cut": on_clock(cutoffs)})
    log = EventLog(events.assign(t=on_clock(events.t)), "id", "t", "c", "v")
    settings = EventSettings("id", "y", cutoff="cut", look_back=15, gap=3, summary=summary)
    features = build_patient_table([log], patients, settings).table.iloc[:, 2:]
    assert all(isinstance(dtype, pd.SparseDtype) for dtype in features.dtypes)
    np.testing.assert_array_equal(features.sparse.to_dense(), expected)


def test_nothing_after_the_cutoff_gets_in():
    log, patients = simulated_log()
    cutoffs = patients.diagnosis_date.fillna(patients.first_visit + pd.Timedelta(days=540))
    is_late = log.table.date > log.table.patient_id.map(cutoffs.set_axis(patients.patient_id))
    assert "procedure: kidney biopsy" in set(log.table.code[is_late])
    whole = build_patient_table([log], patients, EXAMPLE_SETTINGS)
    early = build_patient_table([replace(log, table=log.table[~is_late])], patients, EXAMPLE_SETTINGS)
    pd.testing.assert_frame_equal(whole.table, early.table)
    assert "procedure: kidney biopsy" not in whole.table
    assert "unequal-watching" not in messages(whole)


def test_patients_gone_by_a_fixed_cutoff_are_left_out_and_counted():
    reading = build_patient_table([LOG], PATIENTS, replace(SETTINGS, end="end"))
    assert reading.table.to_dict("list") == {"id": ["a", "b"], "died": [1, 0], "x": [1, 1], "y": [1, 0]}
    assert "1 no longer under observation" in messages(reading)["patients-left-out"]
    assert "1 event " in messages(reading)["events-at-cutoff"]


def test_unequal_watching_is_flagged_until_the_look_back_evens_it():
    settings = replace(SETTINGS, after_entry=40)
    assert "unequal-watching" in messages(build_patient_table([LOG], PATIENTS, settings))
    assert "unequal-watching" not in messages(build_patient_table([LOG], PATIENTS, replace(settings, look_back=9)))


def test_an_event_known_only_by_its_day_does_not_precede_a_cutoff_that_day():
    log = pd.DataFrame({"id": ["a", "a"], "t": ["2024-03-01", "2024-03-02"], "code": ["x", "y"]})
    patients = pd.DataFrame({"id": ["a", "b"], "died": [1, 0], "cut": ["2024-03-02 09:00"] * 2})
    table = build_patient_table([EventLog(log, "id", "t", "code")], patients, SETTINGS).table
    assert list(table) == ["id", "died", "x"]


def test_visits_with_the_id_on_first_rows_only(read):
    visits = read(
        "id,day,died,stay,crp,fever,culture\n"
        "a,1,1,20,5,0,negative\n,4,1,20,<2,1,positive\n,12,1,20,90,1,\nb,2,0,9,,0,negative\n,3,0,9,,0,\n"
    ).table
    log, settings = EventLog(visits, "id", "day"), EventSettings("id", "died", after_entry=5, summary="last")
    reading = build_patient_table([log], None, settings)
    assert list(reading.table) == ["id", "died", "crp", "fever", "culture=negative", "culture=positive"]
    np.testing.assert_array_equal(reading.table.iloc[:, 1:].to_numpy(float), [[1, 1, 1, 0, 1], [0, np.nan, 0, 1, 0]])
    assert "stay" in messages(reading)["untimed-columns"]
    assert build_patient_table([log], None, replace(settings, summary="presence")).table.fever.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("patients", "changes", "cause"),
    [
        (PATIENTS, {"after_entry": None}, "need a cut-off too"),
        (PATIENTS, {"after_entry": None, "cutoff": None}, "no cut-off"),
        (PATIENTS, {"gap": -1}, "at least 0"),
        (PATIENTS, {"gap": 100}, "No event falls"),
        (PATIENTS, {"end": "nope"}, "no column"),
        (PATIENTS.assign(id=list("aab")), {}, "differing rows"),
        (PATIENTS.assign(id=list("xyz")), {}, "same ID"),
        (PATIENTS.assign(cut=pd.Timestamp("2024-01-01")), {}, "only one holds dates"),
    ],
)
def test_settings_that_cannot_work_are_refused(patients, changes, cause):
    with pytest.raises(InputError, match=cause):
        build_patient_table([LOG], patients, replace(SETTINGS, **changes))


def test_log_columns_are_suggested(read):
    labs = read("row_id,subject_id,charttime,itemid,valuenum\n1,7,2024-01-01,50,1.5\n2,7,2024-01-02,51,2\n").table
    assert suggest_log_columns(labs) == LogColumns("subject_id", "charttime", "itemid", "valuenum")
    assert suggest_log_columns(simulated_log()[0].table) == LogColumns("patient_id", "date", "code", None)


def last_values(rows, columns=("id", "test", "value", "einheit")):
    log = EventLog(pd.DataFrame(rows, columns=list(columns)).assign(t=range(len(rows))), "id", "t", "test", "value")
    patients = pd.DataFrame({"id": range(40), "y": np.arange(40) % 2})
    return build_patient_table([log], patients, EventSettings("id", "y", after_entry=500, summary="last"))


@pytest.mark.parametrize("in_cells", [False, True])
def test_two_units_of_a_test_are_two_features_and_two_spellings_are_one(in_cells):
    rows = [(0, "cr", "1.1", "mg/dL"), (1, "cr", "97", "µmol/L"), (2, "cr", "80", "umol/l"), (3, "cr", "70", "umol/l")]
    rows += [(0, "k", "4.1", "mmol/L"), (1, "k", "3.9", "")]
    built = last_values([(i, test, f"{value} {unit}", "") for i, test, value, unit in rows] if in_cells else rows)
    found = {name: column.dropna().to_dict() for name, column in built.table.iloc[:, 2:].sparse.to_dense().items()}
    assert found == {"cr (mg/dL)": {0: 1.1}, "cr (umol/l)": {1: 97, 2: 80, 3: 70}, "k": {0: 4.1, 1: 3.9}}
    assert "'mg/dL', 'umol/l'" in messages(built)["units-apart"]
    assert descriptions(built.table)["k"].unit == "mmol/L"


def test_gap_codes_and_words_are_judged_for_each_test():
    rows = [(i, "k", f"{3 + i / 20}", "") for i in range(40)] + [(i, "ck", f"{799 + 10 * i}", "") for i in range(40)]
    rows += [(i, "k", "999", "") for i in range(4)] + [(5, "k", "unknown", "")]
    built = last_values([*rows, (0, "growth", "none", ""), (1, "growth", "heavy", "")])
    assert list(built.table.columns[2:]) == ["ck", "k", "growth=heavy", "growth=none"]
    np.testing.assert_allclose(built.table.k.to_numpy(), 3 + np.arange(40) / 20)
    assert built.table.ck[20] == 999
    assert "5 results" in messages(built)["test-gaps"]


@pytest.mark.parametrize("written", ["{}", "K-{}", "70{:05}"])
def test_the_person_behind_several_stays_is_kept_and_nothing_else(written):
    random = np.random.default_rng(0)
    person = random.permutation(np.r_[0:140, 0:60])
    hours = random.integers(1, 400, 200)
    facts = {"akte": [written.format(number) for number in person], "sex": random.integers(0, 2, 140)[person]}
    facts |= {"hours": hours, "days": hours // 24, "dx": [f"I{code}" for code in random.integers(0, 90, 200)]}
    patients = pd.DataFrame({"stay": range(200), "y": np.arange(200) % 2, **facts})
    log = EventLog(pd.DataFrame({"stay": range(200), "t": 1, "code": "x"}), "stay", "t", "code")
    settings = EventSettings("stay", "y", after_entry=5)
    built = build_patient_table([log], described(patients, [Column("akte", label="File")]), settings)
    assert list(built.table) == ["stay", "y", "akte", "x"]
    assert "'akte'" in messages(built)["person-carried"]
    assert descriptions(built.table)["akte"].label == "File"
    assert list(build_patient_table([log], patients.drop(columns="akte"), settings).table) == ["stay", "y", "x"]


@pytest.mark.parametrize(("summary", "expected"), [("presence", [1, 0]), ("count", [2, 0]), ("last", [7, np.nan])])
def test_what_was_not_done_is_no_event(summary, expected):
    rows = pd.DataFrame({"id": list("aaab"), "t": [1, 2, 3, 1], "value": ["unknown", "7", "Not done", "not done"]})
    log = EventLog(rows.assign(code="crp"), "id", "t", "code", "value")
    built = build_patient_table([log], PATIENTS[:2], replace(SETTINGS, summary=summary))
    np.testing.assert_array_equal(built.table.crp.to_numpy(), expected)
    assert "2 marked as not done" in messages(built)["events-left-out"]


def test_a_visits_test_that_was_not_done_is_no_feature():
    visits = pd.DataFrame({"id": list("aab"), "t": [1, 2, 1], "culture": ["positive", "not done", "not done"]})
    built = build_patient_table([EventLog(visits, "id", "t")], PATIENTS[:2], SETTINGS)
    assert built.table.iloc[:, 2:].to_dict("list") == {"culture=positive": [1, 0]}


def test_a_table_built_in_python_brings_its_window_to_the_methods(tmp_path):
    window = {"cutoff": "diagnosis_date", "entry": "first_visit", "after_entry": 540, "look_back": 365, "gap": 14}
    with pytest.warns(UserWarning):
        table = mcf.read_events("example:log", "nephritis", patients="example:patients", **window)
        table = mcf.join_tables(table, simulated_log()[1][["patient_id", "age"]])
    quick = {"selectors": ["chi2"], "folds": 2, "repeats": 1, "jobs": 1, "no_print": True}
    mcf.compare_selectors(table[table.age > 20], "nephritis", out=tmp_path, **quick)
    assert "Events counted from 379 before it up to 14 before it." in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("known", "counts"), [(["0106", "0107"], [3, 1]), (["106", "107"], [3, 1]), (["0106", "106"], [1, 2]), ([], [3, 1])]
)
def test_a_log_may_write_an_id_in_two_ways_unless_they_are_two_patients(known, counts):
    rows = pd.DataFrame({"id": ["0106", "106", "106", "107"], "t": 1, "code": "x", "y": [1, 1, 1, 0]})
    patients = pd.DataFrame({"id": known, "y": [1, 0]}) if known else None
    settings = EventSettings("id", "y", after_entry=5, summary="count")
    built = build_patient_table([EventLog(rows, "id", "t", "code")], patients, settings)
    assert built.table.x.tolist() == counts
    assert ("join-loose" in messages(built)) == (counts == [3, 1])


def test_a_rare_word_among_a_tests_numbers_is_no_result():
    rows = [(i, "k", f"{3 + i / 20}", "") for i in range(40)] + [(0, "k", "haemolysed", ""), (1, "k", "<LOD", "")]
    rows += [(i, "load", f"{50 * i}" if i > 15 else "reactive", "") for i in range(40)]
    rows += [(i, "stage", f"{1 + i % 4}" if i else "IIIa", "") for i in range(40)]
    table = last_values(rows).table
    assert list(table.columns[2:]) == ["k", "load", "stage", "load=reactive", "stage=IIIa"]
    assert table.k[:3].tolist() == [3, -np.inf, 3.1]


def test_each_test_of_a_file_keeps_its_own_unit(tmp_path):
    rows = [f"p{i},1,k,{3 + i / 10},mmol/L,{i % 2}\np{i},1,crp,{i + 9},mg/L,{i % 2}\n" for i in range(12)]
    rows += ["p0,2,k,clotted,mmol/L,0\np1,2,crp,not done,mg/L,1\np2,2,crp,50,,0\n"]
    (file := tmp_path / "labs.csv").write_text("patient_id,day,test,result,units,y\n" + "".join(rows))
    built = read_source(Source.from_options({"logs": file, "outcome": "y", "after_entry": 5, "summary": "last"}))
    assert list(built.table.columns[2:]) == ["crp", "k"] and "two-units" not in messages(built)
    assert (built.table.k[0], built.table.crp[:3].tolist()) == (3, [9, 10, 50])
    assert [descriptions(built.table)[test].unit for test in ("crp", "k")] == ["mg/L", "mmol/L"]
