"""What the user asks of a table: which outcome, for which rows."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Ints
from mcf.errors import InputError
from mcf.findings import Finding
from mcf.parsing import texts
from mcf.tables import as_labels
from mcf.tables.columns import require_columns
from mcf.tables.names import words
from mcf.tables.wording import listed

MAX_CLASSES = 50
COLUMN_LISTS = ("drop", "keep", "numbers", "categories", "only", "known")
UNMISTAKABLE = {("0", "1"): "1", ("no", "yes"): "yes", ("false", "true"): "true"}
# The words for death also end compounds, as in "hospdead".
EVENT_WORD = re.compile(r"\w*(death|dead|mortality)|died|mort|relapse|recurrence|readmitted")
OUTCOME_WORDS = (
    dict.fromkeys(["outcome", "class", "classification", "label", "target", "endpoint", "结局"], 1.2)
    | dict.fromkeys(["diagnosis", "status", "group", "event", "response", "y", "分组", "诊断"], 1.1)
    | dict.fromkeys(["biopsy", "result"], 1.0)
    # Often part of a history, as in "heart disease".
    | dict.fromkeys(["disease", "condition"], 0.5)
)
BACKGROUND_WORDS = {"sex", "gender", "age", "marital", "smoking"}
NEGATIVE_LABEL = re.compile(
    r"0$|n$|no\b|non|not\b|false|neg|.*(control|ctrl|healthy|normal|benign|alive|surviv|absent)|hc$|qc$|blank|pool|否|阴性",
    re.I,
)


@dataclass(frozen=True)
class Question:
    """The outcome to predict, and which columns may predict it.

    With no `negative`, every other class is negative. With `only`, no other column is a feature. `keep` brings back
    columns that the checks leave out, and `known` are queried ones that the user says are known at prediction time.
    `group` names the patient column: None looks for an evident one, and "" says that there is none.
    `numbers` and `categories` override the kinds of columns.
    """

    outcome: str
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    group: str | None = None
    numbers: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    known: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("positive", "negative", *COLUMN_LISTS):
            object.__setattr__(self, name, texts(getattr(self, name)))

    def offers(self, column: str) -> bool:
        """Whether the user lets this column be a feature."""
        return column not in self.drop and (not self.only or column in self.only)

    def named_columns(self) -> list[str]:
        group = [self.group] if self.group else []
        return [self.outcome, *group, *(column for name in COLUMN_LISTS for column in getattr(self, name))]

    def with_suggested_positive(self, table: pd.DataFrame) -> "Question":
        """The only class that does not sound like a control group, or else the rarer of two, or else none."""
        try:
            require_columns(table, [self.outcome])
            counts = class_counts(table[self.outcome])
        except InputError:
            return replace(self, positive=())
        cases = [label for label in counts.index if not NEGATIVE_LABEL.match(label)]
        if len(cases) == 1:
            return replace(self, positive=(cases[0],))
        return replace(self, positive=(counts.idxmin(),) if len(counts) == 2 else ())


@dataclass(frozen=True)
class Outcome:
    """The rows that have one of the two classes, and how many others were left out for each reason."""

    rows: Ints
    y: Flags
    positive: str
    negative: str
    rows_left_out: dict[str, int]
    # The column's values in each class. `positive` and `negative` are the classes' names.
    positives: tuple[str, ...]
    negatives: tuple[str, ...]
    findings: tuple[Finding, ...] = ()


def class_counts(column: pd.Series) -> pd.Series:
    """Rows of each class, in the order of the labels."""
    counts = as_labels(column).astype("str").value_counts().sort_index()
    if len(counts) < 2:
        held = f"only '{counts.index[0]}'" if len(counts) else "no values"
        raise InputError(f"'{column.name}' holds {held}. Choose an outcome column with two classes.")
    if len(counts) > MAX_CLASSES:
        raise InputError(
            f"'{column.name}' has {len(counts):,} different values, so it is no two-class outcome. "
            "Choose another column, or add one that says who had the outcome."
        )
    return counts


def resolve_outcome(table: pd.DataFrame, question: Question) -> Outcome:
    column = table[question.outcome]
    classes = list(class_counts(column).index)
    positive = _positive_class(question, classes)
    negatives = [label for label in classes if label != positive]
    if question.negative:
        negatives = [_find_class(wanted, classes, question.outcome) for wanted in question.negative]
    if positive in negatives:
        raise InputError(f"'{positive}' cannot be both the positive and the negative class. Change one.")
    labels = as_labels(column)
    used, blank = labels.isin([positive, *negatives]).to_numpy(), int(labels.isna().sum())
    reasons = {"no outcome recorded": blank, "another class": int((~used).sum()) - blank}
    return Outcome(
        rows=np.flatnonzero(used),
        y=labels.isin([positive]).to_numpy()[used],
        positive=positive,
        negative=negatives[0] if len(negatives) == 1 else f"not {positive}",
        rows_left_out={reason: count for reason, count in reasons.items() if count},
        positives=(positive,),
        negatives=tuple(negatives),
    )


def _positive_class(question: Question, classes: list[str]) -> str:
    wanted = next(iter(question.positive), None)
    if wanted is None:
        wanted = UNMISTAKABLE.get(tuple(sorted(label.casefold() for label in classes)))  # type: ignore[arg-type]
    if wanted is None:
        raise InputError(
            f"Say which value of '{question.outcome}' is the positive class: {listed(classes, MAX_CLASSES)}."
        )
    return _find_class(wanted, classes, question.outcome)


def _find_class(wanted: str, classes: list[str], outcome: str) -> str:
    spellings = {wanted.strip().casefold(), wanted.strip().removesuffix(".0")}
    matches = [label for label in classes if label.casefold() in spellings]
    if not matches:
        raise InputError(f"'{outcome}' has no value '{wanted}'. Its values are {listed(classes, MAX_CLASSES)}.")
    return wanted if wanted in matches else matches[0]


def suggest_outcome(table: pd.DataFrame) -> str | None:
    """The likeliest outcome, by its name, by having two values and by standing last. None if it has an equal."""
    names = list(table.columns)
    named = [name for name in names if any(map(_weight, words(name)))]
    scores = {
        name: _outcome_score(table[name], name == names[-1]) for name in [*named[:50], *names[:-21:-1], *names[:20]]
    }
    best = max((name for name in scores if scores[name] > 0), key=scores.__getitem__, default=None)
    if best is None or best == names[-1]:
        return best
    # Of death and death in hospital, only the user knows which one the study is about.
    events = {name for name in scores if any(map(EVENT_WORD.fullmatch, words(name))) and table[name].nunique() == 2}
    equals = {name for name in scores if scores[name] == scores[best]} | (events if best in events else set())
    return best if len(equals) == 1 else None


def _weight(word: str) -> float:
    return 1.0 if EVENT_WORD.fullmatch(word) else OUTCOME_WORDS.get(word, 0)


def _outcome_score(column: pd.Series, is_last: bool) -> float:
    counts, own = column.value_counts(), words(str(column.name))
    weights = [_weight(word) for word in own] or [0]
    if BACKGROUND_WORDS.intersection(own) or not 2 <= len(counts) <= (10 if any(weights) else 2):
        return 0
    by_name = max(weights) + 2 * all(weights)
    return (by_name + 0.6 * (len(counts) == 2) + 0.9 * is_last) * (0.1 if counts.iloc[1] < 5 else 1)


def suggest_question(table: pd.DataFrame) -> Question | None:
    outcome = suggest_outcome(table)
    return None if outcome is None else Question(outcome).with_suggested_positive(table)
