import pandas as pd

from mcf.report.files import csv_bytes


def test_a_date_has_a_clock_time_only_if_its_column_has_one():
    table = pd.DataFrame({"day": ["2017-05-10", None], "at": ["2017-05-10 08:30", "2017-05-11 00:00"]})
    lines = csv_bytes(table.apply(pd.to_datetime)).decode().replace('"', "").splitlines()
    assert lines[1:] == ["2017-05-10,2017-05-10 08:30:00", ",2017-05-11 00:00:00"]
