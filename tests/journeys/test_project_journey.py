from tests.samples import patients


def test_a_project_saved_on_one_server_opens_on_another(visitor, visit, other_server, tmp_path):
    patients().to_csv(tmp_path / "cohort.csv", index=False)
    visitor.upload(tmp_path / "cohort.csv")
    visitor.compare()
    left = visitor.text()
    visitor.page.get_by_role("button", name="Save project").click()
    visitor.download("Download the project").save_as(tmp_path / "whole.mcf")
    with visitor.redrawing():
        visitor.page.get_by_text("Include the patients' data").click()
    visitor.sees("Opening it asks for the original files")
    visitor.page.screenshot(path="/tmp/sf1.png")
    visitor.download("Download the project").save_as(tmp_path / "recipe.mcf")
    visitor.page.keyboard.press("Escape")

    later = visit(f"{other_server.url}/mcf")
    later.upload(tmp_path / "whole.mcf")
    later.sees("Opened whole.mcf")
    later.page.screenshot(path="/tmp/sf2.png")
    later.go("Selectors")
    assert later.text() == left

    later.press("Forget my data")
    later.go("Data")
    later.upload(tmp_path / "recipe.mcf")
    later.sees("To open it, add 'cohort.csv'")
    later.page.screenshot(path="/tmp/sf3.png")
    later.upload(tmp_path / "cohort.csv")
    later.sees("Opened recipe.mcf")
    later.go("Selectors")
    assert later.text() == left
