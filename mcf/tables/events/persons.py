"""The column that says which stays belong to one person."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from mcf.tables.columns import as_labels
from mcf.tables.names import PATIENT, names_an_id, sounds_like

# With fewer values than this share of the stays, a column is one of wards or diagnoses.
MANY_VALUED = 0.2
_MAX_COLUMNS = 200
_CODE = r"(?=.*\d)(?!\d+\.\d+$)\w[\w./-]*"


def find_person(table: pd.DataFrame, stays: pd.Series, used: Collection[str]) -> str | None:
    """`stays` has each row's stay. Of a person and their admissions, the person has the fewer values."""
    is_first = (stays.notna() & ~stays.duplicated()).to_numpy()
    names = [name for name in table.columns[:_MAX_COLUMNS] if name not in used]
    labels = {name: as_labels(table[name][is_first]) for name in names}
    codes = {name: pd.factorize(column)[0] for name, column in labels.items()}
    found = [
        name
        for name in names
        if table[name].dtype.kind in "iufO"
        and _identifies(labels[name], [other for key, other in codes.items() if key != name])
        and table[name].groupby(stays.to_numpy()).nunique(dropna=False).max() == 1
    ]
    return min(found, key=lambda name: (not sounds_like(PATIENT, str(name)), labels[name].nunique()), default=None)


def _identifies(labels: pd.Series, others: list[np.ndarray]) -> bool:
    distinct = labels.dropna().drop_duplicates()
    if not 2 < len(distinct) < labels.count() or labels.count() < 0.8 * len(labels):
        return False
    if distinct.str.fullmatch(_CODE).mean() < 0.95:
        return False
    if sounds_like(PATIENT, str(labels.name)):
        return True
    if len(distinct) < MANY_VALUED * len(labels):
        return False
    return names_an_id(labels.name) or (_look_issued(distinct) and _share_a_trait(pd.factorize(labels)[0], others))


def _look_issued(distinct: pd.Series) -> bool:
    """Codes, long numbers of one width, or a run of numbers. An amount is none of these."""
    if not distinct.str.isdecimal().all():
        return True
    widths, numbers = distinct.str.len(), distinct.astype(float)
    return bool(widths.min() >= max(5, widths.max() - 1) or np.ptp(numbers) < 1.05 * len(numbers))


def _share_a_trait(persons: np.ndarray, others: list[np.ndarray]) -> bool:
    """Whether stays under one value agree on another column, as on sex, far beyond chance."""
    order = np.argsort(persons, kind="stable")
    is_pair = (np.diff(persons[order]) == 0) & (persons[order][1:] >= 0)
    first, second = order[:-1][is_pair], order[1:][is_pair]
    for trait in others:
        is_known = (trait[first] >= 0) & (trait[second] >= 0)
        if is_known.any():
            chance = np.square(np.bincount(trait[trait >= 0]) / (trait >= 0).sum()).sum()
            differing = (trait[first] != trait[second])[is_known].mean()
            if differing <= 0.1 * (1 - chance) and chance ** is_known.sum() < 1e-4:
                return True
    return False
