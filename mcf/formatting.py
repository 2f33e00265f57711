"""P-values and intervals, written alike on every screen and in every report."""

from math import isnan

SMALLEST_P = 0.001


def p_text(p: float) -> str:
    """For a table: 0.042, or <0.001."""
    if isnan(p):
        return "–"
    return f"<{SMALLEST_P}" if p < SMALLEST_P else f"{p:.3f}"


def p_clause(p: float) -> str:
    """For a sentence: p = 0.042, or p < 0.001."""
    return f"p < {SMALLEST_P}" if p < SMALLEST_P else f"p = {p_text(p)}"


def estimate_text(value: float, low: float, high: float, digits: int = 3) -> str:
    """For a table: 0.812 (0.750 to 0.874), or the value alone where the interval is NaN."""
    if isnan(value):
        return "undefined"
    interval = "" if isnan(low) else f" ({low:.{digits}f} to {high:.{digits}f})"
    return f"{value:.{digits}f}{interval}"
