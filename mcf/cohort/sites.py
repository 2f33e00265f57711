"""Splits by site: which rows are held out together, and what the user should know of that."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Ints
from mcf.cohort.copies import merged
from mcf.cohort.holdout import sides
from mcf.cohort.question import Question
from mcf.findings import Finding, private
from mcf.tables import as_levels
from mcf.tables.spellings import look_alikes
from mcf.tables.wording import counted, quoted

SPLIT_BY_SITE, SITE_EFFECT, ALIKE_SITES = "split-by-site", "site-effect", "alike-sites"
MOST_COMPARED = 200


def find_sites(
    table: pd.DataFrame, rows: Ints, y: Flags, groups: Ints, column: str | None
) -> tuple[Ints | None, list[Finding]]:
    """A number for each of `rows`. Blanks are one more site, and sites that share a patient are one."""
    if not column:
        return None, []
    cells = table[column].iloc[rows]
    sites = pd.factorize(merged(_codes(cells), groups))[0]
    return sites, [_finding(cells, y, sites)]


def alike_site_findings(table: pd.DataFrame, question: Question) -> Iterator[Finding]:
    """Names that may be one site's, and that a split or the rows set aside would part."""
    columns = question.split_by, question.validate_by if question.validate_on else None
    for column in dict.fromkeys(filter(None, columns)):
        levels = as_levels(table[column])
        pairs = look_alikes(sorted(levels.value_counts().index[:MOST_COMPARED]))
        if column != question.split_by:
            aside = set(levels[sides(table, question)[1]])
            pairs = [(a, b) for a, b in pairs if (a in aside) != (b in aside)]
        if pairs:
            names = private(f" ({'; '.join(f'{quoted(a)} and {quoted(b)}' for a, b in pairs[:5])})")
            risk = (
                "If a pair is one site, it is on both sides of the test, which flatters the result: spell it one way."
            )
            start = f"{quoted(column)} has {counted(len(pairs), 'pair')} of names that look alike"
            yield Finding.of(ALIKE_SITES, column, start + names + f" but count as different sites. {risk}")


def _codes(cells: pd.Series) -> Ints:
    return pd.factorize(as_levels(cells), use_na_sentinel=False)[0]


def one_class_sites(y: Flags, sites: Ints) -> int:
    events = np.bincount(sites, y)
    return int(((events == 0) | (events == np.bincount(sites))).sum())


def _finding(cells: pd.Series, y: Flags, sites: Ints) -> Finding:
    count, blank = int(sites.max()) + 1, int(as_levels(cells).isna().sum())
    said = [f"'{cells.name}' gives {counted(count, 'site')}. Every study holds out whole sites, and it is no feature."]
    if blank:
        said.append(f"Rows with no site ({blank:,}) count as one more.")
    if count <= _codes(cells).max():
        said.append("Sites that share a patient, or copies of a row, count as one.")
    if lone := one_class_sites(y, sites):
        said.append(
            f"{counted(lone, 'site')} {'has' if lone == 1 else 'have'} only one class, and so no AUC. Such a site is "
            "held out together with one that has the other class, so that fold's AUC partly compares sites."
        )
    return Finding(SPLIT_BY_SITE, str(cells.name), " ".join(said))
