"""Risk against a number's own units, in one small plot for each number."""

import math

import pandas as pd
import plotly.graph_objects as go

from mcf.figures.style import BLUE_LINE, axis, figure, line, literal

ACROSS, MOST = 3, 12
# In pixels: a row of plots, and the part of it that their axes' labels take.
ROW, LABELS = 210, 70
# And the width of a plot whose labels still have room.
LEAST_WIDTH = 150


def risk_shapes(shapes: pd.DataFrame) -> go.Figure:
    """All plots share one scale of risk, so that a weak effect looks weak."""
    groups = list(shapes.groupby("feature", sort=False))[:MOST]
    across, rows = min(ACROSS, len(groups)), math.ceil(len(groups) / ACROSS)
    top, height = min(1.0, 1.1 * max(curve["risk"].max() for _, curve in groups)), rows * ROW - LABELS
    lines, axes = [], {}
    for at, (name, curve) in enumerate(groups):
        (row, place), number = divmod(at, across), str(at + 1) if at else ""
        hover = "%{x:,.3r}: %{y:.1%}<extra></extra>"
        on = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        lines.append(line(curve["value"], curve["risk"], BLUE_LINE, hovertemplate=hover, **on))
        scale = {"type": "log", "dtick": 1} if curve["log_axis"].iloc[0] else {"nticks": 5}
        left, bottom = place / across, (rows - 1 - row) * ROW / height
        x = {"domain": [left, left + 0.88 / across], "anchor": on["yaxis"], "tickangle": 0}
        y = {"domain": [bottom, min(1, bottom + (ROW - LABELS) / height)], "anchor": on["xaxis"], "range": [0, top]}
        axes[f"xaxis{number}"] = axis(literal(name, 24), **x, **scale)
        axes[f"yaxis{number}"] = axis("" if place else "Risk", tickformat="~%", showticklabels=not place, **y)
    meta = {"least_pixels": LEAST_WIDTH * across}
    return figure(lines, axes.pop("xaxis"), axes.pop("yaxis"), rows * ROW + 30, showlegend=False, meta=meta, **axes)
