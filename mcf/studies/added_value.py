"""What a model adds to a baseline or to an existing score: both are scored on the same patients in the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Floats, Ints
from mcf.cohort.cohort import Cohort
from mcf.stats.calibration import brier
from mcf.stats.evidence import Evidence
from mcf.stats.intervals import UNDEFINED, Estimate, corrected_mean
from mcf.stats.repeats import count_patients
from mcf.stats.roc import RATE_GRID
from mcf.stats.target import Target
from mcf.studies.splits import Split, class_sizes, held_out_ratio, pair_sizes
from mcf.tables.wording import listed

BASELINE = "baseline"


@dataclass(frozen=True, eq=False)
class Pair:
    """One fold's held-out rows that both models scored. `scores` has the model's row, then the rival's."""

    repeat: int
    rows: Ints
    target: Target
    scores: Floats

    def briers(self) -> list[float]:
        return [brier(self.target.cases, risks, self.target.weights) for risks in self.target.risk_at(self.scores)]


@dataclass(frozen=True, eq=False)
class Comparison:
    """`against` is BASELINE or a score's column, and `label` names it in a sentence.

    Scores that are not `log_odds` have no Brier score.
    """

    against: str
    label: str
    cohort: Cohort
    splits: Sequence[Split]
    model: Sequence[Floats]
    rival: Sequence[Floats]
    honest: bool = True
    log_odds: bool = True

    @cached_property
    def pairs(self) -> list[Pair]:
        """The folds where the rival scored both cases and controls."""
        found = []
        for split, model, rival in zip(self.splits, self.model, self.rival, strict=True):
            rows = split.test[known := ~np.isnan(rival)]
            found.append(Pair(split.repeat, rows, self.cohort.target[rows], np.array([model[known], rival[known]])))
        return [pair for pair in found if pair.target.cases.any() and pair.target.controls.any()]

    @cached_property
    def scored(self) -> Flags:
        return np.isin(np.arange(len(self.cohort.y)), np.concatenate([[], *(pair.rows for pair in self.pairs)]))

    @property
    def patients(self) -> int:
        return count_patients(self.cohort.patients[self.scored])

    @cached_property
    def measures(self) -> dict[str, Estimate]:
        """Each difference is the model's figure less the rival's. It takes two folds to have any.

        `difference` is in the AUC, or in the C-index for a time to an event, which also has an `auc_difference`.
        """
        if len(self.pairs) < 2:
            return {"difference": UNDEFINED}
        ratio, found = held_out_ratio(list(self.splits)), {}
        if self.cohort.time is not None:
            values = [pair.target.concordances(pair.scores) for pair in self.pairs]
            found = _discrimination(
                "c_index", "difference", values, Evidence(*pair_sizes(self.cohort, self.scored), ratio)
            )
        evidence = Evidence(*class_sizes(self.cohort, self.scored), ratio)
        values = [pair.target.aucs(pair.scores) for pair in self.pairs]
        found |= _discrimination("auc", "auc_difference" if found else "difference", values, evidence)
        found |= _accuracy(self.pairs, evidence) if self.log_odds else {}
        return found if self.honest else {name: each.optimistic() for name, each in found.items()}

    @property
    def roc(self) -> pd.DataFrame:
        panel, rival = np.mean([[pair.target.roc(row) for row in pair.scores] for pair in self.pairs], axis=0)
        return pd.DataFrame({"false_positive_rate": RATE_GRID, "panel": panel, "against": rival})

    def verdict(self, subject: str = "The panel") -> str:
        if len(self.pairs) < 2:
            both = "of both classes" if self.cohort.time is None else "on both sides of the horizon"
            return f"Too few folds have patients {both} with a value of {self.label} to compare with it."
        measure, key, difference = ranking_measures(self.cohort)[0]
        gain, panel, rival = (self.measures[name] for name in (difference, key, f"against_{key}"))
        among = "" if self.scored.all() else f" in the {self.patients:,} patients scored by both"
        figures = f"{measure} {panel.value:.3f} against {rival.value:.3f}{among}, a difference of {gain.value:+.3f}"
        if not self.honest:
            return f"Compared with {self.label}: {figures}, which is optimistic."
        finding = "beats" if gain.low > 0 else "does worse than" if gain.high < 0 else "is not clearly better than"
        return f"{subject} {finding} {self.label}: {figures} (95% interval {gain.low:+.3f} to {gain.high:+.3f})."


def ranking_measures(cohort: Cohort) -> list[tuple[str, str, str]]:
    """The measures of discrimination, the headline first: a name, and the keys of its value and its difference."""
    if cohort.time is None:
        return [("AUC", "auc", "difference")]
    return [("C-index", "c_index", "difference"), ("AUC", "auc", "auc_difference")]


def _discrimination(key: str, difference: str, values: Sequence[Floats], evidence: Evidence) -> dict[str, Estimate]:
    panel, rival = np.array(values).T
    gain = evidence.auc_difference(panel - rival)
    return {difference: gain, key: evidence.auc(panel), f"against_{key}": evidence.auc(rival)}


def _accuracy(pairs: Sequence[Pair], evidence: Evidence) -> dict[str, Estimate]:
    panel, rival = np.array([pair.briers() for pair in pairs]).T
    difference = corrected_mean(panel - rival, evidence.test_to_train, bounds=(-1, 1))
    means = {"brier": Estimate.bare(panel.mean()), "against_brier": Estimate.bare(rival.mean())}
    return {"brier_difference": difference, **means}


def baseline_label(baseline: Sequence[str]) -> str:
    return f"the baseline alone ({listed(baseline, 3)})"


def added_value_table(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    def row(found: Comparison) -> dict[str, object]:
        columns = (each.columns(name) for name, each in found.measures.items())
        figures = {name: float(value) for named in columns for name, value in named.items()}
        return {"against": found.against, **figures, "patients": found.patients}

    empty = pd.DataFrame(columns=["against", "difference", "difference_low", "difference_high"])
    return pd.DataFrame(map(row, comparisons)) if comparisons else empty
