"""The controls of the Imbalance screen."""

from dataclasses import fields
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mcf.cohort.cohort import Cohort
from mcf.models.treatments import TREATMENTS
from mcf.models.trees import WIDE_FEATURES
from mcf.selectors import PRESETS, SELECTORS, SelectorSettings
from mcf.settings.imbalance import (
    ALL,
    METHOD_LABELS,
    METHODS,
    PAPER_METHODS,
    PAPER_REPEATS,
    UNDER_SAMPLED,
    UNTREATED,
    ImbalanceSettings,
)
from mcf.settings.models import MOST_COMPONENTS, VIP_FDR, ModelSettings, VipScreen
from mcf.studies.imbalance.rounds import rounds, useful_halves
from mcf.studies.splits import SITE_FOLDS
from mcf.ui.text import say
from mcf.ui.widgets import choice, grid, remembered
from mcf.ui.workspace import Workspace

DEFAULT = ImbalanceSettings()
REPEATS = (2, 5, 10, 20, 50, PAPER_REPEATS)
FDRS = {value: f"{value:g}" for value in (0.001, 0.01, 0.05, 0.1, 0.2, 0.3, 0.5)} | {1.0: "any"}


def ask_settings(workspace: Workspace) -> ImbalanceSettings:
    left, right = st.columns([2, 1], gap="medium")
    with left:
        features = _ask_features(workspace)
    with st.expander("Treatments, methods and splits"):
        methods = _ask_methods()
        splits = _ask_splits(workspace.project.cohort, right)
        expert = _ask_expert(features.get("screen") == VIP_FDR)
    return ImbalanceSettings(**features, **methods, **splits, **expert, preparation=workspace.project.preparation)


def _ask_features(workspace: Workspace) -> dict[str, Any]:
    kinds = {ALL: "All", VIP_FDR: "Also the paper's filter", "top": "Also a selector's best"}
    about = "A filter keeps only promising features. It is redone on each training part, and shown beside all features."
    kind = choice("Features", "imbalance features", kinds, help=about)
    if kind == ALL:
        return {}
    left, right = st.columns(2)
    if kind == VIP_FDR:
        about = "Variable importance in a PLS-DA. The average feature has about 1."
        limits = {"min_value": 0.0, "max_value": 3.0, "step": 0.1, "format": "%.1f"}
        vip = remembered(left.slider, "Importance above (VIP)", "vip", DEFAULT.vip_screen.vip, help=about, **limits)
        about = "Each feature is tested on its own. This is the share of false finds that you accept."
        label = "False discoveries up to (FDR)"
        fdr = remembered(right.select_slider, label, "fdr", DEFAULT.vip_screen.fdr, options=FDRS, help=about)
        components = workspace.project.controls.get("components", DEFAULT.vip_screen.components)
        return {"screen": VIP_FDR, "vip_screen": VipScreen(round(vip, 1), fdr, components)}
    selectors = {key: selector.label for key, selector in SELECTORS.items()}
    most = workspace.project.cohort.n_features
    size = min(DEFAULT.n_features, most)
    return {
        "screen": remembered(left.selectbox, "Selector", "imbalance selector", "mcf-rfe", options=selectors),
        "n_features": remembered(right.number_input, "How many", "imbalance size", size, min_value=1, max_value=most),
    }


def _ask_splits(cohort: Cohort, in_view: DeltaGenerator) -> dict[str, Any]:
    """How many there are is asked `in_view`, since that decides the wait."""
    ask_folds = partial(remembered, in_view.number_input, "Folds", "imbalance folds", min_value=2, max_value=20)
    if cohort.sites is not None:
        return {"folds": ask_folds(SITE_FOLDS, help="Each holds out whole sites, so there may be fewer."), "repeats": 1}
    about = "The paper trains on a random half and scores the other, many times. Folds train on more of the patients."
    if choice("Splits", "imbalance design", {"halves": "Halves", "folds": "Folds"}, help=about) == "folds":
        folds = ask_folds(5)
        repeats = remembered(in_view.number_input, "Repeats", "imbalance rounds", 1, min_value=1, max_value=20)
        return {"folds": folds, "repeats": repeats}
    useful = useful_halves(cohort)
    start, options = min(useful, 5 if cohort.X.shape[1] > WIDE_FEATURES else 20), sorted({*REPEATS, useful})
    about = f"More repeats give steadier figures. The paper has {PAPER_REPEATS}."
    if useful < PAPER_REPEATS:
        about += f" On this table, more than {useful} hardly narrow the intervals."
    repeats = remembered(in_view.select_slider, "Repeats", "imbalance halves", start, options=options, help=about)
    return {"repeats": repeats}


def _ask_methods() -> dict[str, Any]:
    treatments = {UNTREATED: "None"} | {key: treatment.label for key, treatment in TREATMENTS.items()}
    treatment = choice("Compare with a treatment of the imbalance", "treatment", treatments)
    if treatment != UNTREATED:
        say(f"{TREATMENTS[treatment].description} Only the training patients are treated.", "quiet")
    five = {key: METHOD_LABELS[key] for key in PAPER_METHODS}
    chosen = remembered(st.pills, "The paper's methods", "methods", list(five), options=five, selection_mode="multi")
    return {
        "methods": tuple(key for key, method in METHODS.items() if method.reference or key in chosen),
        "treatment": None if treatment == UNTREATED else treatment,
    }


def _ask_expert(has_vip_filter: bool) -> dict[str, Any]:
    with st.expander("Expert settings", type="compact"):
        places = st.columns(3)
        presets = {key: preset.label for key, preset in PRESETS.items()}
        about = "The paper's XGBoost has a squared-error loss, whose scores are not risks."
        preset = remembered(
            places[0].selectbox, "Preset", "imbalance preset", "recommended", options=presets, help=about
        )
        after = {key: METHOD_LABELS[key] for key in UNDER_SAMPLED}
        rus = remembered(places[1].selectbox, "After under-sampling", "rus", DEFAULT.rus_classifier, options=after)
        seed = remembered(
            places[2].number_input, "Seed", "imbalance seed", DEFAULT.seed, min_value=0, max_value=999_999
        )
        models = _ask_models()
        if has_vip_filter:
            field, limits = st.columns(3)[0].number_input, {"min_value": 1, "max_value": MOST_COMPONENTS}
            remembered(field, "PLS-DA components", "components", DEFAULT.vip_screen.components, **limits)
    return {"rus_classifier": rus, "seed": seed, "selection": SelectorSettings(preset), "models": models}


def _ask_models() -> ModelSettings:
    values, numbers = {}, [setting for setting in fields(ModelSettings) if setting.type is not bool]
    for place, setting in zip(grid(len(numbers)), numbers, strict=False):
        about = setting.metadata
        limits = {"min_value": about["low"], "max_value": about["high"]}
        style = {"format": "%g"} if isinstance(setting.default, float) else {}
        values[setting.name] = remembered(
            place.number_input, about["about"], setting.name, setting.default, **limits, **style
        )
    return ModelSettings(**values)


def growth(cohort: Cohort, old: ImbalanceSettings, new: ImbalanceSettings) -> float:
    """A cautious guess at how many times longer new settings take than old ones."""

    def work(settings: ImbalanceSettings) -> float:
        trees = settings.models.xgboost_trees + settings.models.sgbt_trees + settings.models.rf_trees
        return len(settings.arms) * rounds(cohort, settings) * (2 * (settings.folds or 1) - 1) * trees

    return work(new) / work(old)
