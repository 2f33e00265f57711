import numpy as np
import pandas as pd

from mcf.cohort.question import Question
from mcf.figures.features import top_features
from tests.ui.screen import Screen


def test_the_features_screen_gives_hazards_and_no_classes(gate):
    rng = np.random.default_rng(0)
    patients = pd.DataFrame(rng.normal(size=(120, 4)), columns=list("abcd"))
    due, left = rng.exponential(20 * np.exp(-patients["a"])), rng.exponential(30, 120)
    screen = Screen(gate).open(patients.assign(months=np.minimum(due, left), died=(due <= left).astype(int)))
    screen.project.question = Question("died", time="months")
    screen.go("selectors").press("Compare the").go("features")
    table = next(each.value for each in screen.app.main.dataframe if "Rank" in each.value)
    assert {"Hazard ratio (95% CI)", "Per", "Own AUC"} <= set(table)
    assert not {"In positives", "Effect size"} & set(table)
    assert "Kaplan–Meier curves by" in screen.text
    assert screen.find("Show XGBoost") is None


def test_a_bar_of_a_rare_direction_keeps_to_its_row():
    ranked = pd.DataFrame({"label": list("abcd"), "chosen": 1.0, "direction": ["lower", "higher", "higher", "lower"]})
    assert all(0 < bars.width < 1 for bars in top_features(ranked, None).data)
