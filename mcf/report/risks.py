"""New patients' risks, as a table that can be matched back to them."""

import numpy as np
import pandas as pd

from mcf.models.panel import PanelModel
from mcf.models.panel_columns import NewPatients
from mcf.models.panel_labels import label_columns


def risk_table(model: PanelModel, table: pd.DataFrame, patients: NewPatients) -> pd.DataFrame:
    """A row for each of the table's, counted from 1, with every column that says whose it is."""
    risks = model.risks(patients)
    labels = table[label_columns(table, model.training, patients.sources)].reset_index(drop=True)
    labels = labels.rename(columns={name: f"{name} (in the file)" for name in ("row", *risks)})
    return pd.concat([pd.Series(np.arange(1, len(table) + 1), name="row"), labels, risks], axis="columns")
