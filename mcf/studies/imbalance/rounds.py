"""How many times the patients are split. It is settled before the run, since stopping on results could flatter."""

import numpy as np
from scipy.special import stdtrit

from mcf.cohort.cohort import Cohort
from mcf.settings.imbalance import PAPER_REPEATS, ImbalanceSettings
from mcf.stats.intervals import Z_95
from mcf.stats.score_intervals import auc_score_interval
from mcf.studies.splits import class_sizes

# Half the last digit of an AUC that is quoted to two.
TOLERANCE = 0.005
TYPICAL_AUC = 0.75
# Fewer say too little about their own spread.
FEWEST_HALVES = 5
SMALL_TABLE = 1_000


def rounds(cohort: Cohort, settings: ImbalanceSettings) -> int:
    """The number of halves, or of rounds of folds."""
    if settings.repeats is not None:
        return int(settings.repeats)
    if settings.folds is not None:
        return 1
    return PAPER_REPEATS if settings.selection.preset == "published" else useful_halves(cohort)


def useful_halves(cohort: Cohort) -> int:
    """The fewest at which the mean's Monte Carlo error, and what the paper's number would take off each end of its
    interval, are both within the tolerance.

    A half's AUC varies between splits about as much as the whole table's would between samples: it scores half as many
    patients, which doubles the variance, but draws them without replacement, which halves it.
    """
    sizes = class_sizes(cohort)
    if sum(sizes) <= SMALL_TABLE:
        return PAPER_REPEATS
    whole = auc_score_interval(TYPICAL_AUC, *sizes)
    spread = (whole.high - whole.low) / (2 * Z_95)
    halves = np.arange(FEWEST_HALVES, PAPER_REPEATS + 1)
    margins = spread * stdtrit(halves - 1, 0.975) * np.sqrt(1 / halves + 1)
    enough = (margins - margins[-1] <= TOLERANCE) & (spread / np.sqrt(halves) <= TOLERANCE)
    return int(halves[enough].min(initial=PAPER_REPEATS))
