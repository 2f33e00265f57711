"""Which column of a table is likely to be its outcome."""

import re

import pandas as pd

from mcf.tables.names import words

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
    counts, name_words = column.value_counts(), words(str(column.name))
    weights = [_weight(word) for word in name_words] or [0]
    if BACKGROUND_WORDS.intersection(name_words) or not 2 <= len(counts) <= (10 if any(weights) else 2):
        return 0
    by_name = max(weights) + 2 * all(weights)
    return (by_name + 0.6 * (len(counts) == 2) + 0.9 * is_last) * (0.1 if counts.iloc[1] < 5 else 1)
