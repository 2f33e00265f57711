"""The rule for a panel's selector and size: keep the usual ones, unless held-out patients clearly favour others."""

from collections.abc import Sequence

import numpy as np

from mcf.arrays import Floats, Ints
from mcf.stats.target import Target

USUAL_SIZE = 15
# The AUC or C-index that one more measurement must earn.
PRICE = 0.001
STANDARD_ERRORS = 2


def usual_size(sizes: Sequence[int], events: int) -> int:
    """The largest of the ascending sizes within USUAL_SIZE and the rarer class's patients, or else the smallest."""
    return max((size for size in sizes if size <= min(USUAL_SIZE, events)), default=sizes[0])


def choose(found: Floats, errors: Floats, sizes: Ints, usual: int) -> int:
    """The candidate whose gain over the `usual` one is surest, once its measurements are paid for."""
    surest = (found - found[usual] - PRICE * (sizes - sizes[usual]) - STANDARD_ERRORS * errors).round(12)
    return int(surest.argmax()) if surest.max() > 0 else usual


def concordances(right: Floats, pairs: Floats, target: Target, groups: Ints, usual: int) -> tuple[Floats, Floats]:
    """Each candidate's AUC or C-index, and the standard error of its difference from the `usual` one.

    `right` is candidates by held-out rows: how many of each row's `pairs` were rightly ranked. The errors are DeLong's,
    or their like for a C-index, with each group of rows as one observation.
    """
    if target.horizon is None:
        y, shares = target.events, right / pairs
        differences, found = shares - shares[usual], shares[:, y].mean(axis=1)
        means = np.column_stack([differences[:, members].mean(axis=1) for members in (~y, y)])
        influence = (differences - means[:, y.astype(int)]) / np.where(y, y.sum(), (~y).sum())
    else:
        # Each pair is counted at both of its rows.
        found = right.sum(axis=1) / pairs.sum()
        influence = 2 * (right - right[usual] - np.outer(found - found[usual], pairs)) / pairs.sum()
    return found, np.array([np.linalg.norm(np.bincount(groups, row)) for row in influence])
