import io
from zipfile import ZipFile

from tests.samples import patients
from tests.ui.screen import Screen


def test_one_button_makes_a_submission_without_patient_rows(gate, for_print):
    screen = Screen(gate).open(patients(noise=1)).draw().go("selectors").press("Compare the selectors")
    submission, tables = (ZipFile(io.BytesIO(screen.download(f"select-{n}.zip"))) for n in ("submission", "results"))
    assert set(tables.namelist()) - set(submission.namelist()) == {"predictions.csv"}
    assert "report.docx" in submission.namelist()
    assert any(name.endswith("selector-roc.pdf") for name in submission.namelist())
