import numpy as np
import pandas as pd
import pytest

from mcf.errors import InputError
from mcf.project.reading import read_log
from mcf.tables import ReadOptions, limits, read_bytes
from mcf.tables.column import columns_of

UNITS = {"Na": "mmol/L", "CRP": "mg/L", "Hb": "g/dL"}


def results(samples=12):
    rng = np.random.default_rng(0)
    rows = [
        (f"S{i}", 40 + i, test, round(rng.uniform(1, 2) * 10**j, 2), unit)
        for i in range(samples)
        for j, (test, unit) in enumerate(UNITS.items())
    ]
    return pd.DataFrame(rows, columns=["sample", "age", "test", "result", "unit"])


def read(table, known=(), **options):
    return read_bytes(table.to_csv(index=False).encode(), "long.csv", ReadOptions(**options), known)


def codes(reading):
    return {finding.code for finding in reading.findings}


@pytest.mark.parametrize("names", ["sample age test result unit", "Probe Alter Analyt Wert Einheit", "a b c d e"])
def test_a_long_table_gives_what_a_pivot_gives(names):
    long, names = results().sample(frac=1, random_state=1), names.split()
    table = read(long.set_axis(names, axis=1)).table
    expected = long.pivot(index="sample", columns="test", values="result")
    assert table.shape == (12, 5)
    np.testing.assert_allclose(table.set_index(names[0]).loc[expected.index, expected.columns], expected)
    assert {test: columns_of(table)[test].unit for test in UNITS} == UNITS


def test_replicates_are_averaged_only_on_request():
    long = results()
    both = pd.concat([long, long.assign(result=long.result + 1)])
    first = long.result[long.test == "CRP"].to_numpy()
    assert "long-repeats" in codes(read(both))
    for rule, more in {None: 0, "last": 1, "mean": 0.5}.items():
        np.testing.assert_allclose(read(both, replicates=rule).table.CRP, first + more)


def test_a_test_in_two_units_is_not_mixed():
    long = results()
    long.loc[1, "unit"] = "mg/dL"
    table = read(long).table
    assert (table["CRP (mg/dL)"].count(), table["CRP (mg/L)"].count()) == (1, 11)


def test_one_new_sample_is_read_from_the_column_used_in_training():
    long = results().assign(signal=lambda table: table.result * 3)
    assert "long-values" in codes(read(long))
    trained = columns_of(read(long, long_value="signal").table)
    new = read(long[:3], [trained["CRP"], trained["age"]]).table
    assert (len(new), float(new.CRP[0]), float(new.age[0])) == (1, pytest.approx(long.signal[1]), 40)


def test_logs_and_visits_keep_their_rows():
    long = results().rename(columns={"sample": "patient"})
    log = read(pd.concat([long.assign(day=1), long.assign(day=9)]))
    assert len(log.table) == 72
    assert "long-log" in codes(log)
    visits = long.drop(columns="unit").replace({"Na": "baseline", "CRP": "month 3", "Hb": "month 6"})
    assert len(read(visits.rename(columns={"test": "when"})).table) == 36
    assert len(read(long, read_as="plain").table) == 36
    assert len(read_log("log", ReadOptions(), lambda _, options: read(long, long_test=options.long_test)).table) == 36


def test_wrong_names_and_too_many_cells_are_refused(monkeypatch):
    with pytest.raises(InputError, match="no column 'assay'"):
        read(results(), long_test="assay")
    monkeypatch.setattr(limits, "MAX_COLUMNS", 10)
    with pytest.raises(InputError, match="limit of 10 columns"):
        read(results(), long_sample="test", long_test="sample", long_value="result")


def test_codes_are_labelled_by_the_column_that_spells_them_out():
    long = results().rename(columns={"test": "description"})
    long["test_id"] = long.description.map({"Na": "L1", "CRP": "L2", "Hb": "L3"})
    assert columns_of(read(long, long_test="test_id").table)["L2"].label == "CRP"
