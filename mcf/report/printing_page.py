"""A Plotly figure laid out on a page of a given width, and saved. Lengths are in the screen's pixels."""

import html
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from typing import Any, Literal

import matplotlib.style
import numpy as np
import plotly.graph_objects as go
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, fontManager, get_font
from matplotlib.text import Text
from PIL import Image

from mcf.report.printing_axes import Plots, add_annotation, add_shape, axis_of, set_axis
from mcf.report.printing_traces import PAINTERS
from mcf.report.printing_words import INK, PT, TEXT, Spec, ems, only, plain, unpacked, wrapped

fontManager.addfont(str(files("noto_cjk_sans_otc") / "NotoSansCJK-Regular.ttc"))
FONTS = ["DejaVu Sans", "Noto Sans CJK SC"]
STYLE = {
    "font.family": FONTS,
    "font.size": PT * (TEXT - 1),
    "text.parse_math": False,
    "text.hinting": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.edgecolor": INK,
    "axes.axisbelow": True,
    "axes.facecolor": "none",
    "hatch.linewidth": 0.6,
    "legend.frameon": False,
    "legend.handlelength": 3.5,
    "legend.columnspacing": 1.2,
    "legend.labelspacing": 0.3,
    "svg.hashsalt": "mcf",
}
LAYOUT = "height margin legend font template showlegend barmode bargap boxmode boxgap shapes annotations"
MM_AN_INCH, PIXELS_AN_INCH = 25.4, 72 / PT
# What the axes' ticks and titles take, the height of a line of text, and the side of the largest square plot.
EDGE, LINE, SQUARE = 60, 17, 620
# Shares of the width for the rows' labels, and the most entries of a legend that stands inside its plot.
LABELS, MOST_INSIDE = 0.45, 3
PACKING: dict[str, Any] = {"png": {"compress_level": 2}, "tiff": {"compression": "tiff_lzw"}}
UNDATED: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


def files_of(figure: go.Figure, formats: Sequence[str], width_mm: float, dpi: int) -> dict[str, bytes]:
    with drawn(figure, width_mm) as page:
        matplotlib.rcParams["pdf.fonttype"] = _font_type(page)
        made = {name: _saved(page.savefig, name, metadata=UNDATED[name]) for name in formats if name in UNDATED}
        if rasters := [name for name in formats if name not in UNDATED]:
            image = _image(page, dpi)
            made |= {name: _saved(image.save, name, dpi=(dpi, dpi), **PACKING[name]) for name in rasters}
    return {name: made[name] for name in formats}


def _font_type(page: Figure) -> Literal[3, 42]:
    """Journals prefer TrueType (42), but Matplotlib embeds the Chinese font validly only as Type 3."""
    letters = {ord(letter) for text in page.findobj(Text) for letter in text.get_text() if letter != "\n"}
    return 42 if letters <= get_font(findfont(FONTS[0])).get_charmap().keys() else 3


def _saved(save: Any, name: str, **options: Any) -> bytes:
    save(file := io.BytesIO(), format=name, **options)
    return file.getvalue()


def _image(page: Figure, dpi: int) -> Image.Image:
    page.set_dpi(dpi)
    # Matplotlib rounds down to whole pixels.
    page.set_size_inches(*((np.round(page.get_size_inches() * dpi) + 1e-6) / dpi))
    canvas = FigureCanvasAgg(page)
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


@contextmanager
def drawn(figure: go.Figure, width_mm: float) -> Iterator[Figure]:
    """Matplotlib reads its settings until the page is saved. The caller's own come back afterwards."""
    with matplotlib.style.context(["default", STYLE]):
        yield _page(figure, width_mm)


def _page(figure: go.Figure, width_mm: float) -> Figure:
    layout, *traces = (unpacked(part.to_plotly_json()) for part in (figure.layout, *figure.data))
    only((key for key in layout if not re.fullmatch(r"[xy]axis\d*", key)), LAYOUT, "a layout")
    only((trace["type"] for trace in traces), " ".join(PAINTERS), "a figure")
    width = width_mm / MM_AN_INCH * PIXELS_AN_INCH
    for way in ("x", "y"):
        _number_categories(traces, layout, way)
    page = Figure(layout="constrained")
    plots = _plots(page, traces, layout)
    entries = _paint(plots, traces, layout)
    across, up = _plot_area(plots, layout, width)
    for names, axes in plots.items():
        for name, length in zip(names, (across, up), strict=True):
            spec = axis_of(layout, name)
            if spec.get("anchor", "x" if name[0] == "y" else "y") not in names:
                spec = spec | {"showticklabels": False, "title": {}}
            set_axis(axes, name[0], spec, length * np.ptp(spec.get("domain", (0, 1))))
    for shape in layout.get("shapes", ()):
        add_shape(plots, layout, shape)
    for note in layout.get("annotations", ()):
        add_annotation(plots, layout, note)
    height = up + EDGE + _add_legend(page, entries, layout, width)
    page.set_size_inches(width / PIXELS_AN_INCH, height / PIXELS_AN_INCH)
    # Laid out once, for all formats.
    FigureCanvasAgg(page)
    page.get_layout_engine().execute(page)  # type: ignore[union-attr]
    page.set_layout_engine(None)
    if _is_square(plots, layout):
        page.axes[0].set_box_aspect(1)
    return page


