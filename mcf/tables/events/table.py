"""Time-stamped records to one sparse row per patient, from nothing later than each patient's cut-off."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from mcf.errors import InputError
from mcf.findings import Finding
from mcf.settings.reading import EventSettings
from mcf.tables import limits
from mcf.tables.column import Column, described, descriptions
from mcf.tables.columns import as_labels, require_columns
from mcf.tables.data_frames import read_frame
from mcf.tables.events.log import EventLog
from mcf.tables.events.persons import find_person
from mcf.tables.events.records import DAY, Clock, choose_tests, measurements, patient_ids
from mcf.tables.events.values import judge_each_test
from mcf.tables.events.windows import eligible_patients, find_windows, remember_window, window_warnings, within_windows
from mcf.tables.gap_codes import remember, set_aside
from mcf.tables.joins import loose_matches, match_ids, spelt_alike, without_copies
from mcf.tables.names import unique_names
from mcf.tables.reading import Reading
from mcf.tables.wording import counted, listed, quoted

# The follow-up time's name, by whether the times are dates.
FOLLOW_UP = {True: "follow-up days", False: "follow-up time"}
_SUMMARY_NAMES = {"presence": "presence", "count": "counts", "last": "last values"}


def build_patient_table(logs: Sequence[EventLog], patients: pd.DataFrame | None, settings: EventSettings) -> Reading:
    """The patient, the outcome, the carried columns, and a sparse column for each code seen in a window.

    With no `patients` table, the columns that `settings` names are taken from the first log.
    """
    if not logs:
        raise InputError("There is no log. Add at least one file of events or visits.")
    settings, carried = _with_person(logs[0], patients, settings)
    people = _one_row_each(_from_visits(logs[0], settings) if patients is None else patients, settings)
    clock = Clock.of(logs[0].table[logs[0].time])
    records, findings = _all_records(logs, people, clock, settings)
    windows = find_windows(people, records, clock, settings)
    is_kept, reasons = eligible_patients(people, windows, clock, settings)
    events, dropped = within_windows(records, windows, is_kept)
    outcome = as_labels(people[settings.outcome])
    findings += [*carried, *reasons, *dropped, *window_warnings(events, windows, outcome[is_kept], clock, settings)]
    judged, remarks = judge_each_test(events, settings.guess_gaps) if settings.summary == "last" else (events, [])
    features = _features(judged.assign(row=(np.cumsum(is_kept) - 1)[judged.row]), is_kept.sum(), settings.summary)
    front = people.loc[is_kept, list(dict.fromkeys([settings.patient, settings.outcome, *settings.carry]))]
    if settings.follow_up and settings.end:
        length = (clock.times(people[settings.end]) - windows.cutoff) / clock.unit
        front = front.assign(**{FOLLOW_UP[clock.is_dates]: length[is_kept]})
    front, read = read_frame(front.reset_index(drop=True))
    table = pd.concat([front, features], axis=1)
    remember(table, set_aside(front))
    remember_window(table, settings, findings)
    description = (
        f"Built from {counted(len(events), 'event')} up to the cut-off: {counted(len(table), 'patient')} and "
        f"{counted(features.shape[1], 'feature')} ({_SUMMARY_NAMES[settings.summary]})."
    )
    name = " + ".join(log.name for log in logs if log.name) or "events"
    facts = descriptions(front)
    columns = [facts.get(str(name)) for name in front] + _describe(features, judged, logs, settings.summary)
    return Reading(_named(table, columns), name, description, findings=(*findings, *read, *remarks))


def _with_person(
    log: EventLog, patients: pd.DataFrame | None, settings: EventSettings
) -> tuple[EventSettings, list[Finding]]:
    """Without the person, two stays of theirs could land on both sides of a split."""
    table = log.table if patients is None else patients
    require_columns(table, settings.columns, "The log" if patients is None else "The patients table")
    stays = spelt_alike(patient_ids(log)[0]) if patients is None else as_labels(table[settings.patient])
    person = find_person(table, stays, [name for name in settings.columns if name not in settings.carry])
    if person is None or person in settings.carry:
        return settings, []
    message = f"Kept {quoted(person)}, which seems to name the person behind several of {quoted(settings.patient)}."
    return replace(settings, carry=(*settings.carry, person)), [Finding("person-carried", person, message)]


def _describe(
    features: pd.DataFrame, events: pd.DataFrame, logs: Sequence[EventLog], summary: str
) -> list[Column | None]:
    """A last value has its unit, and a visit's test keeps its label."""
    units = events.unit[events.value.notna()].groupby(events.code).first().fillna("") if summary == "last" else {}
    labels = {
        _prefix(log, logs) + name: _prefix(log, logs) + column.label
        for log in logs
        for name, column in descriptions(log.table).items()
        if column.label and log.code is None
    }
    return [
        Column(name, label=labels.get(name, ""), unit=units.get(name, "")) if name in units or name in labels else None
        for name in features
    ]


