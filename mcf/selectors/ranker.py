"""The registry of selectors, and the work that they share on one set of training patients."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from mcf.arrays import Flags, Floats, Ints, Matrix, dense
from mcf.errors import InputError
from mcf.linear.design import Design, build_design
from mcf.linear.least_squares import Products, products_of, suits_patient_side
from mcf.linear.scaling import Scaling
from mcf.selectors.adjustment import Beside, Explained, explain_classes, explain_times, for_a_tree, remainders
from mcf.selectors.bins import BANDS, bin_features
from mcf.selectors.contingency import ChiSquareScores, chi_square, residual_chi_square
from mcf.selectors.cox_lasso import CoxLasso
from mcf.selectors.elimination import Round, Voter, best_first, eliminate, elimination_order
from mcf.selectors.path import SelectionPath, elimination_path, noting
from mcf.selectors.rivals import lasso_order, lasso_path, mrmr_order
from mcf.selectors.scaling import fit_scaling
from mcf.selectors.score_test import score_test
from mcf.selectors.tree import TreeVoter
from mcf.selectors.voters import RegressionVoter, ResidualSvmVoter, SvmVoter
from mcf.settings.selection import PRESETS, SelectorSettings
from mcf.stats.target import Target, TimeToEvent, as_target

VOTER_LABELS = {"aw-svm": "SVM", "aw-lr": "Regression", "aw-dt": "Tree"}
VOTERS = tuple(VOTER_LABELS)
SHALLOW_TREE = "shallow aw-dt"
# The linear voters hold square matrices of this many features or patients: 800 MB each.
MOST_INVERTED = 10_000
T = TypeVar("T")


class Ranker:
    """Ranks the columns of X under any selector. X is unscaled, has no gaps, and is sorted by name.

    The `given` columns are not ranked. The others are ranked on what those leave unexplained.
    """

    def __init__(
        self, X: Matrix, outcome: Target | Flags, settings: SelectorSettings, given: Ints | None = None
    ) -> None:
        self.given = np.empty(0, np.int64) if given is None else given
        self.X, self.target, self.settings = X, as_target(outcome), settings
        self.y = self.target.events
        # Not functools.cached_property: on Python 3.11 that takes one lock for all instances.
        self._known: dict[str, Any] = {}

    @property
    def approximates(self) -> bool:
        return self.settings.approximates(len(self.y))

    @property
    def chi_square(self) -> ChiSquareScores:
        return self._once("chi_square", self._filter)

    @property
    def scaling(self) -> Scaling:
        return self._once("scaling", lambda: fit_scaling(self.X, self.settings))

    @property
    def kept(self) -> Ints:
        """The columns that pass the filter, best first."""
        return self.chi_square.order[: self.chi_square.kept(self.settings.chi2_keep)]

    def ranked(self, key: str) -> Ints:
        """The columns that pass the filter, in the selector's order. It is never scored with any other."""
        if len(self.kept) == 0:
            return self.kept
        return self.kept[self._once(key, lambda: SELECTORS[key].rank(self))]

    def order(self, key: str) -> Ints:
        """All columns, best first. Those that the filter cut come last, in chi-square order."""
        return np.append(self.ranked(key), self.chi_square.order[len(self.kept) :])

    def path(self, key: str) -> SelectionPath | None:
        """How the selector came to its top columns. None if it has no path, or too few columns for one."""
        trace = SELECTORS[key].trace
        path = trace(self) if trace and len(self.kept) > 2 else None
        return path.among(self.kept) if path and len(path.features) > 1 else None

    def rounds(self) -> Iterator[Round]:
        """MCF-RFE's rounds, with `survivors` and `dropped` as columns of X."""
        for past in self._rounds(VOTERS):
            yield replace(past, survivors=self.kept[past.survivors], dropped=self.kept[past.dropped])

    def _filter(self) -> ChiSquareScores:
        if isinstance(self.target, TimeToEvent):
            return score_test(self.X, self.target, self.given, self._scaled_given, self._explained.score)
        if len(self.given) == 0:
            return chi_square(self.X, self.y)
        return residual_chi_square(self.X, self._explained.residuals, self._explained.variances, self.given)

    @property
    def _explained(self) -> Explained:
        given, target = self.given, self.target
        if isinstance(target, TimeToEvent):
            return self._once("explained", lambda: explain_times(self._scaled_given, target))
        return self._once("explained", lambda: explain_classes(self.X[:, given], self.y, self.scaling.subset(given)))

    @property
    def _scaled_given(self) -> Floats:
        return self.scaling.subset(self.given).apply(self.X[:, self.given])

    @property
    def _is_timed(self) -> bool:
        return self.target.horizon is not None

    @property
    def _response(self) -> Flags | Floats:
        """What least squares can be fitted to: the classes, or the martingale residuals."""
        return self._explained.residuals if self._is_timed else self.y

    @property
    def _cox_lasso(self) -> CoxLasso | None:
        if not isinstance(target := self.target, TimeToEvent):
            return None
        return self._once("cox lasso", lambda: CoxLasso.fit(self._centered_design, target, self._explained.score))

    def _by_lasso(self) -> Ints:
        return self._cox_lasso.order if self._cox_lasso else lasso_order(self._centered_design, self.y)

    def _lasso_path(self) -> SelectionPath:
        return self._cox_lasso.path if self._cox_lasso else lasso_path(self._centered_design, self.y)

    def _by_elimination(self, voters: tuple[str, ...]) -> Ints:
        return self._eliminated(voters)[1]

    def _elimination_path(self, voters: tuple[str, ...]) -> SelectionPath:
        return elimination_path(*self._eliminated(voters))

    def _eliminated(self, voters: tuple[str, ...]) -> tuple[list[Round], Ints]:
        """Some of the rounds, and the order."""
        noted: list[Round] = []
        return self._once(
            f"{voters} elimination",
            lambda: (noted, elimination_order(noting(self._rounds(voters), noted), len(self.kept))),
        )

    def _by_one_fit(self, voter: str) -> Ints:
        return best_first(self._voter(voter).scores(np.arange(len(self.kept))))

    def _rounds(self, voters: tuple[str, ...]) -> Iterator[Round]:
        # A deep tree is cheap to grow once, but nearly every round would regrow some of it.
        stand_ins = {"aw-dt": SHALLOW_TREE} if self.approximates else {}
        return eliminate(
            {key: self._voter(stand_ins.get(key, key)) for key in voters}, len(self.kept), self.settings.step
        )

    def _voter(self, key: str) -> Voter:
        """A copy of the voter as first fitted, to be worn down by one selector."""
        return self._once(f"{key} voter", lambda: self._fit_voter(key)).copy()

    def _fit_voter(self, key: str) -> Voter:
        crowding = len(self.kept) / max(self.y.sum(), 1) if self._is_timed else 0.0
        if key == "aw-svm":
            C = self.settings.voter_C(len(self.y), crowding)
            svm = ResidualSvmVoter if self._is_timed else SvmVoter
            return svm(self._design, self._response, C, self._products, self.approximates)
        if key == "aw-lr":
            alpha = self.settings.voter_alpha(len(self.y), crowding)
            return RegressionVoter(self._centered_design, self._response, alpha, self._products)
        bins = self._once("bins", lambda: bin_features(self._for_trees(), BANDS if self.approximates else None))
        tree = TreeVoter(bins, self.y, key == SHALLOW_TREE, self.target.exposure if self._is_timed else None)
        return Beside(tree, len(self.kept)) if len(self.given) else tree

    def _for_trees(self) -> Matrix:
        if len(self.given) == 0:
            return self._filtered
        return for_a_tree(self.X[:, self.kept], dense(self._filtered), self._explained)

    def _unexplained(self) -> Matrix:
        X = self.X[:, self.kept]
        if len(self.given) == 0:
            return X
        known = self._scaled_given
        return remainders(X, known - known.mean(axis=0))

    @property
    def _filtered(self) -> Matrix:
        if min(len(self.kept), len(self.y)) > MOST_INVERTED:
            raise InputError(
                f"With this many patients, at most {MOST_INVERTED:,} features can be ranked, and the filter "
                f"keeps {len(self.kept):,}. Lower the chi-square cutoff."
            )
        return self._once("filtered", self._unexplained)

    @property
    def _design(self) -> Design:
        return self._once("design", lambda: build_design(self._filtered, self.scaling.subset(self.kept)))

    @property
    def _products(self) -> Products | None:
        """What the two linear voters can share, if they see the same design."""
        design, size = self._design, len(self.kept) + 1
        if not PRESETS[self.settings.preset].centers_flags or suits_patient_side(design, size):
            return None
        return self._once("products", lambda: products_of(design, np.arange(size), np.ones(len(self.y), bool)))

    @property
    def _centered_design(self) -> Design:
        if PRESETS[self.settings.preset].centers_flags:
            return self._design
        X, factor = self._filtered, self.scaling.factor[self.kept]
        return self._once("centered", lambda: build_design(X, Scaling(X.mean(axis=0), factor)))

    def _once(self, name: str, compute: Callable[[], T]) -> T:
        if name not in self._known:
            self._known[name] = compute()
        return self._known[name]


