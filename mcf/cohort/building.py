"""A table and a question become the patients, features and outcome that every study takes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Ints, count_where, dense
from mcf.cohort.batches import batch_findings
from mcf.cohort.cohort import FEW_EVENTS, Cohort
from mcf.cohort.encoding import Encoded, encode
from mcf.cohort.groups import find_patients
from mcf.cohort.holdout import development
from mcf.cohort.horizon import settled_horizon
from mcf.cohort.kinds import LABEL_CODES, ColumnKinds, sort_columns
from mcf.cohort.known_later import names_no_event
from mcf.cohort.leaks import LEAK_CODES, find_leaks
from mcf.cohort.order import canonical_order
from mcf.cohort.preparation import MAX_LEVELS
from mcf.cohort.quality import UNSTEADY, QualityControls, check_steadiness, technical_rows, values_of
from mcf.cohort.question import Outcome, Question, resolve_outcome
from mcf.cohort.remarks import remark_findings
from mcf.cohort.roles import with_roles
from mcf.cohort.samples import Samples, measurements_in, normalisation_findings, samples_of
from mcf.cohort.sites import alike_site_findings, find_sites
from mcf.cohort.slips import slip_findings
from mcf.errors import InputError
from mcf.findings import Finding
from mcf.settings.question import COLUMN_LISTS
from mcf.tables.column import Column, columns_of
from mcf.tables.columns import require_columns
from mcf.tables.data_frames import read_frame
from mcf.tables.events.windows import window_of
from mcf.tables.times import time_unit
from mcf.tables.wording import counted

LEFT_OUT_CODES = frozenset({"constant", UNSTEADY, *LABEL_CODES, *LEAK_CODES})


def pose(table: pd.DataFrame, question: Question) -> tuple[dict[str, Column], Question, Outcome]:
    """The quick part of building a cohort, which refuses a question that does not fit the table."""
    columns = columns_of(table)
    question = _with_parts(question, columns)
    require_columns(table, question.named_columns())
    if question.group == question.outcome:
        raise InputError(f"'{question.outcome}' cannot be both the outcome and the patient column. Change one.")
    if question.split_by == question.outcome:
        raise InputError(f"'{question.outcome}' is the outcome, so it cannot split the rows. Choose a site or a batch.")
    _require_time(question)
    outcome = resolve_outcome(table, question)
    if question.time and not question.positive and names_no_event(question.outcome, outcome.positive):
        raise InputError(f"Say which value of '{question.outcome}' is the event, as the positive class.")
    return columns, replace(question, time=outcome.timed_by[0], event_time=outcome.timed_by[1]), outcome


def _require_time(question: Question) -> None:
    if not question.time and (question.horizon or question.time_from or question.event_time):
        given = "A horizon" if question.horizon else "A start date" if question.time_from else "The event's own time"
        raise InputError(f"{given} needs a time to an event. Give the column with the follow-up time as time.")
    others = {
        "the outcome": question.outcome,
        "the start date": question.time_from,
        "the patient column": question.group,
    }
    for role, name in others.items():
        if name and name in (question.time, question.event_time):
            raise InputError(f"'{name}' cannot be both the time and {role}. Change one.")


def build_cohort(table: pd.DataFrame, question: Question) -> Cohort:
    table, read = read_frame(table)
    columns, question, outcome = pose(table, question)
    # Whatever is learnt comes from `training`. The cohort counts its rows in the whole table.
    training, outcome, places = development(table, question, outcome)
    if outcome.time is not None and (time := question.time):
        if question.time_from or table[time].dtype.kind == "m":
            columns = {**columns, time: replace(columns[time], unit="days")}
        unit = time_unit(columns[time])
        question = replace(question, horizon=settled_horizon(question.horizon, outcome.time, outcome.y, unit))
    kinds = sort_columns(training, question)
    encoded = encode(training, outcome.rows, *kinds.offered(question))
    columns = encoded.described(columns)
    patients = find_patients(training, outcome, encoded, kinds, question)
    constants = [finding for finding in _constants(encoded) if finding.column not in question.keep]
    encoded = encoded.without([*patients.keys, *(finding.column for finding in constants)])
    categories = encoded.features["column"][encoded.features["level"].notna()].unique().tolist()
    remarks = list(remark_findings(training, outcome.rows, categories, question))
    encoded = encoded.without([finding.column for finding in remarks])
    technical, pooled = technical_rows(table, question, outcome.technical)
    assayed = measurements_in(encoded, columns, replace(question, as_recorded=())) if pooled.any() else []
    steadiness = list(check_steadiness(table, technical[pooled], assayed, question))
    encoded = encoded.without([finding.column for finding in steadiness if finding.code == UNSTEADY])
    leaks = find_leaks(training, outcome, encoded, patients.groups, question)
    encoded = encoded.without([finding.column for finding in leaks if finding.code in LEFT_OUT_CODES])
    labels = [found for found in kinds.labels if question.offers(str(found.column)) and found.column != patients.column]
    order = canonical_order(encoded.X, outcome.y, patients.groups, outcome.time)
    rows, X = places[outcome.rows[order]], encoded.X[order]
    if samples := samples_of(table, rows, encoded, columns, question):
        X = samples.written_into(X, encoded.features["column"])
        columns = {**columns, **samples.normalisation.described()}
    asked = replace(question, positive=outcome.positives, group=question.group or patients.column or question.group)
    sites, by_site = find_sites(
        training, outcome.rows[order], outcome.y[order], patients.groups[order], question.split_by
    )
    findings = (
        *by_site,
        *alike_site_findings(table, question),
        *leaks,
        *outcome.findings,
        *steadiness,
        *(normalisation_findings(samples, encoded.features) if samples else ()),
        *_crowded_categories(encoded),
        *constants,
        *remarks,
        *_few_events(outcome, patients.numbers, question),
        *patients.findings,
        *labels,
        *slip_findings(encoded),
        *encoded.findings,
        *read,
    )
    cohort = Cohort(
        X=X,
        y=outcome.y[order],
        time=None if outcome.time is None else outcome.time[order],
        features=_labelled(encoded.features, columns),
        rows=rows,
        groups=pd.factorize(patients.groups[order])[0],
        patients=pd.factorize(patients.numbers[order])[0],
        question=asked,
        positive=outcome.positive,
        negative=outcome.negative,
        rows_left_out=outcome.rows_left_out,
        findings=findings,
        classes=(outcome.positives, outcome.negatives),
        described=with_roles(columns, encoded.features, asked, findings),
        unused=_unused(table, kinds, {*encoded.features["column"].tolist(), question.outcome}),
        qc=_quality_controls(table, technical, pooled, encoded.features, samples) if len(technical) else None,
        samples=samples,
        sites=sites,
        window=window_of(table),
    )
    return replace(cohort, findings=(*batch_findings(cohort), *cohort.findings))


def _quality_controls(
    table: pd.DataFrame, rows: Ints, pooled: Flags, features: pd.DataFrame, samples: Samples | None
) -> QualityControls:
    numbers = features["column"][features["level"].isna()]
    X = values_of(table, rows, numbers.tolist())
    if samples:
        X = dense(Samples.read(samples.normalisation, table, rows).written_into(X, numbers))
    return QualityControls(rows, pooled, tuple(numbers), X)


def _unused(table: pd.DataFrame, kinds: ColumnKinds, used: set[str]) -> Encoded | None:
    numbers, categories = ([name for name in names if name not in used] for names in (kinds.numbers, kinds.categories))
    return encode(table, np.arange(len(table)), numbers, categories) if numbers or categories else None


def _with_parts(question: Question, columns: Mapping[str, Column]) -> Question:
    """A column of the file that became two stands for both."""
    parts: dict[str, list[str]] = {}
    for column in columns.values():
        if column.part_of:
            parts.setdefault(column.part_of, []).append(column.name)
    lists: dict[str, Any] = {
        role: [part for name in getattr(question, role) for part in parts.get(name, [name])] for role in COLUMN_LISTS
    }
    return replace(question, **lists)


def _constants(encoded: Encoded) -> list[Finding]:
    X, columns = encoded.X, encoded.features["column"]
    if X.shape[1] == 0:
        return []
    if isinstance(X, np.ndarray):
        varies = np.fmax.reduce(X) > np.fmin.reduce(X)
    else:
        varies = (X.nanmax(axis=0).toarray() > X.nanmin(axis=0).toarray()) & (count_where(X, np.isfinite) > 0)
    reason = "has the same value for every patient who has one, so it is left out."
    return [Finding("constant", name, f"'{name}' {reason}") for name in sorted(set(columns) - set(columns[varies]))]


def _crowded_categories(encoded: Encoded) -> list[Finding]:
    rule = f"Each model uses the {MAX_LEVELS} that are commonest among its training patients."
    return [
        Finding("many-levels", column, f"'{column}' has {levels:,} different values. {rule}")
        for column, levels in Counter(encoded.features["column"].tolist()).items()
        if levels > MAX_LEVELS
    ]


def _few_events(outcome: Outcome, patients: Ints, question: Question) -> list[Finding]:
    classes = ((outcome.y, outcome.positive), (~outcome.y, outcome.negative))
    count, label = min(
        (len(np.unique(patients[members])), label) for members, label in classes[: 1 if question.time else 2]
    )
    message = (
        f"The class '{label}' has only {counted(count, 'patient')}. Expect wide intervals and lists of features that "
        "change from fold to fold. Keep panels small, and use no more folds than that."
    )
    return [Finding("few-events", question.outcome, message)] if count < FEW_EVENTS else []


def _labelled(features: pd.DataFrame, columns: Mapping[str, Column]) -> pd.DataFrame:
    """Display names stand in for column names, with the column's own name added where two would be alike."""
    shown = pd.Series([columns[name].shown for name in features["column"].tolist()], dtype="str")
    label = shown + (" = " + features["level"]).fillna("")
    return features.assign(label=label.mask(label.duplicated(keep=False), label + " (" + features["column"] + ")"))
