"""Figures of the selector study."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcf.figures.style import (
    BLUE,
    COLOURS,
    GREY,
    Trace,
    axis,
    figure,
    from_origin,
    guide,
    line,
    method_aucs,
    method_line,
    roc_figure,
    size_axis,
)
from mcf.studies.added_value import BASELINE
from mcf.studies.comparison import MEASURE_LABELS
from mcf.studies.selectors import ALL_FEATURES, SELECTOR_LABELS

MOST_POINTS = 400
UNSIZED = (BASELINE, ALL_FEATURES)
EARLIER: Trace = {"color": GREY, "width": 1.2, "dash": "2px,2px"}
# The legend's one entry for all the earlier curves.
EARLIER_KEY = line([None], [None], EARLIER, name="Earlier settings", legendrank=2000, hoverinfo="skip")


def selector_roc(curves: pd.DataFrame, summary: pd.DataFrame, earlier: pd.DataFrame | None = None) -> go.Figure:
    """Mean ROC curves, with those of an earlier setting dotted behind them."""
    aucs = method_aucs(summary)
    lines = [
        (method_line(key, SELECTOR_LABELS[key], *from_origin(curve)), aucs[key]) for key, curve in _by_method(curves)
    ]
    if earlier is None:
        return roc_figure(lines)
    return roc_figure(lines, [*(_earlier(key, *from_origin(curve)) for key, curve in _by_method(earlier)), EARLIER_KEY])


def auc_by_size(
    summary: pd.DataFrame, size: int, earlier: pd.DataFrame | None = None, measure: str = "auc"
) -> go.Figure:
    """One classifier's rows of the summary, with the chosen size marked."""
    sizes = np.unique(summary.loc[~summary["method"].isin(UNSIZED), "n_features"])
    traces = []
    if earlier is not None:
        sized = earlier[~earlier["method"].isin(UNSIZED)]
        traces = [*(_earlier(key, rows["n_features"], rows[measure]) for key, rows in _by_method(sized)), EARLIER_KEY]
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
    x = size_axis("Number of features", sizes)
    return figure(traces, x, axis(f"Mean {MEASURE_LABELS[measure]}", hoverformat=".3f"), hovermode="x unified")


def _by_method(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    return ((str(key), rows) for key, rows in table.groupby("method", sort=False))


def _earlier(key: str, x: object, y: object) -> Trace:
    return method_line(
        key, f"{SELECTOR_LABELS[key]}, earlier", x, y, line=EARLIER | {"color": COLOURS[key]}, showlegend=False
    )


def chi_square_scores(scores: pd.DataFrame, kept: int) -> go.Figure:
    """Features from the strongest down. A long list is thinned evenly, keeping both sides of the cutoff."""
    traces = []
    look = {"mode": "lines+markers" if len(scores) < 100 else "lines", "fill": "tozeroy"}
    for name, rows, colour in (("Kept", scores.iloc[:kept], BLUE), ("Cut", scores.iloc[kept:], GREY)):
        if len(rows):
            rows = rows.iloc[np.unique(np.geomspace(1, len(rows), MOST_POINTS).round().astype(int)) - 1]
        hover = "Feature %{x}: %{y:.1f}<extra></extra>"
        traces.append(line(rows["rank"], rows["evidence"], {"color": colour}, name=name, hovertemplate=hover, **look))
    traces.append(guide([kept, kept], [0, scores["evidence"].max()]))
    x, y = axis("Features, strongest first", type="log", dtick=1), axis("Evidence (−log₁₀ p)")
    return figure(traces, x, y, 190, showlegend=False, margin=dict.fromkeys("lrtb", 10))
