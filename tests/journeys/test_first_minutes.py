import io
import json
import re
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from PIL import Image
from playwright.sync_api import expect

import mcf
from tests.samples import patients
from tests.servers import free_port, started

FIVE = ["MCF-RFE", "SVM-RFE", "AW-SVM", "AW-LR", "AW-DT"]


def compare(visitor):
    visitor.compare()
    assert [name.split()[0] for name in visitor.curves("selector-roc")] == [*FIVE, "All"]


def verdict(visitor):
    visitor.settle()
    return visitor.page.locator(".mcf-verdict").first.inner_text()


def cell(visitor, row, column):
    """In the table of columns, which is drawn on a canvas and repeated as text for screen readers."""
    return visitor.page.locator("[class*=st-key-columns-]").get_by_test_id(f"glide-cell-{column}-{row}")


def set_role(visitor, row, role):
    grid = visitor.page.locator("[class*=st-key-columns-] .dvn-scroller")
    grid.dblclick(position={"x": 205, "y": 52 + 35 * row}, delay=60)
    with visitor.redrawing():
        visitor.page.get_by_role("option", name=role).click()


@pytest.fixture
def file(tmp_path):
    patients().to_csv(tmp_path / "cohort.csv", index=False)
    return tmp_path / "cohort.csv"


def test_an_example_gives_five_curves_and_a_feature_list_in_three_clicks(visitor):
    visitor.press("Breast cancer")
    compare(visitor)
    features = pd.read_csv(visitor.download("Download the feature list").path())
    assert features.groupby("method").size().tolist() == [30] * 5
    with zipfile.ZipFile(visitor.download("All tables").path()) as archive:
        assert json.loads(archive.read("run.json"))["input"]["source"]["table"] == "example:breast-cancer"


def test_every_screen_opens_from_a_link_with_no_table(visitor, server):
    for screen in ("Selectors", "Imbalance", "Features", "Panel", "Learn"):
        visitor.open(f"{server.url}/{screen.lower()}")
        expect(visitor.page.get_by_role("heading", level=1)).to_have_text(screen)
        assert visitor.page.get_by_test_id("stException").count() == 0


def test_streamlit_run_serves_the_same_app_on_loopback(visit, tmp_path):
    port, app = free_port(), Path(__file__).parents[2] / "app.py"
    command = [sys.executable, "-m", "streamlit", "run", app, "--server.port", port]
    with started(command, port, tmp_path / "log", cwd=tmp_path) as running:
        visit(f"{running.url}/features").sees("Open a table first")
        assert {own.laddr.ip for own in running.family()[0].net_connections()} == {"127.0.0.1"}


def test_an_upload_gives_python_s_numbers_and_nothing_loses_them(visitor, file, tmp_path):
    visitor.upload(file)
    visitor.sees("Predicting 'case' (40 patients")
    compare(visitor)
    with zipfile.ZipFile(visitor.download("All tables").path()) as archive:
        shown = pd.read_csv(io.BytesIO(archive.read("summary.csv")))
    expected = mcf.compare_selectors(mcf.read_table(file), "status", "case").summary
    assert_frame_equal(shown, expected, check_exact=True, check_dtype=False)
    visitor.slide("Number of features", "ArrowLeft")
    before = verdict(visitor)
    visitor.go("Features")
    visitor.sees("MCF-RFE puts 'marker' first")
    visitor.go("Data")
    (tmp_path / "empty.csv").touch()
    visitor.unfold("Open another table")
    visitor.upload(tmp_path / "empty.csv")
    expect(visitor.page.locator(".mcf-error")).to_contain_text("empty.csv was not opened")
    visitor.go("Selectors")
    visitor.reload()
    visitor.sees("Held-out performance with 5 features")
    assert verdict(visitor) == before
    assert re.fullmatch(r"http://[\d.:]+/selectors", visitor.page.url)


def test_a_new_cutoff_reruns_by_itself_and_the_old_one_stays_in_the_history(visitor, file):
    visitor.upload(file)
    compare(visitor)
    first = visitor.curves("selector-roc")
    visitor.slide("Features kept", "Home")
    visitor.sees("Keeps 1 of 15")
    visitor.sees("Cutoff 500, step 1")
    visitor.sees("2 settings were tried")
    visitor.press("Overlay")
    expect(visitor.page.locator(".st-key-chart-selector-roc .scatterlayer .trace")).to_have_count(14)
    assert visitor.curves("selector-roc")[-1] == "Earlier settings"
    visitor.press("Return to it")
    visitor.sees("Keeps 15 of 15")
    assert visitor.curves("selector-roc") == first


def test_a_long_run_shows_curves_as_it_goes_survives_a_reload_and_stops(visitor):
    visitor.press("Medical records")
    visitor.go("Selectors")
    visitor.unfold("Preset, folds")
    visitor.enter("Repeats", 20)
    visitor.press("Compare the selectors")
    visitor.curves("selector-roc")
    drawing, first = (
        visitor.page.locator(".st-key-chart-selector-roc .main-svg").first.element_handle(),
        verdict(visitor),
    )
    assert re.match(r"After \d+ of 200 folds", first)
    expect(visitor.page.locator(".mcf-verdict")).not_to_have_text(first)
    visitor.settle()
    assert drawing.is_visible(), "the chart was replaced, and so went blank, where it should have been updated"
    visitor.reload()
    visitor.sees(re.compile(r"About .* left"))
    visitor.press("Stop")
    visitor.sees("Stopped after")
    visitor.sees("Resume (")
    assert len(visitor.curves("selector-roc")) == 6


