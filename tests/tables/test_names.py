import pandas as pd
import pytest

from mcf.errors import InputError
from mcf.tables.columns import require_columns
from mcf.tables.names import names_an_id


@pytest.mark.parametrize(
    "name",
    ["ID", "SampleID", "patient_nbr", "patientunitstayid", "USUBJID", "ID number", "Samples", "Barcode", "样本编号"],
)
def test_names_of_ids(name):
    assert names_an_id(name)


@pytest.mark.parametrize("name", ["uric acid", "studyacid", "shock idx", "nbr_visits", "IDS score", "sample volume"])
def test_names_of_measurements(name):
    assert not names_an_id(name)


def test_a_name_in_another_case_is_offered():
    with pytest.raises(InputError, match="Did you mean 'DIED'"):
        require_columns(pd.DataFrame(columns=["AGE", "DIED"]), ["died"])
