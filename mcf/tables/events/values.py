"""A log's results. One column holds many tests, so units and gaps are judged for each test apart."""

import numpy as np
import pandas as pd
import pyarrow as pa

from mcf.findings import Finding, private
from mcf.tables.cells import DecimalMark, Kind, classify
from mcf.tables.column import Column
from mcf.tables.columns import as_labels, as_quantities
from mcf.tables.events.log import EventLog
from mcf.tables.gap_codes import evident_codes
from mcf.tables.grid import TEXT, text_words
from mcf.tables.unit_columns import are_units
from mcf.tables.units import apart_by_unit, share_of_units
from mcf.tables.vocabulary import says_unknown
from mcf.tables.wording import counted, findings_of_columns, listed

_THOUSANDS = r"(?<![\d.,])[1-9]\d{0,2}(\.\d{3})+(?!\d)"
# A word that is more than this share of a test's results is a result itself, as "negative" may be.
RARE_SHARE = 0.2
MOST_GRADES = 5


def unit_column(log: EventLog) -> str | None:
    """The one that is named, or else the one whose cells most often look like units."""
    if log.unit is not None:
        return log.unit or None
    texts = [name for name, dtype in log.table.dtypes.items() if dtype.kind == "O"]
    others = [name for name in texts if name not in (log.patient, log.time, log.code, log.value)]
    cells = {name: log.table[name].dropna() for name in others}
    shares = {
        name: 1 if len(filled) and are_units(filled.unique()) else share_of_units(filled)
        for name, filled in cells.items()
    }
    return max((name for name in others if shares[name] > 0.25), key=shares.__getitem__, default=None)


def results(column: pd.Series, about: Column, units: pd.Series | None = None) -> pd.DataFrame:
    """Each cell's `value` and `unit`, or its `label` if it is a word. No other cell is consulted."""
    found = as_quantities(_with_points(column) if about.decimal == "," and column.dtype.kind == "O" else column)
    if column.dtype.kind == "O" and about.gaps:
        is_gap = _are(column, Kind.GAP, about)
        column, found = column.mask(is_gap), found.assign(value=found.value.mask(is_gap))
    texts = column[found.value.isna()] if column.dtype.kind == "O" else column[:0]
    unit = found.unit.astype("str").where(found.unit != "", about.unit or None)
    unit = unit if units is None else unit.fillna(as_labels(units))
    return pd.DataFrame({"value": found.value, "label": as_labels(texts).reindex(column.index), "unit": unit})


def _with_points(column: pd.Series) -> pd.Series:
    """The file has settled what 1.250 means, which this column alone may not."""
    plain = column.astype("str").str.replace(_THOUSANDS, lambda number: number[0].replace(".", ""), regex=True)
    return plain.str.replace(r"(\d),(\d)", r"\1.\2", regex=True)


def _are(column: pd.Series, kind: int, about: Column) -> np.ndarray:
    positions, distinct = pd.factorize(column)
    words = text_words(pa.array(list(map(str, distinct)), TEXT))
    kinds = classify(words, DecimalMark(about.decimal, settled=True), about.gaps).kinds
    return np.append(kinds & kind > 0, False)[positions]


def _are_rare_words(events: pd.DataFrame) -> pd.Series:
    """In a test that is mostly numbers. A few whole numbers are grades, to which 3a or "trace" may belong."""
    tests = events.groupby("test")
    numbers, words = tests.value.count(), tests.label.count()
    are_grades = (tests.value.nunique() <= MOST_GRADES) & ~(events.value % 1 > 0).groupby(events.test).any()
    most = (RARE_SHARE * (numbers + words)).clip(lower=1).where((numbers > words) & ~are_grades, 0)
    return events.groupby(["test", "label"]).label.transform("size") <= events.test.map(most)


def judge_each_test(events: pd.DataFrame, guess_gaps: bool) -> tuple[pd.DataFrame, list[Finding]]:
    """The events with a `code` for each unit of a test, and without what stands for no result."""
    events, mixed = apart_by_unit(events)
    has_numbers = events.value.notna().groupby(events.test).transform("any")
    is_unknown = events.label.isin(list(filter(says_unknown, events.label.dropna().unique())))
    is_word = has_numbers & (is_unknown | _are(events.label, Kind.NO_VALUE, Column(""))) | _are_rare_words(events)
    is_code = pd.Series(False, events.index)
    for _, values in events.value[np.isfinite(events.value)].groupby(events.code):
        if guess_gaps and (codes := evident_codes(values.to_numpy())):
            is_code[values.index[values.isin(codes)]] = True
    gaps = events[is_word | is_code]
    written = gaps.label.fillna(gaps.value.map("{:g}".format).astype("str")).groupby(gaps.code)
    said = {
        code: f"has {counted(len(cells), 'result')} read as missing" + private(f": {listed(cells)}") + "."
        for code, cells in written
    }
    return events.drop(gaps.index), [
        *findings_of_columns("units-apart", mixed),
        *findings_of_columns("test-gaps", said),
    ]
