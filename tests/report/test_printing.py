import copy
import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from matplotlib.text import Text
from PIL import Image

import mcf
from mcf.figures.features import own_roc
from mcf.figures.forest import forest
from mcf.figures.panel import signed_bars
from mcf.figures.style import LOOKS
from mcf.report.printing import FORMATS, printed
from mcf.report.printing_page import drawn
from mcf.report.studies import LAYOUTS
from mcf.settings.imbalance import METHOD_LABELS
from mcf.stats.intervals import Estimate
from mcf.studies.selectors import SELECTOR_LABELS
from mcf.views.sections import Chart
from tests.project.fixture import STUDY_OPTIONS, make_project

# Matplotlib only warns of a missing letter, or of a plot squeezed to nothing.
pytestmark = pytest.mark.filterwarnings("error::UserWarning")
CURVE = pd.DataFrame({"false_positive_rate": [0.2, 1], "sensitivity": [0.7, 1]})
AUC = Estimate(*np.array([0.75, 0.6, 0.9]))


def words(figure):
    with drawn(figure, 85) as page:
        return {text.get_text() for text in page.findobj(Text)}


def plot(figure):
    with drawn(figure, 85) as page:
        return page.axes[0]


def bars(*names):
    return signed_bars(pd.Series(names), pd.Series(np.linspace(1, -0.5, len(names))), "Weight")


@pytest.mark.parametrize(("width", "dpi", "pixels"), [(85, 300, 1004), (180, 600, 4252)])
def test_files_have_the_size_that_was_asked_for(width, dpi, pixels):
    files = printed(bars("a", "b"), FORMATS, width, dpi)
    for name in ("png", "tiff"):
        image = Image.open(io.BytesIO(files[name]))
        assert image.width == pixels and image.info["dpi"] == pytest.approx((dpi, dpi), abs=0.01)
    points = f"{width / 25.4 * 72:.4f}"[:6].encode()
    assert b"/MediaBox [ 0 0 " + points in files["pdf"] and b'width="' + points in files["svg"]
    assert b"/FontFile2" in files["pdf"]


def test_a_roc_curve_has_its_points_its_titles_and_its_auc():
    figure = own_roc(CURVE, "Panel", AUC)
    assert plot(copy.deepcopy(figure)).lines[-1].get_xydata().tolist() == [[0, 0], [0.2, 0.7], [1, 1]]
    assert {"1 − specificity", "Sensitivity", "AUC (95% CI)", "Panel  0.750 (0.600 to 0.900)"} <= words(figure)
    assert {"AUC", "Panel  0.750 (optimistic)"} <= words(own_roc(CURVE, "Panel", AUC.optimistic()))


def test_an_interval_reaches_from_its_low_end_to_its_high_end():
    table = pd.DataFrame({"ratio": [2.0], "ratio_low": [0.5], "ratio_high": [9.0]})
    axes = plot(forest(pd.Series(["age"]), {"Adjusted": table, "Alone": table}, "odds ratio"))
    assert axes.get_xscale() == "log" and axes.collections[0].get_segments()[0][:, 0].tolist() == [0.5, 9]


def test_names_stay_text():
    names = [r"$\frac{a$", "<b>x</b> &amp; y", "%{x}<br>", "乳酸脱氢酶"]
    assert set(names) <= words(bars(*names))
    assert b"/Type3" in printed(bars(*names, "酶" * 60), ["pdf"], 85, 300)["pdf"]


def test_chinese_needs_no_system_font_and_no_home(tmp_path):
    (tmp_path / "home").write_text("A file, in which no folder can be made.")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "MPL"))}
    script = (
        "from matplotlib.font_manager import fontManager as fonts;"
        "fonts.ttflist = [font for font in fonts.ttflist if 'mpl-data' in font.fname];"
        "import plotly.graph_objects as go; from mcf.report.printing import printed;"
        "print(printed(go.Figure(layout={'xaxis_title_text': chr(0x9176)}), ['svg'], 85, 300))"
    )
    bare = kept | {"HOME": str(tmp_path / "home")}
    assert b"NotoSansCJKsc" in subprocess.check_output([sys.executable, "-c", script], env=bare)


def test_threads_print_the_same_bytes():
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(lambda _: printed(bars("a", "b"), ["pdf", "svg", "png"], 85, 300), range(3))
    assert others == [first, first]


@pytest.mark.parametrize(
    ("figure", "named"),
    [
        (go.Figure(go.Pie(values=[1])), "pie"),
        (go.Figure(go.Scatter(x=[1], y=[1], stackgroup="a")), "stackgroup"),
        (go.Figure(layout={"yaxis": {"ticksuffix": "%"}}), "ticksuffix"),
    ],
)
def test_what_would_not_be_drawn_is_refused(figure, named):
    with pytest.raises(NotImplementedError, match=named):
        printed(figure, ["svg"], 85, 300)


@pytest.mark.parametrize("methods", [SELECTOR_LABELS, METHOD_LABELS])
def test_methods_differ_without_colour(methods):
    _, dashes, symbols = zip(*(LOOKS[method] for method in methods), strict=True)
    assert len(set(dashes)) == len(set(symbols)) == len(methods)


def test_every_figure_of_every_study_fits_one_column():
    project = make_project()
    results = {study: project.latest(study).result for study in STUDY_OPTIONS}
    results["simulate"] = mcf.simulate(repeats=2, methods=["logistic"], jobs=1)
    for study, result in results.items():
        blocks = [block for section in LAYOUTS[study].report(result).results for block in section.blocks]
        charts = [block for block in blocks if isinstance(block, Chart)]
        assert charts
        for chart in charts:
            with drawn(chart.figure, 85) as page:
                inked, (width, height) = page.get_tightbbox(), page.get_size_inches()
            assert min(inked.x0, inked.y0, width - inked.x1, height - inked.y1) > -0.02, chart.name
