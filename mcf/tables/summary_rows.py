"""Rows that sum or average other rows, found by their values.

Each number of a row is weighed by how unlikely a patient would be to match the sum or the mean by chance. A row
is a summary if its numbers together are far less likely than any of the table's patients would give.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcf.arrays import Floats, Ints, distinct_counts
from mcf.tables.cells import Cells, Kind
from mcf.tables.grid import BLANK, Codes
from mcf.tables.names import shapes

_MAX_COLUMNS = 24
_ROWS_TO_SAMPLE = 1000
_ROWS_FOR_FORM = 50
_NEAR_ROWS = 30
_MAX_CLOSING_ROWS = 8
_MAX_GRAND_TOTALS = 3
# How often a cell of a true summary agrees; the others hold counts, ratios or stale numbers.
_AGREES = 0.7
# The odds asked for, for each row of the table, and the odds that a row unlike a patient's starts with.
_ODDS, _ODDS_IF_UNLIKE = 10_000, 30
# Up to these log odds, a cell may agree only because a column like its own does.
_COARSE = 4
# Few rows add up by chance too often, unless the row under them is also unlike a patient's.
_FEWEST_ROWS = 5


@dataclass(frozen=True)
class _Part:
    """For each column, the sum of some rows and how many of them have a number."""

    sums: Floats
    counts: Floats

    def __sub__(self, other: "_Part") -> "_Part":
        return _Part(self.sums - other.sums, self.counts - other.counts)


def summary_rows(codes: Codes, cells: Cells) -> Ints:
    """The positions of totals, subtotals, means and the statistics beside them, among the rows of a table."""
    if len(codes) < 4 or not (table := _Table(codes, cells)).values.shape[1]:
        return np.zeros(0, np.int64)
    found = {*_running_totals(table), *_grand_totals(table), *_closing_statistics(table)}
    return np.array(sorted(found), np.int64)


def _last_places(values: Floats) -> Floats:
    """The unit of each number's last decimal: 0.1 for 53.2, and 1 for a whole number."""
    places = np.full(values.shape, 1e-6)
    for scale, place in zip(10.0 ** np.arange(6, -1, -1), 10.0 ** np.arange(-6, 1), strict=True):
        scaled = values * scale
        places[np.abs(scaled - np.rint(scaled)) < 1e-5] = place
    return places


def _independence(values: Floats) -> Floats:
    """For each column, one over the number of columns that rise and fall with it, itself included."""
    ranks = pd.DataFrame(values).rank()
    chance = 2 / len(values)
    shared = (np.nan_to_num(ranks.corr().to_numpy()) ** 2 - chance) / (1 - chance)
    return 1 / np.maximum(shared.clip(0).sum(axis=0), 1)


