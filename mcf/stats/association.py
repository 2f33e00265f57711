"""Whether each feature, on its own and as recorded, differs between the classes."""

import numpy as np
from scipy import special

from mcf.arrays import Flags, Floats, Ints, Matrix, binary_columns, count_where, dense_blocks
from mcf.stats.roc import aucs, ratio

FEWEST_EXPECTED = 5


def own_p_values(X: Matrix, y: Flags, own_aucs: Floats | None = None) -> Floats:
    """Mann and Whitney's test for a number. A feature of two values gets Pearson's, or Fisher's where one is rare.

    Gaps are left out. NaN where a class has no value. `own_aucs` spares computing `column_aucs` again.
    """
    classes = X[y], X[~y]
    recorded = np.array([part.shape[0] - count_where(part, np.isnan) for part in classes])
    carriers = np.array([count_where(part, lambda cells: cells == 1) for part in classes])
    p_values, two_valued = np.empty(X.shape[1]), binary_columns(X)
    for at, block in dense_blocks(X, np.flatnonzero(~two_valued)):
        highest = block == np.fmax.reduce(block)
        two_valued[at] = (highest | (block == np.fmin.reduce(block)) | np.isnan(block)).all(axis=0)
        carriers[:, at] = highest[y].sum(axis=0), highest[~y].sum(axis=0)
        auc = aucs(y, block.T) if own_aucs is None else own_aucs[at]
        p_values[at] = _mann_whitney(block.T, auc, *recorded[:, at].astype(float))
    p_values[two_valued] = two_by_two(recorded[:, two_valued], carriers[:, two_valued])
    return np.where(recorded.all(axis=0), p_values, np.nan)


def _mann_whitney(features: Floats, auc: Floats, positives: Floats, negatives: Floats) -> Floats:
    """Two-sided and asymptotic, corrected for ties and continuity. SciPy's sits behind a slow import."""
    n, pairs = positives + negatives, positives * negatives
    spread = np.sqrt(pairs / 12 * (n + 1 - ratio(_ties(features), n * (n - 1))).clip(0))
    z = ratio(np.abs(auc - 0.5) * pairs - 0.5, spread)
    return np.minimum(2 * special.ndtr(-z), 1)


def _ties(features: Floats) -> Floats:
    """For each row, the sum of t³ − t over its runs of t equal values."""
    ordered = np.sort(features)
    starts_run = np.ones(ordered.shape, dtype=bool)
    starts_run[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    starts = np.flatnonzero(starts_run)
    lengths = np.diff(starts, append=ordered.size).astype(float)
    return np.bincount(starts // ordered.shape[1], lengths**3 - lengths).astype(float)


def two_by_two(recorded: Ints, carriers: Ints) -> Floats:
    """Both have a row for the positives and a row for the negatives."""
    n, events, carrying, hits = recorded.sum(axis=0), recorded[0], carriers.sum(axis=0), carriers[0]
    margins = np.prod([events, n - events, carrying, n - carrying], axis=0, dtype=float)
    p_values = special.chdtrc(1, n * (hits * n - carrying * events).astype(float) ** 2 / np.maximum(margins, 1))
    rare = np.minimum(carrying, n - carrying) * recorded.min(axis=0) < FEWEST_EXPECTED * n
    tables, alike = np.unique(np.column_stack([n, events, carrying, hits])[rare], axis=0, return_inverse=True)
    p_values[rare] = np.array([_fisher(*table) for table in tables])[alike]
    return p_values


def _fisher(n: int, events: int, carriers: int, hits: int) -> float:
    """Two-sided: the chance of all tables with these margins that are no likelier than the one seen."""
    possible = np.arange(max(0, carriers + events - n), min(carriers, events) + 1)
    cells = [possible, carriers - possible, events - possible, n - events - carriers + possible]
    chance = special.softmax(-special.gammaln(np.array(cells) + 1).sum(axis=0))
    return min(chance[chance <= chance[hits - possible[0]] * (1 + 1e-7)].sum(), 1.0)
