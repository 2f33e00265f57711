"""The Panel screen's states, driven through its widgets."""

import io
import json
from html import unescape
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import mcf
from mcf.project.dataset import Dataset
from mcf.project.source import Source
from mcf.ui.middleware import COOKIE
from mcf.ui.server import server
from tests.samples import followed, patients

ROOT = Path(__file__).parents[2]


class Screen:
    def __init__(self, table):
        self.app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120).run()
        self.workspace = server().workspace(self.app.session_state[COOKIE])
        self.app.switch_page("pages/panel.py")
        self.open(table)

    def open(self, table, name="cohort.csv"):
        self.workspace.load(Dataset.read(Source(name), {name: table.to_csv(index=False).encode()}))
        self.app.run()
        self.set("Task", "find").set("Selector", "aw-lr").set("Outer folds", 3).set("Panel size", 3)

    def widget(self, label):
        return next(each for each in self.app.main if str(getattr(each, "label", "")).startswith(label))

    def set(self, label, value):
        self.widget(label).set_value(value).run()
        return self.settled()

    def press(self, label):
        """A quick study has run without it."""
        for button in self.app.button:
            if button.label == label:
                button.click().run()
        return self.settled()

    def settled(self):
        for computation in list(self.workspace.computations.values()):
            computation.ended.wait()
        assert not self.app.run().exception
        return self

    def score(self, table):
        self.set("Task", "use")
        return self.set("New patients", ("new.csv", table.to_csv(index=False).encode(), "text/csv"))

    @property
    def text(self):
        return unescape(" ".join(each.proto.body for each in self.app.get("html")))

    def download(self, name):
        (tab,) = self.workspace.tabs
        return next(make for key, make in reversed(tab.downloads.items()) if key.endswith(name))()

    @property
    def report(self):
        return unescape(self.download("report.html").decode())


@pytest.fixture
def screen():
    made = Screen(patients().assign(sex=["f", "m"] * 60))
    made.workspace.project.revise(outcome="status", positive=("case",))
    yield made.settled().press("Make the panel")
    server().forget(made.app.session_state[COOKIE])


def test_a_report_has_a_validation_only_if_this_panel_scored_the_file(screen):
    assert "External validation" in screen.score(patients(60, seed=1)).report
    screen.set("Task", "find").set("Panel size", 2).press("Make the panel")
    assert "panel of 2 measurements" in screen.report and "External validation" not in screen.report
    assert "External validation" in screen.set("Panel size", 3).report

    screen.open(patients(seed=2), "other.csv")
    assert "External validation" not in screen.press("Make the panel").report
    assert "The file needs these columns" in screen.set("Task", "use").text


def test_the_calculator_cites_the_validation_wherever_it_is_taken_from(screen):
    assert b"No external validation is recorded" in screen.download("calculator.html")
    page = screen.score(patients(60, seed=1).assign(sex="f")).download("calculator.html")
    assert b"Tested on new.csv" in page
    assert ZipFile(io.BytesIO(screen.download("results.zip"))).read("calculator.html") == page
    saved = (ROOT / "tests/models/panel_v1.json").read_bytes()
    page = screen.set("A saved model", ("old.json", saved, "application/json")).download("calculator.html")
    assert b">smoker</label>" in page and b"new.csv" not in page


def test_a_saved_cox_model_asks_for_the_time_and_for_no_prevalence(screen):
    model = mcf.fit_panel(followed(0), "died", time="days", horizon=365, predictors=["age"], folds=2, jobs=1).model
    screen.set("Task", "use").set("A saved model", ("cox.json", model.to_json(), "application/json"))
    assert "no column 'days'" in screen.score(followed(1).rename(columns={"days": "t"})).text
    found = mcf.validate_panel(model, followed(1))
    assert found.verdict() in screen.set("Time column", "t").text
    assert "prevalence" not in screen.text + screen.download("validation.html").decode()
    assert not any("prevalence" in field.label for field in screen.app.number_input)
    new, trained = followed(1), model.training
    had = new[trained.outcome].astype(str).isin(trained.positive)
    two = new.assign(days=new["days"] + 50 * had, **{"days to x-ray": new["days"].where(had)})
    assert "Say which column" in screen.score(two).text
    assert found.verdict() in screen.set("Time of the event", "days to x-ray").text