class _Table:
    """The numbers in a table's most varied columns, and what is usual in them."""

    def __init__(self, codes: Codes, cells: Cells) -> None:
        self.codes, self.cells, self.size = codes, cells, len(codes)
        sampled = np.unique(np.random.default_rng(0).integers(self.size, size=_ROWS_TO_SAMPLE))
        sampled = sampled if self.size > _ROWS_TO_SAMPLE else np.arange(self.size)
        columns = np.unique(np.linspace(0, codes.shape[1] - 1, 200).astype(int))
        kinds = cells.kinds[seen := codes[np.ix_(sampled, columns)]]
        holds_numbers = (kinds & Kind.NUMBER > 0).sum(axis=0) > (kinds & (Kind.TEXT | Kind.DATE) > 0).sum(axis=0)
        is_full = (seen != BLANK).mean(axis=0) > 0.5
        self.full = columns[is_full]
        # Among names, where no two follow one pattern, "Total" is just another.
        texts = np.flatnonzero(is_full & ~holds_numbers)[:_MAX_COLUMNS]
        words = (cells.words.at(seen[:_ROWS_FOR_FORM, column]) for column in texts)
        self.labels = columns[texts[[len(shapes(column)) <= len(column) / 2 for column in words]]]
        variety = distinct_counts(np.sort(cells.values[seen], axis=0))
        best_first = np.lexsort((-variety, codes[-1, columns] == BLANK))
        # A very long table gives its totals away in few columns.
        most = int(np.clip(500_000 // self.size, 4, _MAX_COLUMNS))
        is_varied = holds_numbers & (variety > 1)
        chosen = codes.T[columns[best_first[is_varied[best_first]][:most]]]
        self.values = np.empty(chosen.shape).T
        self._sums = np.zeros((self.size + 1, len(chosen)), order="F")
        self._counts = np.zeros(self._sums.shape, np.int32, order="F")
        for j, column in enumerate(chosen):
            # A spreadsheet's SUM skips text such as <0.5.
            is_number = cells.kinds.take(column) & Kind.NUMBER > 0
            self.values[:, j] = np.where(is_number, cells.values.take(column).clip(-1e100, 1e100), np.nan)
            np.where(is_number, self.values[:, j], 0).cumsum(out=self._sums[1:, j])
            is_number.cumsum(dtype=np.int32, out=self._counts[1:, j])
        self.weights = _independence(self.values[sampled])
        self.sorted = [np.sort(column[~np.isnan(column)]) for column in self.values[sampled].T]
        self.spread = np.array([column.std() for column in self.sorted])
        self.high = np.array([np.quantile(np.abs(column), 0.95, method="lower") for column in self.sorted])
        self.places = np.array([np.quantile(_last_places(column), 0.3) for column in self.sorted])

    def above(self, rows: Ints | int) -> _Part:
        return _Part(self._sums[rows], self._counts[rows].astype(float))

    def of(self, rows: Ints) -> _Part:
        return _Part(np.nansum(self.values[rows], axis=0), np.isfinite(self.values[rows]).sum(axis=0, dtype=float))

    def share(self, low: Floats, high: Floats) -> Floats:
        """How much of each column lies between two numbers."""
        return np.column_stack(
            [
                np.maximum(column.searchsorted(high[:, j], "right") - column.searchsorted(low[:, j]), 1) / len(column)
                for j, column in enumerate(self.sorted)
            ]
        )

    def is_unlike(self, row: int, patients: Ints) -> bool:
        """Whether a row has a blank where patients have none, or a label of another pattern than theirs."""
        patients = patients[-_ROWS_FOR_FORM:]
        blanks = self.full[self.codes[row, self.full] == BLANK]
        if (self.codes[np.ix_(patients, blanks)] != BLANK).all(axis=0).any():
            return True
        columns = (self.cells.words.at(self.codes[np.append(row, patients), column]) for column in self.labels)
        return any(not shapes(words[:1]) <= shapes(words[1:]) for words in columns)

    def weigh(self, rows: Ints, parts: _Part) -> tuple[Floats, Floats, Floats]:
        """For rows against parts: log odds as sums, log odds as sums or means, and the share of cells that agree."""
        values = np.broadcast_to(self.values[rows], np.broadcast_shapes(self.values[rows].shape, parts.sums.shape))
        counts, size, place = np.maximum(parts.counts, 1), np.abs(values), _last_places(values)
        rounding = 0.5001 * place + 1e-9 * size
        # The rows may have been rounded after they were added up.
        drift = np.where(self.places < 1, self.places, 0) * 0.9 * np.sqrt(counts)
        is_sum = (np.abs(values - parts.sums) <= rounding + drift) & (parts.counts > 1)
        is_mean = (np.abs(values - parts.sums / counts) <= rounding + drift / counts) & (parts.counts > 1)
        as_far_out = self.share(np.where(values < 0, -np.inf, values), np.where(values < 0, values, np.inf))
        as_near = self.share(values - rounding, values + rounding)
        sum_chance = np.maximum(as_far_out, as_near) * np.minimum(2 * (rounding + drift) / (size + 1e-300), 1)
        sum_chance = np.where(as_far_out < 0.4, sum_chance, np.maximum(sum_chance, as_near))
        mean_chance = np.maximum(2 * (rounding + drift / counts) / (self.spread + 1e-300), (as_near > 0.1) * as_near)
        mean_chance = np.where(place < self.places / 2, mean_chance * as_near, np.maximum(mean_chance, as_near))
        is_count = values == parts.counts.max(axis=-1, keepdims=True)
        is_silent = np.isnan(values) | is_count | (values == parts.counts)
        miss = np.where(is_silent | (size > 2 * self.high), 0, np.log(1 - _AGREES))
        as_sum = np.where(is_sum, self._log_odds(sum_chance), miss)
        as_mean = np.where(is_mean, self._log_odds(mean_chance), miss)
        agreeing = (is_sum | is_mean).sum(axis=1) / np.maximum((is_sum | is_mean | ~is_silent).sum(axis=1), 1)
        return as_sum.sum(axis=1), np.maximum(as_sum, as_mean).sum(axis=1), agreeing

    def _log_odds(self, chance: Floats) -> Floats:
        alone = np.log(_AGREES / chance.clip(1e-9, _AGREES))
        return alone - (1 - self.weights) * np.minimum(alone, _COARSE)

    def first_summary(self, rows: Ints, parts: _Part, patients: Ints, tries: int) -> int | None:
        """The first pair of a row and a part in which the row sums or averages the part, out of `tries` rows."""
        as_sum, as_either, agreeing = self.weigh(rows, parts)
        needed, allowance = np.log(_ODDS * tries), np.log(_ODDS_IF_UNLIKE)
        lengths = np.broadcast_to(parts.counts.max(axis=-1), as_sum.shape)
        # A patient whose gaps were filled with means agrees in some columns, or has an ID like the others.
        best = np.where(agreeing >= _AGREES, as_either, as_sum)
        is_bare = not len(self.labels)
        plain = np.where((agreeing == 1) & is_bare, as_either, as_sum)
        for at in np.flatnonzero(best + allowance > needed):
            row = int(np.broadcast_to(rows, best.shape)[at])
            if (plain[at] > needed and lengths[at] >= _FEWEST_ROWS) or self.is_unlike(row, patients[patients < row]):
                return int(at)
        return None


def _running_totals(table: _Table) -> list[int]:
    """Summaries of the rows since an earlier summary, or since the top."""
    found: list[int] = []
    # Where each group starts, as the part of the table above it that is patients.
    starts, removed, start = [table.above(0)], table.above(0), 0
    landmarks, patients = _landmarks(table), np.arange(2)
    while start < table.size:
        row = start if found and _closes_earlier_groups(table, start, starts, removed, patients) else None
        if row is None:
            row = _next_subtotal(table, start, landmarks, found)
            if row is None:
                break
            patients = np.arange(start, row)
            starts.append(table.above(row) - removed)
        found.append(row)
        start = row + 1
        removed = table.above(start) - starts[-1]
    return found


def _closes_earlier_groups(table: _Table, row: int, starts: list[_Part], removed: _Part, patients: Ints) -> bool:
    earlier = [starts[0], *starts[-50:-1]]
    tops = _Part(np.array([part.sums for part in earlier]), np.array([part.counts for part in earlier]))
    return table.first_summary(np.array([row]), table.above(row) - removed - tops, patients, len(earlier)) is not None


def _next_subtotal(table: _Table, start: int, landmarks: Ints, found: list[int]) -> int | None:
    near = np.arange(start + 1, min(start + _ROWS_TO_SAMPLE, table.size))
    # A row in the very form of the last summary is one, even if its group is too small to tell by the numbers.
    echo = _echo(table, near[:_NEAR_ROWS], found[-1], start) if len(found) > 1 else None
    for rows in (near[:_NEAR_ROWS], np.union1d(near[_NEAR_ROWS:], landmarks[landmarks > start + _NEAR_ROWS])):
        if not len(rows):
            continue
        parts = table.above(rows) - table.above(start)
        patients = np.arange(start, start + _ROWS_FOR_FORM)
        at = table.first_summary(rows, parts, patients, min(table.size, 10) if found else table.size)
        if at is not None or echo is not None:
            return min(row for row in (echo, None if at is None else int(rows[at])) if row is not None)
    return None


def _echo(table: _Table, rows: Ints, summary: int, start: int) -> int | None:
    is_blank = table.codes[np.ix_(rows, table.full)] == BLANK
    for row in rows[(is_blank == (table.codes[summary, table.full] == BLANK)).all(axis=1)][:2]:
        part = table.above(row) - table.above(start)
        statistics = np.array([part.sums, part.sums / np.maximum(part.counts, 1)])
        if _gives_one_of(table.values[row], statistics) and table.is_unlike(row, np.arange(start, row)):
            label = table.cells.words.at(table.codes[[row, summary], :][:, table.labels[:1]].ravel())
            if is_blank[row - rows[0]].any() or len(shapes(label)) == 1:
                return int(row)
    return None


def _landmarks(table: _Table) -> Ints:
    """Where a summary of very many rows can be: at the end, at a column's largest numbers, or at a rare blank."""
    rows = [np.arange(max(table.size - _MAX_CLOSING_ROWS, 0), table.size)]
    if table.size > _ROWS_TO_SAMPLE:
        for column, usual in zip(table.values.T, table.sorted, strict=True):
            rows.append(np.flatnonzero(column > 20 * abs(usual[-len(usual) // 100]))[:_ROWS_TO_SAMPLE])
        blanks = (np.flatnonzero(table.codes[:, column] == BLANK) for column in table.full[:_MAX_COLUMNS])
        rows += [blank for blank in blanks if len(blank) <= _ROWS_FOR_FORM]
    return np.unique(np.concatenate(rows))


def _grand_totals(table: _Table) -> Ints:
    """The few largest rows, wherever they are, if each is the sum of all the others."""
    whole = table.above(table.size)
    # Such a row holds at least its share of a column's sum, with as many like it as are looked for.
    votes = np.count_nonzero(np.abs(table.values) * (_MAX_GRAND_TOTALS + 1.1) > np.abs(whole.sums), axis=1)
    largest = np.flatnonzero(votes)
    largest = largest[np.argsort(-votes[largest], kind="stable")][:_MAX_GRAND_TOTALS]
    for count in range(len(largest), 0, -1):
        rows = largest[:count]
        part = whole - table.of(rows)
        patients = np.setdiff1d(np.arange(min(table.size, _ROWS_FOR_FORM)), rows)
        odds = table.weigh(rows, part)[0]
        shortfall = np.log(_ODDS * table.size) - odds.mean()
        if part.counts.max() < _FEWEST_ROWS or odds.min() < np.log(table.size * _ODDS_IF_UNLIKE):
            continue
        if shortfall < 0 or (
            shortfall < np.log(_ODDS_IF_UNLIKE) and all(table.is_unlike(row, patients) for row in rows)
        ):
            return rows
    return largest[:0]


def _closing_statistics(table: _Table) -> Ints:
    """A block at the end with a sum or a mean of the rows above, among counts, medians, spreads and extremes."""
    for end in range(max(table.size - _MAX_CLOSING_ROWS, 3), table.size - 1):
        rows, patients = np.arange(end, table.size), np.arange(max(end - _ROWS_FOR_FORM, 0), end)
        part = table.above(end)
        if table.first_summary(rows, part, patients, table.size) is None:
            continue
        above = np.ma.masked_invalid(table.values[:end])
        others = (np.ma.median(above, axis=0), above.std(0, ddof=1), above.std(0), above.min(0), above.max(0))
        statistics = np.ma.array([part.sums, part.counts, above.mean(0), *others]).filled(np.nan)
        if all(
            _gives_one_of(table.values[row], statistics) and table.is_unlike(row, patients) for row in rows.tolist()
        ):
            return rows
    return np.zeros(0, np.int64)


def _gives_one_of(values: Floats, statistics: Floats) -> bool:
    agrees = np.abs(values - statistics) <= 0.5001 * _last_places(values) + 1e-9 * np.abs(values)
    return bool(agrees.sum(axis=1).max() >= max(_AGREES * np.isfinite(values).sum(), 1))
