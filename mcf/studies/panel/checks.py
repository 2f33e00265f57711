"""The results of the two slow checks on a panel."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcf.arrays import Floats


@dataclass(frozen=True, eq=False, repr=False)
class SiteStudy:
    """`summary` has a row for each site, tested on a panel that the procedure made from the other sites alone."""

    summary: pd.DataFrame

    def verdict(self) -> str:
        return spread_sentence(self.summary, "At a site left out of training")


@dataclass(frozen=True, eq=False, repr=False)
class ShuffleTest:
    """The nested AUC with the real outcome, and with each shuffled one."""

    observed: float
    shuffled: Floats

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


def spread_sentence(table: pd.DataFrame, opening: str) -> str:
    """The range of AUCs in a table of sites or subgroups, which its first column names."""
    kind, honest = table.columns[0], "auc" in table
    known = table.set_index(kind)["auc" if honest else "optimistic_auc"].dropna()
    if known.empty:
        return f"No {kind} could be tested on its own: see the notes in the table."
    spread = f"ran from {known.min():.3f} ({known.idxmin()}) to {known.max():.3f} ({known.idxmax()})"
    found = spread if known.min() < known.max() else f"was {known.min():.3f}"
    if honest and len(known) > 1 and table["auc_low"].max() <= table["auc_high"].min():
        found += ", with intervals that all overlap"
    untested = f"; {len(table) - len(known)} of {len(table)} could not be tested" * (len(known) < len(table))
    return f"{opening}, the {'AUC' if honest else 'optimistic AUC'} {found}{untested}."
