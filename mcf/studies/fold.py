"""One training part, and all that is learnt from it. Held-out rows only ever pass through."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from mcf.arrays import Ints, Matrix
from mcf.cohort.cohort import Cohort
from mcf.cohort.preparation import Preparation, fit_preparation
from mcf.linear.scaling import Scaling
from mcf.selectors import Ranker, SelectorSettings
from mcf.selectors.path import SelectionPath
from mcf.studies.baseline import features_of
from mcf.studies.rankings import RecallingRanker

# Stretching a column so many times divides its ridge penalty by the square.
BASELINE_STRETCH = 20


class Fold:
    """`X` is the prepared training rows. Its column j is the cohort's feature `prepared.columns[j]`.

    Selectors rank what the `baseline` and `forced` columns leave unexplained.
    """

    def __init__(
        self,
        cohort: Cohort,
        train: Ints,
        preparation: Preparation,
        selection: SelectorSettings,
        baseline: Sequence[str] = (),
        forced: Sequence[str] = (),
    ) -> None:
        cohort = cohort.learnt_from(train)
        self.cohort, self.train, self.y, self.target = cohort, train, cohort.y[train], cohort.target[train]
        self.selection = replace(selection, pareto=preparation.pareto)
        rows = cohort.X[train]
        self.prepared = fit_preparation(rows, cohort.sources, preparation, self.target)
        self.X = self.prepared.apply(rows)
        self.baseline, self._given = self._places(baseline), self._places([*baseline, *forced])

    def _places(self, columns: Sequence[str]) -> Ints:
        return np.flatnonzero(np.isin(self.prepared.columns, features_of(self.cohort, columns)))

    def rows(self, patients: Ints, keep_gaps: bool = False) -> Matrix:
        """Any of the cohort's patients, prepared as the training rows were."""
        return self.prepared.apply(self.cohort.X[patients], keep_gaps)

    @property
    def recorded(self) -> Matrix:
        """`X` with its gaps left open."""
        return self.rows(self.train, keep_gaps=True)

    @cached_property
    def ranker(self) -> Ranker:
        return RecallingRanker(self.X, self.target, self.selection, self._given)

    @property
    def scaling(self) -> Scaling:
        """For a penalised model, which then all but spares the baseline."""
        usual = self.ranker.scaling
        factor = usual.factor.copy()
        factor[self.baseline] *= BASELINE_STRETCH
        return Scaling(usual.center, factor)

    def path(self, selector: str) -> SelectionPath | None:
        """Of the cohort's features."""
        path = self.ranker.path(selector)
        return path and path.among(self.prepared.columns)

    def ranking(self, selector: str) -> Ints:
        """The cohort's features that pass the filter, best first."""
        return self.prepared.columns[self.ranker.ranked(selector)]
