"""Why this risk: what each measurement contributes, in the cohort and for one patient."""

import pandas as pd

from mcf.arrays import Floats, dense
from mcf.figures.contributions import contribution_ranges
from mcf.figures.panel import signed_bars
from mcf.models.panel import PanelModel
from mcf.models.panel.contributions import contribution_summary
from mcf.studies.panel.study import PanelStudy
from mcf.views.sections import Chart, Section, Text

WHY = "Why this risk"
RANGES_NOTE = (
    "Right of zero raises a patient's risk, and left lowers it. A line runs from the 5th to the 95th percentile, or "
    "over all of a category's levels. ↑ means that higher values raise the risk, and ↓ that they lower it. This "
    "explains the model, and does not show causes."
)


def cohort_contributions(study: PanelStudy) -> pd.DataFrame:
    return contribution_summary(study.model, dense(study.cohort.X[:, study.final.prepared.columns]))


def why_section(study: PanelStudy) -> Section:
    summary = cohort_contributions(study)
    first, second = summary["label"].iloc[:2]
    lead = Text(f"In these patients, {first} moves the risk most on average, followed by {second}.")
    caption = "What each measurement contributes"
    chart = Chart(
        "cohort-contributions", caption, contribution_ranges(summary, study.model.training.scale), summary, RANGES_NOTE
    )
    return Section(WHY, (lead, chart), ranks=not study.settings.predictors)


def patient_chart(model: PanelModel, X: Floats) -> tuple[Chart, ...]:
    """For the one patient in `X`. A single measurement needs no chart."""
    if len(model.columns) == 1:
        return ()
    moves = model.contributions(X).iloc[0].rename("contribution").reset_index()
    labels = pd.Series([column.shown for column in model.columns])
    bars = signed_bars(labels, moves["contribution"], f"Change in {model.training.scale} from the average patient")
    average = model.average_score
    note = (
        f"A patient who is average in all has a score of {average:.2f}, a risk of {model.risk_at(average):.1%}"
        f"{model.training.by_horizon}. "
        f"The bars add up to {moves['contribution'].sum():+.2f}, which gives this patient's {model.log_odds(X)[0]:.2f}."
    )
    return (Chart("contributions", WHY, bars, moves, note),)
