"""Results, stopped work, tabs and the audit, driven through the screens."""

import io
import math
from zipfile import ZipFile

import pytest
from streamlit.testing.v1 import AppTest

from mcf.cohort import edits
from mcf.ui import runs
from mcf.ui.runs import START_ON_ARRIVAL
from mcf.ui.selectors import settings as selector_controls
from tests.samples import patients
from tests.ui.screen import Screen

STEP, COMPARE = "Dropped each round", "Compare the selectors"


def table():
    made = patients(60, noise=2)
    return made.assign(dose=(made["status"] == "case") * 3 + made["noise 0"])


@pytest.fixture
def screen(gate):
    screen = Screen(gate).open(table())
    screen.project.revise(outcome="status", positive=("case",))
    return screen.go("selectors").set("Folds", 2).press(COMPARE)


def test_stop_keeps_the_earlier_result_and_resume_computes_only_what_is_missing(screen, gate):
    gate.shut = True
    screen.set("Folds", 3).press(COMPARE).press("Stop")
    assert "Out of date" in screen.text
    assert "Out of date" in screen.go("features").text
    screen.go("selectors").press(COMPARE).let_one_task_end().press("Stop")
    assert "incomplete" in screen.text
    assert "Earlier settings" in screen.text
    names = ZipFile(io.BytesIO(screen.download("partial-select-results.zip"))).namelist()
    assert all("partial" in name for name in names)

    gate.shut, before = False, gate.computed
    screen.press("Resume")
    job = screen.project.latest("select")
    assert (job.settings.folds, gate.computed - before) == (3, job.total - 1)
    unbroken = job.plan.collect({place: task(job.plan.shared) for place, task in enumerate(job.plan.tasks)})
    assert job.result.summary["auc"].tolist() == unbroken.summary["auc"].tolist()


def test_the_data_screen_s_button_joins_a_running_study(screen, gate):
    gate.shut = True
    (job,) = screen.set("Folds", 3).press(COMPARE).let_one_task_end().workspace.running
    # AppTest cannot follow the button's change of page, so this is what it leaves for the next one.
    screen.go("data").app.session_state[runs.START_ON_ARRIVAL] = "select"
    screen.go("selectors")
    assert screen.workspace.running == [job]


def test_only_the_memory_budget_deletes_a_run_and_says_so(screen, monkeypatch):
    for seed in range(1, 7):
        screen.set("Seed", seed).press(COMPARE)
    assert len(screen.project.runs) == 7
    monkeypatch.setattr(screen.workspace.server, "allowance", screen.project.size + 100)
    screen.set("Seed", 7).press(COMPARE).draw()
    assert screen.project.latest("select").settings.seed == 7
    assert 0 not in [job.settings.seed for job in screen.project.jobs()]
    assert "had to be let go" in screen.text


def test_results_outlast_a_look_at_other_tables_until_they_are_forgotten(screen):
    verdict, first = screen.project.latest("select").result.verdict(), screen.project
    screen.open(patients(40), "second.csv").open(patients(50), "third.csv")
    assert verdict not in screen.go("selectors").text
    assert verdict in screen.go("data").press("Go back").go("selectors").text
    assert screen.go("data").press("Go back").project.dataset.source.table == "third.csv"
    screen.open(patients(40), "second.csv").workspace.erase()
    assert (screen.workspace.earlier, first.dataset, first.runs) == (None, None, {})


@pytest.mark.parametrize("limit", ["allowance", "budget"])
def test_an_earlier_table_s_results_make_room_before_anything_is_refused(screen, gate, monkeypatch, limit):
    workspace = screen.open(patients(40), "second.csv").workspace
    in_need, server = (workspace if limit == "allowance" else Screen(gate).workspace), workspace.server
    monkeypatch.setattr(server, limit, (workspace if limit == "allowance" else server).size + 100)
    server.reserve(in_need, 100)
    assert workspace.earlier
    server.reserve(in_need, 101)
    assert not workspace.earlier


