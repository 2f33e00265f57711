"""A forest plot of odds ratios or hazard ratios."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcf.figures.style import BLUE, GREY, Trace, axis, dots, figure, guide, label_axis

MOST_DECADES = 5


def forest(labels: pd.Series, tables: Mapping[str, pd.DataFrame], ratio: str) -> go.Figure:
    """The first table leads, and the second stands below it in grey. Each has `ratio`, `ratio_low` and `ratio_high`."""
    looks = [(-0.13, {"color": BLUE, "size": 10, "symbol": "square"}), (0.2, {"color": GREY, "size": 7})]
    marks = [_ratios(name, table, *look) for (name, table), look in zip(tables.items(), looks, strict=True)]
    ticks = _ticks(tables)
    x = axis(ratio.capitalize(), type="log", tickvals=ticks, ticktext=[f"{tick:g}" for tick in ticks])
    no_effect = guide([1, 1], [-0.5, len(labels)])
    return figure([no_effect, *marks], x, label_axis(labels), 130 + 36 * len(labels), showlegend=True)


def _ticks(tables: Mapping[str, pd.DataFrame]) -> list[float]:
    """Plotly's own write 0.5 as a small 5."""
    ends = pd.concat(tables).filter(like="ratio").clip(1e-30, 1e30)
    low, high = np.log10(min(ends.min().min(), 1)), np.log10(max(ends.max().max(), 1))
    steps = (1, 1.2, 1.5, 2, 3, 5, 7, 8.5) if high - low < 0.7 else (1, 2, 5) if high - low < 3 else (1,)
    powers = range(int(low) - 1, int(high) + 1)
    every = 1 + int(high - low) // MOST_DECADES
    return [step * 10.0**power for power in powers if power % every == 0 for step in steps]


def _ratios(name: str, table: pd.DataFrame, shift: float, marker: Trace) -> Trace:
    ratio = table["ratio"]
    marks = dots(ratio, np.arange(len(table)) + shift, marker, name=name, hovertemplate="%{x:.2f}<extra></extra>")
    if table["ratio_low"].notna().any():
        ends = {"array": table["ratio_high"] - ratio, "arrayminus": ratio - table["ratio_low"]}
        marks["error_x"] = ends | {"color": marker["color"], "width": 0}
    return marks
