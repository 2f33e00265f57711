import zipfile

import pandas as pd
from playwright.sync_api import expect

SEVEN = ["XGBoost", "Random forest", "SVM", "Under-sampling", "SGBT", "Logistic regression", "Shrinkage"]


def thousand(visitor):
    visitor.settle()
    return visitor.page.locator(".mcf-verdict", has_text="Of 1,000 patients").inner_text()


def test_a_comparison_runs_to_its_downloads_and_answers_in_patients(visitor):
    visitor.press("Breast cancer")
    visitor.go("Imbalance")
    visitor.pick("Also the paper's filter")
    visitor.slide("Repeats", "Home")
    visitor.press("Compare the methods")
    visitor.sees("Take it away")
    for chart in ("roc-all-none", "roc-vip-fdr-none"):
        assert [name.split("  ")[0] for name in visitor.curves(chart)] == SEVEN
    assert "SVM" not in visitor.curves("calibration-all-none")

    visitor.enter("Share with the outcome", 2)
    visitor.sees("Of 1,000 patients, 20 have the outcome")
    at_youden = thousand(visitor)
    visitor.slide("Flag a patient above", "Home")
    assert thousand(visitor) != at_youden

    with zipfile.ZipFile(visitor.download("All tables").path()) as archive:
        assert pd.read_csv(archive.open("summary.csv")).groupby("features").size().tolist() == [7, 7]
        calls = pd.read_csv(archive.open("at_threshold.csv")).iloc[0]
        assert f"{calls['caught']} rightly, and {calls['false_alarms']} falsely" in thousand(visitor)
        assert "hold where 2.0% have the outcome" in archive.read("report.html").decode()

    visitor.go("Features")
    visitor.press("SHAP summary")
    visitor.sees("XGBoost relies most on")


def test_the_lab_follows_its_sliders_and_the_grid_can_be_stopped(visitor):
    visitor.go("Learn")
    visitor.pick("Simulation lab")
    visitor.slide("Repeats", "Home")
    visitor.slide("Imbalance", "End")
    expect(visitor.page.get_by_role("slider", name="Training patients with the outcome")).to_have_value("200")
    visitor.sees_finished()
    summary = pd.read_csv(visitor.download("Download as CSV").path())
    assert summary[["ratio", "repeats"]].drop_duplicates().to_numpy().tolist() == [[1, 5]]

    visitor.pick("The paper's grid")
    visitor.press("Run the paper's whole grid")
    visitor.sees("of 1,600 draws")
    visitor.press("Stop")
    visitor.sees("so the result is incomplete")
