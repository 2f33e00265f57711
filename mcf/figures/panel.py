"""Figures of the final panel."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcf.figures.style import (
    BLUE,
    BLUE_LINE,
    COLOURS,
    GREY,
    NEGATIVE,
    POSITIVE,
    Trace,
    axis,
    bars_across,
    dots,
    figure,
    guide,
    label_axis,
    line,
    method_line,
    size_axis,
)
from mcf.stats.intervals import Estimate
from mcf.studies.selectors import SELECTOR_LABELS

HEIGHT = 340


def size_choice(candidates: pd.DataFrame, selector: str, size: int, measure: str = "AUC") -> go.Figure:
    """The inner folds' `measure`, which is the last column, with a ring on the candidate that was chosen."""
    candidates = candidates.assign(inner=candidates.iloc[:, -1])
    if candidates["n_features"].nunique() == 1:
        return _selector_choice(candidates, selector, measure)
    lines = [
        method_line(str(key), SELECTOR_LABELS[str(key)], rows["n_features"], rows["inner"], mode="lines+markers")
        for key, rows in candidates.groupby("method", sort=False)
    ]
    chosen = candidates[(candidates["method"] == selector) & (candidates["n_features"] == size)]
    ring = {"symbol": "circle-open", "size": 22, "color": GREY, "line": {"width": 3}}
    mark = dots(chosen["n_features"], chosen["inner"], ring, name="Chosen", hoverinfo="skip")
    x = size_axis("Number of measurements", candidates["n_features"])
    y = axis(f"{measure} in the inner folds", hoverformat=".3f")
    return figure([*lines, mark], x, y, hovermode="x unified")


def _selector_choice(candidates: pd.DataFrame, selector: str, measure: str) -> go.Figure:
    keys = candidates["method"]
    look = {"texttemplate": "%{x:.3f}", "hoverinfo": "skip"}
    bars = bars_across(candidates["inner"], np.arange(len(keys)), [COLOURS[key] for key in keys], **look)
    y = label_axis(SELECTOR_LABELS[key] + (" (chosen)" if key == selector else "") for key in keys)
    return figure([bars], axis(f"{measure} in the inner folds", range=[0, 1]), y, 100 + 32 * len(keys))


def decision_curve(curve: pd.DataFrame) -> go.Figure:
    styles: dict[str, tuple[str, Trace]] = {
        "panel": ("Use the model", BLUE_LINE),
        "treat_all": ("Treat all", {"color": GREY, "dash": "dash"}),
        "treat_none": ("Treat none", {"color": GREY, "width": 1}),
    }
    lines = [line(curve["threshold"], curve[key], look, name=name) for key, (name, look) in styles.items()]
    top = max(curve["panel"].max(), curve["treat_all"].max(), 0.001)
    x = axis("Threshold risk, at which you would treat", tickformat=".0%")
    y = axis("Net benefit", range=[-top / 5, top * 1.1], hoverformat=".3f")
    return figure(lines, x, y, HEIGHT, hovermode="x unified")


def signed_bars(labels: pd.Series, values: pd.Series, title: str) -> go.Figure:
    """Pushes on the log-odds, the largest first."""
    order = np.argsort(-np.abs(values.to_numpy()), kind="stable")
    labels, values = labels.iloc[order], values.iloc[order]
    places, raises = np.arange(len(order)), values.to_numpy() > 0
    bars = [
        bars_across(
            values[members], places[members], colour, name=name, width=0.8, hovertemplate="%{x:.3f}<extra></extra>"
        )
        for name, members, colour in (("Raises the risk", raises, POSITIVE), ("Lowers the risk", ~raises, NEGATIVE))
    ]
    return figure(bars, axis(title), label_axis(labels), 130 + 24 * len(order), showlegend=True, barmode="overlay")


def auc_by_group(names: pd.Series, aucs: Estimate, measure: str = "AUC") -> go.Figure:
    """Sites or subgroups. An optimistic AUC has no interval to draw."""
    hover = "%{x:.3f}<extra></extra>"
    marks = dots(aucs.value, np.arange(len(names)), {"color": BLUE, "size": 11}, hovertemplate=hover, showlegend=False)
    if aucs.honest:
        marks["error_x"] = {"array": aucs.high - aucs.value, "arrayminus": aucs.value - aucs.low, "color": BLUE}
    x = axis(f"{measure}, with its 95% interval" if aucs.honest else f"{measure} (optimistic)", range=[0, 1.02])
    return figure([guide([0.5, 0.5], [-0.5, len(names)]), marks], x, label_axis(names), 120 + 34 * len(names))


def shuffled_aucs(shuffles: pd.DataFrame, observed: float, measure: str = "AUC") -> go.Figure:
    counts, edges = np.histogram(shuffles.iloc[:, -1], np.arange(51) / 50)
    bars = {"type": "bar", "name": "Shuffled outcomes", "x": edges[:-1] + 0.01, "y": counts, "marker": {"color": GREY}}
    real = line([observed] * 2, [0, counts.max()], {"color": POSITIVE, "width": 3}, name="The real outcome")
    x = axis(f"Nested {measure}", range=[0, 1.02])
    return figure([bars, real], x, axis("Shuffles"), 280, bargap=0.1)
