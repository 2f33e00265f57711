"""What only a browser does to a control."""

import pandas as pd
from playwright.sync_api import expect

from tests.samples import patients


def test_escape_in_a_select_box_and_a_held_arrow_key_leave_the_page_alive(visitor):
    visitor.press("Breast cancer")
    outcome = visitor.page.get_by_role("combobox", name="Outcome").first
    chosen = outcome.input_value()
    outcome.click()
    for key in ("Escape", "Escape", "Backspace", "Escape"):
        outcome.press(key)
    visitor.compare()
    assert chosen in visitor.text()

    slider = visitor.page.get_by_role("slider", name="Number of features")
    for key in ["ArrowLeft", "ArrowRight"] * 3:
        for pause in range(30, 330, 50):
            slider.press(key)
            visitor.page.wait_for_timeout(pause)
    slider.press("Home")
    visitor.sees("Held-out performance with 1 feature")
    expect(visitor.page.get_by_role("dialog")).to_have_count(0)


def test_a_baseline_is_chosen_as_its_box_unfolds_and_the_selectors_add_to_it(visitor, tmp_path):
    patients().to_csv(tmp_path / "cohort.csv", index=False)
    visitor.upload(tmp_path / "cohort.csv")
    visitor.go("Selectors")
    visitor.unfold("Compare with")
    visitor.choose("What you know anyway", "age")
    visitor.press("Compare the selectors")
    visitor.sees_finished()
    assert any("baseline" in name.lower() for name in visitor.curves("selector-roc"))
    assert "age" not in set(pd.read_csv(visitor.download("Download the feature list").path())["feature"])
