"""The parts of the Features screen."""

import pandas as pd
import streamlit as st

from mcf.cohort.examples import true_features
from mcf.figures import features as figures
from mcf.report.selectors import RANKING_NOTE, feature_table
from mcf.studies import features
from mcf.studies.selectors import SELECTOR_LABELS, SelectorStudy
from mcf.tables.wording import listed
from mcf.ui.jobs import Job
from mcf.ui.selector_results import ask_size
from mcf.ui.text import say
from mcf.ui.widgets import MOST_OPTIONS, chart, choice, remembered, table_with_download
from mcf.ui.workspace import Workspace

MOST_BARS = 20
RELIABLE = 0.8
FORMATS = {
    "Chosen by folds": st.column_config.NumberColumn(format="percent", help="The share of folds that chose it."),
    "In positives": st.column_config.TextColumn(
        help="Higher or lower in the positive class. For yes/no: more or less common."
    ),
    "Effect size": st.column_config.NumberColumn(
        format="%.2f", help="The difference in means, in standard deviations."
    ),
    "Own AUC": st.column_config.NumberColumn(format="%.2f", help="Of this feature alone. Below 0.5, low values flag."),
    "p": st.column_config.NumberColumn(format="%.2g", help="Chi-square test, or Fisher's for a rare yes/no feature."),
    "FDR-adjusted p": st.column_config.NumberColumn(format="%.2g", help="Allows for testing every feature."),
    "Feature": st.column_config.TextColumn(pinned=True),
    "Rank": st.column_config.NumberColumn(pinned=True),
}


def show_ranking(workspace: Workspace, study: SelectorStudy) -> tuple[pd.DataFrame, int]:
    opening, (left, right) = st.container(), st.columns([3, 2], gap="medium")
    with left:
        selector = choice("Ranked by", "ranked by", {key: SELECTOR_LABELS[key] for key in study.settings.selectors})
    with right:
        size = ask_size(study)
    ranked = study.ranked(selector, size)
    top, ranks = ranked.head(size), study.ranks.rename(columns=SELECTOR_LABELS)
    shown = feature_table(top).join(ranks)
    known = true_features(workspace.dataset.source.example) if workspace.dataset else ()
    if known:
        shown.insert(2, "Truly matters", top["feature"].isin(known))
    with opening:
        say(_sentence(top, SELECTOR_LABELS[selector], known), "verdict")
    chart(figures.top_features(top.head(MOST_BARS), study.cohort.positive), top, "top-features")
    table_with_download(shown, "feature-ranking", lambda: ranked.join(ranks), column_config=FORMATS)
    say(
        f"The last columns give its rank with each selector; AW-SVM, AW-LR and AW-DT are the voters. {RANKING_NOTE}",
        "quiet",
    )
    return ranked, size


def _sentence(top: pd.DataFrame, selector: str, known: tuple[str, ...]) -> str:
    reliable, columns = int((top["chosen"] >= RELIABLE).sum()), top["column"].nunique()
    truth = f" In this simulation, {top['feature'].isin(known).sum()} of them truly matter." if known else ""
    return (
        f"{selector} puts {listed(list(top['label'].head(1)))} first. Of its top {len(top)}, from {columns} of your "
        f"columns, {reliable} came up in at least {RELIABLE:.0%} of the folds.{truth}"
    )


def show_feature(job: Job, ranked: pd.DataFrame) -> None:
    st.subheader("One feature at a time", anchor=False)
    cohort, labels = job.result.cohort, ranked["label"].head(MOST_OPTIONS).tolist()
    label = remembered(st.selectbox, "Feature, best first", "feature", labels[0], options=labels)
    position = int(ranked.index[labels.index(label)])
    own_auc = ranked.at[position, "own_auc"]
    left, middle, right = st.columns(3)
    with left:
        st.markdown("**Distribution by outcome**")
        shares = features.distribution(cohort, position)
        chart(figures.distribution(shares, label, cohort.positive, cohort.negative), shares, "distribution")
    with middle:
        st.markdown("**Its own ROC curve**, on all patients")
        if pd.isna(own_auc):
            say("One class has no value for this feature.")
        else:
            curve = features.own_roc(cohort, position, 1 if own_auc >= 0.5 else -1)
            name = (
                f"High values flag: AUC {own_auc:.2f}" if own_auc >= 0.5 else f"Low values flag: AUC {1 - own_auc:.2f}"
            )
            chart(figures.own_roc(curve, name), curve, "own-roc")
    with right:
        st.markdown("**Closest stand-ins**")
        if position not in job.memo:
            job.memo[position] = features.stand_ins(cohort, position)
        closest = job.memo[position].rename(columns={"label": "Feature", "correlation": "Correlation"})
        table_with_download(closest.round(2), "stand-ins", closest)
        say("A selector often keeps just one of several features that say the same.", "quiet")


def show_agreement(study: SelectorStudy, size: int) -> None:
    st.subheader("Do the selectors agree?", anchor=False)
    left, right = st.columns(2)
    with left:
        st.markdown(f"**Features in common**, of the top {size}")
        shared = study.overlap(size)
        chart(figures.overlap(shared), shared.reset_index(names="method"), "overlap")
    with right:
        st.markdown(
            "**Stability from fold to fold**",
            help="Nogueira's index. Folds share most of their patients, so a new cohort would agree less.",
        )
        stable = study.stability(size)
        if stable["stability"].isna().all():
            say("At this size every list holds every feature. Choose fewer.")
        else:
            chart(figures.stability(stable), stable, "stability")
