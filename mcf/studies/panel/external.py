"""A saved panel tested, unchanged, on a second cohort or on the rows that were set aside."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Ints
from mcf.cohort.building import build_cohort
from mcf.cohort.cohort import Cohort
from mcf.cohort.holdout import rule, sides
from mcf.cohort.question import EVENT_TIME, Outcome, Question, resolve_outcome
from mcf.errors import InputError
from mcf.findings import Finding
from mcf.models.panel.model import PanelModel
from mcf.models.panel.new_patients import NewPatients, cohort_digest
from mcf.stats.repeats import count_patients
from mcf.stats.roc import settled
from mcf.studies.panel.follow_up import require_same_unit, target_of, timed_question
from mcf.studies.panel.overlap import Overlap, find_overlap, is_made_from, panel_values
from mcf.studies.panel.risks import Risks
from mcf.studies.panel.validation import Validation
from mcf.studies.splits import rarer_count
from mcf.tables import as_labels
from mcf.tables.columns import require_columns
from mcf.tables.data_frames import read_frame
from mcf.tables.wording import counted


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
    source: str = "the second cohort",
) -> Validation:
    """The outcome and any time are found as in training, unless `question` says otherwise.

    The training cohort itself is refused. If `trained_on` is that cohort, its patients are found by their values and,
    given the `training_table` that it was built from, by their IDs, and are left out.
    """
    table = table.set_axis(table.columns.map(str), axis="columns")
    question = question or model_question(model, table)
    require_columns(table, [question.outcome])
    question = timed_question(question, model.training, table)
    outcome = resolve_outcome(read_frame(table)[0] if question.time else table, question)
    require_same_unit(question, model.training, table, outcome)
    table = table.iloc[outcome.rows]
    new, overlap, trained_X = model.read(table), None, None
    if trained_on is not None and is_made_from(model, trained_on):
        overlap, trained_X = find_overlap(model, table, trained_on, training_table), panel_values(trained_on, model)
    patients = _patients(model, table, new, outcome, question)
    seen, doubtful = _whole_patients(overlap, patients)
    if seen.all() or cohort_digest(new.X) == model.training.digest:
        raise InputError("These are the patients that the model was made from, so they cannot test it. Use others.")
    found = _tested(model, source, new, outcome, patients, seen)
    doubts = None if overlap is None else count_patients(patients[doubtful & ~seen])
    return replace(found, trained_X=trained_X, doubtful=doubts)


def validate_set_aside(model: PanelModel, cohort: Cohort, table: pd.DataFrame, seen_before: bool = False) -> Validation:
    """In the rows that the cohort's question set aside from `table`, which may have been `seen_before` in a ranking.

    Whatever would stay on one side of a fold stays on one side here: a patient who helped to make the panel does not
    test it with other rows.
    """
    table, question = read_frame(table)[0], cohort.question
    plain = replace(question.undivided(), normalise=None, normalise_by=None)
    whole = build_cohort(table, replace(plain, drop=(*question.drop, str(question.validate_by))))
    aside = sides(table, question)[1][whole.rows]
    seen = np.isin(whole.groups, whole.groups[np.isin(whole.rows, cohort.rows)])[aside]
    outcome = Outcome(whole.rows[aside], whole.y[aside], whole.positive, whole.negative, {}, *whole.classes)
    outcome = replace(outcome, time=None if whole.time is None else whole.time[aside])
    new, source = model.read(table.iloc[outcome.rows]), f"the rows where {rule(question)}"
    found = _tested(model, source, new, outcome, whole.patients[aside], seen)
    caveats = (*found.caveats, *_chances_to_choose(model.performance.settings_tried, seen_before))
    return replace(found, trained_X=panel_values(cohort, model), doubtful=0, caveats=caveats)


def _chances_to_choose(tried: int, seen_before: bool) -> list[str]:
    said = [f"{tried} settings were tried."] if tried > 1 else []
    said += ["A ranking or a panel was seen before these rows were set aside."] if seen_before else []
    return [*said, "If these patients guided any choice, this figure is too high."] if said else []


def _tested(
    model: PanelModel, source: str, new: NewPatients, outcome: Outcome, patients: Ints, seen: Flags
) -> Validation:
    """On every row but those `seen` in training."""
    X, target, digest = new.X[~seen], target_of(outcome, model.training)[~seen], cohort_digest(new.X)
    left_out = _left_out(outcome, patients, seen)
    if rarer_count(target, patients[~seen]) < 2:
        who = (
            f"with the event{model.training.by_horizon}, and two followed for longer"
            if target.horizon
            else "of each class"
        )
        why = "".join(f"{finding.message} " for finding in left_out)
        raise InputError(f"A validation needs at least two new patients {who}. {why}Add patients.")
    if any({digest, cohort_digest(X)} & set(done.digests) for done in model.recalibrations):
        raise InputError("The model was recalibrated on these patients, so they cannot test it. Use others.")
    scores, flagged = settled(model.log_odds(X)), model.risks(new)["flagged"].to_numpy()[~seen]
    groups = np.searchsorted(model.cuts, scores) if model.cuts else None
    return Validation(
        model=model,
        source=source,
        held_out=Risks(target, scores, flagged, target.observed, groups),
        patients=patients[~seen],
        X=X,
        trained_X=None,
        classes=(outcome.positive, outcome.negative),
        left_out=(*left_out, *(finding for finding in outcome.findings if finding.code == EVENT_TIME)),
        findings=new.findings,
        doubtful=None,
        digest=digest,
    )


def _patients(model: PanelModel, table: pd.DataFrame, new: NewPatients, outcome: Outcome, question: Question) -> Ints:
    """A number for each row's patient, found as in any table, with the panel's values as the model reads them."""
    values = pd.DataFrame(new.X, table.index).add_prefix("panel feature ")
    table = pd.concat([table.drop(columns=list({*new.sources} - {question.outcome})), values], axis="columns")
    group = question.group or (model.training.patient_column if model.training.patient_column in table else None)
    table[question.outcome] = outcome.y
    cohort = build_cohort(
        table.reset_index(drop=True), Question(question.outcome, ("True",), group=group, find_qc=False)
    )
    return cohort.patients[np.argsort(cohort.rows)]


def _whole_patients(overlap: Overlap | None, patients: Ints) -> tuple[Flags, Flags]:
    """What holds for one of a patient's rows holds for all."""
    if overlap is None:
        return np.zeros(len(patients), bool), np.zeros(len(patients), bool)
    return np.isin(patients, patients[overlap.seen]), np.isin(patients, patients[overlap.doubtful])


def _left_out(outcome: Outcome, patients: Ints, seen: Flags) -> tuple[Finding, ...]:
    reasons = outcome.rows_left_out | {
        f"{counted(count_patients(patients[seen]), 'patient')} also in the training rows": int(seen.sum()),
    }
    return tuple(
        Finding("rows-left-out", None, f"{count:,} {'rows are' if count > 1 else 'row is'} left out: {reason}.")
        for reason, count in reasons.items()
        if count
    )
