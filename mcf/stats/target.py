"""The outcome of some rows: two classes, or a time to an event. Studies ask it whatever depends on which."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

import numpy as np
from scipy.special import expit, logit

from mcf.arrays import Flags, Floats, Ints
from mcf.stats.cox import RiskSets
from mcf.stats.delong import placements
from mcf.stats.roc import aucs, ratio, roc_on_grid
from mcf.stats.survival import LifeTable


@dataclass(frozen=True, eq=False)
class TwoClasses:
    """A score is the log-odds of the positive class."""

    events: Flags
    horizon: ClassVar[None] = None
    # The likelihood of its model, by the name that `LinearFits` knows.
    loss: ClassVar[str] = "logistic"

    def __len__(self) -> int:
        return len(self.events)

    def __getitem__(self, rows: Ints | Flags | slice) -> "TwoClasses":
        return TwoClasses(self.events[rows])

    @property
    def cases(self) -> Flags:
        return self.events

    @property
    def controls(self) -> Flags:
        return ~self.events

    @property
    def weights(self) -> Floats:
        return np.ones(len(self))

    @property
    def exposure(self) -> Floats:
        return np.ones(len(self))

    @property
    def residuals(self) -> Floats:
        return self.events - self.events.mean()

    @staticmethod
    def risk_at(score: Any) -> Any:
        return expit(score)

    @staticmethod
    def score_at(risk: Any) -> Any:
        return logit(risk)

    def aucs(self, scores: Floats) -> Floats:
        return aucs(self.events, scores)

    def roc(self, scores: Floats) -> Floats:
        return roc_on_grid(self.events, scores)

    def concordances(self, scores: Floats) -> Floats:
        return self.aucs(scores)

    def pair_counts(self, scores: Floats) -> tuple[Floats, Floats]:
        """For each row: the pairs with it that the scores rank rightly, and all pairs with it."""
        shares, pairs = np.empty(len(self)), np.where(self.events, self.controls.sum(), self.cases.sum())
        shares[self.events], shares[~self.events] = placements(self.events, scores)
        return shares * pairs, pairs.astype(float)

    def log_losses(self, scores: Floats) -> Floats:
        """Minus the log-likelihood, for each row of scores."""
        return np.logaddexp(0, np.where(self.events, -scores, scores)).sum(axis=1)

    def mean(self, values: Floats) -> tuple[float, Floats]:
        """The mean, and each row's first-order effect on it."""
        return float(values.mean()), (values - values.mean()) / len(self)

    @property
    def observed(self) -> float:
        """The share who had the outcome."""
        return float(self.events.mean())


@dataclass(frozen=True, eq=False)
class TimeToEvent:
    """`events` tells whether each row's `time` ended in the event. A score is the log cumulative hazard at `horizon`.

    A row that was censored by the horizon is neither a case nor a control. `weights` make up for such rows, so that
    any two-class measure of `cases` holds at the horizon. They are estimated from these rows alone.
    """

    events: Flags
    time: Floats
    horizon: float
    loss: ClassVar[str] = "cox"

    def __len__(self) -> int:
        return len(self.events)

    def __getitem__(self, rows: Ints | Flags | slice) -> "TimeToEvent":
        return TimeToEvent(self.events[rows], self.time[rows], self.horizon)

    @property
    def life_table(self) -> LifeTable:
        return LifeTable.of(self.time, self.events)

    @property
    def cases(self) -> Flags:
        return self.events & (self.time <= self.horizon)

    @property
    def controls(self) -> Flags:
        return self.time > self.horizon

    @property
    def weights(self) -> Floats:
        """The inverse of the chance of having been followed so long, and 0 for those censored by the horizon."""
        table, cases, controls = self.life_table, self.cases, self.controls
        followed = np.where(cases, table.followed(self.time, just_before=True), table.followed(self.horizon))
        return np.divide(1, followed, out=np.zeros(len(self)), where=cases | controls)

    @property
    def exposure(self) -> Floats:
        """Each row's expected events if all had the same hazard."""
        return self.life_table.hazard(self.time)

    @property
    def residuals(self) -> Floats:
        """The martingale residuals."""
        return self.events - self.exposure

    @staticmethod
    def risk_at(score: Any) -> Any:
        return -np.expm1(-np.exp(np.minimum(score, 700)))

    @staticmethod
    def score_at(risk: Any) -> Any:
        with np.errstate(divide="ignore"):
            return np.log(-np.log1p(-risk))

    def aucs(self, scores: Floats) -> Floats:
        """Uno's AUC at the horizon, for each row of scores. They have no gaps."""
        cases, controls, weights = self.cases, self.controls, self.weights
        if not (cases.any() and controls.any()):
            return np.full(len(scores), np.nan)
        known = cases | controls
        return np.array([np.average(placements(cases[known], row[known])[0], weights=weights[cases]) for row in scores])

    def roc(self, scores: Floats) -> Floats:
        known = self.cases | self.controls
        return roc_on_grid(self.cases[known], scores[known], self.weights[known])

    def concordances(self, scores: Floats) -> Floats:
        """Harrell's C over the whole follow-up, for each row of scores."""
        return ratio(*np.array([np.sum(self.pair_counts(row), axis=1) for row in scores]).T)

    def pair_counts(self, scores: Floats) -> tuple[Floats, Floats]:
        # Numba is slow to import.
        from mcf.stats.concordance import pair_counts

        return pair_counts(self.time, self.events, scores)

    def log_losses(self, scores: Floats) -> Floats:
        """Minus the log partial likelihood, for each row of scores. It is infinite where hazards overflow."""
        sets = RiskSets(self.time, self.events)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            losses = np.array([-sets.expected(row)[0] for row in scores])
        return np.where(np.isfinite(losses), losses, np.inf)

    def mean(self, values: Floats, among: Flags | bool = True) -> tuple[float, Floats]:
        """A mean weighted for censoring, and each row's first-order effect on it."""
        weights = self.weights * among
        mean = float(np.average(values, weights=weights))
        direct, table = weights * (values - mean) / weights.sum(), self.life_table
        places = table.times.searchsorted(self.time)
        # A row that is censored by the horizon hands its weight on to those who are followed for longer.
        later = direct.sum() - np.bincount(places, direct).cumsum()
        exposed = np.maximum(table.at_risk - table.events, 1)
        handed = np.where(table.times <= self.horizon, later / exposed, 0)
        expected = np.append(0, np.cumsum(handed * table.censored / exposed))
        return mean, direct + np.where(self.events, -expected[places], handed[places] - expected[places + 1])

    @property
    def observed(self) -> float:
        """The Kaplan–Meier risk by the horizon. NaN if the last row was censored before it."""
        survival = float(self.life_table.survival(self.horizon))
        return 1 - survival if survival == 0 or self.time.max() >= self.horizon else np.nan


Target: TypeAlias = TwoClasses | TimeToEvent


def as_target(outcome: Target | Flags) -> Target:
    """Plain flags stand for two classes."""
    return outcome if isinstance(outcome, Target) else TwoClasses(np.ascontiguousarray(outcome, dtype=bool))


def joined(parts: Sequence[Target]) -> Target:
    """The rows of several parts of one outcome, in turn."""
    events, timed = np.concatenate([part.events for part in parts]), [p for p in parts if isinstance(p, TimeToEvent)]
    if not timed:
        return TwoClasses(events)
    return TimeToEvent(events, np.concatenate([part.time for part in timed]), timed[0].horizon)
