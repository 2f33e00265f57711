from tests.samples import patients


def test_a_project_saved_on_one_server_opens_on_another(visitor, visit, other_server, tmp_path):
    patients().to_csv(tmp_path / "cohort.csv", index=False)
    visitor.upload(tmp_path / "cohort.csv")
    visitor.compare()
    left = visitor.text()
    visitor.page.get_by_role("button", name="Save project").click()
    visitor.download("Download the project").save_as(tmp_path / "whole.mcf")
    visitor.page.keyboard.press("Escape")

    later = visit(f"{other_server.url}/mcf")
    later.upload(tmp_path / "whole.mcf")
    later.sees("Opened whole.mcf")
    later.go("Selectors")
    assert later.text() == left
