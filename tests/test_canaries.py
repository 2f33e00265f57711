"""Cells hold distinctive words and numbers. They reach the screen, and no file that travels."""

import json
import re
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from mcf.cli import main
from mcf.cohort.building import build_cohort
from mcf.cohort.question import Question
from mcf.findings import Finding, private
from mcf.models.panel.file import load_model
from mcf.settings.reading import EventSettings
from mcf.tables.column import Column
from mcf.tables.events.log import EventLog
from mcf.tables.events.table import build_patient_table
from mcf.tables.joins import join
from mcf.tables.known import for_a_model, read_cells
from mcf.tables.reader import read_bytes

CANARY = re.compile(r"zqx|(?<![\w.])(73[.,]?19\d*|7,319|36\.595|1931|-9999)(?!\w)", re.IGNORECASE)
ROWS, PHRASE = 80, "ask Zqx's son"
# Each column's odd cells, which stand among plain measurements.
ODD = {
    "typo": ["Zqx' refused"],
    "phrase": [PHRASE] * 4,
    "limit": ["<73.19"],
    "flag": ["73.19 H"],
    "word": ["negative"],
    "comma": ["73,19"],
    "thousand": ["7,319"],
    "coded": ["-9999"] * 4,
    "mixed": [f"zqx {chr(97 + n % 26) * (2 + n // 26)}" for n in range(50)],
}
CITING = {"ambiguous-date", "ambiguous-number", "annotations", "detection-limits", "gap-codes", "join", "merged-labels"}
CITING |= {"mixed-column", "mixed-decimals", "note-rows", "outcome-left-out", "percentages", "typos"}
PLAIN = {"constant", "date", "free-text", "identifier", "join-clash", "join-copies", "join-loose", "row-number"}
PLAIN |= {"two-numbers", "two-units", "units", "unreadable"}


def untidy(seed):
    rng = np.random.default_rng(seed)
    ill = np.arange(ROWS) % 2

    def numbers(unit=""):
        return [f"{value:.2f}{unit}" for value in 20 + rng.normal(size=ROWS) + ill]

    columns = {name: [*odd, *numbers()[len(odd) :]] for name, odd in ODD.items()} | {
        "id": [f"Zqx{n:03}" for n in range(ROWS)],
        "share": [f"73.19{n}%" for n in rng.integers(10, 99, ROWS)],
        "dose": ["73.19 mg/dL", *numbers(" mg/dL")[1:]],
        "units": [*numbers(" mg/dL")[:40], *numbers(" mmol/L")[40:]],
        "pressure": ["zqx", *(f"{high}/{low}" for high, low in rng.integers((110, 60), (160, 95), (ROWS - 1, 2)))],
        "born": ["03/04/1931", "zqx", *(f"0{1 + n % 9}/0{1 + n % 7}/1931" for n in range(ROWS - 2))],
        "ward": ["ZQX WARD", *["Zqx ward"] * (ROWS - 1)],
        "note": [f"Zqx was seen on ward {n} and sent home" for n in range(ROWS)],
        "status": [*np.where(ill, "case", "control")[:-1], "unknown (zqx)"],
    }
    return pd.DataFrame(columns).sample(frac=1, random_state=seed)[["id", *(name for name in columns if name != "id")]]


def as_file(table):
    return (table.to_csv(index=False) + "* Zqx moved away before the second visit\n").encode()


def outcomes():
    ids = [*(f"ZQX{n:03}" for n in range(3, ROWS + 2)), "ZQX003"]
    return pd.DataFrame({"id": ids, "extra": [*range(len(ids) - 1), 0], "ward": "zqx"}).to_csv(index=False).encode()


def words_drawn(svg):
    """Matplotlib puts a text that it draws as outlines in a comment."""
    return " ".join(re.findall(r"<!--.*?-->|(?<=>)[^<]+", svg.read_text("utf-8"), flags=re.S))


def codes_that_cite(findings):
    """Checks every public sentence, and gives the codes whose full one has a canary."""
    for finding in findings:
        assert not CANARY.search(finding.public), finding
        assert finding.public.endswith(".") and not re.search(r"  | [,.:]\s|[:,]\.|\(\)", finding.public), finding
    return {finding.code for finding in findings if CANARY.search(finding.message)}


