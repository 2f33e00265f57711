"""Time-stamped records to one sparse row per patient, from nothing later than each patient's cut-off."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from mcf.arrays import Flags, Floats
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
from mcf.tables.gap_codes import remember, set_aside
from mcf.tables.joins import match_ids, without_copies
from mcf.tables.names import unique_names
from mcf.tables.reading import Reading
from mcf.tables.wording import counted, listed, quoted

# The ratio of the classes' median watching times from which they count as very different.
UNEQUAL_WATCHING = 1.5
# The follow-up time's name, by whether the times are dates.
FOLLOW_UP = {True: "follow-up days", False: "follow-up time"}
_SUMMARY_NAMES = {"presence": "presence", "count": "counts", "last": "last values"}


@dataclass(frozen=True)
class _Windows:
    """For each patient: the cut-off, the first and last time that counts, and how long they were watched."""

    cutoff: Floats
    start: Floats
    stop: Floats
    watched: Floats
    is_own_cutoff: Flags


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
    windows = _windows(people, records, clock, settings)
    is_kept, reasons = _eligible(people, windows, clock, settings)
    events, dropped = _within_windows(records, windows, is_kept)
    outcome = as_labels(people[settings.outcome])
    findings += [*carried, *reasons, *dropped, *_warnings(events, windows, outcome[is_kept], clock, settings)]
    judged, remarks = judge_each_test(events, settings.guess_gaps) if settings.summary == "last" else (events, [])
    features = _features(judged.assign(row=(np.cumsum(is_kept) - 1)[judged.row]), is_kept.sum(), settings.summary)
    front = people.loc[is_kept, list(dict.fromkeys([settings.patient, settings.outcome, *settings.carry]))]
    if settings.follow_up and settings.end:
        length = (clock.times(people[settings.end]) - windows.cutoff) / clock.unit
        front = front.assign(**{FOLLOW_UP[clock.is_dates]: length[is_kept]})
    front, read = read_frame(front.reset_index(drop=True))
    table = pd.concat([front, features], axis=1)
    remember(table, set_aside(front))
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
    stays = patient_ids(log)[0] if patients is None else as_labels(table[settings.patient])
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
    facts = log.table[settings.columns].reset_index(drop=True).groupby(patient_ids(log)[0].rename(None), sort=False)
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
        rows, times = match_ids(ids, known)[0], clock.times(log.table[log.time])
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
        findings += filled + untimed
    if not parts:
        raise InputError("The log has no column of tests. Choose its code column, or the columns to use.")
    return pd.concat(parts, ignore_index=True), findings


def _windows(people: pd.DataFrame, records: pd.DataFrame, clock: Clock, settings: EventSettings) -> _Windows:
    first_event = records.groupby("row").time.min().reindex(people.index).to_numpy()
    given = clock.times(people[settings.cutoff]) if settings.cutoff else np.full(len(people), np.nan)
    entry = clock.times(people[settings.entry]) if settings.entry else first_event
    if settings.after_entry is None:
        cutoff = given
    else:
        entry = entry if settings.entry or clock.is_dates else np.zeros(len(people))
        cutoff = np.where(np.isnan(given), entry + settings.after_entry * clock.unit, given)
    stop = cutoff - settings.gap * clock.unit
    start = stop - (np.inf if settings.look_back is None else settings.look_back * clock.unit)
    return _Windows(cutoff, start, stop, np.maximum(stop - np.maximum(start, entry), 0), ~np.isnan(given))


def _tally(count: int, reasons: dict[str, Flags]) -> tuple[Flags, str]:
    """Who is left when each reason has removed its share, and those shares in words."""
    remains, shares = np.ones(count, bool), []
    for reason, applies in reasons.items():
        if removed := int((remains & applies).sum()):
            shares.append(f"{removed:,} {reason}")
        remains &= ~applies
    return remains, "; ".join(shares)


def _eligible(
    people: pd.DataFrame, windows: _Windows, clock: Clock, settings: EventSettings
) -> tuple[Flags, list[Finding]]:
    outcome = as_labels(people[settings.outcome])
    end = clock.times(people[settings.end]) if settings.end else np.full(len(people), np.nan)
    reasons = {
        "with no ID": as_labels(people[settings.patient]).isna().to_numpy(),
        "with no outcome": outcome.isna().to_numpy(),
        "with no cut-off": np.isnan(windows.cutoff),
        "no longer under observation at the cut-off": np.where(
            windows.is_own_cutoff, end < windows.cutoff, end <= windows.cutoff
        ),
    }
    is_kept, shares = _tally(len(people), reasons)
    if outcome[is_kept].nunique() < max(min(outcome.nunique(), 2), 1):
        raise InputError(
            f"Fewer than two outcomes are left ({shares}). Patients without the outcome need a cut-off too: "
            "give a fixed time after entry that falls within their stay."
        )
    message = f"Left out {counted(int((~is_kept).sum()), 'patient')}: {shares}."
    return is_kept, [Finding("patients-left-out", None, message)] if shares else []


def _within_windows(records: pd.DataFrame, windows: _Windows, is_kept: Flags) -> tuple[pd.DataFrame, list[Finding]]:
    row, time = records.row.to_numpy(), records.time.to_numpy()
    # Against a cut-off with a time of day, an event known only by its day may have come at the end of it.
    latest = time + (DAY - 1) * (records.is_day_only.to_numpy() & np.nan_to_num(windows.cutoff % DAY).any())
    reasons = {
        "of an unknown patient": row < 0,
        "of patients who were left out": ~is_kept[row],
        "with no code": records.code.isna().to_numpy(),
        "with no readable time": np.isnan(time),
        "after the cut-off": latest > windows.cutoff[row],
        "in the gap before the cut-off": latest > windows.stop[row],
        "before the look-back window": time < windows.start[row],
    }
    counts, shares = _tally(len(records), reasons)
    if not counts.any():
        raise InputError(f"No event falls in any patient's window ({shares}). Check the time column and the cut-off.")
    message = f"Left out {counted(int((~counts).sum()), 'event')}: {shares}."
    return records[counts], [Finding("events-left-out", None, message)] if shares else []


def _warnings(
    events: pd.DataFrame, windows: _Windows, outcome: pd.Series, clock: Clock, settings: EventSettings
) -> Iterator[Finding]:
    medians = pd.Series(windows.watched[outcome.index], outcome.index).groupby(outcome).median().dropna()
    if medians.max() > 0 and medians.max() >= UNEQUAL_WATCHING * medians.min():
        yield Finding(
            "unequal-watching",
            settings.outcome,
            f"{quoted(medians.idxmax())} patients were watched for a median of {clock.span(medians.max())}, and "
            f"{quoted(medians.idxmin())} patients for {clock.span(medians.min())}. A longer record holds more events, "
            "which alone can predict the outcome. Use one fixed time after entry for all, or a shorter look-back.",
        )
    row = events.row.to_numpy()
    if at_cutoff := int((windows.is_own_cutoff[row] & (events.time == windows.cutoff[row])).sum()):
        message = (
            f"Counted {counted(at_cutoff, 'event')} recorded exactly at the cut-off. If that is the time of "
            "diagnosis, they may be the diagnosis itself: set a gap."
        )
        yield Finding("events-at-cutoff", settings.cutoff, message)
    if silent := len(outcome) - events.row.nunique():
        yield Finding("no-events", None, f"Kept {counted(silent, 'patient')} with no event in the window.")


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
