"""ROC curves and the area under them."""

import numpy as np

from mcf.arrays import Flags, Floats, Matrix, binary_columns, count_where, dense_blocks

# Curves from different splits are averaged vertically, at these false-positive rates.
RATE_GRID: Floats = np.arange(201) / 200
SCORE_DECIMALS = 9


def settled(scores: Floats, decimals: int = SCORE_DECIMALS) -> Floats:
    """A model's scores without the digits that mean nothing, so that those which differ by rounding alone tie."""
    return scores.round(decimals) + 0.0


def auc(y: Flags, scores: Floats) -> float:
    """The chance that a positive scores above a negative. A tie counts half."""
    return float(aucs(y, scores[np.newaxis])[0])


def aucs(y: Flags, scores: Floats) -> Floats:
    """The AUC of each row of scores, leaving gaps out. NaN where a class has no score."""
    positives, negatives = np.sort(scores[:, y]), np.sort(scores[:, ~y])
    n_positive, n_negative = (~np.isnan(positives)).sum(axis=1), (~np.isnan(negatives)).sum(axis=1)
    # Gaps sort last, so they are never below a positive's score.
    twice_wins = [
        (others.searchsorted(cases[:n], "left") + others.searchsorted(cases[:n], "right")).sum()
        for cases, n, others in zip(positives, n_positive, negatives, strict=True)
    ]
    return ratio(np.array(twice_wins), 2 * n_positive * n_negative)


def column_aucs(X: Matrix, y: Flags) -> Floats:
    """The AUC of each feature on its own, among the patients who have a value."""
    result = 0.5 + (share_of_ones(X[y]) - share_of_ones(X[~y])) / 2
    for columns, block in dense_blocks(X, np.flatnonzero(~binary_columns(X))):
        result[columns] = aucs(y, block.T)
    return result


def share_of_ones(X: Matrix) -> Floats:
    return ratio(count_where(X, lambda cells: cells == 1), X.shape[0] - count_where(X, np.isnan))


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> Floats:
    """A quotient that is NaN, without a warning, where the denominator is zero."""
    return numerator / np.where(denominator == 0, np.nan, denominator)


def flagged_counts(y: Flags, scores: Floats, weights: Floats | None = None) -> tuple[Floats, Floats, Floats]:
    """Each distinct score, highest first, with the positives and the negatives at or above it."""
    order = np.argsort(-scores)
    ranked, each = scores[order], 1.0 if weights is None else weights[order]
    last_of_tie = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
    positives, negatives = (np.cumsum(members * each)[last_of_tie] for members in (y[order], ~y[order]))
    return ranked[last_of_tie], positives, negatives


def roc_on_grid(y: Flags, scores: Floats, weights: Floats | None = None) -> Floats:
    """The best sensitivity at each rate of RATE_GRID. Tied scores give a diagonal segment."""
    _, positives, negatives = flagged_counts(y, scores, weights)
    return np.interp(RATE_GRID, np.append(0, negatives / negatives[-1]), np.append(0, positives / positives[-1]))
