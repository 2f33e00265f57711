"""The parts of the Features screen."""

import pandas as pd
import streamlit as st

from mcf.cohort.examples import true_features
from mcf.figures import features as figures
from mcf.studies import features
from mcf.studies.selectors import SELECTOR_LABELS, SelectorStudy
from mcf.tables.wording import listed
from mcf.ui.charts import chart_row, show_chart, show_charts
from mcf.ui.memo import once
from mcf.ui.selectors.results import ask_size
from mcf.ui.tables import show_grid, show_table
from mcf.ui.text import say
from mcf.ui.widgets import MOST_OPTIONS, choice, remembered
from mcf.ui.workspace import Workspace
from mcf.views.sections import Chart
from mcf.views.selectors import RANKING_NOTE, feature_table, recorded_note

MOST_BARS = 20
RELIABLE = 0.8
FORMATS = {
    "Chosen by folds": st.column_config.NumberColumn(format="percent", help="The share of folds that chose it."),
    "Recorded": st.column_config.NumberColumn(format="localized", help="How many rows have a value."),
    "In positives": st.column_config.TextColumn(
        help="Higher or lower in the positive class. For yes/no: more or less common."
    ),
    "Effect size": st.column_config.NumberColumn(
        format="%.2f", help="The difference in means, in standard deviations."
    ),
    "Own AUC": st.column_config.NumberColumn(format="%.2f", help="Of this feature alone. Below 0.5, low values flag."),
    "p": st.column_config.NumberColumn(format="%.2g", help="Mann–Whitney test. For yes/no, Pearson's or Fisher's."),
    "FDR-adjusted p": st.column_config.NumberColumn(format="%.2g", help="Allows for testing every feature."),
    "Feature": st.column_config.TextColumn(pinned=True),
    "Rank": st.column_config.NumberColumn(pinned=True),
}


def show_ranking(workspace: Workspace, study: SelectorStudy) -> tuple[str, int]:
    """Returns the selector and the size that are shown."""
    opening, (left, right) = st.container(), st.columns([3, 2], gap="medium")
    with left:
        selector = choice("Ranked by", "ranked by", {key: SELECTOR_LABELS[key] for key in study.settings.selectors})
    with right:
        size = ask_size(study)
    known = true_features(workspace.project.dataset.source.example) if workspace.project.dataset else ()
    sentence, bars, shown = once(_ranking, study, selector, size, known)
    with opening:
        say(sentence, "verdict")
    show_chart(bars)
    show_grid(shown, "feature-ranking", lambda: _with_ranks(study, study.ranked(selector, size)), column_config=FORMATS)
    say(f"The last columns give each selector's rank; AW-SVM, AW-LR and AW-DT are the voters. {RANKING_NOTE}", "quiet")
    say(recorded_note(study), "quiet")
    return selector, size


def _ranking(study: SelectorStudy, selector: str, size: int, known: tuple[str, ...]) -> tuple[str, Chart, pd.DataFrame]:
    top = study.top(selector, size)
    shown = _with_ranks(study, feature_table(top))
    if known:
        shown.insert(2, "Truly matters", top["feature"].isin(known))
    bars = figures.top_features(top.head(MOST_BARS), study.cohort.positive)
    return (
        _sentence(top, SELECTOR_LABELS[selector], known),
        Chart("top-features", "The top features, best first", bars, top),
        shown,
    )


def _with_ranks(study: SelectorStudy, table: pd.DataFrame) -> pd.DataFrame:
    return table.join(study.ranks.rename(columns=SELECTOR_LABELS))


def _sentence(top: pd.DataFrame, selector: str, known: tuple[str, ...]) -> str:
    reliable, columns = int((top["chosen"] >= RELIABLE).sum()), top["column"].nunique()
    truth = f" In this simulation, {top['feature'].isin(known).sum()} of them truly matter." if known else ""
    origin = f", from {columns} of your columns" * (columns < len(top))
    return (
        f"{selector} puts {listed(list(top['label'].head(1)))} first. Of its top {len(top)}{origin}, {reliable} came "
        f"up in at least {RELIABLE:.0%} of the folds.{truth}"
    )


def show_feature(study: SelectorStudy, selector: str) -> None:
    st.subheader("One feature at a time", anchor=False)
    positions = once(_positions, study, selector)
    label = remembered(st.selectbox, "Feature, best first", "feature", next(iter(positions)), options=list(positions))
    charts, closest = once(_one_feature, study, positions[label])
    *places, last = chart_row("feature", len(charts) + 1)
    for place, own in zip(places, charts, strict=True):
        with place:
            show_chart(own)
    with last, st.container(gap="xsmall"):
        say("Closest stand-ins", "caption")
        show_table(closest.assign(Correlation=closest["Correlation"].map("{:.2f}".format)), "stand-ins", closest)
        say("A selector often keeps just one of several features that say the same.", "quiet")


def _positions(study: SelectorStudy, selector: str) -> dict[str, int]:
    labels = study.ranked(selector, study.headline_size)["label"].head(MOST_OPTIONS)
    return dict(zip(labels.tolist(), labels.index.tolist(), strict=True))


def _one_feature(study: SelectorStudy, position: int) -> tuple[list[Chart], pd.DataFrame]:
    assert study.ranking is not None
    cohort, (label, own_auc) = study.cohort, study.ranking.effects.loc[position, ["label", "own_auc"]]
    shares = features.distribution(cohort, position)
    bars = figures.distribution(shares, label, cohort.positive, cohort.negative)
    charts = [Chart("distribution", "Distribution by outcome", bars, shares)]
    # There is no AUC where one class has no value.
    if pd.notna(own_auc):
        curve = features.own_roc(cohort, position, 1 if own_auc >= 0.5 else -1)
        name = f"High values flag: AUC {own_auc:.2f}" if own_auc >= 0.5 else f"Low values flag: AUC {1 - own_auc:.2f}"
        charts.append(Chart("own-roc", "Its own ROC curve, on all patients", figures.own_roc(curve, name), curve))
    closest = features.stand_ins(cohort, position)
    return charts, closest.rename(columns={"label": "Feature", "correlation": "Correlation"})


def show_agreement(study: SelectorStudy, size: int) -> None:
    st.subheader("Do the selectors agree?", anchor=False)
    if size < study.most_ranked:
        show_charts(once(_agreement, study, size))
    else:
        say("At this size every list holds every feature that the filter kept. Choose fewer, or keep more.")


def _agreement(study: SelectorStudy, size: int) -> list[Chart]:
    shared, stable = study.overlap(size), study.stability(size)
    caution = (
        "0 is chance, and 1 the same list every time. Folds share most of their patients, so a new cohort "
        "would agree less."
    )
    return [
        Chart(
            "overlap",
            f"Features in common, of the top {shared.iat[0, 0]}",
            figures.overlap(shared),
            shared.reset_index(names="method"),
        ),
        Chart("stability", "Stability from fold to fold", figures.stability(stable), stable, caution),
    ]
