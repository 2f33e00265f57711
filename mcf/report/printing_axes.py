"""Plotly's axes, shapes and annotations, on Matplotlib's axes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import Formatter, LogLocator, MaxNLocator, MultipleLocator, NullLocator
from matplotlib.transforms import Affine2D, Transform, blended_transform_factory

from mcf.report.printing_words import INK, PT, TEXT, Spec, colour, ems, lettering, only, plain, stroke, wrapped

AXIS = """title type range autorange rangemode domain anchor side visible automargin zeroline showgrid showline ticks
showticklabels tickvals ticktext tickformat tickangle tickfont tickmode dtick nticks"""
ANNOTATION = "text x y xref yref xanchor yanchor xshift yshift showarrow ax ay font bgcolor align textangle"
Plots = dict[tuple[str, str], Axes]


def axis_of(layout: Spec, name: str) -> Spec:
    """The axis that a trace calls `x2` is the layout's `xaxis2`."""
    return layout.setdefault(f"{name[0]}axis{name[1:]}", {})


def set_axis(axes: Axes, way: str, spec: Spec, length: float) -> None:
    """`length` is about how many pixels long the axis will be, for choosing ticks and breaking lines."""
    only(spec, AXIS, "an axis")
    axis, title = getattr(axes, f"{way}axis"), spec.get("title", {})
    side = spec.get("side", "bottom" if way == "x" else "left")
    axis.set_ticks_position(side)
    axis.set_label_position(side)
    text = title.get("text", "")
    axis.set_label_text(wrapped(plain(text), length / TEXT), **lettering({}, text, TEXT))
    _set_ticks(axis, spec, length)
    if "range" in spec:
        axes.set(**{f"{way}lim": 10.0 ** np.array(spec["range"]) if spec.get("type") == "log" else spec["range"]})
    elif spec.get("autorange") == "reversed":
        axis.set_inverted(True)
    elif spec.get("rangemode") == "tozero":
        axes.set(**{f"{way}lim": (0, None)})
    if not spec.get("showticklabels", True):
        axis.set_tick_params(label1On=False, label2On=False, length=0)
    if spec.get("ticks") == "":
        axis.set_tick_params(length=0)
    axis.set_visible(spec.get("visible", True))
    axes.spines[side].set_visible(axis.get_visible() and bool(spec.get("showline", spec.get("showticklabels", True))))
    if spec.get("showgrid"):
        axis.grid(color="#E6E8EB")
    if spec.get("zeroline"):
        (axes.axvline if way == "x" else axes.axhline)(0, color=INK, linewidth=PT)


