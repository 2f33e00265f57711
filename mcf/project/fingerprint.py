"""A small account of the values that a study saw, so that a replay can say what differs. It holds no cell."""

import hashlib
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mcf.cohort.cohort import Cohort
from mcf.tables.wording import listed

MOST_DIGESTS = 250
READ_OTHERWISE = "The files are unchanged, but this version of mcf reads other values from them."


@dataclass(frozen=True)
class Fingerprint:
    """`digests` has one for each column or, for a wide table, for each run of columns, under its first name."""

    rows: int
    positives: int
    groups: int
    columns: int
    outcomes: str
    digests: dict[str, str]


def analysed_digest(cohort: Cohort) -> str:
    """In the table's order, which does not depend on how a release sorts a cohort."""
    cohort = cohort.in_file_order()
    X = cohort.X
    values = (
        [X] if isinstance(X, np.ndarray) else [(ordered := X.sorted_indices()).data, ordered.indices, ordered.indptr]
    )
    sites = [] if cohort.sites is None else [np.unique(cohort.sites, return_index=True)[1][cohort.sites]]
    return _digest(cohort.features["feature"].tolist(), [*values, *_outcome(cohort), cohort.groups, *sites])


def _outcome(cohort: Cohort) -> list[np.ndarray]:
    return [cohort.y] if cohort.time is None else [cohort.y, cohort.time]


def fingerprint(cohort: Cohort, starts: Iterable[str] = ()) -> Fingerprint:
    """`starts` are the names at which another fingerprint's runs of columns begin."""
    cohort = cohort.in_file_order()
    columns, features = cohort.features["column"].tolist(), cohort.features["feature"].tolist()
    names = sorted(set(columns))
    starts = sorted(starts) or names[:: len(names) // (MOST_DIGESTS + 1) + 1]
    runs: dict[str, list[int]] = {}
    for place, column in enumerate(columns):
        runs.setdefault(starts[max(0, bisect_right(starts, column) - 1)], []).append(place)
    X, digests = cohort.X if isinstance(cohort.X, np.ndarray) else cohort.X.tocsc(), {}
    for start, places in sorted(runs.items()):
        part = X[:, places]
        # Short, so that no column can be told from its digest.
        values = part if isinstance(part, np.ndarray) else part.toarray()
        digests[start] = _digest([features[place] for place in places], [values])[:4]
    groups, outcomes = len(np.unique(cohort.groups)), _digest([], _outcome(cohort))[:4]
    return Fingerprint(len(cohort.y), int(cohort.y.sum()), groups, len(names), outcomes, digests)


def differences(was: Fingerprint | None, cohort: Cohort) -> str:
    """What a cohort has that the recorded one had not, in sentences."""
    is_wide = was is not None and was.columns > len(was.digests)
    now = fingerprint(cohort, was.digests if was and is_wide else cohort.features["column"].unique())
    counts = {
        "rows": "Rows",
        "positives": "With the outcome",
        "groups": "Patients kept apart",
        "columns": "Columns used",
    }
    if was is None:
        found = " ".join(f"{words}: {getattr(now, name):,}." for name, words in counts.items())
        return f"The record is too old to tell which. Compare these with the first run's report. {found}"
    said = [
        f"{words}: {getattr(now, name):,}, not {getattr(was, name):,}."
        for name, words in counts.items()
        if getattr(now, name) != getattr(was, name)
    ]
    # With other rows, every column differs.
    changed = [name for name, old in was.digests.items() if now.rows == was.rows and now.digests.get(name, old) != old]
    lists = {
        "No longer used": [] if is_wide else [name for name in was.digests if name not in now.digests],
        "Newly used": [] if is_wide else [name for name in now.digests if name not in was.digests],
        "Other values in the runs of columns that start, by name, at" if is_wide else "Other values in": changed,
    }
    said += [f"{words}: {listed(names, 20)}." for words, names in lists.items() if names]
    if now.rows == was.rows and now.outcomes != was.outcomes:
        said.append("Some outcomes differ.")
    return " ".join(said) or "The counts agree, so it may be which rows belong to one patient."


def _digest(names: list[str], arrays: Iterable[np.ndarray]) -> str:
    digest = hashlib.sha256("\n".join(names).encode())
    for array in arrays:
        # One spelling for a gap and for zero, on every platform.
        digest.update(np.nan_to_num(np.ascontiguousarray(array, "<f8") + 0.0, copy=False, nan=np.inf))
    return digest.hexdigest()
