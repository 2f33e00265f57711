"""The columns that say whose row it is."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from mcf.models.panel.model import Training
from mcf.tables.names import names_an_id

# Text with more different values than this is no mere category, however often each repeats.
MOST_LEVELS = 12
# Among a few patients, thousands of counts may all be distinct by chance.
MOST_NUMBERS = 10


def label_columns(table: pd.DataFrame, training: Training, measured: Collection[str]) -> list[str]:
    """Dates, and text or whole numbers that tell rows apart, in the table's order."""
    unused = table.drop(columns=[*filter(None, [training.outcome, training.time]), *measured], errors="ignore")
    labels, numbers = [], 0
    for name, cells in unused.items():
        if name == training.patient_column or names_an_id(str(name)) or cells.dtype.kind == "M":
            labels.append(str(name))
        elif cells.dtype.kind == "O":
            if cells.nunique() > min(cells.count() / 2, MOST_LEVELS) or name == table.columns[0]:
                labels.append(str(name))
        elif numbers < MOST_NUMBERS and cells.dtype.kind in "iuf" and _are_serials(cells, name == table.columns[0]):
            labels.append(str(name))
            numbers += 1
    return labels


def _are_serials(cells: pd.Series, is_first: bool) -> bool:
    """Whole numbers that are distinct or, since visits repeat them, that stand first or are codes of one length."""
    values = cells.dropna().to_numpy(float)
    if not len(values) or np.isinf(values).any() or (values % 1).any() or values.min() < 0:
        return False
    are_codes = values.min() >= 10_000 and len(str(int(values.min()))) == len(str(int(values.max())))
    return is_first or are_codes or len(set(values)) == len(values)
