"""Figures of the imbalance study."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcf.arrays import Floats
from mcf.figures.style import (
    COLOURS,
    GREY,
    NEGATIVE,
    POSITIVE,
    Trace,
    axis,
    dots,
    figure,
    from_origin,
    guide,
    label_axis,
    method_aucs,
    method_line,
    roc_figure,
    share_axis,
)
from mcf.settings.imbalance import METHOD_LABELS

MOST_DOTS = 400


def method_roc(curves: pd.DataFrame, standings: pd.DataFrame) -> go.Figure:
    aucs = method_aucs(standings)
    lines = [
        (method_line(str(key), METHOD_LABELS[str(key)], *from_origin(curve)), aucs[str(key)])
        for key, curve in curves.groupby("method", sort=False)
    ]
    return roc_figure(lines)


def precision_recall(curves: pd.DataFrame, prevalence: float) -> go.Figure:
    """Flagging at random gives the dotted line."""
    lines = [
        method_line(str(key), METHOD_LABELS[str(key)], curve["recall"], curve["precision"], showlegend=True)
        for key, curve in curves.groupby("method", sort=False)
    ]
    x, y = share_axis("Recall (sensitivity)"), share_axis("Precision (positive predictive value)")
    return figure([guide([0, 1], [prevalence] * 2), *lines], x, y)


def method_box(method: str, **more: object) -> Trace:
    style = {"marker": {"color": COLOURS[method], "size": 4}, "line": {"width": 1.5}, "boxmean": True}
    return {"type": "box", "name": METHOD_LABELS[method], **style, **more}


def auc_spread(rows: Sequence[tuple[str, str, Floats]], marks: Sequence[Trace] = (), **layout: object) -> go.Figure:
    """A box for each (method, label, AUCs). Its dashed line is the mean."""
    boxes = [
        method_box(method, x=aucs, y0=place, orientation="h", width=0.6, hoverinfo="x", showlegend=False)
        for place, (method, _, aucs) in enumerate(rows)
    ]
    labels = label_axis(label for _, label, _ in rows) | {"ticktext": [label for _, label, _ in rows]}
    return figure([*boxes, *marks], axis("AUC", hoverformat=".3f"), labels, 110 + 32 * len(rows), **layout)


def shap_swarm(points: pd.DataFrame) -> go.Figure:
    """A dot for each patient and feature, coloured by the feature's value. A long table is thinned evenly."""
    features = [rows for _, rows in points.groupby("feature", sort=False)]
    thinned = [rows.iloc[:: -(-len(rows) // MOST_DOTS)] for rows in features]
    drawn = pd.concat(rows.assign(y=place + _scatter(rows["shap"].to_numpy())) for place, rows in enumerate(thinned))
    known, gaps = drawn[drawn["level"].notna()], drawn[drawn["level"].isna()]
    key = {"title": {"text": "Value"}, "tickvals": [0, 1], "ticktext": ["Low", "High"], "thickness": 12, "len": 0.5}
    scale = {"colorscale": [[0, NEGATIVE], [0.5, "#D9CFC4"], [1, POSITIVE]], "cmin": 0, "cmax": 1, "colorbar": key}
    traces = [
        guide([0, 0], [-0.5, len(features) - 0.5]),
        dots(gaps["shap"], gaps["y"], {"size": 5, "color": GREY, "symbol": "x"}, name="No value", hoverinfo="x"),
        dots(known["shap"], known["y"], {"size": 5, "color": known["level"], **scale}, showlegend=False, hoverinfo="x"),
    ]
    x = axis("Lowers the risk  ←  SHAP value (log-odds)  →  Raises the risk", hoverformat=".2f")
    return figure(
        traces, x, label_axis(rows["label"].iloc[0] for rows in features), 130 + 30 * len(features), showlegend=True
    )


def _scatter(values: Floats) -> Floats:
    """Vertical offsets that are widest where the values crowd."""
    counts, edges = np.histogram(values.round(6), 30)
    crowding = counts[edges[1:-1].searchsorted(values, "right")] / counts.max()
    return np.random.default_rng(0).uniform(-0.38, 0.38, len(values)) * np.sqrt(crowding)
