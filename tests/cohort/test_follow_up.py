from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mcf
from mcf.cohort import edits
from mcf.cohort.building import build_cohort
from mcf.cohort.horizon import default_horizon
from mcf.cohort.question import Question
from mcf.cohort.simulated import relapses
from mcf.errors import InputError
from mcf.figures.survival import kaplan_meier, survival_table
from mcf.project.fingerprint import analysed_digest, differences, fingerprint
from mcf.report.printing import printed
from mcf.stats.survival import LifeTable
from mcf.tables import EventLog, EventSettings, build_patient_table
from mcf.views.cohort import describe_patients, participants

TABLE = relapses(300).table.iloc[:, :8]
FEATURES = sorted(TABLE.columns[2:])
ASKED = Question("relapse", time="months")


def ask(table=TABLE, **changes):
    return build_cohort(table, replace(ASKED, **changes))


@pytest.mark.parametrize(
    ("unit", "last", "expected"), [("days", 3600, 1825), ("months", 120, 60), ("", 3600, 2000), ("years", 4, 2)]
)
def test_the_default_horizon_is_the_round_time_nearest_the_median(unit, last, expected):
    assert default_horizon(np.linspace(0, last, 101), np.arange(101) % 2 == 0, unit) == expected


def test_the_default_horizon_comes_before_an_end_that_most_patients_share():
    time = np.append(np.linspace(1, 360, 20), np.full(80, 365))
    assert default_horizon(time, time < 365, "days") == 180


@pytest.mark.parametrize(
    ("months", "changes", "message"),
    [
        (TABLE["months"] - 5, {}, "'months' is negative in"),
        ("long", {}, "holds no numbers"),
        (pd.date_range("2020-01-01", periods=300), {}, "holds dates"),
        (TABLE["months"], {"time_from": "age"}, "holds no dates"),
        (TABLE["months"], {"horizon": 500}, "500 months, is past the follow-up"),
        (TABLE["months"], {"horizon": 0.001}, "before the first events"),
        (TABLE["months"], {"time": None, "horizon": 12}, "A horizon needs a time"),
        (TABLE["months"], {"time": "relapse"}, "both the time and the outcome"),
        (TABLE["months"], {"time": "weeks"}, "weeks"),
    ],
)
def test_a_bad_time_is_refused_by_its_cause(months, changes, message):
    with pytest.raises(InputError, match=message):
        ask(TABLE.assign(months=months), **changes)


def test_an_outcome_named_for_having_no_event_must_say_which_value_is_the_event():
    with pytest.raises(InputError, match="which value of 'alive' is the event"):
        ask(TABLE.rename(columns={"relapse": "alive"}), outcome="alive")


def test_rows_keep_their_own_time_when_others_are_left_out_or_set_aside():
    table = TABLE.assign(months=TABLE["months"].mask(TABLE.index < 7), site=np.where(TABLE.index % 3, "A", "B"))
    table.loc[10, "relapse"] = "QC"
    cohort = ask(table, validate_by="site", validate_on=("B",))
    assert cohort.rows_left_out["no time recorded"] == 7
    assert "no-time" in {finding.code for finding in cohort.findings}
    assert sorted(cohort.rows) == [row for row in range(7, 300) if row % 3 and row != 10]
    np.testing.assert_array_equal(cohort.time, table["months"].iloc[cohort.rows])


def test_dates_and_durations_give_days_and_are_no_features():
    days = pd.to_timedelta((TABLE["months"] * 30).round(), "D")
    start = pd.Series(pd.date_range("2010-01-01", periods=300, freq="3D"))
    dated = TABLE.assign(surgery=start, seen=start + days)
    written = dated.astype({"surgery": str, "seen": str})
    cohorts = [ask(table, time="seen", time_from="surgery") for table in (dated, written)]
    for cohort in (*cohorts, ask(TABLE.assign(seen=days), time="seen")):
        np.testing.assert_array_equal(cohort.time, days.dt.days.iloc[cohort.rows])
        assert (cohort.columns, cohort.horizon_text) == (FEATURES, "1,095 days")


