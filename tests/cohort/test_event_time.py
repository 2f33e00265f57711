from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mcf
from mcf.cli import main
from mcf.cohort.building import build_cohort
from mcf.cohort.question import Question
from mcf.errors import InputError
from mcf.studies.panel.external import validate_set_aside
from mcf.views.cohort import participants


def registry(seed=0, n=200):
    """A table with an event date beside a last-seen date, and each patient's true time in days."""
    random = np.random.default_rng(seed)
    size, seen = random.normal(size=n).round(3), random.integers(400, 2000, n)
    relapse = np.ceil(random.exponential(1500 * np.exp(-size)))
    start, had = pd.Series(pd.date_range("2015-01-01", periods=n, freq="5D")), relapse <= seen
    columns = {"size": size, "age": random.integers(40, 80, n), "Relapse?": np.where(had, "yes", "no"), "op": start}
    columns["Date of relapse"] = (start + pd.to_timedelta(np.minimum(relapse, seen), "D")).where(had)
    return pd.DataFrame(columns | {"Last seen": start + pd.to_timedelta(seen, "D")}), np.minimum(relapse, seen)


TABLE, TRUE = registry()
HAD, RELAPSE, SEEN = TABLE["Relapse?"].eq("yes"), TABLE["Date of relapse"], TABLE["Last seen"]
ASKED = Question("Relapse?", time="Last seen", time_from="op")
LATER = RELAPSE + (SEEN - RELAPSE) / 2
DAYS = TABLE[["size", "Relapse?"]].assign(
    **{"days to recurrence": (RELAPSE - TABLE["op"]).dt.days, "follow-up days": (SEEN - TABLE["op"]).dt.days}
)


def ask(table=TABLE, **changes):
    return build_cohort(table, replace(ASKED, **changes))


def has_true_times(cohort):
    return np.array_equal(cohort.in_file_order().time, TRUE)


@pytest.mark.parametrize("time", ["Last seen", "Date of relapse"])
@pytest.mark.parametrize("table", [TABLE, TABLE.assign(**{"Last seen": SEEN.mask(HAD)})])
def test_either_date_gives_the_time_to_the_event_or_else_to_last_seen(table, time):
    cohort = ask(table, time=time)
    assert has_true_times(cohort)
    assert cohort.question.time_columns == ("Last seen", "op", "Date of relapse")
    assert "event-time" in {finding.code for finding in cohort.findings}
    assert "for those with the event, 'Date of relapse'" in participants(cohort, None).blocks[0].text


@pytest.mark.parametrize(
    ("table", "time"), [(DAYS, "follow-up days"), (DAYS, "days to recurrence"), (DAYS.fillna(0), "follow-up days")]
)
def test_two_columns_of_numbers_do_the_same_and_neither_is_a_feature(table, time):
    cohort = ask(table, time=time, time_from=None, keep=("days to recurrence",))
    assert has_true_times(cohort)
    assert cohort.columns == ["size"]


def test_slips_are_counted():
    slipped = RELAPSE.mask(TABLE.index == HAD.idxmax()).mask(TABLE.index == HAD.idxmin(), SEEN)
    cohort = ask(TABLE.assign(**{"Date of relapse": slipped}))
    np.testing.assert_array_equal(cohort.time, TRUE[cohort.rows])
    assert cohort.rows_left_out == {"no time recorded": 1}
    assert any("also filled in 1 row" in finding.message for finding in cohort.findings)


@pytest.mark.parametrize("other", [SEEN.where(HAD), SEEN.where(TABLE.index % 2 == 0), LATER.where(TABLE.index % 3 > 0)])
def test_the_date_of_another_event_is_passed_over(other):
    assert has_true_times(ask(TABLE.assign(**{"Date of death": other})))


def test_a_time_that_already_ends_at_the_event_needs_nothing_more():
    cohort = ask(TABLE.assign(end=RELAPSE.fillna(SEEN), scan=RELAPSE - pd.Timedelta(days=1)), time="end")
    assert has_true_times(cohort) and cohort.question.event_time is None


@pytest.mark.parametrize(
    ("table", "named"),
    [
        (TABLE.assign(reoperation=LATER), "'Date of relapse', 'reoperation'"),
        (TABLE.rename(columns={"Date of relapse": "Date of second surgery"}), "'Date of second surgery'"),
        (TABLE.rename(columns={"Date of relapse": "Date of death"}), "'Date of death'"),
        (TABLE.assign(**{"Date of relapse": RELAPSE.where(TABLE.index % 3 == 0)}), "'Date of relapse'"),
        (TABLE.assign(**{"Date of relapse": RELAPSE + pd.Timedelta(days=900)}), "'Date of relapse'"),
    ],
)
def test_a_doubt_is_refused_until_the_user_settles_it(table, named):
    with pytest.raises(InputError, match=f"has a value in {named}. Say which"):
        ask(table)
    assert has_true_times(ask(table.assign(own=RELAPSE), event_time="own"))
    np.testing.assert_array_equal(ask(table, event_time="").in_file_order().time, DAYS["follow-up days"])


def test_an_event_date_needs_one_last_follow_up_in_its_own_unit():
    with pytest.raises(InputError, match="among 'Last seen', 'exported'"):
        ask(TABLE.assign(exported=SEEN.max()), time="Date of relapse")
    with pytest.raises(InputError, match="no time for those without the event"):
        ask(TABLE.drop(columns="Last seen"), time="Date of relapse")
    months = DAYS.assign(months=DAYS["follow-up days"] / 30)
    for event_time, message in ((None, "Say which"), ("days to recurrence", "different units")):
        with pytest.raises(InputError, match=message):
            ask(months, time="months", time_from=None, event_time=event_time)


def test_validation_and_replay_use_both_dates(tmp_path):
    TABLE.assign(site=np.where(TABLE.index % 3, "A", "B")).to_csv(path := tmp_path / "registry.csv", index=False)
    asked = ["--outcome", "Relapse?", "--time", "Date of relapse", "--time-from", "op", "--predictors", "size"]
    aside, quick = ["--validate-by", "site", "--validate-on", "B"], ["--no-print", "--jobs", "1"]
    run = tmp_path / "run"
    assert not main(["fit", str(path), *asked, *aside, *quick, "--report", str(run), "--out", f"{run}.json"])
    assert not main(["replay", str(run / "run.json"), *quick, "--out", str(tmp_path / "again")])
    model, table = mcf.load_model(tmp_path / "again/model.json"), mcf.read_table(path)
    found = validate_set_aside(model, ask(table, validate_by="site", validate_on=("B",)), table)
    assert sorted(found.held_out.target.time) == sorted(TRUE[::3])
    second, true = registry(1)
    renamed = second.rename(columns={"Date of relapse": "own"})
    for new, question in ((second.astype(str), None), (renamed, replace(ASKED, event_time="own"))):
        np.testing.assert_array_equal(mcf.validate_panel(model, new, question).held_out.target.time, true)
    with pytest.raises(InputError, match="no column 'Date of relapse'"):
        mcf.validate_panel(model, renamed)
