"""What a model adds to a baseline or to an existing score: both are scored on the same patients in the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit

from mcf.arrays import Flags, Floats, Ints
from mcf.cohort.cohort import Cohort
from mcf.stats.calibration import brier
from mcf.stats.evidence import Evidence
from mcf.stats.intervals import Estimate, corrected_mean
from mcf.stats.roc import RATE_GRID, auc, roc_on_grid
from mcf.studies.splits import Split, class_sizes, held_out_ratio
from mcf.tables.wording import listed

BASELINE = "baseline"


@dataclass(frozen=True, eq=False)
class Pair:
    """One fold's held-out rows that both models scored. `scores` has the model's row, then the rival's."""

    repeat: int
    rows: Ints
    y: Flags
    scores: Floats


@dataclass(frozen=True, eq=False)
class Comparison:
    """`against` is BASELINE or a score's column, and `label` names it in a sentence.

    Scores that are not `log_odds` have no Brier score.
    """

    against: str
    label: str
    cohort: Cohort
    splits: Sequence[Split]
    own: Sequence[Floats]
    rival: Sequence[Floats]
    honest: bool = True
    log_odds: bool = True

    @cached_property
    def pairs(self) -> list[Pair]:
        """The folds where the rival scored patients of both classes."""
        found = []
        for split, own, rival in zip(self.splits, self.own, self.rival, strict=True):
            rows = split.test[known := ~np.isnan(rival)]
            found.append(Pair(split.repeat, rows, self.cohort.y[rows], np.array([own[known], rival[known]])))
        return [pair for pair in found if pair.y.any() and not pair.y.all()]

    @cached_property
    def scored(self) -> Flags:
        return np.isin(np.arange(len(self.cohort.y)), np.concatenate([[], *(pair.rows for pair in self.pairs)]))

    @property
    def patients(self) -> int:
        return len(np.unique(self.cohort.patients[self.scored]))

    @cached_property
    def measures(self) -> dict[str, Estimate]:
        """Each difference is the model's figure less the rival's. It takes two folds to have any."""
        if len(self.pairs) < 2:
            return {"difference": Estimate(*np.full((3,), np.nan))}
        evidence = Evidence(*class_sizes(self.cohort, self.scored), held_out_ratio(list(self.splits)))
        found = _discrimination(self.pairs, evidence) | (_accuracy(self.pairs, evidence) if self.log_odds else {})
        return found if self.honest else {name: each.optimistic() for name, each in found.items()}

    @property
    def roc(self) -> pd.DataFrame:
        own, rival = np.mean([[roc_on_grid(pair.y, row) for row in pair.scores] for pair in self.pairs], axis=0)
        return pd.DataFrame({"false_positive_rate": RATE_GRID, "panel": own, "against": rival})

    def verdict(self, subject: str = "The panel") -> str:
        if len(self.pairs) < 2:
            return f"Too few folds have patients of both classes with a value of {self.label} to compare with it."
        gain, own, rival = (self.measures[name] for name in ("difference", "auc", "against_auc"))
        among = "" if self.scored.all() else f" in the {self.patients:,} patients scored by both"
        figures = f"AUC {own.value:.3f} against {rival.value:.3f}{among}, a difference of {gain.value:+.3f}"
        if not self.honest:
            return f"Compared with {self.label}: {figures}, which is optimistic."
        finding = "beats" if gain.low > 0 else "does worse than" if gain.high < 0 else "is not clearly better than"
        return f"{subject} {finding} {self.label}: {figures} (95% interval {gain.low:+.3f} to {gain.high:+.3f})."


def _discrimination(pairs: Sequence[Pair], evidence: Evidence) -> dict[str, Estimate]:
    own, rival = np.array([[auc(pair.y, row) for row in pair.scores] for pair in pairs]).T
    difference = evidence.auc_difference(own - rival)
    return {"difference": difference, "auc": evidence.auc(own), "against_auc": evidence.auc(rival)}


def _accuracy(pairs: Sequence[Pair], evidence: Evidence) -> dict[str, Estimate]:
    own, rival = np.array([[brier(pair.y, expit(row)) for row in pair.scores] for pair in pairs]).T
    difference = corrected_mean(own - rival, evidence.test_to_train, bounds=(-1, 1))
    means = {"brier": Estimate.bare(own.mean()), "against_brier": Estimate.bare(rival.mean())}
    return {"brier_difference": difference, **means}


def baseline_label(baseline: Sequence[str]) -> str:
    return f"the baseline alone ({listed(baseline, 3)})"


def added_value_table(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    def row(found: Comparison) -> dict[str, object]:
        columns = (each.columns(name) for name, each in found.measures.items())
        figures = {name: float(value) for own in columns for name, value in own.items()}
        return {"against": found.against, **figures, "patients": found.patients}

    empty = pd.DataFrame(columns=["against", "difference", "difference_low", "difference_high"])
    return pd.DataFrame(map(row, comparisons)) if comparisons else empty
