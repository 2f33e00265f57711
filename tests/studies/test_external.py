import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, recall_score, roc_auc_score

import mcf
from mcf.cohort.building import build_cohort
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


def test_named_predictors_are_validated_as_a_model_and_no_panel(study):
    named = mcf.fit_panel(cohort(0), "status", "case", predictors=["a", "b"], folds=3)
    assert "the model reached" in mcf.validate_panel(named.model, cohort(1)).verdict()
    assert "the panel reached" in mcf.validate_panel(study.model, cohort(1)).verdict()


def test_an_outcome_under_other_labels_needs_saying_and_is_never_flipped(study):
    table = cohort(1).assign(status=lambda rows: rows["status"].map({"case": "x", "control": "y"}))
    with pytest.raises(mcf.InputError, match="no value 'case'"):
        mcf.validate_panel(study.model, table)
    assert mcf.validate_panel(study.model, table, Question("status", "y")).auc.value < 0.3


def test_the_training_cohort_is_refused_in_any_order(study):
    with pytest.raises(mcf.InputError, match="was made from"):
        mcf.validate_panel(study.model, cohort(0).iloc[::-1])


def test_training_rows_and_blank_outcomes_are_left_out(study):
    new = cohort(1)
    extras = [cohort(0).head(30), cohort(2).head(5).assign(status=None)]
    found = mcf.validate_panel(study.model, pd.concat([new, *extras]), trained_on=study.cohort)
    assert found.summary.equals(mcf.validate_panel(study.model, new).summary)
    assert "In 120 other patients" in found.verdict() and "30 patients also" in found.left_out[1].message
    assert [finding.message.split()[0] for finding in found.left_out] == ["5", "30"]


def test_without_the_cohort_that_made_the_model_nobody_is_called_another_patient(study):
    stranger = build_cohort(cohort(1), Question("status", "case"))
    for table, trained_on in ((cohort(0).iloc[1:], None), (cohort(1), stranger)):
        verdict = mcf.validate_panel(study.model, table, trained_on=trained_on).verdict()
        assert f"In {len(table)} patients" in verdict and "cannot tell" in verdict


def test_training_rows_are_found_after_rounding_and_later_visits_by_their_ids(study):
    rounded = cohort(0).head(30).round(2).assign(patient=[f"x{number}" for number in range(30)])
    later = cohort(0).tail(20)
    later[list("abcd")] += np.random.default_rng(5).normal(0, 0.4, (20, 4))
    for extra in (rounded, later):
        found = mcf.validate_panel(study.model, pd.concat([extra, cohort(1)]), None, study.cohort, cohort(0))
        assert "In 120 other patients" in found.verdict()


@pytest.mark.parametrize(("namesakes", "doubtful"), [(120, 0), (3, 3)])
def test_strangers_under_the_same_ids_are_other_patients_unless_too_few_to_tell(study, namesakes, doubtful):
    table = cohort(1)
    table.loc[: namesakes - 1, "patient"] = cohort(0)["patient"]
    found = mcf.validate_panel(study.model, table, None, study.cohort, cohort(0))
    assert (len(found.held_out.y), found.doubtful) == (120, doubtful)
    assert ("other patients" in found.verdict(), "cannot tell" in found.verdict()) == (not doubtful, bool(doubtful))


def test_an_unseen_grade_is_not_blamed_on_units():
    rng = np.random.default_rng(0)
    table = cohort(0).assign(grade=rng.choice([2, 3, 3], 120))
    model = mcf.fit_panel(table, "status", "case", predictors=["a", "grade"], folds=3).model
    said = {grade: [found.message for found in model.read(table.assign(grade=grade)).findings] for grade in (1, 30)}
    assert [["unit" in message for message in said[grade]] for grade in said] == [[False, False], [True, True]]


def test_a_few_small_integers_identify_nobody_but_with_many_categories_they_do():
    def coarse(seed):
        rng = np.random.default_rng(seed)
        scores = pd.DataFrame(rng.integers(0, 4, (400, 4)), columns=list("abcd"))
        words = pd.DataFrame(rng.choice(["red", "green", "blue"], (400, 14))).add_prefix("colour ")
        return scores.join(words).assign(y=(scores["a"] + scores["b"] + rng.logistic(size=400) > 3).astype(int))

    study = mcf.fit_panel(coarse(0), "y", n_features=2, selectors=["chi2"], folds=3, force=["a", "b"])
    found = mcf.validate_panel(study.model, coarse(1)[[*"abcd", "y"]], trained_on=study.cohort)
    assert len(found.held_out.y) == 400 and "cannot tell" in found.verdict()
    found = mcf.validate_panel(study.model, pd.concat([coarse(1), coarse(0).head(99)]), trained_on=study.cohort)
    assert "In 400 other patients" in found.verdict()


def test_a_patient_s_repeated_rows_all_count_but_narrow_no_interval(study):
    once, thrice = (mcf.validate_panel(study.model, pd.concat([cohort(1)] * times)) for times in (1, 3))
    assert "In 120 patients in 360 rows" in thrice.verdict()
    for name in ("auc", "sensitivity", "ppv", "brier", "observed_expected"):
        assert thrice.measures[name].low == pytest.approx(once.measures[name].low, abs=0.003)


def test_a_recalibrated_model_fits_its_patients_flags_the_same_and_claims_no_figure(study, tmp_path):
    table = cohort(1, 300).assign(a=lambda rows: 2 * rows["a"] + 1)
    found = mcf.validate_panel(study.model, table)
    assert found.measures["calibration_slope"].high < 1
    found.recalibrated().save(tmp_path / "new.json")
    model = mcf.load_model(tmp_path / "new.json")
    old, new, ill = study.model.predict(table), model.predict(table), table["status"] == "case"
    # The two score equations of a logistic fit.
    assert (ill - new["risk"]).sum() == pytest.approx(0, abs=1e-4)
    assert (ill - new["risk"]) @ np.log(old["risk"] / (1 - old["risk"])) == pytest.approx(0, abs=1e-4)
    assert new["flagged"].equals(old["flagged"])
    assert model.performance.auc is model.performance.optimistic_auc is None
    assert "recalibrated on the second cohort (300 patients" in model.performance.statement
    with pytest.raises(mcf.InputError, match="recalibrated on these patients"):
        mcf.validate_panel(model, table.iloc[::-1])
    with pytest.raises(mcf.InputError, match="higher risks do not go with more events"):
        mcf.validate_panel(study.model, table, Question("status", "control")).recalibrated()


def test_the_cohorts_stand_side_by_side_with_or_without_the_training_rows(study):
    old, new = cohort(0)["a"], cohort(1)["a"] + 1
    table = cohort(1).assign(a=new)
    row = mcf.validate_panel(study.model, table, None, study.cohort).cohorts.set_index("feature").loc["a"]
    assert row["development"].startswith(f"{old.median():.3g} (")
    expected = (new.mean() - old.mean()) / np.sqrt((new.var() + old.var()) / 2)
    assert row["standardised_difference"] == pytest.approx(expected, abs=0.005)
    row = mcf.validate_panel(study.model, table).cohorts.set_index("feature").loc["a"]
    assert row["development"].startswith(f"about {old.median():.2g} (")
    assert row["validation"].startswith(f"{new.median():.3g} (")
