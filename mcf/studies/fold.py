"""One training part, and all that is learnt from it. Held-out rows only ever pass through."""

from dataclasses import replace
from functools import cached_property

from mcf.arrays import Ints, Matrix
from mcf.cohort.cohort import Cohort
from mcf.cohort.preparation import Preparation, fit_preparation
from mcf.selectors import Ranker, SelectorSettings
from mcf.studies.rankings import RecallingRanker


class Fold:
    """`X` is the prepared training rows. Its column j is the cohort's feature `prepared.columns[j]`."""

    def __init__(self, cohort: Cohort, train: Ints, preparation: Preparation, selection: SelectorSettings) -> None:
        self.cohort, self.train, self.y = cohort, train, cohort.y[train]
        self.selection = replace(selection, pareto=preparation.pareto)
        rows = cohort.X[train]
        self.prepared = fit_preparation(rows, cohort.sources, preparation, self.y)
        self.X = self.prepared.apply(rows)

    def rows(self, patients: Ints, keep_gaps: bool = False) -> Matrix:
        """Any of the cohort's patients, prepared as the training rows were."""
        return self.prepared.apply(self.cohort.X[patients], keep_gaps)

    @property
    def recorded(self) -> Matrix:
        """`X` with its gaps left open."""
        return self.rows(self.train, keep_gaps=True)

    @cached_property
    def ranker(self) -> Ranker:
        return RecallingRanker(self.X, self.y, self.selection)

    def ranking(self, selector: str) -> Ints:
        """The cohort's features that pass the filter, best first."""
        return self.prepared.columns[self.ranker.ranked(selector)]
