"""The samples on their first two components, and every feature's effect against its p-value."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcf.arrays import Floats
from mcf.figures.style import GREY, LOOKS, NEGATIVE, POSITIVE, Trace, axis, dots, figure, guide, literal

FDR = 0.05
# The strongest are all drawn. The others would hide each other, so one stands for each cell of a grid.
STRONGEST, GRID = 1_000, 80
MOST_IN_LEGEND, MOST_LABELLED = 10, 5
HAZARDS = "Higher hazard", "Lower hazard"


def component_plot(points: pd.DataFrame, groups: Sequence[str], shares: Floats) -> go.Figure:
    """`points` has `pc1`, `pc2`, a place among `groups` as `group`, `outlying`, and perhaps a name as `sample`."""
    traces, is_named = [], "sample" in points
    looks = cycle(dict.fromkeys((colour, symbol) for colour, _, symbol in LOOKS.values()))
    for (at, name), (colour, symbol) in zip(enumerate(groups), looks, strict=False):
        members = points[points["group"] == at]
        hover = {"hovertext": list(map(literal, members["sample"])), "hoverinfo": "text+name"} if is_named else {}
        marker = {"color": colour, "symbol": symbol, "size": 7, "opacity": 0.75}
        traces.append(dots(members["pc1"], members["pc2"], marker, name=literal(name, 30), **hover))
    if len(far := points[points["outlying"]]):
        ring = {"color": GREY, "symbol": "circle-open", "size": 15, "line": {"width": 1.5}}
        names = _names(far["sample"]) if is_named and len(far) <= MOST_LABELLED else {}
        traces.append(dots(far["pc1"], far["pc2"], ring, name="Outlying", hoverinfo="skip", **names))
    x, y = (axis(f"Component {at + 1} ({shares[at]:.0%} of the variance)") for at in range(2))
    return figure(traces, x, y, 440, showlegend=len(groups) <= MOST_IN_LEGEND)


def volcano_plot(effects: pd.DataFrame) -> go.Figure:
    """Each dot's `customdata` is its feature's position in the cohort."""
    ordered = effects.assign(height=-np.log10(effects["p_value"].clip(lower=1e-300)))
    ordered = ordered.sort_values("height", ascending=False, kind="stable")
    place = ordered[["effect_size", "height"]]
    cells = (GRID * place / (place.max() - place.min())).round()
    shown = ordered[(np.arange(len(ordered)) < STRONGEST) | ~cells.duplicated()]
    clear, higher = shown["fdr"] < FDR, shown["effect_size"] > 0
    (up, down), title = ("Higher in positives", "Lower in positives"), "Effect size (difference in means, in SDs)"
    if "hazard_ratio" in effects:
        (up, down), title = HAZARDS, "Log hazard ratio per SD"
    kinds = {
        f"FDR of {FDR:.0%} or more": (~clear, GREY, "circle"),
        down: (clear & ~higher, NEGATIVE, "triangle-down"),
        up: (clear & higher, POSITIVE, "triangle-up"),
    }
    traces = [guide([0, 0], [0, ordered["height"].max()])]
    for name, (members, colour, symbol) in kinds.items():
        if len(rows := shown[members]):
            marker = {"color": colour, "symbol": symbol, "size": 7 if colour == GREY else 10, "opacity": 0.7}
            more = {"hovertext": list(map(literal, rows["label"])), "customdata": rows.index.tolist(), "name": name}
            traces.append(dots(rows["effect_size"], rows["height"], marker, hoverinfo="text", **more))
    return figure(traces, axis(title), axis("Evidence (−log₁₀ p)"), 420, hovermode="closest")


def _names(names: pd.Series) -> Trace:
    text = [literal(name, 24) for name in names]
    return {"mode": "markers+text", "text": text, "textposition": "top center", "cliponaxis": False}
