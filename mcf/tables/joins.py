"""Join two tables by an ID."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from mcf.arrays import Ints
from mcf.errors import InputError
from mcf.findings import Finding, private
from mcf.tables import limits
from mcf.tables.column import described, descriptions, is_described
from mcf.tables.columns import as_labels, require_columns
from mcf.tables.data_frames import read_frame
from mcf.tables.gap_codes import remember, set_aside
from mcf.tables.names import names_an_id, unique_names
from mcf.tables.reading import Reading
from mcf.tables.wording import counted, listed, quoted

_MAX_KEY_CANDIDATES = 12


def join(
    left: Reading, right: Reading, on: str | None = None, right_on: str | None = None, keep_unmatched: bool = False
) -> Reading:
    """The rows of `left` whose ID is in `right`, in their order, with the columns of `right` beside them.

    With `keep_unmatched` the other rows of `left` stay too, with gaps.
    """
    if is_described(left.table) != is_described(right.table):
        left, right = _described(left), _described(right)
    on, right_on = _find_key(left.table, right.table, on, right_on)
    other = _one_row_per_id(right, right_on)
    ids, other_ids = as_labels(left.table[on]), as_labels(other[right_on])
    are_visits = bool(ids.dropna().duplicated(keep=False).mean() > 0.5)
    rows, loose = match_ids(ids, other_ids, are_visits)
    if (rows < 0).all():
        raise InputError(
            f"No ID in {quoted(on)} ({listed(ids.dropna()[:2])}) is in {quoted(right_on)} "
            f"({listed(other_ids.dropna()[:2])}). Choose the ID column of each file."
        )
    stays = (rows >= 0) | keep_unmatched
    kept = left.table[stays].reset_index(drop=True)
    if loose and not (spelt := spelt_alike(ids)).equals(ids):
        # Else one patient's visits could land on both sides of a split.
        kept[on] = spelt.where(rows >= 0, ids)[stays].array
    added = other.reset_index(drop=True).reindex(rows[stays]).drop(columns=right_on).reset_index(drop=True)
    added, renamed = _without_clashes(kept, added, right.name)
    limits.check_shape(len(kept), kept.shape[1] + added.shape[1])
    unused = other_ids[~np.isin(np.arange(len(other)), rows)]
    tally = (
        f"{(rows >= 0).sum():,} of {counted(len(ids), 'row')} matched, and "
        f"{len(other) - len(unused):,} of {len(other):,} in {quoted(right.name)}"
    )
    findings = (
        *left.findings,
        *(replace(found, column=renamed.get(found.column or "", found.column)) for found in right.findings),
        Finding.of("join", on, f"Joined on {quoted(on)}: {tally}." + private(_unmatched(ids[~stays], unused))),
        *_remarks(on, loose, len(right.table) - len(other), renamed),
    )
    return replace(
        left,
        table=_side_by_side(kept, added, renamed),
        name=f"{left.name} + {right.name}",
        description=f"{left.description} Joined on {quoted(on)}: {tally}.",
        findings=findings,
    )


def _described(reading: Reading) -> Reading:
    table, findings = read_frame(reading.table)
    return replace(reading, table=table, findings=(*reading.findings, *findings))


def _side_by_side(kept: pd.DataFrame, added: pd.DataFrame, renamed: dict[str, str]) -> pd.DataFrame:
    """Each column keeps what is known of it, under its new name."""
    table = pd.concat([kept, added], axis=1)
    if not is_described(kept):
        return table
    table.attrs = kept.attrs
    names = {name: name for name in added} | renamed
    words = {names[name]: written for name, written in set_aside(added).items() if name in names}
    remember(table, set_aside(kept) | words)
    theirs = (replace(column, name=names[name]) for name, column in descriptions(added).items() if name in names)
    return described(table, [*descriptions(kept).values(), *theirs])


def _find_key(left: pd.DataFrame, right: pd.DataFrame, on: str | None, right_on: str | None) -> tuple[str, str]:
    """The ID column of each table. A name that is given stands."""
    require_columns(left, [on], "The first file")
    require_columns(right, [right_on], "The second file")
    if on is not None and (right_on is not None or on in right):
        return on, right_on or on
    if right_on is not None and right_on in left:
        return right_on, right_on
    if best := shared_key(left, right, on, right_on):
        return best
    raise InputError("The two files share no evident ID. Choose the ID column of each.")


def shared_key(
    left: pd.DataFrame, right: pd.DataFrame, on: str | None = None, right_on: str | None = None
) -> tuple[str, str] | None:
    ours, theirs = _candidates(left, on), _candidates(right, right_on)
    promise = {(a, b): _promise(ours[a], theirs[b], on or right_on) for a in ours for b in theirs}
    best = max(promise, key=promise.__getitem__, default=None)
    return best if best and promise[best][0] else None


def _candidates(table: pd.DataFrame, chosen: str | None) -> dict[str, pd.Series]:
    named = [name for name in table if names_an_id(name)]
    texts = [name for name, dtype in table.dtypes.items() if dtype.kind == "O"]
    names = [chosen] if chosen else list(dict.fromkeys([*named, *table.columns[:2], *texts]))
    return {name: as_labels(table[name]) for name in names[:_MAX_KEY_CANDIDATES]}


def _promise(ids: pd.Series, others: pd.Series, chosen: str | None) -> tuple[bool, bool, float, int]:
    """Whether the pair could be the key; then whether it is more than row numbers; then how well it fits."""
    distinct, other_distinct = ids.dropna().drop_duplicates(), others.dropna().drop_duplicates()
    is_unique = len(other_distinct) > 0.8 * others.count() or len(distinct) > 0.8 * ids.count()
    if not is_unique:
        return False, False, 0.0, 0
    shared = int((match_ids(distinct, other_distinct)[0] >= 0).sum())
    hints = names_an_id(ids.name) + names_an_id(others.name)
    same_name = str(ids.name).lower() == str(others.name).lower() and not str(ids.name).startswith("column_")
    # Small numbers and measurements meet by chance.
    are_words = not distinct.str.fullmatch(r"[\d.-]{1,4}|-?\d*\.\d+").all()
    counts_rows = [list(labels[:20]) == [str(n + 1) for n in range(len(labels[:20]))] for labels in (ids, others)]
    is_evident = bool(chosen) or hints == 2 or are_words or (same_name and not all(counts_rows))
    is_possible = is_evident and shared > 0.2 * min(len(distinct), len(other_distinct))
    return is_possible, not any(counts_rows), shared, hints + same_name


def match_ids(ids: pd.Series, known: pd.Series, are_visits: bool = False) -> tuple[Ints, int]:
    """Where each ID is among the distinct `known` (-1 if nowhere), and how many matched only loosely.

    Letter case and leading zeros are overlooked, as spreadsheets lose them, unless they tell two patients apart.
    A log or a table of visits is no list of patients, so it may write one ID in several ways.
    """
    positions, distinct = pd.factorize(ids)
    present = np.flatnonzero(known.notna())
    index = pd.Index(known.iloc[present])
    found = exact = index.get_indexer(distinct)
    if (exact < 0).any():
        ours, theirs = _loosely(distinct), _loosely(index)
        if theirs.is_unique and (are_visits or ours.is_unique):
            found = theirs.get_indexer(ours)
    rows = np.append(np.append(present, -1)[found], -1)[positions]
    return rows, int((found != exact).sum())


def spelt_alike(ids: pd.Series) -> pd.Series:
    """Each ID as it is first written, whatever its letter case and leading zeros."""
    positions, distinct = pd.factorize(ids)
    first = distinct.to_series().groupby(_loosely(distinct)).transform("first")
    return pd.Series(first.array.take(positions, allow_fill=True), ids.index, name=ids.name)


def loose_matches(on: str, count: int) -> list[Finding]:
    message = f"{counted(count, 'ID')} matched only without letter case or leading zeros."
    return [Finding("join-loose", on, message)] if count else []


def _loosely(ids: pd.Index) -> pd.Index:
    return ids.astype("str").str.lower().str.replace(r"^0+(\d+)$", r"\1", regex=True)


def _one_row_per_id(reading: Reading, key: str) -> pd.DataFrame:
    table, repeated = without_copies(reading.table, key)
    if repeated:
        raise InputError(
            f"{quoted(reading.name)} has differing rows for one {quoted(key)} ({listed(repeated, 3)}), which would "
            "multiply rows. Keep one row for each, or open that file first and join the other to it."
        )
    return table


def without_copies(table: pd.DataFrame, key: str) -> tuple[pd.DataFrame, list[str]]:
    """The table without exact copies of a row, and the IDs that still have several rows."""
    ids = as_labels(table[key])
    repeats = (ids.duplicated(keep=False) & ids.notna()).to_numpy()
    if not repeats.any():
        return table, []
    is_copy = np.zeros(len(table), bool)
    is_copy[repeats] = table[repeats].duplicated()
    remaining = ids[repeats & ~is_copy]
    return table[~is_copy], remaining[remaining.duplicated()].tolist()


def _without_clashes(kept: pd.DataFrame, added: pd.DataFrame, file: str) -> tuple[pd.DataFrame, dict[str, str]]:
    """Keep a column once where both files agree on it, and otherwise name the second after its file."""
    shared = added.columns.intersection(kept.columns)
    ours, theirs = kept[shared].to_numpy(object), added[shared].to_numpy(object)
    agrees = ((ours == theirs) | (pd.isna(ours) & pd.isna(theirs))).all(axis=0)
    clashing = list(shared[~agrees])
    taken = list(kept.columns.union(added.columns))
    new_names = unique_names([*taken, *(f"{name} ({file})" for name in clashing)])[len(taken) :]
    renamed = dict(zip(clashing, new_names, strict=True))
    return added.drop(columns=shared[agrees]).rename(columns=renamed), renamed


def _unmatched(ours: pd.Series, theirs: pd.Series) -> str:
    sides = (("first", ours), ("second", theirs))
    return "".join(f" Left out of the {side} file: {listed(ids.fillna('no ID'))}." for side, ids in sides if len(ids))


def _remarks(on: str, loose: int, copies: int, renamed: dict[str, str]) -> Iterator[Finding]:
    yield from loose_matches(on, loose)
    if copies:
        yield Finding("join-copies", on, f"Ignored {counted(copies, 'exact copy row')} in the second file.")
    if renamed:
        message = (
            f"The files disagree on {listed(renamed)}. The second file's values are in {listed(renamed.values())}."
        )
        yield Finding("join-clash", None, message)
