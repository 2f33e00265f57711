import numpy as np
import pandas as pd
import pytest

from mcf.cohort.question import Question, resolve_outcome, suggest_question, with_suggested_positive
from mcf.errors import InputError
from tests.samples import patients

TABLE = patients()
ILL = (TABLE["status"] == "case").to_numpy()


def holding(counts):
    return pd.DataFrame({"y": np.repeat(list(counts), list(counts.values()))})


def resolved(counts, *classes, **options):
    return resolve_outcome(holding(counts), Question("y", *classes), **options)


def sizes(outcome):
    return outcome.y.sum(), (~outcome.y).sum()


@pytest.mark.parametrize("labels", [(0, 1), (0.0, 1.0), ("No", "Yes"), (False, True), ("nein", "ja"), ("否", "是")])
def test_unmistakable_labels_need_no_positive_class(labels):
    table = pd.DataFrame({"y": [labels[ill] for ill in ILL.tolist()]})
    assert list(resolve_outcome(table, Question("y")).y) == list(ILL)


@pytest.mark.parametrize(
    "values",
    [
        ("yes", "no", "unknown"),
        ("yes", "no", "maybe"),
        ("oui", "non", "à revoir"),
        ("1", "0", "9"),
        ("1", "0", "-1"),
        ("2", "1", "99"),
        ("dead", "alive", "Lost to follow-up"),
        ("dead", "alive", "pending"),
        ("tumour", "normal", "QC"),
        ("tumour", "normal", "pooled_QC2"),
        ("tumour", "normal", "solvent blank"),
    ],
)
def test_what_is_no_control_is_left_out_unless_named(values):
    case, control, other = values
    counts = {case: 15, control: 30, other: 14}
    outcome = resolved(counts, case)
    assert (sizes(outcome), outcome.negative, sum(outcome.rows_left_out.values())) == ((15, 30), control, 14)
    assert [f"'{other}' in 14 rows" in finding.message for finding in outcome.findings] == [True]
    assert with_suggested_positive(Question("y"), holding(counts)).positive == (case,)
    assert sizes(resolved(counts, case, (control, other))) == (15, 44)


@pytest.mark.parametrize(
    ("case", "control", "variant", "rows"),
    [
        ("yes", "no", "Y", 15),
        ("yes", "no", "1", 15),
        ("true", "false", "1", 40),
        ("ja", "nein", "J", 15),
        ("positive", "negative", "pos", 15),
        ("verstorben", "lebt", "verstroben", 2),
        ("relapse", "remission", "relapes", 1),
    ],
)
def test_another_spelling_joins_its_class(case, control, variant, rows):
    counts = {case: 15, control: 30, variant: rows}
    outcome = resolved(counts, case)
    assert (sizes(outcome), outcome.negative) == ((15 + rows, 30), control)
    assert resolved(counts, outcome.positives).positive == outcome.positive
    assert sizes(resolved(counts, case, (control, variant))) == (15, 30 + rows)


@pytest.mark.parametrize(
    "pair",
    [("typical", "atypical"), ("LumA", "LumB"), ("stage III", "stage II"), ("AD", "ADHD"), ("MCI", "MCIc"), ("8", "9")],
)
def test_classes_that_look_alike_stay_apart(pair):
    assert sizes(resolved({pair[0]: 60, pair[1]: 10, "10": 30}, pair[0])) == (60, 40)


def test_a_stray_value_beside_two_classes_is_no_control():
    outcome = resolved({"hasta": 50, "sağlam": 50, "belirsiz": 2}, "hasta")
    assert (sizes(outcome), outcome.rows_left_out) == ((50, 50), {"outcome unclear": 2})


def test_pooled_classes_are_named():
    counts = {"GC": 43, "BN": 40, "HE": 40, "QC": 17}
    rest, pair, both = resolved(counts, "GC"), resolved(counts, "GC", "HE"), resolved(counts, ("gc", "BN"))
    assert (rest.negative, sizes(rest), rest.negatives) == ("BN or HE", (43, 80), ("BN", "HE"))
    assert [finding.code for finding in rest.findings] == ["outcome-left-out", "pooled-classes"]
    assert pair.rows_left_out == {"another class": 40, "quality-control sample": 17}
    assert (both.positive, sizes(both)) == ("BN or GC", (83, 40))


def test_new_patients_may_lack_a_pooled_class_but_not_a_whole_side():
    counts = {"GC": 5, "HE": 6, "other": 7}
    assert sizes(resolved(counts, "GC", ("BN", "HE"), allow_absent=True)) == (5, 6)
    with pytest.raises(InputError, match="no value 'BN'"):
        resolved(counts, "GC", ("BN", "HE"))
    with pytest.raises(InputError, match="no value 'BN'"):
        resolved(counts, "GC", "BN", allow_absent=True)


def test_with_only_unknowns_to_compare_with_the_user_is_asked():
    with pytest.raises(InputError, match="Say which is negative"):
        resolved({"yes": 10, "unknown": 10}, "yes")


def test_the_outcome_and_its_positive_class_are_suggested():
    assert suggest_question(TABLE) == Question("status", "case")
    assert suggest_question(TABLE[["marker", "guard"]]) is None
    decoys = {"heart class": np.arange(120) % 4, "rare disease": np.arange(120) < 1, "sex": np.arange(120) % 2}
    assert suggest_question(pd.DataFrame({**decoys, "scan": np.where(ILL, "normal", "tumour")})) == Question(
        "scan", "tumour"
    )
