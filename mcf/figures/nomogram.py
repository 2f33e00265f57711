"""A nomogram: rulers one above the other, all on the scale of points."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any
from unicodedata import east_asian_width

import plotly.graph_objects as go

from mcf.figures.style import BLUE, GREY, VERMILION, Trace, axis, figure, line, literal
from mcf.models.panel.nomogram import Mark, Nomogram, Scale
from mcf.models.panel.round_numbers import written

# In points, where the rulers are at their shortest: a digit's width, the gap between labels, and the side margins.
DIGIT, GAP, EDGE = 1.4, 1.2, 7.0
# In digits' widths.
NAME, LEVEL = 24, 26
NARROWEST = {"least_width_mm": 180, "least_pixels": 660}
ROW_PIXELS, FONT, TICK = 40, 12, 0.14


@dataclass(frozen=True)
class _Label:
    """`at` is its tick, and `centre` the middle of its text."""

    text: str
    at: float
    centre: float

    @property
    def half(self) -> float:
        return DIGIT * _width(self.text) / 2

    def clears(self, others: Iterable["_Label"]) -> bool:
        return all(abs(self.centre - other.centre) >= self.half + other.half + GAP for other in others)


@dataclass(frozen=True)
class _Ruler:
    name: str
    ends: tuple[float, float]
    labels: Sequence[_Label]
    colour: str = BLUE


def nomogram_figure(nomogram: Nomogram) -> go.Figure:
    points = _even([Mark(str(at), at) for at in range(0, 101, 10)])
    rulers = [_Ruler("Points", (0, 100), points, GREY), *(each for scale in nomogram.scales for each in _rulers(scale))]
    rulers += _total_rulers(nomogram)
    rows = [at + 0.5 * (at >= len(rulers) - 2) for at in range(len(rulers))]
    placed = list(zip(rulers, rows, strict=True))
    x = axis("", range=[-EDGE, 100 + EDGE], visible=False, fixedrange=True)
    y = axis("", tickvals=rows, ticktext=[ruler.name for ruler in rulers], range=[rows[-1] + 0.4, -0.8], ticks="")
    y |= {"showgrid": False, "showline": False, "fixedrange": True, "tickfont": {"size": FONT}}
    labels = [_annotation(label, row) for ruler, row in placed for label in ruler.labels]
    height = int(60 + ROW_PIXELS * (rows[-1] + 1))
    return figure([_line(*each) for each in placed], x, y, height, annotations=labels, showlegend=False, meta=NARROWEST)


def _rulers(scale: Scale) -> list[_Ruler]:
    column = scale.column
    name = _name(column.shown_with_unit, lines=2 if len(scale.branches) == 1 else 1)
    if column.levels:
        rows = _level_rows(scale.marks)
        return [_Ruler("" if at else name, (0, scale.most), labels) for at, labels in enumerate(rows)]
    rulers = []
    for branch in scale.branches:
        ends = min(mark.points for mark in branch), max(mark.points for mark in branch)
        span = f"<br>{branch[0].text} to {branch[1].text}" if len(scale.branches) > 1 else ""
        rulers.append(_Ruler(name + span, ends, _even(branch) if scale.even else _bent(branch)))
    return rulers


def _total_rulers(nomogram: Nomogram) -> list[_Ruler]:
    first, last = nomogram.totals[0], nomogram.totals[-1]
    totals = [Mark(written(total), 100 * (total - first) / (last - first)) for total in nomogram.totals]
    risks = [Mark(mark.text, 100 * (mark.points - first) / (last - first)) for mark in nomogram.risks if mark.text]
    return [
        _Ruler("Total points", (0, 100), _even(totals), GREY),
        _Ruler("Risk (%)", (0, 100), _with_room([], risks), VERMILION),
    ]


def _label(mark: Mark) -> _Label:
    label = _Label(_shortened(mark.text, LEVEL), mark.points, mark.points)
    return replace(label, centre=min(max(label.at, label.half - EDGE), 100 + EDGE - label.half))


def _with_room(labels: list[_Label], marks: Iterable[Mark]) -> list[_Label]:
    for label in map(_label, marks):
        if label.clears(labels):
            labels.append(label)
    return labels


def _even(marks: Sequence[Mark]) -> list[_Label]:
    """Every mark, or every second or third, as room allows. Failing that, the ends."""
    for every in range(1, len(marks) // 2 + 1):
        if len(labels := _with_room([], marks[::every])) == len(marks[::every]):
            return _with_room(labels, marks[-1:])
    return _ends(marks[0], marks[-1])


def _bent(marks: Sequence[Mark]) -> list[_Label]:
    return _with_room(_ends(*marks[:2]), marks[2:])


def _ends(*marks: Mark) -> list[_Label]:
    """Both are always named. On a short ruler their texts move apart, each to its own side."""
    left, right = sorted(map(_label, marks), key=lambda label: label.at)
    lacking = max(0, left.half + right.half + GAP - (right.centre - left.centre))
    leftwards = max(min(lacking / 2, left.centre - left.half + EDGE), right.centre + right.half + lacking - 100 - EDGE)
    return [replace(left, centre=left.centre - leftwards), replace(right, centre=right.centre + lacking - leftwards)]


def _level_rows(marks: Sequence[Mark]) -> list[list[_Label]]:
    """No level can be left out, so one without room goes on a further ruler."""
    if len(marks) == 2:
        return [_ends(*marks)]
    rows: list[list[_Label]] = []
    for label in sorted(map(_label, marks), key=lambda label: label.at):
        if not any(map(label.clears, rows)):
            rows.append([])
        next(filter(label.clears, rows)).append(label)
    return rows


def _width(text: str) -> float:
    """In digits' widths, erring on the wide side."""
    return sum(
        1.8 if east_asian_width(each) in "WF" else 1.5 if each in "%≤≥mwMW@" else 1.2 if each.isupper() else 1
        for each in text
    )


def _shortened(text: str, most: float) -> str:
    """From the middle, since names often differ only at their ends."""
    shown, kept = text, min(len(text), int(most))
    while _width(shown) > most:
        kept -= 1
        shown = f"{text[: kept - kept // 3]}…{text[len(text) - kept // 3 :]}"
    return shown


def _name(text: str, lines: int) -> str:
    """A long one breaks at its last space that fits."""
    if lines == 1 or _width(text) <= NAME:
        return literal(_shortened(text, NAME))
    fits = max(end for end in range(NAME + 1) if _width(text[:end]) <= NAME)
    end = space if (space := text.rfind(" ", NAME // 3, fits + 1)) > 0 else fits
    return f"{literal(text[:end])}<br>{_name(text[end:].strip(), lines - 1)}"


def _line(ruler: _Ruler, row: float) -> Trace:
    x: list[float | None] = [*ruler.ends]
    y: list[float | None] = [row, row]
    for label in ruler.labels:
        x += [None, label.at, label.at]
        y += [None, row, row - TICK]
    return line(x, y, {"color": ruler.colour, "width": 1.5, "dash": "solid"}, hoverinfo="skip", showlegend=False)


def _annotation(label: _Label, row: float) -> dict[str, Any]:
    place = {"x": label.centre, "y": row - TICK, "xanchor": "center", "yanchor": "bottom"}
    return {"text": literal(label.text), "showarrow": False, "font": {"size": FONT}, **place}
