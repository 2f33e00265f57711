"""The one rule for the interval of a result over splits."""

from dataclasses import dataclass

import numpy as np

from mcf.arrays import Floats
from mcf.stats.intervals import Estimate, corrected_mean, corrected_ratio
from mcf.stats.roc import ratio
from mcf.stats.score_intervals import auc_score_interval, difference_score_interval, share_score_interval


@dataclass(frozen=True)
class Evidence:
    """What a result rests on: the patients of each class who were scored, each counted once, and n_test / n_train.

    A few splits can agree by luck, yet they cannot know more than one fixed model tested on all these patients would.
    So each corrected interval is widened to hold the score interval. Every input has the splits along its first axis.
    """

    positives: int
    negatives: int
    test_to_train: float = 0

    def auc(self, values: Floats) -> Estimate:
        mean = corrected_mean(values, self.test_to_train)
        return mean.holding(auc_score_interval(mean.value, self.positives, self.negatives))

    def auc_difference(self, differences: Floats) -> Estimate:
        mean = corrected_mean(differences, self.test_to_train, bounds=(-1, 1))
        return mean.holding(difference_score_interval(mean.value, self.positives, self.negatives))

    def average_precision(self, values: Floats) -> Estimate:
        """It is a mean of shares, one for each positive."""
        mean = corrected_mean(values, self.test_to_train)
        return mean.holding(share_score_interval(mean.value, self.positives))

    def calls(self, counts: Floats) -> dict[str, Estimate]:
        """The measures of `confusion_counts`."""
        tp, fp, fn, tn = np.moveaxis(counts, -1, 0)
        flagged_negatives = self.negatives * ratio(fp.sum(axis=0), (fp + tn).sum(axis=0))
        recall = self._share(tp, tp + fn, self.positives)
        return {
            "precision": self._share(tp, tp + fp, self.positives * recall.value + flagged_negatives),
            "recall": recall,
            "specificity": self._share(tn, tn + fp, self.negatives),
            "f1": self._f1(tp, fp + fn, self.positives + flagged_negatives),
            "accuracy": self._share(tp + tn, tp + fp + fn + tn, self.positives + self.negatives),
        }

    def _share(self, hits: Floats, tries: Floats, patients: Floats | float) -> Estimate:
        share = corrected_ratio(hits, tries, self.test_to_train)
        return share.holding(share_score_interval(share.value, patients))

    def _f1(self, hits: Floats, errors: Floats, patients: Floats) -> Estimate:
        """F1 is 2s / (1 + s), where s is the share of hits among the patients who are positive or flagged."""
        f1 = corrected_ratio(2 * hits, 2 * hits + errors, self.test_to_train)
        share = share_score_interval(f1.value / (2 - f1.value), patients)
        return f1.holding(Estimate(f1.value, 2 * share.low / (1 + share.low), 2 * share.high / (1 + share.high)))
