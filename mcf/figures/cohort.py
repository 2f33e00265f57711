"""Figures that describe a cohort."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcf.cohort.cohort import Cohort
from mcf.figures.style import NEGATIVE, POSITIVE, axis, figure, label_axis, literal


def class_balance(cohort: Cohort) -> go.Figure:
    counts = [cohort.positives, cohort.negatives]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": counts,
        "y": [0, 1],
        "text": [f"{count:,} ({count / sum(counts):.0%})" for count in counts],
        "hoverinfo": "skip",
        "marker": {"color": [POSITIVE, NEGATIVE]},
    }
    return figure([bars], axis("Rows"), label_axis([cohort.positive, cohort.negative]), 200)


def gaps_by_class(shares: pd.DataFrame, cohort: Cohort) -> go.Figure:
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": literal(name, 24),
            "x": shares[role],
            "y": np.arange(len(shares)),
            "marker": {"color": colour},
        }
        for role, name, colour in (("positive", cohort.positive, POSITIVE), ("negative", cohort.negative, NEGATIVE))
    ]
    x = axis("Share with no value", tickformat=".0%", rangemode="tozero")
    return figure(bars, x, label_axis(shares["column"], 27), 130 + 26 * len(shares))
