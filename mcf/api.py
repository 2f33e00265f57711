"""The studies as single calls, for Python."""

from collections.abc import Iterable, Sequence

import pandas as pd

from mcf.cohort.cohort import Cohort, build_cohort
from mcf.cohort.preparation import Preparation
from mcf.cohort.question import Question
from mcf.selectors import SelectorSettings
from mcf.studies.runner import Threads, finish
from mcf.studies.selectors import SelectorStudy, SelectorStudySettings, plan_selectors

_DEFAULT = SelectorStudySettings()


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
