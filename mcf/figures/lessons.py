"""Figures of the classroom lessons, drawn to be read from the back of a room or, if `narrow`, on a phone."""

import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcf.figures.calibration import against_ideal, risk_line
from mcf.figures.style import BLUE, COLOURS, GREY, VERMILION, Trace, axis, bars_across, dots, figure, guide, label_axis
from mcf.selectors.ranker import VOTER_LABELS

LARGE, SMALL = {"size": 16}, {"size": 13}
PANEL_GAP = 0.025
WAYS = {
    "wrong": ("<b>The wrong way</b><br>choose first", VERMILION),
    "right": ("<b>The right way</b><br>choose in each fold", BLUE),
}
APPROACH_COLOURS = {"nobody": GREY, "plain": BLUE, "treated": VERMILION, "moved": BLUE}
MEASURES = {
    "accuracy": ("Right calls<br>(accuracy)", "{:.0%}"),
    "sensitivity": ("Cases found<br>(sensitivity)", "{:.0%}"),
    "specificity": ("Healthy cleared<br>(specificity)", "{:.0%}"),
    "auc": ("Ranking<br>(AUC)", "{:.2f}"),
}


def ballot_figure(ballots: pd.DataFrame, narrow: bool = False) -> go.Figure:
    """One round: each voter's points, and their sum. Those who left before lie below the one who leaves now."""
    voting, total = ballots.dropna(subset="borda"), len(ballots)
    leaving, sums = len(voting) - 1, len(VOTER_LABELS) + 1
    traces = [_bars(panel, voting[key], "{:g}", COLOURS[key]) for panel, key in enumerate(VOTER_LABELS, 1)]
    traces.append(_bars(sums, voting["borda"], "<b>{:g}</b>", [GREY] * leaving + [VERMILION]))
    names = [f"{name} ★" if real else name for name, real in zip(ballots["feature"], ballots["real"], strict=True)]
    titles = [*(f"{label} votes" for label in VOTER_LABELS.values()), "<b>Borda sum</b>"]
    if narrow:
        titles = [*(label.replace("Regression", "Regr.") for label in VOTER_LABELS.values()), "<b>Sum</b>"]
    reaches = np.array([1.25] * (sums - 1) + [3.6]) * total * (1.25 if narrow else 1)
    drawn = _panels(traces, titles, list(reaches), label_axis(names), 275, narrow)
    band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "y0": leaving - 0.5, "y1": leaving + 0.5}
    earlier = ballots["dropped_in"].iloc[leaving + 1 :]
    drawn.update_layout(
        shapes=[band | {"fillcolor": VERMILION, "opacity": 0.18, "line": {"width": 0}, "layer": "below"}],
        annotations=[
            _note("<b>out</b>" if narrow else "<b>dropped</b>", 1, leaving),
            *(_note(f"dropped in round {number}", 0, row) for row, number in enumerate(earlier, leaving + 1)),
        ],
    )
    return drawn.update_annotations(font=SMALL) if narrow else drawn


def peeking_figure(aucs: pd.DataFrame, summary: pd.DataFrame, narrow: bool = False) -> go.Figure:
    """A dot for each table of noise, with each way's mean, against the truth."""
    # Steps of the golden ratio spread the dots evenly.
    spread = 0.4 * (aucs["draw"] * 0.618 % 1 - 0.5)
    traces = [guide([0.5, 0.5], [-0.6, 1.4]) | {"line": {"color": GREY, "width": 2, "dash": "dash"}}]
    notes = [{"text": "The truth: 0.50", "x": 0.5, "y": -0.6, "yanchor": "bottom", "font": LARGE, "showarrow": False}]
    for row, (way, (_, colour)) in enumerate(WAYS.items()):
        mean, marker = summary["auc"][way], {"color": colour, "size": 12, "opacity": 0.65}
        traces.append(dots(aucs[way], row + spread, marker, hoverinfo="x"))
        traces.append(guide([mean, mean], [row - 0.27, row + 0.27]) | {"line": {"color": colour, "width": 4}})
        look = {"xanchor": "right", "font": {"size": 16 if narrow else 22}, "showarrow": False}
        # The label keeps clear of the line at 0.5.
        edge = min(mean, 0.49) if way == "right" else max(mean + 0.03, 0.7)
        notes.append({"text": f"<b>mean {mean:.2f}</b>", "x": edge, "y": row - 0.4, **look})
    title = "Cross-validated AUC" if narrow else "Cross-validated AUC (0.5 is a coin toss, 1 is perfect)"
    x = axis(title, range=[0, 1.03], dtick=0.25 if narrow else 0.1, hoverformat=".2f")
    names = ["<b>Wrong</b><br>way", "<b>Right</b><br>way"] if narrow else [label for label, _ in WAYS.values()]
    y = label_axis(WAYS) | {"ticktext": names, "range": [1.4, -0.75]}
    return figure(traces, _large(x), _large(y), 315, showlegend=False, annotations=notes)


