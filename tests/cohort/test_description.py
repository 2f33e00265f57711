import numpy as np
import pandas as pd

from mcf.cohort.building import build_cohort
from mcf.cohort.description import cohort_sentence, patient_flow
from mcf.cohort.question import Question
from mcf.cohort.survey import Survey
from mcf.views.cohort import describe_patients
from tests.samples import patients

VISITS = pd.concat([patients(seed=0).assign(patient_id=range(120), marker=np.arange(120) % 7 + n) for n in range(3)])


def test_patients_and_rows_are_counted_apart():
    cohort = build_cohort(VISITS, Question("status", "case", group="patient_id"))
    assert "(40 patients in 120 rows, 33% of rows) against 'control' (80 patients in 240 rows)" in cohort_sentence(
        cohort
    )
    assert patient_flow(cohort).set_index("Step").loc["Analysed"].tolist() == [360, 120]
    table = describe_patients(cohort)
    assert "case (40 patients in 120 rows)" in table.shown and "counts rows, not patients" in table.note


def test_patients_and_roles_are_known_before_the_outcome():
    survey = Survey.of_table(VISITS, Question("", drop="age"))
    assert (survey.rows, survey.patients) == (360, 120)
    assert (survey.with_role("patient"), survey.with_role("left out")) == (["patient_id"], ["age"])
