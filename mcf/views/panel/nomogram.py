"""A model on paper: its nomogram, and the same as two tables."""

import pandas as pd

from mcf.figures.nomogram import nomogram_figure
from mcf.models.panel import PanelModel
from mcf.models.panel.nomogram import Nomogram, nomogram
from mcf.views.sections import Chart, Section, Table, Text

NOMOGRAM = "Nomogram"
POINTS_NOTE = (
    "Between two values, take points in proportion. A long scale can come from a few extreme patients, so length is "
    "not importance."
)


def nomogram_section(model: PanelModel) -> Section:
    if (found := nomogram(model)) is None:
        return Section(NOMOGRAM, (Text("No measurement moves this model's risk, so it has no nomogram."),))
    how = (
        "Find each of the patient's values on its line, and read the points straight above. Add them up. Below that "
        f"total is the risk of {model.training.risk_of}{model.at_its_prevalence}."
    )
    how += f" {model.normalised_text}" if model.normalisation else ""
    turns = any(len(scale.branches) > 1 for scale in found.scales)
    note = "A number whose risk turns has a line for each stretch. Use the one that holds the value." if turns else ""
    points, risks = found.points_table, found.risk_table
    shown = pd.DataFrame(
        {
            "Total points": risks["total_points"].map("{:.1f}".format),
            f"Risk{model.training.by_horizon}": (100 * risks["risk"]).map("{:.3g}%".format),
        }
    )
    beyond = "A total before the first row has a lower risk than that row's, and one past the last a higher risk."
    blocks = (
        Chart(
            "nomogram", f"From measurements to a risk{model.training.by_horizon}", nomogram_figure(found), points, note
        ),
        Table("nomogram-points", "Points for each value", _by_measurement(found), points, POINTS_NOTE, folded=True),
        Table("nomogram-risks", "The risk for a total", shown, risks, beyond, folded=True),
    )
    return Section(NOMOGRAM, (Text(how), *blocks), "22")


def nomogram_tables(model: PanelModel) -> dict[str, pd.DataFrame]:
    found = nomogram(model)
    return {"nomogram_points": found.points_table, "nomogram_risks": found.risk_table} if found else {}


def _by_measurement(found: Nomogram) -> pd.DataFrame:
    rows = [
        (
            scale.column.shown_with_unit,
            "; ".join(f"{mark.text}\u00a0→\u00a0{mark.points:.1f}" for mark in scale.marks),
            f"{scale.blank:.1f}",
        )
        for scale in found.scales
    ]
    return pd.DataFrame(rows, columns=["Measurement", "Value → points", "If blank"])