def _on(trace: Spec) -> tuple[str, str]:
    return trace.get("xaxis", "x"), trace.get("yaxis", "y")


def _number_categories(traces: list[Spec], layout: Spec, way: str) -> None:
    """Text on an axis becomes places 0, 1, 2… with their labels."""
    seen: dict[str, dict[str, int]] = {}
    for trace in traces:
        if any(isinstance(value, str) for value in trace.get(way, ())[:1]):
            places = seen.setdefault(trace.get(f"{way}axis", way), {})
            trace[way] = [places.setdefault(value, len(places)) for value in trace[way]]
    for name, places in seen.items():
        axis_of(layout, name).update(tickvals=list(places.values()), ticktext=list(places))


def _plots(page: Figure, traces: list[Spec], layout: Spec) -> Plots:
    """A grid with a column or a row for each place at which an axis starts."""
    pairs = list(dict.fromkeys(map(_on, traces))) or [("x", "y")]
    cells, sizes = [], []
    for way in (0, 1):
        domains = [axis_of(layout, pair[way]).get("domain", (0, 1)) for pair in pairs]
        # Rows are counted from the top.
        spans = [(-high, -low) if way else (low, high) for low, high in domains]
        starts = np.unique([low for low, _ in spans])
        cells.append([slice(*starts.searchsorted([low, high - 1e-9])) for low, high in spans])
        sizes.append([min(high - low for low, high in spans if low == start) for start in starts])
    grid = page.add_gridspec(len(sizes[1]), len(sizes[0]), width_ratios=sizes[0], height_ratios=sizes[1])
    plots: Plots = {}
    for pair, column, row in zip(pairs, *cells, strict=True):
        x, y = ("log" if axis_of(layout, name).get("type") == "log" else "linear" for name in pair)
        plots[pair] = page.add_subplot(grid[row, column], xscale=x, yscale=y)
    return plots


def _paint(plots: Plots, traces: list[Spec], layout: Spec) -> list[tuple[Any, str]]:
    """Draw the traces, and return the legend's entries."""
    entries = []
    for trace in traces:
        peers = [peer for peer in traces if (peer["type"], _on(peer)) == (trace["type"], _on(trace))]
        mark = PAINTERS[trace["type"]](plots[_on(trace)], trace, peers, layout)
        if mark and trace.get("name") and trace.get("showlegend", True) and len(trace["x"]):
            entries.append((mark, plain(trace["name"])))
    asked = len(entries) > 1 or any(trace.get("showlegend") for trace in traces)
    return entries if layout.get("showlegend", asked) else []


def _is_square(plots: Plots, layout: Spec) -> bool:
    """One scale on both axes, as a ROC curve has."""
    x, y = axis_of(layout, "x"), axis_of(layout, "y")
    return len(plots) == 1 and "range" in x and x["range"] == y.get("range")


def _plot_area(plots: Plots, layout: Spec, width: float) -> tuple[float, float]:
    """Its width and height. Long labels of rows are broken here, and the rows grow to hold them."""
    across, up = width - EDGE, layout.get("height", 450) - EDGE
    if _is_square(plots, layout):
        return min(across, SQUARE), min(across, SQUARE)
    for spec in (axis_of(layout, name) for name in {name for _, name in plots}):
        if labels := [wrapped(plain(text), LABELS * width / (TEXT - 1)) for text in spec.get("ticktext", ())]:
            spec["ticktext"] = [html.escape(label) for label in labels]
            across = min(across, width - (TEXT - 1) * max(map(ems, labels)))
            up = max(up, LINE * len(labels) * max(label.count("\n") + 1 for label in labels))
    return across, up


def _add_legend(page: Figure, entries: list[tuple[Any, str]], layout: Spec, width: float) -> float:
    """Return the height that it adds. A long one goes under the plot, where it hides nothing."""
    if not entries:
        return 0
    room = width / (TEXT - 1)
    marks, names = [mark for mark, _ in entries], [wrapped(name, room - 6) for _, name in entries]
    legend = layout.get("legend", {})
    title = plain(legend.get("title", {}).get("text", ""))
    widest = max(map(ems, names)) + 5
    if legend.get("y", 1) < 0.5 and len(names) <= MOST_INSIDE and widest < 0.9 * room:
        page.axes[0].legend(marks, names, title=title, loc="lower right").set_in_layout(False)
        return 0
    columns = int(np.clip(room // widest, 1, len(names)))
    page.legend(marks, names, title=title, loc="outside lower center", ncols=columns)
    return LINE * (-(-len(names) // columns) + "".join(names).count("\n") + bool(title) + 0.5)
