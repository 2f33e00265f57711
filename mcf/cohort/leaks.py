"""Columns that give the outcome away, by their values or by their gaps."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Floats, Ints, Matrix, count_where
from mcf.cohort.encoding import Encoded
from mcf.cohort.known_later import follow_up_times, whole_stay_columns
from mcf.cohort.level_evidence import held_out_auc, judge_levels, level_counts, log_orders
from mcf.cohort.question import Outcome, Question
from mcf.cohort.time_leaks import time_leaks
from mcf.findings import Finding
from mcf.stats.roc import auc, column_aucs

# Columns with these findings are left out, and those with the next are used but queried.
LEAK_CODES = frozenset({"outcome-copy", "follow-up-time", "time-copy"})
QUERIED_CODES = frozenset({"too-good", "telling-gaps", "possible-follow-up", "whole-stay"})
# A query about the table as a whole, which names no column.
GAP_COUNT = "gap-count"
TOO_GOOD_AUC, GAP_COUNT_AUC = 0.9, 0.75
# A number with more values than this, and a cutoff that parts the classes, is a marker and no code.
MAX_CODES = 12
# Past this many, strong columns are the nature of the table, and a longer list would bury the worst.
MAX_QUERIED = 10
QUERY = "Leave it out if it was measured after the outcome or helped to define it."


@dataclass(frozen=True)
class CountedClasses:
    """The classes, and the share of their rows that count as separate patients."""

    y: Flags
    independent: float

    @classmethod
    def of(cls, y: Flags, groups: Ints) -> "CountedClasses":
        """Rows of a group that has one outcome count once."""
        sizes, events = np.bincount(at := pd.factorize(groups)[0]), np.bincount(at, y)
        return cls(y, float(np.where((events == 0) | (events == sizes), 1, sizes).sum() / len(y)))

    def beyond_chance(self, X: Matrix, strength: Floats) -> Flags:
        """Whether an AUC exceeds what the best of this many noise columns would reach."""
        known = (part.sum() - count_where(X[part], np.isnan) for part in (self.y, ~self.y))
        positives, negatives = (np.maximum(self.independent * rows, 1) for rows in known)
        spread, tried = np.sqrt((positives + negatives + 1) / (12 * positives * negatives)), max(1, X.shape[1])
        # The normal curve is too cautious with few events. At most exp(π√(2u/3)) orders have up to u wrong pairs.
        wrong_pairs = (1 - strength) * positives * negatives
        log_chance = np.pi * np.sqrt(2 * wrong_pairs / 3) - log_orders(positives, negatives)
        return (strength - 0.5 > spread * np.sqrt(2 * np.log(20 * tried))) | (log_chance < -np.log(200 * tried))

    def one_sided(self, marked: Ints, known: Ints) -> Flags:
        """Whether the marked rows, or the other known ones, are a tenth of all and of one class, beyond any chance.

        Both are counts by class and column.
        """
        sides, others = np.stack([marked, known - marked]), known[::-1]
        apart = sides[:, ::-1]
        # The share of the ways to deal out the classes in which these rows get none of one.
        within, anyhow = (log_orders(self.independent * known, self.independent * n) for n in (others - apart, others))
        return ((sides == 0) & (apart >= len(self.y) / 10) & (within - anyhow < np.log(1e-9))).any(axis=(0, 1))


def find_leaks(
    table: pd.DataFrame, outcome: Outcome, encoded: Encoded, groups: Ints, question: Question
) -> list[Finding]:
    """At most one finding for a column: queries first, then the columns to leave out."""
    columns, classes = encoded.features["column"], CountedClasses.of(outcome.y, groups)
    aucs = column_aucs(encoded.X, outcome.y)
    strength = np.nan_to_num(np.maximum(aucs, 1 - aucs), nan=0.5)
    names, blank = blank_cells(table, outcome.rows, list(columns.unique()))
    found = [
        *follow_up_times(table, outcome, encoded, question),
        *(() if outcome.time is None else time_leaks(encoded, outcome.y, outcome.time, QUERY)),
        *telling_levels(encoded, classes, strength),
        *telling_gaps(names, blank, classes),
    ]
    left_out = _first_of_each([f for f in found if f.code in LEAK_CODES and _applies(f, question)])
    settled = {*left_out, *question.known}
    doubts = [
        *(finding for finding in found if finding.code == "censored"),
        *whole_stay_columns(encoded),
        *strong_columns(encoded, classes, np.where(columns.isin(settled), np.nan, strength)),
        *(finding for finding in found if finding.code in QUERIED_CODES),
    ]
    queried = _first_of_each([finding for finding in doubts if finding.column not in settled])
    explained = settled | {finding.column for finding in found if finding.code in ("telling-gaps", "outcome-copy")}
    spread = gap_count(blank[:, [name not in explained for name in names]], classes)
    return [*_first_few(list(queried.values())), *spread, *left_out.values()]


def _applies(finding: Finding, question: Question) -> bool:
    return finding.column not in question.keep or not question.offers(str(finding.column))


def _first_of_each(findings: list[Finding]) -> dict[str | None, Finding]:
    first: dict[str | None, Finding] = {}
    for finding in findings:
        first.setdefault(finding.column, finding)
    return first


def _first_few(findings: list[Finding]) -> Iterator[Finding]:
    for code in dict.fromkeys(finding.code for finding in findings):
        yield from [finding for finding in findings if finding.code == code][:MAX_QUERIED]


def telling_levels(encoded: Encoded, classes: CountedClasses, strength: Floats) -> Iterator[Finding]:
    """Categories and coded numbers, each judged as a whole."""
    levels, features = level_counts(encoded, classes.y, strength), encoded.features
    judged = judge_levels(levels, classes.independent)
    markers = features["column"][features["level"].isna() & (strength >= TOO_GOOD_AUC)]
    is_marker = judged.index.isin(markers) & (judged["levels"] > MAX_CODES)
    judged = judged[~is_marker & (judged["known"] >= len(classes.y) / 2)]
    reason = "is the outcome under other labels: with few exceptions or none, each of its values belongs to one class"
    for column in sorted(judged.index[judged["copy"]]):
        yield Finding("outcome-copy", column, f"'{column}' {reason}. It is left out.")
    suspects = judged.index[judged["beyond_chance"] & ~judged["copy"] & (judged["levels"] > 2)]
    for column, counts in levels[levels["column"].isin(suspects)].groupby("column"):
        if (together := held_out_auc(counts["positive"].to_numpy(), counts["negative"].to_numpy())) >= TOO_GOOD_AUC:
            why = f"has values that together separate the classes with an AUC of {together:.2f}"
            yield Finding("too-good", str(column), f"'{column}' {why}. {QUERY}")


def strong_columns(encoded: Encoded, classes: CountedClasses, strength: Floats) -> Iterator[Finding]:
    """Columns that are far too good, or that rule a class out. A real marker can be either, so they are queried.

    Features whose `strength` is NaN are passed over.
    """
    too_good = (strength >= TOO_GOOD_AUC) & classes.beyond_chance(encoded.X, strength)
    suspects = np.flatnonzero((too_good | _rules_out_a_class(encoded, classes)) & ~np.isnan(strength))
    for at in suspects[np.argsort(-strength[suspects], kind="stable")][: 10 * MAX_QUERIED]:
        name, column = encoded.features["feature"].iat[at], encoded.features["column"].iat[at]
        why = (
            f"alone separates the classes with an AUC of {strength[at]:.2f}"
            if too_good[at]
            else "marks off a large group of patients who all have the same outcome"
        )
        yield Finding("too-good", column, f"'{name}' {why}. {QUERY}")


def _rules_out_a_class(encoded: Encoded, classes: CountedClasses) -> Flags:
    """Features for which one class is always zero, or never: a yes/no value, a dose, a count."""
    sources = pd.factorize(encoded.features["column"])[0]
    marked, known = [], []
    for X in (encoded.X[classes.y], encoded.X[~classes.y]):
        gaps = count_where(X, np.isnan)
        marked.append(count_where(X, lambda cells: cells != 0) - gaps)
        # A gap among several levels is 0 for each of them.
        with_a_level = np.bincount(sources, marked[-1])[sources]
        known.append(np.where(np.bincount(sources)[sources] > 1, with_a_level, X.shape[0] - gaps))
    return classes.one_sided(np.stack(marked), np.stack(known))


def telling_gaps(names: list[str], blank: Flags, classes: CountedClasses) -> Iterator[Finding]:
    """Columns that are blank for one class: left out if so but for a few slips, and queried if largely or only."""
    gappy, y = np.flatnonzero(blank.any(axis=0)), classes.y
    events, others = blank[y].sum(axis=0)[gappy], blank[~y].sum(axis=0)[gappy]
    counts = {"positive": np.append(events, y.sum() - events), "negative": np.append(others, (~y).sum() - others)}
    judged = judge_levels(pd.DataFrame({"column": np.tile(gappy, 2), **counts}), classes.independent)
    positive, negative, copy = events / y.sum(), others / (~y).sum(), judged["copy"].to_numpy()
    apart = np.abs(positive - negative)
    one_sided = classes.one_sided(np.stack([events, others]), np.array([[y.sum()], [(~y).sum()]]))
    telling = np.flatnonzero(one_sided | ((apart >= 0.5) & (copy | judged["beyond_chance"].to_numpy())))
    for at in telling[np.argsort(-apart[telling], kind="stable")]:
        column = names[gappy[at]]
        start = (
            f"'{column}' is blank for {positive[at]:.0%} of the positive class and {negative[at]:.0%} of the negative"
        )
        if copy[at]:
            yield Finding("outcome-copy", column, f"{start}, which gives the outcome away. It is left out.")
        else:
            yield Finding("telling-gaps", column, f"{start}, so its gaps hint at the outcome. {QUERY}")


def gap_count(blank: Flags, classes: CountedClasses) -> Iterator[Finding]:
    """Gaps that say little in any one column can give the outcome away together."""
    gaps, y = blank.sum(axis=1).astype(float), classes.y
    strength = 0.5 + abs(auc(y, gaps) - 0.5)
    if strength >= GAP_COUNT_AUC and classes.beyond_chance(gaps[:, np.newaxis], np.array([strength]) - 0.05)[0]:
        message = (
            f"The number of gaps in a row alone separates the classes with an AUC of {strength:.2f}: on average "
            f"{gaps[y].mean():,.1f} cells are blank in the positive class and {gaps[~y].mean():,.1f} in the negative. "
            "A model can learn who was measured instead of what was found. Check that both classes were tested alike, "
            "and before the outcome."
        )
        yield Finding(GAP_COUNT, None, message)


def blank_cells(table: pd.DataFrame, rows: Ints, columns: list[str]) -> tuple[list[str], Flags]:
    """The columns whose type can hold a gap, and where their gaps are."""
    names = [name for name, dtype in table.dtypes[columns].items() if not _is_always_filled(dtype)]
    return names, table[names].isna().to_numpy(bool)[rows]


def _is_always_filled(dtype: object) -> bool:
    plain = dtype.subtype if isinstance(dtype, pd.SparseDtype) else dtype
    return isinstance(plain, np.dtype) and plain.kind in "biu"
