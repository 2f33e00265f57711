"""The procedure that makes a panel from training patients: it chooses selector, size, penalty and threshold."""

from dataclasses import dataclass, replace

import numpy as np

from mcf.arrays import Flags, Floats, Ints, Matrix, dense
from mcf.cohort.cohort import Cohort
from mcf.cohort.preparation import Prepared
from mcf.errors import InputError
from mcf.models.linear import LinearFits, LinearModel, fit_linear
from mcf.selectors import PRESETS
from mcf.settings.panel import PanelSettings
from mcf.stats.roc import aucs, settled
from mcf.stats.thresholds import youden_threshold
from mcf.studies.fold import Fold
from mcf.studies.splits import deal, most_folds

PENALTIES = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
INNER_FOLDS = 5
# With few patients one standard error is more AUC than anybody would call "about as good".
MAX_SHORTFALL = 0.02


@dataclass(frozen=True, eq=False)
class FittedPanel:
    """What the procedure chose. `inner_aucs` is selectors by `sizes`, and `threshold` is in log-odds."""

    selector: str
    size: int
    C: float
    prepared: Prepared
    linear: LinearModel
    threshold: float
    sizes: tuple[int, ...]
    inner_aucs: Floats

    def log_odds(self, X: Matrix) -> Floats:
        """For rows that have all of the cohort's features."""
        return self.linear.decision(dense(self.prepared.apply(X)))


@dataclass(frozen=True, eq=False)
class _Trial:
    """One inner fold, cut down to the features that some panel uses. `orders` has each selector's top features."""

    fits: LinearFits
    orders: list[Ints]
    X_test: Matrix
    y_test: Flags


def fit_procedure(cohort: Cohort, train: Ints, settings: PanelSettings) -> FittedPanel:
    """Run the whole procedure on the patients at `train`. Sizes ascend, and barred columns are already gone."""
    forced = np.isin(cohort.features["column"].to_numpy(), settings.force)
    fold = Fold(cohort, train, settings.preparation, settings.selection)
    offered = len(np.union1d(fold.ranker.kept, np.flatnonzero(forced[fold.prepared.columns])))
    settings = replace(settings, sizes=tuple(sorted({min(size, offered) for size in settings.sizes})))
    trials = [_trial(cohort, *parts, forced, settings) for parts in _inner_splits(cohort, train, settings.seed)]
    inner_aucs = np.array([_candidate_aucs(trial, settings) for trial in trials])
    row, column = smallest_near_best(inner_aucs)
    selector, size = settings.selectors[row], settings.sizes[column]
    C, threshold = _tune(trials, row, size)
    panel = _forced_first(fold, selector, forced)[:size]
    linear = fit_linear(fold.X[:, panel], fold.y, fold.ranker.scaling.subset(panel), "logistic", C)
    prepared = fold.prepared.subset(panel)
    return FittedPanel(selector, size, C, prepared, linear, threshold, settings.sizes, inner_aucs.mean(axis=0))


def smallest_near_best(fold_aucs: Floats) -> tuple[int, int]:
    """The smallest size within one standard error of the best AUC, and the best selector at that size.

    The input is folds by selectors by ascending sizes. Ties go to the earlier selector.
    """
    means = fold_aucs.mean(axis=0).round(12)
    best = fold_aucs.reshape(len(fold_aucs), -1)[:, means.argmax()]
    shortfall = min(best.std(ddof=1) / np.sqrt(len(best)), MAX_SHORTFALL)
    size = int((means.max(axis=0) >= means.max() - shortfall).argmax())
    return int(means[:, size].argmax()), size


def _inner_splits(cohort: Cohort, train: Ints, seed: int) -> list[tuple[Ints, Ints]]:
    y, groups = cohort.y[train], cohort.groups[train]
    folds = min(INNER_FOLDS, most_folds(y, groups))
    if folds < 2:
        raise InputError("A training part has too few patients of one class to choose a panel. Use more folds.")
    dealt = deal(y, groups, folds, np.random.default_rng(seed))
    return [(train[dealt != fold], train[dealt == fold]) for fold in range(folds)]


def _forced_first(fold: Fold, selector: str, forced: Flags) -> Ints:
    """The forced features, whether or not the filter kept them, and then the others that the selector ranked."""
    order = fold.ranker.order(selector)
    is_forced, kept = forced[fold.prepared.columns[order]], len(fold.ranker.kept)
    return np.append(order[is_forced], order[:kept][~is_forced[:kept]])


def _trial(cohort: Cohort, train: Ints, test: Ints, forced: Flags, settings: PanelSettings) -> _Trial:
    fold = Fold(cohort, train, settings.preparation, settings.selection)
    tops = [_forced_first(fold, selector, forced)[: settings.sizes[-1]] for selector in settings.selectors]
    used = np.unique(tops)
    orders = [used.searchsorted(top) for top in tops]
    fits = LinearFits(fold.X[:, used], fold.y, fold.ranker.scaling.subset(used))
    return _Trial(fits, orders, fold.rows(test)[:, used], cohort.y[test])


def _candidate_aucs(trial: _Trial, settings: PanelSettings) -> Floats:
    """Selectors by sizes, at the preset's penalty. A set of features that several selectors reach is fitted once."""
    C = PRESETS[settings.selection.preset].classifier_C["logistic"]
    panels = [[frozenset(order[:size].tolist()) for size in settings.sizes] for order in trial.orders]
    known: dict[frozenset[int], float] = {}
    for order, own in zip(trial.orders, panels, strict=True):
        if new := [panel for panel in own if panel not in known]:
            scores = trial.fits.scores("logistic", order, [(len(panel), C) for panel in new], trial.X_test)
            known.update(zip(new, aucs(trial.y_test, settled(scores)), strict=True))
    return np.array([[known[panel] for panel in own] for own in panels])


def _tune(trials: list[_Trial], selector: int, size: int) -> tuple[float, float]:
    """The penalty with the least held-out log loss, and Youden's threshold on its held-out log-odds.

    AUC would not do here: it is blind to risks that are too timid or too bold.
    """
    y = np.concatenate([trial.y_test for trial in trials])
    steps = [(size, C) for C in PENALTIES]
    log_odds = np.hstack([own.fits.scores("logistic", own.orders[selector], steps, own.X_test) for own in trials])
    best = int(np.logaddexp(0, np.where(y, -log_odds, log_odds)).sum(axis=1).argmin())
    return PENALTIES[best], float(youden_threshold(y, settled(log_odds[best])))
