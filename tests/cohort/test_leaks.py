import numpy as np
import pandas as pd
import pytest

from mcf.cohort.building import build_cohort
from mcf.cohort.known_later import TIME_CODES
from mcf.cohort.question import Question
from tests.samples import noise, patients

RNG = np.random.default_rng(5)
TABLE = patients()
ILL = (TABLE["status"] == "case").to_numpy()
MISTYPED = ILL ^ (np.arange(120) == 7)
FOLLOWED = np.where(ILL, RNG.exponential(12, 120), RNG.uniform(10, 60, 120)).round(1)
TO_THE_END = np.where(ILL, RNG.uniform(1, 89, 120), 90).round()
# Given to six in ten of the ill, and to nobody else.
TREATED = ILL & (np.cumsum(ILL) % 5 < 3)


def ask(columns, table=TABLE, **question):
    return build_cohort(table.assign(**columns), Question("status", "case", **question))


def codes(cohort):
    return {finding.column: finding.code for finding in cohort.findings}


@pytest.mark.parametrize(
    ("name", "values", "code"),
    [
        ("arm", np.where(ILL, "B", "A"), "outcome-copy"),
        ("grade", np.where(ILL, 2, RNG.choice([1, 3], 120)), "outcome-copy"),
        ("fate", np.where(ILL, RNG.choice(["a", "b"], 120), "c"), "outcome-copy"),
        ("dose", np.where(ILL, RNG.random(120), np.nan), "outcome-copy"),
        ("fate", np.where(MISTYPED, "died", RNG.choice(["home", "rehab"], 120)), "outcome-copy"),
        ("fate", np.char.add(np.where(ILL, "cause", "home"), RNG.choice(list("abcdefgh"), 120)), "outcome-copy"),
        ("fate", 200 + 2 * RNG.integers(0, 8, 120) + MISTYPED, "outcome-copy"),
        ("dose", np.where(MISTYPED, RNG.random(120), np.nan), "outcome-copy"),
        *[(name, FOLLOWED, "follow-up-time") for name in ("d.time", "futime", "OS_MONTHS", "time", "Überlebenszeit")],
        ("Follow-up (months)", RNG.random(120), "follow-up-time"),
        ("seuranta", TO_THE_END, "follow-up-time"),
    ],
)
def test_a_leak_is_left_out_and_can_be_kept(name, values, code):
    cohort = ask({name: values})
    assert codes(cohort) == {name: code}
    assert name not in cohort.columns
    assert name in ask({name: values}, keep=(name,)).columns


@pytest.mark.parametrize(
    ("name", "values", "code"),
    [
        ("tau", RNG.normal(size=120) + 9 * ILL, "too-good"),
        ("ever ill", (ILL | (RNG.random(120) < 0.35)) * 1, "too-good"),
        ("scan", np.where(ILL | (RNG.random(120) < 0.1), RNG.random(120), np.nan), "telling-gaps"),
        ("test", (ILL ^ (np.arange(120) % 20 == 0)) * 1, "too-good"),
        ("score", RNG.integers(0, 10, 120) + 10 * ILL, "too-good"),
        ("site", np.array(list("abcdef"))[np.arange(120) % 3 + 3 * (ILL ^ (np.arange(120) % 29 == 0))], "too-good"),
        ("dose", TREATED * (10 + np.arange(120) % 3 * 2.5), "too-good"),
        ("drug", np.where(TREATED, list("abcdef") * 20, np.where(np.arange(120) % 9, "none", None)), "too-good"),
        *[(name, RNG.random(120), "whole-stay") for name in ("LOS", "Total charges", "icu_days", "Verweildauer")],
    ],
)
def test_a_doubtful_column_is_used_and_queried_until_confirmed(name, values, code):
    cohort = ask({name: values})
    assert codes(cohort) == {name: code}
    assert name in cohort.columns
    assert codes(ask({name: values}, known=(name,))) == {}


@pytest.mark.parametrize(("rest", "code"), [(0, "too-good"), (np.nan, "telling-gaps")])
def test_a_resting_value_that_one_class_never_leaves_is_queried_beyond_chance(rest, code):
    def found(rows):
        ill, treated = np.arange(rows) < rows / 2, np.arange(rows) < rows / 5
        table = noise(rows, 3, seed=1).drop(columns="outcome").assign(status=np.where(ill, "case", "control"))
        return codes(ask({"dose": np.where(treated, 2.5 + np.arange(rows) % 3, rest)}, table))

    # Fisher's one-sided test gives 7e-15 and 6e-5.
    assert (found(200), found(60)) == ({"dose": code}, {})


def test_a_span_that_the_outcome_cuts_short_is_queried_but_not_offered_as_the_time():
    [finding] = ask({"days of oxygen": np.where(ILL, 1, 5) + np.arange(120) % 7}).findings
    assert finding.code == "possible-follow-up" and finding.code not in TIME_CODES and "censored" not in finding.message


def test_a_follow_up_time_says_that_the_outcome_is_censored_until_it_is_said_to_be_known():
    for choice in ({}, {"drop": "futime"}, {"keep": "futime"}, {"only": "marker"}):
        assert ["censored" in finding.message for finding in ask({"futime": FOLLOWED}, **choice).findings] == [True]
    known = ask({"futime": FOLLOWED}, known="futime")
    assert (known.findings, "futime" in known.columns) == ((), True)


@pytest.mark.parametrize("name", ["prothrombin time", "time since onset", "prior hospital days", "education years"])
def test_other_times_are_measurements(name):
    assert codes(ask({name: RNG.normal(14, 2, 120) - ILL})) == {}


def test_a_column_that_follows_the_length_of_stay_is_queried_with_it():
    stay = RNG.exponential(9, 120)
    assert codes(ask({"los": stay, "x9": stay * RNG.uniform(80, 120, 120)})) == dict.fromkeys(
        ["los", "x9"], "whole-stay"
    )


@pytest.mark.parametrize("rows", [20, 200])
def test_a_perfect_column_is_caught_with_six_events(rows):
    ill = np.arange(rows) < 6
    table = pd.DataFrame(RNG.normal(size=(rows, 50))).assign(status=np.where(ill, "case", "control"))
    found = codes(ask({"level": RNG.random(rows) + ill, "copy": ill * 1}, table))
    assert found == {"level": "too-good", "copy": "outcome-copy", "status": "few-events"}


def test_gaps_spread_over_columns_are_queried_together():
    def found(chance):
        return codes(ask({f"m{n}": np.where(RNG.random(120) < chance, np.nan, RNG.random(120)) for n in range(20)}))

    assert found(np.where(ILL, 0.1, 0.35)) == {None: "gap-count"}
    assert found(0.3) == {}


def test_the_best_of_many_noise_columns_is_not_queried():
    assert build_cohort(noise(40, 5000, seed=0), Question("outcome")).findings == ()
    coded = pd.DataFrame(RNG.integers(0, RNG.integers(2, 25, 2000), (30, 2000)))
    assert codes(ask({"status": ["case"] * 6 + ["control"] * 24}, coded, group="")).keys() == {"status"}
