"""Numbers with a slipped decimal point or unit: a few values that lie a power of ten from a tight bulk."""

import numpy as np

from mcf.arrays import Floats, dense
from mcf.cohort.components import evenly
from mcf.cohort.encoding import Encoded
from mcf.findings import Finding, Wording
from mcf.tables.wording import cited, findings_of_columns

POWER_OF_TEN = "power-of-ten"
FEWEST_VALUES, ROWS_TO_SCREEN, MOST_SLIPPED = 10, 40, 0.15
# As ratios: the most that the middle nine tenths of the bulk span, and the least that parts a slip from all of it.
TIGHT, APART = 2.25, 4.0


def slip_findings(encoded: Encoded) -> list[Finding]:
    X, columns = encoded.X, encoded.features["column"]
    # A few rows rule out nearly every column of a wide table.
    few = np.sort(dense(X[evenly(X.shape[0], ROWS_TO_SCREEN)]), axis=0)
    known = np.count_nonzero(~np.isnan(few), axis=0)
    low, high = np.take_along_axis(few, np.array([known // 4, known * 3 // 4]), axis=0)
    suspects = np.flatnonzero((low > 0) & (high < TIGHT * low) & encoded.features["level"].isna().to_numpy())
    values = dense(X[:, suspects])
    is_spread = np.fmax.reduce(values) > APART * np.fmin.reduce(values)
    slips = {columns.iloc[suspects[at]]: _slips(values[:, at]) for at in np.flatnonzero(is_spread)}
    return findings_of_columns(POWER_OF_TEN, {name: _remark(found) for name, found in slips.items() if len(found)})


def _slips(values: Floats) -> Floats:
    """The values apart from the bulk, if moving the decimal point would put each of them in it."""
    values = np.sort(values[np.isfinite(values) & (values > 0)])
    powers = np.rint(np.log10(values / values[len(values) // 2])) if len(values) else values
    bulk, apart = values[powers == 0], values[powers != 0]
    if not 0 < len(apart) <= MOST_SLIPPED * len(values) or len(np.unique(bulk)) < FEWEST_VALUES:
        return apart[:0]
    low, high = np.quantile(bulk, [0.05, 0.95])
    moved, margin = apart / 10 ** powers[powers != 0], (high - low) / 4
    fits = (moved >= bulk[0] - margin) & (moved <= bulk[-1] + margin)
    is_far = (apart >= APART * high) | (apart <= low / APART)
    return apart if high <= TIGHT * low and (fits & is_far).all() else apart[:0]


def _remark(slips: Floats) -> Wording:
    advice = "Check for a slipped decimal point or another unit. No value was changed."
    return "has " + cited(len(slips), (f"{slip:g}" for slip in slips)) + f" a power of ten from the rest. {advice}"
