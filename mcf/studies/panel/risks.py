"""What risks say about patients that the model never saw: calibration, net benefit and their spread by outcome."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit

from mcf.arrays import Flags, Floats
from mcf.models.panel import prevalence_shift
from mcf.stats.calibration import brier, calibration_curve, calibration_intercept, calibration_slope
from mcf.stats.intervals import Estimate
from mcf.stats.net_benefit import net_benefit

RISK_THRESHOLDS: Floats = np.arange(1, 100) / 100
RISK_BANDS: Floats = np.arange(21) / 20
PATIENTS_PER_BAND = 20


@dataclass(frozen=True, eq=False)
class Risks:
    """Outcomes, log-odds and calls. `prevalence` is the share of events that these patients stand for."""

    y: Flags
    log_odds: Floats
    flagged: Flags
    prevalence: float

    @property
    def risks(self) -> Floats:
        return expit(self.log_odds)

    @property
    def counts(self) -> dict[str, float]:
        """The share who had the outcome, beside the share that the risks expected."""
        return {
            "patients": len(self.y),
            "events": self.y.sum(),
            "observed": self.y.mean(),
            "mean_risk": self.risks.mean(),
        }

    def at_prevalence(self, prevalence: float) -> "Risks":
        shift = prevalence_shift(self.prevalence, prevalence)
        return replace(self, log_odds=self.log_odds + shift, prevalence=prevalence)

    @cached_property
    def calibration_measures(self) -> dict[str, Estimate]:
        return {
            "calibration_slope": Estimate.bare(calibration_slope(self.y, self.risks)),
            "calibration_intercept": Estimate.bare(calibration_intercept(self.y, self.risks)),
            "brier": Estimate.bare(brier(self.y, self.risks)),
        }

    @cached_property
    def calibration(self) -> pd.DataFrame:
        bands = int(np.clip(len(self.y) // PATIENTS_PER_BAND, 3, 10))
        return pd.DataFrame(asdict(calibration_curve(self.y, self.risks, bands=bands)))

    @property
    def decision_curve(self) -> pd.DataFrame:
        """Net benefit in a population with `prevalence`."""
        strategies = {"panel": self.risks, "treat_all": np.ones(len(self.y)), "treat_none": np.zeros(len(self.y))}
        benefits = {
            name: net_benefit(self.y, own, RISK_THRESHOLDS, self.prevalence) for name, own in strategies.items()
        }
        return pd.DataFrame({"threshold": RISK_THRESHOLDS, **benefits})

    @property
    def by_outcome(self) -> pd.DataFrame:
        """How many patients of each class fall in each band of risk."""
        positives, negatives = (np.histogram(self.risks[own], RISK_BANDS)[0] for own in (self.y, ~self.y))
        bands = {"risk_from": RISK_BANDS[:-1], "risk_to": RISK_BANDS[1:]}
        return pd.DataFrame({**bands, "positives": positives, "negatives": negatives})


def mean_calibration(rounds: Sequence[Risks]) -> dict[str, Estimate]:
    """Each measure of calibration, averaged over the repeats of a cross-validation."""
    found = [own.calibration_measures for own in rounds]
    return {name: Estimate.bare(float(np.mean([own[name].value for own in found]))) for name in found[0]}


def one_row(facts: Mapping[str, object], measures: Mapping[str, Estimate]) -> pd.DataFrame:
    row = {**facts, **{key: value for name, found in measures.items() for key, value in found.columns(name).items()}}
    return pd.DataFrame([{name: np.asarray(value).item() for name, value in row.items()}])
