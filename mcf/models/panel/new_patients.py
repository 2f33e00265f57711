"""A new table's columns as a panel's features, and what is doubtful about their values."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from mcf.arrays import Flags, Floats
from mcf.cohort.normalisation import Normalisation
from mcf.errors import InputError
from mcf.findings import Finding, Wording, private
from mcf.models.panel.terms import Term, blank_level
from mcf.tables.column import Column, columns_of
from mcf.tables.known import KnownCells, find_columns, read_cells
from mcf.tables.wording import listed

# Far outside the training range: beyond it by this share of its width, or this share of a positive minimum.
FAR = 0.25
# Another scale: a median this many times higher or lower, with this little chance of being luck.
FOLD, LUCK = 2, 0.001
# Beyond this share of blanks, a total or a quotient is in doubt.
MOST_BLANK = 0.25
OTHER_SCALE = "other-scale"
GRADES = range(11)


@dataclass(frozen=True, eq=False)
class NewPatients:
    """The features with gaps as NaN, a note for each row, and the same doubts by column, the widest first."""

    X: Floats
    notes: list[str]
    findings: tuple[Finding, ...]
    # The table's columns that were read.
    sources: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _Doubt:
    code: str
    rows: Flags
    what: str
    detail: str | Wording


def read_patients(
    table: pd.DataFrame, columns: Sequence[Column], terms: Sequence[Term], normalisation: Normalisation | None
) -> NewPatients:
    table = table.set_axis(table.columns.map(str), axis="columns")
    sources, cells = _recorded(table, columns, normalisation)
    notes, findings = np.full(len(table), "", dtype=object), []
    if normalisation:
        for column in normalisation.recorded(columns):
            _require_readable(column, cells[column.name], table[sources[column.name]])
        for doubt in (doubt for doubt in _basis_doubts(normalisation, cells) if doubt.rows.any()):
            notes[doubt.rows] += f"the sample {doubt.what}; "
            findings.append(Finding.of(doubt.code, None, f"The sample {doubt.what} {_where(doubt)}. " + doubt.detail))
        cells = _normalised(cells, normalisation)
    doubted: list[tuple[Column, _Doubt]] = []
    for column in columns:
        read, written = cells[column.name], table[sources[column.name]]
        its_terms = [term for term in terms if term.column == column.name]
        _require_readable(column, read, written)
        findings += _other_scale(column, its_terms[0], read.values)
        for doubt in (doubt for doubt in _doubts(column, its_terms, read, written) if doubt.rows.any()):
            notes[doubt.rows] += f"{column.shown} {doubt.what}; "
            doubted.append((column, doubt))
    for column, doubt in sorted(doubted, key=lambda pair: -pair[1].rows.sum()):
        said = f"'{column.shown}' {doubt.what} {_where(doubt)}. " + doubt.detail
        findings.append(Finding.of(doubt.code, column.name, said))
    X = feature_values(columns, cells, [(term.column, term.level) for term in terms])
    return NewPatients(X, [note.removesuffix("; ") for note in notes], tuple(findings), tuple(sources.values()))


def _where(doubt: _Doubt) -> str:
    return f"in {doubt.rows.sum():,} of {len(doubt.rows):,} rows" if len(doubt.rows) > 1 else "for this patient"


def read_columns(
    table: pd.DataFrame, columns: Sequence[Column], normalisation: Normalisation | None
) -> tuple[dict[str, str], dict[str, KnownCells]]:
    """For each column's name, where the table has it, and its cells."""
    sources, cells = _recorded(table, columns, normalisation)
    return sources, _normalised(cells, normalisation) if normalisation else cells


def _basis(normalisation: Normalisation, cells: Mapping[str, KnownCells]) -> Floats:
    return np.column_stack([cells[column.name].values for column in normalisation.basis])


def _normalised(cells: dict[str, KnownCells], normalisation: Normalisation) -> dict[str, KnownCells]:
    divisors = normalisation.divisors(_basis(normalisation, cells))
    return cells | {
        name: replace(cells[name], values=cells[name].values / divisors, blank=cells[name].blank | np.isnan(divisors))
        for name in normalisation.names
        if name in cells
    }


def _basis_doubts(normalisation: Normalisation, cells: Mapping[str, KnownCells]) -> Iterator[_Doubt]:
    basis = _basis(normalisation, cells)
    lacking = np.isnan(normalisation.divisors(basis))
    what = f"'{normalisation.by.name}'" if normalisation.by else "measurement"
    yield _Doubt(
        "not-normalised", lacking, f"has no positive {what} to normalise by", "Its measurements count as blank."
    )
    thin = ~lacking & (np.isnan(basis).mean(axis=1) > MOST_BLANK)
    yield _Doubt(
        "thin-sample", thin, "lacks many of the values that normalise it", "The rest were used, so its risk may be off."
    )


def _recorded(
    table: pd.DataFrame, columns: Sequence[Column], normalisation: Normalisation | None
) -> tuple[dict[str, str], dict[str, KnownCells]]:
    columns = normalisation.recorded(columns) if normalisation else columns
    try:
        sources, written = find_columns(table, columns), columns_of(table)
    except InputError as error:
        if normalisation is None:
            raise
        raise InputError(f"{error} The model normalises: each measurement is {normalisation.rule}.") from error
    return sources, {
        column.name: read_cells(table[sources[column.name]], column, written[sources[column.name]])
        for column in columns
    }


