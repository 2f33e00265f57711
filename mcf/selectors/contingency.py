"""The chi-square filter: Pearson's test of each feature, cut at its quartiles, against the outcome."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from mcf.arrays import Flags, Floats, Ints, Matrix, dense_blocks
from mcf.compiled import kernel

QUARTILES = np.array([0.25, 0.5, 0.75])
BLOCK_CELLS = 60_000


@dataclass(frozen=True)
class ChiSquareScores:
    statistic: Floats
    log_p: Floats
    order: Ints

    def kept(self, chi2_keep: int | float) -> int:
        """How many features pass a cutoff, given as a count or a p-value. The best one always does."""
        if chi2_keep >= 1:
            return min(int(chi2_keep), len(self.order))
        return min(max(1, int(np.count_nonzero(self.log_p <= np.log(chi2_keep)))), len(self.order))


def chi_square(X: Matrix, y: Flags) -> ChiSquareScores:
    """Order by p-value, then by position. A constant column comes after all that vary."""
    statistic, freedom = _pearson(*_count_bins(X, y))
    log_p = _log_tail(statistic, freedom)
    return ChiSquareScores(statistic, log_p, np.lexsort((freedom == 0, log_p)))


def residual_chi_square(X: Matrix, residuals: Floats, variances: Floats, skipped: Ints) -> ChiSquareScores:
    """The same test of what a model left of the outcome: observed less expected, by bin. `skipped` get no place."""
    patients, excess, variance = _sum_bins(X, np.array([np.ones(len(residuals)), residuals, variances]))
    statistic = np.where(patients > 0, excess**2 / np.maximum(variance, 1e-9), 0).sum(axis=1)
    freedom = np.count_nonzero(patients, axis=1) - 1
    statistic[freedom == 0] = 0
    return by_p_value(statistic, freedom, skipped)


def by_p_value(statistic: Floats, freedom: Ints, skipped: Ints) -> ChiSquareScores:
    log_p = _log_tail(statistic, freedom)
    log_p[skipped] = 0
    order = np.lexsort((freedom == 0, log_p))
    return ChiSquareScores(statistic, log_p, order[~np.isin(order, skipped)])


def _sum_bins(X: Matrix, values: Floats) -> Floats:
    """Each row of `values`, summed over the patients in each feature's four bins."""
    above, totals = np.empty((len(values), X.shape[1], 3)), values.sum(axis=1)[:, None, None]
    if isinstance(X, np.ndarray):
        for at, block in dense_blocks(X, np.arange(X.shape[1])):
            for index, cut in enumerate(_cuts(np.sort(block.T)[:, _cut_places(len(X))]).T):
                above[:, at, index] = values @ (block > cut)
    else:
        cells = X.tocsc()
        column = np.repeat(np.arange(X.shape[1]), np.diff(cells.indptr))
        for index, cut in enumerate(_cuts(_sparse_landmarks(cells, column)).T):
            away = ((cells.data > cut[column]) != (cut < 0)[column]).astype(float)
            found = values @ sparse.csc_array((away, cells.indices, cells.indptr), X.shape)
            above[:, :, index] = np.where(cut < 0, totals[:, 0] - found, found)
    return -np.diff(above, prepend=totals.repeat(X.shape[1], axis=1), append=0)


def _pearson(patients: Ints, events: Ints) -> tuple[Floats, Ints]:
    n, n_events = patients[0].sum(), events[0].sum()
    # Whole numbers, then a sorted sum: tables that mirror each other tie exactly.
    terms = (events * n - patients * n_events).astype(float) ** 2 / np.maximum(patients, 1)
    statistic = np.sort(terms, axis=1).sum(axis=1) / max(n_events * (n - n_events), 1)
    return statistic, np.count_nonzero(patients, axis=1) - 1


def _log_tail(statistic: Floats, freedom: Ints) -> Floats:
    """Closed forms for 1 to 3 degrees of freedom, with exp(−x/2) taken out so that nothing underflows."""
    root = np.sqrt(statistic / 2)
    odd = special.erfcx(root) + (freedom == 3) * root * 2 / np.sqrt(np.pi)
    return np.minimum(np.log(np.where(freedom == 2, 1.0, odd)) - statistic / 2, 0.0)


def _count_bins(X: Matrix, y: Flags) -> tuple[Ints, Ints]:
    """Patients and events in each feature's four bins, some of which may be empty."""
    if isinstance(X, np.ndarray):
        width = max(8, BLOCK_CELLS // len(y))
        blocks = [_dense_above(X[:, at : at + width], y) for at in range(0, X.shape[1], width)]
        patients, events = np.concatenate(blocks, axis=1)
    else:
        patients, events = _sparse_above(X.tocsc(), y)
    return (
        -np.diff(patients, prepend=len(y), append=0),
        -np.diff(events, prepend=np.count_nonzero(y), append=0),
    )


def _cut_places(n: int) -> Ints:
    """Places in a sorted column: the value at or just under each quartile, then the largest."""
    return np.append((QUARTILES * (n - 1)).astype(np.int64), n - 1)


def _cuts(landmarks: Floats) -> Floats:
    """A value on a cut goes below it, unless that would leave the whole column in one bin."""
    cuts, largest = landmarks[:, :3], landmarks[:, 3:]
    return np.where(cuts[:, :1] == largest, np.nextafter(cuts, -np.inf), cuts)


def _dense_above(X: Floats, y: Flags) -> Ints:
    columns = X.T.astype(float, order="C")
    return _count_above(columns, y, _cuts(np.sort(columns)[:, _cut_places(len(y))]).copy())


@kernel
def _count_above(columns: Floats, y: Flags, cuts: Floats) -> Ints:
    counts = np.empty((2, len(cuts), cuts.shape[1]), np.int64)
    for j in range(len(columns)):
        for k in range(cuts.shape[1]):
            cut, patients, events = cuts[j, k], 0, 0
            for i in range(len(y)):
                patients += columns[j, i] > cut
                events += (columns[j, i] > cut) & y[i]
            counts[0, j, k], counts[1, j, k] = patients, events
    return counts


def _sparse_above(X: sparse.csc_array, y: Flags) -> Ints:
    n, p = X.shape
    column = np.repeat(np.arange(p), np.diff(X.indptr))
    is_event = y[X.indices]
    counts = np.empty((2, p, 3), dtype=np.int64)
    for index, cut in enumerate(_cuts(_sparse_landmarks(X, column)).T):
        # Count the side of the cut that holds no zeros.
        zeros_above = cut < 0
        away = (X.data > cut[column]) != zeros_above[column]
        for kind, (entries, total) in enumerate([(away, n), (away & is_event, np.count_nonzero(y))]):
            found = np.bincount(column[entries], minlength=p)
            counts[kind, :, index] = np.where(zeros_above, total - found, found)
    return counts


def _sparse_landmarks(X: sparse.csc_array, column: Ints) -> Floats:
    n, p = X.shape
    values = np.append(X.data, 0.0)
    for j in np.unique(column[X.data != 1]):
        values[X.indptr[j] : X.indptr[j + 1]].sort()
    negatives = np.bincount(column[X.data < 0], minlength=p)[:, None]
    zeros = n - np.diff(X.indptr)[:, None]
    places, starts = _cut_places(n), X.indptr[:-1, None]
    among_rest = np.where(places < negatives + zeros, -1, starts + places - zeros)
    return values[np.where(places < negatives, starts + places, among_rest)]
