from tests.samples import patients
from tests.ui.screen import Screen


def test_picked_variables_reach_the_report_and_p_values_count_as_a_ranking(gate):
    screen = Screen(gate)
    screen.open(patients()).draw().set("Variables, here", ["ward"])
    project = screen.project
    assert "\u2003north" in screen.text and not project.audit.saw_ranking(project.cohort)
    screen.set("p-values", True)
    assert project.audit.saw_ranking(project.cohort)
    project.controls["select"] = {"folds": 2, "sizes": [2]}
    screen.go("selectors").press("Compare the selectors")
    report = screen.download("select-report.html").decode()
    assert "\u2003north" in report and "--describe ward" in report and "Each voter" in report
    assert "outlasted all others" in screen.go("features").unfold("How the features were chosen").text
    assert "outlasted all others" not in screen.set("Ranked by", "aw-lr").unfold("How the features were chosen").text
