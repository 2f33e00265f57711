import numpy as np
import pandas as pd
import pytest

from mcf.cohort.cohort import build_cohort
from mcf.cohort.description import baseline_table, cohort_sentence, patient_flow
from mcf.cohort.question import Question
from mcf.cohort.survey import Survey
from tests.samples import patients

VISITS = pd.concat([patients(seed=0).assign(patient_id=range(120), marker=np.arange(120) % 7 + n) for n in range(3)])


def test_patients_and_rows_are_counted_apart():
    cohort = build_cohort(VISITS, Question("status", "case", group="patient_id"))
    assert "(40 patients in 120 rows, 33% of rows) against 'control' (80 patients in 240 rows)" in cohort_sentence(
        cohort
    )
    assert patient_flow(cohort).set_index("Step").loc["Analysed"].tolist() == [360, 120]
    assert "case (40 patients in 120 rows)" in baseline_table(cohort)


def test_patients_and_roles_are_known_before_the_outcome():
    survey = Survey.of_table(VISITS, Question("", drop="age"))
    assert (survey.rows, survey.patients) == (360, 120)
    assert (survey.with_role("patient"), survey.with_role("left out")) == (["patient_id"], ["age"])


@pytest.mark.parametrize("column", ["ward", "smoker"])
def test_a_blank_category_is_a_gap(column):
    table = patients()
    table.loc[::4, column] = None
    cohort, level = build_cohort(table, Question("status", "case")), table[column].dropna().max()
    # One level alone is asked for, as a report does for a panel.
    row = baseline_table(cohort, np.flatnonzero(cohort.features["feature"] == f"{column} = {level}")).iloc[0]
    has = table.loc[table["status"] == "case", column].dropna() == level
    assert (row["Gaps"], row["case (n = 40)"]) == (30, f"{has.sum()} ({has.mean():.1%})")
