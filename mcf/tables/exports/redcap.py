"""A REDCap export: rows for a record's events and repeating forms. It gives the patients, or the log."""

import re

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Ints
from mcf.findings import Finding
from mcf.tables.exports.export import body_rows, tidied, under_names
from mcf.tables.formats import Contents
from mcf.tables.grid import BLANK, Codes
from mcf.tables.wording import counted, listed

# In an export of raw values, and in one of labels.
_EVENT = ("redcap_event_name", "Event Name")
_FORM = ("redcap_repeat_instrument", "Repeat Instrument")
_INSTANCE = ("redcap_repeat_instance", "Repeat Instance")
_MARKS = {*_EVENT, *_FORM, *_INSTANCE}
# They follow the record's ID.
_MARKED_COLUMNS = 6
_ARM = re.compile(r"_arm_\d+$| \(Arm \d+.*\)$")


class _Records:
    def __init__(self, contents: Contents) -> None:
        codes, self.words = contents.grid.codes, contents.grid.words
        self.header: list[str] = self.words.at(codes[0])
        self.rows: Codes = body_rows(codes)
        self.patient: Ints = pd.factorize(np.array(self.words.at(self.rows[:, 0]), object))[0]
        self.repeats: Flags = self.texts(_INSTANCE) != ""
        self.fields = [at for at, name in enumerate(self.header) if at and name not in _MARKS]

    def texts(self, names: tuple[str, ...]) -> np.ndarray:
        at = next((at for at, name in enumerate(self.header) if name in names), None)
        return np.full(len(self.rows), "", object) if at is None else np.array(self.words.at(self.rows[:, at]), object)

    def are_single(self, *keys: np.ndarray) -> bool:
        """Whether the record and these tell apart all rows that do not repeat."""
        return not pd.MultiIndex.from_arrays([self.patient, *keys])[~self.repeats].has_duplicates


def _records(contents: Contents) -> _Records | None:
    codes = contents.grid.codes
    names = set(contents.grid.words.at(codes[0, 1:_MARKED_COLUMNS])) if len(codes) > 1 else set()
    # "Event Name" alone could head a column of any log.
    if _EVENT[0] not in names and names.isdisjoint(_INSTANCE):
        return None
    records = _Records(contents)
    return records if records.rows[:, 0].all() and records.are_single(records.texts(_EVENT)) else None


def read_redcap(contents: Contents) -> Contents | None:
    """A row for each record. A field has a column for each event at which it is filled in."""
    records = _records(contents)
    if records is None or records.repeats.all():
        return None
    rows, patient, once = records.rows, records.patient, ~records.repeats
    events = records.texts(_EVENT)
    across_arms = np.array([_ARM.sub("", event) for event in events], object)
    first = np.unique(patient, return_index=True)[1]
    names, parts = [records.header[0]], [rows[first, :1]]
    if len({arm[0] for event in set(events) if (arm := _ARM.search(event))}) > 1:
        # Arms share their events' columns, so this tells them apart.
        names.append("first_event")
        parts.append(rows[first][:, [at for at, name in enumerate(records.header) if name in _EVENT][:1]])
    events = across_arms if records.are_single(across_arms) else events
    for event in dict.fromkeys(events[once]):
        chosen = once & (events == event)
        is_used = rows[chosen].any(axis=0) | (not event and ~rows.any(axis=0))
        fields = [at for at in records.fields if is_used[at]]
        parts.append(np.full((len(first), len(fields)), BLANK, rows.dtype))
        parts[-1][patient[chosen]] = rows[chosen][:, fields]
        names += [f"{records.header[at]} @ {event}" if event else records.header[at] for at in fields]
    return tidied(contents, under_names(names, np.hstack(parts), records.words), findings=_repeats_left_out(records))


def _repeats_left_out(records: _Records) -> list[Finding]:
    if not records.repeats.any():
        return []
    forms = np.where(records.texts(_FORM) == "", records.texts(_EVENT), records.texts(_FORM))[records.repeats]
    message = (
        f"Left out {counted(len(forms), 'row')} of repeating forms ({listed(forms)}). They are a log: "
        "to use them, build the table from events, with this file as the log."
    )
    return [Finding("redcap-log", None, message)]


def read_redcap_log(contents: Contents) -> Contents | None:
    """A row for each visit, with what is recorded once for its patient. A patient with no visit keeps a row."""
    if (records := _records(contents)) is None:
        return None
    rows, patient = records.rows.copy(), records.patient
    is_visit = records.repeats | (records.texts(_EVENT) != "")
    for at in records.fields:
        filled = np.flatnonzero(rows[:, at])
        if not is_visit[filled].any():
            of_patient = np.full(len(rows), BLANK, rows.dtype)
            of_patient[patient[filled]] = rows[filled, at]
            rows[:, at] = of_patient[patient]
    kept, columns = is_visit | ~np.isin(patient, patient[is_visit]), [0, *records.fields]
    columns += [at for at, name in enumerate(records.header) if name in _EVENT]
    return tidied(contents, under_names([records.header[at] for at in columns], rows[kept][:, columns], records.words))
