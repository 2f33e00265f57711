"""Figures of single features, and of the selectors' lists."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcf.figures.first_look import HAZARDS
from mcf.figures.style import (
    BLUE_LINE,
    COLOURS,
    GREY,
    NEGATIVE,
    POSITIVE,
    SKY,
    axis,
    bars_across,
    class_fill,
    figure,
    from_origin,
    label_axis,
    line,
    literal,
    roc_figure,
)
from mcf.stats.intervals import Estimate
from mcf.studies.selectors import SELECTOR_LABELS


def top_features(ranked: pd.DataFrame, positive: str | None) -> go.Figure:
    """How often the folds chose each feature, coloured by its direction. A time to an event has no `positive`."""
    places = np.arange(len(ranked))
    higher, lower = (
        HAZARDS if positive is None else (f"{way} in {literal(positive, 32)}" for way in ("Higher", "Lower"))
    )
    directions = {"higher": (higher, POSITIVE), "lower": (lower, NEGATIVE), "unclear": ("No clear direction", GREY)}
    # Without a width, bars of a rare direction would spread over their neighbours.
    bars = [
        bars_across(
            ranked["chosen"][members], places[members], colour, name=words, marker=class_fill(colour), width=0.8
        )
        for direction, (words, colour) in directions.items()
        if (members := (ranked["direction"] == direction).to_numpy()).any()
    ]
    x = axis("Share of folds that chose it", range=[0, 1.03], tickformat=".0%")
    return figure(bars, x, label_axis(ranked["label"]), 110 + 22 * len(ranked), showlegend=True, barmode="overlay")


def distribution(shares: pd.DataFrame, label: str, positive: str, negative: str) -> go.Figure:
    """The share of each class at each value, or in each band of values."""
    common = {"type": "bar", "x": shares["value"]}
    bars = [
        common | {"name": literal(name, 24), "y": shares[role], "marker": class_fill(colour)}
        for role, name, colour in (("positive", positive, POSITIVE), ("negative", negative, NEGATIVE))
    ]
    top = shares[["positive", "negative"]].max().max()
    marks = [_beyond(value, top, is_first=at == 0) for at, value in shares.loc[shares["folded"], "value"].items()]
    y = axis("Share of the class", tickformat=".0%")
    return figure(bars, axis(literal(label)), y, 340, bargap=0.1, annotations=marks)


def _beyond(value: float, top: float, is_first: bool) -> dict[str, Any]:
    """Marks an end band that also holds the values beyond it, clear of all bars."""
    text, anchor = ("↓ and below", "left") if is_first else ("and above ↓", "right")
    place = {"x": value, "y": top, "xanchor": anchor, "yanchor": "bottom", "xshift": -6 if is_first else 6}
    return {"text": text, "showarrow": False, "font": {"size": 12}, **place}


def own_roc(curve: pd.DataFrame, name: str, auc: Estimate) -> go.Figure:
    return roc_figure([(line(*from_origin(curve), BLUE_LINE, name=name), auc)], height=340)


def overlap(shared: pd.DataFrame) -> go.Figure:
    names = [SELECTOR_LABELS[key] for key in shared.columns]
    cells = {
        "type": "heatmap",
        "z": shared.to_numpy(),
        "x": names,
        "y": names,
        "zmin": 0,
        "texttemplate": "%{z}",
        "colorscale": [[0, "#F2F7FB"], [1, SKY]],
        "textfont": {"color": "black"},
        "showscale": False,
        "hoverinfo": "skip",
    }
    return figure([cells], axis(""), axis("", autorange="reversed"), 300)


def stability(table: pd.DataFrame) -> go.Figure:
    colours = [COLOURS[key] for key in table["method"]]
    bars = bars_across(table["stability"], np.arange(len(table)), colours, texttemplate="%{x:.2f}", hoverinfo="skip")
    x = axis("Stability (Nogueira's index)", range=[min(0, table["stability"].min()), 1])
    return figure([bars], x, label_axis(table["method"].map(SELECTOR_LABELS)), 300)
