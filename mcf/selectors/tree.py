"""AW-DT: a fully grown entropy tree that regrows only the subtrees which split on a dropped feature.

A node is a span of `Tree.rows`. While it grows it has a list of its non-empty bins with their counts. Only the
smaller child is counted; the larger one's list is what remains.

For a time to an event each patient counts as several spells at risk, of which at most one ends in the event. The
entropy of the spells is the deviance of a constant hazard in each node, as in a relative-risk tree.
"""

from copy import copy, deepcopy
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from mcf.arrays import Flags, Floats, Ints
from mcf.compiled import inner, kernel
from mcf.linear.vectors import last_up_to
from mcf.selectors.bins import Bins, keep_features
from mcf.selectors.elimination import TIE

# Two numbers share a word: events over patients in a count, and the run over the bin in a key.
HALF, LOW = 32, 2**32 - 1
# Bins are marked as touched in blocks of 2**BLOCK.
BLOCK = 4
# A shallow tree splits no node smaller than this share of the rarer outcome.
LEAST_SHARE = 0.05
# The spells at risk of the average patient.
SPELLS = 16
# A survival tree has no pure nodes to stop at. It splits none that expects fewer events than this, or that share.
LEAST_EVENTS = 10


class Tree(NamedTuple):
    """A split is stored at the place in `rows` where its children meet, which no other split shares."""

    rows: Ints
    place: Ints
    low: Ints
    high: Ints
    feature: Ints
    gain: Floats


class Scratch(NamedTuple):
    unit: Ints  # each patient's own count
    x_log_x: Floats
    tally: Ints  # by bin; zero between uses for every live feature
    touched: Flags
    keys: Ints  # the lists of all pending nodes, end to end
    counts: Ints
    pending: Ints
    reach: Ints
    least: int  # the fewest patients, or spells, in a node that may split


class TreeVoter:
    """Scores a feature by its total information gain in bits, weighted by the share of patients in each node."""

    def __init__(self, bins: Bins, y: Flags, shallow: bool = False, exposure: Floats | None = None) -> None:
        n, p = len(y), len(bins.run_starts) // 2
        self._bins, self._listed = bins, p
        spells, least = np.ones(n, np.int64), LEAST_SHARE * min(y.sum(), n - y.sum()) * shallow
        if exposure is not None:
            spells = np.maximum(np.rint(SPELLS * exposure / (exposure.mean() or 1.0)), 1).astype(np.int64)
            least = spells.sum() * max(LEAST_EVENTS / max(y.sum(), 1), LEAST_SHARE)
            least = min(least, spells.sum())
        self._work = _scratch(bins, spells + (y.astype(np.int64) << HALF), int(least))
        # A root split on a feature that does not exist makes the first call grow the whole tree.
        self._tree = Tree(np.arange(n), np.arange(n), np.zeros(n, np.int64), np.full(n, n), np.full(n, -1), np.zeros(n))
        self._tree.feature[0] = self._n_features = p
        self.scores(np.arange(p))

    def scores(self, survivors: Ints) -> Floats:
        alive, gains = np.zeros(self._n_features + 1, bool), np.zeros(self._n_features)
        alive[survivors] = True
        if len(survivors) < 0.8 * self._listed:
            self._bins, self._listed = keep_features(self._bins, alive[:-1]), len(survivors)
        _regrow(self._tree, self._bins, self._work, alive, gains)
        return gains[survivors]

    def copy(self) -> "TreeVoter":
        twin = copy(self)
        twin._tree = deepcopy(self._tree)
        twin._work = _scratch(self._bins, self._work.unit, self._work.least)
        return twin


def _scratch(bins: Bins, unit: Ints, least: int) -> Scratch:
    n, n_bins, counts = len(unit), len(bins.run), np.arange((unit & LOW).sum() + 1)
    # Each list in waiting is followed by one for at most half as many patients.
    longest_first = np.sort(np.diff(bins.row_starts))[::-1].cumsum()
    room = 1 + sum(min(n_bins, longest_first[(n >> depth) - 1]) + 1 for depth in range(n.bit_length()))
    return Scratch(
        unit=unit,
        x_log_x=xlogy(counts, counts) / np.log(2),
        tally=np.zeros(((n_bins >> BLOCK) + 1) << BLOCK, np.int64),
        touched=np.zeros((n_bins >> BLOCK) + 1, bool),
        keys=np.empty(room, np.int64),
        counts=np.empty(room, np.int64),
        pending=np.empty((n.bit_length() + 2, 5), np.int64),
        reach=np.zeros(n, np.int64),
        least=least,
    )


@kernel
def _regrow(tree: Tree, bins: Bins, work: Scratch, alive: Flags, gains: Floats) -> None:
    n, feature, reach = len(tree.rows), tree.feature, work.reach
    for at in range(n):
        if feature[at] >= 0 and not alive[feature[at]]:
            reach[tree.low[at]] = max(reach[tree.low[at]], tree.high[at])
    feature[0] = -1
    done = 0
    for low in range(n):
        high, reach[low] = reach[low], 0
        if high > done:
            for at in range(low + 1, high):
                feature[at] = -1
            _grow(tree, bins, work, alive, low, high)
            done = high
    for at in range(n):
        if feature[at] >= 0:
            gains[feature[at]] += tree.gain[at]


