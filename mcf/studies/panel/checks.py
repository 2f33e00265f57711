"""The results of the further checks on a panel."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from mcf.arrays import Floats
from mcf.formatting import p_clause
from mcf.stats.intervals import Estimate
from mcf.studies.comparison import MEASURE_LABELS

OPENINGS = {"subgroup": "Within subgroups", "site": "At a site left out of training"}


@dataclass(frozen=True, eq=False, repr=False)
class GroupCheck:
    """The panel in each subgroup or site that a `column` names. `summary` and `auc` have a row for each.

    `key` says whether `auc` holds AUCs or C-indices.
    """

    kind: Literal["subgroup", "site"]
    column: str
    summary: pd.DataFrame
    auc: Estimate
    key: str = "auc"

    def verdict(self) -> str:
        known = pd.Series(self.auc.value, self.summary[self.kind]).dropna()
        if known.empty:
            return f"No {self.kind} could be tested on its own: see the notes in the table."
        spread = f"ran from {known.min():.3f} ({known.idxmin()}) to {known.max():.3f} ({known.idxmax()})"
        found = spread if known.min() < known.max() else f"was {known.min():.3f}"
        if len(known) > 1 and pd.Series(self.auc.low).max() <= pd.Series(self.auc.high).min():
            found += ", with intervals that all overlap"
        if untested := len(self.summary) - len(known):
            found += f"; {untested} of {len(self.summary)} could not be tested"
        return (
            f"{OPENINGS[self.kind]}, the {'' if self.auc.honest else 'optimistic '}{MEASURE_LABELS[self.key]} {found}."
        )


@dataclass(frozen=True, eq=False, repr=False)
class ShuffleTest:
    """The nested headline with the real outcome, and with each shuffled one. `key` names it."""

    observed: float
    shuffled: Floats
    key: str = "auc"

    @property
    def matched(self) -> int:
        return int((self.shuffled >= self.observed - 1e-12).sum())

    @property
    def p_value(self) -> float:
        """The real outcome counts as one of the shuffles, so this is never 0."""
        return (self.matched + 1) / (len(self.shuffled) + 1)

    @property
    def summary(self) -> pd.DataFrame:
        return pd.DataFrame({"shuffle": np.arange(1, len(self.shuffled) + 1), self.key: self.shuffled})

    def verdict(self) -> str:
        opening = "Luck is an unlikely explanation" if self.p_value <= 0.05 else "Luck cannot be ruled out"
        floor = ", the smallest that so many shuffles can give" if self.matched == 0 else ""
        return (
            f"{opening}: {self.matched} of {len(self.shuffled)} shuffled outcomes reached the real "
            f"{MEASURE_LABELS[self.key]} of {self.observed:.3f}, and they averaged {self.shuffled.mean():.3f} "
            f"({p_clause(self.p_value)}{floor})."
        )
