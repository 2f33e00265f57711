"""A run.json on the screens: it sets the question and the controls, and its study starts."""

from dataclasses import asdict, replace
from typing import Any

import streamlit as st

from mcf.project.awaited import Recorded
from mcf.project.dataset import Dataset
from mcf.project.fingerprint import READ_OTHERWISE, analysed_digest
from mcf.project.project import Project
from mcf.settings.imbalance import ALL, UNTREATED, ImbalanceSettings
from mcf.settings.models import VIP_FDR
from mcf.settings.panel import PanelSettings
from mcf.studies.imbalance.rounds import rounds
from mcf.ui.compare import AGAINST, BASELINE
from mcf.ui.panel.checks import SITE, SUBGROUPS
from mcf.ui.panel.settings import POOLS
from mcf.ui.runs import START_ON_ARRIVAL
from mcf.ui.selectors.settings import adopt
from mcf.ui.table_one import P_VALUES, VARIABLES
from mcf.ui.widgets import for_outcome
from mcf.ui.workspace import Workspace


def open_record(workspace: Workspace, recorded: Recorded, dataset: Dataset) -> tuple[str, str]:
    """The page to go to, and what to say there. Earlier results on the same table stay, if split the same way."""
    used, old = recorded.input, workspace.project
    same_values = analysed_digest(dataset.ask(used.question).cohort) == used.analysed_sha256
    if old.dataset and old.dataset.origin == dataset.origin and old.file_order == used.file_order:
        old.read_as(dataset)
    else:
        workspace.open(Project(dataset, file_order=used.file_order))
    project = workspace.project
    project.question, project.preparation = used.question, recorded.settings.preparation
    page, set_controls = SCREENS[recorded.study]
    settings = recorded.settings
    project.controls |= {VARIABLES: list(settings.describe), for_outcome(P_VALUES): settings.p_values}
    set_controls(project, replace(settings, describe=(), p_values=False))
    st.session_state[START_ON_ARRIVAL] = recorded.study
    return f"pages/{page}.py", "" if same_values else f"{READ_OTHERWISE} The numbers may differ from the record's."


def _set_imbalance(project: Project, settings: ImbalanceSettings) -> None:
    project.pin("imbalance", settings)
    features = {None: ALL, VIP_FDR: VIP_FDR}.get(settings.screen, "top")
    project.controls |= asdict(settings.models) | asdict(settings.vip_screen)
    project.controls |= {
        "imbalance features": features,
        "imbalance selector": settings.screen,
        "imbalance size": settings.n_features,
        "imbalance design": "folds" if settings.folds else "halves",
        **({"imbalance folds": settings.folds} if settings.folds else {}),
        "imbalance rounds" if settings.folds else "imbalance halves": rounds(project.cohort, settings),
        "treatment": settings.treatment or UNTREATED,
        "methods": list(settings.methods),
        "imbalance preset": settings.selection.preset,
        "rus": settings.rus_classifier,
        "imbalance seed": settings.seed,
    }


def _set_panel(project: Project, settings: PanelSettings) -> None:
    project.audit.note_recorded(project.cohort, settings.honest, settings.prespecified, settings.settings_tried)
    if settings.preparation.shapes:
        project.preparation = replace(settings.preparation, shapes=None)
    # The screen adds these to a finished panel.
    later: dict[str, Any] = {"settings_tried": 1, "prevalence": None, "subgroup": (), "site": None, "shuffles": 0}
    project.pin("fit", replace(settings, **later))
    pools = {selectors: name for name, selectors in POOLS.items()}
    project.controls |= {
        "panel task": "named" if settings.predictors else "find",
        "panel size": settings.n_features or 0,
        "panel selector": pools.get(settings.selectors, settings.selectors[0]),
        "panel force": list(settings.force),
        "panel bar": list(settings.bar),
        "panel predictors": list(settings.predictors),
        "panel curve": list(settings.curve),
        "panel log": list(settings.log_of),
        **{f"panel reference of {name}": level for name, level in settings.references.items()},
        BASELINE: list(settings.baseline),
        AGAINST: list(settings.against),
        "panel folds": settings.folds,
        "panel repeats": settings.repeats,
        "panel seed": settings.seed,
        for_outcome("panel prevalence"): settings.prevalence and 100 * settings.prevalence,
        SUBGROUPS: list(settings.subgroup),
        SITE: settings.site,
        "panel shuffles": settings.shuffles,
    }


SCREENS: dict[str, Any] = {
    "select": ("selectors", adopt),
    "imbalance": ("imbalance", _set_imbalance),
    "fit": ("panel", _set_panel),
}
