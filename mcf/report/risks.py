"""New patients' risks, as a table that can be matched back to them."""

import numpy as np
import pandas as pd

from mcf.models.panel import PanelModel
from mcf.models.panel_columns import NewPatients
from mcf.tables.names import names_an_id


def risk_table(model: PanelModel, table: pd.DataFrame, patients: NewPatients) -> pd.DataFrame:
    """A row for each of the table's, counted from 1, with its ID columns or else its first, unless that is measured."""
    risks, measured = model.risks(patients), {model.training.outcome, *(column.name for column in model.columns)}
    names = [name for name in table.columns if name == model.training.patient_column or names_an_id(name)]
    if not names and table.dtypes.iloc[0].kind != "f":
        names = [table.columns[0]]
    labels = table[[name for name in names if name not in {*measured, *risks, "row"}]].reset_index(drop=True)
    return pd.concat([pd.Series(np.arange(1, len(table) + 1), name="row"), labels, risks], axis="columns")
