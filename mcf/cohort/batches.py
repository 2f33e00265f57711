"""Sites and batches: columns of a few values that shift many measurements at once, or decide which are blank."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betainc, chdtrc

from mcf.arrays import Flags, Floats, Ints, Matrix, dense, distinct_counts
from mcf.cohort.cohort import Cohort
from mcf.cohort.components import (
    MANY_MEASUREMENTS,
    MOST_ROWS,
    ROWS_TO_JUDGE,
    components,
    evenly,
    explained,
    measurements,
)
from mcf.cohort.sites import SITE_EFFECT, one_class_sites
from mcf.cohort.variables import variables
from mcf.findings import Finding
from mcf.tables.names import mentions, names_an_id
from mcf.tables.wording import counted, quoted

MOST_LEVELS, FEWEST_PER_LEVEL, MOST_CANDIDATES, MOST_FOUND = 60, 4, 100, 3
MOST_MEASUREMENTS, FEWEST_MEASUREMENTS = 2_000, 5
# From SOME, a site and a strong trait look alike, and the name decides. From MOST, only a trait's name excuses it.
SOME, MOST = 0.15, 0.6
CHANCE, OUTCOME_CHANCE, LEAST_LINK = 1e-4, 0.01, 0.15
PLACE = re.compile(r"\b(site|cent(er|re)|hospital|clinic|batch|plate|run|lab|cohort|study|trial|instrument)(id)?\d*\b")
TRAIT = re.compile(
    r"\b(sex|gender|male|female|age|race|ethnic\w*|stage|grade|(sub)?type|histolog\w*|diagnos\w*|disease|status"
    r"|severity|tumou?r|primary|anatomic\w*|metasta\w*|infarct\w*|infection|surgical)\b"
)
COMPONENTS = [f"the {place} principal component" for place in ("first", "second", "third")]


@dataclass(frozen=True, eq=False)
class Grouping:
    """A column of a few values. `levels` has each of the cohort's rows' place among `names`."""

    column: str
    levels: Ints
    names: tuple[str, ...]

    def is_place(self, cohort: Cohort) -> bool:
        return _is_place(self.column, cohort)


@dataclass(frozen=True, eq=False)
class Batch:
    """`grouping` explains this `share` of the variance of `what`."""

    grouping: Grouping
    share: float
    what: str


def batch_findings(cohort: Cohort) -> list[Finding]:
    """The components are worked out only if some column goes with the outcome."""
    linked = [grouping for grouping in groupings(cohort) if _goes_with_outcome(grouping.levels, cohort)]
    batches = find_batches(cohort, [grouping for grouping in linked if grouping.column != cohort.question.split_by])
    split = [grouping.levels for grouping in linked if grouping.column == cohort.question.split_by]
    return [
        _finding(batch, cohort.y)
        for batch in batches
        if not any(_is_coarser(batch.grouping.levels, sites) for sites in split)
    ]


def groupings(cohort: Cohort) -> list[Grouping]:
    """Columns that are left out count too, since dropping a site does not take its mark off the measurements."""
    names = _coded(cohort.unused.X, cohort.unused.features) if cohort.unused else []
    names += _coded(cohort.X, cohort.features)
    names = [name for name in names if name == cohort.question.split_by or not mentions(TRAIT, name)]
    names.sort(key=lambda name: (name != cohort.question.split_by, not mentions(PLACE, name)))
    if len(measurements(cohort)) < MANY_MEASUREMENTS:
        # Among a few measurements, any diagnosis shifts a component and decides which tests are ordered.
        names = [name for name in names if _is_place(name, cohort)]
    found, most = [], min(MOST_LEVELS, cohort.n_patients // FEWEST_PER_LEVEL)
    for variable in variables(cohort, names[:MOST_CANDIDATES]) if names else ():
        values, levels = np.unique(variable.values, return_inverse=True)
        if 2 <= len(values) <= most and not _names_patients(variable.column.name, cohort):
            labels = (*variable.levels, "other") if variable.levels else None
            shown = ("(blank)" if np.isnan(at) else labels[int(at)] if labels else f"{at:g}" for at in values)
            found.append(Grouping(variable.column.name, levels, tuple(shown)))
    return found


def _names_patients(name: str, cohort: Cohort) -> bool:
    """A patient's samples are alike too, and a report's legend must not list patients."""
    return name == cohort.question.group or (names_an_id(name) and not _is_place(name, cohort))


def _coded(X: Matrix, features: pd.DataFrame) -> list[str]:
    """Categories, then numbers that are whole and repeat."""
    few = dense(X[evenly(X.shape[0], ROWS_TO_JUDGE)])
    whole = np.flatnonzero(((few == np.rint(few)) | np.isnan(few)).all(axis=0))
    repeating = whole[distinct_counts(np.sort(few[:, whole], axis=0)) - 1 < len(few) / 2]
    columns = features["column"]
    return list(dict.fromkeys([*columns[features["level"].notna()].tolist(), *columns.iloc[repeating].tolist()]))


def _is_place(name: str, cohort: Cohort) -> bool:
    return name == cohort.question.split_by or mentions(PLACE, name)


def _goes_with_outcome(levels: Ints, cohort: Cohort) -> bool:
    """By Pearson's test, with each patient counted once, and by Cramér's V."""
    link = explained(cohort.y[:, np.newaxis].astype(float), levels)[0]
    return link >= LEAST_LINK**2 and chdtrc(levels.max(), link * cohort.n_patients) < OUTCOME_CHANCE


def _is_coarser(levels: Ints, sites: Ints) -> bool:
    return len(np.unique(sites * (levels.max() + 1) + levels)) == sites.max() + 1


def find_batches(cohort: Cohort, candidates: list[Grouping]) -> list[Batch]:
    """Strongest first, and one for each way of parting the rows."""
    if not candidates or len(columns := measurements(cohort)) < FEWEST_MEASUREMENTS:
        return []
    rows = evenly(len(cohort.y), MOST_ROWS)
    marks = _marks(dense(cohort.X[rows][:, columns[evenly(len(columns), MOST_MEASUREMENTS)]]))
    found = [batch for grouping in candidates for batch in _judged(grouping, marks, rows, cohort.y[rows])]
    kept: list[Batch] = []
    for batch in sorted(found, key=lambda each: (not mentions(PLACE, each.grouping.column), -each.share)):
        if not any(_is_coarser(batch.grouping.levels, other.grouping.levels) for other in kept):
            kept.append(batch)
    return kept[:MOST_FOUND]


def _marks(values: Floats) -> pd.DataFrame:
    """Where a batch would show. Ranks need no choice of logs, and keep one wild sample from taking a component."""
    ranks = pd.DataFrame(values).rank(pct=True).fillna(0.5).to_numpy()
    marks = pd.DataFrame(dict(zip(COMPONENTS, components(ranks).scores.T, strict=False)))
    if (gaps := np.isnan(values)).mean() >= 0.01:
        marks["the main pattern of gaps"] = components(gaps.astype(float)).scores[:, 0]
    return marks


def _judged(grouping: Grouping, marks: pd.DataFrame, rows: Ints, y: Flags) -> Iterator[Batch]:
    levels, values = grouping.levels[rows], marks.to_numpy()
    shares, is_place = explained(values, levels), mentions(PLACE, grouping.column)
    # What merely follows the outcome explains nothing within a class.
    least = shares if is_place else np.minimum(shares, explained(values, levels, y))
    count, at = len(np.unique(levels)), least.argmax()
    chance = betainc((len(rows) - count) / 2, max(count - 1, 1) / 2, np.clip(1 - least[at], 0, 1))
    # Many levels explain something by chance alone.
    adjusted = 1 - (1 - least[at]) * (len(rows) - 1) / (len(rows) - count)
    if adjusted >= (SOME if is_place else MOST) and chance < CHANCE:
        yield Batch(grouping, float(shares[at]), str(marks.columns[at]))


def _finding(batch: Batch, y: Flags) -> Finding:
    column, levels = batch.grouping.column, batch.grouping.levels
    rates, lone = np.bincount(levels, y) / np.bincount(levels), one_class_sites(y, levels)
    alone = f", and {lone} {'has' if lone == 1 else 'have'} only one class" if lone else ""
    message = (
        f"{quoted(column)} looks like a site or batch, and goes with the outcome: across its "
        f"{counted(len(rates), 'value')}, the positive class makes up {rates.min():.0%} to {rates.max():.0%}{alone}. "
        f"It explains {batch.share:.0%} of {batch.what} of the measurements (as ranks), so a model can learn where a "
        "sample came from instead of the outcome, even without this column. Splitting by it tests on unseen sites."
    )
    return Finding(SITE_EFFECT, column, message)
