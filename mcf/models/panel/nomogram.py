"""A model as points that can be added up by hand. The measurement with the widest effect spans 100 of them."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from mcf.arrays import Floats
from mcf.models.panel.model import PanelModel
from mcf.models.panel.round_numbers import covering, only_whole, roundest_first, written
from mcf.models.panel.terms import Term, blank_level
from mcf.tables.column import Column

BLANK = "(blank)"
# In points: how far apart a bent scale's marks are, and the error allowed in reading straight across between two.
APART, BEND = 5.0, 0.1
# A turn may move to a rounder value if that changes its height by under this share of the curve's.
FLAT = 0.002
# In per cent, the most wanted first.
RISKS = 50, 10, 90, 1, 99, 0.1, 99.9, 30, 70, 5, 95, 20, 80, 40, 60, 2, 98, 0.5, 99.5, 0.2, 99.8


@dataclass(frozen=True)
class Mark:
    """A level has no `value`."""

    text: str
    points: float
    value: float = np.nan


@dataclass(frozen=True)
class Scale:
    """One measurement. Along each of its `branches` the points only rise or only fall.

    The marks of an `even` scale are in order. Those of a log or a curve have the ends first, and then the roundest.
    """

    column: Column
    branches: tuple[tuple[Mark, ...], ...]
    blank: float
    even: bool

    @property
    def marks(self) -> list[Mark]:
        marks = list(dict.fromkeys(mark for branch in self.branches for mark in branch))
        return marks if self.column.levels else sorted(marks, key=lambda mark: mark.value)

    @property
    def most(self) -> float:
        return max(mark.points for mark in self.marks)


@dataclass(frozen=True)
class Nomogram:
    """`totals` are the even steps of the total's axis. `risks` stand at their totals, in per cent, roundest first."""

    scales: tuple[Scale, ...]
    totals: tuple[float, ...]
    risks: tuple[Mark, ...]

    @property
    def points_table(self) -> pd.DataFrame:
        rows = []
        for scale in self.scales:
            marks = {mark.text: mark for mark in scale.marks}
            for mark in (marks | {BLANK: Mark(BLANK, scale.blank)}).values():
                rows.append((scale.column.name, scale.column.unit, mark.text, mark.value, round(mark.points, 2)))
        return pd.DataFrame(rows, columns=["column", "unit", "reading", "value", "points"])

    @property
    def risk_table(self) -> pd.DataFrame:
        rows = sorted((round(mark.points, 2), mark.value) for mark in self.risks)
        return pd.DataFrame(rows, columns=["total_points", "risk"])


def nomogram(model: PanelModel) -> Nomogram | None:
    """None if no measurement moves the risk."""
    terms = [[term for term in model.terms if term.column == column.name] for column in model.columns]
    effects = [_effects(column, its) for column, its in zip(model.columns, terms, strict=True)]
    if not (per_point := max(float(np.ptp(effect)) for effect in effects) / 100):
        return None
    scales = [
        _scale(column, its, effect.min(), per_point)
        for column, its, effect in zip(model.columns, terms, effects, strict=True)
    ]
    base = model.intercept + sum(effect.min() for effect in effects)
    totals, risks = _risk_scale(model, base, per_point, sum(scale.most for scale in scales))
    return Nomogram(tuple(sorted(scales, key=lambda scale: -scale.most)), totals, risks)


def _effects(column: Column, terms: Sequence[Term]) -> Floats:
    """What the column can add to the score."""
    if column.levels:
        return np.array(list(_level_effects(column, terms).values()))
    return terms[0].log_odds(_values(column, terms[0]))


def _level_effects(column: Column, terms: Sequence[Term]) -> dict[str, float]:
    effects = dict.fromkeys(column.levels, 0.0) | {str(term.level): term.coefficient for term in terms}
    return effects if blank_level(column, terms) else effects | {BLANK: 0.0}


