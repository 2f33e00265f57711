"""The procedure that makes a panel from training patients: rank, put measurements in order, choose, and fit."""

from dataclasses import dataclass, replace

import numpy as np

from mcf.arrays import Floats, Ints, Matrix, dense
from mcf.cohort.cohort import Cohort
from mcf.cohort.preparation import Prepared
from mcf.errors import InputError
from mcf.models.linear import Fits, LinearModel, fits_for
from mcf.models.panel.inference import Inference
from mcf.selectors import PRESETS
from mcf.selectors.path import SelectionPath
from mcf.settings.panel import NAMED, PanelSettings
from mcf.stats.roc import settled
from mcf.stats.target import Target, joined
from mcf.stats.thresholds import youden_threshold
from mcf.studies.baseline import features_of
from mcf.studies.fold import Fold
from mcf.studies.panel.choice import choose, concordances, usual_size
from mcf.studies.panel.measurements import Measurements, in_order
from mcf.studies.panel.named import fit_named
from mcf.studies.splits import deal, rarer_count

PENALTIES = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
INNER_FOLDS = 5
# Inner folds are held out in turn until they have held so many patients of the rarer class.
ENOUGH_EVENTS = 400
# The risk groups of a time to an event are thirds of the training patients.
GROUP_CUTS = (1 / 3, 2 / 3)


@dataclass(frozen=True, eq=False)
class FittedPanel:
    """What the procedure chose. Sizes count measurements, and `threshold` is a score, as the Target reads one.

    `inner_aucs` is selectors by `sizes`, from `inner_splits` splits: C-indices, for a time to an event.
    `usual` is the size that the choice leant on.
    Named predictors have no penalty `C`, and their fit to all patients has `inference`.
    """

    selector: str
    size: int
    C: float | None
    prepared: Prepared
    linear: LinearModel
    threshold: float
    sizes: tuple[int, ...]
    usual: int
    inner_aucs: Floats
    inner_splits: int
    inference: Inference | None = None
    # How the selector ranked all patients, unless every measurement was forced in.
    path: SelectionPath | None = None
    # The scores that part the risk groups, which only a time to an event has.
    cuts: tuple[float, ...] = ()

    def log_odds(self, X: Matrix) -> Floats:
        """For rows that have all of the cohort's features."""
        return self.linear.decision(dense(self.prepared.apply(X)))


@dataclass(frozen=True, eq=False)
class _Trial:
    """One inner split, cut down to the features that some panel uses. `orders` has each selector's measurements."""

    fits: Fits
    orders: dict[str, Measurements]
    test: Ints
    X_test: Matrix
    held_out: Target

    def log_odds(self, selector: str, steps: list[tuple[int, float]]) -> Floats:
        """For the held-out rows, at each size and penalty."""
        order = self.orders[selector]
        widths = [(order.width(size), C) for size, C in steps]
        return settled(self.fits.scores(self.held_out.loss, order.features, widths, self.X_test))


def fit_procedure(cohort: Cohort, train: Ints, settings: PanelSettings) -> FittedPanel:
    """Run the whole procedure on the patients at `train`. `sizes` are the wanted ones, and barred columns are gone."""
    fitted = (_as_named if settings.predictors else _selected)(cohort, train, settings)
    if cohort.time is None:
        return fitted
    scores = settled(fitted.log_odds(cohort.X[train]))
    return replace(fitted, cuts=tuple(np.quantile(scores, GROUP_CUTS).tolist()))


def _selected(cohort: Cohort, train: Ints, settings: PanelSettings) -> FittedPanel:
    fold = Fold(cohort, train, settings.preparation, settings.selection, settings.baseline, settings.force)
    offered = _measurements(fold, settings.leading_selector, settings)
    sizes = tuple(sorted({min(size, len(offered)) for size in settings.sizes}))
    usual = usual_size(sizes, _events(fold.target, cohort.groups[train]))
    trials = [_trial(cohort, *parts, settings) for parts in _inner_splits(cohort, train, settings.seed)]
    selector, size, inner_aucs = _choose(cohort, trials, sizes, usual, settings)
    C, threshold = _tune(trials, selector, size)
    order = offered if selector == settings.leading_selector else _measurements(fold, selector, settings)
    panel = order.top(size)
    linear = fits_for(fold.X[:, panel], fold.target, fold.scaling.subset(panel)).one(fold.target.loss, len(panel), C)
    prepared, size = fold.prepared.subset(panel), min(size, len(order))
    path = fold.path(selector) if len(train) == len(cohort.y) and size > len(set(settings.force)) else None
    return FittedPanel(selector, size, C, prepared, linear, threshold, sizes, usual, inner_aucs, len(trials), path=path)


