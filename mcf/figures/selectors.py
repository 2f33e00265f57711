"""Figures of the selector study."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcf.figures.style import BLUE, GREY, Trace, axis, figure, from_origin, guide, method_aucs, method_line, roc_figure
from mcf.studies.added_value import BASELINE
from mcf.studies.comparison import MEASURE_LABELS
from mcf.studies.selectors import ALL_FEATURES, SELECTOR_LABELS

MOST_POINTS = 400
UNSIZED = (BASELINE, ALL_FEATURES)


def selector_roc(curves: pd.DataFrame, summary: pd.DataFrame, earlier: pd.DataFrame | None = None) -> go.Figure:
    """Mean ROC curves, with those of an earlier setting dotted behind them."""
    aucs = method_aucs(summary)
    lines = [
        (method_line(key, SELECTOR_LABELS[key], *from_origin(curve)), aucs[key]) for key, curve in _by_method(curves)
    ]
    behind = [] if earlier is None else [_earlier(key, *from_origin(curve)) for key, curve in _by_method(earlier)]
    return roc_figure(lines, behind)


def auc_by_size(
    summary: pd.DataFrame, size: int, earlier: pd.DataFrame | None = None, measure: str = "auc"
) -> go.Figure:
    """One classifier's rows of the summary, with the chosen size marked."""
    sizes = np.unique(summary.loc[~summary["method"].isin(UNSIZED), "n_features"])
    traces = (
        []
        if earlier is None
        else [_earlier(key, o["n_features"], o[measure]) for key, o in _by_method(earlier) if key not in UNSIZED]
    )
    for key, rows in _by_method(summary):
        if key in UNSIZED:
            traces.append(method_line(key, SELECTOR_LABELS[key], sizes, rows[measure].repeat(len(sizes))))
        else:
            traces.append(
                method_line(key, SELECTOR_LABELS[key], rows["n_features"], rows[measure], mode="lines+markers")
            )
    # The marker also stretches the axis, so that differences of a hundredth do not look like a gulf.
    top = min(1.0, summary[measure].max() + 0.02)
    traces.append(guide([size, size], [min(summary[measure].min(), top - 0.15), top]))
    ticks = [n for n, after in pairwise([*sizes, np.inf]) if after >= 1.6 * n or n in (20, 100)]
    x = axis("Number of features", type="log", tickvals=ticks, tickangle=0)
    return figure(traces, x, axis(f"Mean {MEASURE_LABELS[measure]}", hoverformat=".3f"), hovermode="x unified")


def _by_method(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    return ((str(key), rows) for key, rows in table.groupby("method", sort=False))


def _earlier(key: str, x: object, y: object) -> Trace:
    return method_line(key, f"{SELECTOR_LABELS[key]}, earlier", x, y, dash="dot", opacity=0.6, showlegend=False)


def chi_square_scores(scores: pd.DataFrame, kept: int) -> go.Figure:
    """Features from the strongest down. A long list is thinned evenly, keeping both sides of the cutoff."""
    traces = []
    for name, rows, colour in (("Kept", scores.iloc[:kept], BLUE), ("Cut", scores.iloc[kept:], GREY)):
        rows = (
            rows.iloc[np.unique(np.geomspace(1, len(rows), MOST_POINTS).round().astype(int)) - 1] if len(rows) else rows
        )
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers" if len(scores) < 100 else "lines",
                "fill": "tozeroy",
                "name": name,
                "x": rows["rank"],
                "y": rows["evidence"],
                "hovertemplate": "Feature %{x}: %{y:.1f}<extra></extra>",
                "line": {"color": colour},
            }
        )
    traces.append(guide([kept, kept], [0, scores["evidence"].max()]))
    x = axis("Strongest first", type="log", dtick=1)
    return figure(
        traces,
        x,
        axis("Evidence (−log₁₀ p)"),
        height=190,
        showlegend=False,
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
    )
