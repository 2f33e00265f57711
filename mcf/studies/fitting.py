"""The task that every study is made of: fit candidates on one split, and score the held-out patients."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from mcf.arrays import Floats, Ints, Matrix
from mcf.cohort.cohort import Cohort
from mcf.cohort.preparation import Preparation
from mcf.models.linear import score_sizes
from mcf.selectors import PRESETS, SelectorSettings
from mcf.stats.roc import aucs, roc_on_grid
from mcf.studies.fold import Fold
from mcf.studies.splits import Split


@dataclass(frozen=True)
class Candidate:
    """Preparation, then the top `size` features of `selector` (None for all features), then `classifier`."""

    classifier: str
    selector: str | None = None
    size: int | None = None


@dataclass(frozen=True, eq=False)
class SplitFit:
    """A row of each array for each candidate. `rankings` has each selector's top features, best first."""

    split: Split
    scores: Floats
    auc: Floats
    roc: Floats
    rankings: Mapping[str, Ints]


def fit_split(
    cohort: Cohort,
    split: Split,
    candidates: Sequence[Candidate],
    preparation: Preparation,
    selection: SelectorSettings,
) -> SplitFit:
    """Neighbouring candidates that differ only in a growing size are fitted each from the one before."""
    fold = Fold(cohort, split.train, preparation, selection)
    X_test, y_test = fold.rows(split.test), cohort.y[split.test]
    runs = groupby(candidates, key=lambda candidate: (candidate.classifier, candidate.selector))
    scores = np.vstack([_score_run(fold, list(run), X_test) for _, run in runs])
    largest = max(candidate.size or 0 for candidate in candidates)
    selectors = dict.fromkeys(candidate.selector for candidate in candidates if candidate.selector)
    return SplitFit(
        split=split,
        scores=scores,
        auc=aucs(y_test, scores),
        roc=np.array([roc_on_grid(y_test, own) for own in scores]),
        rankings={selector: fold.ranking(selector)[:largest] for selector in selectors},
    )


def _score_run(fold: Fold, run: list[Candidate], X_test: Matrix) -> Floats:
    classifier, selector, available = run[0].classifier, run[0].selector, fold.X.shape[1]
    order = fold.ranker.order(selector) if selector else np.arange(available)
    sizes = [min(candidate.size or available, available) for candidate in run]
    C = PRESETS[fold.selection.preset].classifier_C[classifier]
    return score_sizes(fold.X, fold.y, fold.ranker.scaling, order, sizes, classifier, C, X_test)
