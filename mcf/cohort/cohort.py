"""The patients, features and outcome that every study takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Floats, Ints, Matrix
from mcf.cohort.encoding import Encoded
from mcf.cohort.preparation import MAX_LEVELS, within_limits
from mcf.cohort.quality import QualityControls
from mcf.cohort.question import Question
from mcf.cohort.samples import Samples
from mcf.errors import InputError
from mcf.findings import Finding
from mcf.stats.target import Target, TimeToEvent, TwoClasses, as_target
from mcf.tables.column import Column
from mcf.tables.times import time_text, time_unit

FEW_EVENTS = 20


@dataclass(frozen=True, eq=False)
class Cohort:
    """The rows and features to analyse.

    `X` has gaps as NaN, values beyond an unstated limit as ∓inf, and its columns in the order of their names.
    `features` describes them: `feature`, `label` (the name to show), source `column`, `level` and `versus`. `rows`
    gives each row's position in the table. Rows that share a number in `patients` are one patient's, and those that
    share one in `groups` never straddle a split. `question` has its guesses filled in.
    """

    X: Matrix
    y: Flags
    features: pd.DataFrame
    rows: Ints
    groups: Ints
    patients: Ints
    question: Question
    positive: str
    negative: str
    rows_left_out: Mapping[str, int] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    # The outcome's values in the positive class, and in the negative.
    classes: tuple[tuple[str, ...], tuple[str, ...]] = (("1",), ("0",))
    # Every column of the table, with its role.
    described: Mapping[str, Column] = field(default_factory=dict)
    # The numbers and categories that are no features, for every row of the table. A study may compare with one.
    unused: Encoded | None = None
    qc: QualityControls | None = None
    # If there are any, `X` is normalised as all rows would have it. A training part takes `learnt_from`.
    samples: Samples | None = None
    # With splits by site, rows that share a number are held out together.
    sites: Ints | None = None
    # For a time to an event: when each row's follow-up ended. `y` then says whether in the event.
    time: Floats | None = None
    # For a table that was built from logs: which events counted, in sentences.
    window: str = ""

    @classmethod
    def from_arrays(cls, X: Matrix, outcome: Target | Flags) -> "Cohort":
        """A cohort of simulated patients, which needs no checks."""
        names = [f"x{number:0{len(str(X.shape[1]))}}" for number in range(1, X.shape[1] + 1)]
        features = pd.DataFrame({"column": names, "level": None, "versus": None, "feature": names, "label": names})
        rows, target = np.arange(len(outcome)), as_target(outcome)
        question = Question("outcome", ("1",), time="time" if target.horizon else None, horizon=target.horizon)
        return cls(X, target.events, features, rows, rows, rows, question, "1", "0").with_target(target)

    @property
    def target(self) -> Target:
        if self.time is None or self.question.horizon is None:
            return TwoClasses(self.y)
        return TimeToEvent(self.y, self.time, self.question.horizon)

    @property
    def time_unit(self) -> str:
        """Such as "days", or "" where the table does not say."""
        column = self.described.get(str(self.question.time))
        return time_unit(column) if column else ""

    @property
    def time_title(self) -> str:
        """For an axis."""
        return self.time_unit.capitalize() or str(self.question.time)

    @property
    def horizon_text(self) -> str:
        """To follow "risk by": "1,825 days". Empty for two classes."""
        horizon = self.question.horizon
        return "" if horizon is None else time_text(horizon, self.time_unit)

    def with_target(self, target: Target) -> "Cohort":
        return replace(self, y=target.events, time=target.time if isinstance(target, TimeToEvent) else None)

    def in_file_order(self) -> "Cohort":
        """The cohort with its rows as the table has them, which is how a run record of version 1 was split."""
        order = np.argsort(self.rows)
        groups, patients = (pd.factorize(numbers[order])[0] for numbers in (self.groups, self.patients))
        sites = None if self.sites is None else self.sites[order]
        ordered = replace(self.with_target(self.target[order]), X=self.X[order], rows=self.rows[order], sites=sites)
        return replace(ordered, groups=groups, patients=patients, samples=self.samples and self.samples.take(order))

    def learnt_from(self, train: Ints) -> "Cohort":
        """With every row normalised to a reference that only these rows made."""
        if self.samples is None or not self.samples.normalisation.reference:
            return self
        samples = self.samples.learnt_from(train)
        return replace(self, X=samples.written_into(self.X, self.features["column"]), samples=samples)

    @cached_property
    def n_patients(self) -> int:
        return int(self.patients.max()) + 1

    @cached_property
    def measured(self) -> Matrix:
        """`X` with values beyond a limit filled from all rows: to describe the cohort, never to fit a model."""
        return within_limits(self.X)

    @property
    def positives(self) -> int:
        return int(self.y.sum())

    @property
    def negatives(self) -> int:
        return len(self.y) - self.positives

    @cached_property
    def columns(self) -> list[str]:
        """The table's columns that are used."""
        return list(self.features["column"].unique())

    @cached_property
    def sources(self) -> Ints:
        """For each feature, a number for the column that it comes from."""
        return pd.factorize(self.features["column"])[0]

    @cached_property
    def n_features(self) -> int:
        """How many features a model may draw on, since a category lends only its commonest levels."""
        return int(np.minimum(np.bincount(self.sources), MAX_LEVELS).sum())


def require_two_classes(cohort: Cohort, study: str) -> None:
    if cohort.time is not None:
        raise InputError(
            f"{study} needs a two-class outcome, and this one is a time to an event. Take the time "
            f"('{cohort.question.time}') out of the question, or use an outcome that is known for every patient."
        )


def require_features(cohort: Cohort) -> None:
    if cohort.X.shape[1] == 0:
        raise InputError(
            "No usable feature is left: every other column is dropped, constant, an ID, a date, a copy of the "
            "outcome or unsteady in the QC samples. Bring a column back, or use a table with measurements."
        )
