"""How the top features were chosen. Each line is named where it ends, so none depends on its colour."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mcf.arrays import Floats
from mcf.figures import style
from mcf.figures.style import COLOURS, Trace, axis, dots, figure, guide, label_axis, line, literal
from mcf.selectors.path import FOLLOWED, VOTE, WEIGHT, SelectionPath

PALETTE = (
    *(style.VERMILION, style.BLUE, style.GREEN, style.ORANGE, style.PURPLE),
    *(style.SKY, style.INDIGO, style.OLIVE, style.BROWN, style.GREY),
)
DASHES = ("solid", "dash", "dot")
SYMBOLS = ("circle", "square", "diamond")
TICKS = (1, 3, 5, 10, 30, 100, 300, 1000, 3000, 10_000)
LONGEST_NAME = 26
# The share of the plot's width that is left free for names.
NAMES_ROOM = 0.36


def elimination_figure(path: SelectionPath, names: Sequence[str]) -> go.Figure:
    """Each feature's place in the vote until it is dropped. The winner's line runs on to stand alone."""
    left = np.append(path.steps, 1)
    places = np.vstack([path.values[VOTE], np.where(np.arange(len(names)) == 0, 1, np.nan)])
    lines, notes = [], []
    for at, (name, its_places) in enumerate(zip(names, places.T, strict=True)):
        alive = ~np.isnan(its_places)
        x, y = np.flatnonzero(alive).astype(float), _spaced(its_places[alive])
        told = [
            f"place {place:,.0f} of {count:,.0f}" for place, count in zip(its_places[alive], left[alive], strict=True)
        ]
        lines += [_line(at, name, x, y) | {"hovertext": told, "hoverinfo": "name+text"}, _end(at, x[-1], y[-1])]
        notes.append(_name(name, x[-1], y[-1]))
    lowest, ticks = np.nanmax(places), np.unique(np.linspace(0, len(left) - 1, 5).round().astype(int))
    labels = {"tickvals": ticks, "ticktext": [f"{count:,.0f}" for count in left[ticks]]}
    across = axis("Features still in the running", range=_with_room(-0.3, len(left) - 1), showgrid=False, **labels)
    down = _rank_axis("Place in the ranking", lowest) | {"range": [float(_spaced(lowest)) + 0.6, 0.4]}
    return figure(lines, across, down, showlegend=False, annotations=notes)


def voters_figure(path: SelectionPath, names: Sequence[str], voters: Mapping[str, str]) -> go.Figure:
    """Each voter's rank of the top features in the first round."""
    rows, first = np.arange(len(names)), {key: path.values[key][0] for key in voters}
    marks = []
    for at, (key, label) in enumerate(voters.items()):
        marker = {"color": COLOURS[key], "symbol": SYMBOLS[at], "size": 9}
        hover = {"hovertext": [f"rank {rank:g}" for rank in first[key]], "hoverinfo": "name+text"}
        # Voters who agree would hide each other.
        marks.append(dots(_spaced(first[key]), rows + 0.2 * (at - 1), marker, name=label, **hover))
    lowest = max(ranks.max() for ranks in first.values())
    reach = [0.4, float(_spaced(lowest)) + 0.6]
    rules = [guide(reach, [row + 0.5] * 2) for row in rows[:-1]]
    across = _rank_axis(f"Rank among all {path.steps[0]:,.0f} (1 is best)", lowest) | {"range": reach}
    return figure([*rules, *marks], across, label_axis(names, LONGEST_NAME))


def lasso_figure(path: SelectionPath, names: Sequence[str]) -> go.Figure:
    weights, x = path.values[WEIGHT], 1 - path.steps
    heights = _apart(weights[-1], np.ptp(weights) / 16)
    lines, notes, edge = [guide([0, x[-1]], [0, 0])], [], 1.05 * x[-1]
    for at, (name, its_weights) in enumerate(zip(names, weights.T, strict=True)):
        entry = max(int(np.argmax(its_weights != 0)) - 1, 0)
        lines += [_line(at, name, x[entry:], its_weights[entry:]), guide([x[-1], edge], [its_weights[-1], heights[at]])]
        notes.append(_name(name, edge, heights[at]))
    ticks = np.linspace(0, x[-1], 4)
    labels = {"tickvals": ticks, "ticktext": [f"{1 - tick:.0%}" for tick in ticks], "range": _with_room(0, edge)}
    across = axis("Penalty, as a share of the largest", showgrid=False, **labels)
    return figure(lines, across, axis("Weight", showgrid=False), showlegend=False, annotations=notes)


def _spaced(ranks: Any) -> Floats:
    """Even among the features that are followed, and logarithmic beyond them."""
    return np.minimum(ranks, FOLLOWED) + 2.5 * np.log(np.maximum(ranks, FOLLOWED) / FOLLOWED)


def _rank_axis(title: str, most: float) -> dict[str, Any]:
    ticks = [tick for tick in TICKS if tick <= most]
    ticks += [int(most)] if most >= 2 * ticks[-1] else []
    return axis(title, tickvals=_spaced(ticks), ticktext=[f"{tick:,}" for tick in ticks], showgrid=False)


def _with_room(start: float, end: float) -> list[float]:
    return [start, start + (end - start) / (1 - NAMES_ROOM)]


def _apart(heights: Floats, gap: float) -> Floats:
    """In the same order, and at least `gap` from each other."""
    order, stairs = heights.argsort(), gap * np.arange(len(heights))
    levelled = heights[order] - stairs
    raised, lowered = np.maximum.accumulate(levelled), np.minimum.accumulate(levelled[::-1])[::-1]
    return ((raised + lowered) / 2 + stairs)[order.argsort()]


def _line(at: int, name: str, x: Floats, y: Floats) -> Trace:
    look = {"color": PALETTE[at], "width": 2, "dash": DASHES[at % len(DASHES)]}
    return line(x, y, look, name=literal(name), hoverinfo="name+y")


def _end(at: int, x: float, y: float) -> Trace:
    return dots([x], [y], {"color": PALETTE[at], "size": 8}, hoverinfo="skip")


def _name(name: str, x: float, y: float) -> dict[str, Any]:
    look = {"xanchor": "left", "xshift": 5, "showarrow": False, "font": {"size": 12}}
    return {"text": literal(name, LONGEST_NAME), "x": x, "y": y, **look}
