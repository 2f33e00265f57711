"""How well the levels of a column, taken together, tell the classes apart."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import betaln, gammaln, xlogy

from mcf.arrays import Flags, Floats, Ints, Matrix, binary_columns, column_slices, count_where
from mcf.cohort.encoding import Encoded

MAX_CODE = 2**24
# A copy may be mistyped in this share of all rows, or that share of the smaller class, whichever is less.
SLIPS_OF_ALL, SLIPS_OF_SMALLER = 0.02, 0.05


def level_counts(encoded: Encoded, y: Flags, aucs: Floats) -> pd.DataFrame:
    """`positive` and `negative` rows at each level of each category and coded number, by `column`."""
    X, columns = encoded.X, encoded.features["column"].to_numpy()
    alone, binary = ~encoded.features["column"].duplicated(keep=False).to_numpy(), binary_columns(X)
    whole = count_where(X, lambda cells: np.floor(cells) < cells) == 0
    small = count_where(X, lambda cells: (cells > MAX_CODE) | (cells < -MAX_CODE)) == 0
    coded = ~binary & small & (whole | (np.abs(aucs - 0.5) > 0.45))
    ones, zeros = (np.stack(counts) for counts in zip(*(ones_and_zeros(X[part]) for part in (y, ~y)), strict=True))
    marks, with_zero = np.flatnonzero(binary), np.flatnonzero(alone & (binary | coded))
    parts = [(marks, ones[:, marks]), (with_zero, zeros[:, with_zero]), *_codes(X, np.flatnonzero(coded), y)]
    at, (positive, negative) = (np.concatenate(pieces, axis=-1) for pieces in zip(*parts, strict=True))
    levels = pd.DataFrame({"column": columns[at], "positive": positive, "negative": negative})
    return levels[positive + negative > 0]


def ones_and_zeros(X: Matrix) -> tuple[Ints, Ints]:
    return count_where(X, lambda cells: cells == 1), X.shape[0] - count_where(X, lambda cells: cells != 0)


def _codes(X: Matrix, columns: Ints, y: Flags) -> Iterator[tuple[Ints, Ints]]:
    """For each value but zero of these features: its feature, and its rows in each class."""
    for part in column_slices((X.shape[0], len(columns))):
        cells = sparse.coo_array(X[:, columns[part]])
        known = ~np.isnan(cells.data)
        levels, keys = pd.factorize(cells.data[known] + 4.0 * MAX_CODE * cells.col[known])
        ill = y[cells.row[known]]
        counts = [np.bincount(levels[members], minlength=len(keys)) for members in (ill, ~ill)]
        yield columns[part][np.rint(keys / (4 * MAX_CODE)).astype(int)], np.stack(counts)


def judge_levels(levels: pd.DataFrame, independent: float) -> pd.DataFrame:
    """For each column: its `levels`, its `known` rows, and whether it is `beyond_chance` and a near `copy`.

    The evidence is a Bayes factor: each level has its own risk, against one risk for all. A level with a single row
    adds none, so many levels cannot fake it. `independent` is the share of rows that count as separate patients.
    """
    at, names = pd.factorize(levels["column"])
    positive, negative = levels["positive"].to_numpy(), levels["negative"].to_numpy()
    events, others, slips = (np.bincount(at, rows) for rows in (positive, negative, np.minimum(positive, negative)))
    known, n_levels = events + others, np.bincount(at)
    risk = (events + 0.5) / (known + 1)
    apart = betaln(positive + risk[at], negative + 1 - risk[at]) - betaln(risk, 1 - risk)[at]
    evidence = independent * (np.bincount(at, apart) - xlogy(events, events / known) - xlogy(others, others / known))
    tried = np.log(max(1, len(names)))
    # Few patients give little evidence, but two levels can match the classes in only two ways.
    exact = (
        (n_levels == 2) & (slips == 0) & (log_orders(independent * events, independent * others) > tried + np.log(19))
    )
    few_slips = slips <= np.rint(np.minimum(SLIPS_OF_ALL * known, SLIPS_OF_SMALLER * np.minimum(events, others)))
    copy = exact | (few_slips & (evidence > tried + np.log(1000)))
    beyond_chance = evidence > tried + np.log(100)
    return pd.DataFrame({"levels": n_levels, "known": known, "beyond_chance": beyond_chance, "copy": copy}, names)


def log_orders(positives: np.ndarray, negatives: np.ndarray) -> Floats:
    """The log of the number of ways to deal the classes out among the patients."""
    return gammaln(positives + negatives + 1) - gammaln(positives + 1) - gammaln(negatives + 1)


def held_out_auc(positive: Ints, negative: Ints) -> float:
    """The AUC when each patient is given the risk of the other patients of their level."""
    prior, size = positive.sum() / (positive.sum() + negative.sum()), positive + negative
    # Leaving a patient out moves their risk against their class, so those of one level count as tied.
    cases, controls = (positive - 1 + prior) / size, (positive + prior) / size
    order = np.argsort(controls)
    below = np.append(0, np.cumsum(negative[order]))
    wins = sum(below[np.searchsorted(controls[order], cases, side)] for side in ("left", "right")) / 2
    return float(positive @ (wins + negative / 2) / (positive.sum() * negative.sum()))
