"""What every comparison of methods on shared splits reports: curves, predictions, differences and a verdict."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mcf.arrays import Floats
from mcf.cohort.cohort import Cohort
from mcf.stats.evidence import Evidence
from mcf.studies.splits import Split

# The measures by which methods are compared, by their columns.
MEASURE_LABELS = {"auc": "AUC", "c_index": "C-index"}


def headline_key(cohort: Cohort) -> str:
    """The measure that decides a verdict. The C-index draws on the whole follow-up."""
    return "auc" if cohort.time is None else "c_index"


def curve_table(keys: pd.DataFrame, **axes: Floats) -> pd.DataFrame:
    """A long table of one curve for each row of `keys`. An axis has a row for each curve, or one for all."""
    values = np.broadcast_arrays(*axes.values())
    table = keys.iloc[np.arange(len(keys)).repeat(values[0].shape[-1])].reset_index(drop=True)
    return table.assign(**{name: axis.ravel() for name, axis in zip(axes, values, strict=True)})


def prediction_table(
    cohort: Cohort, keys: pd.DataFrame, splits: Sequence[Split], scores: Sequence[Floats]
) -> pd.DataFrame:
    """Every held-out score, each split's in the table's order. `row` counts the table's data rows from 1."""
    scored = np.concatenate([split.test for split in splits])
    sizes = [len(split.test) for split in splits]
    order = np.lexsort((cohort.rows[scored], np.repeat(np.arange(len(splits)), sizes)))
    rows = scored[order]
    events: dict[str, Any] = {"outcome" if cohort.time is None else "event": cohort.y[rows].astype(np.int8)}
    return curve_table(
        keys.astype(dict.fromkeys(keys.select_dtypes(exclude="number"), "category")),
        repeat=np.repeat([split.repeat + 1 for split in splits], sizes).astype(np.int16),
        fold=np.repeat([split.fold + 1 for split in splits], sizes).astype(np.int16),
        row=(cohort.rows[rows] + 1).astype(np.int32),
        **({} if cohort.time is None else {"time": cohort.time[rows]}),
        **events,
        score=np.hstack(scores)[:, order],
    )


def row_noun(cohort: Cohort) -> str:
    """What a sentence calls one of the cohort's rows."""
    return "patient" if cohort.n_patients == len(cohort.y) else "row"


def size_range(fewest: int, most: int) -> str:
    return f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"


def behind_leader(split_aucs: pd.DataFrame, evidence: Evidence, measure: str = "auc") -> pd.DataFrame:
    """Each method's mean AUC and its paired difference from the best, best first. The input has a column a method."""
    values = split_aucs.to_numpy()
    leader = values.mean(axis=0).argmax()
    differences = pd.DataFrame(evidence.auc_difference(values - values[:, [leader]]).columns("difference"))
    # Nothing is uncertain about the leader's difference from itself.
    differences.iloc[leader] = 0
    table = pd.DataFrame({"method": split_aucs.columns, **evidence.auc(values).columns(measure)}).join(differences)
    return table.sort_values(measure, ascending=False, kind="stable", ignore_index=True)


def verdict(
    standings: pd.DataFrame, labels: Mapping[str, str], scope: str = "", step: str = "split", measure: str = "auc"
) -> str:
    """One sentence on a table from `behind_leader`. A method leads only if it clearly beats every other.

    `scope` opens the sentence, where it is about only some of what ran.
    """
    best, others = standings.iloc[0], standings.iloc[1:]
    name = labels[best["method"]]
    value, low, high = (best[measure + end] for end in ("", "_low", "_high"))
    if np.isnan(low):
        return f"One {step} is too few to say which method leads."
    score = f"{MEASURE_LABELS[measure]} {value:.3f} (95% interval {low:.3f} to {high:.3f})"
    opening, no_winner = (f"{scope}, ", "there is no clear winner") if scope else ("", "There is no clear winner")
    if low <= 0.5:
        return f"{opening}{no_winner}: even the highest, {name} with {score}, is not clearly better than chance."
    tied = [labels[method] for method in others.loc[others["difference_high"] >= 0, "method"]]
    if tied:
        rivals = "all the others" if len(tied) == len(others) > 1 else in_words(tied)
        return f"{opening}{no_winner}: {name} is highest with {score}, but within chance of {rivals}."
    result = f"leads with {score}, clearly ahead of the rest" if len(others) else f"reaches {score}"
    return f"{opening}{name} {result}."


def in_words(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"
