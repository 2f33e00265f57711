import pytest

from mcf.cohort import edits
from mcf.cohort.building import build_cohort
from mcf.cohort.question import Question
from mcf.cohort.survey import Survey
from mcf.ui.data.listing import column_table, matches, short_list
from tests.samples import patients

TABLE = patients().assign(Idx=range(120), tau=lambda table: table["noise 1"] + 9 * (table["status"] == "case"))
ASKED = Question("status", "case")


def survey(question):
    return Survey.of_cohort(build_cohort(TABLE, question)) if question.outcome else Survey.of_table(TABLE, question)


@pytest.mark.parametrize("question", [ASKED, Question(""), Question("status", "case", only="marker")])
@pytest.mark.parametrize("name", ["smoker", "status"])
def test_a_column_takes_each_role_that_it_is_given(question, name):
    for role in ("left out", "feature", "outcome", "left out", "feature"):
        question = edits.with_role(question, TABLE, survey(question).described[name], role)
        assert survey(question).described[name].role == role


def test_one_column_overrules_a_check_and_a_search_does_not():
    assert survey(edits.using_only(ASKED, ["Idx", "age"])).with_role("feature") == ["age"]
    question = ASKED
    for role in ("feature", "patient", "feature", "left out"):
        question = edits.with_role(question, TABLE, survey(question).described["Idx"], role)
        assert survey(question).described["Idx"].role == role


def test_a_kind_changes_and_changes_back():
    question = ASKED
    for kind in ("category", "number"):
        question = edits.with_kind(question, "age", kind)
        assert survey(question).described["age"].kind == kind


def test_one_class_always_stays_negative():
    assert edits.with_positives(ASKED, ["case", "control"], ["case", "control"]).positive == ("control",)
    changed = edits.with_positives(Question("y", "a", ("b", "c")), ["a", "b"], "abc")
    assert (changed.positive, changed.negative) == (("a", "b"), ("c",))


def test_the_table_puts_queried_columns_first_and_gives_values_and_reasons():
    found = survey(ASKED)
    assert matches(found, "")[:3] == ["tau", "status", "Idx"]
    assert matches(found, " NOISE ") == [f"noise {number}" for number in range(8)]
    assert [finding.column for finding in short_list(found)] == ["tau"]
    age, status, number = column_table(found, TABLE, ASKED, ["age", "status", "Idx"]).to_dict("records")
    assert age["Gaps"] == TABLE["age"].isna().mean()
    assert age["Typical values"].startswith(f"{TABLE['age'].median():.3g} (")
    assert status["Typical values"] == "control (67%), case (33%)"
    assert number["Reason"].startswith("Numbers the rows")
