from tests.samples import patients
from tests.ui.screen import Gate, Screen


def test_the_preview_names_a_limit_that_has_no_number():
    table = patients().assign(titre=["neg", "1:40", "1:80", ">ULOQ"] * 30)
    screen = Screen(Gate()).open(table).draw()
    assert screen.app.main.dataframe[0].value["titre"].tolist()[:4] == ["<LOD", "40", "80", ">ULOQ"]
