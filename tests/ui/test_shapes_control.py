from tests.samples import patients
from tests.ui.screen import Screen


def test_logs_and_curves_can_be_turned_on_for_the_selectors(gate):
    gate.shut = True
    screen = Screen(gate).open(patients()).go("selectors")
    assert screen.find("Logs and curves").value == "In the panel only"
    assert screen.set("Logs and curves", "In every study").project.preparation.shapes is True
    assert screen.set("Logs and curves", "In the panel only").project.preparation.shapes is None
