"""Setting a site's patients, or the latest, aside for validation, and splitting by site."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st
from pandas.api.types import is_numeric_dtype

from mcf.project.dataset import Dataset
from mcf.project.project import Project
from mcf.tables import as_levels
from mcf.tables.columns import as_dates, levels_spelt
from mcf.tables.wording import counted
from mcf.ui.memo import once
from mcf.ui.text import refusals, say
from mcf.ui.widgets import bound, column_options, fold_out

MOST_SITES, COLUMN = 100, "validation column"


def offer_holdout(project: Project, dataset: Dataset) -> None:
    with fold_out("Set patients aside for validation (by site or date)", "holdout", type="compact") as box, refusals():
        if not box.open:
            return
        st.caption("No check, ranking or study sees these rows. The Panel screen tests its finished panel on them.")
        left, right = st.columns(2)
        names = _other_columns(project, dataset)
        # The question gets the column only with its values, so that it is never half put.
        name = project.draft.validate_by or project.controls.get(COLUMN)
        name = name if name in names else ""

        def choose(new: str | None) -> None:
            project.controls[COLUMN] = new
            _set_aside(project, None)

        options = column_options(names, [name], blank="Nobody is set aside")
        bound(left.selectbox, "Site or date column", COLUMN, name, choose, **options)
        if name:
            with right:
                _ask_rows(project, dataset, name)


def offer_site_splits(project: Project, dataset: Dataset) -> None:
    with fold_out("Split by site or batch", "site splits", type="compact") as box:
        if not box.open:
            return
        st.caption("Every study then tests on whole sites that it has not seen, once each, and the site is no feature.")
        name = project.draft.split_by or ""
        options = column_options(_other_columns(project, dataset), [name], blank="None: split by patient")
        field = st.columns(2)[0].selectbox
        bound(
            field, "Site or batch column", "split by", name, lambda new: project.revise(split_by=new or None), **options
        )


def _other_columns(project: Project, dataset: Dataset) -> list[str]:
    return [name for name in dataset.column_names if name != project.draft.outcome]


def _ask_rows(project: Project, dataset: Dataset, name: str) -> None:
    asked, (sites, example) = project.draft, once(_choices, dataset, name)
    if sites and not asked.validate_from:
        wanted = set().union(*levels_spelt(dataset.cells(name), asked.validate_on).values())
        chosen = [site for site in sites if site in wanted]
        bound(
            st.multiselect,
            "Validate on",
            f"validate on {name}",
            chosen,
            partial(_set_aside, project, name),
            options=sites,
        )
    if example and not asked.validate_on:

        def save(new: str) -> None:
            _set_aside(project, name, start=new.strip() or None)

        start, hint = asked.validate_from or "", f"Such as {example}"
        bound(st.text_input, "Validate from", f"validate from {name}", start, save, placeholder=hint)
    if not (sites or example):
        say(f"This column has no dates, and over {MOST_SITES} different values. Choose another.", "quiet")


def _choices(dataset: Dataset, name: str) -> tuple[dict[str, str], str]:
    """The values, if they are few, and a start that would set about a third aside, if they have an order."""
    cells = dataset.cells(name).dropna()
    if not is_numeric_dtype(cells) and (dates := as_dates(cells)) is not None:
        return {}, str(pd.Timestamp(dates.quantile(2 / 3)).date())
    counts = as_levels(cells).astype("str").value_counts().sort_index()
    sites = {site: f"{site} ({counted(count, 'row')})" for site, count in counts.items() if len(counts) <= MOST_SITES}
    ordered = is_numeric_dtype(cells) and len(counts) > 2
    return sites, f"{cells.astype(float).quantile(2 / 3, 'lower'):.10g}" if ordered else ""


def _set_aside(project: Project, name: str | None, on: Sequence[str] = (), start: str | None = None) -> None:
    project.revise(validate_by=name if on or start else None, validate_on=tuple(on), validate_from=start)
