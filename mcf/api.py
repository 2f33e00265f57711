"""The studies as single calls, for Python."""

from collections.abc import Iterable, Sequence
from functools import partial

import pandas as pd

from mcf.cohort.cohort import Cohort, build_cohort
from mcf.cohort.preparation import Preparation
from mcf.cohort.question import Question
from mcf.selectors import SelectorSettings
from mcf.studies.panel import PanelStudy, plan_panel
from mcf.studies.panel_further import further_checks
from mcf.studies.panel_settings import PanelSettings
from mcf.studies.runner import Threads, finish
from mcf.studies.selectors import SelectorStudy, SelectorStudySettings, plan_selectors

_DEFAULT = SelectorStudySettings()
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
    `question` takes `negative`, `drop`, `keep`, `group`, `numbers` and `categories`, as the command does.
    """
    selection = SelectorSettings(preset=preset, chi2_keep=chi2_keep, step=step)
    settings = SelectorStudySettings(
        _names(selectors), _names(classifiers), tuple(sizes), folds, repeats, seed, selection, preparation
    )
    return finish(plan_selectors(_cohort(table, outcome, positive, **question), settings), Threads(jobs))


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
    subgroup: str | None = None,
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
        selectors=_names(selectors),
        force=_names(force),
        bar=_names(bar),
        folds=folds,
        seed=seed,
        selection=SelectorSettings(preset=preset, chi2_keep=chi2_keep, step=step),
        preparation=preparation,
        prespecified=prespecified,
        settings_tried=settings_tried,
        prevalence=prevalence,
        subgroup=subgroup,
        site=site,
        shuffles=shuffles,
    )
    cohort, run = _cohort(table, outcome, positive, **question), partial(finish, executor=Threads(jobs))
    checked = further_checks(cohort, settings, lambda: table, run)
    return checked(run(plan_panel(cohort, settings)))


def _cohort(
    table: pd.DataFrame,
    outcome: str,
    positive: object,
    negative: object = None,
    group: object = None,
    **columns: object,
) -> Cohort:
    text = [None if value is None else str(value) for value in (positive, negative, group)]
    named = {role: _names(names) for role, names in columns.items()}
    return build_cohort(table, Question(str(outcome), text[0], text[1], group=text[2], **named))


def _names(names: object) -> tuple[str, ...]:
    return tuple(map(str, names)) if isinstance(names, Iterable) and not isinstance(names, str) else (str(names),)
