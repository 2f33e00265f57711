"""The terms of a model's formula."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Context

from mcf.arrays import Floats
from mcf.cohort.curve import Curve, logged
from mcf.tables.column import Column


@dataclass(frozen=True)
class Term:
    """One feature: a number, or 1 for a category's `level`.

    A gap becomes `fill`. A positive `log_floor` then turns x into log2(max(x, log_floor) / log_floor),
    and a `curve` turns that into its height.
    `mean` and `sd` describe the result among the training patients, and `quartiles` a number as it was recorded.
    `reference` is the level that a category's odds ratios compare with.
    """

    column: str
    level: str | None
    label: str
    coefficient: float
    fill: float
    log_floor: float
    mean: float
    sd: float
    quartiles: tuple[float, float, float] | None = None
    reference: str | None = None
    curve: Curve | None = None

    def log_odds(self, values: Floats) -> Floats:
        """What the term adds to the score at these recorded values."""
        values = logged(values, self.log_floor)
        return self.coefficient * (self.curve.at(values, self.log_floor) if self.curve else values)


def blank_level(column: Column, terms: Sequence[Term]) -> str | None:
    """The level that a blank is scored as, if any."""
    its_terms = [term for term in terms if term.column == column.name]
    if len(column.levels) == 2 and its_terms[0].fill:
        return its_terms[0].level
    without_term = set(column.levels) - {term.level for term in its_terms}
    return without_term.pop() if len(without_term) == 1 else None


def other_level(column: Column, term: Term) -> str:
    return next(level for level in column.levels if level != term.level)


def two_digits(value: float, direction: str) -> float:
    """Rounded, so that the file does not hold a patient's own value."""
    return float(Context(2, direction).create_decimal(str(value)))
