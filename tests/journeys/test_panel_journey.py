import json
from zipfile import ZipFile

import pandas as pd
import pytest

import mcf
from mcf.cohort.simulated import relapses
from tests.samples import patients


def test_from_a_table_to_a_model_that_scores_new_patients_on_another_server(visitor, visit, other_server, tmp_path):
    patients().to_csv(tmp_path / "cohort.csv", index=False)
    new = patients(60, seed=1)
    new.iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    visitor.upload(tmp_path / "cohort.csv")
    visitor.go("Panel")
    visitor.choose("Panel size", "3 measurements")
    visitor.choose("Always include", "age")
    visitor.press("Make the panel")
    visitor.sees("expect this panel of 3 measurements to reach an AUC")
    visitor.sees("10 units")
    visitor.pick("Checks")
    visitor.choose("Subgroups by", "smoker")
    visitor.sees("Within subgroups")
    visitor.pick("Sites")
    visitor.choose("Site column", "ward")
    visitor.press("Leave each site out in turn")
    visitor.sees("At a site left out of training")
    report = visitor.download("Report").path().read_text(encoding="utf-8")
    assert "At a site left out of training" in report and "Within subgroups" in report
    visitor.download("Save the model").save_as(tmp_path / "model.json")
    model = mcf.load_model(tmp_path / "model.json")
    assert {term.column for term in model.terms} == {"age", "marker", "guard"} and model.performance.auc > 0.7

    # The list was settled in advance, but this addition comes after seeing the panel.
    visitor.choose("Never include", "guard")
    visitor.sees("These lists changed after you saw a ranking")
    if "Out of date" in visitor.text():
        visitor.press("Make the panel")
    visitor.sees("has no honest AUC")
    edited = json.loads(visitor.download("Save the model").path().read_text())["performance"]
    assert (edited["auc"], edited["settings_tried"]) == (None, 2)

    later = visit(f"{other_server.url}/mcf/panel")
    later.upload(tmp_path / "model.json", "A saved model")
    later.upload(tmp_path / "new.csv", "New patients")
    later.sees("In 60 patients")
    later.sees("cannot tell whether these patients were in training")
    risks = pd.read_csv(later.download("Download as CSV").path())["risk"]
    assert risks.to_numpy() == pytest.approx(model.predict(new)["risk"].to_numpy(), abs=1e-9)
    later.unfold("Misread?")
    later.page.get_by_role("spinbutton", name="Last row").fill("41")
    later.press("Read again")
    later.sees("In 40 patients")
    later.pick("One patient")
    later.type("age", "61,5")
    one = pd.DataFrame([dict.fromkeys(["marker", "guard"]) | {"age": 61.5}])
    later.sees(f"risk of 'case' is {model.predict(one)['risk'].iloc[0]:.1%}")
    later.type("age", "")
    later.sees("Enter the patient's values")


def test_from_a_follow_up_time_and_named_predictors_to_a_submission(visitor, tmp_path):
    relapses(200).table.iloc[:, :5].to_csv(file := tmp_path / "relapses.csv", index=False)
    visitor.upload(file)
    visitor.press("Use it as the time")
    visitor.enter("Predict the risk by", 24)
    visitor.sees("by 24 months")
    visitor.go("Panel")
    visitor.pick("Use my predictors")
    for name in ("age", "stage"):
        visitor.choose("Predictors", name)
    visitor.press("Fit the model")
    visitor.sees_finished()
    expected = mcf.fit_panel(file, "relapse", time="months", horizon=24, predictors=["age", "stage"], jobs=1)
    visitor.sees(f"C-index of {expected.summary['c_index'].item():.3f}")
    with ZipFile(visitor.download("Submission for a journal").path()) as submission:
        names, ratios = submission.namelist(), pd.read_csv(submission.open("coefficients.csv"))["ratio"]
    assert ratios.tolist() == pytest.approx(expected.coefficients["ratio"].tolist())
    assert "report.docx" in names and any(name.endswith(".pdf") for name in names) and "predictions.csv" not in names
