from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from mcf.ui.middleware import COOKIE
from mcf.ui.server import server
from tests.samples import patients

ROOT = Path(__file__).parents[2]
TABLE = patients().assign(id=[f"p{number}" for number in range(120)])
LOG = b"patient,day,code,died\na,1,401.1,1\na,2,401.10,1\na,9,12.5,1\nb,1,401.1,0\nb,8,12.5,0\n"


def csv(*columns):
    return TABLE[list(columns)].to_csv(index=False).encode()


class Screen:
    def __init__(self):
        self.app = AppTest.from_file(ROOT / "app.py", default_timeout=60).run()
        self.workspace = server().workspace(self.app.session_state[COOKIE])

    @property
    def project(self):
        return self.workspace.project

    def run(self):
        origin = self.project.dataset and self.project.dataset.origin
        for fold in ("join", "events", f"another table {origin}"):
            self.app.session_state[fold] = True
        assert [error.stack_trace for error in self.app.run().exception] == []

    def find(self, kind, label):
        self.run()
        return next(element for element in getattr(self.app, kind) if element.label.startswith(label))

    def upload(self, label, name, content):
        self.find("file_uploader", label).set_value((name, content, "text/csv"))
        self.run()

    def set(self, kind, label, value):
        self.find(kind, label).set_value(value)
        self.run()

    def press(self, label=None, key=None):
        self.run()
        (self.app.button(key=key) if key else self.find("button", label)).click()
        self.run()

    def build(self, after_entry):
        self.set("number_input", "Or a fixed time", after_entry)
        self.set("selectbox", "Outcome to predict", "died")
        self.press("Build the patient table")
        return self.project.dataset.column_names


@pytest.fixture
def screen():
    return Screen()


def test_no_waiting_file_reaches_the_next_table(screen):
    screen.upload("Your table", "a.csv", csv("id", "marker"))
    screen.upload("The file to join", "outcomes.csv", csv("id", "status"))
    screen.upload("The file to join", "strangers.csv", b"id,x\nq1,u\nq2,v\n")
    screen.upload("Add a log", "log.csv", LOG)
    screen.upload("Patients, with", "people.csv", csv("id", "status"))
    assert not screen.find("button", "Join with these").disabled
    screen.upload("Your table", "b.csv", csv("id", "noise 1"))
    assert screen.find("button", "Join with these").disabled
    assert screen.project.dataset.column_names == ["id", "noise 1"]
    assert "Remove" not in [button.label for button in screen.app.button]


def test_joins_add_up_come_off_singly_and_keep_the_columns_left_out(screen):
    screen.upload("Your table", "a.csv", csv("id", "marker", "noise 1"))
    screen.project.revise(drop=("marker",))
    screen.upload("The file to join", "a.csv", csv("id", "noise 2"))
    screen.upload("The file to join", "a.csv", csv("id", "status"))
    assert screen.project.dataset.column_names == ["id", "marker", "noise 1", "noise 2", "status"]
    screen.project.revise(drop=(*screen.project.question.drop, "noise 2"))
    screen.press(key="remove join a (2).csv")
    assert list(screen.project.dataset.files) == ["a.csv", "a (3).csv"]
    assert (screen.project.question.outcome, screen.project.question.drop) == ("status", ("marker",))


def test_logs_of_one_name_are_both_kept_and_each_build_is_another_table(screen):
    screen.upload("Add a log", "log.csv", LOG)
    screen.upload("Add a log", "log.csv", LOG.replace(b"401.10", b"7"))
    assert {"log:401.10", "log (2):7"} < set(screen.build(5))
    first = screen.project
    screen.press(key="remove log log.csv")
    assert sorted(screen.build(10)) == ["12.5", "401.1", "7", "died", "patient"]
    assert screen.project is not first


def test_the_open_table_becomes_a_log(screen):
    visits = "".join(f"p{n},2024-01-0{day},{n + day / 4},{n % 2}\n" for n in range(20) for day in (1, 2, 9))
    screen.upload("Your table", "visits.csv", f"patient_id,seen,crp,died\n{visits}".encode())
    screen.press("Build it as a log")
    assert screen.build(5) == ["patient_id", "died", "crp"]
    assert sorted(screen.project.dataset.reading.table["crp"]) == [n + 0.5 for n in range(20)]


def test_a_refused_file_waits_with_its_controls_beside_the_open_work(screen):
    screen.upload("Your table", "a.csv", csv("id", "marker", "status"))
    before = screen.project
    rows = "".join(f"{n or -99},{['No', 'Yes', 'no sample'][n % 3]},{n % 2},{n / 7}\n" for n in range(30))
    screen.upload("Your table", "b.csv", f"dose,smokes,ill,crp\n{rows}31,Ye".encode())
    assert (screen.project, before.dataset.source.table) == (before, "a.csv")
    screen.find("number_input", "Last row").set_value(31)
    screen.app.multiselect[[box.label for box in screen.app.multiselect].index("More spellings of a gap")].set_value(
        ["no sample", "not asked"]
    )
    next(box for box in screen.app.checkbox if box.label.startswith("Read evident")).uncheck()
    next(button for button in screen.app.button if button.label == "Read again").click()
    screen.run()
    table = screen.project.dataset.reading.table
    assert (len(table), table["smokes"].count(), table["dose"].min()) == (30, 20, -99)
    assert screen.project.drafts.refused is None


def test_clearing_the_outcome_box_changes_nothing(screen):
    screen.upload("Your table", "a.csv", csv("id", "marker", "status"))
    screen.set("selectbox", "Outcome", None)
    assert screen.project.question.outcome == "status"


def test_a_long_table_with_a_time_is_offered_as_a_log(screen):
    rows = [(n, day, test) for n in range(20) for day in (1, 2, 9) for test in ("crp", "alt")]
    text = "".join(f"p{n},{day},{test},{n + day / 4 + (test == 'alt')},{n % 2}\n" for n, day, test in rows)
    screen.upload("Your table", "labs.csv", f"patient_id,day,test,value,died\n{text}".encode())
    screen.press("Build it as a log")
    assert {"crp", "alt"} < set(screen.build(5))


@pytest.mark.parametrize(("value", "summary"), [("4.{}", "last"), ("seen", "presence")])
def test_a_log_of_numbers_starts_at_its_last_values(screen, value, summary):
    rows = "".join(f"p{n % 3},{n},k,{value.format(n)},{n % 3 % 2}\n" for n in range(9))
    screen.upload("Add a log", "labs.csv", f"patient_id,day,test,result,died\n{rows}".encode())
    assert screen.find("selectbox", "For each code").value == summary
