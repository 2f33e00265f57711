"""Mean AUC and stability of the selectors over a folder of tables, against well-known rivals.

python -m benchmarks.selector_quality FOLDER [--seed 0] [--cache FOLDER]

Each table is a *.csv.gz with a 0/1 column `outcome`, and perhaps a column `patient`. Every method gets the same
2 × 5 folds and the same logistic regression. The F-test, the lasso, the elastic net and the forest are
scikit-learn's, and all rivals see every feature.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import f_classif
from sklearn.linear_model import enet_path

from benchmarks.imbalance_tables import read_cohort
from mcf.arrays import Flags, Floats, Ints
from mcf.cohort.preparation import Preparation
from mcf.models.linear import LinearFits
from mcf.selectors import PAPER_SELECTORS, SELECTORS, Ranker, SelectorSettings
from mcf.stats.roc import auc
from mcf.stats.stability import nogueira_index
from mcf.studies.fold import Fold
from mcf.studies.splits import k_folds

SIZES = [5, 10, 20]
CLASSIFIER_C, TOLERANCE = 0.05, 0.005


def by_f_test(Z: Floats, y: Flags) -> Ints:
    return np.argsort(-f_classif(Z, y)[0], kind="stable")


def by_mrmr(Z: Floats, y: Flags) -> Ints:
    """The best thousand by F-test compete, which bounds the time on the widest tables."""
    best = by_f_test(Z, y)[:1000]
    return best[Ranker(Z[:, best], y, SelectorSettings(chi2_keep=len(best))).order("mrmr")]


def by_path(Z: Floats, y: Flags, l1_ratio: float) -> Ints:
    """By first entry as the penalty eases, then by weight on entry."""
    weights = np.abs(enet_path(Z, y - y.mean(), l1_ratio=l1_ratio, eps=0.05, precompute=False)[1])
    entry = np.where(weights.any(axis=1), (weights > 0).argmax(axis=1), weights.shape[1] - 1)
    return np.lexsort((-np.abs(Z.T @ y), -weights[np.arange(len(entry)), entry], entry))


def by_forest(Z: Floats, y: Flags) -> Ints:
    return np.argsort(-RandomForestClassifier(random_state=0).fit(Z, y).feature_importances_, kind="stable")


RIVALS: dict[str, Callable[[Floats, Flags], Ints]] = {
    "F-test": by_f_test,
    "mRMR": by_mrmr,
    "Lasso": partial(by_path, l1_ratio=1.0),
    "Elastic net": partial(by_path, l1_ratio=0.5),
    "Random forest": by_forest,
}


def rival_orders(fold: Fold) -> dict[str, Ints]:
    varying = np.flatnonzero(fold.ranker.scaling.factor)
    Z = fold.ranker.scaling.apply(fold.X)[:, varying]
    return {name: varying[rank(Z, fold.y)] for name, rank in RIVALS.items()}


def own_orders(fold: Fold) -> dict[str, Ints]:
    return {SELECTORS[key].label: fold.ranker.order(key) for key in PAPER_SELECTORS}


def score_table(path: Path, seed: int, orders: Callable[[Fold], dict[str, Ints]]) -> pd.DataFrame:
    """By method: the mean AUC at each size, and Nogueira's index at the largest."""
    cohort = read_cohort(path)
    records: list[tuple] = []
    for split in k_folds(cohort, folds=5, repeats=2, seed=seed):
        fold = Fold(cohort, np.flatnonzero(~split.held_out), Preparation(), SelectorSettings())
        records += _score_fold(fold, np.flatnonzero(split.held_out), orders(fold))
    methods = pd.DataFrame(records, columns=["method", "chosen", *SIZES]).groupby("method", sort=False)
    return methods[SIZES].mean().assign(stability=methods["chosen"].agg(_stability, cohort.X.shape[1]))


def _score_fold(fold: Fold, test: Ints, orders: dict[str, Ints]) -> Iterator[tuple]:
    X_test, y_test = fold.rows(test), fold.cohort.y[test]
    fits = LinearFits(fold.X, fold.y, fold.ranker.scaling)
    for name, order in orders.items():
        scores = fits.scores("logistic", order, [(size, CLASSIFIER_C) for size in SIZES], X_test)
        yield name, fold.prepared.columns[order[: SIZES[-1]]], *(auc(y_test, row) for row in scores)


def _stability(lists: pd.Series, n_features: int) -> float:
    return nogueira_index(np.bincount(np.concatenate(list(lists)), minlength=n_features), len(lists), n_features)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cache", help="keeps the rivals' results, which take most of the time")
    options = parser.parse_args()
    paths, cached = sorted(options.folder.glob("*.csv.gz")), Memory(options.cache, verbose=0).cache(score_table)
    ours, rivals = (
        pd.concat([score(path, options.seed, orders) for path in paths]).groupby("method", sort=False).mean()
        for score, orders in [(score_table, own_orders), (cached, rival_orders)]
    )
    print(f"Means over {len(paths)} tables", pd.concat([ours, rivals]).round(4), sep="\n")
    fused, best = ours.loc["MCF-RFE"], rivals.max()
    for size in SIZES:
        print(
            f"MCF-RFE against the best rival at {size}: {fused[size] - best[size]:+.4f} (target: {-TOLERANCE} or more)"
        )
    print(f"With 10 features against the best rival with 20: {fused[10] - best[20]:+.4f} (aim: 0 or more)")
    print(f"Stability at 20: {fused['stability']:.3f} (aim: 0.55)")


if __name__ == "__main__":
    main()
