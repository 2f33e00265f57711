"""How a panel's risk follows each of its logged and curved numbers."""

import numpy as np
import pandas as pd

from mcf.models.panel.model import PanelModel

POINTS = 60
# A range wider than this many times its start is easier to read in equal ratios.
WIDE = 50


def shape_table(model: PanelModel) -> pd.DataFrame:
    """The `risk` at each `value`, for a patient who is otherwise average. Curves come first, the strongest ahead."""
    columns, parts = {column.name: column for column in model.columns}, []
    shaped = [term for term in model.terms if term.curve or term.log_floor]
    for term in sorted(shaped, key=lambda term: (not term.curve, -abs(term.coefficient) * term.sd)):
        low, high = np.array([columns[term.column].low, columns[term.column].high], dtype=float)
        in_ratios = bool(term.log_floor and high > WIDE * max(low, term.log_floor))
        values = np.geomspace(max(low, term.log_floor), high, POINTS) if in_ratios else np.linspace(low, high, POINTS)
        risks = model.risk_at(model.average_score + term.log_odds(values) - term.coefficient * term.mean)
        about = {"feature": term.label, "shape": "curve" if term.curve else "log", "log_axis": in_ratios}
        parts.append(pd.DataFrame(about | {"value": values, "risk": risks}))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
