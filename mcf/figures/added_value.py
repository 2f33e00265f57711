"""A panel's curves over those of what it is compared with."""

import pandas as pd
import plotly.graph_objects as go

from mcf.figures.panel import decision_curve
from mcf.figures.style import BLUE, ORANGE, Trace, from_origin, literal, roc_figure


def paired_roc(curves: pd.DataFrame, rival: str, aucs: tuple[float, float]) -> go.Figure:
    styles = zip(("panel", "against"), ("Panel", literal(rival, 24)), aucs, (BLUE, ORANGE), strict=True)
    return roc_figure(
        _line(f"{name}  {area:.3f}", *from_origin(curves.assign(sensitivity=curves[key])), colour)
        for key, name, area, colour in styles
    )


def paired_decisions(curves: pd.DataFrame, rival: str) -> go.Figure:
    line = _line(f"Use {literal(rival, 24)}", curves["threshold"], curves["against"], ORANGE)
    return decision_curve(curves).add_trace(line).update_layout(height=380)


def _line(name: str, x: object, y: object, colour: str) -> Trace:
    return {"type": "scatter", "mode": "lines", "name": name, "x": x, "y": y, "line": {"color": colour, "width": 2.5}}
