"""Why the risks of a cohort differ: each column's contributions, summarised so that no patient's row is left."""

import numpy as np
import pandas as pd

from mcf.arrays import Floats
from mcf.models.panel.model import PanelModel

QUANTILES = {"low": 0.05, "lower_quartile": 0.25, "median": 0.5, "upper_quartile": 0.75, "high": 0.95}


def contribution_summary(model: PanelModel, X: Floats) -> pd.DataFrame:
    """A row for each column, the largest `mean_size` first. Only a number without a curve has a `direction`."""
    moves = model.contributions(X)
    table = moves.quantile(list(QUANTILES.values())).T.set_axis(list(QUANTILES), axis="columns")
    # Percentiles would hide a rare level, however strong, and a level's contribution is no patient's own.
    categories = [column.name for column in model.columns if column.levels]
    table.loc[categories, "low"], table.loc[categories, "high"] = moves[categories].min(), moves[categories].max()
    signs = {term.column: np.sign(term.coefficient) for term in model.terms if not (term.level or term.curve)}
    table.insert(0, "mean_size", moves.abs().mean())
    table.insert(0, "direction", [{1: "raises", -1: "lowers"}.get(signs.get(name, 0), "") for name in table.index])
    table.insert(0, "label", [column.shown for column in model.columns])
    return table.sort_values("mean_size", ascending=False, kind="stable").reset_index(names="column")
