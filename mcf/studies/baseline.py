"""Columns that the user names, such as a baseline: their features, and whether a study can take them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mcf.arrays import Ints, count_where
from mcf.cohort.cohort import Cohort
from mcf.cohort.preparation import Preparation
from mcf.errors import InputError
from mcf.tables.columns import require_columns


def features_of(cohort: Cohort, columns: Sequence[str]) -> Ints:
    return np.flatnonzero(cohort.features["column"].isin(columns)) if columns else np.empty(0, np.int64)


def require_known(cohort: Cohort, columns: Sequence[str]) -> None:
    """They must be in the table, whether or not they are in use."""
    require_columns(pd.DataFrame(columns=list(dict.fromkeys([*cohort.described, *cohort.columns]))), columns)


def require_baseline(cohort: Cohort, baseline: Sequence[str], preparation: Preparation) -> None:
    if not baseline:
        return
    require_known(cohort, baseline)
    for name in baseline:
        if name in (cohort.question.outcome, cohort.question.time):
            raise InputError(f"'{name}' is the outcome, so it cannot be in the baseline.")
        if name not in cohort.columns:
            raise InputError(f"'{name}' is in the baseline, but is not in use as a feature. Bring it back first.")
    if set(cohort.columns) <= set(baseline):
        raise InputError("Every feature is in the baseline, so nothing is left to add to it. Take a column out of it.")
    require_filled(cohort, baseline, preparation, "in the baseline")


def require_filled(cohort: Cohort, columns: Sequence[str], preparation: Preparation, role: str) -> None:
    places = features_of(cohort, columns)
    gaps = count_where(cohort.X[:, places], np.isnan) / len(cohort.y)
    if len(gappy := cohort.features["column"].iloc[places[gaps > preparation.max_missing]]):
        raise InputError(f"'{gappy.iloc[0]}' is {role}, but has more gaps than the limit. Raise the limit on gaps.")
