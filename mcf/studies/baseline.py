"""The columns that are known anyway, and a model of them alone."""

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


def require_baseline(cohort: Cohort, baseline: Sequence[str], preparation: Preparation) -> None:
    if not baseline:
        return
    require_columns(pd.DataFrame(columns=list({*cohort.described, *cohort.columns})), list(baseline))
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
