"""A panel's curves over those of what it is compared with."""

import pandas as pd
import plotly.graph_objects as go

from mcf.figures.panel import decision_curve
from mcf.figures.style import BLUE_LINE, ORANGE, from_origin, line, literal, roc_figure
from mcf.stats.intervals import Estimate

RIVAL = {"color": ORANGE, "width": 2.5, "dash": "dashdot"}


def paired_roc(curves: pd.DataFrame, name: str, rival: str, aucs: tuple[Estimate, Estimate]) -> go.Figure:
    panel = line(*from_origin(curves.assign(sensitivity=curves["panel"])), BLUE_LINE, name=name)
    other = line(*from_origin(curves.assign(sensitivity=curves["against"])), RIVAL, name=literal(rival, 24))
    return roc_figure([(panel, aucs[0]), (other, aucs[1])])


def paired_decisions(curves: pd.DataFrame, rival: str) -> go.Figure:
    other = line(curves["threshold"], curves["against"], RIVAL, name=f"Use {literal(rival, 24)}")
    return decision_curve(curves).add_trace(other).update_layout(height=380)