def _set_ticks(axis: Any, spec: Spec, length: float) -> None:
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(_Numbers(spec))
    low, high = axis.get_view_interval()
    if "tickvals" in spec:
        labels = [plain(text) for text in spec["ticktext"]] if "ticktext" in spec else None
        ticks = np.asarray(spec["tickvals"], dtype=float)
        axis.set_ticks(ticks, labels)
        axis.set_view_interval(low, high, ignore=True)
        shown = ticks[(ticks >= low) & (ticks <= high)]
        if labels and axis.axis_name == "x" and max(map(ems, labels)) * (TEXT - 1) * len(shown) > length:
            axis.set_tick_params(labelrotation=90)
    elif spec.get("type") == "log":
        axis.set_major_locator(
            LogLocator(subs=(1,) if high > 50 * low else (1, 2, 5), numticks=max(3, int(length / 45)))
        )
    elif "dtick" in spec:
        axis.set_major_locator(MultipleLocator(spec["dtick"]))
    else:
        whole = spec.get("tickformat", "").endswith("d")
        bins = spec.get("nticks", 6)
        axis.set_major_locator(MaxNLocator(int(np.clip(length // 50, 2, bins)), steps=[1, 2, 5, 10], integer=whole))


class _Numbers(Formatter):
    """Evenly spaced ticks all get the decimals that any of them needs, so none is rounded."""

    def __init__(self, spec: Spec) -> None:
        self.scale, self.unit = (100, "%") if spec.get("tickformat", "").endswith("%") else (1, "")
        self.even = spec.get("type") != "log"

    def format_ticks(self, values: list[float]) -> list[str]:
        shown = [self.scale * value for value in values]
        exact = (np.format_float_positional(float(f"{value:.12g}"), 12, trim="-") for value in shown)
        needed = [len(text.partition(".")[2]) for text in exact]
        decimals = [max(needed) if self.even else places for places in needed]
        return [self.fix_minus(f"{value:z,.{n}f}{self.unit}") for value, n in zip(shown, decimals, strict=True)]


def _placed(plots: Plots, layout: Spec, spec: Spec, at: tuple[Any, Any]) -> tuple[Axes, Transform]:
    """The plot that a shape or an annotation belongs to, and what its coordinates mean there."""
    refs = spec.get("xref", "x"), spec.get("yref", "y")

    def distance(names: tuple[str, str]) -> float:
        return sum(
            abs(np.clip(value, *axis_of(layout, name).get("domain", (0, 1))) - value)
            if ref == "paper"
            else 9 * (ref.split()[0] != name)
            for ref, name, value in zip(refs, names, at, strict=True)
        )

    names = min(plots, key=distance)
    axes, ways = plots[names], []
    for ref, name in zip(refs, names, strict=True):
        low, high = axis_of(layout, name).get("domain", (0, 1)) if ref == "paper" else (0, 1)
        share = Affine2D().translate(-low, -low).scale(1 / (high - low)) + axes.transAxes
        ways.append(axes.transData if ref == name else share)
    return axes, blended_transform_factory(*ways)


def add_shape(plots: Plots, layout: Spec, shape: Spec) -> None:
    only(shape, "type x0 x1 y0 y1 xref yref line fillcolor opacity layer", "a shape")
    only([shape["type"]], "line rect", "shapes")
    x0, x1, y0, y1 = (shape[key] for key in ("x0", "x1", "y0", "y1"))
    axes, transform = _placed(plots, layout, shape, (x0, y0))
    line = stroke(shape.get("line", {}))
    look: Spec = {"transform": transform, "alpha": shape.get("opacity"), "clip_on": False, "in_layout": False}
    look["zorder"] = 0 if shape.get("layer") == "below" else 2.5
    if shape["type"] == "line":
        axes.add_artist(Line2D([x0, x1], [y0, y1], **line, **look))
    else:
        line |= {"edgecolor": line.pop("color"), "facecolor": colour(shape.get("fillcolor", "none"))}
        axes.add_artist(Rectangle((x0, y0), x1 - x0, y1 - y0, **line, **look))


def add_annotation(plots: Plots, layout: Spec, note: Spec) -> None:
    only(note, ANNOTATION, "an annotation")
    axes, transform = _placed(plots, layout, note, (note["x"], note["y"]))
    at, anchors = [], []
    for way, ends in (("x", ("left", "right")), ("y", ("bottom", "top"))):
        ref, value, anchor = note.get(f"{way}ref", way), note[way], note.get(f"{way}anchor", "auto")
        at.append(10.0**value if ref != "paper" and axis_of(layout, ref).get("type") == "log" else value)
        if anchor == "auto" and ref == "paper" and not 1 / 3 < value < 2 / 3:
            anchor = ends[value > 0.5]
        anchors.append(anchor if anchor in ends else "center")
    look: Spec = lettering(note.get("font", {}), note["text"]) | {"ha": anchors[0], "va": anchors[1]}
    look |= {"rotation": -note.get("textangle", 0), "multialignment": note.get("align", "center")}
    shift = note.get("xshift", 0), note.get("yshift", 0)
    if note.get("showarrow", True):
        shift = note.get("ax", -10), -note.get("ay", -30)
        look["arrowprops"] = {"arrowstyle": "-", "color": INK, "linewidth": PT, "relpos": (anchors[0] == "right", 0)}
    if "bgcolor" in note:
        look["bbox"] = {"facecolor": colour(note["bgcolor"]), "linewidth": 0, "pad": 1}
    shift = PT * shift[0], PT * shift[1]
    axes.annotate(plain(note["text"]), (at[0], at[1]), shift, transform, "offset points", annotation_clip=False, **look)
