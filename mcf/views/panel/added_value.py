"""What a panel adds to the baseline, and how it does against existing scores."""

import numpy as np
import pandas as pd

from mcf.figures.added_value import paired_decisions, paired_roc
from mcf.stats.target import joined
from mcf.studies.added_value import Comparison, ranking_measures
from mcf.studies.panel.risks import Risks
from mcf.studies.panel.study import PanelStudy
from mcf.views.common import estimate_texts
from mcf.views.panel.tables import marked
from mcf.views.sections import Chart, Section, Table

ADDED_VALUE = "Added value"
NOTE = (
    "Both are scored on the same held-out patients, so judge by the difference, not by whether two intervals overlap. "
    "A higher AUC is better, and so is a lower Brier score."
)
TIMED = " The C-index, also better if higher, covers the whole follow-up. The others are for the risk{when}."


def added_value_section(study: PanelStudy) -> Section:
    """Its sentences are in the headline."""
    comparisons = [found for found in study.comparisons if len(found.pairs) > 1]
    shown = pd.DataFrame([row for found in comparisons for row in _rows(found, study.model.training.noun)])
    caption = marked("Paired differences, with 95% intervals" if study.auc.honest else "Paired differences", study.auc)
    charts = [chart for at, found in enumerate(comparisons, 1) for chart in _charts(study, found, at)]
    when = study.model.training.by_horizon
    note = NOTE + (TIMED.format(when=when) if when else "")
    return Section(ADDED_VALUE, (Table("added-value", caption, shown, study.added_value, note), *charts), "23a (part)")


def _rows(found: Comparison, noun: str) -> list[dict[str, object]]:
    measures = found.measures
    return [
        {
            "Compared with": found.against,
            "Patients": found.patients,
            "Measure": label,
            "Comparator": f"{measures[f'against_{name}'].value:.3f}",
            noun.capitalize(): f"{measures[name].value:.3f}",
            "Difference": estimate_texts(measures[difference])[0],
        }
        for label, name, difference in (*ranking_measures(found.cohort), ("Brier score", "brier", "brier_difference"))
    ]


def _charts(study: PanelStudy, found: Comparison, number: int) -> list[Chart]:
    name, roc, benefit = found.against, found.roc, _decision_curves(study, found)
    aucs = found.measures["auc"], found.measures["against_auc"]
    when, noun = study.model.training.by_horizon, study.model.training.noun
    titles = [marked(f"{kind}{when}: the {noun} and {name}", study.auc) for kind in ("ROC curves", "Decision curves")]
    curves = paired_roc(roc, noun.capitalize(), name, aucs)
    basis = "It allows for censoring." if when else f"This is at a prevalence of {study.model.prevalence:.1%}."
    useful = f"The highest line is the best choice at that risk. {basis}"
    return [
        Chart(f"added-roc-{number}", titles[0], curves, roc, "The gap between them is the gain."),
        Chart(f"added-decision-curve-{number}", titles[1], paired_decisions(benefit, name), benefit, useful),
    ]


def _decision_curves(study: PanelStudy, found: Comparison) -> pd.DataFrame:
    """From one repeat, so that each patient counts once. Each model is moved from the prevalence that it learnt."""
    pairs = [pair for pair in found.pairs if pair.repeat == found.pairs[0].repeat]
    target, scores = joined([pair.target for pair in pairs]), np.hstack([pair.scores for pair in pairs])
    model, rival = (
        Risks(target, row, row > 0, learnt).at_prevalence(study.model.prevalence).decision_curve
        for row, learnt in zip(scores, (study.cohort.target.observed, target.observed), strict=True)
    )
    return model.assign(against=rival["panel"])