def test_the_form_names_its_fields_and_can_be_emptied(screen):
    screen.set("Task", "use").set("Score", "one").set("marker", "2").set("guard", "-1")
    assert "marker" in screen.set("marker", " ").text.partition("Take care")[2]
    assert "needs numbers" in screen.set("marker", "high").text
    screen.press("Clear the form")
    assert screen.widget("guard").value == "" and "This patient's risk" not in screen.text


def test_prevalence_can_be_emptied_and_stays_with_its_outcome(screen):
    def saved():
        return json.loads(screen.download("model.json"))["prevalence"]

    screen.set("Share with the outcome in your setting (%)", 5.0)
    assert saved() == 0.05 and not screen.widget("Share with the outcome in your setting (%)").proto.HasField("default")
    screen.set("Share with the outcome in your setting (%)", None)
    assert saved() == pytest.approx(1 / 3)
    screen.set("Share with the outcome in your setting (%)", 5.0).workspace.project.revise(
        outcome="sex", positive=("f",)
    )
    screen.settled().press("Make the panel")
    assert screen.widget("Share with the outcome in your setting (%)").value is None and saved() == 0.5


def test_checks_come_back_with_their_panel_and_all_reach_the_files(screen, monkeypatch):
    monkeypatch.setattr("mcf.ui.panel.checks.SHUFFLES", (2,))
    screen.set("Show", "Checks").set("Subgroups by", ["smoker", "sex"])
    screen.set("Part", "Is it luck?").press("Shuffle")
    screen.set("Part", "Sites").set("Site column", "ward").press("Leave each site out in turn")
    first = ZipFile(io.BytesIO(screen.download(".zip")))

    screen.set("Panel size", 2).press("Make the panel")
    assert "At a site left out" not in screen.text + screen.report and "shuffled outcomes reached" not in screen.report
    assert "At a site left out" in screen.set("Panel size", 3).text
    for said in ("Subgroups by smoker", "Subgroups by sex", "Sites by ward", "of 2 shuffled outcomes"):
        assert said in screen.report
    assert "--subgroup smoker --subgroup sex --site ward --shuffles 2" in screen.report

    asked = {"n_features": 3, "selectors": "aw-lr", "folds": 3, "subgroup": ["smoker", "sex"], "jobs": 1}
    again = mcf.fit_panel(screen.workspace.project.dataset.reading.table, "status", "case", **asked)
    written = pd.read_csv(first.open("subgroups.csv"))
    assert list(written["column"]) == ["smoker", "smoker", "sex", "sex"]
    assert written["auc"].to_numpy() == pytest.approx(again.subgroups["auc"].to_numpy())


def test_leaving_out_a_queried_column_keeps_the_honest_auc_and_another_does_not(screen):
    table = patients()
    screen.open(table.assign(biopsy=(table["status"] == "case") * 3.0 + table["noise 0"]), "leaky.csv")
    screen.press("Make the panel")
    assert "May give the outcome away" in screen.text and "tried by hand" not in screen.text + screen.report
    assert "no honest AUC" not in screen.set("Never include", ["biopsy"]).press("Make the panel").text
    screen.set("Never include", []).workspace.project.revise(drop=("biopsy",))
    assert "expect this panel" in screen.settled().press("Make the panel").text
    screen.workspace.project.revise(drop=("biopsy", "guard"))
    assert "no honest AUC" in screen.settled().press("Make the panel").text
    assert "'guard'" in screen.text and "'biopsy'" not in screen.text


def test_too_few_patients_are_mentioned_without_a_click(screen):
    assert "the sample falls short of the minimum" in screen.text
    assert "Riley's three criteria" in screen.set("Show", "How it was made").set("Part", "Sample size").text


def test_a_baseline_picked_after_a_ranking_is_hindsight():
    screen = Screen(patients())
    screen.set("What you know anyway", ["age"]).press("Make the panel")
    assert "difference_low" in screen.workspace.project.latest("fit").result.added_value
    screen.set("What you know anyway", ["guard"]).press("Make the panel")
    assert "optimistic_difference" in screen.workspace.project.latest("fit").result.added_value


def test_the_selectors_screen_shares_the_baseline():
    screen = Screen(patients())
    screen.set("What you know anyway", ["age"])
    screen.app.switch_page("pages/selectors.py").run()
    screen.press("Compare the selectors")
    assert "the baseline alone ('age')" in screen.text and "What each adds to the baseline" in screen.text