def test_a_finding_is_fixed_in_one_click(visitor, tmp_path):
    table = patients().assign(Idx=range(120), tau=lambda own: own["noise 1"] + 9 * (own["status"] == "case"))
    table.to_csv(tmp_path / "leaky.csv", index=False)
    visitor.upload(tmp_path / "leaky.csv")
    expect(cell(visitor, 2, 5)).to_contain_text("Numbers the rows")
    visitor.sees("from 16 features")
    visitor.press("Known at prediction time")
    assert "May give the outcome away" not in visitor.text()
    visitor.press("Undo")
    visitor.sees("May give the outcome away: 'tau'")
    visitor.press("Leave it out")
    visitor.sees("from 15 features")
    assert "'tau' alone" not in visitor.text()


def test_roles_change_in_the_table_and_for_all_matches(visitor, file):
    visitor.upload(file)
    expect(visitor.page.get_by_role("button", name="Compare the five selectors")).to_be_in_viewport(ratio=1)
    search = visitor.page.get_by_placeholder("Search the names")
    search.fill("noise")
    with visitor.redrawing():
        search.press("Enter")
    set_role(visitor, 1, "left out")
    visitor.sees("from 14 features")
    visitor.press("Use only these")
    visitor.sees("from 8 features")
    expect(cell(visitor, 1, 1)).to_have_text("feature")


def test_several_classes_can_be_on_each_side(visitor, tmp_path):
    patients().assign(status=["a", "b", "c", "d"] * 30).to_csv(tmp_path / "four.csv", index=False)
    visitor.upload(tmp_path / "four.csv")
    visitor.choose("Positive class", "a (30")
    visitor.choose("Positive class", "b (30")
    assert verdict(visitor).count("(60 patients") == 2


def test_visits_are_counted_apart_from_patients_and_open_as_a_log(visitor, tmp_path):
    days = [patients().assign(patient_id=range(120), seen=f"2024-01-0{day}") for day in (1, 2)]
    pd.concat(days).to_csv(tmp_path / "visits.csv", index=False)
    visitor.upload(tmp_path / "visits.csv")
    visitor.sees("120 patients in 240 rows · 80 positive rows")
    visitor.press("Build it as a log")
    visitor.sees("Build the patient table")


def test_a_misread_is_overridden_and_a_second_file_is_joined(visitor, tmp_path):
    table = patients().assign(id=[f"p{n}" for n in range(120)])
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        table.drop(columns="status").to_excel(book, sheet_name="all", index=False)
        table.drop(columns="status").head(60).to_excel(book, sheet_name="pilot", index=False)
    table[["id", "status"]].tail(100).to_csv(tmp_path / "outcomes.csv", index=False)
    visitor.upload(tmp_path / "book.xlsx")
    visitor.unfold("Misread?")
    visitor.choose("Sheet, or file in the zip", "pilot")
    visitor.press("Read again")
    visitor.unfold("Join another file")
    visitor.upload(tmp_path / "outcomes.csv", "The file to join")
    visitor.sees(f"Predicting 'case' ({(table['status'][20:60] == 'case').sum()} patients")


def test_escape_straight_after_picking_the_first_outcome_keeps_it(visitor, tmp_path):
    patients().drop(columns="status").filter(like="noise").to_csv(tmp_path / "t.csv", index=False)
    visitor.upload(tmp_path / "t.csv")
    visitor.sees("Choose the column that says")
    (box := visitor.page.get_by_role("combobox", name="Outcome")).click()
    visitor.page.get_by_role("option", name="noise 1", exact=True).click()
    visitor.page.keyboard.press("Escape")
    visitor.settle()
    expect(box).to_have_value("noise 1")
    assert visitor.page.get_by_test_id("stException").count() == 0


def test_a_file_s_text_stays_text(visitor, server, tmp_path):
    name, level = "![a](/x.png) <a href='/y'>b</a> :red[c]", "**<img src=/z.png>**"
    table = patients().rename(columns={"marker": name, "status": "<b>status</b>"}).replace("case", level)
    table.assign(**{"[id](/w)": range(120)}).to_csv(tmp_path / "<i>.csv", index=False)
    visitor.upload(tmp_path / "<i>.csv")
    visitor.sees(f"Predicting '{level}'")
    expect(cell(visitor, 1, 0)).to_have_text("[id](/w)")
    compare(visitor)
    visitor.go("Features")
    expect(visitor.page.locator(".st-key-chart-top-features .ytick").first).to_have_text(name)
    visitor.choose("Feature, best first", "guard")
    expect(visitor.page.locator(".mcf-table")).to_contain_text(name)
    assert visitor.page.locator("a[href$='/y'], a[*|href$='/y'], a[href$='/w']").count() == 0
    assert not [url for url in visitor.requests if url.endswith(("/x.png", "/z.png"))]


def test_a_published_file_goes_to_a_feature_list(visitor, public_data):
    visitor.upload(public_data / "as-saved" / "human_cachexia.csv")
    visitor.sees("77 patients · 47 events")
    compare(visitor)
    assert pd.read_csv(visitor.download("Download the feature list").path())["feature"].nunique() == 63


def test_a_figure_downloads_for_print(visitor):
    def saved(kind):
        with visitor.page.expect_download() as started:
            visitor.page.locator(f".st-key-download-class-balance-{kind} button").first.click()
        return started.value.path()

    visitor.press("Breast cancer")
    visitor.unfold("Table and downloads")
    assert saved("pdf").read_bytes().startswith(b"%PDF")
    visitor.pick("85 mm, one column")
    assert Image.open(saved("png")).width == 1004


def test_a_simulated_log_becomes_a_table_and_a_comparison(visitor):
    visitor.unfold("time-stamped records")
    visitor.press("Try a simulated log")
    visitor.press("Build the patient table")
    visitor.sees("after the cut-off")
    visitor.sees("positive class: nephritis = yes")
    compare(visitor)
