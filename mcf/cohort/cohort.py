"""A table and a question become the patients, features and outcome that every study takes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Floats, Ints, Matrix, count_where, dense
from mcf.cohort.encoding import Encoded, encode
from mcf.cohort.groups import find_patients
from mcf.cohort.holdout import development
from mcf.cohort.horizon import settled_horizon
from mcf.cohort.kinds import LABEL_CODES, Kinds, sort_columns
from mcf.cohort.leaks import LEAK_CODES, find_leaks
from mcf.cohort.order import canonical_order
from mcf.cohort.preparation import MAX_LEVELS, within_limits
from mcf.cohort.quality import UNSTEADY, QualityControls, check_steadiness, technical_rows, values_of
from mcf.cohort.question import Outcome, Question, resolve_outcome
from mcf.cohort.roles import with_roles
from mcf.cohort.samples import Samples, measurements_in, normalisation_findings, samples_of
from mcf.cohort.sites import find_sites
from mcf.cohort.timing import names_no_event
from mcf.errors import InputError
from mcf.findings import Finding
from mcf.settings.question import COLUMN_LISTS
from mcf.stats.target import Target, TimeToEvent, TwoClasses, as_target
from mcf.tables.column import Column, columns_of
from mcf.tables.columns import require_columns
from mcf.tables.data_frames import read_frame
from mcf.tables.times import time_text, time_unit
from mcf.tables.wording import counted

FEW_EVENTS = 20
LEFT_OUT_CODES = frozenset({"constant", UNSTEADY, *LABEL_CODES, *LEAK_CODES})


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
    return columns, question, outcome


def _require_time(question: Question) -> None:
    if not question.time and (question.horizon or question.time_from):
        given = "A horizon" if question.horizon else "A start date"
        raise InputError(f"{given} needs a time to an event. Give the column with the follow-up time as time.")
    others = {
        "the outcome": question.outcome,
        "the start date": question.time_from,
        "the patient column": question.group,
    }
    for role, name in others.items():
        if name and name == question.time:
            raise InputError(f"'{name}' cannot be both the time and {role}. Change one.")


def require_two_classes(cohort: Cohort, study: str) -> None:
    if cohort.time is not None:
        raise InputError(
            f"{study} needs a two-class outcome, and this one is a time to an event. Take the time "
            f"('{cohort.question.time}') out of the question, or use an outcome that is known for every patient."
        )


def build_cohort(table: pd.DataFrame, question: Question) -> Cohort:
    table, read = read_frame(table)
    columns, question, outcome = pose(table, question)
    # Whatever is learnt comes from `own`. The cohort counts its rows in the whole table.
    own, outcome, places = development(table, question, outcome)
    if outcome.time is not None and (time := question.time):
        if question.time_from or table[time].dtype.kind == "m":
            columns = {**columns, time: replace(columns[time], unit="days")}
        unit = time_unit(columns[time])
        question = replace(question, horizon=settled_horizon(question.horizon, outcome.time, outcome.y, unit))
    kinds = sort_columns(own, question)
    numbers, categories = (list(filter(question.offers, names)) for names in (kinds.numbers, kinds.categories))
    encoded = encode(own, outcome.rows, numbers, categories)
    patients = find_patients(own, outcome, encoded, kinds, question)
    constants = [finding for finding in _constants(encoded) if finding.column not in question.keep]
    encoded = encoded.without([*patients.keys, *(finding.column for finding in constants)])
    technical, pooled = technical_rows(table, question, outcome.technical)
    assayed = measurements_in(encoded, columns, replace(question, as_recorded=())) if pooled.any() else []
    steadiness = list(check_steadiness(table, technical[pooled], assayed, question))
    encoded = encoded.without([finding.column for finding in steadiness if finding.code == UNSTEADY])
    leaks = find_leaks(own, outcome, encoded, patients.groups, question)
    encoded = encoded.without([finding.column for finding in leaks if finding.code in LEFT_OUT_CODES])
    labels = [found for found in kinds.labels if question.offers(str(found.column)) and found.column != patients.column]
    order = canonical_order(encoded.X, outcome.y, patients.groups, outcome.time)
    rows, X = places[outcome.rows[order]], encoded.X[order]
    if samples := samples_of(table, rows, encoded, columns, question):
        X = samples.written_into(X, encoded.features["column"])
        columns = {**columns, **samples.normalisation.described()}
    asked = replace(question, positive=outcome.positives, group=question.group or patients.column or question.group)
    sites, by_site = find_sites(own, outcome.rows[order], outcome.y[order], patients.groups[order], question.split_by)
    findings = (
        *by_site,
        *leaks,
        *outcome.findings,
        *steadiness,
        *(normalisation_findings(samples, encoded.features) if samples else ()),
        *_crowded_categories(encoded),
        *constants,
        *_few_events(outcome, patients.numbers, question),
        *patients.findings,
        *labels,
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
    )
    # That check reads a finished cohort, so its module imports this one.
    from mcf.cohort.batches import batch_findings

    return replace(cohort, findings=(*batch_findings(cohort), *cohort.findings))


def _quality_controls(
    table: pd.DataFrame, rows: Ints, pooled: Flags, features: pd.DataFrame, samples: Samples | None
) -> QualityControls:
    numbers = features["column"][features["level"].isna()]
    X = values_of(table, rows, numbers.tolist())
    if samples:
        X = dense(Samples.read(samples.normalisation, table, rows).written_into(X, numbers))
    return QualityControls(rows, pooled, tuple(numbers), X)


def _unused(table: pd.DataFrame, kinds: Kinds, used: set[str]) -> Encoded | None:
    numbers, categories = ([name for name in names if name not in used] for names in (kinds.numbers, kinds.categories))
    return encode(table, np.arange(len(table)), numbers, categories) if numbers or categories else None


def require_features(cohort: Cohort) -> None:
    if cohort.X.shape[1] == 0:
        raise InputError(
            "No usable feature is left: every other column is dropped, constant, an ID, a date, a copy of the "
            "outcome or unsteady in the QC samples. Bring a column back, or use a table with measurements."
        )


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
