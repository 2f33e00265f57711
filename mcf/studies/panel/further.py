"""The further checks that a panel's settings ask for, run one after another."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from mcf.cohort.cohort import Cohort
from mcf.execution.runner import Plan
from mcf.settings.panel import PanelSettings
from mcf.studies.panel.external import validate_set_aside
from mcf.studies.panel.shuffles import plan_shuffles
from mcf.studies.panel.study import PanelStudy
from mcf.studies.panel.subgroups import by_subgroup, find_sites, find_subgroups, plan_sites
from mcf.tables.columns import require_columns


def further_checks(
    cohort: Cohort, asked: PanelSettings, read: Callable[[], pd.DataFrame], finish: Callable[[Plan], Any]
) -> Callable[[PanelStudy], PanelStudy]:
    """A function that adds the checks to a finished study. A bad column is refused now, before any work.

    `read` gives the table that the cohort was built from.
    """
    names = [name for name in (*asked.subgroup, asked.site) if name]
    table = read().rename(columns=str) if names or cohort.question.sets_aside else pd.DataFrame()
    require_columns(table, names)
    subgroups = {name: find_subgroups(cohort, table[name]) for name in asked.subgroup}
    sites = find_sites(cohort, table[asked.site]) if asked.site else None
    return lambda study: replace(
        study,
        subgroup_checks=tuple(by_subgroup(study, name, members) for name, members in subgroups.items()),
        validation=validate_set_aside(study.model, cohort, table) if cohort.question.sets_aside else None,
        sites=finish(plan_sites(study, str(asked.site), sites)) if sites else None,
        shuffle_test=finish(plan_shuffles(study, asked.shuffles)) if asked.shuffles else None,
    )
