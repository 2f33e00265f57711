import numpy as np
import pandas as pd
import pytest

from mcf.tables import EventLog, EventSettings, as_labels, build_patient_table, join, read_path, suggest_log_columns


@pytest.mark.parametrize(
    ("file", "outcome", "positive", "positives", "others"),
    [
        ("human_cachexia.csv", "Muscle loss", "cachexic", 47, 30),
        ("ST001047.xlsx", "Class", "GC", 43, 97),
        ("MTBLS92.xlsx", "Class", "1", 111, 142),
        ("Alzheimer.xlsx", "_primary biochemical AD classification", "biochemical AD", 88, 109),
        ("lung_samples_in_columns.csv", "Class", "Adenocarcinoma", 43, 43),
        ("risk_factors_cervical_cancer.csv", "Biopsy", "1", 55, 803),
        ("Z-Alizadeh sani dataset.xlsx", "Cath", "Cad", 216, 87),
        ("support2.csv", "hospdead", "1", 2360, 6745),
        ("MI.data", "column_113", "1", 170, 1530),
        ("TBI.sav", "d.mort", "1", 503, 1656),
        ("dataset_diabetes.zip", "readmitted", "<30", 11357, 90409),
    ],
)
def test_published_tables_give_their_published_counts(public_data, file, outcome, positive, positives, others):
    labels = as_labels(read_path(public_data / "as-saved" / file).table[outcome]).dropna()
    assert ((labels == positive).sum(), (labels != positive).sum()) == (positives, others)


def test_a_clean_file_reads_as_in_pandas(public_data):
    path = public_data / "as-saved" / "support2.csv"
    expected = pd.read_csv(path).rename(columns={"Unnamed: 0": "column_1"})
    pd.testing.assert_frame_equal(read_path(path).table, expected, rtol=1e-14, atol=0)


def test_outcomes_in_a_second_file(public_data):
    joined = join(*(read_path(public_data / "as-saved" / f"ssi_{part}.csv") for part in ("proteomics", "outcome")))
    assert joined.table.model1b.value_counts().to_dict() == {0: 75, 1: 16}


def test_the_eicu_logs_give_the_reference_table(public_data):
    folder, logs = public_data / "events" / "eicu", []
    for name in ("diagnosis", "treatment", "medication", "pastHistory"):
        table = read_path(folder / f"{name}.csv.gz").table
        columns = suggest_log_columns(table)
        logs.append(EventLog(table, columns.patient, columns.time, columns.code, name=name))
    settings = EventSettings(
        "patientunitstayid", "hospitaldischargestatus", after_entry=1440, end="unitdischargeoffset"
    )
    table = build_patient_table(logs, read_path(folder / "patient.csv.gz").table, settings).table
    reference = pd.read_csv(public_data / "benchmark" / "eicu_24h.csv.gz")
    assert table.hospitaldischargestatus.value_counts().to_dict() == {"Alive": 1465, "Expired": 141}
    np.testing.assert_array_equal(table.drop(columns="uniquepid").iloc[:, 2:].sparse.to_dense(), reference.iloc[:, 2:])


def test_blood_draws_give_375_patients(public_data):
    visits = EventLog(read_path(public_data / "events" / "tongji_375.xlsx").table, "PATIENT_ID", "RE_DATE")
    settings = EventSettings("PATIENT_ID", "出院方式", entry="入院时间", after_entry=2, summary="last")
    table = build_patient_table([visits], None, settings).table
    assert (len(table), table["出院方式"].sum()) == (375, 174)
