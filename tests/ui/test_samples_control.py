from tests.cohort.test_samples import urine, with_rows
from tests.ui.screen import Screen


def test_the_controls_show_only_where_the_table_calls_for_them(gate):
    screen = Screen(gate)

    def unfolded():
        screen.app.session_state["samples"] = True
        return screen

    screen.open(urine()).project.revise(outcome="ill", positive=("1",))
    assert unfolded().draw().find("Normalise each sample") is None
    screen.open(with_rows("Sample type", ["QC"] * 6, "Sample")).project.revise(outcome="ill", positive=("1",))
    assert "1 had a relative SD above 20%" in unfolded().draw().text
    unfolded().set("Highest relative SD", 0.0)
    unfolded().set("Normalise each sample", "column")
    assert "m1" in screen.project.cohort.columns and "divided by the sample's 'creatinine'" in screen.text
    unfolded().set("Normalise each sample", "total")
    assert screen.project.cohort.samples.normalisation.method == "total"
