"""Logs of either shape to one long list of records: patient, time, code, value and label."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcf.arrays import Floats
from mcf.errors import InputError
from mcf.findings import Finding
from mcf.tables.column import Column, columns_of
from mcf.tables.columns import as_dates, as_labels, as_numbers
from mcf.tables.dates import FIRST_COMPACT, LAST_COMPACT, from_compact
from mcf.tables.events.log import EventLog
from mcf.tables.events.values import results, unit_column
from mcf.tables.names import names_an_id
from mcf.tables.vocabulary import says_not_done
from mcf.tables.wording import counted, listed, quoted

# Dates are counted in microseconds, which a float holds exactly.
DAY = 86_400e6


@dataclass(frozen=True)
class Clock:
    """Puts every time column on one scale, and refuses a mix of dates and offsets."""

    is_dates: bool
    first_column: str

    @classmethod
    def of(cls, column: pd.Series) -> "Clock":
        return cls(_dates(column) is not None, str(column.name))

    @property
    def unit(self) -> float:
        return DAY if self.is_dates else 1.0

    def times(self, column: pd.Series) -> Floats:
        dates = _dates(column)
        if column.notna().any() and (dates is not None) != self.is_dates:
            raise InputError(
                f"Of {quoted(self.first_column)} and {quoted(column.name)}, only one holds dates. "
                "Give all times as dates, or all as numbers on one scale."
            )
        if dates is None:
            return as_numbers(column).to_numpy()
        return ((dates - pd.Timestamp(0).as_unit("us")) / pd.Timedelta(microseconds=1)).to_numpy(float)

    def span(self, length: float) -> str:
        return f"{length / self.unit:,.4g}{' days' if self.is_dates else ''}"


def _dates(column: pd.Series) -> pd.Series | None:
    if column.dtype.kind in "iuf" and column.count() and column.dropna().between(FIRST_COMPACT, LAST_COMPACT).all():
        compact = from_compact(as_numbers(column).to_numpy())
        return compact if compact.count() == column.count() else None
    return as_dates(column)


def patient_ids(log: EventLog) -> tuple[pd.Series, list[Finding]]:
    """Each row's patient. An ID that is written only on a patient's first row holds for the rows under it."""
    ids = as_labels(log.table[log.patient]).reset_index(drop=True)
    written = ids.dropna()
    if len(written) in (0, len(ids)) or not written.is_unique or written.index[0] != 0:
        return ids, []
    message = f"{counted(len(ids) - len(written), 'row')} with no {quoted(log.patient)} took the ID above."
    return ids.ffill(), [Finding("ids-filled-down", log.patient, message)]


def choose_tests(log: EventLog, ids: pd.Series, used: Collection[str]) -> tuple[list[str], list[Finding]]:
    """The columns of a visit log that are measurements. A fact about the whole stay has no time of its own."""
    if log.code is not None or log.tests:
        return [name for name in log.tests if name not in used], []
    table = log.table.reset_index(drop=True)
    others = [name for name in table if name not in {*used, log.patient, log.time}]
    untimed = [name for name in others if _is_untimed(table[name], ids)]
    message = (
        f"Left out {listed(untimed, 10)}: IDs, dates, or the same at every visit, so perhaps not known by the "
        "cut-off. Carry along those that were, such as age and sex."
    )
    tests = [name for name in others if name not in untimed]
    return tests, [Finding("untimed-columns", None, message)] if untimed else []


def _is_untimed(column: pd.Series, ids: pd.Series) -> bool:
    if column.dtype.kind == "M" or names_an_id(column.name):
        return True
    is_always_filled = column.notna().mean() > 0.95 and not ids.is_unique
    return bool(is_always_filled and column.groupby(ids).nunique().max() <= 1)


def measurements(log: EventLog, tests: list[str], with_values: bool) -> Iterator[pd.DataFrame]:
    """Tables of `code`, `value`, `unit`, `label` (a value that is text) and flags, indexed by the log's row number."""
    table, known = log.table.reset_index(drop=True), columns_of(log.table)
    if log.code is not None:
        found = results(pd.Series(np.nan, table.index), Column(""))
        if log.value and with_values:
            units = unit_column(log)
            found = results(table[log.value], known[str(log.value)], table[units] if units else None)
        is_not_done = _are_not_done(table[log.value]) if log.value else False
        yield found.assign(code=as_labels(table[log.code]), is_test=False, is_not_done=is_not_done)
    for test in tests:
        found = results(table[test].dropna(), known[str(test)]).dropna(how="all", subset=["value", "label"])
        code = pd.Series(str(test), found.index, dtype="str")
        yield found.assign(code=code, is_test=True, is_not_done=_are_not_done(found.label))


def _are_not_done(cells: pd.Series) -> pd.Series:
    texts = cells.dropna().unique().tolist() if cells.dtype.kind == "O" else []
    return cells.isin([text for text in texts if says_not_done(str(text))])