@dataclass(frozen=True)
class Selector:
    label: str
    description: str
    # Orders the features that passed the filter, numbered by their chi-square rank.
    rank: Callable[[Ranker], Ints]
    trace: Callable[[Ranker], SelectionPath] | None = None


SELECTORS = {
    "mcf-rfe": Selector(
        "MCF-RFE",
        "Three different models vote on the features, the weakest is dropped, and they vote again.",
        partial(Ranker._by_elimination, voters=VOTERS),
        partial(Ranker._elimination_path, voters=VOTERS),
    ),
    "svm-rfe": Selector(
        "SVM-RFE",
        "A support vector machine is fitted again and again, each time without its weakest feature.",
        partial(Ranker._by_elimination, voters=("aw-svm",)),
        partial(Ranker._elimination_path, voters=("aw-svm",)),
    ),
    "aw-svm": Selector(
        "AW-SVM",
        "Features are ranked by their weight in one support vector machine.",
        partial(Ranker._by_one_fit, voter="aw-svm"),
    ),
    "aw-lr": Selector(
        "AW-LR",
        "Features are ranked by their weight in one linear regression of the outcome.",
        partial(Ranker._by_one_fit, voter="aw-lr"),
    ),
    "aw-dt": Selector(
        "AW-DT",
        "Features are ranked by how much they help one decision tree to tell the patients apart.",
        partial(Ranker._by_one_fit, voter="aw-dt"),
    ),
    "lasso": Selector(
        "Lasso path",
        "Features are ranked by how early a regression takes them in as its penalty is eased.",
        Ranker._by_lasso,
        Ranker._lasso_path,
    ),
    "mrmr": Selector(
        "mRMR",
        "Each next feature is the one that says most about the outcome while least repeating those chosen.",
        lambda ranker: mrmr_order(ranker._centered_design, ranker._response),
    ),
    "chi2": Selector(
        "Chi-square alone",
        "Each feature is tested against the outcome by itself, and the smallest p-value comes first.",
        lambda ranker: np.arange(len(ranker.kept)),
    ),
}
# What is said instead for a time to an event.
TIMED_DESCRIPTIONS = {
    "svm-rfe": "A support vector machine that parts early events from long survival is fitted again and again, each "
    "time without its weakest feature.",
    "aw-svm": "Features are ranked by their weight in one support vector machine that parts early events from long "
    "survival.",
    "aw-lr": "Features are ranked by their weight in one linear regression of each patient's events, less those "
    "expected in their follow-up.",
    "aw-dt": "Features are ranked by how much they help one survival tree to part high hazards from low ones.",
    "lasso": "The Cox lasso: features are ranked by how early a Cox model takes them in as its penalty is eased.",
    "chi2": "Each feature has Cox's score test by itself, and the smallest p-value comes first.",
}


def selectors_for(timed: bool) -> dict[str, Selector]:
    """The registry, in words that are true of two classes or of a time to an event."""
    said = TIMED_DESCRIPTIONS if timed else {}
    return {key: replace(each, description=said.get(key, each.description)) for key, each in SELECTORS.items()}


def _small_ranker() -> Ranker:
    X = np.random.default_rng(0).normal(size=(8, 24))
    return Ranker(X, X[:, 0] > np.median(X[:, 0]), SelectorSettings(preset="published"))


def warm_up_voter(voter: str) -> None:
    """Compile one voter's kernels, or load them from the cache."""
    _small_ranker()._by_elimination((voter,))


def warm_up() -> None:
    """Compile every kernel, or load it from the cache, by ranking a small table with many columns."""
    ranker = _small_ranker()
    X = dense(ranker.X)
    for key in SELECTORS:
        ranker.order(key)
    Ranker(X, TimeToEvent(ranker.y, X[:, 1] ** 2, 1.0), ranker.settings).order("lasso")
