"""Kaplan–Meier curves. They are read off a grid of round times, so that no step gives a patient's own time away."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcf.arrays import Floats, Ints
from mcf.figures.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    Trace,
    axis,
    figure,
    guide,
    line,
    literal,
)
from mcf.stats.survival import LifeTable

COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, GREY)
DASHES = ("solid", "8px,4px", "3px,3px", "9px,3px,3px,3px", "18px,4px")
MOST_TICKS, STEPS_A_TICK = 7, 10
PLOT_HEIGHT, ROW_HEIGHT = 300, 24


def survival_table(curves: Mapping[str, LifeTable]) -> pd.DataFrame:
    """What `kaplan_meier` draws: each `group`'s `event_free` share and number `at_risk`, by `time`."""
    grid = _grid(curves)
    parts = [
        pd.DataFrame(
            {"group": name, "time": times, "event_free": table.survival(times), "at_risk": _at_risk(table, times)}
        )
        for name, table in curves.items()
        if len(table.times)
        for times in [grid[grid <= table.times[-1]]]
    ]
    return pd.concat(parts, ignore_index=True)


def kaplan_meier(
    curves: Mapping[str, LifeTable],
    time_title: str,
    horizon: float | None = None,
    at_risk: bool = False,
    colours: Sequence[str] = COLOURS,
) -> go.Figure:
    """A curve for each name, a line at the `horizon`, and with `at_risk` the numbers at risk underneath."""
    looks = dict(zip(curves, zip(cycle(colours), cycle(DASHES)), strict=False))
    traces = [
        _curve(str(name), steps, *looks[str(name)]) | {"showlegend": len(curves) > 1}
        for name, steps in survival_table(curves).groupby("group", sort=False)
    ]
    traces += [] if horizon is None else [guide([horizon, horizon], [0, 1])]
    grid = _grid(curves)
    ticks, span = grid[::STEPS_A_TICK], [-0.05 * grid[-1], 1.05 * grid[-1]]
    x = axis(literal(time_title), range=span, tickvals=ticks, ticktext=[f"{tick:,.12g}" for tick in ticks])
    y = axis("Free of the event", range=[0, 1.02], tickformat=".0%", hoverformat=".1%")
    if not at_risk:
        return figure(traces, x, y, PLOT_HEIGHT + 60)
    rows, gap = ROW_HEIGHT * len(curves), 90
    height = PLOT_HEIGHT + gap + rows
    traces += [_counts(row, ticks, curves[name]) for row, name in enumerate(curves)]
    names = {"tickvals": list(range(len(curves))), "ticktext": [literal(name, 24) for name in curves]}
    bare = {"showgrid": False, "showline": False, "ticks": ""}
    below = axis("", range=[len(curves) - 0.5, -0.5], domain=[0, rows / height], anchor="x2", **names, **bare)
    heading = axis("Number at risk", range=span, anchor="y2", side="top", showticklabels=False, **bare)
    return figure(traces, x, y | {"domain": [(rows + gap) / height, 1]}, height + 40, xaxis2=heading, yaxis2=below)


def _grid(curves: Mapping[str, LifeTable]) -> Floats:
    last = max(table.times.max(initial=0) for table in curves.values()) or 1
    ticks = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(last / MOST_TICKS))
    step = ticks[ticks >= last / MOST_TICKS][0] / STEPS_A_TICK
    return np.array([float(f"{step * count:.6g}") for count in range(int(last / step + 1e-9) + 1)])


def _at_risk(table: LifeTable, times: Floats) -> Ints:
    return np.append(table.at_risk, 0)[table.times.searchsorted(times)]


def _curve(name: str, steps: pd.DataFrame, colour: str, dash: str) -> Trace:
    x, y = np.append(0, steps["time"]), np.append(1, steps["event_free"])
    return line(x, y, {"color": colour, "width": 2.5, "dash": dash, "shape": "hv"}, name=literal(name))


def _counts(row: int, ticks: Floats, table: LifeTable) -> Trace:
    text = {"text": [f"{count:,}" for count in _at_risk(table, ticks)], "textfont": {"size": 12}}
    place = {"x": ticks, "y": [row] * len(ticks), "xaxis": "x2", "yaxis": "y2", "cliponaxis": False}
    return {"type": "scatter", "mode": "text", "showlegend": False, "hoverinfo": "skip", **text, **place}
