"""The look that every figure shares. A method keeps its colour everywhere."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcf.arrays import Floats
from mcf.stats.intervals import Estimate

# Okabe and Ito's palette, which colour-blind readers can tell apart, on light and dark backgrounds alike.
VERMILION, BLUE, GREEN, ORANGE, PURPLE, SKY = "#D55E00", "#1C7FBF", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
GREY, OLIVE, INDIGO = "#8A8F98", "#999933", "#7E6BD9"
BROWN = "#A0714F"
POSITIVE, NEGATIVE = VERMILION, BLUE
# A method's colour, and the dashes and marker that tell it from the others of its study in grey.
LOOKS = {
    "mcf-rfe": (VERMILION, "solid", "circle"),
    "svm-rfe": (BLUE, "8px,4px", "square"),
    "aw-svm": (SKY, "9px,3px,3px,3px", "diamond"),
    "aw-lr": (PURPLE, "3px,3px", "triangle-up"),
    "aw-dt": (GREEN, "18px,4px", "triangle-down"),
    "lasso": (ORANGE, "9px,3px,3px,3px,3px,3px", "cross"),
    "mrmr": (INDIGO, "3px,3px,3px,9px", "x"),
    "chi2": (OLIVE, "18px,3px,3px,3px", "star"),
    "all-features": (GREY, "8px,10px", "pentagon"),
    "baseline": (BROWN, "3px,8px", "triangle-left"),
    "xgboost": (VERMILION, "solid", "circle"),
    "rf": (GREEN, "18px,4px", "triangle-down"),
    "svm": (BLUE, "8px,4px", "square"),
    "rus": (PURPLE, "3px,3px", "triangle-up"),
    "sgbt": (ORANGE, "9px,3px,3px,3px", "diamond"),
    "logistic": (GREY, "8px,10px", "pentagon"),
    "shrinkage": (INDIGO, "3px,3px,3px,9px", "x"),
}
COLOURS = {method: colour for method, (colour, _, _) in LOOKS.items()}
# In grey the classes' colours are alike, so the negative one's bars are hatched.
HATCHED = {"shape": "/", "fgcolor": "white", "bgcolor": NEGATIVE, "solidity": 0.15}
BLUE_LINE = {"color": BLUE, "width": 2.5}
Trace = dict[str, Any]


def literal(text: object, most: int = 48) -> str:
    """A user's text as a label: Plotly would otherwise render its tags, and read `%{...}` and `$...$`."""
    shown = str(text)
    if len(shown) > most:
        shown = f"{shown[: most * 2 // 3]}…{shown[-(most // 3) :]}"
    return html.escape(shown, quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def line(x: Any, y: Any, look: Trace, **more: Any) -> Trace:
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": look, **more}


def dots(x: Any, y: Any, marker: Trace, **more: Any) -> Trace:
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker, **more}


def method_line(method: str, name: str, x: Any, y: Any, **more: Any) -> Trace:
    colour, dashes, symbol = LOOKS[method]
    look, marker = {"color": colour, "width": 2.5, "dash": dashes}, {"symbol": symbol, "size": 8}
    return line(x, y, look, name=name, marker=marker) | more


def class_fill(colour: str) -> Trace:
    """The marker of bars that stand beside those of the other class."""
    return {"color": colour} | ({"pattern": HATCHED} if colour == NEGATIVE else {})


def from_origin(curve: pd.DataFrame) -> tuple[Floats, Floats]:
    """The x and y of a ROC curve."""
    return np.append(0, curve["false_positive_rate"]), np.append(0, curve["sensitivity"])


def bars_across(x: Any, y: Any, colour: Any, **more: Any) -> Trace:
    look = {"marker": {"color": colour}, "insidetextfont": {"color": "black"}}
    return {"type": "bar", "orientation": "h", "x": x, "y": y, **look, **more}


def guide(x: Any, y: Any) -> Trace:
    """A thin line to read the others against, such as chance."""
    return line(x, y, {"color": GREY, "width": 1, "dash": "dot"}, showlegend=False, hoverinfo="skip")


def axis(title: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": title}, "automargin": True, "zeroline": False, **more}


def share_axis(title: str) -> dict[str, Any]:
    return axis(title, range=[-0.01, 1.01], hoverformat=".3f")


def size_axis(title: str, sizes: Iterable[int]) -> dict[str, Any]:
    """Logarithmic, with as many of the sizes as have room for a label."""
    ticks: list[int] = []
    for size in sorted(sizes):
        if not ticks or size >= 1.6 * ticks[-1]:
            ticks.append(size)
    return axis(title, type="log", tickvals=ticks, tickangle=0)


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


def roc_figure(curves: Sequence[tuple[Trace, Estimate]], behind: Iterable[Trace] = (), height: int = 380) -> go.Figure:
    """The legend gives each curve's AUC."""
    lines = [curve | {"name": f"{curve['name']}  {_auc_text(auc)}", "showlegend": True} for curve, auc in curves]
    title = "AUC (95% CI)" if any(_bounded(auc) for _, auc in curves) else "AUC"
    legend = {"x": 0.99, "y": 0.02, "xanchor": "right", "yanchor": "bottom", "bgcolor": "rgba(0,0,0,0)"}
    legend |= {"title": {"text": title, "font": {"size": 12}}, "font": {"size": 12}}
    x, y = share_axis("1 − specificity"), share_axis("Sensitivity")
    return figure([guide([0, 1], [0, 1]), *behind, *lines], x, y, height, legend=legend)


def method_aucs(table: pd.DataFrame) -> dict[str, Estimate]:
    return {row["method"]: Estimate(row["auc"], row["auc_low"], row["auc_high"]) for _, row in table.iterrows()}


def _bounded(auc: Estimate) -> bool:
    return auc.has_interval and not np.isnan(auc.low)


def _auc_text(auc: Estimate) -> str:
    interval = f" ({auc.low:.3f} to {auc.high:.3f})" if _bounded(auc) else ""
    return f"{auc.value:.3f}{interval if auc.honest else ' (optimistic)'}"
