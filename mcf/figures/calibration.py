"""Predicted risk against what happened."""

import pandas as pd
import plotly.graph_objects as go

from mcf.figures.style import BLUE, Trace, axis, figure, guide, line, method_line
from mcf.settings.imbalance import METHOD_LABELS

POINTS = {"mode": "lines+markers", "hovertemplate": "Predicted %{x:.1%}, observed %{y:.1%}"}


def risk_line(curve: pd.DataFrame, name: str, colour: str) -> Trace:
    """One model's bands of risk."""
    return line(curve["predicted"], curve["observed"], {"color": colour, "width": 2.5}, name=name, **POINTS)


def calibration_plot(curve: pd.DataFrame) -> go.Figure:
    return against_ideal([risk_line(curve, "", BLUE) | {"showlegend": False}], curve, 340)


def smooth_calibration_plot(curve: pd.DataFrame, bands: pd.DataFrame) -> go.Figure:
    """A smooth curve in its band, with a dot for each band of risk."""
    edge = line(curve["predicted"], curve["observed_low"], {"width": 0}, hoverinfo="skip", showlegend=False)
    traces = [
        edge,
        edge | {"y": curve["observed_high"], "fill": "tonexty", "fillcolor": "rgba(28,127,191,0.18)"},
        risk_line(curve, "Smoothed, with its 95% band", BLUE) | {"mode": "lines"},
        risk_line(bands, "Groups of patients", BLUE) | {"mode": "markers"},
    ]
    extent = pd.concat([bands, curve.assign(observed=curve["observed_high"])])
    return against_ideal(traces, extent, 340)


def method_calibration(curves: pd.DataFrame, extent: pd.DataFrame) -> go.Figure:
    """A curve for each method. The axes hold all of `extent`, so that neighbouring figures can be compared."""
    lines = [
        method_line(str(key), METHOD_LABELS[str(key)], curve["predicted"], curve["observed"], **POINTS, showlegend=True)
        for key, curve in curves.groupby("method", sort=False)
    ]
    return against_ideal(lines, extent, 420)


def against_ideal(lines: list[Trace], extent: pd.DataFrame, height: int) -> go.Figure:
    top = min(1.0, 1.1 * max(extent["predicted"].max(), extent["observed"].max()))
    shares = {"range": [-0.02 * top, 1.02 * top], "tickformat": ".0%" if top > 0.05 else ".1%"}
    x, y = axis("Predicted risk", **shares), axis("Observed proportion", **shares)
    return figure([guide([0, top], [0, top]), *lines], x, y, height)
