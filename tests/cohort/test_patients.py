import numpy as np
import pandas as pd
import pytest

from mcf.cohort.building import build_cohort
from mcf.cohort.question import Question
from mcf.tables import read_path
from mcf.tables.column import Column, described
from tests.repeats import FORMS, repeated
from tests.samples import patients

RNG = np.random.default_rng(5)
TABLE = patients()


def ask(table, **question):
    return build_cohort(table, Question(**{"outcome": "status", "positive": "case", **question}))


def codes(cohort):
    return {finding.column: finding.code for finding in cohort.findings}


def same(cohort, who):
    """Whether the cohort's groups are exactly these people."""
    return list(pd.factorize(cohort.groups)[0]) == list(pd.factorize(np.asarray(who)[cohort.rows])[0])


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_repeat_is_grouped_counted_and_no_feature(form):
    table, who = repeated(form, seed=1, alike=0.92)
    cohort, is_matched = ask(table), form == "matched sets"
    assert same(cohort, who)
    assert cohort.n_patients == (len(who) if is_matched else len(set(who)))
    assert ("matched-sets" if is_matched else "repeated-patients") in codes(cohort).values()
    assert all(name.startswith("x") for name in cohort.columns)
    assert same(build_cohort(table, cohort.question), who)
    assert ask(table, group="").groups.max() + 1 == len(table)


@pytest.mark.parametrize("form", [form for form in FORMS if form != "first row only"])
def test_the_order_of_rows_and_columns_changes_no_group(form):
    table, _ = repeated(form, seed=2, alike=0.6, people=200)
    cohort = ask(table)
    groups = pd.Series(cohort.groups, cohort.rows)
    shuffled = table.sample(frac=1, random_state=0).iloc[:, ::-1]
    assert same(ask(shuffled), groups[shuffled.index])


def test_near_copies_are_linked_in_a_long_table_with_gaps_and_limits():
    table, who = repeated("no key", seed=3, alike=0.97, people=1000)
    table.loc[::9, "x1"], table.loc[table["x2"] < -1.5, "x2"] = np.nan, -np.inf
    cohort = ask(table)
    pairs = pd.DataFrame({"group": cohort.groups, "who": who[cohort.rows]}).drop_duplicates()
    assert len(pairs) < 1020
    assert pairs["group"].nunique() > 980


def test_the_patient_is_preferred_to_the_stay():
    table, who = repeated("number", seed=4, alike=0.9, people=100)
    stays = [f"a{person}x{RNG.integers(2)}{person}" for person in who]
    assert same(ask(table.assign(opname=stays)), who)


def test_a_measurement_taken_once_for_each_patient_stays_a_feature():
    table, who = repeated("no key", seed=5, alike=0.95)
    cohort = ask(table.assign(weight=RNG.normal(800, 150, who.max() + 1).round()[who]))
    assert "weight" in cohort.columns
    assert cohort.n_patients == len(set(who))


@pytest.mark.parametrize("count", [4, 12])
def test_a_site_is_no_patient(count):
    site = np.arange(240) % count
    table = patients(240, noise=30)
    table.iloc[:, :30] += 2 * RNG.normal(size=(count, 30))[site]
    cohort = ask(table.assign(centre=[f"c{number}" for number in site]))
    assert (cohort.groups.max() + 1, "centre" in cohort.columns) == (240, True)


def test_a_whole_number_that_drives_the_other_columns_is_no_key():
    age = RNG.integers(20, 90, 120)
    table = TABLE.assign(age=age, **{f"sign {n}": age + RNG.normal(0, 8, 120) for n in range(20)})
    assert ask(table).findings == ()


def test_cases_and_controls_that_are_numbered_apart_are_not_matched():
    table = TABLE.assign(status=["case", "control"] * 60)
    assert ask(table.assign(tube=table["status"] + [f"_{n // 2}" for n in range(120)])).groups.max() == 119


def test_missing_ids_are_not_filled_down():
    ids = pd.Series([f"K{n}" for n in range(120)]).mask(np.arange(120) % 7 == 3)
    assert ask(TABLE.assign(patient_id=ids)).n_patients == 120


