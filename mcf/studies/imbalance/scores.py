"""One method's held-out scores from all its splits, and what they say about calls and risks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from mcf.arrays import Flags, Floats, Ints
from mcf.cohort.cohort import Cohort
from mcf.stats import calibration
from mcf.stats.confusion import confusion_counts, confusion_measures
from mcf.stats.intervals import Estimate, corrected_mean
from mcf.stats.thresholds import call_rates, cross_fitted_thresholds, once_each, predictive_values
from mcf.studies.comparison import lowest_if_perfect
from mcf.studies.splits import Split, deal, held_out_ratio

THRESHOLD_PARTS = 10


@dataclass(frozen=True, eq=False)
class Scored:
    """One method on one split. `kept` is the features that passed its screen, if it had one."""

    split: Split
    scores: Floats
    auc: float
    roc: Floats
    average_precision: float
    precision: Floats
    classes: Floats
    seconds: float
    kept: Ints | None


@dataclass(frozen=True, eq=False)
class HeldOut:
    """`fits` is keyed by the split's position in the study."""

    cohort: Cohort
    fits: dict[int, Scored]
    gives_risks: bool
    seed: int

    def each(self, name: str) -> np.ndarray:
        """A field of Scored, with the splits along the first axis."""
        return np.array([getattr(fit, name) for fit in self.fits.values()])

    @property
    def splits(self) -> list[Split]:
        return [fit.split for fit in self.fits.values()]

    @cached_property
    def patients(self) -> Ints:
        return np.concatenate([split.test for split in self.splits])

    @property
    def y(self) -> Flags:
        return self.cohort.y[self.patients]

    @property
    def scores(self) -> Floats:
        """Risks, where the method gives them."""
        scores = np.concatenate([fit.scores for fit in self.fits.values()])
        return expit(scores) if self.gives_risks else scores

    def mean(self, name: str) -> Estimate:
        """Of the AUC or the average precision. Where every split is perfect, both take the AUC's lower bound."""
        return corrected_mean(self.each(name), self._ratio).short_of_perfect(lowest_if_perfect(self.cohort))

    def minus(self, other: "HeldOut") -> Estimate:
        """The paired difference in AUC, on the splits that both have. NaN where they share none."""
        gaps = [fit.auc - other.fits[at].auc for at, fit in self.fits.items() if at in other.fits]
        return corrected_mean(np.array(gaps or [np.nan]), self._ratio, bounds=(-1, 1))

    def rates_above(self, threshold: float) -> tuple[float, float]:
        """Sensitivity and specificity at a threshold that the user sets."""
        return call_rates(self.y, self.scores > threshold, once_each(self.patients))

    def calibration_curve(self) -> calibration.CalibrationCurve:
        return calibration.calibration_curve(self.y, self.scores, once_each(self.patients))

    @cached_property
    def calls(self) -> dict[str, Floats | float]:
        """At Youden thresholds that are each chosen without the patients whom they are applied to."""
        y, scores, cohort = self.y, self.scores, self.cohort
        parts = deal(cohort.y, cohort.groups, THRESHOLD_PARTS, np.random.default_rng(self.seed))
        thresholds = cross_fitted_thresholds(y, scores, parts[self.patients])
        ends = np.cumsum([len(fit.scores) for fit in self.fits.values()])[:-1]
        counts = np.array(list(map(confusion_counts, np.split(y, ends), np.split(scores > thresholds, ends))))
        # After very few splits, one class may lie within a single part, which then has no threshold.
        measures = confusion_measures(counts * (np.nan if np.isnan(thresholds).any() else 1), self._ratio)
        sensitivity, specificity = measures["recall"], measures["specificity"]
        ppv, npv = predictive_values(float(sensitivity.value), float(specificity.value), cohort.y.mean())
        rates = sensitivity.columns("sensitivity") | specificity.columns("specificity")
        return {"threshold": float(np.median(thresholds)), **rates, "ppv": ppv, "npv": npv}

    def risk_measures(self) -> dict[str, float]:
        if not self.gives_risks:
            return dict.fromkeys(["brier", "mean_risk"], np.nan)
        risks, weights = self.scores, once_each(self.patients)
        return {"brier": calibration.brier(self.y, risks, weights), "mean_risk": np.average(risks, weights=weights)}

    @cached_property
    def _ratio(self) -> float:
        return held_out_ratio(self.splits)
