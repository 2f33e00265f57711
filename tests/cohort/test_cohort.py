import numpy as np
import pandas as pd
import pytest

from mcf.arrays import dense
from mcf.cohort.building import build_cohort
from mcf.cohort.description import missingness
from mcf.cohort.examples import EXAMPLES, true_features
from mcf.cohort.question import Question
from mcf.errors import InputError
from tests.samples import patients

RNG = np.random.default_rng(5)
TABLE = patients()
ILL = (TABLE["status"] == "case").to_numpy()


def ask(table, **question):
    return build_cohort(table, Question(**{"outcome": "status", "positive": "case", **question}))


def codes(cohort):
    return {finding.column: finding.code for finding in cohort.findings}


def test_a_clean_table_has_no_findings_and_its_categories_become_levels():
    cohort = ask(TABLE)
    values = pd.DataFrame(dense(cohort.X), cohort.rows, cohort.features["feature"]).sort_index()
    assert cohort.findings == ()
    assert list(values["smoker = yes"]) == list(TABLE["smoker"] == "yes")
    assert list(values["ward = east"]) == list(TABLE["ward"] == "east")
    assert np.array_equal(values["age"], TABLE["age"], equal_nan=True)


@pytest.mark.parametrize(
    ("table", "question", "message"),
    [
        (TABLE, {"positive": None}, "positive class: 'case', 'control'"),
        (TABLE.assign(status=ILL + 1), {"positive": None}, "positive class: '1', '2'"),
        (TABLE, {"positive": "ill"}, "no value 'ill'"),
        (TABLE, {"negative": "case"}, "both"),
        (TABLE, {"outcome": "statuss"}, "Did you mean 'status'"),
        (TABLE, {"drop": ("nothing",)}, "no column 'nothing'"),
        (TABLE, {"outcome": "marker"}, "no two-class outcome"),
        (TABLE.assign(status="case"), {}, "only 'case'"),
        (TABLE.rename(columns={"guard": "marker"}), {}, "Several columns"),
    ],
)
def test_a_question_that_cannot_be_answered_names_the_cause(table, question, message):
    with pytest.raises(InputError, match=message):
        ask(table, **question)


@pytest.mark.parametrize(
    ("name", "values", "code"),
    [
        ("Idx", np.arange(120), "row-number"),
        ("anything", RNG.permutation(120) + 1000, "row-number"),
        ("sampleID", RNG.choice(10**6, 120, replace=False), "identifier"),
        ("barcode", [f"S-{n}" for n in range(120)], "identifier"),
        ("note", [f"seen on day {n} by the team" for n in range(120)], "free-text"),
        ("Ward comments", ["daughter rang", "for review", "moved bed"] * 40, "free-text"),
        ("Notes", ["rerun", "clotted", "late", *[None] * 7] * 12, "free-text"),
        ("other", [*(f"moved to bay {bay}" for bay in "ABCD"), "late", "late", *[None] * 114], "free-text"),
        ("device", ["pacemaker", "pacemaker", "defibrillator", *[None] * 7] * 12, "mostly-blank"),
        ("stroke", ["yes", "yes", "no", *[None] * 7] * 12, "mostly-blank"),
        ("seen", pd.date_range("2020-01-01", periods=120), "date"),
        ("same", 7.0, "constant"),
        ("same", "ward", "constant"),
        ("empty", np.nan, "constant"),
    ],
)
def test_columns_that_would_fool_are_left_out_visibly_and_can_be_kept(name, values, code):
    table = TABLE.assign(**{name: values})
    assert codes(ask(table)) == {name: code}
    assert name not in ask(table).columns
    assert name in ask(table, keep=(name,)).columns


@pytest.mark.parametrize(
    ("name", "values", "code"),
    [
        ("code", RNG.choice(40, 120).astype(str), "many-levels"),
    ],
)
def test_doubtful_columns_are_queried_and_kept(name, values, code):
    cohort = ask(TABLE.assign(**{name: values}))
    assert codes(cohort) == {name: code}
    assert name in cohort.columns


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("pupils", ["both react to light", "one reacts to light", "neither reacts to light"] * 40),
        ("cause", ["large artery disease", "small vessel disease", "clot from the heart", *[None] * 7] * 12),
        ("culture", ["negative", "negative", "positive", *[None] * 7] * 12),
        ("history", ["stroke in the past", *[None] * 4] * 24),
        ("Notes found", ["yes", "no", None] * 40),
    ],
)
def test_choices_from_a_list_are_no_remarks(name, values):
    cohort = ask(TABLE.assign(**{name: values}))
    assert (codes(cohort), name in cohort.columns) == ({}, True)


def test_a_tick_box_is_a_yes_or_no_feature():
    ticked = RNG.random(120) < 0.3
    cohort = ask(TABLE[["status", "marker"]].assign(box=np.where(ticked, 1, np.nan)))
    assert list(dense(cohort.X)[:, 0]) == list(ticked[cohort.rows])


def test_few_events_are_flagged():
    assert codes(ask(TABLE.head(30))) == {"status": "few-events"}


def test_gaps_are_by_outcome():
    cohort = ask(TABLE)
    assert missingness(cohort, TABLE).to_numpy().tolist() == [
        ["age", TABLE["age"][ILL].isna().mean(), TABLE["age"][~ILL].isna().mean()]
    ]


@pytest.mark.parametrize(
    ("key", "shape", "positives"), [("records", (10_627, 2_204), 5_033), ("metabolomics", (644, 662), 73)]
)
def test_simulated_examples_have_the_papers_shapes_and_know_their_truth(key, shape, positives):
    cohort = EXAMPLES[key].cohort()
    assert (cohort.X.shape, cohort.positives) == (shape, positives)
    assert set() < set(true_features(key)) < set(cohort.columns)
