"""What a journal asks for: the Word document, and each figure for print."""

import csv
import io
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import plotly.graph_objects as go

from mcf.execution.aside import ASIDE_FROM_BYTES, aside
from mcf.report.printing import printed
from mcf.saving import digest, unedited
from mcf.settings.commands import Printing
from mcf.views.sections import Chart, Report, Section

WORD, CONTENTS = "report.docx", "contents.csv"
FORMATS = ("pdf", "svg", "png")


def print_files(report: Report, sections: Sequence[Section], printing: Printing | None) -> dict[str, bytes]:
    """The figures are numbered as in the Word document."""
    if not (printing and printing.wanted):
        return {}
    # Its library takes a while to import.
    from mcf.report.word import word_document

    charts = [block for section in sections for block in section.blocks if isinstance(block, Chart)]
    files: dict[str, bytes] = {}
    images = []
    for number, chart in enumerate(charts, 1):
        drawn = _drawn_aside(chart.figure, printing)
        files |= {f"figures/figure-{number:02}-{chart.name}.{kind}": drawn[kind] for kind in FORMATS}
        images.append(drawn["png"])
    files[WORD] = word_document(report, sections, images, printing.figure_width)
    listed = "".join(f"{name},{digest(content)}\n" for name, content in files.items())
    return files | {CONTENTS: f"file,sha256\n{listed}".encode()}


def _drawn_aside(figure: go.Figure, printing: Printing) -> dict[str, bytes]:
    """A figure is small, but holds the GIL as long as a large table does."""
    # In parts, because a pickled figure comes back with its arrays in base64.
    traces, layout = [trace.to_plotly_json() for trace in figure.data], figure.layout.to_plotly_json()
    return aside(partial(_drawn, traces, layout, printing), ASIDE_FROM_BYTES)


def _drawn(traces: list[dict], layout: dict, printing: Printing) -> dict[str, bytes]:
    return printed(go.Figure(traces, layout), FORMATS, printing.figure_width, printing.dpi)


def printed_earlier(folder: Path) -> list[Path]:
    """The files that the folder's list of contents vouches for, and the list. One edited since is the user's."""
    path = folder / CONTENTS
    text = path.read_text("utf-8", "replace") if path.is_file() else ""
    if not text.startswith("file,sha256\n"):
        return []
    return [path, *unedited(folder, {row["file"]: row["sha256"] for row in csv.DictReader(io.StringIO(text))})]
