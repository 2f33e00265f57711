"""Published files, as they were saved, go to a ROC curve with their published counts."""

import pandas as pd
import pytest

from mcf.cohort.building import build_cohort
from mcf.cohort.question import Question, suggest_question
from mcf.execution.local import Local
from mcf.execution.runner import finish
from mcf.project.reading import read_source
from mcf.project.source import Source
from mcf.settings.selection import SelectorStudySettings
from mcf.studies.selectors import plan_selectors

AD = "_primary biochemical AD classification"
FILES = [
    ("human_cachexia.csv", Question("Muscle loss", "cachexic"), (47, 30), {"Patient ID": "identifier"}),
    ("ST001047.xlsx", Question("Class", "GC", "HE"), (43, 40), {"Idx": "row-number", "SampleID": "identifier"}),
    ("MTBLS92.xlsx", Question("Class", "1"), (111, 142), {"Timepoint": "outcome-copy"}),
    ("Alzheimer.xlsx", Question(AD, "biochemical AD"), (88, 109), {"_t-tau [ng/L]": "too-good"}),
    ("lung_samples_in_columns.csv", Question("Class", "Adenocarcinoma"), (43, 43), {}),
    ("ssi_proteomics.csv", Question("model1b"), (16, 75), {"model1b": "few-events"}),
    (
        "risk_factors_cervical_cancer.csv",
        Question("Biopsy"),
        (55, 803),
        {"Schiller": "too-good", None: "duplicate-rows"},
    ),
    ("Z-Alizadeh sani dataset.xlsx", Question("Cath", "Cad"), (216, 87), {}),
    ("support2.csv", Question("hospdead"), (2360, 6745), {"death": "too-good", "d.time": "follow-up-time"}),
    ("MI.data", Question("column_113"), (170, 1530), {"column_1": "row-number"}),
    ("TBI.sav", Question("d.mort", "1"), (503, 1656), {"d.gos": "outcome-copy", "d.unfav": "too-good"}),
    ("dataset_diabetes.zip", Question("readmitted", "<30"), (11_357, 90_409), {"patient_nbr": "repeated-patients"}),
]


@pytest.mark.parametrize(("name", "question", "counts", "expected"), FILES, ids=[own[0] for own in FILES])
def test_file_reaches_a_curve(public_data, name, question, counts, expected):
    folder = public_data / "as-saved"
    second = str(folder / "ssi_outcome.csv") if name.startswith("ssi") else None
    reading = read_source(Source.from_options({"table": folder / name, "join": second}))
    cohort = build_cohort(reading.table, question)
    assert (cohort.positives, cohort.negatives) == counts
    assert set(expected.items()) <= {(finding.column, finding.code) for finding in cohort.findings}
    sites = [finding.column for finding in cohort.findings if finding.code == "site-effect"]
    assert sites == ["_collection site"] * (name == "Alzheimer.xlsx")
    settings = SelectorStudySettings(("aw-lr",), ("logistic",), (10,), folds=2)
    assert finish(plan_selectors(cohort, settings), Local()).summary["auc"].max() > 0.55


@pytest.mark.parametrize(("name", "question"), [own[:2] for own in FILES[:-1]], ids=[own[0] for own in FILES[:-1]])
def test_a_suggestion_is_right_or_withheld(public_data, name, question):
    suggested = suggest_question(read_source(Source(str(public_data / "as-saved" / name))).table)
    if name in ("MI.data", "support2.csv", "ssi_proteomics.csv"):
        assert suggested is None
    else:
        assert suggested.outcome == question.outcome
        assert suggested.positive == (() if name == "ST001047.xlsx" else question.positive or ("1",))


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"cough": "01", "fever": "01"}, None),
        ({"death": "01", "icudeath": "01"}, None),
        ({"sex": "FM"}, None),
        ({"death": "01", "fever": "01"}, Question("death", "1")),
        ({"group": ["control", "adenoma", "cancer"]}, Question("group")),
        ({"group": ["control", "QC", "cancer"]}, Question("group", "cancer")),
    ],
)
def test_nothing_is_suggested_among_equals(columns, expected):
    table = pd.DataFrame({name: list(levels) * 10 for name, levels in columns.items()})
    assert suggest_question(table.assign(marker=table.index / 7)) == expected
