"""The controls of the Panel screen, and whether the columns were settled before any ranking was seen."""

from dataclasses import replace

import streamlit as st

from mcf.cohort.cohort import require_features
from mcf.project.options import changed_options
from mcf.selectors import PAPER_SELECTORS, SELECTORS
from mcf.settings.panel import USUAL_SELECTOR, PanelSelection, PanelSettings
from mcf.studies.panel.choice import USUAL_SIZE
from mcf.tables.wording import counted, listed
from mcf.ui.compare import ask_comparison
from mcf.ui.panel.named import ask_named
from mcf.ui.text import say
from mcf.ui.widgets import ask_columns, ask_prevalence, remembered
from mcf.ui.workspace import Workspace
from mcf.views.methods import selection_text

DEFAULT = PanelSettings()
SIZES = (*range(1, 21), 25, 30, 40, 50, 75, 100)
POOLS = {"paper": PAPER_SELECTORS, "all": tuple(SELECTORS)}
HINDSIGHT = (
    "The result is marked optimistic while that stands. "
    "If a column gives the outcome away, keep it out all the same, and test the panel on new patients."
)


def ask_settings(workspace: Workspace, is_named: bool) -> PanelSettings | None:
    """None while predictors are still to be named."""
    require_features(workspace.project.cohort)
    if (settings := ask_named(workspace) if is_named else _ask_search(workspace)) is None:
        return None
    with st.expander("Folds" if is_named else "Folds and filter"):
        return _ask_design(workspace, settings)


def _ask_search(workspace: Workspace) -> PanelSettings:
    cohort = workspace.project.cohort
    sizes = {0: "Recommend one"} | {n: counted(n, "measurement") for n in SIZES if n <= len(cohort.columns)}
    about = (
        f"The recommendation is {USUAL_SIZE}, or fewer with few events, unless your patients clearly favour another "
        "size. A category counts as one, and so does each column that is always included."
    )
    size = remembered(st.selectbox, "Panel size", "panel size", 0, options=sizes, help=about)
    pools = {"paper": "Any of the five", "all": "Any, with rivals"}
    labels = {key: selector.label for key, selector in SELECTORS.items()} | pools
    about = "Given several, the procedure keeps MCF-RFE unless another is clearly better."
    selector = remembered(st.selectbox, "Selector", "panel selector", USUAL_SELECTOR, options=labels, help=about)
    force = _ask_columns(
        workspace, "Always include", "panel force", "Such as a marker that you trust. It counts towards the size."
    )
    bar = _ask_columns(workspace, "Never include", "panel bar", "Such as a test that is costly or invasive.")
    baseline, against = ask_comparison(workspace.project)
    # A score that was a feature is barred by being a rival.
    barred = (*bar, *(name for name in against if name in cohort.columns))
    return PanelSettings(
        n_features=size or None,
        selectors=POOLS.get(selector, (selector,)),
        force=force,
        bar=bar,
        baseline=baseline,
        against=against,
        preparation=workspace.project.preparation,
        prespecified=_prespecified(workspace, force, barred, baseline),
    )


def _ask_columns(workspace: Workspace, label: str, key: str, about: str) -> tuple[str, ...]:
    return tuple(sorted(ask_columns(label, key, workspace.project.cohort.columns, about)))


def _prespecified(
    workspace: Workspace, force: tuple[str, ...], bar: tuple[str, ...], baseline: tuple[str, ...]
) -> bool | None:
    audit, cohort = workspace.project.audit, workspace.project.cohort
    audit.note_lists(force=force, bar=bar)
    if not audit.saw_ranking(cohort):
        say("Settle these, and the columns on the Data screen, before you see any ranking or panel.", "quiet")
    if changed := audit.columns_in_hindsight(cohort):
        say(f"The columns in use changed after you saw a ranking ({listed(changed, 3)}). {HINDSIGHT}", "warning")
        return False
    if audit.lists_in_hindsight(cohort, force=force, bar=bar, baseline=baseline):
        say(f"These lists changed after you saw a ranking. {HINDSIGHT}", "warning")
        return False
    return True if force or bar else None


def _ask_design(workspace: Workspace, settings: PanelSettings) -> PanelSettings:
    about = "Each is held out in turn from the whole procedure. Fewer are used if the rarer class cannot fill them."
    folds = remembered(
        st.number_input, "Outer folds", "panel folds", DEFAULT.folds, min_value=3, max_value=20, help=about
    )
    repeats = DEFAULT.repeats
    if workspace.project.cohort.sites is None:
        about = "The folds are dealt afresh so many times. More repeats make the result depend less on the seed."
        repeats = remembered(
            st.number_input, "Repeats", "panel repeats", repeats, min_value=1, max_value=20, help=about
        )
    seed = remembered(st.number_input, "Seed", "panel seed", DEFAULT.seed, min_value=0, max_value=999_999)
    settings = replace(settings, folds=folds, repeats=repeats, seed=seed)
    if settings.predictors:
        return settings
    compared = workspace.project.latest("select")
    selection = PanelSelection(**changed_options(compared.settings.selection) if compared else {})
    ranking = selection_text(selection, settings.selectors, timed=workspace.project.cohort.time is not None)
    st.caption("What you change on the Selectors screen carries over.", help=ranking)
    return replace(settings, selection=selection)


def ask_model_prevalence(key: str, present: float, horizon: float | None) -> float | None:
    """A Cox model, which has a `horizon`, has no prevalence to ask for."""
    about = "The prevalence where the panel will be used. It moves every risk (the intercept), but not the AUC."
    return ask_prevalence(key, present, about, 0.01) if horizon is None else None
