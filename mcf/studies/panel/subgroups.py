"""A panel's held-out results within subgroups, and with each site left out in turn."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from mcf.arrays import Flags, Ints
from mcf.cohort.cohort import Cohort
from mcf.errors import InputError
from mcf.execution.runner import Plan
from mcf.stats.delong import delong_interval
from mcf.stats.evidence import Evidence
from mcf.stats.intervals import UNDEFINED, Estimate
from mcf.stats.repeats import count_patients
from mcf.stats.score_intervals import auc_score_interval
from mcf.studies.panel.checks import GroupCheck
from mcf.studies.panel.limits import MIN_EVENTS
from mcf.studies.panel.nested import OuterFit, fit_outer
from mcf.studies.panel.risks import Risks
from mcf.studies.panel.study import PanelStudy
from mcf.studies.splits import Split, held_out_ratio, pair_sizes, rarer_count
from mcf.tables import as_levels

MAX_SUBGROUPS = 30
MAX_NUMBER_LEVELS = 10
BLANK = "(blank)"


class _Row(NamedTuple):
    counts: dict[str, float]
    auc: Estimate
    note: str


def find_subgroups(cohort: Cohort, column: pd.Series) -> dict[str, Flags]:
    """The cohort's patients with each value of a column of the table. A measurement is cut into thirds."""
    cells = column.iloc[cohort.rows]
    return _members(_thirds(cells) if is_numeric_dtype(cells) and cells.nunique() > MAX_NUMBER_LEVELS else cells)


def find_sites(cohort: Cohort, column: pd.Series) -> dict[str, Flags]:
    sites = {name: rows for name, rows in _members(column.iloc[cohort.rows]).items() if name != BLANK}
    if len(sites) < 2:
        raise InputError(f"'{column.name}' names fewer than two sites. Choose the column that says where.")
    return sites


def by_subgroup(study: PanelStudy, column: str, subgroups: Mapping[str, Flags]) -> GroupCheck:
    """The headline is the mean over the folds where the subgroup has a pair, so no two fits' scores are compared."""
    held_out, rows = study.held_out, {}
    for name, members in subgroups.items():
        risks = held_out[members]
        rows[name] = _Row(risks.counts | _head_count(study.cohort, members), *_subgroup_auc(study, members))
    return _check(study, "subgroup", column, rows)


def _subgroup_auc(study: PanelStudy, members: Flags) -> tuple[Estimate, str]:
    splits, timed = [fit.split for fit in study.fits], study.cohort.time is not None
    tested = ((members & split.held_out, study.rounds[split.repeat]) for split in splits)
    found = ((rows, _concordance(risks[rows])) for rows, risks in tested if rows.any())
    usable = [(rows, value) for rows, value in found if not np.isnan(value)]
    if len({rows.tobytes() for rows, _ in usable}) < 2:
        return UNDEFINED, "Too few events for a C-index." if timed else "Too few patients of one class for an AUC."
    scored = np.any([rows for rows, _ in usable], axis=0)
    evidence = Evidence(*pair_sizes(study.cohort, scored), held_out_ratio(splits))
    note = f"From the {len(usable)} folds with {'a pair to compare' if timed else 'both classes'}."
    return evidence.auc(np.array([value for _, value in usable])), note if len(usable) < len(splits) else ""


def _concordance(risks: Risks) -> float:
    """NaN where no two patients can be compared."""
    return float(risks.target.concordances(risks.log_odds[np.newaxis])[0])


def plan_sites(study: PanelStudy, column: str, sites: Mapping[str, Flags]) -> Plan[GroupCheck]:
    """A task for each site that leaves enough patients to train on. Patients with no site only ever train."""
    cohort = study.cohort
    # A patient seen at two sites is held out whole, and scored only at the site in question.
    splits = {name: Split(0, 0, np.isin(cohort.groups, cohort.groups[members])) for name, members in sites.items()}
    usable = [
        name
        for name, split in splits.items()
        if rarer_count(cohort.target[split.train], cohort.groups[split.train]) >= MIN_EVENTS
    ]

    if not usable:
        raise InputError(f"Without any one site, a class has under {MIN_EVENTS} patients to train on. Merge sites.")

    def collect(parts: Mapping[int, Any]) -> GroupCheck:
        fits = {usable[at]: fit for at, fit in parts.items()}
        rows = {name: _site_row(cohort, members, fits.get(name)) for name, members in sites.items()}
        return _check(study, "site", column, rows)

    return Plan(cohort, [partial(fit_outer, split=splits[name], settings=study.settings) for name in usable], collect)


def _site_row(cohort: Cohort, members: Flags, fit: OuterFit | None) -> _Row:
    y, heads = cohort.y[members], _head_count(cohort, members)
    if fit is None:
        return _Row(heads, UNDEFINED, "The other sites have too few patients of one class to train on.")
    here = members[fit.split.test]
    risks = Risks(
        cohort.target[members], fit.log_odds[here], fit.flagged[here], cohort.target[fit.split.train].observed
    )
    found = auc_score_interval(value := _concordance(risks), *pair_sizes(cohort, members))
    if cohort.time is None:
        found = delong_interval(y, risks.log_odds).holding(found)
    missing = "Only one class, so no AUC." if cohort.time is None else "No pair to compare, so no C-index."
    found, note = (UNDEFINED, missing) if np.isnan(value) else (found, "")
    return _Row(risks.counts | heads | {"n_features": fit.panel.size}, found, note)


def _head_count(cohort: Cohort, members: Flags) -> dict[str, float]:
    """The patients and those with an event, and their rows too where a patient may have several."""
    rows = {"rows": members.sum()} if cohort.n_patients < len(cohort.y) else {}
    return {"patients": count_patients(cohort.patients[members]), "events": pair_sizes(cohort, members)[0], **rows}


def _members(cells: pd.Series) -> dict[str, Flags]:
    labels = as_levels(cells).astype("str").fillna(BLANK)
    if (count := labels.nunique()) > MAX_SUBGROUPS:
        raise InputError(
            f"'{cells.name}' has {count:,} different values, over the limit of {MAX_SUBGROUPS}. "
            "Choose a column with a few, such as site or sex."
        )
    return {name: (labels == name).to_numpy(bool) for name in labels.iloc[_in_order(cells)].unique()}


def _in_order(cells: pd.Series) -> Ints:
    sortable = cells if is_numeric_dtype(cells) or cells.dtype == "category" else cells.astype("str")
    return sortable.reset_index(drop=True).sort_values().index.to_numpy()


def _thirds(cells: pd.Series) -> pd.Series:
    cuts = np.unique(np.nanquantile(cells.to_numpy(float, na_value=np.nan), [1 / 3, 2 / 3], method="lower"))
    names = [f"up to {cuts[0]:g}", *[f"over {cuts[0]:g} to {cuts[-1]:g}"] * (len(cuts) - 1), f"over {cuts[-1]:g}"]
    return pd.cut(cells, [-np.inf, *cuts, np.inf], labels=names)


def _check(study: PanelStudy, kind: Literal["subgroup", "site"], column: str, rows: Mapping[str, _Row]) -> GroupCheck:
    (counts, aucs, notes), key = zip(*rows.values(), strict=True), study.measure_key
    found = study.judged(Estimate(*np.array([(each.value, each.low, each.high) for each in aucs], float).T))
    table = pd.DataFrame([{kind: name, **row} for name, row in zip(rows, counts, strict=True)])
    return GroupCheck(kind, column, table.assign(**found.columns(key), note=notes), found, key)
