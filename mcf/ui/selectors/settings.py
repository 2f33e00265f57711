"""The controls of the Selectors screen."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mcf.cohort.cohort import Cohort, require_features
from mcf.cohort.preparation import Preparation
from mcf.figures.selectors import chi_square_scores
from mcf.project.options import changed_options, from_options
from mcf.project.project import Project
from mcf.selectors import PAPER_SELECTORS, PRESETS, SELECTORS, ChiSquareScores, SelectorSettings, count_rounds
from mcf.settings.selection import SelectorStudySettings
from mcf.studies.baseline import require_baseline
from mcf.studies.features import filter_scores
from mcf.studies.splits import rarer_count
from mcf.tables.wording import counted
from mcf.ui.charts import chart
from mcf.ui.compare import BASELINE, ask_comparison, chosen_baseline
from mcf.ui.memo import once
from mcf.ui.shapes import ask_shapes
from mcf.ui.text import say
from mcf.ui.widgets import bound
from mcf.ui.workspace import Workspace

DEFAULT = SelectorStudySettings()
CUTOFFS = (1, 2, 3, 5, 10, 15, 20, 30, 40, 50, 75, 100, 150, 200, 300, 400, 500, 750, 1000, 1500, 2000, 3000, 5000)
P_VALUES = (1e-6, 1e-5, 1e-4, 0.001, 0.005, 0.01, 0.05, 0.1, 0.2, 0.5)
STEPS = {count: str(count) for count in (1, 2, 3, 5, 10, 20, 50)} | {
    share: f"{share:.0%}" for share in (0.05, 0.1, 0.12, 0.2, 0.3, 0.5)
}


def asked_settings(project: Project) -> SelectorStudySettings:
    """The settings that the controls stand at."""
    folds = max(2, min(DEFAULT.folds, once(_most_folds, project.cohort)))
    settings = from_options(SelectorStudySettings, {"folds": folds} | project.controls.get("select", {}))
    return replace(settings, preparation=project.preparation, baseline=chosen_baseline(project))


def adopt(project: Project, settings: SelectorStudySettings) -> None:
    project.preparation = settings.preparation
    project.controls[BASELINE] = list(settings.baseline)
    project.controls["select"] = changed_options(replace(settings, preparation=Preparation(), baseline=())) | {
        "folds": settings.folds
    }


def _set(project: Project, **options: Any) -> None:
    project.controls["select"] = project.controls.get("select", {}) | options


def _ask(
    project: Project, widget: Callable[..., Any], label: str, owner: Any, name: str, key: str = "", **more: Any
) -> None:
    """A control for one field of the settings `owner`. A slider also offers a value that came from a saved run."""
    value = getattr(owner, name)
    if widget is st.select_slider and value not in more["options"]:
        more["options"] = more["options"] | {value: f"{value:g}"}
    bound(widget, label, key or name, value, lambda new: _set(project, **{name: new}), **more)


def ask_settings(workspace: Workspace) -> SelectorStudySettings:
    project = workspace.project
    require_features(cohort := project.cohort)
    first_filter = st.container(gap="xsmall")
    # Drawn first, so that a baseline that is refused can be changed.
    ask_comparison(project, scores=False)
    settings = asked_settings(project)
    with first_filter:
        _ask_filter_and_step(workspace, settings)
    if project.audit.lists_in_hindsight(cohort, baseline=settings.baseline):
        say("The baseline changed after you saw a ranking, so these figures may be optimistic.", "warning")
    with st.expander("Preset, folds and rivals"):
        _ask_design(project, settings)
    return settings


def _ask_filter_and_step(workspace: Workspace, settings: SelectorStudySettings) -> None:
    project, cohort = workspace.project, workspace.project.cohort
    scores, table = _scores(workspace)
    _ask_cutoff(project, settings.selection, len(table))
    kept = scores.kept(settings.selection.chi2_keep)

    def named() -> pd.DataFrame:
        project.note_ranking_seen(cohort)
        return table.assign(kept=table["rank"] <= kept)

    note = f"Keeps {kept:,} of {len(table):,} features. Each fold repeats this filter on its own patients."
    chart(once(_cutoff_figure, cohort, project.preparation, settings.baseline, kept), named, "chi-square", note)
    about = (
        "How many of the weakest features SVM-RFE and MCF-RFE drop before refitting. A share is of those that remain."
    )
    label = "Dropped each round (RFE step)"
    _ask(project, st.select_slider, label, settings.selection, "step", options=STEPS, help=about)
    say(f"That is {counted(count_rounds(kept, settings.selection.step), 'round')} of refitting.", "quiet")


def _scores(workspace: Workspace) -> tuple[ChiSquareScores, pd.DataFrame]:
    project = workspace.project
    require_baseline(project.cohort, baseline := chosen_baseline(project), project.preparation)
    return once(filter_scores, project.cohort, project.preparation, baseline)


def _cutoff_figure(cohort: Cohort, preparation: Preparation, baseline: tuple[str, ...], kept: int) -> go.Figure:
    return chi_square_scores(once(filter_scores, cohort, preparation, baseline)[1], kept)


def _ask_cutoff(project: Project, selection: SelectorSettings, features: int) -> None:
    def switch(kind: str) -> None:
        _set(project, chi2_keep=0.05 if kind == "p" else DEFAULT.selection.chi2_keep)

    about = "A quick test of each feature on its own keeps the strongest, and the selectors rank those."
    kinds, kind = {"count": "A count", "p": "A p-value"}, "count" if selection.chi2_keep >= 1 else "p"
    more: dict[str, Any] = {"options": kinds, "required": True, "wrap": True, "help": about}
    bound(st.segmented_control, "First filter (chi-square cutoff)", "cutoff kind", kind, switch, **more)
    if kind == "p":
        label, options = "Keep features with p up to", {value: f"{value:g}" for value in P_VALUES}
    else:
        label, options = "Features kept", {count: f"{count:,}" for count in CUTOFFS if count < features}
        # One count that reaches every feature stands for all of them, as the default does on a narrow table.
        if (asked := selection.chi2_keep) >= features or features <= CUTOFFS[-1]:
            options[asked if asked >= features else max(features, DEFAULT.selection.chi2_keep)] = f"all {features:,}"
    if len(options) > 1:
        _ask(project, st.select_slider, label, selection, "chi2_keep", f"cutoff {kind}", options=options)


def _ask_design(project: Project, settings: SelectorStudySettings) -> None:
    presets = {key: preset.label for key, preset in PRESETS.items()}
    about = "The paper gives no settings, so its preset is our reading of it. The recommended one adds penalties."
    _ask(project, st.selectbox, "Preset", settings.selection, "preset", options=presets, help=about)
    ask_shapes(project)
    about = "The patients are split into this many parts, and each part is held out in turn."
    ranges = {"folds": (2, 20), "repeats": (1, 20), "seed": (0, 999_999)}
    if project.cohort.sites is not None:
        del ranges["repeats"]
    for name, (low, high) in ranges.items():
        limits: dict[str, Any] = {"min_value": low, "max_value": max(high, getattr(settings, name))}
        _ask(project, st.number_input, name.title(), settings, name, help=about if name == "folds" else None, **limits)
    others = {key: selector.label for key, selector in SELECTORS.items() if key not in PAPER_SELECTORS}

    def add(rivals: list[str]) -> None:
        _set(project, selectors=[*PAPER_SELECTORS, *(key for key in others if key in rivals)])

    rivals = [key for key in settings.selectors if key in others]
    bound(st.multiselect, "Rivals from outside the paper", "rivals", rivals, add, options=others, placeholder="None")


def _most_folds(cohort: Cohort) -> int:
    return rarer_count(cohort.target, cohort.groups)


def growth(workspace: Workspace) -> Callable[[SelectorStudySettings, SelectorStudySettings], float]:
    """A cautious guess at how many times longer new settings take than old ones."""
    scores, _ = _scores(workspace)

    def factor(old: SelectorStudySettings, new: SelectorStudySettings) -> float:
        wider = scores.kept(new.selection.chi2_keep) / scores.kept(old.selection.chi2_keep)
        return min(max(1.0, wider), 20) * new.folds * new.repeats / (old.folds * old.repeats)

    return factor
