"""The final panel: a logistic regression in the table's own units, with all that is needed to score new patients."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from mcf.arrays import Floats, dense
from mcf.cohort.preparation import Prepared
from mcf.errors import InputError
from mcf.models.panel_columns import NewPatients, PanelColumn, read_patients


@dataclass(frozen=True)
class Term:
    """One feature: a number, or 1 for a category's `level`.

    A gap becomes `fill`. A positive `log_floor` then turns x into log2(max(x, log_floor) / log_floor).
    `mean` and `sd` describe the result among the training patients.
    """

    column: str
    level: str | None
    label: str
    coefficient: float
    fill: float
    log_floor: float
    mean: float
    sd: float


@dataclass(frozen=True)
class Training:
    """Where a model comes from. `digest` is one hash of the whole cohort's panel values."""

    outcome: str
    positive: str
    negative: str | None
    patient_column: str | None
    patients: int
    events: int
    selector: str
    C: float
    forced: tuple[str, ...]
    barred: tuple[str, ...]
    digest: str


@dataclass(frozen=True)
class Performance:
    """The nested AUC. Where the columns were edited after a ranking was seen, there is only `optimistic_auc`."""

    auc: float | None
    auc_low: float | None
    auc_high: float | None
    optimistic_auc: float | None
    settings_tried: int
    statement: str


@dataclass(frozen=True)
class PanelModel:
    """`intercept` and `threshold`, the risk above which a patient is flagged, hold at `prevalence`."""

    columns: tuple[PanelColumn, ...]
    terms: tuple[Term, ...]
    intercept: float
    threshold: float
    prevalence: float
    training: Training
    performance: Performance

    def at_prevalence(self, prevalence: float | None) -> "PanelModel":
        """The model for a population with this share of events. It ranks and flags the same patients."""
        if prevalence is None or prevalence == self.prevalence:
            return self
        shift = prevalence_shift(self.prevalence, prevalence)
        threshold = float(expit(logit(self.threshold) + shift))
        return replace(self, intercept=self.intercept + shift, threshold=threshold, prevalence=prevalence)

    def read(self, table: pd.DataFrame) -> NewPatients:
        return read_patients(table, self.columns, [(term.column, term.level) for term in self.terms])

    def log_odds(self, X: Floats) -> Floats:
        """For the values of `read`."""
        return self._prepared(X) @ self._each("coefficient") + self.intercept

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        """For each row: `risk`, whether it is `flagged`, and `notes` on values that were blank or doubtful."""
        return self.risks(self.read(table)).set_axis(table.index)

    def risks(self, patients: NewPatients) -> pd.DataFrame:
        risks = expit(self.log_odds(patients.X))
        return pd.DataFrame({"risk": risks, "flagged": risks > self.threshold, "notes": patients.notes})

    def contributions(self, values: Floats) -> pd.DataFrame:
        """How far each of one patient's values moves the log-odds from those of the average training patient."""
        moves = (self._prepared(values[np.newaxis])[0] - self._each("mean")) * self._each("coefficient")
        return pd.DataFrame({"feature": [term.label for term in self.terms], "contribution": moves})

    @property
    def coefficients(self) -> pd.DataFrame:
        """Odds ratios for one unit and, where the feature is a number, for one standard deviation."""
        weights, is_number = self._each("coefficient"), [term.level is None for term in self.terms]
        with np.errstate(over="ignore"):
            odds_ratios = np.exp(weights)
        return pd.DataFrame(
            {
                "feature": [term.label for term in self.terms],
                "coefficient": weights,
                "odds_ratio": odds_ratios,
                "per": [self._unit(term) for term in self.terms],
                "odds_ratio_per_sd": np.where(is_number, np.exp(weights * self._each("sd")), np.nan),
                "blank_counts_as": self._each("fill"),
            }
        )

    @property
    def formula(self) -> str:
        lines = [f"score = {self.intercept:.7g}", *(f"      {_written(term)}" for term in self.terms)]
        key = ["[column = level] is 1 for that level, and 0 otherwise"] * any(term.level for term in self.terms)
        return "\n".join([*lines, "risk = 1 / (1 + exp(-score))", *key])

    def save(self, path: str | Path) -> None:
        """Write the model as JSON."""
        from mcf.models.panel_file import model_json

        Path(path).write_text(model_json(self), encoding="utf-8")

    def _prepared(self, X: Floats) -> Floats:
        return dense(
            Prepared(
                np.arange(len(self.terms)),
                self._each("fill"),
                self._each("log_floor"),
                self._each("fill"),
                self._each("fill"),
            ).apply(X)
        )

    def _each(self, name: str) -> Floats:
        return np.array([getattr(term, name) for term in self.terms], dtype=float)

    def _unit(self, term: Term) -> str:
        if term.level is None:
            # Only a column of zeros and ones has this variance at its mean.
            is_flag = 0 < term.mean < 1 and np.isclose(term.sd**2, term.mean * (1 - term.mean), rtol=1e-9, atol=0)
            return "doubling" if term.log_floor else "1 against 0" if is_flag else "unit"
        levels = next(column.levels for column in self.columns if column.name == term.column)
        return f"against {_other(levels, term.level)}" if len(levels) == 2 else "against the rest"


def prevalence_shift(seen: float, true: float) -> float:
    """What to add to log-odds learnt at one prevalence, for them to hold at another."""
    require_prevalence(true)
    return float(logit(true) - logit(seen))


def require_prevalence(share: float) -> None:
    if not 0 < share < 1:
        raise InputError(f"The prevalence is a share between 0 and 1, such as 0.05 for 5%, not {share}.")


def _other(levels: Sequence[str], level: str) -> str:
    return levels[1 - levels.index(level)]


def _written(term: Term) -> str:
    value = f"[{term.label}]"
    if term.log_floor:
        value = f"log2(max({value}, {term.log_floor:.7g}) / {term.log_floor:.7g})"
    return f"{'-' if term.coefficient < 0 else '+'} {abs(term.coefficient):.7g} * {value}"
