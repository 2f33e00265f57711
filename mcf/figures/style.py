"""The look that every figure shares. A method keeps its colour everywhere."""

import html
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcf.arrays import Floats

# Okabe and Ito's palette, which colour-blind readers can tell apart, on light and dark backgrounds alike.
VERMILION, BLUE, GREEN, ORANGE, PURPLE, SKY = "#D55E00", "#1C7FBF", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
GREY, OLIVE, INDIGO = "#8A8F98", "#999933", "#7E6BD9"
BROWN = "#A0714F"
POSITIVE, NEGATIVE = VERMILION, BLUE
COLOURS = {
    "mcf-rfe": VERMILION,
    "svm-rfe": BLUE,
    "aw-svm": SKY,
    "aw-lr": PURPLE,
    "aw-dt": GREEN,
    "lasso": ORANGE,
    "mrmr": INDIGO,
    "chi2": OLIVE,
    "all-features": GREY,
    "baseline": BROWN,
    "xgboost": VERMILION,
    "rf": GREEN,
    "svm": BLUE,
    "rus": PURPLE,
    "sgbt": ORANGE,
    "logistic": GREY,
    "shrinkage": INDIGO,
}
REFERENCES = {"all-features", "baseline", "logistic", "shrinkage"}
Trace = dict[str, Any]


def literal(text: object, most: int = 48) -> str:
    """A user's text as a label: Plotly would otherwise render its tags, and read `%{...}` and `$...$`."""
    shown = str(text)
    if len(shown) > most:
        shown = f"{shown[: most * 2 // 3]}…{shown[-(most // 3) :]}"
    return html.escape(shown, quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def method_line(method: str, name: str, x: Any, y: Any, dash: str | None = None, **more: Any) -> Trace:
    """A method's curve. Reference methods are dashed."""
    line = {"color": COLOURS[method], "width": 2.5, "dash": dash or ("dash" if method in REFERENCES else "solid")}
    return {"type": "scatter", "mode": "lines", "name": name, "x": x, "y": y, "line": line, **more}


def from_origin(curve: pd.DataFrame) -> tuple[Floats, Floats]:
    """The x and y of a ROC curve."""
    return np.append(0, curve["false_positive_rate"]), np.append(0, curve["sensitivity"])


def bars_across(x: Any, y: Any, colour: Any, **more: Any) -> Trace:
    look = {"marker": {"color": colour}, "insidetextfont": {"color": "black"}}
    return {"type": "bar", "orientation": "h", "x": x, "y": y, **look, **more}


def guide(x: Any, y: Any) -> Trace:
    """A thin line to read the others against, such as chance."""
    line = {"color": GREY, "width": 1, "dash": "dot"}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line, "showlegend": False, "hoverinfo": "skip"}


def axis(title: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": title}, "automargin": True, "zeroline": False, **more}


def share_axis(title: str) -> dict[str, Any]:
    return axis(title, range=[-0.01, 1.01], hoverformat=".3f")


def label_axis(labels: Iterable[object], most: int = 48) -> dict[str, Any]:
    """A vertical axis for marks at 0, 1, 2…, read from the top. Positions keep shortened labels from merging."""
    ticks = [literal(label, most) for label in labels]
    return axis("", tickvals=list(range(len(ticks))), ticktext=ticks, range=[len(ticks) - 0.5, -0.5], showgrid=False)


def figure(
    traces: Iterable[Trace], x: dict[str, Any], y: dict[str, Any], height: int = 380, **layout: Any
) -> go.Figure:
    shared = {
        "xaxis": x,
        "yaxis": y,
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "title": {"text": ""}},
        "font": {"size": 14},
        # The page and the report each bring their own theme, and copying Plotly's would double the time to draw.
        "template": {"layout": {}},
    }
    return go.Figure(list(traces), shared | layout)


def roc_figure(lines: Iterable[Trace], height: int = 380) -> go.Figure:
    legend = {"x": 0.99, "y": 0.02, "xanchor": "right", "yanchor": "bottom", "bgcolor": "rgba(0,0,0,0)"}
    x, y = share_axis("False alarms (1 − specificity)"), share_axis("Cases found (sensitivity)")
    return figure([guide([0, 1], [0, 1]), *lines], x, y, height, legend=legend)