def feature_values(
    columns: Sequence[Column], cells: Mapping[str, KnownCells], features: Sequence[tuple[str, str | None]]
) -> Floats:
    """Rows by features, each of which is a column's name and perhaps a level."""
    levels = {column.name: column.levels for column in columns}
    return np.column_stack([_feature(cells[name].values, levels[name], level) for name, level in features])


def _feature(values: Floats, levels: Sequence[str], level: str | None) -> Floats:
    """As in training, a gap stays a gap between two levels, and otherwise has no level."""
    if level is None:
        return values
    return np.where(np.isnan(values) & (len(levels) == 2), np.nan, values == levels.index(level))


def cohort_digest(X: Floats) -> str:
    """One hash of all of these patients, in any order, at a precision that survives saving as text."""
    rows = pd.util.hash_pandas_object(pd.DataFrame(X.astype(np.float32)), index=False)
    return hashlib.sha256(np.sort(rows.to_numpy()).tobytes()).hexdigest()


def _require_readable(column: Column, cells: KnownCells, written: pd.Series) -> None:
    """Filling in most of a column would give risks that look right and ignore it."""
    unread, filled = int(cells.unread.sum()), int((~cells.blank).sum())
    if 2 * unread > filled:
        raise InputError(
            f"'{written.name}' holds {_unread(cells, written)} in {unread:,} of its {filled:,} filled cells, "
            f"and the model needs {_expected(column)}. Write the values that way, or leave unknown ones blank."
        )


def _expected(column: Column) -> str:
    if column.levels:
        return f"one of {listed(column.levels, 10)}"
    return f"numbers in {column.unit}" if column.unit else "numbers"


def _doubts(column: Column, terms: Sequence[Term], cells: KnownCells, written: pd.Series) -> Iterator[_Doubt]:
    held = private(f"It holds {_unread(cells, written)}, and the", "The") + f" model needs {_expected(column)}. "
    if column.levels:
        level = blank_level(column, terms)
        treated = "That counts as none of its levels." if level is None else f"That counts as '{level}'."
        # In a tick box a blank is an answer.
        yield _Doubt("blank-values", cells.blank & (len(column.levels) > 1), "is blank", treated)
        yield _Doubt("unseen-category", cells.unread, "has a category not seen in training", held + treated)
        return
    # What fills a gap or stands for a limit can be one training patient's value.
    filled = "That counts as " + private(f"{terms[0].fill:,.4g}", "the usual value") + ", as gaps did in training."
    yield _Doubt("blank-values", cells.blank, "is blank", filled)
    yield _Doubt("not-a-number", cells.unread, "is not a usable number", held + filled)
    remarked = np.broadcast_to(cells.remarked, len(cells.values))
    yield _Doubt("remark", remarked, "has a remark beside its number", "The number was used, as in training.")
    for end, side, value in ((-np.inf, "below", column.below), (np.inf, "above", column.above)):
        counts_as = "That counts as " + private(f"{value:,.4g}", "a value at that end of the training range") + "."
        yield _Doubt("beyond-limit", cells.values == end, f"is {side} a limit", counts_as)
    how, suspect = ("outside", "coding") if _are_grades(cells.values, column) else ("far outside", "units")
    advice = f"Training values ran from about {column.low:,.10g} to {column.high:,.10g}. Check the {suspect}."
    yield _Doubt("out-of-range", _is_far(cells.values, column), f"is {how} the training range", advice)


def _are_grades(values: Floats, column: Column) -> bool:
    """Small whole numbers, here as in training, have no unit to get wrong."""
    return column.whole and bool(np.isin(np.r_[column.low, column.high, values[np.isfinite(values)]], GRADES).all())


def _is_far(values: Floats, column: Column) -> Flags:
    assert column.low is not None and column.high is not None
    margin = FAR * (column.high - column.low)
    lowest = max(column.low - margin, FAR * column.low) if column.low > 0 else column.low - margin
    return np.isfinite(values) & ((values < lowest) | (values > column.high + margin))


def _other_scale(column: Column, term: Term, values: Floats) -> list[Finding]:
    """About the whole column, so it is in no row's notes."""
    values = values[np.isfinite(values)]
    if term.quartiles is None or not len(values):
        return []
    (lower, trained, upper), median = term.quartiles, float(np.median(values))
    beyond = int(max((values < lower).sum(), (values > upper).sum()))
    if 2 * beyond <= len(values) or bdtrc(beyond - 1, len(values), 0.25) > LUCK:
        return []
    how, side = "far", "higher" if median > trained else "lower"
    if min(median, trained) > 0:
        if (fold := max(median / trained, trained / median)) < FOLD:
            return []
        how = f"about {float(f'{fold:.2g}'):,.10g} times"
    cause = "coded another way" if _are_grades(values, column) else "in another unit"
    message = (
        f"The whole column '{column.shown}' is {how} {side} than in training"
        + private(f": its median is {median:,.4g}, against about {trained:,.10g}")
        + f". If it is {cause}, every risk is wrong. Convert it first."
    )
    return [Finding.of(OTHER_SCALE, term.column, message)]


def _unread(cells: KnownCells, written: pd.Series) -> str:
    unit = f" (in {cells.other_unit})" if cells.other_unit else ""
    return listed(written[cells.unread].astype("str").unique()) + unit
