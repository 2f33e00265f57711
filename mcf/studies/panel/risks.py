"""What risks say about patients that the model never saw: calibration, net benefit and their spread by outcome."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Floats, Ints
from mcf.models.panel.model import prevalence_shift
from mcf.stats.calibration import brier, calibration_curve, calibration_intercept, calibration_slope, risk_bands
from mcf.stats.intervals import Estimate
from mcf.stats.net_benefit import net_benefit
from mcf.stats.target import Target

RISK_THRESHOLDS: Floats = np.arange(1, 100) / 100
RISK_BANDS: Floats = np.arange(21) / 20
PATIENTS_PER_BAND = 20


@dataclass(frozen=True, eq=False)
class Risks:
    """Outcomes, scores and calls. `prevalence` is the share of events that these patients stand for.

    For a time to an event, `log_odds` is the log cumulative hazard, every measure holds at the horizon and allows for
    censoring, and `groups` has each row's risk group, from 0 for the lowest.
    """

    target: Target
    log_odds: Floats
    flagged: Flags
    prevalence: float
    groups: Ints | None = None

    def __getitem__(self, rows: Flags) -> "Risks":
        groups = None if self.groups is None else self.groups[rows]
        return Risks(self.target[rows], self.log_odds[rows], self.flagged[rows], self.prevalence, groups)

    @property
    def y(self) -> Flags:
        """The cases. Under censoring, a measure of them needs the `weights`."""
        return self.target.cases

    @cached_property
    def weights(self) -> Floats:
        return self.target.weights

    @property
    def risks(self) -> Floats:
        return self.target.risk_at(self.log_odds)

    @property
    def counts(self) -> dict[str, float]:
        """The share who had the outcome, beside the share that the risks expected."""
        return {
            "patients": len(self.y),
            "events": self.y.sum(),
            "observed": self.target.observed,
            "mean_risk": self.risks.mean(),
        }

    def at_prevalence(self, prevalence: float) -> "Risks":
        """A Cox model's risks stay as they are."""
        if self.target.horizon is not None:
            return self
        shift = prevalence_shift(self.prevalence, prevalence)
        return replace(self, log_odds=self.log_odds + shift, prevalence=prevalence)

    @cached_property
    def calibration_measures(self) -> dict[str, Estimate]:
        rows = self.weights > 0
        known = self.y[rows], self.risks[rows], self.weights[rows]
        return {
            "calibration_slope": Estimate.bare(calibration_slope(*known)),
            "calibration_intercept": Estimate.bare(calibration_intercept(*known)),
            "brier": Estimate.bare(brier(*known)),
        }

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """Under censoring each band has its own Kaplan–Meier risk, or is left out if nobody reached the horizon."""
        bands = int(np.clip((self.weights > 0).sum() // PATIENTS_PER_BAND, 3, 10))
        curve, band = calibration_curve(self.y, self.risks, bands=bands), risk_bands(self.risks, bands)
        observed = [self.target[band == at].observed for at in range(band.max() + 1)]
        return pd.DataFrame(asdict(curve)).assign(observed=observed).dropna().reset_index(drop=True)

    @property
    def decision_curve(self) -> pd.DataFrame:
        """Net benefit in a population with `prevalence`."""
        strategies = {"panel": self.risks, "treat_all": np.ones(len(self.y)), "treat_none": np.zeros(len(self.y))}
        benefits = {
            name: net_benefit(self.y, strategy, RISK_THRESHOLDS, self.prevalence, self.weights)
            for name, strategy in strategies.items()
        }
        return pd.DataFrame({"threshold": RISK_THRESHOLDS, **benefits})

    @property
    def by_outcome(self) -> pd.DataFrame:
        """How many patients of each class fall in each band of risk."""
        positives, negatives = (
            np.histogram(self.risks[members], RISK_BANDS)[0] for members in (self.y, self.target.controls)
        )
        bands = {"risk_from": RISK_BANDS[:-1], "risk_to": RISK_BANDS[1:]}
        return pd.DataFrame({**bands, "positives": positives, "negatives": negatives})


def mean_calibration(rounds: Sequence[Risks]) -> dict[str, Estimate]:
    """Each measure of calibration, averaged over the repeats of a cross-validation."""
    found = [each.calibration_measures for each in rounds]
    return {name: Estimate.bare(float(np.mean([each[name].value for each in found]))) for name in found[0]}


def one_row(facts: Mapping[str, object], measures: Mapping[str, Estimate]) -> pd.DataFrame:
    row = {**facts, **{key: value for name, found in measures.items() for key, value in found.columns(name).items()}}
    return pd.DataFrame([{name: np.asarray(value).item() for name, value in row.items()}])
