"""Formats that describe themselves: the public files in place, and small cousins of them."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from mcf.cohort.question import Question
from mcf.errors import InputError
from mcf.project.dataset import Dataset
from mcf.project.source import Events, Join, Log, Source
from mcf.tables import EventSettings, ReadOptions, read_bytes, read_path
from mcf.tables.column import columns_of
from mcf.tables.known import find_columns

GEO = """!Series_title|"A, b"
!Sample_geo_accession|"GSM1"|"GSM2"|"GSM3"
!Sample_status|"Public"|"Public"|"Public"
!Sample_characteristics_ch1|"age: 50"|"state: ill"|"age: 70"
!Sample_characteristics_ch1|"state: well"|""|"state: ill: badly"
!series_matrix_table_begin
"ID_REF"|"GSM1"|"GSM2"|"GSM3"
"7892501"|1.5|null|0
"1007_s_at"|2.5|3.5|4.5
!series_matrix_table_end
"""
ADAT = """!Checksum|abc
^HEADER
!Version|1.0
^COL_DATA
!Name|SeqId|Target
^ROW_DATA
!Name|SampleId|SampleType|NormScale_40
^TABLE_BEGIN
|||SeqId|2182-54_1|2190-55_1
|||Target|C4b|FXI
SampleId|SampleType|NormScale_40|||
a|Sample|1.1||10.5|20.5
b|Buffer|0.9||1.5|2.5
"""
PROTEINS = """Protein IDs|Gene names|Intensity|Intensity a|Intensity b|iBAQ peptides|\
iBAQ a|iBAQ b|LFQ intensity a|LFQ intensity b|Contaminant
P1;P9|ALB;X|30|10|20|4|1|2|100|0|
P2||70|30|40|4|3|4|300|400|
CON__P3|K|11|5|6|4|5|6|500|600|+
"""
RECORDS = b"""record_id,redcap_repeat_instrument,redcap_repeat_instance,site,died,drug___1,drug____2,day,sbp,\
entry_complete
1,,,1,1,1,0,,,2
1,visit,1,,,,,1,120,
1,visit,2,,,,,5,130,
2,,,99,0,0,1,,,2
2,visit,1,,,,,2,140,
3,,,2,0,0,0,,,0
"""
FIELDS = b"""field_name,form_name,field_type,field_label,select_choices_or_calculations
record_id,entry,text,Record,
site,entry,radio,<b>Site</b> of care,"1, Ward, east | 2, Clinic | 99, Other"
died,entry,yesno,Died,
drug,entry,checkbox,Drugs,"1, Aspirin | -2, Statin"
day,visit,text,Day,
sbp,visit,text,Systolic pressure,
"""


def read(text, known=(), **options):
    return read_bytes(text.replace("|", "\t").encode(), "file", ReadOptions(**options), known)


@pytest.mark.parametrize(
    ("file", "key", "shape", "column", "starts"),
    [
        ("geo_series_matrix.txt", "geo", (5, 14 + 37), "age", [32, 24, 65, 25, 32]),
        ("cbioportal_clinical.txt", "cbioportal", (2509, 21), "INTCLUST", ["4ER+", "4ER+"]),
        ("somascan.adat.gz", "somascan", (10, 7 + 5284), "seq.10000.28", [476.5]),
        ("proteinGroups.txt.gz", "maxquant", (10, 1 + 773), "sample", ["AC381", "AC384"]),
        ("redcap_repeating.csv", "redcap", (20, 6), "county_id", [51]),
    ],
)
def test_a_public_export_gives_its_patients_and_replays(public_data, file, key, shape, column, starts):
    reading = read_path(public_data / "exports" / file)
    assert (reading.options.read_as, reading.table.shape) == (key, shape)
    assert reading.table[column].tolist()[: len(starts)] == starts
    pd.testing.assert_frame_equal(read_path(public_data / "exports" / file, reading.options).table, reading.table)


def test_the_record_names_the_format(public_data):
    content = (public_data / "exports" / "cbioportal_clinical.txt").read_bytes()
    dataset = Dataset.read(Source("file"), {"file": content})
    assert dataset.classes("OS_STATUS").to_dict() == {"1:DECEASED": 1144, "0:LIVING": 837}
    assert dataset.ask(Question("OS_STATUS", ("1:DECEASED",))).input.source.options.read_as == "cbioportal"


def test_geo_characteristics_go_by_their_keys():
    table = read(GEO).table
    assert list(table) == ["geo_accession", "age", "state", "7892501", "1007_s_at"]
    assert table["state"].tolist() == ["well", "ill", "ill: badly"]
    np.testing.assert_array_equal(table[["age", "7892501"]].T, [[50, np.nan, 70], [1.5, np.nan, 0]])
    assert "status" in read(GEO, read_as="geo-all").table


def test_an_older_adat_keeps_its_sample_types():
    table = read(ADAT).table
    assert table.to_dict("list") == {
        "SampleId": ["a", "b"],
        "SampleType": ["Sample", "Buffer"],
        "seq.2182.54": [10.5, 1.5],
        "seq.2190.55": [20.5, 2.5],
    }
    assert columns_of(table)["seq.2190.55"].label == "FXI (seq.2190.55)"
    assert "NormScale_40" in read(ADAT, read_as="somascan-all").table


@pytest.mark.parametrize("text", [GEO[:-30], ADAT[:-5], ADAT.partition("^TABLE")[0]])
def test_a_file_that_is_cut_short_is_refused(text):
    with pytest.raises(InputError, match="cut short"):
        read(text)


def test_cbioportal_gaps_and_matrices():
    text = "#Patient|Age\n#a|b\n#STRING|NUMBER\n#PATIENT|PATIENT\n#1|1\nPATIENT_ID|AGE\nA|[Not Available]\nB|61\n"
    table = read(text).table
    np.testing.assert_array_equal(table["AGE"], [np.nan, 61])
    assert columns_of(table)["AGE"].label == "Age"
    matrix = read("Hugo_Symbol|Entrez_Gene_Id|A|B\nTP53|7157|1.5|2.5\n|672|0|-1\n").table
    assert matrix.to_dict("list") == {"SAMPLE_ID": ["A", "B"], "TP53": [1.5, 2.5], "672": [0, -1]}


def test_maxquant_zeros_are_gaps_and_marked_rows_can_come_back():
    table = read(PROTEINS).table
    np.testing.assert_array_equal(table.drop(columns="sample"), [[100, 300], [np.nan, 400]])
    assert columns_of(table)["P1"].label == "ALB"
    assert read(PROTEINS, read_as="maxquant-all").table["CON__P3"].tolist() == [500, 600]
    assert read(PROTEINS, read_as="plain", samples_in_columns=False).table.shape == (3, 11)


def test_a_model_gets_the_quantity_that_it_was_made_from():
    column = columns_of(read(PROTEINS, read_as="maxquant-ibaq").table)["iBAQ P1"]
    assert read(PROTEINS, [column]).table["iBAQ P1"].astype(float).tolist() == [1, 2]
    with pytest.raises(InputError):
        find_columns(read(PROTEINS).table, [column])


def test_a_wrong_format_is_refused_by_name():
    with pytest.raises(InputError, match="cannot be read as 'a GEO"):
        read(PROTEINS, read_as="geo")


@pytest.mark.parametrize("zipped", [False, True])
def test_a_redcap_dictionary_gives_labels_choices_and_checkboxes(zipped):
    files = {"data.csv": RECORDS, "Study_DataDictionary.csv": FIELDS}
    source = Source("data.csv", joins=(Join("Study_DataDictionary.csv"),))
    if zipped:
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        source, files = Source("both.zip"), {"both.zip": packed.getvalue()}
    table = Dataset.read(source, files).reading.table
    assert table.drop(columns="record_id").to_dict("list") == {
        "site": ["Ward, east", "Other", "Clinic"],
        "died": ["Yes", "No", "No"],
        "drug___1": [1, 0, 0],
        "drug____2": [0, 1, 0],
    }
    assert [columns_of(table)[name].label for name in ("site", "drug____2")] == ["Site of care", "Drugs: Statin"]


def test_a_repeating_form_is_a_log():
    settings = EventSettings("record_id", "died", after_entry=3, summary="last")
    source = Source("built", joins=(Join("fields"),), events=Events((Log("data"),), settings))
    table = Dataset.read(source, {"data": RECORDS, "fields": FIELDS}).reading.table
    assert table["died"].tolist() == ["Yes", "No", "No"]
    np.testing.assert_array_equal(table.filter(like="sbp").iloc[:, 0], [120, 140, np.nan])


def test_redcap_events_become_columns():
    table = read("id,redcap_event_name,age,sbp\n1,start_arm_1,50,120\n1,end_arm_1,,110\n2,start_arm_1,60,140\n").table
    assert list(table) == ["id", "age @ start", "sbp @ start", "sbp @ end"]
    np.testing.assert_array_equal(table["sbp @ end"], [110, np.nan])
