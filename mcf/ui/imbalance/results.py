"""An imbalance study on screen."""

from typing import Any

import streamlit as st

from mcf.project.runs import Job
from mcf.settings.imbalance import METHOD_LABELS
from mcf.studies.comparison import row_noun
from mcf.studies.imbalance.study import ImbalanceStudy, in_view
from mcf.ui.charts import show_chart, show_charts
from mcf.ui.imbalance.threshold import ask_prevalence, show_threshold
from mcf.ui.memo import once
from mcf.ui.runs import ahead_so_far
from mcf.ui.session import current_workspace
from mcf.ui.tables import show_table
from mcf.ui.text import say
from mcf.ui.widgets import fold_out
from mcf.views import imbalance as content
from mcf.views import imbalance_text as text
from mcf.views.sections import Chart

HELP = {
    "AUC": "The chance that a patient with the outcome scores above one without, with its 95% interval.",
    "Against the leader": "The difference in AUC on the same splits. An interval that holds 0 is a tie.",
    "Avg. precision": "The area under the curve of precision against recall.",
    "Sensitivity": "The share of patients with the outcome who are flagged.",
    "Specificity": "The share of patients without the outcome who are not flagged.",
    "PPV": "Positive predictive value: the share of those flagged who have the outcome.",
    "NPV": "Negative predictive value: the share of those not flagged who do not have it.",
    "Brier": "The mean squared error of the risks. Lower is better.",
    "Fit (s)": "Processor seconds to fit and score one split.",
}


def show_result(job: Job) -> dict[str, Any]:
    """Curves while it runs, and then the rest. Returns what is being shown, for the report."""
    study: ImbalanceStudy = job.result
    _opening(study, job.running)
    show_charts(once(content.curve_charts, study))
    show_chart(once(content.spread_chart, study))
    if job.running:
        return {}
    st.subheader("How good is each method?", anchor=False)
    prevalence = ask_prevalence(study)
    _tables(study, prevalence)
    for change, sentences in once(content.changes_made, study).items():
        _change(study, change, sentences)
    _calibration(study, once(content.calibration_charts, study))
    show_threshold(study, prevalence)
    return {"prevalence": prevalence}


def _opening(study: ImbalanceStudy, running: bool) -> None:
    view = study.views[0]
    least, most = study.standings["splits"].agg(["min", "max"])
    done = most if least == most else f"{least} to {most}"
    so_far = f"After {done} of {study.n_splits} splits: " if least < study.n_splits else ""
    if running:
        say(so_far + ahead_so_far(in_view(study.standings, view), METHOD_LABELS), "verdict")
        return
    say(so_far + study.verdict(view), "verdict")
    say(f"{text.reference_text(study, view)} {text.split_text(study) * (not so_far)}", "quiet")
    for caution in text.cautions(study):
        say(caution, "warning")


def _tables(study: ImbalanceStudy, prevalence: float) -> None:
    for view in study.views:
        if len(study.views) > 1:
            say(study.view_label(view), "caption")
            say(study.verdict(view))
        full = in_view(study.summary.join(study.timing["seconds"]), view)
        name = "-".join(["imbalance-summary", *view * (len(study.views) > 1)])
        show_table(content.performance_table(study, view, prevalence), name, full, HELP)
    say(text.measure_text(study, prevalence), "quiet")


def _change(study: ImbalanceStudy, change: str, sentences: list[str]) -> None:
    st.subheader(f"Did the {change} help?", anchor=False)
    say(sentences[0], "verdict")
    say(" ".join(sentences[1:]))
    with fold_out("Each method's change" + ", and the features kept" * (change == "screen"), f"change {change}") as box:
        if box.open:
            show_table(content.change_table(study, change), f"{change}-changes", study.changes)
            if change == "screen" and len(study.features):
                current_workspace().project.note_ranking_seen()
                show_table(content.kept_table(study), "screened-features", study.features)


def _calibration(study: ImbalanceStudy, charts: list[Chart]) -> None:
    st.subheader("Can you trust the risks?", anchor=False)
    say(text.risk_text(study, study.views[0]), "verdict")
    for view in study.views[1:]:
        say(f"{study.view_label(view)}: {text.risk_text(study, view)}")
    show_charts(charts)
    reading = (
        f"Each dot is a tenth of the {row_noun(study.cohort)}s. "
        "Below the dotted line, risks are too high; above it, too low."
    )
    say(" ".join([reading, text.no_risk_text(study), *text.class_text(study)]), "quiet")
