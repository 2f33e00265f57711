"""The studies as single calls, for Python."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import fields
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mcf.cohort.cohort import Cohort, build_cohort
from mcf.cohort.leaks import GAP_COUNT, QUERIED_CODES
from mcf.cohort.preparation import Preparation
from mcf.cohort.question import Question
from mcf.errors import InputError
from mcf.execution.local import Local
from mcf.execution.runner import finish
from mcf.parsing import texts
from mcf.project.reading import read_example
from mcf.selectors import SelectorSettings
from mcf.settings.imbalance import ImbalanceSettings, SimulationSettings
from mcf.settings.models import ModelSettings, VipScreen
from mcf.settings.panel import PanelSettings
from mcf.settings.selection import SelectorStudySettings
from mcf.studies.imbalance.study import ImbalanceStudy, plan_imbalance
from mcf.studies.panel.further import further_checks
from mcf.studies.panel.study import PanelStudy, plan_panel
from mcf.studies.selectors import SelectorStudy, plan_selectors
from mcf.studies.simulation import Simulation, plan_simulation
from mcf.tables import Reading, join
from mcf.tables.reader import table_with_warnings
from mcf.tables.wording import listed

_DEFAULT = SelectorStudySettings()
_IMBALANCE = ImbalanceSettings()
_GRID = SimulationSettings()
_PANEL = PanelSettings()


def compare_selectors(
    table: pd.DataFrame,
    outcome: str,
    positive: object = None,
    *,
    selectors: Sequence[str] = _DEFAULT.selectors,
    classifiers: Sequence[str] = _DEFAULT.classifiers,
    sizes: Iterable[int] = _DEFAULT.sizes,
    chi2_keep: float = _DEFAULT.selection.chi2_keep,
    step: float = _DEFAULT.selection.step,
    preset: str = _DEFAULT.selection.preset,
    folds: int = _DEFAULT.folds,
    repeats: int = _DEFAULT.repeats,
    preparation: Preparation = _DEFAULT.preparation,
    seed: int = 0,
    jobs: int | None = None,
    **question: object,
) -> SelectorStudy:
    """Cross-validate feature selectors on the same folds.

    The result has `summary`, `predictions` and `features`, and `cohort.findings` says what the checks found.
    `question` takes the command's options for the question, such as `negative`, `drop`, `only` and `group`.
    """
    selection = SelectorSettings(preset=preset, chi2_keep=chi2_keep, step=step)
    settings = SelectorStudySettings(
        texts(selectors), texts(classifiers), tuple(sizes), folds, repeats, seed, selection, preparation
    )
    return finish(plan_selectors(_cohort(table, outcome, positive, **question), settings), Local(jobs))


def compare_imbalance(
    table: pd.DataFrame,
    outcome: str,
    positive: object = None,
    *,
    methods: Sequence[str] = _IMBALANCE.methods,
    repeats: int | None = None,
    folds: int | None = None,
    treatment: str | None = None,
    rus_classifier: str = _IMBALANCE.rus_classifier,
    screen: str | None = None,
    n_features: int = _IMBALANCE.n_features,
    vip: float = _IMBALANCE.vip_screen.vip,
    fdr: float = _IMBALANCE.vip_screen.fdr,
    components: int = _IMBALANCE.vip_screen.components,
    chi2_keep: float = _IMBALANCE.selection.chi2_keep,
    step: float = _IMBALANCE.selection.step,
    preset: str = _IMBALANCE.selection.preset,
    preparation: Preparation = _IMBALANCE.preparation,
    seed: int = 0,
    jobs: int | None = None,
    **more: Any,
) -> ImbalanceStudy:
    """Compare methods for a rare outcome on 100 stratified halves, or on `folds`.

    A `screen` ("vip-fdr" or a selector) and a `treatment` each run beside the plain methods. The result has `summary`,
    `predictions`, `timing`, `calibration`, `changes` and `features`. `more` takes the models' settings, such as
    `xgboost_depth`, and the rest of the question, as in `compare_selectors`.
    """
    models = ModelSettings(**{own.name: more.pop(own.name) for own in fields(ModelSettings) if own.name in more})
    settings = ImbalanceSettings(
        methods=texts(methods),
        repeats=repeats,
        folds=folds,
        screen=screen,
        n_features=n_features,
        treatment=treatment,
        rus_classifier=rus_classifier,
        seed=seed,
        vip_screen=VipScreen(vip, fdr, components),
        models=models,
        selection=SelectorSettings(preset=preset, chi2_keep=chi2_keep, step=step),
        preparation=preparation,
    )
    return finish(plan_imbalance(_cohort(table, outcome, positive, **more), settings), Local(jobs))


def simulate(
    *,
    methods: Sequence[str] = _GRID.methods,
    repeats: int = _GRID.repeats,
    theta: float | Sequence[float] = _GRID.theta,
    noise: int | Sequence[int] = _GRID.noise,
    minority: int | Sequence[int] = _GRID.minority,
    majority: int | Sequence[int] = _GRID.majority,
    correlation: float = _GRID.correlation,
    preset: str = _GRID.preset,
    seed: int = 0,
    jobs: int | None = None,
) -> Simulation:
    """Score the imbalance methods on made-up patients whose best possible AUC is `theta`: by default, the paper's grid.

    The result has `summary`, with a row for each condition and method, and `aucs`, with one for each repeat too.
    """
    theta, noise, minority, majority = (tuple(np.ravel(own).tolist()) for own in (theta, noise, minority, majority))
    settings = SimulationSettings(texts(methods), repeats, theta, noise, minority, majority, correlation, preset, seed)
    return finish(plan_simulation(None, settings), Local(jobs))


def fit_panel(
    table: pd.DataFrame,
    outcome: str,
    positive: object = None,
    *,
    n_features: int | None = None,
    sizes: Iterable[int] = _PANEL.sizes,
    selectors: Sequence[str] = _PANEL.selectors,
    force: Sequence[str] = (),
    bar: Sequence[str] = (),
    prespecified: bool | None = None,
    settings_tried: int = 1,
    prevalence: float | None = None,
    subgroup: Sequence[str] = (),
    site: str | None = None,
    shuffles: int = 0,
    chi2_keep: float = _PANEL.selection.chi2_keep,
    step: float = _PANEL.selection.step,
    preset: str = _PANEL.selection.preset,
    folds: int = _PANEL.folds,
    preparation: Preparation = _PANEL.preparation,
    seed: int = 0,
    jobs: int | None = None,
    **question: object,
) -> PanelStudy:
    """Make a panel, and measure the whole procedure by nested cross-validation.

    The result has `model`, which can `predict` and `save`, and `summary`, `features` and `predictions`. `subgroup`,
    `site` and `shuffles` add `subgroups`, `sites` and `shuffle_test`. With `force` or `bar` the AUC is reported as
    optimistic, unless `prespecified` says that the lists were settled before any ranking of these patients was seen.
    """
    settings = PanelSettings(
        n_features=n_features,
        sizes=tuple(sizes),
        selectors=texts(selectors),
        force=texts(force),
        bar=texts(bar),
        folds=folds,
        seed=seed,
        selection=SelectorSettings(preset=preset, chi2_keep=chi2_keep, step=step),
        preparation=preparation,
        prespecified=prespecified,
        settings_tried=settings_tried,
        prevalence=prevalence,
        subgroup=texts(subgroup),
        site=site,
        shuffles=shuffles,
    )
    cohort, run = _cohort(table, outcome, positive, **question), partial(finish, executor=Local(jobs))
    checked = further_checks(cohort, settings, lambda: table, run)
    return checked(run(plan_panel(cohort, settings)))


def example(key: str) -> pd.DataFrame:
    """A built-in table: "breast-cancer", "records" or "metabolomics"."""
    return read_example(key).table


def join_tables(
    left: pd.DataFrame, right: pd.DataFrame, on: str | None = None, right_on: str | None = None
) -> pd.DataFrame:
    """Add the columns of `right`, matching rows by an ID column, as `--join` does. A warning gives the counts."""
    joined = join(Reading(left, "the first table", ""), Reading(right, "the second table", ""), on, right_on)
    return table_with_warnings(joined)


def _cohort(table: pd.DataFrame, outcome: str, positive: Any, group: object = None, **lists: Any) -> Cohort:
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"The table must be a DataFrame, not {type(table).__name__}. For a file, use mcf.read_table.")
    cohort = build_cohort(table, Question(str(outcome), positive, group=None if group is None else str(group), **lists))
    if queried := [finding.column for finding in cohort.findings if finding.code in QUERIED_CODES]:
        warnings.warn(f"May give the outcome away: {listed(queried)}. See `cohort.findings`.", stacklevel=3)
    for finding in (finding for finding in cohort.findings if finding.code in (GAP_COUNT, "outcome-left-out")):
        warnings.warn(finding.message, stacklevel=3)
    return cohort
