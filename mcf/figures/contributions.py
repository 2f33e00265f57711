"""How far each measurement moves a cohort's risks."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcf.figures.style import BLUE, SKY, axis, bars_across, figure, guide, label_axis

ARROWS = {"raises": " ↑", "lowers": " ↓", "": ""}


def contribution_ranges(summary: pd.DataFrame, scale: str) -> go.Figure:
    places, gaps = np.arange(len(summary)), np.full(len(summary), np.nan)
    x = np.column_stack([summary["low"], summary["high"], gaps]).ravel()
    ranges = {"type": "scatter", "mode": "lines", "x": x, "y": places.repeat(3), "name": "Most patients"}
    ranges |= {"line": {"color": BLUE, "width": 1.5, "dash": "solid"}, "hovertemplate": "%{x:.2f}<extra></extra>"}
    lower, upper = summary["lower_quartile"], summary["upper_quartile"]
    halves = bars_across(upper - lower, places, SKY, base=lower, width=0.5, name="The middle half", hoverinfo="skip")
    medians = {"type": "scatter", "mode": "markers", "x": summary["median"], "y": places, "name": "Median"}
    medians |= {"marker": {"color": BLUE, "size": 8}, "hovertemplate": "%{x:.2f}<extra></extra>"}
    y = label_axis(summary["label"] + summary["direction"].map(ARROWS))
    traces = [guide([0, 0], [-0.5, len(summary)]), halves, ranges, medians]
    return figure(traces, axis(f"Change in {scale} from the average patient"), y, 130 + 28 * len(summary))
