"""A table and a question become the patients, features and outcome that every study takes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Ints, Matrix, count_where
from mcf.cohort.encoding import Encoded, encode
from mcf.cohort.groups import evident_patient_column, group_rows
from mcf.cohort.kinds import sort_columns
from mcf.cohort.leaks import follow_up_times, outcome_copies, strong_columns, telling_gaps
from mcf.cohort.preparation import MAX_LEVELS
from mcf.cohort.question import Outcome, Question, resolve_outcome
from mcf.errors import InputError
from mcf.findings import Finding
from mcf.stats.roc import column_aucs
from mcf.tables.columns import require_columns
from mcf.tables.wording import listed

FEW_EVENTS = 20
QUERIED_CODES = frozenset({"too-good", "telling-gaps", "follow-up-time"})
LEFT_OUT_CODES = frozenset({"date", "row-number", "identifier", "free-text", "constant", "outcome-copy"})


@dataclass(frozen=True, eq=False)
class Cohort:
    """The rows and features to analyse.

    `X` has gaps as NaN, and its columns are in the order of their names. `features` describes them: `feature`,
    `label` (the name to show), source `column`, `level` and `versus`. `rows` gives each patient's position in the
    table. Rows that share a number in `groups` never straddle a split. `question` has its guesses filled in.
    """

    X: Matrix
    y: Flags
    features: pd.DataFrame
    rows: Ints
    groups: Ints
    question: Question
    positive: str
    negative: str
    rows_left_out: Mapping[str, int] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()

    @classmethod
    def from_arrays(cls, X: Matrix, y: Flags) -> "Cohort":
        """A cohort of simulated patients, which needs no checks."""
        names = [f"x{number:0{len(str(X.shape[1]))}}" for number in range(1, X.shape[1] + 1)]
        features = pd.DataFrame({"column": names, "level": None, "versus": None, "feature": names, "label": names})
        return cls(X, y, features, np.arange(len(y)), np.arange(len(y)), Question("outcome", "1"), "1", "0")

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


def build_cohort(table: pd.DataFrame, question: Question, display_names: Mapping[str, str] | None = None) -> Cohort:
    table = _with_text_names(table)
    require_columns(table, question.named_columns())
    if question.group == question.outcome:
        raise InputError(f"'{question.outcome}' cannot be both the outcome and the patient column. Change one.")
    outcome, kinds, dropped = (
        resolve_outcome(table, question),
        sort_columns(table, question),
        set(question.drop),
    )
    numbers = [name for name in kinds.numbers if name not in dropped]
    categories = [name for name in kinds.categories if name not in dropped]
    encoded, findings = _checked(encode(table, outcome.rows, numbers, categories), table, outcome, question)
    group = question.group
    if group is None:
        group = evident_patient_column(table, outcome.rows, kinds.labels)
    groups, grouping = group_rows(encoded.X, table[group].iloc[outcome.rows] if group else None)
    labels = [finding for finding in kinds.labels if finding.column not in {*dropped, group}]
    return Cohort(
        X=encoded.X,
        y=outcome.y,
        features=_labelled(encoded.features, display_names or {}),
        rows=outcome.rows,
        groups=groups,
        question=replace(question, positive=outcome.positive, group=group),
        positive=outcome.positive,
        negative=outcome.negative,
        rows_left_out=outcome.rows_left_out,
        findings=(*findings, *follow_up_times(numbers), *_few_events(outcome, question), *grouping, *labels),
    )


def require_features(cohort: Cohort) -> None:
    if cohort.X.shape[1] == 0:
        raise InputError(
            "No usable feature is left: every other column is dropped, constant, an ID, a date or a copy of the "
            "outcome. Bring a column back, or use a table with measurements."
        )


def _with_text_names(table: pd.DataFrame) -> pd.DataFrame:
    table = table.set_axis(table.columns.map(str), axis="columns")
    if repeated := list(table.columns[table.columns.duplicated()].unique()):
        raise InputError(f"Several columns are named {listed(repeated)}. Give each column a name of its own.")
    return table.infer_objects()


def _checked(
    encoded: Encoded, table: pd.DataFrame, outcome: Outcome, question: Question
) -> tuple[Encoded, list[Finding]]:
    """The features that pass the checks on their values, and what the checks found."""
    columns, y, own_aucs = encoded.features["column"], outcome.y, column_aucs(encoded.X, outcome.y)
    candidates = list(columns.unique())
    found = [*outcome_copies(encoded, y, own_aucs), *telling_gaps(table, outcome.rows, candidates, y)]
    found = [finding for finding in [*found, *_constants(encoded)] if finding.column not in question.keep]
    left_out = {finding.column: finding for finding in reversed(found) if finding.code in LEFT_OUT_CODES}
    kept = ~columns.isin(left_out).to_numpy()
    used = encoded.only(kept) if left_out else encoded
    queried = [*strong_columns(used, y, own_aucs[kept]), *(f for f in found if f.column not in left_out)]
    return used, [*queried, *_crowded_categories(used), *reversed(left_out.values())]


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


def _few_events(outcome: Outcome, question: Question) -> list[Finding]:
    count, label = min((int(outcome.y.sum()), outcome.positive), (int((~outcome.y).sum()), outcome.negative))
    message = (
        f"The class '{label}' has only {count} of the rows. Expect wide intervals and lists of features that change "
        "from fold to fold. Keep panels small, and use no more folds than that."
    )
    return [Finding("few-events", question.outcome, message)] if count < FEW_EVENTS else []


def _labelled(features: pd.DataFrame, display_names: Mapping[str, str]) -> pd.DataFrame:
    """Display names stand in for column names, with the column's own name added where two would be alike."""
    shown = features["column"].map(dict(display_names)).astype("str").fillna(features["column"])
    label = shown + (" = " + features["level"]).fillna("")
    return features.assign(label=label.mask(label.duplicated(keep=False), label + " (" + features["column"] + ")"))
