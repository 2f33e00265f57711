"""The results of the two slow checks on a panel."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcf.arrays import Floats


@dataclass(frozen=True, eq=False, repr=False)
class SiteStudy:
    """`summary` has a row for each site, tested on a panel that the procedure made from the other sites alone."""

    column: str
    summary: pd.DataFrame
    honest: bool
    complete: bool

    def verdict(self) -> str:
        known = self.summary.set_index("site")["auc" if self.honest else "optimistic_auc"].dropna()
        if known.empty:
            return "No site could be tested on its own: see the notes in the table."
        figure = "AUC" if self.honest else "optimistic AUC"
        spread = f"ran from {known.min():.3f} ({known.idxmin()}) to {known.max():.3f} ({known.idxmax()})"
        found = spread if known.min() < known.max() else f"was {known.min():.3f}"
        untested = f"; {len(self.summary) - len(known)} of {len(self.summary)} sites could not be tested"
        return f"At a site left out of training, the {figure} {found}{untested * (len(known) < len(self.summary))}."


@dataclass(frozen=True, eq=False, repr=False)
class ShuffleTest:
    """The nested AUC with the real outcome, and with each shuffled one that has ended."""

    observed: float
    shuffled: Floats
    complete: bool

    @property
    def matched(self) -> int:
        return int((self.shuffled >= self.observed - 1e-12).sum())

    @property
    def p_value(self) -> float:
        """The real outcome counts as one of the shuffles, so this is never 0."""
        return (self.matched + 1) / (len(self.shuffled) + 1)

    @property
    def summary(self) -> pd.DataFrame:
        return pd.DataFrame({"shuffle": np.arange(1, len(self.shuffled) + 1), "auc": self.shuffled})

    def verdict(self) -> str:
        opening = "Luck is an unlikely explanation" if self.p_value <= 0.05 else "Luck cannot be ruled out"
        floor = ", the smallest that so many shuffles can give" * (self.matched == 0)
        return (
            f"{opening}: {self.matched} of {len(self.shuffled)} shuffled outcomes reached the real AUC of "
            f"{self.observed:.3f}, and they averaged {self.shuffled.mean():.3f} (p = {self.p_value:.3f}{floor})."
        )
