"""The procedure that makes a panel from training patients: rank, put measurements in order, choose, and fit."""

from dataclasses import dataclass, replace

import numpy as np

from mcf.arrays import Flags, Floats, Ints, Matrix, dense
from mcf.cohort.cohort import Cohort
from mcf.cohort.preparation import Prepared
from mcf.errors import InputError
from mcf.models.linear import Fits, LinearModel, fits_for
from mcf.models.panel_inference import Inference
from mcf.selectors import PRESETS
from mcf.selectors.path import SelectionPath
from mcf.settings.panel import NAMED, PanelSettings
from mcf.stats.delong import placements
from mcf.stats.roc import settled
from mcf.stats.thresholds import youden_threshold
from mcf.studies.fold import Fold
from mcf.studies.panel.choice import choose, usual_size
from mcf.studies.panel.measurements import Measurements, in_order
from mcf.studies.panel.named import fit_named
from mcf.studies.splits import deal, most_folds

PENALTIES = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
INNER_FOLDS = 5
# Inner folds are held out in turn until they have held so many patients of the rarer class.
ENOUGH_EVENTS = 400


@dataclass(frozen=True, eq=False)
class FittedPanel:
    """What the procedure chose. Sizes count measurements, and `threshold` is in log-odds.

    `inner_aucs` is selectors by `sizes`, from `inner_splits` splits. `usual` is the size that the choice leant on.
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
    y_test: Flags

    def log_odds(self, selector: str, steps: list[tuple[int, float]]) -> Floats:
        """For the held-out rows, at each size and penalty."""
        order = self.orders[selector]
        widths = [(order.width(size), C) for size, C in steps]
        return settled(self.fits.scores("logistic", order.features, widths, self.X_test))


def fit_procedure(cohort: Cohort, train: Ints, settings: PanelSettings) -> FittedPanel:
    """Run the whole procedure on the patients at `train`. `sizes` are the wanted ones, and barred columns are gone."""
    if settings.predictors:
        return _as_named(cohort, train, settings)
    fold = Fold(cohort, train, settings.preparation, settings.selection, settings.baseline, settings.force)
    offered = _measurements(fold, settings.leading_selector, settings)
    sizes = tuple(sorted({min(size, len(offered)) for size in settings.sizes}))
    usual = usual_size(sizes, most_folds(fold.y, cohort.groups[train]))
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
    threshold = youden_threshold(cohort.y[train], settled(linear.decision(dense(prepared.apply(cohort.X[train])))))
    return FittedPanel(NAMED, size, None, prepared, linear, threshold, (size,), size, np.empty((0, 1)), 0)


def _measurements(fold: Fold, selector: str, settings: PanelSettings) -> Measurements:
    cohort = fold.cohort
    forced = np.unique(cohort.sources[cohort.features["column"].isin(settings.force)])
    return in_order(fold, fold.ranker.ranked(selector), forced, max(settings.sizes))


def _inner_splits(cohort: Cohort, train: Ints, seed: int) -> list[tuple[Ints, Ints]]:
    y, groups = cohort.y[train], cohort.groups[train]
    if (events := most_folds(y, groups)) < 2:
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
    return _Trial(fits, orders, test, fold.prepared.subset(used).apply(fold.cohort.X[test]), cohort.y[test])


def _choose(
    cohort: Cohort, trials: list[_Trial], sizes: tuple[int, ...], usual: int, settings: PanelSettings
) -> tuple[str, int, Floats]:
    """The selector and the size, and the AUC of every candidate at the preset's penalty."""
    C, selectors = PRESETS[settings.selection.preset].classifier_C["logistic"], settings.selectors
    steps, test = [(size, C) for size in sizes], np.concatenate([trial.test for trial in trials])
    placed = np.vstack([np.hstack([_placements(trial, key, steps) for trial in trials]) for key in selectors])
    candidates, y = [(key, size) for key in selectors for size in sizes], cohort.y[test]
    default = candidates.index((settings.leading_selector, usual))
    chosen = choose(placed, y, cohort.groups[test], np.tile(sizes, len(selectors)), default)
    return *candidates[chosen], placed[:, y].mean(axis=1).reshape(len(selectors), -1)


def _placements(trial: _Trial, selector: str, steps: list[tuple[int, float]]) -> Floats:
    """A row for each step. Patients are ranked only against those that the same fit scored."""
    found, y = trial.log_odds(selector, steps), trial.y_test
    for row in found:
        row[y], row[~y] = placements(y, row)
    return found


def _tune(trials: list[_Trial], selector: str, size: int) -> tuple[float, float]:
    """The penalty with the least held-out log loss, and Youden's threshold on its held-out log-odds.

    AUC would not do here: it is blind to risks that are too timid or too bold.
    """
    y = np.concatenate([trial.y_test for trial in trials])
    log_odds = np.hstack([trial.log_odds(selector, [(size, C) for C in PENALTIES]) for trial in trials])
    best = int(np.logaddexp(0, np.where(y, -log_odds, log_odds)).sum(axis=1).argmin())
    return PENALTIES[best], float(youden_threshold(y, log_odds[best]))
