"""A report as one HTML file that needs no network."""

from collections.abc import Sequence

import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from mcf.views.sections import Chart, Report, Section, Text, Verbatim, cell_text

# Neither a logo nor a sharing button: both lead to another host.
CHART_CONFIG = {
    "displaylogo": False,
    "modeBarButtons": [["toImage", "zoom2d", "resetScale2d"]],
    "toImageButtonOptions": {"format": "svg"},
}
PRINT_WIDTH = 680
_GRID = {"gridcolor": "#E6E8EB", "linecolor": "#B8BCC2"}
_PAPER = {"layout": {"xaxis": _GRID, "yaxis": _GRID, "font": {"family": "system-ui, sans-serif"}}}


def templates() -> Environment:
    return Environment(loader=PackageLoader("mcf.report", "."), autoescape=True, trim_blocks=True)


def render(report: Report, sections: Sequence[Section]) -> bytes:
    environment = templates()
    environment.filters |= {"chart": _chart, "cell": cell_text}
    environment.tests["instance"] = isinstance
    environment.globals |= {"Text": Text, "Verbatim": Verbatim, "Chart": Chart}
    template = environment.get_template("report.html.jinja")
    plotly = Markup(get_plotlyjs())
    return template.render(report=report, sections=sections, plotly=plotly).encode()


def _chart(figure: go.Figure) -> Markup:
    # A copy, because the page may be showing the same figure.
    figure = go.Figure(figure).update_layout(template=_PAPER, width=PRINT_WIDTH)
    return Markup(figure.to_html(full_html=False, include_plotlyjs=False, config=CHART_CONFIG))
