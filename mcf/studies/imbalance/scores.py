"""One method's held-out scores from all its splits, and what they say about calls and risks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcf.arrays import Flags, Floats, Ints
from mcf.cohort.cohort import Cohort
from mcf.stats import calibration
from mcf.stats.confusion import confusion_counts
from mcf.stats.evidence import Evidence
from mcf.stats.intervals import UNDEFINED, Estimate
from mcf.stats.thresholds import call_rates, cross_fitted_thresholds, once_each, predictive_values
from mcf.studies.splits import Split, deal, evidence

THRESHOLD_PARTS = 10
THRESHOLD_STOPS = 60


@dataclass(frozen=True, eq=False)
class Scored:
    """One method on one split. `scores` are risks where it gives them. `kept` passed its screen, if it had one."""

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
    def rows(self) -> Ints:
        return np.concatenate([split.test for split in self.splits])

    @property
    def y(self) -> Flags:
        return self.cohort.y[self.rows]

    @property
    def scores(self) -> Floats:
        """Risks, where the method gives them."""
        return np.concatenate([fit.scores for fit in self.fits.values()])

    @cached_property
    def auc(self) -> Estimate:
        return self._evidence.auc(self.each("auc"))

    @cached_property
    def average_precision(self) -> Estimate:
        return self._evidence.average_precision(self.each("average_precision"))

    def minus(self, other: "HeldOut") -> Estimate:
        """The paired difference in AUC, on the splits that both have. NaN where they share none."""
        if other is self:
            return Estimate(*np.zeros(3))
        shared = [at for at in self.fits if at in other.fits]
        if not shared:
            return UNDEFINED
        gaps = np.array([self.fits[at].auc - other.fits[at].auc for at in shared])
        return evidence(self.cohort, [self.fits[at].split for at in shared]).auc_difference(gaps)

    def rates_above(self, threshold: float) -> tuple[float, float]:
        """Sensitivity and specificity of flagging every score above `threshold`. A patient counts once."""
        return call_rates(self.y, self.scores > threshold, once_each(self.rows))

    def calibration_curve(self) -> calibration.CalibrationCurve:
        return calibration.calibration_curve(self.y, self.scores, once_each(self.rows))

    @cached_property
    def calls(self) -> dict[str, Floats | float]:
        """At Youden thresholds that are each chosen without the patients whom they are applied to."""
        y, scores, cohort = self.y, self.scores, self.cohort
        parts = deal(cohort.y, cohort.groups, THRESHOLD_PARTS, np.random.default_rng(self.seed))
        thresholds = cross_fitted_thresholds(y, scores, parts[self.rows])
        ends = np.cumsum([len(fit.scores) for fit in self.fits.values()])[:-1]
        counts = np.array(list(map(confusion_counts, np.split(y, ends), np.split(scores > thresholds, ends))))
        # After very few splits, one class may lie within a single part, which then has no threshold.
        measures = self._evidence.calls(counts * (np.nan if np.isnan(thresholds).any() else 1))
        sensitivity, specificity = measures["recall"], measures["specificity"]
        rates = sensitivity.columns("sensitivity") | specificity.columns("specificity")
        return {"threshold": float(np.median(thresholds)), **rates}

    def predictive(self, prevalence: float) -> dict[str, float]:
        ppv, npv = predictive_values(float(self.calls["sensitivity"]), float(self.calls["specificity"]), prevalence)
        return {"ppv": ppv, "npv": npv}

    @property
    def usual_threshold(self) -> float:
        """The median of the Youden thresholds, as it is shown."""
        return _rounded(float(self.calls["threshold"]))

    @cached_property
    def thresholds(self) -> list[float]:
        """Steps through all patients' scores and through the positives', so that both ends can be set finely."""
        scores, shares = self.scores, np.linspace(0, 1, THRESHOLD_STOPS)
        cuts = [*np.quantile(scores, shares), *np.quantile(scores[self.y], shares), self.usual_threshold]
        return sorted({_rounded(cut) for cut in cuts if not np.isnan(cut)})

    def risk_measures(self) -> dict[str, float]:
        if not self.gives_risks:
            return dict.fromkeys(["brier", "mean_risk"], np.nan)
        risks, weights = self.scores, once_each(self.rows)
        return {"brier": calibration.brier(self.y, risks, weights), "mean_risk": np.average(risks, weights=weights)}

    @cached_property
    def _evidence(self) -> Evidence:
        return evidence(self.cohort, self.splits)


def _rounded(threshold: float) -> float:
    """Short enough that the threshold which is shown is exactly the one applied."""
    return round(float(f"{threshold:.3g}"), 6)
