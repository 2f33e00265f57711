"""Any of the Plotly figures as files for a journal. Matplotlib draws them, so no browser is needed."""

import threading
from collections.abc import Sequence

import plotly.graph_objects as go

FORMATS = ("pdf", "svg", "png", "tiff")
# Matplotlib's settings and text caches belong to the whole process.
_ONE_AT_A_TIME = threading.Lock()


def least_width(figure: go.Figure) -> float:
    """In mm. A figure that spaces its own labels says how narrow it can be."""
    return (figure.layout.meta or {}).get("least_width_mm", 0)


def printed(figure: go.Figure, formats: Sequence[str], width_mm: float, dpi: int) -> dict[str, bytes]:
    """The figure in each format. Raises NotImplementedError for a part of Plotly that would not be drawn."""
    if unknown := [name for name in formats if name not in FORMATS]:
        raise ValueError(f"A figure cannot be saved as {unknown[0]!r}. Choose from {', '.join(FORMATS)}.")
    # Matplotlib is slow to load, and most runs print nothing.
    from mcf.report.printing_page import files_of

    with _ONE_AT_A_TIME:
        return files_of(figure, formats, max(width_mm, least_width(figure)), dpi)
