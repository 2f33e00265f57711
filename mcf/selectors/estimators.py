"""The selectors as scikit-learn transformers, for use in a Pipeline."""

import hashlib
from itertools import pairwise
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from mcf.arrays import Flags, Ints, Matrix
from mcf.errors import InputError
from mcf.selectors.ranker import Ranker
from mcf.settings.selection import SelectorSettings


class _RankingSelector(SelectorMixin, BaseEstimator):
    _key: ClassVar[str]

    def __init__(self, n_features_to_select: int = 20, *, chi2_keep: int | float = 500) -> None:
        self.n_features_to_select = n_features_to_select
        self.chi2_keep = chi2_keep

    def fit(self, X: Any, y: Any) -> Self:
        """Rank the unscaled features of X by a two-class y.

        Sets `ranking_` (1 for the best, with no ties) and `support_`, which holds no feature that the filter cut.
        The order of the columns has no effect.
        """
        parameters = self.get_params()
        count = parameters.pop("n_features_to_select")
        if not isinstance(count, Integral) or int(count) < 1:
            raise InputError(f"n_features_to_select cannot be {count!r}. Give a whole number from 1 up.")
        settings = SelectorSettings(**{"chi2_keep": count} | parameters)
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        if sparse.issparse(X):
            X = sparse.csr_array(X, copy=True)
            X.sum_duplicates()
            X.eliminate_zeros()
        columns = np.argsort(self.feature_names_in_) if hasattr(self, "feature_names_in_") else _by_content(X)
        ranker = Ranker(X[:, columns], _two_classes(y), settings)
        self.ranking_ = np.argsort(columns[ranker.order(self._key)]) + 1
        self.support_ = self.ranking_ <= min(int(count), len(ranker.kept))
        return self

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags


class ChiSquare(_RankingSelector):
    """Ranks by Pearson's chi-square test, with numbers cut at their quartiles."""

    _key = "chi2"

    def __init__(self, n_features_to_select: int = 20) -> None:
        self.n_features_to_select = n_features_to_select


class AWDT(_RankingSelector):
    """Ranks the `chi2_keep` best features (a count or a p-value) by information gain in one entropy tree."""

    _key = "aw-dt"


class AWSVM(_RankingSelector):
    """Ranks the filtered features by absolute weight in one linear SVM. `C=None` means 0.5 / n."""

    _key = "aw-svm"

    def __init__(self, n_features_to_select: int = 20, *, chi2_keep: int | float = 500, C: float | None = None) -> None:
        super().__init__(n_features_to_select, chi2_keep=chi2_keep)
        self.C = C


class AWLR(_RankingSelector):
    """Ranks the filtered features by absolute weight in one ridge regression. `alpha=None` means the preset's."""

    _key = "aw-lr"

    def __init__(
        self, n_features_to_select: int = 20, *, chi2_keep: int | float = 500, alpha: float | None = None
    ) -> None:
        super().__init__(n_features_to_select, chi2_keep=chi2_keep)
        self.alpha = alpha


class SVMRFE(AWSVM):
    """Refits AWSVM and drops its weakest features, `step` (a count or a share) at a time."""

    _key = "svm-rfe"

    def __init__(
        self,
        n_features_to_select: int = 20,
        *,
        chi2_keep: int | float = 500,
        step: int | float = 1,
        C: float | None = None,
    ) -> None:
        super().__init__(n_features_to_select, chi2_keep=chi2_keep, C=C)
        self.step = step


class MCFRFE(SVMRFE):
    """Refits AWSVM, AWLR and AWDT, and drops the features with the lowest Borda count, `step` at a time."""

    _key = "mcf-rfe"

    def __init__(
        self,
        n_features_to_select: int = 20,
        *,
        chi2_keep: int | float = 500,
        step: int | float = 1,
        C: float | None = None,
        alpha: float | None = None,
    ) -> None:
        super().__init__(n_features_to_select, chi2_keep=chi2_keep, step=step, C=C)
        self.alpha = alpha


def _two_classes(y: np.ndarray) -> Flags:
    classes = np.unique(y)
    if len(classes) != 2:
        found = "only one class" if len(classes) == 1 else f"{len(classes)} classes"
        raise InputError(f"The outcome has {found}. Give an outcome with exactly two.")
    return y == classes[1]


def _by_content(X: Matrix) -> Ints:
    """An order of nameless columns that depends on nothing but what they hold."""
    columns = sparse.csc_array(X)
    entries = np.column_stack([columns.indices, columns.data])
    digests = [hashlib.blake2b(entries[start:end].tobytes()).hexdigest() for start, end in pairwise(columns.indptr)]
    return np.argsort(digests, kind="stable")
