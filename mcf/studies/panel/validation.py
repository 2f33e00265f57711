"""How a finished panel did in patients that it was not made from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import logit

from mcf.arrays import Floats, Ints
from mcf.cohort.description import head_count
from mcf.errors import InputError
from mcf.findings import Finding
from mcf.models.panel.model import PanelModel, Recalibration
from mcf.models.panel.new_patients import cohort_digest
from mcf.models.panel.recalibration import recalibrated
from mcf.stats import censored_validation as censored
from mcf.stats import validation
from mcf.stats.intervals import Estimate
from mcf.stats.repeats import count_patients
from mcf.stats.roc import RATE_GRID
from mcf.stats.target import TimeToEvent
from mcf.studies.panel.risks import Risks, one_row
from mcf.studies.panel.side_by_side import side_by_side
from mcf.studies.splits import rarer_count
from mcf.tables.wording import class_name


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """`source` names the patients, as in "new.csv". `classes` names the positive and the negative.

    `X` has the panel's values for the rows of `held_out`, and `trained_X` those of the training rows, if at hand.
    """

    model: PanelModel
    source: str
    held_out: Risks
    patients: Ints
    X: Floats
    trained_X: Floats | None
    classes: tuple[str, str]
    left_out: tuple[Finding, ...]
    # Doubts about the panel's values.
    findings: tuple[Finding, ...]
    # How many of these patients may have been in training, or None without the training cohort to compare with.
    doubtful: int | None
    # Of the panel's values before any row was left out.
    digest: str
    # Why these patients may not be wholly new to whoever made the panel.
    caveats: tuple[str, ...] = ()

    @cached_property
    def auc(self) -> Estimate:
        if isinstance(target := self.held_out.target, TimeToEvent):
            return censored.auc_estimate(target, self.held_out.log_odds, self.patients)
        return validation.auc_estimate(self.held_out.y, self.held_out.log_odds, self.patients)

    @cached_property
    def measures(self) -> dict[str, Estimate]:
        """The AUC, the calls at the model's threshold, and calibration, each with its interval."""
        seen, patients = self.held_out, self.patients
        y, right = seen.y, seen.flagged == seen.y
        among = {"sensitivity": y, "specificity": ~y, "ppv": seen.flagged, "npv": ~seen.flagged}
        if isinstance(target := seen.target, TimeToEvent):
            found = {
                "c_index": censored.c_index_estimate(target, seen.log_odds, patients),
                "auc": self.auc,
                **{name: censored.share_estimate(target, right, rows, patients) for name, rows in among.items()},
                "calibration_slope": self._line[1],
            }
        else:
            found = {
                "auc": self.auc,
                **{name: validation.share_estimate(right[rows], patients[rows]) for name, rows in among.items()},
                "calibration_slope": self._line[1],
                "calibration_intercept": validation.intercept_estimate(y, seen.log_odds, patients),
            }
        return found | {
            "observed_expected": validation.observed_over_expected(target, seen.risks, patients),
            "brier": validation.brier_estimate(target, seen.risks, patients),
        }

    @cached_property
    def _line(self) -> tuple[float, Estimate]:
        if isinstance(target := self.held_out.target, TimeToEvent):
            return censored.calibration_line(target, self.held_out.log_odds, self.patients)
        return validation.calibration_line(self.held_out.y, self.held_out.log_odds, self.patients)

    @property
    def n_patients(self) -> int:
        return count_patients(self.patients)

    @property
    def has_few_events(self) -> bool:
        return rarer_count(self.held_out.target, self.patients) < validation.ENOUGH_EVENTS

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row. `events` counts rows, up to any horizon, and `observed` is the Kaplan–Meier risk by then."""
        names = ("events", "observed", "mean_risk") if self.model.training.horizon else ("events", "mean_risk")
        counts = {name: self.held_out.counts[name] for name in names}
        return one_row({"patients": self.n_patients, "rows": len(self.patients), **counts}, self.measures)

    @cached_property
    def roc(self) -> pd.DataFrame:
        sensitivity = self.held_out.target.roc(self.held_out.log_odds)
        return pd.DataFrame({"false_positive_rate": RATE_GRID, "sensitivity": sensitivity})

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """The smooth curve: the share `observed` at each `predicted` risk, with its band."""
        seen = self.held_out
        log_odds = logit(seen.risks.clip(1e-12, 1 - 1e-12)) if seen.target.horizon else seen.log_odds
        known = seen.weights > 0
        predicted, observed = validation.smooth_calibration(
            seen.y[known], log_odds[known], self.patients[known], seen.weights[known]
        )
        return pd.DataFrame({"predicted": predicted, **observed.columns("observed")})

    @property
    def decision_curve(self) -> pd.DataFrame:
        return self.held_out.decision_curve

    @cached_property
    def cohorts(self) -> pd.DataFrame:
        """The development and the validation patients side by side, in the model's columns."""
        return side_by_side(self.model, self.X, self.trained_X, self.held_out.target.events, self.n_patients)

    @property
    def can_recalibrate(self) -> bool:
        return bool(self._line[1].value > 0)

    def recalibrated(self) -> PanelModel:
        """A new model, with the intercept and the slope that fit these patients. It flags the same ones."""
        if not self.can_recalibrate:
            raise InputError(f"The model cannot be recalibrated on {self.source}: {self._no_slope}. Use more patients.")
        y, (intercept, slope), digests = self.held_out.target.events, self._line, (self.digest, cohort_digest(self.X))
        done = Recalibration(self.source, self.n_patients, len(y), int(y.sum()), intercept, float(slope.value), digests)
        return recalibrated(self.model, done, self.held_out.prevalence)

    @property
    def _no_slope(self) -> str:
        if not np.isnan(self._line[1].value):
            return "higher risks do not go with more events"
        if self.model.training.horizon:
            return "the risks put the events in perfect order, or do not vary"
        return "the two classes' risks do not overlap, or do not vary"

    def verdict(self) -> str:
        y, trained = self.held_out.target.events, self.model.training
        found = self.measures["c_index"] if trained.horizon else self.auc
        chance = ", which is not clearly better than chance" if found.low <= 0.5 else ""
        who = head_count(self.patients)
        who = who.replace("patient", "other patient") if self.doubtful == 0 else who
        event = class_name(self.model.training.outcome, self.classes[0])
        said = [f"In {who}, {y.sum():,} of them {event}, the {trained.noun} reached an AUC of {found.stated}{chance}."]
        if trained.horizon:
            said = [
                f"In {who}, with {y.sum():,} events, the {trained.noun} reached a C-index of {found.stated}{chance}.",
                f"Its AUC for {event}{trained.by_horizon} is {self.auc.stated}.",
            ]
        return " ".join([*said, *self._doubts, *self.caveats])

    @property
    def _doubts(self) -> list[str]:
        flatters, said = "Any who were make this figure too high.", []
        if self.doubtful is None:
            said.append(
                f"Without the training table, mcf cannot tell whether these patients were in training. {flatters}"
            )
        elif self.doubtful:
            said.append(
                f"For {self.doubtful:,} of them, mcf cannot tell whether they were in training: a training patient "
                f"has the same ID or values, but so might a stranger. {flatters}"
            )
        if self.model.recalibrations:
            said.append("Any of them that the model was recalibrated on make its calibration look too good.")
        return said
