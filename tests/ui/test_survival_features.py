import pandas as pd

from mcf.figures.features import top_features
from mcf.project.dataset import example_dataset
from tests.ui.screen import Screen


def test_the_features_screen_gives_hazards_and_no_classes(gate):
    screen = Screen(gate)
    screen.workspace.load(example_dataset("survival"))
    screen.go("selectors").press("Compare the").go("features")
    table = next(each.value for each in screen.app.main.dataframe if "Rank" in each.value)
    assert {"Hazard ratio (95% CI)", "Per", "Own AUC"} <= set(table)
    assert not {"In positives", "Effect size"} & set(table)
    assert "Kaplan–Meier curves by" in screen.text
    assert "go with the hazard" in screen.text
    assert screen.find("Show XGBoost") is None


def test_a_bar_of_a_rare_direction_keeps_to_its_row():
    ranked = pd.DataFrame({"label": list("abcd"), "chosen": 1.0, "direction": ["lower", "higher", "higher", "lower"]})
    assert all(0 < bars.width < 1 for bars in top_features(ranked, None).data)
