"""The selectors as a good analyst would script them: scikit-learn's three models, refitted in every round.

Sparse tables are scaled but not centred, and each model gets sparse or dense input, whichever it fits faster.
A full run takes minutes, so its time is estimated from rounds spread evenly over the elimination. The filter
and the survivors of those rounds come from mcf, and cost the baseline nothing.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from mcf.arrays import Flags, Ints, Matrix, dense
from mcf.selectors import PAPER_SELECTORS, PRESETS, Ranker

SAMPLED_ROUNDS = 10
Clock = Callable[[], float]


def seconds(work: Callable[[], object], clock: Clock) -> float:
    start = clock()
    work()
    return clock() - start


@dataclass(frozen=True)
class Baseline:
    ranker: Ranker
    clock: Clock = time.perf_counter

    def mcf_rfe(self) -> float:
        return sum(self._rounds(voter) for voter in self._voters())

    def svm_rfe(self) -> float:
        """scikit-learn's own RFE, run in full."""
        svm = self._voters()[0]
        X = self._store_for(svm)(self._scaled(self.ranker.kept))
        return self._fit(RFE(svm, n_features_to_select=1), X)

    def fold(self, sizes: list[int]) -> float:
        """Both eliminations, whose first rounds serve the one-fit selectors, and every classifier."""
        svm, *others = (self._rounds(voter) for voter in self._voters())
        C = PRESETS["recommended"].classifier_C
        # The default C of 1 with weights of C is the same model, in every version of scikit-learn.
        logistic = self._sizes(LogisticRegression(), sizes, C["logistic"])
        return 2 * svm + sum(others) + logistic + self._sizes(LinearSVC(dual=False), sizes, C["svm"])

    def _voters(self) -> list[BaseEstimator]:
        n, settings = len(self.ranker.y), self.ranker.settings
        return [
            LinearSVC(C=settings.voter_C(n), dual=False),
            Ridge(alpha=settings.voter_alpha(n)),
            DecisionTreeClassifier(criterion="entropy", random_state=0),
        ]

    def _rounds(self, model: BaseEstimator) -> float:
        order, rounds = self.ranker.order("mcf-rfe"), len(self.ranker.kept) - 1
        sizes = ((np.arange(SAMPLED_ROUNDS) + 0.5) * rounds / SAMPLED_ROUNDS).astype(int) + 1
        store = self._store_for(model)
        return rounds * float(np.mean([self._fit(model, store(self._scaled(order[:size]))) for size in sizes]))

    def _sizes(self, model: BaseEstimator, sizes: list[int], C: float) -> float:
        """One selector's fits stand for those of all five. The fit to all features is made once."""
        order, store = self.ranker.order("mcf-rfe"), self._store_for(model)
        times = [self._fit(model, store(self._scaled(order[:size])), C) for size in [*sizes, len(order)]]
        return len(PAPER_SELECTORS) * sum(times[:-1]) + times[-1]

    def _store_for(self, model: BaseEstimator) -> Callable[[Matrix], Matrix]:
        X = self._scaled(self.ranker.kept[: len(self.ranker.kept) // 2])
        if not sparse.issparse(X):
            return np.ascontiguousarray
        return min([sparse.csr_matrix, dense], key=lambda store: self._fit(model, store(X)))

    def _scaled(self, columns: Ints) -> Matrix:
        X, scaling = self.ranker.X[:, columns], self.ranker.scaling.subset(columns)
        if not sparse.issparse(X):
            return scaling.apply(X)
        X = sparse.csr_array(X * scaling.factor)
        # scikit-learn's trees and SVM take only 32-bit indices.
        return sparse.csr_array((X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), shape=X.shape)

    def _fit(self, model: BaseEstimator, X: Matrix, weight: float | None = None) -> float:
        y: Flags = self.ranker.y
        extra = {} if weight is None else {"sample_weight": np.full(len(y), weight)}
        return seconds(lambda: model.fit(X, y, **extra), self.clock)
