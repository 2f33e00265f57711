"""The parts that every study of a table shares."""

from collections.abc import Mapping

import pandas as pd

from mcf.studies.comparison import MEASURE_LABELS


def ahead_so_far(rows: pd.DataFrame, labels: Mapping[str, str], measure: str = "auc") -> str:
    """In place of a verdict during a run. That would change its mind and its length, and so move the charts."""
    best = rows.sort_values(measure, ascending=False).iloc[0]
    return f"{labels[best['method']]} is ahead, with {MEASURE_LABELS[measure]} {best[measure]:.3f}."


def file_name(name: str, partial: bool) -> str:
    return f"partial-{name}" if partial else name


def first_of(shown: int, total: int) -> str:
    """Ends the caption of a list that may stop short."""
    return f" (the first {shown:,} of {total:,})" if shown < total else ""


def with_interval(table: pd.DataFrame, name: str, digits: int = 3) -> list[str]:
    """A measure's three columns as one: 0.812 (0.750 to 0.874)."""
    return [
        "undefined"
        if pd.isna(value)
        else f"{value:.{digits}f}" + ("" if pd.isna(low) else f" ({low:.{digits}f} to {high:.{digits}f})")
        for value, low, high in zip(table[name], table[f"{name}_low"], table[f"{name}_high"], strict=True)
    ]
