"""How far each measurement moves a cohort's risks."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcf.figures.style import BLUE, SKY, axis, bars_across, dots, figure, guide, label_axis, line

ARROWS = {"raises": " ↑", "lowers": " ↓", "": ""}


def contribution_ranges(summary: pd.DataFrame, scale: str) -> go.Figure:
    places, gaps = np.arange(len(summary)), np.full(len(summary), np.nan)
    x = np.column_stack([summary["low"], summary["high"], gaps]).ravel()
    hover, thin = "%{x:.2f}<extra></extra>", {"color": BLUE, "width": 1.5, "dash": "solid"}
    ranges = line(x, places.repeat(3), thin, name="Most patients", hovertemplate=hover)
    lower, upper = summary["lower_quartile"], summary["upper_quartile"]
    halves = bars_across(upper - lower, places, SKY, base=lower, width=0.5, name="The middle half", hoverinfo="skip")
    medians = dots(summary["median"], places, {"color": BLUE, "size": 8}, name="Median", hovertemplate=hover)
    y = label_axis(summary["label"] + summary["direction"].map(ARROWS))
    traces = [guide([0, 0], [-0.5, len(summary)]), halves, ranges, medians]
    return figure(traces, axis(f"Change in {scale} from the average patient"), y, 130 + 28 * len(summary))
