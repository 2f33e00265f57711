"""A panel's curves over those of what it is compared with."""

import pandas as pd
import plotly.graph_objects as go

from mcf.figures.panel import decision_curve
from mcf.figures.style import BLUE, ORANGE, Trace, from_origin, literal, roc_figure
from mcf.stats.intervals import Estimate

RIVAL = {"color": ORANGE, "width": 2.5, "dash": "dashdot"}


def paired_roc(curves: pd.DataFrame, name: str, rival: str, aucs: tuple[Estimate, Estimate]) -> go.Figure:
    panel = _line(name, *from_origin(curves.assign(sensitivity=curves["panel"])), {"color": BLUE, "width": 2.5})
    other = _line(literal(rival, 24), *from_origin(curves.assign(sensitivity=curves["against"])), RIVAL)
    return roc_figure([(panel, aucs[0]), (other, aucs[1])])


def paired_decisions(curves: pd.DataFrame, rival: str) -> go.Figure:
    line = _line(f"Use {literal(rival, 24)}", curves["threshold"], curves["against"], RIVAL)
    return decision_curve(curves).add_trace(line).update_layout(height=380)


def _line(name: str, x: object, y: object, line: Trace) -> Trace:
    return {"type": "scatter", "mode": "lines", "name": name, "x": x, "y": y, "line": line}
