"""Figures of the simulation. θ is drawn as the ceiling."""

import pandas as pd
import plotly.graph_objects as go

from mcf.figures.imbalance import auc_spread, method_box
from mcf.figures.style import GREY, Trace, axis, figure, line
from mcf.settings.imbalance import METHOD_LABELS
from mcf.studies.simulation import ratio_label


def condition_spread(aucs: pd.DataFrame) -> go.Figure:
    """The methods under one condition."""
    by_method = aucs.groupby("method", sort=False)["auc"]
    rows = [(str(key), METHOD_LABELS[str(key)], draws.to_numpy()) for key, draws in by_method]
    theta = aucs["theta"].iloc[0]
    ceiling = _ceiling([theta, theta], [-0.5, len(rows) - 0.5], f"θ = {theta:g}, the best possible on average")
    spread = auc_spread(rows, [ceiling], showlegend=True)
    # A fixed axis, so that the boxes move when a slider does.
    return spread.update_layout(xaxis_range=[min(0.45, aucs["auc"].min() - 0.01), 1.005], height=400)


def grid_spread(aucs: pd.DataFrame) -> go.Figure:
    """The methods under each θ and pair of class sizes, for one count of noise features."""
    columns = ["theta", "minority", "majority"]
    places, conditions = aucs.groupby(columns, sort=False).ngroup(), aucs[columns].drop_duplicates()
    boxes = [
        method_box(str(key), x=places[draws.index], y=draws["auc"], boxpoints=False, hoverinfo="y+name")
        for key, draws in aucs.groupby("method", sort=False)
    ]
    ends = [end for place in range(len(conditions)) for end in (place - 0.45, place + 0.45, None)]
    ceiling = _ceiling(ends, conditions["theta"].repeat(3), "θ, the best possible")
    ticks = [f"{ratio_label(*sizes)}<br>θ = {theta:g}" for theta, *sizes in conditions.itertuples(index=False)]
    x = axis("Minority to majority", tickvals=list(range(len(ticks))), ticktext=ticks, range=[-0.5, len(ticks) - 0.5])
    y, meta = axis("AUC", hoverformat=".3f"), {"least_pixels": 80 * len(ticks)}
    return figure([*boxes, ceiling], x, y, 460, boxmode="group", boxgap=0.2, meta=meta)


def _ceiling(x: object, y: object, name: str) -> Trace:
    return line(x, y, {"color": GREY, "width": 3}, name=name, hoverinfo="skip")
