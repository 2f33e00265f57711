import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, recall_score, roc_auc_score

import mcf
from mcf.cohort.question import Question


def cohort(seed, n=120):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(n, 4)), columns=list("abcd"))
    status = np.where(2 * table["a"] + rng.logistic(size=n) > 0.5, "case", "control")
    return table.assign(status=status, patient=[f"p{seed}-{number}" for number in range(n)])


@pytest.fixture(scope="module")
def study():
    return mcf.fit_panel(cohort(0), "status", "case", group="patient", n_features=2, selectors=["chi2"], folds=3)


def test_figures_are_those_of_the_unchanged_model(study):
    table = cohort(1)
    ill, scored = table["status"] == "case", study.model.predict(table)
    row = mcf.validate_panel(study.model, table).summary.iloc[0]
    assert row["auc_low"] < row["auc"] == pytest.approx(roc_auc_score(ill, scored["risk"]))
    assert row["brier"] == pytest.approx(brier_score_loss(ill, scored["risk"]))
    assert row["sensitivity"] == pytest.approx(recall_score(ill, scored["flagged"]))
    assert row["specificity"] == pytest.approx(recall_score(~ill, ~scored["flagged"]))


def test_an_outcome_under_other_labels_needs_saying_and_is_never_flipped(study):
    table = cohort(1).assign(status=lambda own: own["status"].map({"case": "x", "control": "y"}))
    with pytest.raises(mcf.InputError, match="no value 'case'"):
        mcf.validate_panel(study.model, table)
    assert mcf.validate_panel(study.model, table, Question("status", "y")).auc.value < 0.3


def test_the_training_cohort_is_refused_in_any_order(study):
    with pytest.raises(mcf.InputError, match="was made from"):
        mcf.validate_panel(study.model, cohort(0).iloc[::-1])


def test_training_rows_repeat_visits_and_blank_outcomes_are_left_out(study):
    new = cohort(1)
    extras = [cohort(0).head(30), new.head(7).assign(a=0.0), cohort(2).head(5).assign(status=None)]
    found = mcf.validate_panel(study.model, pd.concat([new, *extras]), trained_on=study.cohort)
    assert found.summary.equals(mcf.validate_panel(study.model, new).summary)
    assert [own.message.split()[0] for own in found.left_out] == ["5", "30", "7"]
