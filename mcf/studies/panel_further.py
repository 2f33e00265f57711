"""The further checks that a panel's settings ask for, run one after another."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from mcf.cohort.question import require_columns
from mcf.studies.panel import PanelStudy
from mcf.studies.panel_shuffles import plan_shuffles
from mcf.studies.panel_subgroups import by_subgroup, plan_sites
from mcf.studies.runner import Plan


def with_checks(study: PanelStudy, table: pd.DataFrame, finish: Callable[[Plan], Any]) -> PanelStudy:
    """`table` is the one that the cohort was built from."""
    asked, table = study.settings, table.set_axis(table.columns.map(str), axis="columns")
    require_columns(table, [name for name in (asked.subgroup, asked.site) if name])
    return replace(
        study,
        subgroups=by_subgroup(study, table[asked.subgroup]) if asked.subgroup else None,
        sites=finish(plan_sites(study, table[asked.site])) if asked.site else None,
        shuffle_test=finish(plan_shuffles(study, asked.shuffles)) if asked.shuffles else None,
    )
