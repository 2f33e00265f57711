"""A panel's coefficients as ratios: for a round step of a number, and for a level against its reference."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mcf.models.panel.terms import Term, blank_level, other_level
from mcf.tables.column import Column

_ROMAN = {"I": 1, "V": 5, "X": 10}
_RANK = re.compile(r"[<≤>≥= ]*(-?\d+(?:[.,]\d+)?)|([IVX]+)[A-Da-d]?\d?\b")


def reference_level(counts: Mapping[str, float]) -> str | None:
    """The lowest of ordered levels, or else the commonest. A tick box has none: it is compared with a blank."""
    levels = sorted(counts)
    if len(levels) < 2:
        return None
    # Words that all levels start with, as in "Stage II", say nothing of the order.
    shared = re.sub(r"[IVX]+$|[-\d.,]+$", "", os.path.commonprefix(levels))  # noqa: RUF071
    ranks = {level: rank for level in levels if (rank := _rank(level.removeprefix(shared))) is not None}
    # A scale may have a few unnumbered levels, such as "unknown".
    if 2 * len(ranks) > len(levels):
        return min(ranks, key=lambda level: (ranks[level], "<" not in level and "≤" not in level))
    return max(levels, key=counts.__getitem__)


def _rank(level: str) -> float | None:
    if not (found := _RANK.match(level)):
        return None
    if found[1]:
        return float(found[1].replace(",", "."))
    digits = [_ROMAN[letter] for letter in found[2]]
    return sum(-digit if digit < after else digit for digit, after in zip(digits, [*digits[1:], 0], strict=True))


def ratio_table(columns: Sequence[Column], terms: Sequence[Term]) -> pd.DataFrame:
    """A row for each number, and for each level but the reference. `feature`, `per` and `blank` are words to show."""
    rows: list[dict[str, Any]] = []
    for column in columns:
        its_terms = [term for term in terms if term.column == column.name]
        rows += _level_rows(column, its_terms) if column.levels else _number_rows(its_terms[0])
    table = pd.DataFrame(rows).astype({"level": "str"})
    return table.assign(ratio=_exp(table["coefficient"] * table["step"]))


def _number_rows(term: Term) -> list[dict[str, Any]]:
    """A curve has no one ratio, so its outer knots are each compared with the median."""
    row = _number_row(term)
    if term.curve is None:
        return [row]
    low, high, usual = compared_values(term)
    rows = []
    for value in (low, high):
        words, log_odds = f"{value:,.12g} against {usual:,.12g}", term.log_odds(np.array([value, usual]))
        rows.append(row | {"level": words, "per": words, "coefficient": log_odds[0] - log_odds[1], "step": 1.0})
    return rows


def compared_values(term: Term) -> tuple[float, float, float]:
    """A curve's low value and its high value, and the usual one that they are compared with."""
    assert term.curve is not None
    low, *inner, high = term.curve.knots
    # Rounded to two digits, the median of a narrow range can fall outside it.
    return low, high, float(np.clip(term.quartiles[1] if term.quartiles else term.fill, inner[0], inner[-1]))


def _number_row(term: Term) -> dict[str, Any]:
    # One unit of an intensity hardly moves the odds. A rare count has a small SD too, and no tenths.
    needs_step = _per(term) == "unit" and term.sd > 0 and not 0.1 <= term.sd <= 1
    step = 10.0 ** round(np.log10(term.sd)) if needs_step else 1.0
    return {
        "column": term.column,
        "level": None,
        "coefficient": term.coefficient,
        "step": step,
        "feature": term.label,
        "per": _per(term) if step == 1 else f"{step:,.12g} units",
        "blank": f"{float(f'{term.fill:.4g}'):,.12g}",
    }


def _level_rows(column: Column, terms: Sequence[Term]) -> Iterator[dict[str, Any]]:
    weights, reference = {term.level: term.coefficient for term in terms}, terms[0].reference
    no_level = "Not ticked" if reference is None else "None of the levels"
    for level in (level for level in column.levels if level != reference):
        yield {
            "column": column.name,
            "level": level,
            "coefficient": weights.get(level, 0.0) - weights.get(reference, 0.0),
            "step": 1.0,
            "feature": f"{column.shown} = {level}",
            "per": f"against {reference or 'a blank'}",
            "blank": blank_level(column, terms) or no_level,
        }


def term_table(columns: Sequence[Column], terms: Sequence[Term], ratio: str) -> pd.DataFrame:
    """A row for each term, with its `ratio` for one unit or against another level. A curve has none."""
    by_name, weights = {column.name: column for column in columns}, {(t.column, t.level): t.coefficient for t in terms}
    rows = []
    for term in terms:
        column, is_number = by_name[term.column], term.level is None
        against = other_level(column, term) if len(column.levels) == 2 else term.reference
        baseline = 0.0 if is_number else weights.get((term.column, against), 0.0)
        slope = np.nan if term.curve else term.coefficient
        rows.append(
            {
                "feature": term.label,
                "coefficient": term.coefficient,
                ratio: _exp(slope - baseline),
                "per": _per(term) if is_number else f"against {against or 'a blank'}",
                f"{ratio}_per_sd": _exp(slope * term.sd) if is_number else np.nan,
                "blank_counts_as": term.fill if is_number else float(blank_level(column, terms) == term.level),
            }
        )
    return pd.DataFrame(rows)


def _per(term: Term) -> str:
    if term.curve:
        return "curve"
    # Only a column of zeros and ones has this variance at its mean.
    is_flag = 0 < term.mean < 1 and np.isclose(term.sd**2, term.mean * (1 - term.mean), rtol=1e-9, atol=0)
    return "doubling" if term.log_floor else "1 against 0" if is_flag else "unit"


def _exp(log_odds: Any) -> Any:
    with np.errstate(over="ignore"):
        return np.exp(log_odds)