@pytest.mark.parametrize("seed", range(2))
def test_a_joined_table_and_its_cohort(seed):
    reading = join(read_bytes(as_file(untidy(seed)), "a.csv"), read_bytes(outcomes(), "b.csv"), "id")
    findings = (*reading.findings, *build_cohort(reading.table, Question("status", "case")).findings)
    assert codes_that_cite(findings) == CITING
    assert {finding.code for finding in findings} >= CITING | PLAIN


def test_a_log():
    rows = [(f"Zqx{n}", day, "urea", 5 + n / 7 + day, "mmol/L") for n in range(20) for day in (1, 2)]
    rows += [("Zqx1", 3, "urea", -9999, "mmol/L"), ("Zqx2", 3, "urea", 73.19, "zqx/L"), ("Zqx77", 1, "urea", 1, "")]
    log = EventLog(pd.DataFrame(rows, columns=["id", "t", "test", "value", "unit"]), "id", "t", "test", "value")
    patients = pd.DataFrame({"id": [f"Zqx{n}" for n in range(22)], "died": [*[0, 1] * 10, 1, None], "cut": 3})
    findings = build_patient_table([log], patients, EventSettings("id", "died", cutoff="cut", summary="last")).findings
    assert codes_that_cite(findings) == {"test-gaps", "units-apart"}


def test_a_run_its_model_and_new_patients(tmp_path, monkeypatch, for_print):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_bytes(as_file(untidy(0).assign(sex=["f", "f", "m", "m"] * (ROWS // 4))))
    (tmp_path / "b.csv").write_bytes(outcomes())
    forced = [word for name in ("phrase", "typo", "flag", "sex") for word in ("--force", name)]
    question = ["a.csv", "--join", "b.csv", "--outcome", "status", "--positive", "case", *forced]
    assert main(["fit", *question, "--n-features", "5", "--folds", "2", "--out", "model.json", "--report", "out"]) == 0
    report = re.sub(
        r"<(script|svg)\b.*?</\1>|base64,[^\"']*", "", (tmp_path / "out/report.html").read_text("utf-8"), flags=re.S
    )
    assert "in a laboratory" in report
    word = " ".join(ElementTree.fromstring(ZipFile("out/report.docx").read("word/document.xml")).itertext())
    drawn = " ".join(words_drawn(path) for path in (tmp_path / "out/figures").glob("*.svg"))
    assert "in a laboratory" in word and "phrase" in drawn
    for text in (
        report,
        word,
        drawn,
        *((tmp_path / name).read_text("utf-8") for name in ("out/run.json", "model.json")),
    ):
        assert not [text[max(0, hit.start() - 80) : hit.end() + 30] for hit in CANARY.finditer(text)]
    assert any(column["gaps"] for column in json.loads((tmp_path / "model.json").read_text("utf-8"))["columns"])

    model = load_model("model.json")
    new = pd.DataFrame({column.name: ["20"] * 20 for column in model.columns}).assign(sex="f", flag="7319")
    new.loc[:2, ["phrase", "typo", "sex"]] = [[PHRASE, "zqx", "Zqx"], ["20", "<LOD", "m"], ["20", "", "m"]]
    findings = model.read(new).findings
    assert codes_that_cite(findings) == {"not-a-number", "unseen-category", "other-scale"}
    assert [finding.code for finding in findings if finding.column == "phrase"] == ["blank-values"]


def test_a_model_keeps_codes_and_the_spellings_of_its_levels_alone():
    column = Column("x", "category", gaps=("9", PHRASE), spellings=(("1", "a"), ("2", "Dr Zqx")), levels=("a", "b"))
    kept = for_a_model(column)
    assert not CANARY.search(repr(kept))
    cells = read_cells(pd.Series(["1", "9", PHRASE.upper(), "other"]), kept, Column("x"))
    assert (cells.values[0], cells.blank.tolist()) == (0, [False, True, True, False])


def test_cell_values_cannot_be_formatted_into_plain_wording():
    said = "'x' holds percentages" + private(": '5%' was read as 5") + "."
    assert {Finding.of("percentages", "x", said).public} == {"'x' holds percentages."}
    with pytest.raises(TypeError):
        f"{said}"
