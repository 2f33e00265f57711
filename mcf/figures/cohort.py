"""Figures that describe a cohort."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcf.cohort.cohort import Cohort
from mcf.figures.style import NEGATIVE, POSITIVE, axis, bars_across, class_fill, figure, label_axis, literal


def class_balance(cohort: Cohort) -> go.Figure:
    counts = [cohort.positives, cohort.negatives]
    labels = [f"{count:,} ({count / sum(counts):.0%})" for count in counts]
    unit = "Patients" if cohort.n_patients == len(cohort.y) else "Rows"
    bars = bars_across(counts, [0, 1], [POSITIVE, NEGATIVE], text=labels, hoverinfo="skip")
    return figure([bars], axis(unit), label_axis([cohort.positive, cohort.negative]), 200)


def gaps_by_class(shares: pd.DataFrame, cohort: Cohort) -> go.Figure:
    names = (cohort.positive, cohort.negative) if cohort.time is None else ("Event", "Censored")
    bars = [
        bars_across(shares[role], np.arange(len(shares)), colour, name=literal(name, 24), marker=class_fill(colour))
        for role, name, colour in (("positive", names[0], POSITIVE), ("negative", names[1], NEGATIVE))
    ]
    x = axis("Share with no value", tickformat=".0%", rangemode="tozero")
    return figure(bars, x, label_axis(shares["column"], 27), 130 + 26 * len(shares))