def _named(table: pd.DataFrame, columns: Sequence[Column | None]) -> pd.DataFrame:
    table.columns = unique_names(list(map(str, table.columns)))
    named = zip(table.columns, columns, strict=True)
    return described(table, (replace(column, name=name) for name, column in named if column))


def _prefix(log: EventLog, logs: Sequence[EventLog]) -> str:
    return f"{log.name or log.code}:" if len(logs) > 1 and (log.name or log.code) else ""


def _from_visits(log: EventLog, settings: EventSettings) -> pd.DataFrame:
    ids = spelt_alike(patient_ids(log)[0]).rename(None)
    facts = log.table[settings.columns].reset_index(drop=True).groupby(ids, sort=False)
    for name in filter(None, (settings.outcome, settings.cutoff, settings.end)):
        if (varies := facts[name].nunique() > 1).any():
            raise InputError(
                f"{quoted(name)} changes within a patient ({listed(varies.index[varies], 3)}). "
                "Give one value for each patient, or add a patients table."
            )
    # The first row's values, since a later row may have been written after the cut-off.
    people = facts.first(skipna=False)
    fixed = [name for name in people if name not in settings.carry or facts[name].nunique().max() <= 1]
    people[fixed] = facts[fixed].first()
    people.attrs = log.table.attrs
    return people


def _one_row_each(patients: pd.DataFrame, settings: EventSettings) -> pd.DataFrame:
    people, repeated = without_copies(patients[settings.columns], settings.patient)
    if repeated:
        raise InputError(
            f"The patients table has differing rows for one {quoted(settings.patient)} ({listed(repeated, 3)}). "
            "Keep one row for each, or choose the ID of the stay."
        )
    return people.reset_index(drop=True)


def _all_records(
    logs: Sequence[EventLog], people: pd.DataFrame, clock: Clock, settings: EventSettings
) -> tuple[pd.DataFrame, list[Finding]]:
    """Every measurement, with its patient's `row` in `people` (-1 if none) and its `time`."""
    parts, findings = [], []
    known = as_labels(people[settings.patient])
    for log in logs:
        ids, filled = patient_ids(log)
        tests, untimed = choose_tests(log, ids, [name for name in settings.columns if name != settings.patient])
        (rows, loose), times = match_ids(ids, known, are_visits=True), clock.times(log.table[log.time])
        if len(rows) and (rows < 0).all():
            raise InputError(
                f"No ID in the log's {quoted(log.patient)} is in the patients' {quoted(settings.patient)}. "
                "Choose the same ID in both."
            )
        prefix = _prefix(log, logs)
        is_day_only = clock.is_dates and not np.nan_to_num(times % DAY).any()
        for part in measurements(log, tests, settings.summary == "last"):
            at = part.index.to_numpy()
            parts.append(part.assign(row=rows[at], time=times[at], code=prefix + part.code, is_day_only=is_day_only))
        findings += filled + loose_matches(log.patient, loose) + untimed
    if not parts:
        raise InputError("The log has no column of tests. Choose its code column, or the columns to use.")
    return pd.concat(parts, ignore_index=True), findings


def _features(events: pd.DataFrame, patients: int, summary: str) -> pd.DataFrame:
    if summary == "last":
        measured = events.value.notna() | events.label.notna()
        events = events[measured | ~measured.groupby(events.code).transform("any")]
        events = events.sort_values("time", kind="stable").drop_duplicates(["row", "code"], keep="last")
    events = events.assign(code=events.code + ("=" + events.label).fillna(""))
    if summary == "last":
        has_value = events.value.notna()
        valued, marked = events[has_value], events[~has_value].assign(value=1)
        return pd.concat([_spread(valued, patients, absent=np.nan), _spread(marked, patients)], axis=1)
    # In a visit's column of zeros and ones, a zero says that the thing was absent.
    is_flag = events.is_test & events.value.isin([0, 1]).groupby(events.code).transform("all")
    counts = events[~(is_flag & (events.value == 0))].groupby(["row", "code"]).size().reset_index(name="value")
    return _spread(counts.assign(value=1) if summary == "presence" else counts, patients)


def _spread(cells: pd.DataFrame, patients: int, absent: float = 0) -> pd.DataFrame:
    """Sparse columns, in order of name."""
    columns, names = pd.factorize(cells.code, sort=True)
    limits.check_shape(1, len(names))
    matrix = sparse.csc_matrix((cells.value.to_numpy(), (cells.row.to_numpy(), columns)), (patients, len(names)))
    stored = (column.array for _, column in pd.DataFrame.sparse.from_spmatrix(matrix).items())
    filled = (pd.arrays.SparseArray(column, fill_value=absent) for column in stored)
    return pd.DataFrame(dict(zip(names, filled, strict=True)), index=pd.RangeIndex(patients))
