"""Columns that give the outcome away, by their values or by their gaps."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Floats, Ints, Matrix, binary_columns, compact, count_where, dense_blocks
from mcf.cohort.encoding import Encoded
from mcf.cohort.question import Outcome, Question
from mcf.findings import Finding
from mcf.stats.roc import column_aucs
from mcf.tables.names import sounds_like

# Columns with these findings are left out, and those with the next are used but queried.
LEAK_CODES = frozenset({"outcome-copy"})
QUERIED_CODES = frozenset({"too-good", "telling-gaps", "follow-up-time"})
TOO_GOOD_AUC = 0.9
MAX_COPY_LEVELS = 12
# Past this many, strong columns are the nature of the table, and a longer list would bury the worst.
MAX_QUERIED = 10
QUERY = "Leave it out if it was measured after the outcome or helped to define it."
FOLLOW_UP = re.compile(
    r"(\w*followup|fu|(overall)?survival|surv|os|pfs|dfs|rfs|d|event|censor(ing)?)(time|days|weeks|months|years)\w*"
    r"|\w*followup|(time|days|weeks|months|years)(to(event|death|relapse|recurrence|lastcontact)\w*)"
    r"|time(days|months|years)?|(随访|生存)时间"
)


def find_leaks(
    table: pd.DataFrame, outcome: Outcome, encoded: Encoded, groups: Ints, question: Question
) -> list[Finding]:
    columns, y, aucs = encoded.features["column"], outcome.y, column_aucs(encoded.X, outcome.y)
    found = [*outcome_copies(encoded, y, aucs), *telling_gaps(table, outcome.rows, list(columns.unique()), y)]
    found = [finding for finding in found if finding.column not in question.keep]
    left_out = {finding.column: finding for finding in reversed(found) if finding.code in LEAK_CODES}
    used = encoded.without(list(left_out))
    queried = [*strong_columns(used, y, aucs[~columns.isin(left_out)]), *(f for f in found if f.column not in left_out)]
    numbers = list(used.features["column"][used.features["level"].isna()])
    return [*queried, *follow_up_times(numbers), *reversed(left_out.values())]


def outcome_copies(encoded: Encoded, y: Flags, own_aucs: Floats) -> list[Finding]:
    """Columns of a few levels, each of which belongs to one class."""
    columns = {*_copied_numbers(encoded, y, own_aucs), *_copied_categories(encoded, y)}
    reason = "is the outcome under other labels: each of its values belongs to one class. It is left out."
    return [Finding("outcome-copy", column, f"'{column}' {reason}") for column in sorted(columns)]


def _copied_numbers(encoded: Encoded, y: Flags, own_aucs: Floats) -> Iterator[str]:
    X, columns = encoded.X, encoded.features["column"].to_numpy()
    coded = ~binary_columns(X) & (
        count_where(X, lambda cells: (np.floor(cells) < cells) | (cells > 99) | (cells < -99)) == 0
    )
    alone = ~encoded.features["column"].duplicated(keep=False).to_numpy()
    for positions, block in dense_blocks(X, np.flatnonzero(alone & (coded | np.isin(own_aucs, (0, 1))))):
        yield from (columns[at] for at, values in zip(positions, block.T, strict=True) if _decides(values, y))


def _decides(values: Floats, y: Flags) -> bool:
    known = ~np.isnan(values)
    positive, negative = np.unique(values[known & y]), np.unique(values[known & ~y])
    return _few_levels(len(positive), len(negative), known.sum(), len(y)) and not np.isin(positive, negative).any()


def _few_levels(positive_levels: int, negative_levels: int, known: int, rows: int) -> bool:
    levels = positive_levels + negative_levels
    in_both_classes = positive_levels > 0 and negative_levels > 0
    return in_both_classes and levels <= max(2, min(MAX_COPY_LEVELS, known / 5)) and known >= rows / 2


def _copied_categories(encoded: Encoded, y: Flags) -> Iterator[str]:
    counts = encoded.features.assign(positive=_ones(encoded.X[y]), negative=_ones(encoded.X[~y]))
    levels = counts[counts["column"].duplicated(keep=False)]
    mixed = levels.loc[(levels["positive"] > 0) & (levels["negative"] > 0), "column"]
    for column, own in levels[~levels["column"].isin(mixed)].groupby("column")[["positive", "negative"]]:
        if _few_levels((own["positive"] > 0).sum(), (own["negative"] > 0).sum(), own.to_numpy().sum(), len(y)):
            yield str(column)


def _ones(X: Matrix) -> Ints:
    return count_where(X, lambda cells: cells == 1)


def strong_columns(encoded: Encoded, y: Flags, own_aucs: Floats) -> list[Finding]:
    """Columns that are far too good, or that rule a class out. A real marker can be either, so they are queried."""
    features, strength = encoded.features, np.nan_to_num(np.maximum(own_aucs, 1 - own_aucs))
    too_good = (strength >= TOO_GOOD_AUC) & _beyond_chance(encoded.X, y, strength)
    suspects = np.flatnonzero(too_good | _rules_out_a_class(encoded.X, y))
    findings: dict[str, Finding] = {}
    for at in suspects[np.argsort(-strength[suspects], kind="stable")][: 10 * MAX_QUERIED]:
        name, column = features["feature"].iat[at], features["column"].iat[at]
        why = (
            f"alone separates the classes with an AUC of {strength[at]:.2f}"
            if too_good[at]
            else "marks off a large group of patients who all have the same outcome"
        )
        findings.setdefault(column, Finding("too-good", column, f"'{name}' {why}. {QUERY}"))
    return list(findings.values())[:MAX_QUERIED]


def _beyond_chance(X: Matrix, y: Flags, strength: Floats) -> Flags:
    """Whether an AUC exceeds what the best of this many noise columns would reach."""
    positives, negatives = (np.maximum(part.sum() - count_where(X[part], np.isnan), 1) for part in (y, ~y))
    spread = np.sqrt((positives + negatives + 1) / (12 * positives * negatives))
    return strength - 0.5 > spread * np.sqrt(2 * np.log(20 * max(1, X.shape[1])))


def _rules_out_a_class(X: Matrix, y: Flags) -> Flags:
    """0/1 features with a value that a tenth of the patients have, and one class never, beyond any chance."""
    found = np.zeros(X.shape[1], dtype=bool)
    for part in (y, ~y):
        own, other = _zeros_and_ones(X[part]), _zeros_and_ones(X[~part])
        share = other / np.maximum(own.sum(axis=0) + other.sum(axis=0), 1)
        log_chance = own.sum(axis=0) * np.log(np.maximum(1 - share, 1e-300))
        found |= ((own == 0) & (other >= len(y) / 10) & (log_chance < np.log(1e-9))).any(axis=0)
    return found & binary_columns(X)


def _zeros_and_ones(X: Matrix) -> Ints:
    ones = _ones(X)
    return np.stack([X.shape[0] - ones - count_where(X, np.isnan), ones])


def telling_gaps(table: pd.DataFrame, rows: Ints, columns: list[str], y: Flags) -> list[Finding]:
    """Columns that are blank for one class: left out if exactly so, and queried if nearly."""
    names, blank = blank_cells(table, rows, columns)
    positive, negative = blank[y].mean(axis=0), blank[~y].mean(axis=0)
    apart, gaps = np.abs(positive - negative), compact(blank).astype(float)
    telling = (apart == 1) | ((apart >= 0.5) & _beyond_chance(gaps, y, 0.5 + apart / 2))
    worst = [at for at in np.argsort(-apart, kind="stable") if telling[at]]
    shown = worst[: MAX_QUERIED + np.count_nonzero(apart == 1)]
    return [_gap_finding(names[at], positive[at], negative[at]) for at in shown]


def blank_cells(table: pd.DataFrame, rows: Ints, columns: list[str]) -> tuple[list[str], Flags]:
    """The columns whose type can hold a gap, and where their gaps are."""
    names = [name for name, dtype in table.dtypes[columns].items() if not _is_always_filled(dtype)]
    return names, table[names].isna().to_numpy(bool)[rows]


def _is_always_filled(dtype: object) -> bool:
    plain = dtype.subtype if isinstance(dtype, pd.SparseDtype) else dtype
    return isinstance(plain, np.dtype) and plain.kind in "biu"


def _gap_finding(column: str, positive: float, negative: float) -> Finding:
    start = f"'{column}' is blank for {positive:.0%} of the positive class and {negative:.0%} of the negative"
    if abs(positive - negative) == 1:
        return Finding("outcome-copy", column, f"{start}, which gives the outcome away. It is left out.")
    return Finding("telling-gaps", column, f"{start}, so its gaps hint at the outcome. {QUERY}")


def follow_up_times(numbers: list[str]) -> list[Finding]:
    reason = (
        "looks like a follow-up time, which is not known when the prediction is made, so leave it out. "
        "If some patients were followed only briefly, the outcome is censored and calls for survival analysis."
    )
    return [Finding("follow-up-time", name, f"'{name}' {reason}") for name in numbers if sounds_like(FOLLOW_UP, name)]
