"""Each patient's window of time: who has one, which events fall in it, and how a report puts that."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Floats
from mcf.errors import InputError
from mcf.findings import Finding
from mcf.settings.reading import EventSettings
from mcf.tables.columns import as_labels
from mcf.tables.events.records import DAY, Clock
from mcf.tables.wording import counted, quoted

# The ratio of the classes' median watching times from which they count as very different.
UNEQUAL_WATCHING = 1.5
_FOR_THE_METHODS = {"patients-left-out", "unequal-watching", "events-at-cutoff"}
_ATTRIBUTE = "mcf.window"


@dataclass(frozen=True)
class Windows:
    """For each patient: the cut-off, the first and last time that counts, and how long they were watched."""

    cutoff: Floats
    start: Floats
    stop: Floats
    watched: Floats
    has_given_cutoff: Flags


def find_windows(people: pd.DataFrame, records: pd.DataFrame, clock: Clock, settings: EventSettings) -> Windows:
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
    return Windows(cutoff, start, stop, np.maximum(stop - np.maximum(start, entry), 0), ~np.isnan(given))


def _tally(count: int, reasons: dict[str, Flags]) -> tuple[Flags, str]:
    """Who is left when each reason has removed its share, and those shares in words."""
    remains, shares = np.ones(count, bool), []
    for reason, applies in reasons.items():
        if removed := int((remains & applies).sum()):
            shares.append(f"{removed:,} {reason}")
        remains &= ~applies
    return remains, "; ".join(shares)


def eligible_patients(
    people: pd.DataFrame, windows: Windows, clock: Clock, settings: EventSettings
) -> tuple[Flags, list[Finding]]:
    outcome = as_labels(people[settings.outcome])
    end = clock.times(people[settings.end]) if settings.end else np.full(len(people), np.nan)
    reasons = {
        "with no ID": as_labels(people[settings.patient]).isna().to_numpy(),
        "with no outcome": outcome.isna().to_numpy(),
        "with no cut-off": np.isnan(windows.cutoff),
        "no longer under observation at the cut-off": np.where(
            windows.has_given_cutoff, end < windows.cutoff, end <= windows.cutoff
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


def within_windows(records: pd.DataFrame, windows: Windows, is_kept: Flags) -> tuple[pd.DataFrame, list[Finding]]:
    row, time = records.row.to_numpy(), records.time.to_numpy()
    # Against a cut-off with a time of day, an event known only by its day may have come at the end of it.
    latest = time + (DAY - 1) * (records.is_day_only.to_numpy() & np.nan_to_num(windows.cutoff % DAY).any())
    reasons = {
        "of an unknown patient": row < 0,
        "of patients who were left out": ~is_kept[row],
        "with no code": records.code.isna().to_numpy(),
        "marked as not done": records.is_not_done.to_numpy(),
        "with no readable time": np.isnan(time),
        "after the cut-off": latest > windows.cutoff[row],
        "in the gap before the cut-off": latest > windows.stop[row],
        "before the look-back window": time < windows.start[row],
    }
    is_counted, shares = _tally(len(records), reasons)
    if not is_counted.any():
        raise InputError(f"No event falls in any patient's window ({shares}). Check the time column and the cut-off.")
    message = f"Left out {counted(int((~is_counted).sum()), 'event')}: {shares}."
    return records[is_counted], [Finding("events-left-out", None, message)] if shares else []


def window_warnings(
    events: pd.DataFrame, windows: Windows, outcome: pd.Series, clock: Clock, settings: EventSettings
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
    if at_cutoff := int((windows.has_given_cutoff[row] & (events.time == windows.cutoff[row])).sum()):
        message = (
            f"Counted {counted(at_cutoff, 'event')} recorded exactly at the cut-off. If that is the time of "
            "diagnosis, they may be the diagnosis itself: set a gap."
        )
        yield Finding("events-at-cutoff", settings.cutoff, message)
    if silent := len(outcome) - events.row.nunique():
        yield Finding("no-events", None, f"Kept {counted(silent, 'patient')} with no event in the window.")


def remember_window(table: pd.DataFrame, settings: EventSettings, findings: Sequence[Finding]) -> None:
    warnings = (found.public for found in findings if found.code in _FOR_THE_METHODS)
    table.attrs[_ATTRIBUTE] = " ".join([_window_text(settings), *warnings])


def window_of(table: pd.DataFrame) -> str:
    """Sentences for a report's methods, which a table that was built from logs carries. Empty for any other."""
    return table.attrs.get(_ATTRIBUTE, "")


def _window_text(window: EventSettings) -> str:
    entry = f"entry ({quoted(window.entry)})" if window.entry else "entry (time 0, or the first dated event)"
    times = [f"each patient's {quoted(window.cutoff)}"] if window.cutoff else []
    times += [f"a time of {window.after_entry:g} after {entry}"] if window.after_entry is not None else []
    start = "the first record" if window.look_back is None else f"{window.look_back + window.gap:g} before it"
    end = f"{window.gap:g} before it" if window.gap else "the index time itself"
    return (
        f"The index time (the cut-off) was {' or, for those without one, '.join(times)}. Events counted from {start} "
        f"up to {end}. Durations are in days where the log has dates, and otherwise in its own unit."
    )
