"""Table 1: the patients overall and by outcome, as journals print it."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Floats
from mcf.cohort.cohort import Cohort
from mcf.cohort.description import head_count, quartiles
from mcf.cohort.variables import Variable, variables
from mcf.formatting import p_text
from mcf.stats.association import own_p_values
from mcf.stats.design_effect import corrected_p_values, design_effects
from mcf.stats.effects import standardised_differences
from mcf.stats.levels import level_difference, level_p_value
from mcf.tables.wording import BARE_CLASS, class_name

# An em space: unlike plain ones, it stays an indent in HTML, in Word and in a spreadsheet.
INDENT = "\u2003"
DIFFERENCE, P_VALUE, MISSING = "Standardised difference", "p", f"{INDENT}Missing, n"


def table_one(cohort: Cohort, names: Sequence[str], p_values: bool = False) -> pd.DataFrame:
    """Every cell is text. Shares are of the rows that have a value."""
    groups = np.ones_like(cohort.y), cohort.y, ~cohort.y
    titles = "Overall", _class_name(cohort, cohort.positive), _class_name(cohort, cohort.negative)
    tests, rows = [DIFFERENCE, P_VALUE] if p_values else [DIFFERENCE], []
    if cohort.time is not None:
        # The censored are no class: some will have the event. So the two groups are described, and not compared.
        titles, tests = ("Overall", "Event", "Censored"), []
    headings = [f"{title} ({_size(cohort, rows)})" for title, rows in zip(titles, groups, strict=True)]
    for variable in variables(cohort, names):
        first, *rest = _rows(variable, groups)
        compared = _compared(variable, cohort, p_values) if tests else []
        rows += [first + compared, *(row + [""] * len(tests) for row in rest)]
    return pd.DataFrame(rows, columns=["Characteristic", *headings, *tests])


def _class_name(cohort: Cohort, name: str) -> str:
    return class_name(cohort.question.outcome, name) if BARE_CLASS.fullmatch(name) else name


def _size(cohort: Cohort, rows: Flags) -> str:
    return f"n = {rows.sum():,}" if cohort.n_patients == len(rows) else head_count(cohort.patients[rows])


def _rows(variable: Variable, groups: Sequence[Flags]) -> Iterator[list[str]]:
    name, unit, levels = variable.column.shown, variable.column.unit, variable.levels
    gaps = np.isnan(variable.values)
    known = [variable.values[rows & ~gaps] for rows in groups]
    if not levels:
        is_named = not unit or re.search(rf"[(\[ ]{re.escape(unit)}[)\]]?$", name)
        yield [
            name if is_named else f"{name}, {unit}",
            *(quartiles(group_values) if len(group_values) else "–" for group_values in known),
        ]
    elif len(levels) == 1:
        yield [f"{name} = {levels[0]}", *(_share(group_values, 0) for group_values in known)]
    else:
        yield [name, *[""] * len(groups)]
        yield from (
            [INDENT + level, *(_share(group_values, at) for group_values in known)] for at, level in enumerate(levels)
        )
    if gaps.any():
        yield [MISSING, *(f"{gaps[rows].sum():,}" for rows in groups)]


def _share(places: Floats, place: int) -> str:
    return f"{(places == place).sum():,} ({(places == place).mean():.1%})" if len(places) else "–"


def _compared(variable: Variable, cohort: Cohort, p_values: bool) -> list[str]:
    known = ~np.isnan(variable.values)
    values, y = variable.values[known], cohort.y[known]
    if y.all() or not y.any():
        return ["–", "–"] if p_values else ["–"]
    if variable.levels:
        places = values.astype(int)
        X = (places[:, np.newaxis] == np.unique(places)).astype(float)
        counts = np.array([np.bincount(places[members], minlength=places.max() + 1) for members in (y, ~y)])
        difference, p = level_difference(counts), level_p_value(counts) if p_values else None
    else:
        X = values[:, np.newaxis]
        difference, p = abs(standardised_differences(X, y)[0]), own_p_values(X, y)[0] if p_values else None
    written = "–" if np.isnan(difference) else "∞" if np.isinf(difference) else f"{difference:.2f}"
    if p is None:
        return [written]
    effect = design_effects(X, cohort.target[known], cohort.groups[known]).mean()
    return [written, p_text(float(corrected_p_values(p, effect, max(X.shape[1] - 1, 1))))]
