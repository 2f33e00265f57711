"""Columns that give a time to an event away: the time in other units, another follow-up time, another outcome."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Floats, binary_columns, dense, dense_blocks
from mcf.cohort.encoding import Encoded
from mcf.cohort.suggestions import EVENT_WORD
from mcf.findings import Finding
from mcf.stats.roc import ratio
from mcf.tables.names import words

# Rank correlations with the time, at which a column is left out and is queried.
COPY, CLOSE = 0.98, 0.9
# Fewer rows than this prove nothing.
LEAST_ROWS = 15
SAME_END, FEW_SLIPS = 0.2, 0.98
LEFT_OUT = "so it is not known when the prediction is made. It is left out."


def time_leaks(encoded: Encoded, events: Flags, time: Floats, query: str) -> Iterator[Finding]:
    columns, is_binary = encoded.features["column"].to_numpy(), binary_columns(encoded.X)
    for positions, block in dense_blocks(encoded.X, np.flatnonzero(~is_binary)):
        close = _rank_correlations(block, time)
        for at in np.flatnonzero(copies := (close >= COPY) | _steps_with(block, time)):
            name = columns[positions[at]]
            yield Finding("time-copy", name, f"'{name}' is the follow-up time in another form, {LEFT_OUT}")
        for name in columns[positions[_ends_with(block, time) & ~copies]]:
            yield Finding("time-copy", name, f"'{name}' often ends when the follow-up does, {LEFT_OUT}")
        close = np.maximum(close, _rank_correlations(block[events], time[events]))
        for name in columns[positions[close >= CLOSE]]:
            yield Finding("too-good", name, f"'{name}' follows the time to the event very closely. {query}")
    yield from _other_outcomes(encoded, is_binary, events)


def _rank_correlations(X: Floats, time: Floats) -> Floats:
    """Absolute, over each column's rows with a value, and 0 where chance could explain it."""
    known = ~np.isnan(X)
    counts = known.sum(axis=0)
    by_value, by_time, gappy = _ranks(X), known * _ranks(time[:, np.newaxis]), counts < len(X)
    by_time[:, gappy] = _ranks(np.where(known[:, gappy], time[:, np.newaxis], np.nan))
    by_value, by_time = (known * (ranks - ranks.sum(axis=0) / np.maximum(counts, 1)) for ranks in (by_value, by_time))
    spread = np.sqrt((by_value**2).sum(axis=0) * (by_time**2).sum(axis=0))
    r = np.abs(np.nan_to_num(ratio((by_value * by_time).sum(axis=0), spread)))
    return np.where(r**2 * (counts - 1) >= 2 * np.log(20 * len(X) * X.shape[1]), r, 0)


def _ranks(X: Floats) -> Floats:
    """Within each column, and 0 for a gap."""
    return pd.DataFrame(X).rank().fillna(0).to_numpy()


def _steps_with(X: Floats, time: Floats) -> Flags:
    """Columns that never fall as the time rises, such as whole years."""
    ordered = X[np.argsort(time, kind="stable")]
    starts = np.unique(np.sort(time), return_index=True)[1]
    low, high = np.fmin.reduceat(ordered, starts), np.fmax.reduceat(ordered, starts)
    falls = (low[1:] < np.fmax.accumulate(high)[:-1]).any(axis=0)
    varies = np.minimum(np.greater(X, np.fmin.reduce(X)).sum(axis=0), np.less(X, np.fmax.reduce(X)).sum(axis=0))
    return ~falls & (varies >= LEAST_ROWS) & (np.isfinite(low).sum(axis=0) > 1)


def _ends_with(X: Floats, time: Floats) -> Flags:
    """The time to another event is the same for many patients, and for the rest always shorter or always longer."""
    time, known = time[:, np.newaxis], np.isfinite(X).sum(axis=0)
    same = np.equal(X, time)
    one_sided = np.maximum(np.less_equal(X, time).sum(axis=0), np.greater_equal(X, time).sum(axis=0))
    found = (same.sum(axis=0) >= SAME_END * known) & (one_sided >= FEW_SLIPS * known)
    found[found] = [len(np.unique(time[rows])) >= LEAST_ROWS for rows in same.T[found]]
    return found


def _other_outcomes(encoded: Encoded, is_binary: Flags, events: Flags) -> Iterator[Finding]:
    """Named as an event, and part of this one or containing it: death in hospital, where the outcome is death."""
    columns = encoded.features["column"].to_numpy()
    for at in np.flatnonzero(is_binary):
        if any(map(EVENT_WORD.fullmatch, words(name := columns[at]))):
            cells = dense(encoded.X[:, [at]])[:, 0]
            if any(_within(cells == value, events) or _within(events, cells == value) for value in (0, 1)):
                yield Finding("time-copy", name, f"'{name}' seems to be another outcome of the follow-up, {LEFT_OUT}")


def _within(part: Flags, whole: Flags) -> bool:
    """But for a few slips, and beyond chance."""
    return bool(whole.mean() ** part.sum() < 1e-4 and whole[part].mean() >= max(FEW_SLIPS, 1 - (~whole).mean() / 10))