def _values(column: Column, term: Term) -> Floats:
    assert column.low is not None and column.high is not None
    if not (term.curve or term.log_floor):
        return covering(column.low, column.high, 10, column.whole)
    low, high = (term.curve.low, term.curve.high) if term.curve else (column.low, column.high)
    values = roundest_first(max(low, term.log_floor) if term.log_floor else low, high, term.log_floor > 0)
    return only_whole(values) if column.whole else values


def _scale(column: Column, terms: Sequence[Term], least: float, per_point: float) -> Scale:
    if column.levels:
        levels = {level: (effect - least) / per_point for level, effect in _level_effects(column, terms).items()}
        marks = tuple(Mark(level, points) for level, points in levels.items())
        return Scale(column, (marks,), levels[blank_level(column, terms) or BLANK], even=False)
    (term,) = terms
    values, even = _values(column, term), not (term.curve or term.log_floor)
    points, blank = ((term.log_odds(at) - least) / per_point for at in (values, np.array([term.fill])))
    branches = [list(range(len(values)))] if even else _branches(values, points)
    marked = (tuple(Mark(_reading(term, values[at]), points[at], values[at]) for at in each) for each in branches)
    return Scale(column, tuple(marked), float(blank[0]), even)


def _reading(term: Term, value: float) -> str:
    """An end says so where the model is level beyond it."""
    if (term.log_floor and value <= term.log_floor) or (term.curve and value <= term.curve.low):
        return f"≤{written(value)}"
    return f"≥{written(value)}" if term.curve and value >= term.curve.high else written(value)


def _branches(values: Floats, points: Floats) -> list[list[int]]:
    """The places of each branch's marks among `values`, which come roundest first."""
    order = np.argsort(values)
    turns = np.flatnonzero(np.diff(np.diff(points[order]) > 0)) + 1
    ends = [order[0]]
    for turn, following in pairwise([*order[turns], order[-1]]):
        between = (values > values[ends[-1]]) & (values < values[following])
        ends.append(np.argmax(between & (abs(points - points[turn]) <= FLAT * np.ptp(points))))
    return [_marks_between(int(start), int(stop), values, points) for start, stop in pairwise([*ends, order[-1]])]


def _marks_between(start: int, stop: int, values: Floats, points: Floats) -> list[int]:
    chosen, in_order = [start, stop], [start, stop]
    for at in np.flatnonzero((values > values[start]) & (values < values[stop])).tolist():
        place = bisect(in_order, values[at], key=values.__getitem__)
        beside = in_order[place - 1 : place + 1]
        misread = abs(np.interp(values[at], values[beside], points[beside]) - points[at])
        if misread > BEND or abs(points[beside] - points[at]).min() >= APART:
            chosen.append(at)
            in_order.insert(place, at)
    return chosen


def _risk_scale(
    model: PanelModel, base: float, per_point: float, most: float
) -> tuple[tuple[float, ...], tuple[Mark, ...]]:
    """The total's axis leaves out totals whose risks are all but 0 or 1, which would squeeze the others."""

    def total(risks: Floats) -> Floats:
        return (model.score_at(risks) - base) / per_point

    low, high = total(np.array([min(RISKS), max(RISKS)]) / 100).clip(0, most)
    totals = covering(low, high, 12) if low < high else covering(0, most, 12)
    lowest, highest = 100 * model.risk_at(base + per_point * totals[[0, -1]])
    # A weak model's risks lie between the usual marks, so even steps fill in.
    percents = np.array(list(dict.fromkeys([*RISKS, *covering(lowest, highest, 12)])), dtype=float)
    percents = percents[(percents > lowest) & (percents < highest)]
    marks = [Mark(written(each), float(total(each / 100)), float(f"{each / 100:.12g}")) for each in percents]
    ends = zip((lowest, highest), totals[[0, -1]], strict=True)
    marks += [Mark("", float(at), each / 100) for each, at in ends if min(RISKS) < each < max(RISKS)]
    return tuple(totals.tolist()), tuple(marks)