def approaches_figure(approaches: pd.DataFrame, labels: Mapping[str, str], narrow: bool = False) -> go.Figure:
    colours = [APPROACH_COLOURS[key] for key in approaches.index]
    traces = [_bars(at, approaches[name], form, colours) for at, (name, (_, form)) in enumerate(MEASURES.items(), 1)]
    y = label_axis(labels[key] for key in approaches.index)
    titles = [title for title, _ in MEASURES.values()]
    if narrow:
        y["ticktext"] = ["<br>".join(textwrap.wrap(label, 16)) for label in y["ticktext"]]
        titles = [title.partition("<br>")[0].replace(" ", "<br>") for title in titles]
    return _panels(traces, titles, [3.2 if narrow else 1.5] * len(MEASURES), y, 285, narrow)


def risk_figure(calibration: pd.DataFrame, labels: Mapping[str, str]) -> go.Figure:
    """Calibration of the plain model, then of the treated one."""
    curves = [curve for _, curve in calibration.groupby("treatment", sort=False)]
    lines = [
        risk_line(curve, labels[key], APPROACH_COLOURS[key])
        for key, curve in zip(("plain", "treated"), curves, strict=True)
    ]
    return against_ideal(lines, calibration, 265).update_layout(legend_font=LARGE, yaxis_title_text="Really ill")


def _bars(panel: int, values: pd.Series, form: str, colour: str | list[str]) -> Trace:
    look = {"textposition": "outside", "textfont": LARGE, "constraintext": "none", "cliponaxis": False, "width": 0.7}
    more = {"text": values.map(form.format), "xaxis": f"x{panel}", "hoverinfo": "skip"}
    return bars_across(values, np.arange(len(values)), colour, **look, **more)


def _panels(
    traces: Iterable[Trace], titles: list[str], reaches: list[float], y: dict[str, Any], height: int, narrow: bool
) -> go.Figure:
    """Bar charts side by side that share their rows. One that reaches further is wider."""
    widths = np.sqrt(reaches)
    edges = np.append(0, widths.cumsum()) / widths.cumsum()[-1]
    bare = {"side": "top", "showticklabels": False, "showgrid": False, "fixedrange": True, "anchor": "y"}
    first, *others = (
        _large(axis(title, range=[0, reach], domain=[edges[at], edges[at + 1] - PANEL_GAP], **bare))
        for at, (title, reach) in enumerate(zip(titles, reaches, strict=True))
    )
    more: dict[str, Any] = {f"xaxis{number}": spec for number, spec in enumerate(others, 2)}
    drawn = figure(traces, first, _large(y), height, showlegend=False, **more)
    if narrow:
        drawn.update_traces(textfont=SMALL).update_xaxes(title_font=SMALL).update_yaxes(tickfont=SMALL)
    return drawn


def _note(text: str, x: float, row: int) -> dict[str, Any]:
    return {"text": text, "xref": "paper", "x": x, "y": row, "showarrow": False, "font": LARGE}


def _large(spec: dict[str, Any]) -> dict[str, Any]:
    return spec | {"tickfont": LARGE, "title": spec["title"] | {"font": LARGE, "standoff": 6}}
