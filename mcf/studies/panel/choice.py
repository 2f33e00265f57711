"""The rule for a panel's selector and size: keep the usual ones, unless held-out patients clearly favour others."""

from collections.abc import Sequence

import numpy as np

from mcf.arrays import Flags, Floats, Ints

USUAL_SIZE = 15
# The AUC that one more measurement must earn.
PRICE = 0.001
STANDARD_ERRORS = 2


def usual_size(sizes: Sequence[int], events: int) -> int:
    """The largest of the ascending sizes within USUAL_SIZE and the rarer class's patients, or else the smallest."""
    return max((size for size in sizes if size <= min(USUAL_SIZE, events)), default=sizes[0])


def choose(placements: Floats, y: Flags, groups: Ints, sizes: Ints, usual: int) -> int:
    """The candidate whose gain over the `usual` one is surest, once its measurements are paid for.

    `placements` is candidates by held-out rows: the share of the other class that each row was rightly ranked against.
    """
    gains, errors = _gains(placements - placements[usual], y, groups)
    surest = (gains - PRICE * (sizes - sizes[usual]) - STANDARD_ERRORS * errors).round(12)
    return int(surest.argmax()) if surest.max() > 0 else usual


def _gains(differences: Floats, y: Flags, groups: Ints) -> tuple[Floats, Floats]:
    """Differences in AUC, and DeLong's standard errors with each group of rows as one observation."""
    means = np.column_stack([differences[:, own].mean(axis=1) for own in (~y, y)])
    influence = (differences - means[:, y.astype(int)]) / np.where(y, y.sum(), (~y).sum())
    return means[:, 1], np.array([np.linalg.norm(np.bincount(groups, own)) for own in influence])
