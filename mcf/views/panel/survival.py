"""What only a Cox model has: risk groups over time, and the check of proportional hazards."""

from collections.abc import Sequence

import pandas as pd

from mcf.figures.style import BLUE, GREY, VERMILION
from mcf.figures.survival import kaplan_meier, survival_table
from mcf.formatting import p_clause, p_text
from mcf.stats.target import TimeToEvent
from mcf.studies.panel.risks import Risks
from mcf.tables.column import Column
from mcf.tables.wording import listed
from mcf.views.sections import Block, Chart, Section, Table, Text

RISK_GROUPS = "Risk groups"
COLOURS = {"Low risk": BLUE, "Middle risk": GREY, "High risk": VERMILION}
GROUP_NOTE = (
    "The cuts between the groups are the thirds of the training patients' risks. No patient in these curves helped "
    "to fit the model that placed them, or to set its cuts."
)
HAZARDS_NOTE = (
    "Grambsch and Therneau's test asks whether a hazard ratio drifts with time. With many events it finds even a "
    "slight drift, and with few it misses a large one. The p-values are not corrected for their number."
)
DRIFT_LEVEL = 0.05


def risk_group_section(name: str, seen: Risks, time_title: str, horizon_text: str) -> Section:
    """`seen` has a time to an event, and `groups` that were cut in other patients. `name` starts the downloads'."""
    assert isinstance(seen.target, TimeToEvent) and seen.groups is not None
    members = {group: rows for at, group in enumerate(COLOURS) if (rows := seen.groups == at).any()}
    curves = {group: seen.target[rows].life_table for group, rows in members.items()}
    table = pd.DataFrame([{"group": group, **seen[rows].counts} for group, rows in members.items()])
    shown = pd.DataFrame(
        {
            "Group": table["group"],
            "Patients": table["patients"],
            f"Events by {horizon_text}": table["events"],
            "Predicted risk": table["mean_risk"].map("{:.1%}".format),
            "Observed risk (Kaplan–Meier)": table["observed"].map("{:.1%}".format, na_action="ignore"),
        }
    )
    note = (
        "A group has no observed risk if nobody in it was followed so long." if table["observed"].isna().any() else ""
    )
    figure = kaplan_meier(curves, time_title, seen.target.horizon, True, [COLOURS[group] for group in curves])
    blocks = (
        Chart(f"{name}-risk-groups", "Kaplan–Meier curves by risk group", figure, survival_table(curves), GROUP_NOTE),
        Table(f"{name}-group-risks", f"Risk by {horizon_text}", shown, table, note),
    )
    return Section(RISK_GROUPS, blocks)


def hazard_blocks(tests: pd.DataFrame, columns: Sequence[Column]) -> tuple[Block, ...]:
    """`tests` has a row for each column of the model, and then the global one."""
    labelled = tests.replace({"column": {column.name: column.shown for column in columns}})
    shown = pd.DataFrame(
        {
            "Measurement": labelled["column"],
            "Chi-square": tests["statistic"].map("{:.1f}".format),
            "Degrees of freedom": tests["degrees"],
            "p": tests["p_value"].map(p_text),
        }
    )
    table = Table("panel-proportional-hazards", "The check of proportional hazards", shown, tests, HAZARDS_NOTE)
    return _hazard_verdict(labelled), table


def _hazard_verdict(tests: pd.DataFrame) -> Text:
    each, overall = tests.iloc[:-1], tests["p_value"].iloc[-1]
    if pd.isna(overall):
        return Text("There are too few distinct event times to check whether the hazard ratios hold over time.")
    p = p_clause(overall)
    if overall >= DRIFT_LEVEL:
        return Text(f"Taken together, the hazard ratios show no clear change over the follow-up ({p}).")
    drifting = each[each["p_value"] < DRIFT_LEVEL].sort_values("p_value")["column"]
    most = f", most clearly for {listed(list(drifting), 3)}" if len(drifting) else ""
    return Text(
        f"The hazard ratios change over the follow-up ({p}){most}. Read them as averages over time, and see the "
        "calibration for whether the risks hold at the horizon.",
        "caution",
    )
