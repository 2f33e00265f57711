"""The final panel: a logistic or Cox regression in the table's own units, with all that scoring new patients needs."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from mcf import __version__
from mcf.arrays import Floats, dense
from mcf.cohort.normalisation import Normalisation
from mcf.cohort.preparation import Prepared
from mcf.errors import InputError
from mcf.models.panel.formula import written_formula
from mcf.models.panel.inference import Inference
from mcf.models.panel.new_patients import NewPatients, read_patients
from mcf.models.panel.ratios import ratio_table, term_table
from mcf.models.panel.terms import Term
from mcf.saving import write_files
from mcf.stats.intervals import Estimate
from mcf.stats.target import Target, TimeToEvent, TwoClasses
from mcf.tables.column import Column
from mcf.tables.times import time_text
from mcf.tables.wording import class_name

FORMAT, FORMAT_VERSION = "mcf-panel", 2
NO_PREVALENCE = (
    "A Cox model cannot be set to a prevalence. To suit another population, recalibrate it on patients from there."
)


@dataclass(frozen=True)
class Training:
    """Where a model comes from. `digest` is one hash of the whole cohort's panel values.

    `events` counts rows. An empty `negative` stands for every other class. A version 1 file has no count of `patients`.
    A model of named predictors has no penalty `C`.
    """

    outcome: str
    positive: tuple[str, ...]
    negative: tuple[str, ...]
    patient_column: str | None
    patients: int | None
    rows: int
    events: int
    selector: str
    C: float | None
    forced: tuple[str, ...]
    barred: tuple[str, ...]
    digest: str
    # For a Cox model: the column of times, the time that its risks are for, and a rounded time that shows the unit.
    time: str | None = None
    horizon: float | None = None
    median_time: float | None = None
    time_unit: str = ""
    # Where `time` holds dates, the column of those on which follow-up starts.
    time_from: str | None = None
    # Where `time` is the last follow-up, the column with the event's own time. "" if the user said that none is.
    event_time: str | None = None

    @property
    def horizon_text(self) -> str:
        return time_text(self.horizon, self.time_unit) if self.horizon else ""

    @property
    def by_horizon(self) -> str:
        """Such as " by 1,825 days", and empty for two classes."""
        return f" by {self.horizon_text}" if self.horizon else ""

    @property
    def risk_of(self) -> str:
        return self.named_event + self.by_horizon

    @property
    def noun(self) -> str:
        """Named predictors were not selected, so they are no panel."""
        return "model" if self.C is None else "panel"

    @property
    def ratio(self) -> str:
        return "hazard ratio" if self.horizon else "odds ratio"

    @property
    def scale(self) -> str:
        """What a score, and so a coefficient, is in."""
        return "log hazard" if self.horizon else "log-odds"

    @property
    def event(self) -> str:
        return " or ".join(self.positive)

    @property
    def named_event(self) -> str:
        return class_name(self.outcome, self.event)

    @property
    def target(self) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
        """What the risks are of."""
        return self.outcome, self.positive, self.negative


@dataclass(frozen=True)
class Performance:
    """The nested AUC. Where the columns were edited after a ranking was seen, there is only `optimistic_auc`.

    `statement` is the `verdict` and its `caveats` as one text, which is all that an earlier file has.
    A Cox model's AUC is at its horizon, and it has Harrell's C-index in the same way.
    """

    auc: float | None
    auc_low: float | None
    auc_high: float | None
    optimistic_auc: float | None
    settings_tried: int
    statement: str
    verdict: str = ""
    caveats: tuple[str, ...] = ()
    c_index: float | None = None
    c_index_low: float | None = None
    c_index_high: float | None = None
    optimistic_c_index: float | None = None

    @classmethod
    def of(
        cls, auc: Estimate | None, c_index: Estimate | None, tried: int, verdict: str, caveats: Sequence[str]
    ) -> "Performance":
        return cls(*_figures(auc), tried, " ".join([verdict, *caveats]), verdict, tuple(caveats), *_figures(c_index))


def _figures(found: Estimate | None) -> tuple[float | None, float | None, float | None, float | None]:
    """The value and its interval, or else the optimistic value."""
    if found is not None and found.honest:
        return float(found.value), float(found.low), float(found.high), None
    return None, None, None, None if found is None else float(found.value)


@dataclass(frozen=True)
class Recalibration:
    """Scores became `intercept` + `slope` × the old ones, as fitted on `source`. `events` counts rows.

    `digests` are hashes of that cohort's panel values, by which it is refused as a test of the new model.
    """

    source: str
    patients: int
    rows: int
    events: int
    intercept: float
    slope: float
    digests: tuple[str, ...]


@dataclass(frozen=True)
class PanelModel:
    """`intercept` and `threshold`, the risk above which a patient is flagged, hold at `prevalence`.

    A Cox model's intercept is the log baseline cumulative hazard at the horizon, and its `prevalence` is the
    Kaplan–Meier risk by then.
    """

    columns: tuple[Column, ...]
    terms: tuple[Term, ...]
    intercept: float
    threshold: float
    prevalence: float
    training: Training
    performance: Performance
    # Only a model of named predictors has it.
    inference: Inference | None = None
    # Oldest first. A recalibrated model has no AUC in its `performance`.
    recalibrations: tuple[Recalibration, ...] = ()
    # With one, `columns` and `terms` describe the normalised values.
    normalisation: Normalisation | None = None
    # The scores that part a Cox model's risk groups.
    cuts: tuple[float, ...] = ()

    @property
    def needs(self) -> tuple[Column, ...]:
        """The columns that a table of new patients must have."""
        return self.normalisation.recorded(self.columns) if self.normalisation else self.columns

    @property
    def normalised_text(self) -> str:
        """What its normalised values are, if it has any."""
        return self.normalisation.explained(self.columns) if self.normalisation else ""

    def at_prevalence(self, prevalence: float | None) -> "PanelModel":
        """The model for a population with this share of events. It ranks and flags the same patients."""
        if prevalence is None or prevalence == self.prevalence:
            return self
        if self.training.horizon:
            raise InputError(NO_PREVALENCE)
        shift = prevalence_shift(self.prevalence, prevalence)
        threshold = float(self.risk_at(self.score_at(self.threshold) + shift))
        return replace(self, intercept=self.intercept + shift, threshold=threshold, prevalence=prevalence)

    @property
    def at_its_prevalence(self) -> str:
        """The words that follow a risk. A Cox model has none."""
        return "" if self.training.horizon else f" at a prevalence of {self.prevalence:.1%}"

    def is_same_panel(self, other: "PanelModel") -> bool:
        """At whatever prevalence. A recalibrated model is another."""
        return (self.terms, self.training) == (other.terms, other.training)

    def read(self, table: pd.DataFrame) -> NewPatients:
        return read_patients(table, self.columns, self.terms, self.normalisation)

    def log_odds(self, X: Floats) -> Floats:
        """For the values of `read`."""
        # Term by term, since a matrix product's rounding depends on the number of rows.
        return sum((self._prepared(X) * self._each("coefficient")).T, np.full(len(X), self.intercept))

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        """For each row: `risk`, whether it is `flagged`, and `notes` on values that were blank or doubtful."""
        return self.risks(self.read(table)).set_axis(table.index)

    def risks(self, patients: NewPatients) -> pd.DataFrame:
        risks = self.risk_at(self.log_odds(patients.X))
        return pd.DataFrame({"risk": risks, "flagged": risks > self.threshold, "notes": patients.notes})

    def risk_at(self, score: Any) -> Any:
        """With `score_at`, the only link between scores and risks."""
        return self._kind.risk_at(score)

    def score_at(self, risk: Any) -> Any:
        return self._kind.score_at(risk)

    @property
    def _kind(self) -> type[Target]:
        return TimeToEvent if self.training.horizon else TwoClasses

    @property
    def average_score(self) -> float:
        """That of the training patients, and so of one who is average in everything."""
        return self.intercept + sum(term.coefficient * term.mean for term in self.terms)

    def contributions(self, X: Floats) -> pd.DataFrame:
        """Patients by columns: how far each moves the score from `average_score`. A category counts as one."""
        moves = (self._prepared(X) - self._each("mean")) * self._each("coefficient")
        owners, names = np.array([term.column for term in self.terms]), [column.name for column in self.columns]
        return pd.DataFrame({name: moves[:, owners == name].sum(axis=1) for name in names}).rename_axis(
            columns="column"
        )

    @property
    def coefficients(self) -> pd.DataFrame:
        """The odds or hazard `ratio` for a `step` of each number, and for each level against its category's reference.

        A curve has no one ratio, so its `level`s name a low and a high value against the median.
        Only named predictors have an interval and a p-value: a panel's coefficients are shrunk and selected.
        """
        table = ratio_table(self.columns, self.terms)[["column", "level", "coefficient", "step", "ratio"]]
        if self.inference:
            return self.inference.ratios(table)
        return table.assign(ratio_low=np.nan, ratio_high=np.nan, p_value=np.nan)

    @property
    def features(self) -> pd.DataFrame:
        """The formula's terms, with odds or hazard ratios for one unit and, for a number, for one SD."""
        return term_table(self.columns, self.terms, self.training.ratio.replace(" ", "_"))

    @property
    def formula(self) -> str:
        """Fit to print. Within the training range its risks are within 0.001 of the model's."""
        formula = written_formula(self.intercept, self.columns, self.terms, self.training.by_horizon)
        return "\n".join([formula, *wrap(self.normalised_text, 100)])

    def save(self, path: str | Path) -> None:
        """Write the model as JSON, whole or not at all."""
        write_files({Path(path): self.to_json()})

    def to_json(self) -> bytes:
        header = {"format": FORMAT, "format_version": FORMAT_VERSION, "mcf_version": __version__}
        return (json.dumps(header | asdict(self), indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()

    def _prepared(self, X: Floats) -> Floats:
        limits = {column.name: (column.below, column.above) for column in self.columns}
        below, above = np.array([limits[term.column] for term in self.terms], dtype=float).T
        places = np.arange(len(self.terms))
        curves = tuple((at, term.curve) for at, term in enumerate(self.terms) if term.curve)
        return dense(Prepared(places, self._each("fill"), self._each("log_floor"), below, above, curves).apply(X))

    def _each(self, name: str) -> Floats:
        return np.array([getattr(term, name) for term in self.terms], dtype=float)


def prevalence_shift(seen: float, true: float) -> float:
    """What to add to log-odds learnt at one prevalence, for them to hold at another."""
    require_prevalence(true)
    return float(logit(true) - logit(seen))


def require_prevalence(share: float) -> None:
    if not 0 < share < 1:
        raise InputError(f"The prevalence is a share between 0 and 1, such as 0.05 for 5%, not {share}.")
