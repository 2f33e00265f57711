"""The task that every study is made of: fit candidates on one split, and score the held-out patients."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from time import thread_time
from typing import Any

import numpy as np
from scipy import sparse

from mcf.arrays import Floats, Ints, Matrix, dense
from mcf.cohort.cohort import Cohort
from mcf.cohort.preparation import Preparation
from mcf.models.classifiers import CLASSIFIERS, linear_C
from mcf.models.linear import Fits, fits_for
from mcf.models.training import TrainingSet
from mcf.models.treatments import TREATMENTS
from mcf.models.vip_filter import vip_kept
from mcf.selectors import SelectorSettings
from mcf.settings.models import VIP_FDR, ModelSettings, VipScreen
from mcf.settings.selection import MODEL_LABELS
from mcf.stats.roc import settled
from mcf.studies.added_value import BASELINE
from mcf.studies.fold import Fold
from mcf.studies.splits import Split


@dataclass(frozen=True)
class Candidate:
    """Preparation, a choice of features, a treatment of the imbalance, then a classifier.

    The features are the top `size` of those that `selector` ranked, or those that pass the `vip` filter, or else all.
    They join the fold's baseline, to which the selector BASELINE adds nothing.
    """

    classifier: str
    selector: str | None = None
    size: int | None = None
    vip: VipScreen | None = None
    treatment: str | None = None
    settings: ModelSettings = field(default_factory=ModelSettings)


@dataclass(frozen=True, eq=False)
class SplitFit:
    """A row of each array for each candidate.

    `rankings` has each selector's top features, best first, and under VIP_FDR those that passed that filter.
    `concordance` is the C-index, which for two classes is the AUC.
    `offered` is how many features the candidate could draw on, which may be under its size.
    `classes` is the weight of positives and of negatives that the classifier was trained on.
    """

    split: Split
    scores: Floats
    auc: Floats
    concordance: Floats
    roc: Floats
    rankings: Mapping[str, Ints]
    offered: Ints
    classes: Floats
    seconds: Floats

    def only(self, rows: list[int]) -> "SplitFit":
        arrays: dict[str, Any] = {
            name: value[rows] for name, value in vars(self).items() if isinstance(value, np.ndarray)
        }
        return replace(self, **arrays)


def fit_split(
    cohort: Cohort,
    split: Split,
    candidates: Sequence[Candidate],
    preparation: Preparation,
    selection: SelectorSettings,
    seed: int = 0,
    rough: bool = False,
    baseline: Sequence[str] = (),
) -> SplitFit:
    """Neighbouring candidates that differ only in a growing size are fitted each from the one before.

    A candidate's scores never depend on which others are fitted beside it. `rough` lets the linear classifiers of a
    long table stop just short of convergence.
    """
    fitter = _Fitter(Fold(cohort, split.train, preparation, selection, baseline), split, seed, rough)
    runs = [list(run) for _, run in groupby(candidates, key=lambda candidate: replace(candidate, size=None))]
    scores, classes, seconds = map(np.concatenate, zip(*map(fitter.fit, runs), strict=True))
    scores = settled(scores)
    tested, largest = cohort.target[split.test], max(candidate.size or 0 for candidate in candidates)
    selectors = dict.fromkeys(
        candidate.selector for candidate in candidates if candidate.selector and candidate.selector != BASELINE
    )
    rankings = {selector: fitter.fold.ranking(selector)[:largest] for selector in selectors}
    for kept in fitter.passed.values():
        rankings[VIP_FDR] = fitter.fold.prepared.columns[kept]
    return SplitFit(
        split=split,
        scores=scores,
        auc=(aucs := tested.aucs(scores)),
        concordance=aucs if tested.horizon is None else tested.concordances(scores),
        roc=np.array([tested.roc(row) for row in scores]),
        rankings=rankings,
        offered=np.repeat([len(fitter.order(run[0])) for run in runs], list(map(len, runs))),
        classes=classes,
        seconds=seconds,
    )


def split_rng(split: Split, seed: int) -> np.random.Generator:
    """Every candidate starts from the same draws, so that all under-sample to the same patients."""
    return np.random.default_rng([seed, split.repeat, split.fold, 1])


def training_for(fold: Fold, candidate: Candidate, columns: Ints | slice, rng: np.random.Generator) -> TrainingSet:
    """The fold's patients as the candidate's classifier is to see them."""
    filled, scaling, y, weights = fold.X[:, columns], fold.ranker.scaling.subset(columns), fold.y, np.ones(len(fold.y))
    X = fold.recorded[:, columns] if CLASSIFIERS[candidate.classifier].reads_gaps else filled
    if candidate.treatment:
        treated = TREATMENTS[candidate.treatment].apply(filled, y, scaling, rng)
        X, y, weights = treated.rows(X, fold.cohort.sources[fold.prepared.columns[columns]]), treated.y, treated.weights
    shortcuts = fold.selection.approximates(len(fold.y)) and not candidate.settings.exact_models
    return TrainingSet(
        X, y, weights, scaling, candidate.settings, fold.selection.preset, int(rng.integers(2**31)), shortcuts
    )


class _Fitter:
    """Fits candidates on one fold, and keeps what they share."""

    def __init__(self, fold: Fold, split: Split, seed: int, rough: bool) -> None:
        self.fold, self.test, self.X_test = fold, split.test, fold.rows(split.test)
        self.split, self.seed, self.rough = split, seed, rough and fold.selection.approximates(len(fold.y))
        self.passed: dict[VipScreen, Ints] = {}
        self.linear: Fits | None = None

    def fit(self, run: list[Candidate]) -> tuple[Floats, Floats, Floats]:
        """Scores, class weights and seconds. Choosing the features is not timed, since candidates share it."""
        first, order = run[0], self.order(run[0])
        started = thread_time()
        if first.classifier in MODEL_LABELS and not (first.vip or first.treatment):
            scores, classes = self._along_sizes(run, order), [(self.fold.y.sum(), (~self.fold.y).sum())] * len(run)
        else:
            fits = [self._fit_one(candidate, np.sort(order[: candidate.size])) for candidate in run]
            scores, classes = np.array([row for row, _ in fits]), [weights for _, weights in fits]
        return scores, np.array(classes, dtype=float), np.full(len(run), (thread_time() - started) / len(run))

    def order(self, candidate: Candidate) -> Ints:
        fold, vip = self.fold, candidate.vip
        if candidate.selector == BASELINE:
            return np.empty(0, np.int64)
        if vip is None:
            others = np.delete(np.arange(fold.X.shape[1]), fold.baseline)
            return fold.ranker.ranked(candidate.selector) if candidate.selector else others
        if vip not in self.passed:
            self.passed[vip] = vip_kept(vip, fold.X, fold.recorded, fold.y, fold.selection.pareto)
        return self.passed[vip]

    def _along_sizes(self, run: list[Candidate], order: Ints) -> Floats:
        fold, loss = self.fold, run[0].classifier
        C = linear_C(loss, fold.selection.preset, run[0].settings)
        self.linear = self.linear or fits_for(fold.X, fold.target, fold.scaling, rough=self.rough)
        steps = [(len(fold.baseline) + (candidate.size or len(order)), C) for candidate in run]
        return self.linear.scores(loss, np.append(fold.baseline, order), steps, self.X_test)

    def _fit_one(self, candidate: Candidate, kept: Ints) -> tuple[Floats, tuple[float, float]]:
        fold, classifier = self.fold, CLASSIFIERS[candidate.classifier]
        if len(kept) == 0:
            return np.full(len(self.test), classifier.blind_score(fold.y.mean())), (np.nan, np.nan)
        columns = slice(None) if len(kept) == fold.X.shape[1] else kept
        training = training_for(fold, candidate, columns, split_rng(self.split, self.seed))
        X_test = fold.rows(self.test, keep_gaps=True) if classifier.reads_gaps else self.X_test
        scores = classifier.score(training, _stored_like(training.X, X_test[:, columns]))
        return scores, (training.weights[training.y].sum(), training.weights[~training.y].sum())


def _stored_like(model: Matrix, X: Matrix) -> Matrix:
    """Trees read a zero differently in a sparse table, so new rows must be stored as the training rows were."""
    return dense(X) if isinstance(model, np.ndarray) else sparse.csr_array(X)
