"""Phrases and cells that the studies' views share."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from mcf.formatting import estimate_text
from mcf.stats.intervals import Estimate
from mcf.studies.comparison import MEASURE_LABELS

DESIGN_EFFECT_NOTE = (
    "Some rows belong together, as one patient's do, so each test is corrected by its design effect (Rao and Scott)."
)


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
    """A measure's three columns as one."""
    rows = zip(table[name], table[f"{name}_low"], table[f"{name}_high"], strict=True)
    return [estimate_text(value, low, high, digits) for value, low, high in rows]


def estimate_texts(found: Estimate) -> list[str]:
    """Each of its values, with its interval if it has one."""
    values = np.ravel(found.value)
    ends = (found.low, found.high) if found.has_interval else np.full((2, len(values)), np.nan)
    return list(map(estimate_text, values, *map(np.ravel, ends)))


def at_horizon(horizon: str) -> str:
    """Such as " at 5 years", and empty for two classes."""
    return f" at {horizon}" if horizon else ""


def after(done: int, total: int, steps: str) -> str:
    """Opens the verdict on a partial result."""
    return f"After {done:,} of {total:,} {steps}: " if done < total else ""


def sentences(*parts: str) -> str:
    """Those that are not empty, as one paragraph."""
    return " ".join(filter(None, parts))
