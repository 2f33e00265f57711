"""The controls of the Selectors screen."""

from collections.abc import Callable

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mcf.cohort.cohort import Cohort, require_features
from mcf.cohort.preparation import Preparation
from mcf.figures.selectors import chi_square_scores
from mcf.selectors import PAPER_SELECTORS, PRESETS, SELECTORS, ChiSquareScores, SelectorSettings, count_rounds
from mcf.settings.selection import SelectorStudySettings
from mcf.studies.features import filter_scores
from mcf.studies.splits import most_folds
from mcf.ui.charts import chart
from mcf.ui.memo import once
from mcf.ui.text import say
from mcf.ui.widgets import choice, remembered
from mcf.ui.workspace import Workspace

DEFAULT = SelectorStudySettings()
CUTOFFS = (1, 2, 3, 5, 10, 15, 20, 30, 40, 50, 75, 100, 150, 200, 300, 400, 500, 750, 1000, 1500, 2000, 3000, 5000)
P_VALUES = (1e-6, 1e-5, 1e-4, 0.001, 0.005, 0.01, 0.05, 0.1, 0.2, 0.5)
STEPS = {count: str(count) for count in (1, 2, 3, 5, 10, 20, 50)} | {
    share: f"{share:.0%}" for share in (0.05, 0.1, 0.12, 0.2, 0.3, 0.5)
}


def ask_settings(workspace: Workspace) -> SelectorStudySettings:
    require_features(workspace.cohort)
    scores, table = _scores(workspace)
    cutoff = _ask_cutoff(len(table))
    kept = scores.kept(cutoff)

    def named() -> pd.DataFrame:
        workspace.note_ranking_seen()
        return table.assign(kept=table["rank"] <= kept)

    note = f"Keeps {kept:,} of {len(table):,} features. Each fold repeats this filter on its own patients."
    chart(once(_cutoff_figure, workspace.cohort, workspace.preparation, kept), named, "chi-square", note)
    about = (
        "How many of the weakest features SVM-RFE and MCF-RFE drop before refitting. A share is of those that remain."
    )
    step = remembered(st.select_slider, "Dropped each round (RFE step)", "step", 1, options=STEPS, help=about)
    say(f"That is {count_rounds(kept, step):,} rounds of refitting.", "quiet")
    with st.expander("Preset, folds and rivals"):
        return _ask_design(workspace, cutoff, step)


def _scores(workspace: Workspace) -> tuple[ChiSquareScores, pd.DataFrame]:
    return once(filter_scores, workspace.cohort, workspace.preparation)


def _cutoff_figure(cohort: Cohort, preparation: Preparation, kept: int) -> go.Figure:
    return chi_square_scores(once(filter_scores, cohort, preparation)[1], kept)


def _ask_cutoff(features: int) -> float:
    about = "A quick test of each feature on its own keeps the strongest, and the selectors rank those."
    kinds = {"count": "A count", "p": "A p-value"}
    if choice("Chi-square cutoff", "cutoff kind", kinds, help=about) == "p":
        options = {value: f"{value:g}" for value in P_VALUES}
        return remembered(st.select_slider, "Keep features with p up to", "cutoff p", 0.05, options=options)
    # The first count that reaches every feature stands for all of them, as the default does on a narrow table.
    top = max(features, DEFAULT.selection.chi2_keep)
    options = {count: f"{count:,}" for count in CUTOFFS if count < features}
    options |= {top: f"all {features:,}"} if features <= CUTOFFS[-1] else {}
    if len(options) == 1:
        return top
    return remembered(st.select_slider, "Features kept", "cutoff count", DEFAULT.selection.chi2_keep, options=options)


def _ask_design(workspace: Workspace, cutoff: float, step: float) -> SelectorStudySettings:
    presets = {key: preset.label for key, preset in PRESETS.items()}
    about = "The paper gives no settings, so its preset is our reading of it. The recommended one adds penalties."
    preset = remembered(st.selectbox, "Preset", "preset", DEFAULT.selection.preset, options=presets, help=about)
    about = "The patients are split into this many parts, and each part is held out in turn."
    folds = max(2, min(DEFAULT.folds, once(_most_folds, workspace.cohort)))
    folds = remembered(st.number_input, "Folds", "folds", folds, min_value=2, max_value=20, help=about)
    repeats = remembered(st.number_input, "Repeats", "repeats", DEFAULT.repeats, min_value=1, max_value=20)
    seed = remembered(st.number_input, "Seed", "seed", DEFAULT.seed, min_value=0, max_value=999_999)
    others = {key: selector.label for key, selector in SELECTORS.items() if key not in PAPER_SELECTORS}
    rivals = remembered(
        st.multiselect, "Rivals from outside the paper", "rivals", [], options=others, placeholder="None"
    )
    return SelectorStudySettings(
        selectors=(*PAPER_SELECTORS, *(key for key in others if key in rivals)),
        folds=folds,
        repeats=repeats,
        seed=seed,
        selection=SelectorSettings(preset=preset, chi2_keep=cutoff, step=step),
        preparation=workspace.preparation,
    )


def _most_folds(cohort: Cohort) -> int:
    return most_folds(cohort.y, cohort.groups)


def restore(workspace: Workspace, settings: SelectorStudySettings) -> None:
    """Set the controls back to earlier settings."""
    selection, kind = settings.selection, "count" if settings.selection.chi2_keep >= 1 else "p"
    workspace.preparation = settings.preparation
    workspace.choices.update(
        {"cutoff kind": kind, f"cutoff {kind}": selection.chi2_keep, "step": selection.step},
        preset=selection.preset,
        folds=settings.folds,
        repeats=settings.repeats,
        seed=settings.seed,
        rivals=[key for key in settings.selectors if key not in PAPER_SELECTORS],
    )


def growth(workspace: Workspace) -> Callable[[SelectorStudySettings, SelectorStudySettings], float]:
    """A cautious guess at how many times longer new settings take than old ones."""
    scores, _ = _scores(workspace)

    def factor(old: SelectorStudySettings, new: SelectorStudySettings) -> float:
        wider = scores.kept(new.selection.chi2_keep) / scores.kept(old.selection.chi2_keep)
        return min(max(1.0, wider), 20) * new.folds * new.repeats / (old.folds * old.repeats)

    return factor