@inner
def _grow(tree: Tree, bins: Bins, work: Scratch, alive: Flags, low: int, high: int) -> None:
    total, end = _list_bins(tree, bins, work, alive, low, high)
    waiting = _push(work, np.int64(0), low, high, total, np.int64(0), end)
    while waiting:
        waiting -= 1
        node = work.pending[waiting]
        low, high, total, start, end = node[0], node[1], node[2], node[3], node[4]
        key, parted, gain = _best_split(work.keys[start:end], work.counts[start:end], work.x_log_x, total)
        if key < 0:
            continue
        middle = _partition(tree, bins, key, low, high)
        tree.low[middle], tree.high[middle] = low, high
        tree.feature[middle], tree.gain[middle] = key >> (HALF + 1), gain / len(tree.rows)
        small, large = (low, middle, parted), (middle, high, total - parted)
        if 2 * middle > low + high:
            small, large = large, small
        if _may_split(small[2], work.least) or _may_split(large[2], work.least):
            _tally(tree, bins, work, small[0], small[1])
            large_end, small_end = _divide_list(work, start, end)
            waiting = _push(work, waiting, large[0], large[1], large[2], start, large_end)
            waiting = _push(work, waiting, small[0], small[1], small[2], end, small_end)


@inner
def _may_split(count: int, least: int) -> bool:
    return 0 < count >> HALF < count & LOW and count & LOW >= least


@inner
def _push(work: Scratch, waiting: int, low: int, high: int, total: int, start: int, end: int) -> int:
    node = work.pending[waiting]
    node[0], node[1], node[2], node[3], node[4] = low, high, total, start, end
    return waiting + _may_split(total, work.least)


@inner
def _list_bins(tree: Tree, bins: Bins, work: Scratch, alive: Flags, low: int, high: int) -> tuple[int, int]:
    """Start the lists with that of one node. Returns the node's count and the length of its list."""
    total, size = 0, 0
    for at in range(low, high):
        row = tree.rows[at]
        unit = work.unit[row]
        total += unit
        for entry in range(np.uint64(bins.row_starts[row]), np.uint64(bins.row_starts[row + 1])):
            work.tally[bins.of_rows[entry]] += unit
            work.touched[bins.of_rows[entry] >> BLOCK] = True
    for block in range(len(work.touched)):
        if work.touched[block]:
            work.touched[block] = False
            for number in range(block << BLOCK, min((block + 1) << BLOCK, len(bins.run))):
                run, count = np.int64(bins.run[number]), work.tally[number]
                work.keys[size], work.counts[size], work.tally[number] = run << HALF | number, count, 0
                size += (count != 0) & alive[run >> 1]
    return total, size


@inner
def _tally(tree: Tree, bins: Bins, work: Scratch, low: int, high: int) -> None:
    for at in range(low, high):
        row = tree.rows[at]
        unit = work.unit[row]
        for entry in range(np.uint64(bins.row_starts[row]), np.uint64(bins.row_starts[row + 1])):
            work.tally[bins.of_rows[entry]] += unit


@inner
def _divide_list(work: Scratch, start: int, end: int) -> tuple[np.int64, np.int64]:
    """Move the tally into a new list after this one, and keep the rest in place. Returns where each ends."""
    keys, counts, tally = work.keys, work.counts, work.tally
    rest, moved = np.uint64(start), np.uint64(end)
    for at in range(np.uint64(start), np.uint64(end)):
        key, whole = keys[at], counts[at]
        part, tally[key & LOW] = tally[key & LOW], 0
        keys[moved], counts[moved] = key, part
        keys[rest], counts[rest] = key, whole - part
        moved += np.uint64(part != 0)
        rest += np.uint64(part != whole)
    return np.int64(rest), np.int64(moved)


@inner
def _bits(x_log_x: Floats, count: int) -> float:
    """A node's entropy times its size."""
    patients, events = np.uint64(count & LOW), np.uint64(count >> HALF)
    return x_log_x[patients] - x_log_x[events] - x_log_x[patients - events]


@inner
def _best_split(keys: Ints, counts: Ints, x_log_x: Floats, total: int) -> tuple[int, int, float]:
    """The key of the last bin to part from the rest (−1 if none can), the count that parts, and the bits gained."""
    tie = TIE * (total & LOW)
    best, best_key, best_count = np.inf, -1, 0
    run, parted = -1, 0
    for at in range(len(keys)):
        key = keys[at]
        parted = counts[at] + parted * (key >> HALF == run)
        run = key >> HALF
        left = _bits(x_log_x, parted) + _bits(x_log_x, total - parted)
        if left > best + tie or parted == total:
            continue
        # In a descending run, later means a lower threshold, which wins a tie.
        if left < best - tie or (run & 1 and run == best_key >> HALF):
            best, best_key, best_count = left, key, parted
            if best <= tie:
                break
    return best_key, best_count, max(_bits(x_log_x, total) - best, 0.0)


@inner
def _partition(tree: Tree, bins: Bins, key: int, low: int, high: int) -> int:
    """Move the patients in the run's bins up to the key's to the front of the node. Returns where they end."""
    run, last = key >> HALF, key & LOW
    first_entry, end_entry = bins.run_starts[run], bins.bin_starts[last + 1]
    middle = low
    if end_entry - first_entry < 24 * (high - low):
        for entry in range(first_entry, end_entry):
            at = tree.place[bins.rows[entry]]
            if np.uint64(at - low) < np.uint64(high - low):
                _swap(tree.rows, tree.place, at, middle)
                middle += 1
        return middle
    for at in range(low, high):
        row = tree.rows[at]
        entry = last_up_to(bins.of_rows, bins.row_starts[row], bins.row_starts[row + 1], last)
        if entry >= 0 and bins.run[bins.of_rows[entry]] == run:
            _swap(tree.rows, tree.place, at, middle)
            middle += 1
    return middle


@inner
def _swap(rows: Ints, place: Ints, one: int, other: int) -> None:
    rows[one], rows[other] = rows[other], rows[one]
    place[rows[one]], place[rows[other]] = one, other
