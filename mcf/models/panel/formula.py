"""A panel's formula as it would be printed: natural logs, and no more digits than the risks need."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mcf.arrays import Floats
from mcf.cohort.curve import logged
from mcf.models.panel.terms import Term
from mcf.stats.splines import cube_weights
from mcf.tables.column import Column

FEWEST_DIGITS = 3
# In the score. With the intercept's own rounding, these move no risk by more than 0.001. A Cox model's is steeper.
ROUNDING_ERROR, COX_ROUNDING_ERROR = 0.0035, 0.0022


@dataclass(frozen=True)
class _Summand:
    """`ends` are the values of `text` at the ends of the training range, between which it rises."""

    weight: float
    text: str
    ends: Floats

    def rounded(self, digits: int) -> float:
        return float(f"{self.weight:.{digits}g}")

    def error(self, digits: int) -> float:
        """The largest, once the intercept has made up for it in the middle of the range."""
        return abs(self.weight - self.rounded(digits)) * float(np.ptp(self.ends)) / 2


def written_formula(intercept: float, columns: Sequence[Column], terms: Sequence[Term], by_horizon: str) -> str:
    """Only a Cox model has words `by_horizon`."""
    allowed = COX_ROUNDING_ERROR if by_horizon else ROUNDING_ERROR
    risk = f"risk = 1 - exp(-exp(score)),{by_horizon}" if by_horizon else "risk = 1 / (1 + exp(-score))"
    by_name, summands = {column.name: column for column in columns}, []
    for term in terms:
        ends = _ends(term, by_name[term.column])
        summands += (its_summands := list(_summands(term, ends)))
        intercept += term.log_odds(ends)[0] - sum(each.weight * each.ends[0] for each in its_summands)
    lines = []
    for each, digits in zip(summands, _digits(summands, allowed), strict=True):
        weight = each.rounded(digits)
        intercept += (each.weight - weight) * each.ends.mean()
        lines.append(f"      {'-' if weight < 0 else '+'} {_number(abs(weight))} * {each.text}")
    return "\n".join([f"score = {intercept:.3f}", *lines, risk, *_key(terms)])


def _ends(term: Term, column: Column) -> Floats:
    if term.level is not None:
        return np.array([0.0, 1.0])
    ends = np.array([term.curve.low, term.curve.high] if term.curve else [column.low, column.high])
    return np.maximum(ends, term.log_floor) if term.log_floor else ends


def _summands(term: Term, ends: Floats) -> Iterator[_Summand]:
    name, floor, curve = f"[{term.label}]", term.log_floor, term.curve
    # The model counts doublings.
    unit, scale = (np.log(2), np.log) if floor else (1.0, np.asarray)
    slope = term.coefficient * (curve.weights[0] if curve else 1)
    yield _Summand(slope / unit, f"ln({name})" if floor else name, scale(ends))
    if curve:
        knots = np.maximum(curve.knots, floor) if floor else np.array(curve.knots)
        for knot, weight in zip(knots, cube_weights(logged(knots, floor), np.array(curve.weights[1:])), strict=True):
            past = (
                f"ln({name} / {_number(knot)})" if floor else f"{name} {'+' if knot < 0 else '-'} {_number(abs(knot))}"
            )
            cubes = np.maximum(scale(ends) - scale(knot), 0) ** 3
            yield _Summand(term.coefficient * weight / unit**3, f"max({past}, 0)^3", cubes)


def _digits(summands: Sequence[_Summand], allowed: float) -> list[int]:
    """The worst offender gets another digit, until all errors together are small enough."""
    digits = [FEWEST_DIGITS] * len(summands)
    while sum(errors := [each.error(count) for each, count in zip(summands, digits, strict=True)]) > allowed:
        digits[int(np.argmax(errors))] += 1
    return digits


def _key(terms: Sequence[Term]) -> Iterator[str]:
    if any(term.level for term in terms):
        yield "[column = level] is 1 for that level, and 0 otherwise"
    for term in terms:
        if term.curve:
            low = max(term.curve.low, term.log_floor) if term.log_floor else term.curve.low
            yield f"[{term.label}] counts as at least {_number(low)} and at most {_number(term.curve.high)}"
        elif term.log_floor:
            yield f"[{term.label}] counts as at least {_number(float(f'{term.log_floor:.7g}'))}"


def _number(value: float) -> str:
    return f"{value:.15g}"