def test_visits_are_offered_as_a_log():
    table, _ = repeated("text", seed=6, alike=0.9)
    dated = table.assign(wann=pd.date_range("2020-01-01", periods=len(table)))
    offered = [any("mcf events" in found.message for found in ask(one).findings) for one in (table, dated)]
    assert offered == [False, True]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("PT", RNG.normal(85, 12, 120).round()),
        ("pT", RNG.integers(1, 5, 120)),
        ("ID", np.random.default_rng(0).normal(40, 9, 120).round()),
        ("platelets", np.sort(RNG.choice(np.arange(90_000, 450_000), 120, replace=False))),
    ],
)
def test_whole_measurements_are_numbers_under_any_name_and_in_any_order(name, values):
    cohort = ask(TABLE.assign(**{name: values}))
    assert cohort.findings == ()
    assert name in list(cohort.features["feature"])


@pytest.mark.parametrize(
    ("name", "start", "is_row_number"),
    [
        ("age", 30, False),
        ("Alter", 18, False),
        ("lfd", 0, True),
        ("lfd", 2, True),
        ("No.", 30, True),
        ("lfd", 101, True),
    ],
)
def test_a_run_of_ages_is_no_row_number(name, start, is_row_number):
    table = TABLE.iloc[::3].assign(**{name: np.random.default_rng(0).permutation(40) + start})
    assert (codes(ask(table)).get(name) == "row-number", name in ask(table).columns) == (
        is_row_number,
        not is_row_number,
    )


def test_row_numbers_are_known_after_rows_were_removed_and_shuffled():
    assert codes(ask(TABLE.assign(lfd=RNG.choice(250, 120, replace=False)))) == {"lfd": "row-number"}


@pytest.mark.parametrize("reason", ["two-units", "unreadable"])
def test_a_column_that_the_reader_could_not_use_is_left_out_unless_asked_for(reason):
    table = described(TABLE.assign(dose=["5 mg", "2 g"] * 60), [Column("dose", "text", reason=reason)])
    assert codes(ask(table)) == {"dose": reason}
    assert "dose" in ask(table, keep=("dose",)).columns


def test_published_visits_with_the_id_on_the_first_row(public_data):
    cohort = build_cohort(read_path(public_data / "events" / "tongji_375.xlsx").table, Question("出院方式"))
    assert (cohort.n_patients, cohort.question.group) == (375, "PATIENT_ID")


@pytest.mark.parametrize("name", ["lipid", "prothrombin time", "number_inpatient", "patient age", "NO"])
def test_measurements_are_not_mistaken_for_labels(name):
    assert codes(ask(TABLE.assign(**{name: RNG.integers(0, 60, 120)}))) == {}


def test_an_evident_patient_column_groups_rows():
    table = TABLE.assign(patient_id=np.arange(120) // 3)
    assert codes(ask(table)) == {"patient_id": "repeated-patients"}
    assert same(ask(table), table["patient_id"])
    assert len(set(ask(table, group="").groups)) == 120


@pytest.mark.parametrize("blank_columns", [0, 200])
def test_duplicates_share_a_group_even_under_new_row_numbers(blank_columns):
    wide = pd.concat([TABLE, pd.DataFrame(np.eye(120, blank_columns)).add_prefix("code")], axis="columns")
    cohort = ask(pd.concat([wide, wide.head(7)], ignore_index=True).reset_index())
    assert same(cohort, np.arange(127) % 120)


def test_patients_who_look_alike_by_chance_are_not_duplicates():
    assert len(set(ask(TABLE[["status", "smoker", "ward"]]).groups)) == 120


def test_many_rows_of_a_few_patients_are_grouped():
    who = np.arange(120) % 8
    table = pd.DataFrame({"patient_id": who + 1, "ill": who % 2, "x": np.random.default_rng(0).normal(size=120)})
    cohort = build_cohort(table, Question("ill"))
    assert cohort.columns == ["x"]
    assert same(cohort, who)


@pytest.mark.parametrize("form", ["decimal", "barcode", "ditto", "birthday"])
def test_a_key_in_disguise_is_found(form):
    table, who = repeated("no key", seed=7, alike=0.5)
    visit, number = pd.Series(who).groupby(who).cumcount() + 1, RNG.choice(9000, 60, replace=False)[who] + 1000
    key = {
        "decimal": number + visit / 10,
        "barcode": 100 * number + visit,
        "ditto": np.where(visit == 1, "K" + pd.Series(number).astype(str), "〃"),
        "birthday": pd.to_datetime(number, unit="D"),
    }[form]
    cohort = ask(table.assign(k=key))
    assert list(cohort.patients) == list(pd.factorize(who[cohort.rows])[0])
    assert "k" not in cohort.columns