def test_row_order_changes_nothing_with_zeros_and_ties():
    table = TABLE[["relapse", "stage"]].assign(months=TABLE["months"] // 6 * 6)
    first, second = ask(table), ask(table.sample(frac=1, random_state=0))
    assert first.time.min() == 0
    np.testing.assert_array_equal(*(np.column_stack([own.X, own.y, own.time, own.groups]) for own in (first, second)))


def test_copies_of_the_time_and_other_outcomes_are_left_out_under_any_name():
    months, ended = TABLE["months"], TABLE["relapse"].eq("yes")
    leaks = {
        "a": months * 30.4,
        "b": months // 36,
        "c": np.log1p(months).mask(TABLE.index % 4 == 0),
        "d": months + ended * np.random.default_rng(0).exponential(60, 300),
        "early death": (ended & (months < 12)).astype(int),
    }
    table = TABLE.assign(**leaks, **{"death of a parent": TABLE.index % 2})
    assert ask(table).columns == sorted([*FEATURES, "death of a parent"])
    assert "a" in ask(table, keep=("a",)).columns


def test_a_changed_time_changes_the_fingerprint():
    was, now = ask(), ask(TABLE.assign(months=TABLE["months"] + (TABLE.index == 0)))
    assert analysed_digest(was) != analysed_digest(now)
    assert differences(fingerprint(was), now) != differences(fingerprint(was), was)


def test_another_outcome_or_a_table_without_the_column_clears_the_time():
    asked = replace(ASKED, horizon=12)
    for edited in (edits.with_outcome(asked, TABLE, "stage"), edits.fitted_to(asked, TABLE.drop(columns="months"))):
        assert (edited.time, edited.horizon) == (None, None)


def test_imbalance_needs_two_classes():
    with pytest.raises(InputError, match="needs a two-class outcome"):
        mcf.compare_imbalance(TABLE, "relapse", time="months")


def test_the_report_describes_events_and_censoring():
    cohort, events = ask(), TABLE["relapse"].eq("yes").sum()
    headings = list(describe_patients(cohort, p_values=True).shown.columns[2:])
    assert headings == [f"Event (n = {events})", f"Censored (n = {300 - events})"]
    assert "The median follow-up was" in str(participants(cohort, None))


def test_a_curve_is_read_at_round_times_and_prints():
    curves = {"<b>": LifeTable.of(np.array([13.37, 21.73, 44.41, 60.07]), np.array([True, False, True, False]))}
    steps = survival_table(curves).set_index("time")
    assert list(steps.index) == list(range(61))
    assert steps.loc[[13, 14, 45], ["event_free", "at_risk"]].to_numpy().tolist() == [[1, 4], [0.75, 3], [0.375, 1]]
    assert b"<svg" in printed(kaplan_meier(curves, "Days", 30, at_risk=True), ["svg"], 90, 72)["svg"]


def test_a_table_built_from_a_log_counts_its_time_from_the_cut_off():
    patients = pd.DataFrame({"id": list("abcd"), "died": [1, 0, 1, 0], "end": [10, 30, 4, 6]})
    log = EventLog(pd.DataFrame({"id": list("aabc"), "t": [1, 9, 2, 3], "code": list("xyxz")}), "id", "t", "code")
    settings = EventSettings("id", "died", after_entry=5, end="end", follow_up=True)
    assert build_patient_table([log], patients, settings).table["follow-up time"].tolist() == [5, 25, 1]
    with pytest.raises(InputError, match="one rule for all"):
        replace(settings, cutoff="end")


@pytest.mark.parametrize(
    ("name", "outcome", "time", "left_out"),
    [
        ("survival/gbsg.csv", "rfs", "days", {"pid"}),
        ("survival/smarto.csv.gz", "event", "time", set()),
        ("survival/nsbcd.csv.gz", "event", "time", set()),
        ("as-saved/support2.csv", "death", "d.time", {"column_1", "hospdead", "slos"}),
    ],
)
def test_public_tables_open_with_the_right_features(public_data, name, outcome, time, left_out):
    cohort = ask(mcf.read_table(public_data / name), outcome=outcome, time=time)
    assert set(cohort.described) - set(cohort.columns) == {outcome, time, *left_out}
