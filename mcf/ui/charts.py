"""Charts on a page. `st.plotly_chart` blanks a chart whenever its figure changes, so chart.js draws them instead."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.resources import files
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mcf.report.html import CHART_CONFIG
from mcf.report.printing import FORMATS, printed
from mcf.ui.middleware import plotly_address
from mcf.ui.print_size import ask_print_size
from mcf.ui.tables import made, show_grid
from mcf.ui.text import say
from mcf.ui.widgets import download, fold_out
from mcf.views.sections import Chart, Frame

OnClick = Callable[[object], None]
# No camera: the files for print take its place.
CONFIG = CHART_CONFIG | {"modeBarButtons": [["zoom2d", "resetScale2d"]]}

_plot = st.components.v2.component(
    "chart", js=files("mcf.ui").joinpath("chart.js").read_text("utf-8"), isolate_styles=False
)


def preload_charts() -> None:
    """Have the browser load Plotly now, before the first chart needs it."""
    _plot(key="preload", data={"library": plotly_address()})


def chart(
    figure: go.Figure,
    table: Frame,
    name: str,
    note: str = "",
    on_click: OnClick | None = None,
    narrow: go.Figure | None = None,
) -> None:
    """A figure, with its numbers one click away. `name` is unique on the page, and names the downloads.

    `on_click` is given the `customdata` of a point that is clicked. A phone draws `narrow`, of the same height.
    """
    data = {"library": plotly_address(), "figure": figure.to_json(validate=False), "config": CONFIG}
    data["narrow"] = narrow and narrow.to_json(validate=False)
    key = f"chart {name}"
    events: dict[str, Any] = {"on_point_change": lambda: on_click(st.session_state[key].point)} if on_click else {}
    with st.container(gap=None):
        _plot(key=key, data=data | {"clickable": bool(on_click)}, height=figure.layout.height, **events)
        if note:
            say(note, "quiet")
        with fold_out("Table and downloads", f"table {name}", type="compact") as box:
            if box.open:
                show_grid(made(table), name, height=250)
                _offer_for_print(figure, name)


def _offer_for_print(figure: go.Figure, name: str) -> None:
    size = ask_print_size(name)

    def file(kind: str) -> bytes:
        return printed(figure, [kind], size.figure_width, size.dpi)[kind]

    with st.container(horizontal=True):
        for kind in FORMATS:
            download(kind.upper(), f"{name}.{kind}", partial(file, kind), type="tertiary")


def chart_row(name: str, widths: int | Sequence[float]) -> Sequence[DeltaGenerator]:
    """Columns that go below each other on a narrow screen."""
    return st.container(key=f"row {name}").columns(widths)


def show_chart(block: Chart, on_click: OnClick | None = None) -> None:
    with st.container(gap=None):
        say(block.caption, "caption")
        chart(block.figure, block.table, block.name, block.note, on_click)


def show_charts(charts: Sequence[Chart], across: int = 2) -> None:
    for row in (charts[at : at + across] for at in range(0, len(charts), across)):
        for place, block in zip(chart_row(row[0].name, len(row)), row, strict=True):
            with place:
                show_chart(block)
