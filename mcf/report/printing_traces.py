"""Each kind of Plotly trace, drawn on Matplotlib's axes. Each returns what stands for it in the legend."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap
from matplotlib.patches import Patch

from mcf.arrays import Floats
from mcf.report.printing_words import INK, PT, Spec, colour, lettering, only, plain, stroke

COMMON = "type x y xaxis yaxis showlegend legendgroup opacity cliponaxis "
TEXTS = "text texttemplate textposition textfont "
SYMBOLS = {"circle": "o", "square": "s", "diamond": "D", "cross": "P", "x": "X", "star": "*", "pentagon": "p"}
SYMBOLS |= {"triangle-up": "^", "triangle-down": "v", "triangle-left": "<", "triangle-right": ">"}
SYMBOLS |= {"line-ns": "|", "line-ew": "_"}
STEPS = {"linear": "default", "hv": "steps-post", "vh": "steps-pre", "hvh": "steps-mid"}


def numbers(values: Any) -> Floats:
    return np.asarray(values, dtype=float)


def scatter(axes: Axes, trace: Spec, peers: list[Spec], _: Spec) -> Any:
    only(trace, COMMON + TEXTS + "mode line marker fill fillcolor error_x error_y", "a scatter trace")
    x, y, mode, line = numbers(trace["x"]), numbers(trace["y"]), trace.get("mode", "lines"), trace.get("line", {})
    ink = line.get("color", trace.get("marker", {}).get("color", INK))
    ink = ink if isinstance(ink, str) else INK
    drawn = []
    if "fill" in trace:
        drawn.append(_fill(axes, trace, peers, ink))
    if "lines" in mode and line.get("width") != 0:
        look: Spec = stroke(line, ink) | {"drawstyle": STEPS[line.get("shape", "linear")]}
        drawn += axes.plot(x, y, **look, alpha=trace.get("opacity"))
    for way in ("x", "y"):
        if bars := trace.get(f"error_{way}"):
            only(bars, "type array arrayminus color width thickness symmetric", "error bars")
            reach: Spec = {f"{way}err": np.abs(numbers([bars.get("arrayminus", bars["array"]), bars["array"]]))}
            look = {"ecolor": colour(bars.get("color", ink)), "elinewidth": PT * bars.get("thickness", 2)}
            axes.errorbar(x, y, fmt="none", capsize=PT * bars.get("width", 4), **look, **reach)
    if "markers" in mode:
        drawn.append(_markers(axes, x, y, {"color": ink, "opacity": trace.get("opacity")} | trace.get("marker", {})))
    if "text" in mode:
        places = np.broadcast_to(trace.get("textposition", "middle center"), len(x))
        for text, place, *at in zip(_texts(trace, len(x)), places, x, y, strict=True):
            _label(axes, text, at, place, trace.get("textfont", {}))
    return tuple(drawn)


def _fill(axes: Axes, trace: Spec, peers: list[Spec], ink: str) -> Any:
    x, y = numbers(trace["x"]), numbers(trace["y"])
    look: Spec = {"color": colour(trace["fillcolor"]) if "fillcolor" in trace else (ink, 0.5), "linewidth": 0}
    if trace["fill"] == "toself":
        return axes.fill(x, y, **look)[0]
    only([trace["fill"]], "tozeroy tonexty", "a fill")
    floor = numbers(peers[_place(trace, peers) - 1]["y"]) if trace["fill"] == "tonexty" else 0
    return axes.fill_between(x, floor, y, **look)


def _markers(axes: Axes, x: Floats, y: Floats, marker: Spec) -> Any:
    only(marker, "color size symbol opacity line colorscale cmin cmax colorbar showscale", "markers")
    symbol, edge = marker.get("symbol", "circle"), marker.get("line", {})
    look: Spec = {"marker": SYMBOLS[symbol.removesuffix("-open")], "linewidths": PT * edge.get("width", 0)}
    if "colorscale" in marker:
        look |= {"c": marker["color"], "cmap": _scale(marker), "vmin": marker.get("cmin"), "vmax": marker.get("cmax")}
    elif symbol.startswith("line"):
        look |= {"color": _colours(edge.get("color", marker["color"])), "linewidths": PT * edge.get("width", 1)}
    elif symbol.endswith("-open"):
        look |= {"facecolors": "none", "edgecolors": _colours(marker["color"]), "linewidths": PT * edge.get("width", 1)}
    else:
        look |= {"facecolors": _colours(marker["color"]), "edgecolors": _colours(edge.get("color", INK))}
    dots = axes.scatter(x, y, (PT * numbers(marker.get("size", 6))) ** 2, alpha=marker["opacity"], zorder=2, **look)
    if "colorbar" in marker:
        _colour_bar(axes, dots, marker["colorbar"])
    return dots


def bar(axes: Axes, trace: Spec, peers: list[Spec], layout: Spec) -> Any:
    only(trace, COMMON + TEXTS + "orientation marker width base insidetextfont constraintext", "a bar trace")
    only([mode := layout.get("barmode", "group")], "group overlay", "bars")
    only(marker := trace["marker"], "color pattern opacity line", "bars")
    across = trace.get("orientation") == "h"
    along, lengths = ("y", numbers(trace["x"])) if across else ("x", numbers(trace["y"]))
    places, room = _slots(trace, peers, along, layout.get("bargap", 0.2), mode == "group")
    look: Spec = {"color": _colours(marker["color"]), "alpha": marker.get("opacity", trace.get("opacity"))}
    look |= {"hatch": 4 * marker.get("pattern", {}).get("shape", ""), "edgecolor": "white", "linewidth": 0}
    bars = (axes.barh if across else axes.bar)(places, lengths, trace.get("width", room), trace.get("base"), **look)
    if trace.get("textposition") != "none" and (texts := _texts(trace, len(places))):
        axes.bar_label(bars, [plain(text) for text in texts], padding=2, **lettering(trace.get("textfont", {})))
        (axes.set_xmargin if across else axes.set_ymargin)(0.25)
    return Patch(facecolor=bars[0].get_facecolor(), hatch=look["hatch"], edgecolor="white") if bars else ()


def box(axes: Axes, trace: Spec, peers: list[Spec], layout: Spec) -> Any:
    only(trace, COMMON + "orientation y0 width marker line boxmean boxpoints", "a box trace")
    across, ink = trace.get("orientation") == "h", trace["marker"]["color"]
    along, values = ("y", numbers(trace["x"])) if across else ("x", numbers(trace["y"]))
    places, room = _slots(trace, peers, along, layout.get("boxgap", 0.3), layout.get("boxmode") == "group")
    places, line = np.broadcast_to(places, len(values)), stroke(trace.get("line", {}), ink)
    groups = [values[(places == place) & ~np.isnan(values)] for place in np.unique(places)]
    # Plotly's whiskers reach the extremes when it draws no points.
    whiskers: Any = (0, 100) if trace.get("boxpoints") is False else 1.5
    parts = axes.boxplot(
        groups,
        positions=np.unique(places),
        widths=trace.get("width", 0.7 * room),
        orientation="horizontal" if across else "vertical",
        whis=whiskers,
        manage_ticks=False,
        patch_artist=True,
        showmeans=trace.get("boxmean", False),
        meanline=True,
        boxprops={"facecolor": (ink, 0.5), "edgecolor": ink, "linewidth": line["linewidth"]},
        whiskerprops=line,
        capprops=line,
        medianprops=line,
        meanprops=line | {"linestyle": ":"},
        flierprops={"markersize": PT * trace["marker"].get("size", 6), "markerfacecolor": ink, "markeredgewidth": 0},
    )
    return parts["boxes"][0]


def heatmap(axes: Axes, trace: Spec, _: list[Spec], __: Spec) -> Any:
    known = "z zmin zmax colorscale showscale colorbar xgap ygap"
    only(trace, COMMON + TEXTS + known, "a heatmap")
    z = numbers(trace["z"])
    x, y = numbers(trace.get("x", range(z.shape[1]))), numbers(trace.get("y", range(z.shape[0])))
    look: Spec = {"cmap": _scale(trace), "vmin": trace.get("zmin"), "vmax": trace.get("zmax")}
    cells = axes.pcolormesh(_edges(x), _edges(y), z, edgecolors="white", linewidth=PT * trace.get("xgap", 0), **look)
    for (row, column), text in zip(np.ndindex(z.shape), _texts(trace, z.size), strict=False):
        if not np.isnan(z[row, column]):
            dark = np.dot(cells.to_rgba(z[row, column])[:3], (0.3, 0.59, 0.11)) < 0.5
            font = {"color": "white" if dark else INK} | trace.get("textfont", {})
            _label(axes, text, (x[column], y[row]), "middle center", font)
    if trace.get("showscale", True):
        _colour_bar(axes, cells, trace.get("colorbar", {}))
    return ()


def _edges(centres: Floats) -> Floats:
    half = np.diff(centres) / 2 if len(centres) > 1 else np.array([0.5])
    return np.concatenate([centres[:1] - half[0], centres + np.append(half, half[-1])[: len(centres)]])


def _place(trace: Spec, peers: list[Spec]) -> int:
    return next(at for at, peer in enumerate(peers) if peer is trace)


def _slots(trace: Spec, peers: list[Spec], along: str, gap: float, grouped: bool) -> tuple[Floats, float]:
    """Where bars or boxes stand, and how wide. Grouped traces share each place."""
    places = [numbers(peer.get(along, [peer.get(f"{along}0")])) for peer in peers]
    steps, at = np.diff(np.unique(np.concatenate(places))), _place(trace, peers)
    room = (steps.min() if len(steps) else 1) * (1 - gap) / (len(peers) if grouped else 1)
    return places[at] + grouped * room * (at - (len(peers) - 1) / 2), room


def _texts(trace: Spec, count: int) -> list[str]:
    def filled(field: re.Match[str], at: int) -> str:
        value = np.ravel(trace[field[1]])[at]
        return value if isinstance(value, str) else format(value or 0, field[2] or "g")

    if template := trace.get("texttemplate"):
        return [re.sub(r"%\{(\w+):?(.*?)\}", lambda field, at=at: filled(field, at), template) for at in range(count)]  # type: ignore[misc]
    return list(np.broadcast_to(np.ravel(trace["text"]), count)) if "text" in trace else []


def _label(axes: Axes, text: str, at: Any, place: str, font: Spec) -> None:
    level, side = place.split()
    up, va = {"top": (3, "bottom"), "middle": (0, "center"), "bottom": (-3.5, "top")}[level]
    right, ha = {"left": (-3.5, "right"), "center": (0, "center"), "right": (3.5, "left")}[side]
    look = lettering(font, text)
    axes.annotate(plain(text), at, (right, up), textcoords="offset points", ha=ha, va=va, annotation_clip=False, **look)


def _colours(names: Any) -> Any:
    return [colour(name) for name in np.ravel(names)]


def _scale(spec: Spec) -> Colormap:
    return LinearSegmentedColormap.from_list("", [(at, colour(name)) for at, name in spec["colorscale"]])


def _colour_bar(axes: Axes, marks: Any, key: Spec) -> None:
    only(key, "title tickvals ticktext thickness len", "a colour bar")
    title = plain(key.get("title", {}).get("text", ""))
    scale = axes.figure.colorbar(marks, ax=axes, shrink=key.get("len", 1), label=title, pad=0.02)
    if "tickvals" in key:
        scale.set_ticks(key["tickvals"], labels=[plain(text) for text in key.get("ticktext") or key["tickvals"]])


PAINTERS: dict[str, Callable[[Axes, Spec, list[Spec], Spec], Any]] = {
    "scatter": scatter,
    "bar": bar,
    "box": box,
    "heatmap": heatmap,
}
