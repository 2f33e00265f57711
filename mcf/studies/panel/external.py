"""A saved panel tested, unchanged, on a second cohort."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Ints
from mcf.cohort.cohort import Cohort, build_cohort
from mcf.cohort.question import Outcome, Question, resolve_outcome
from mcf.errors import InputError
from mcf.findings import Finding
from mcf.models.panel import PanelModel
from mcf.models.panel_columns import NewPatients, cohort_digest
from mcf.stats.delong import delong_interval
from mcf.stats.intervals import Estimate
from mcf.stats.roc import RATE_GRID, roc_on_grid, settled
from mcf.stats.score_intervals import share_score_interval
from mcf.studies.panel.overlap import Overlap, find_overlap, made
from mcf.studies.panel.risks import Risks, one_row
from mcf.tables import as_labels
from mcf.tables.columns import require_columns
from mcf.tables.wording import counted


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """`classes` names the positive and the negative. `prevalence` is the one that the model's risks assume."""

    held_out: Risks
    classes: tuple[str, str]
    prevalence: float
    left_out: tuple[Finding, ...]
    # Doubts about the panel's values.
    findings: tuple[Finding, ...]
    # How many of these patients may have been in training, or None without the training cohort to compare with.
    doubtful: int | None

    @cached_property
    def auc(self) -> Estimate:
        return delong_interval(self.held_out.y, self.held_out.log_odds)

    @cached_property
    def measures(self) -> dict[str, Estimate]:
        """The AUC with DeLong's interval, calls at the model's threshold with Wilson's, and calibration."""
        y, found = self.held_out.y, {"auc": self.auc}
        for name, members in (("sensitivity", y), ("specificity", ~y)):
            found[name] = share_score_interval(np.mean((self.held_out.flagged == y)[members]), members.sum())
        return found | self.held_out.calibration_measures

    @cached_property
    def summary(self) -> pd.DataFrame:
        return one_row(
            {name: self.held_out.counts[name] for name in ("patients", "events", "mean_risk")}, self.measures
        )

    @cached_property
    def roc(self) -> pd.DataFrame:
        sensitivity = roc_on_grid(self.held_out.y, self.held_out.log_odds)
        return pd.DataFrame({"false_positive_rate": RATE_GRID, "sensitivity": sensitivity})

    def verdict(self) -> str:
        y, found = self.held_out.y, self.auc
        chance = ", which is not clearly better than chance" if found.low <= 0.5 else ""
        who = "other patients" if self.doubtful == 0 else "patients"
        return (
            f"In {len(y):,} {who}, {y.sum():,} of them '{self.classes[0]}', the panel reached an AUC of "
            f"{found.value:.3f} (95% interval {found.low:.3f} to {found.high:.3f}){chance}.{self._caveat}"
        )

    @property
    def _caveat(self) -> str:
        flatters = "Any who were make this figure too high."
        if self.doubtful is None:
            return f" Without the training table, mcf cannot tell whether these patients were in training. {flatters}"
        if self.doubtful:
            return (
                f" For {self.doubtful:,} of them, mcf cannot tell whether they were in training: a training patient "
                f"has the same ID or values, but so might a stranger. {flatters}"
            )
        return ""


def model_question(model: PanelModel, table: pd.DataFrame) -> Question:
    """The outcome as in training. Of pooled classes, a second cohort need not have every one."""
    trained = model.training
    held = set(as_labels(table[trained.outcome]).dropna().map(str.casefold)) if trained.outcome in table else set()
    positive, negative = (
        tuple(label for label in labels if label.casefold() in held) or labels
        for labels in (trained.positive, trained.negative)
    )
    return Question(trained.outcome, positive, negative)


def validate_panel(
    model: PanelModel,
    table: pd.DataFrame,
    question: Question | None = None,
    trained_on: Cohort | None = None,
    training_table: pd.DataFrame | None = None,
) -> Validation:
    """The outcome is found as in training, unless `question` says otherwise.

    The training cohort itself is refused. If `trained_on` is that cohort, its patients are found by their values and,
    given the `training_table` that it was built from, by their IDs, and are left out.
    """
    table = table.set_axis(table.columns.map(str), axis="columns")
    question = question or model_question(model, table)
    require_columns(table, [question.outcome])
    outcome = resolve_outcome(table, question)
    table = table.iloc[outcome.rows]
    new, overlap = model.read(table), None
    if trained_on is not None and made(trained_on, model):
        overlap = find_overlap(model, table, trained_on, training_table)
    patients = _patients(model, table, new, outcome, question)
    seen, doubtful = _whole_patients(overlap, patients)
    if seen.all() or cohort_digest(new.X) == model.training.digest:
        raise InputError("These are the patients that the panel was made from, so they cannot test it. Use others.")
    # DeLong's interval takes rows to be independent, so each patient gives one.
    kept = np.flatnonzero(~seen & ~pd.Series(patients).duplicated().to_numpy())
    y, log_odds = outcome.y[kept], settled(model.log_odds(new.X[kept]))
    if min(y.sum(), (~y).sum()) < 2:
        raise InputError("A validation needs at least two new patients of each class. Add patients.")
    return Validation(
        held_out=Risks(y, log_odds, model.risks(new)["flagged"].to_numpy()[kept], float(y.mean())),
        classes=(outcome.positive, outcome.negative),
        prevalence=model.prevalence,
        left_out=_left_out(outcome, patients, seen, kept),
        findings=new.findings,
        doubtful=None if overlap is None else int(doubtful[kept].sum()),
    )


def _patients(model: PanelModel, table: pd.DataFrame, new: NewPatients, outcome: Outcome, question: Question) -> Ints:
    """A number for each row's patient, found as in any table, with the panel's values as the model reads them."""
    values = pd.DataFrame(new.X, table.index).add_prefix("panel feature ")
    table = pd.concat([table.drop(columns=list({*new.sources} - {question.outcome})), values], axis="columns")
    group = question.group or (model.training.patient_column if model.training.patient_column in table else None)
    table[question.outcome] = outcome.y
    cohort = build_cohort(table.reset_index(drop=True), Question(question.outcome, ("True",), group=group))
    return cohort.patients[np.argsort(cohort.rows)]


def _whole_patients(overlap: Overlap | None, patients: Ints) -> tuple[Flags, Flags]:
    """What holds for one of a patient's rows holds for all."""
    if overlap is None:
        return np.zeros(len(patients), bool), np.zeros(len(patients), bool)
    return np.isin(patients, patients[overlap.seen]), np.isin(patients, patients[overlap.doubtful])


def _left_out(outcome: Outcome, patients: Ints, seen: Flags, kept: Ints) -> tuple[Finding, ...]:
    reasons = outcome.rows_left_out | {
        f"{counted(len(np.unique(patients[seen])), 'patient')} also in the training table": int(seen.sum()),
        "a later row of the same patient": int((~seen).sum()) - len(kept),
    }
    return tuple(
        Finding("rows-left-out", None, f"{count:,} {'rows are' if count > 1 else 'row is'} left out: {reason}.")
        for reason, count in reasons.items()
        if count
    )
