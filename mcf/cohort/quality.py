"""What the technical rows say of each measurement: its relative SD over the pooled quality controls."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Floats, Ints, dense
from mcf.cohort.encoding import encode
from mcf.cohort.holdout import sides
from mcf.cohort.question import Question
from mcf.cohort.technical import Technical
from mcf.findings import Finding
from mcf.tables.wording import counted, listed

FEWEST_POOLED, FEWEST_VALUES = 5, 3
UNSTEADY, QC_FILTER = "unsteady", "qc-filter"


@dataclass(frozen=True, eq=False)
class QualityControls:
    """The technical `rows` of the table, and which of them are `pooled`.

    `X` has their values of the cohort's number `columns`, normalised as the patients' are.
    """

    rows: Ints
    pooled: Flags
    columns: tuple[str, ...]
    X: Floats


def technical_rows(table: pd.DataFrame, question: Question, found: Technical | None) -> tuple[Ints, Flags]:
    """Their places, and which are pooled. Those that were run with the rows set aside are set aside too."""
    if found is None:
        return np.empty(0, dtype=int), np.empty(0, dtype=bool)
    rows = np.flatnonzero(found.rows & ~sides(table, question)[1] if question.sets_aside else found.rows)
    return rows, found.pooled[rows]


def values_of(table: pd.DataFrame, rows: Ints, numbers: list[str]) -> Floats:
    """`numbers` are in the order of their names."""
    return dense(encode(table, rows, numbers, []).X)


def relative_sds(X: Floats) -> Floats:
    """NaN for a column with too few values, or with only zeros."""
    values = pd.DataFrame(np.where(np.isfinite(X), X, np.nan))
    return (values.std() / values.mean()).where(values.count() >= FEWEST_VALUES).to_numpy()


def check_steadiness(table: pd.DataFrame, pooled: Ints, numbers: list[str], question: Question) -> Iterator[Finding]:
    """A finding for the filter, then one for each column that it leaves out."""
    if not question.max_rsd or not len(pooled) or not numbers:
        return
    samples, limit = counted(len(pooled), "pooled QC sample"), f"{100 * question.max_rsd:g}%"
    if len(pooled) < FEWEST_POOLED:
        yield _unfiltered(f"that takes {FEWEST_POOLED} pooled QC samples, and the table has {len(pooled)}")
        return
    X = values_of(table, pooled, numbers)
    if (np.isfinite(X) & (X < 0)).any():
        yield _unfiltered("the QC samples have negative values, as on a log scale, where it has no meaning")
        return
    rsds = {name: rsd for name, rsd in zip(numbers, relative_sds(X).tolist(), strict=True) if not np.isnan(rsd)}
    over = [name for name, rsd in rsds.items() if rsd > question.max_rsd]
    gone = sorted(set(over) - set(question.keep), key=lambda name: (-rsds[name], name))
    said = f"Of {counted(len(rsds), 'measurement')} in {samples}, {len(over):,} had a relative SD above {limit}."
    said += f" Left out, the least steady first: {listed(gone, 5)}." if gone else ""
    said += f" Kept on request: {len(over) - len(gone):,}." if len(over) > len(gone) else ""
    yield Finding(QC_FILTER, None, said)
    for name in gone:
        message = f"'{name}' has a relative SD of {rsds[name]:.1%} in {samples}, above {limit}, so it is left out."
        yield Finding(UNSTEADY, name, message)


def _unfiltered(why: str) -> Finding:
    return Finding("no-qc-filter", None, f"No measurement was filtered by its relative SD: {why}.")