def _as_named(cohort: Cohort, train: Ints, settings: PanelSettings) -> FittedPanel:
    (prepared, linear), size = fit_named(cohort, train, settings), len(settings.named)
    threshold = _threshold(cohort.target[train], settled(linear.decision(dense(prepared.apply(cohort.X[train])))))
    return FittedPanel(NAMED, size, None, prepared, linear, threshold, (size,), size, np.empty((0, 1)), 0)


def _events(target: Target, groups: Ints) -> int:
    """What limits a model's size: the rarer class, or for a Cox model the events of the whole follow-up."""
    return rarer_count(target, groups) if target.horizon is None else len(np.unique(groups[target.events]))


def _measurements(fold: Fold, selector: str, settings: PanelSettings) -> Measurements:
    cohort = fold.cohort
    forced = np.unique(cohort.sources[features_of(cohort, settings.force)])
    return in_order(fold, fold.ranker.ranked(selector), forced, max(settings.sizes))


def _inner_splits(cohort: Cohort, train: Ints, seed: int) -> list[tuple[Ints, Ints]]:
    y, groups = cohort.target[train], cohort.groups[train]
    if (events := rarer_count(y, groups)) < 2:
        raise InputError("A training part has too few patients of one class to choose a panel. Use more folds.")
    folds = min(INNER_FOLDS, events)
    dealt = deal(y, groups, folds, np.random.default_rng(seed))
    needed = [fold for fold in range(folds) if fold * events < folds * ENOUGH_EVENTS]
    return [(train[dealt != fold], train[dealt == fold]) for fold in needed]


def _trial(cohort: Cohort, train: Ints, test: Ints, settings: PanelSettings) -> _Trial:
    fold = Fold(cohort, train, settings.preparation, settings.inner_selection, settings.baseline, settings.force)
    tops = {selector: _measurements(fold, selector, settings) for selector in settings.selectors}
    used = np.unique(np.concatenate([top.features for top in tops.values()]))
    orders = {selector: replace(top, features=used.searchsorted(top.features)) for selector, top in tops.items()}
    fits = fits_for(fold.X[:, used], fold.target, fold.scaling.subset(used))
    return _Trial(fits, orders, test, fold.prepared.subset(used).apply(fold.cohort.X[test]), cohort.target[test])


def _choose(
    cohort: Cohort, trials: list[_Trial], sizes: tuple[int, ...], usual: int, settings: PanelSettings
) -> tuple[str, int, Floats]:
    """The selector and the size, and the concordance of every candidate at the preset's penalty."""
    C, selectors = PRESETS[settings.selection.preset].classifier_C["logistic"], settings.selectors
    steps, test = [(size, C) for size in sizes], np.concatenate([trial.test for trial in trials])
    right, pairs = np.concatenate([_pair_counts(trial, selectors, steps) for trial in trials], axis=-1)
    candidates = [(key, size) for key in selectors for size in sizes]
    default = candidates.index((settings.leading_selector, usual))
    found, errors = concordances(right, pairs[0], cohort.target[test], cohort.groups[test], default)
    chosen = choose(found, errors, np.tile(sizes, len(selectors)), default)
    return *candidates[chosen], found.reshape(len(selectors), -1)


def _pair_counts(trial: _Trial, selectors: tuple[str, ...], steps: list[tuple[int, float]]) -> Floats:
    """Right pairs and all pairs, by candidate and row. Patients are paired only with those that the same fit scored."""
    return np.stack(
        [trial.held_out.pair_counts(row) for key in selectors for row in trial.log_odds(key, steps)], axis=1
    )


def _tune(trials: list[_Trial], selector: str, size: int) -> tuple[float, float]:
    """The penalty with the least held-out log loss, and Youden's threshold on its held-out scores.

    Concordance would not do here: it is blind to risks that are too timid or too bold.
    """
    scores = [trial.log_odds(selector, [(size, C) for C in PENALTIES]) for trial in trials]
    best = int(np.argmin(sum(trial.held_out.log_losses(rows) for trial, rows in zip(trials, scores, strict=True))))
    return PENALTIES[best], _threshold(joined([trial.held_out for trial in trials]), np.hstack(scores)[best])


def _threshold(target: Target, scores: Floats) -> float:
    known = target.cases | target.controls
    return float(youden_threshold(target.cases[known], scores[known], target.weights[known]))
