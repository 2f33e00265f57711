"""Boosted trees and the random forest. XGBoost grows them on binned features, unless the table is very wide."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from mcf.arrays import Floats, Matrix
from mcf.models.forest import drawn_votes
from mcf.models.training import TrainingSet
from mcf.stats.calibration import log_odds
from mcf.stats.roc import settled

if TYPE_CHECKING:
    from xgboost import Booster

# XGBoost works in single precision, and refuses what overflows it.
LARGEST = 1e37
# The share of distinct patients in a bootstrap sample. XGBoost draws without replacement.
BOOTSTRAP_SHARE = 0.632
FOREST_DEPTH, FOREST_BINS = 24, 64
# Each node costs a histogram of every feature, so on a long table the leaves grow instead of multiplying.
FOREST_LEAVES = 500
LONG_PATIENTS, FOREST_GROUPS = 1_000, 20
# About as many bins, over all features, as fit in a processor's cache.
CACHED_BINS = 64_000
# As a shortcut, a dense table with many features gets fewer still.
SHORTCUT_BINS = 25_000
WIDE_FEATURES, MOST_FOR_A_TREE = 5_000, 2_000


def xgboost_scores(training: TrainingSet, X: Matrix) -> Floats:
    return _margins(_xgboost(training, "binary:logistic"), X)


def squared_xgboost_scores(training: TrainingSet, X: Matrix) -> Floats:
    """A regression of the 0/1 outcome, stretched so that 0 lies between the classes."""
    return 2 * _margins(_xgboost(training, "reg:squarederror"), X) - 1


def xgboost_contributions(training: TrainingSet, X: Matrix) -> Floats:
    """SHAP values in log-odds: a column for each feature, and a last one for the baseline."""
    from xgboost import DMatrix

    return _xgboost(training, "binary:logistic").predict(DMatrix(_readable(X), nthread=1), pred_contribs=True)


def sgbt_scores(training: TrainingSet, X: Matrix) -> Floats:
    """Each tree is a least-squares fit to the gradient of the logistic loss, on a random half of the patients."""
    y, weights, settings = training.y, training.weights, training.settings
    booster = _grow(
        training,
        settings.sgbt_trees,
        # With the weights in place of the curvature, and no penalty, XGBoost's step is first-order.
        lambda margins, _: (weights * (expit(margins) - y), weights),
        base_score=logit(training.prevalence),
        max_depth=settings.sgbt_depth,
        eta=settings.sgbt_rate,
        subsample=0.5,
        colsample_bytree=_column_share(training, at_least=10),
        reg_lambda=0,
        min_child_weight=3,
    )
    return _margins(booster, X)


def forest_scores(training: TrainingSet, X: Matrix) -> Floats:
    """The log-odds of the mean vote of independent deep trees, which try √p random features at each split."""
    if training.shortcuts and isinstance(training.X, np.ndarray):
        drawn = drawn_votes(training, np.asarray(X), FOREST_BINS, FOREST_DEPTH, BOOTSTRAP_SHARE, _leaf(training))
        return log_odds(settled(drawn))
    votes = _exact_votes if _is_wide(training.X) else _binned_votes
    return log_odds(votes(training, X))


def _leaf(training: TrainingSet) -> float:
    """The least weight in a leaf of the forest."""
    return max(training.settings.rf_leaf, len(training.y) // FOREST_LEAVES) * training.weights.min()


def _exact_votes(training: TrainingSet, X: Matrix) -> Floats:
    from sklearn.ensemble import RandomForestClassifier

    settings = training.settings
    forest = RandomForestClassifier(settings.rf_trees, min_samples_leaf=settings.rf_leaf, random_state=training.seed)
    return forest.fit(_readable(training.X), training.y, training.weights).predict_proba(_readable(X))[:, 1]


def _binned_votes(training: TrainingSet, X: Matrix) -> Floats:
    """XGBoost counts every column at every node, drawn or not. So on a large table, groups of trees get their draw."""
    features, trees = training.X.shape[1], training.settings.rf_trees
    share, tried = _column_share(training, at_least=100), features**0.5
    if share > 1 / 3 or len(training.y) <= LONG_PATIENTS:
        return _votes(training, X, trees, share, tried)
    rng, groups = np.random.default_rng(training.seed), min(trees, FOREST_GROUPS)
    hands = (hand for _ in count() for hand in np.array_split(rng.permutation(features), round(1 / share)))
    votes = np.zeros(X.shape[0])
    for group, columns in zip(np.array_split(range(trees), groups), map(np.sort, hands), strict=False):
        dealt = replace(training, X=training.X[:, columns], seed=int(rng.integers(2**31)))
        votes += len(group) * _votes(dealt, X[:, columns], len(group), 1, tried)
    return votes / trees


def _votes(training: TrainingSet, X: Matrix, trees: int, share: float, tried: float) -> Floats:
    """Each tree draws a `share` of the features, and each split tries `tried` of those."""
    booster = _grow(
        training,
        rounds=1,
        num_parallel_tree=trees,
        base_score=training.prevalence,
        max_depth=FOREST_DEPTH,
        eta=1,
        subsample=BOOTSTRAP_SHARE,
        colsample_bytree=share,
        colsample_bynode=min(1, tried / training.X.shape[1] / share),
        reg_lambda=0,
        min_child_weight=_leaf(training),
        most_bins=FOREST_BINS,
        gamma=1e-6,
    )
    # Single precision leaves a unanimous vote a little off 0 or 1.
    return settled(_margins(booster, X), 5)


def _xgboost(training: TrainingSet, objective: str) -> "Booster":
    prevalence = training.prevalence
    return _grow(
        training,
        training.settings.xgboost_trees,
        objective=objective,
        base_score=prevalence,
        max_depth=training.settings.xgboost_depth,
        eta=training.settings.xgboost_rate,
        subsample=0.7,
        colsample_bytree=_column_share(training, at_least=10),
        # The default of 1 allows no split at all where there are only a few events.
        min_child_weight=min(1, float(np.sum(training.weights)) * prevalence * (1 - prevalence) / 20),
    )


def _column_share(training: TrainingSet, at_least: int) -> float:
    """A tree draws on a fifth of the features, unless that is too few to combine or too many to search."""
    features = training.X.shape[1]
    return min(1, float(np.clip(0.2 * features, at_least, MOST_FOR_A_TREE)) / features)


def _is_wide(X: Matrix) -> bool:
    """Binned trees fill a histogram of every feature at every node, which here costs far more than exact splits."""
    return isinstance(X, np.ndarray) and X.shape[1] > max(WIDE_FEATURES, 20 * X.shape[0])


def _grow(
    training: TrainingSet, rounds: int, gradient: Callable | None = None, most_bins: int = 256, **parameters: Any
) -> "Booster":
    import xgboost

    X, y, weights = _readable(training.X), training.y, training.weights
    if _is_wide(training.X):
        parameters["tree_method"] = "exact"
        table = xgboost.DMatrix(X, y, weight=weights, nthread=1)
    else:
        if training.shortcuts and isinstance(X, np.ndarray):
            most_bins = min(most_bins, max(32, SHORTCUT_BINS // X.shape[1]))
        parameters["max_bin"] = int(np.clip(len(y) // 20, 16, min(most_bins, max(64, CACHED_BINS // X.shape[1]))))
        table = xgboost.QuantileDMatrix(X, y, weight=weights, nthread=1, max_bin=parameters["max_bin"])
    return xgboost.train(parameters | {"nthread": 1, "seed": training.seed}, table, rounds, obj=gradient)


def _margins(booster: "Booster", X: Matrix) -> Floats:
    return booster.inplace_predict(_readable(X), predict_type="margin").astype(float)


def _readable(X: Matrix) -> Floats | sparse.csr_matrix:
    """XGBoost reads a sparse table's zeros as its gaps, so there the true gaps get a value below all others."""
    if isinstance(X, np.ndarray):
        return X.clip(-LARGEST, LARGEST)
    cells = np.nan_to_num(X.data.clip(-LARGEST, LARGEST), nan=-2 * LARGEST)
    return sparse.csr_matrix((cells, X.indices, X.indptr), shape=X.shape)
