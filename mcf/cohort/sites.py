"""Splits by site: which rows are held out together, and what the user should know of that."""

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Ints
from mcf.cohort.copies import merged
from mcf.findings import Finding
from mcf.tables import as_labels
from mcf.tables.wording import counted

SPLIT_BY_SITE, SITE_EFFECT = "split-by-site", "site-effect"


def find_sites(
    table: pd.DataFrame, rows: Ints, y: Flags, groups: Ints, column: str | None
) -> tuple[Ints | None, list[Finding]]:
    """A number for each of `rows`. Blanks are one more site, and sites that share a patient are one."""
    if not column:
        return None, []
    cells = table[column].iloc[rows]
    sites = pd.factorize(merged(_codes(cells), groups))[0]
    return sites, [_finding(cells, y, sites)]


def _codes(cells: pd.Series) -> Ints:
    return pd.factorize(as_labels(cells), use_na_sentinel=False)[0]


def one_class_sites(y: Flags, sites: Ints) -> int:
    events = np.bincount(sites, y)
    return int(((events == 0) | (events == np.bincount(sites))).sum())


def _finding(cells: pd.Series, y: Flags, sites: Ints) -> Finding:
    count, blank = int(sites.max()) + 1, int(as_labels(cells).isna().sum())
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
