"""A saved panel tested, unchanged, on a second cohort."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from mcf.arrays import Flags, Ints, compact
from mcf.cohort.cohort import Cohort
from mcf.cohort.encoding import encode
from mcf.cohort.groups import group_rows
from mcf.cohort.question import Outcome, Question, resolve_outcome
from mcf.errors import InputError
from mcf.findings import Finding
from mcf.models.panel import PanelModel
from mcf.models.panel_columns import cohort_digest
from mcf.stats.delong import delong_interval
from mcf.stats.intervals import Estimate
from mcf.stats.roc import RATE_GRID, roc_on_grid
from mcf.stats.score_intervals import share_score_interval
from mcf.studies.panel.risks import Risks
from mcf.tables import as_labels
from mcf.tables.columns import require_columns


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """`classes` names the positive and the negative. `prevalence` is the one that the model's risks assume."""

    held_out: Risks
    classes: tuple[str, str]
    prevalence: float
    left_out: tuple[Finding, ...]
    # Doubts about the panel's values.
    findings: tuple[Finding, ...]

    @cached_property
    def auc(self) -> Estimate:
        return delong_interval(self.held_out.y, self.held_out.log_odds)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row: the AUC with DeLong's interval, calls at the model's threshold with Wilson's, and calibration."""
        y, counts = self.held_out.y, self.held_out.counts
        row = {"patients": len(y), "events": y.sum(), **self.auc.columns("auc")}
        for name, own in (("sensitivity", y), ("specificity", ~y)):
            row |= share_score_interval(np.mean((self.held_out.flagged == y)[own]), own.sum()).columns(name)
        row |= {"mean_risk": counts["mean_risk"], **self.held_out.calibration_measures}
        return pd.DataFrame([{name: np.asarray(value).item() for name, value in row.items()}])

    @cached_property
    def roc(self) -> pd.DataFrame:
        sensitivity = roc_on_grid(self.held_out.y, self.held_out.log_odds)
        return pd.DataFrame({"false_positive_rate": RATE_GRID, "sensitivity": sensitivity})

    def verdict(self) -> str:
        y, found = self.held_out.y, self.auc
        chance = ", which is not clearly better than chance" * bool(found.low <= 0.5)
        return (
            f"In {len(y):,} other patients, {y.sum():,} of them '{self.classes[0]}', the panel reached an AUC of "
            f"{found.value:.3f} (95% interval {found.low:.3f} to {found.high:.3f}){chance}."
        )


def model_question(model: PanelModel) -> Question:
    return Question(model.training.outcome, model.training.positive, model.training.negative)


def validate_panel(
    model: PanelModel, table: pd.DataFrame, question: Question | None = None, trained_on: Cohort | None = None
) -> Validation:
    """The outcome is found as in training, unless `question` says otherwise.

    The training cohort itself is refused. Given that cohort, any rows that it shares are left out.
    """
    question, table = question or model_question(model), table.set_axis(table.columns.map(str), axis="columns")
    require_columns(table, [question.outcome])
    outcome = resolve_outcome(table, question)
    table = table.iloc[outcome.rows]
    patients = model.read(table)
    seen = np.zeros(len(table), bool) if trained_on is None else _seen_before(table, trained_on)
    if seen.all() or cohort_digest(patients.X) == model.training.digest:
        raise InputError("These are the patients that the panel was made from, so they cannot test it. Use others.")
    kept = _first_of_each(table, model.training.patient_column, np.flatnonzero(~seen))
    y, log_odds = outcome.y[kept], model.log_odds(patients.X[kept])
    if min(y.sum(), (~y).sum()) < 2:
        raise InputError("A validation needs at least two new patients of each class. Add patients.")
    risks = Risks(y, log_odds, model.risks(patients)["flagged"].to_numpy()[kept], float(y.mean()))
    classes = (outcome.positive, outcome.negative)
    return Validation(risks, classes, model.prevalence, _left_out(outcome, seen, kept), patients.findings)


def _seen_before(table: pd.DataFrame, cohort: Cohort) -> Flags:
    """Rows that repeat a training patient in the measurements that both tables have."""
    features = cohort.features
    shared = np.flatnonzero(features["level"].isna() & features["column"].isin(table.columns))
    if not len(shared):
        return np.zeros(len(table), bool)
    new = encode(table, np.arange(len(table)), list(features["column"].iloc[shared]), []).X
    # Single precision, so that a value that was saved as text with fewer digits still matches.
    both = sparse.vstack([sparse.csr_array(own, dtype=np.float32) for own in (cohort.X[:, shared], new)], "csr")
    groups = group_rows(compact(both.astype(float)), None)[0]
    return np.isin(groups[len(cohort.y) :], groups[: len(cohort.y)])


def _first_of_each(table: pd.DataFrame, patient_column: str | None, rows: Ints) -> Ints:
    """DeLong's interval takes rows to be independent, so each patient gives one."""
    if patient_column not in table.columns:
        return rows
    patients = as_labels(table[patient_column].iloc[rows])
    return rows[~patients.duplicated().to_numpy() | patients.isna().to_numpy()]


def _left_out(outcome: Outcome, seen: Flags, kept: Ints) -> tuple[Finding, ...]:
    reasons = outcome.rows_left_out | {
        "also in the training table": int(seen.sum()),
        "a later row of the same patient": int((~seen).sum()) - len(kept),
    }
    return tuple(
        Finding("rows-left-out", None, f"{count:,} {'rows are' if count > 1 else 'row is'} left out: {reason}.")
        for reason, count in reasons.items()
        if count
    )