def test_returning_to_earlier_settings_leaves_a_leak_out(screen):
    screen.project.edit(edits.leaving_out, ["dose"])
    screen.set(STEP, 2).press(COMPARE).press("Return to it")
    assert screen.find(STEP).value == 1
    assert "dose" not in screen.project.cohort.columns


def test_each_tab_downloads_what_it_shows(screen, gate):
    first = screen.download("select-results.zip")
    other = Screen(gate, screen.cookie).go("selectors").set("Seed", 5).press(COMPARE)

    def record(content):
        return ZipFile(io.BytesIO(content)).read("run.json")

    assert record(screen.download("select-results.zip")) == record(first)
    assert b'"seed": 5' in record(other.download("select-results.zip"))


def test_lesson_links_in_two_tabs_keep_their_own_dials(gate):
    gate.shut = True
    one = Screen(gate, lesson="voting", seed="1").go("learn")
    two = Screen(gate, one.cookie, lesson="voting", seed="2").go("learn")
    assert [tab.draw().find("Seed").value for tab in (one, two)] == [1, 2]
    assert len(one.workspace.running) == 2


@pytest.mark.parametrize("name", ["select-report.html", "select-results.zip", "features.csv"])
def test_a_download_with_a_ranking_counts_as_seeing_it(screen, name):
    assert not screen.project.audit.saw_ranking(screen.project.cohort)
    screen.download(name)
    assert screen.project.audit.saw_ranking(screen.project.cohort)


def test_hindsight_is_per_outcome_and_spares_a_queried_column(screen):
    project, audit = screen.go("features").project, screen.project.audit
    project.edit(edits.leaving_out, ["dose"])
    assert not audit.columns_in_hindsight(project.cohort)
    assert audit.lists_in_hindsight(project.cohort, force=["marker"], bar=[])
    project.edit(edits.leaving_out, ["guard"])
    assert audit.columns_in_hindsight(project.cohort)
    project.revise(outcome="smoker", positive=("yes",))
    assert "no ranking yet" in screen.draw().text
    assert not audit.columns_in_hindsight(project.cohort)
    assert not audit.lists_in_hindsight(project.cohort, force=["marker"], bar=[])


@pytest.mark.parametrize(("glance", "tried"), [(math.inf, 2), (0, 4)])
def test_slider_positions_count_only_if_their_result_stayed_on_screen(screen, monkeypatch, glance, tried):
    monkeypatch.setattr(runs, "QUICK_SECONDS", math.inf)
    monkeypatch.setattr(runs, "GLANCE_SECONDS", glance)
    for step in (2, 3, 5):
        screen.set(STEP, step)
    assert screen.project.settings_tried("select", "fit") == tried


def fields():
    import streamlit as st

    from mcf.ui.widgets import remembered

    age = remembered(st.number_input, "Age", "age", None)
    st.session_state["got"] = age, remembered(st.selectbox, "Ward", "ward", "east", options=["east", "west"])


def test_a_field_with_no_default_can_be_emptied_and_any_other_springs_back():
    app = AppTest.from_function(fields).run()
    app.number_input[0].set_value(61).run().selectbox[0].set_value("west").run()
    assert app.session_state["got"] == (61, "west")
    assert not app.number_input[0].proto.HasField("default")
    app.number_input[0].set_value(None).run().selectbox[0].set_value(None).run()
    assert app.session_state["got"] == (None, "west")


def test_a_comparison_asked_for_on_another_screen_starts_before_the_controls_and_runs_once(gate, monkeypatch):
    screen, started = Screen(gate).open(patients()), []
    scores = selector_controls.filter_scores

    def noted(*given):
        started.append(len(screen.project.runs))
        return scores(*given)

    monkeypatch.setattr(selector_controls, "filter_scores", noted)
    screen.app.session_state[START_ON_ARRIVAL] = "select"
    [job] = screen.go("selectors").project.jobs()
    assert started == [1] and job.finished and gate.computed == job.total
