"""Named predictors as the columns of a regression, arranged so that its coefficients are the table's rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcf.arrays import Flags, Floats, dense
from mcf.cohort.cohort import Cohort
from mcf.cohort.curve import Curve, logged
from mcf.cohort.preparation import Prepared
from mcf.models.panel.ratios import compared_values
from mcf.models.panel.terms import Term
from mcf.stats.target import Target
from mcf.studies.baseline import features_of
from mcf.studies.panel.named import curve_terms, most_parameters, unfitted_curve


@dataclass(frozen=True, eq=False)
class Block:
    """One predictor. `values` has a number, logged if asked, or a 0/1 column for each of `levels`, with gaps as NaN.

    `knots` is where a number has its curve, or would have one.
    """

    term: Term
    values: Floats
    levels: tuple[str, ...] = ()
    knots: Curve | None = None

    @property
    def name(self) -> str:
        return self.term.column

    @property
    def known(self) -> Flags:
        return np.isnan(self.values).sum(axis=1) == 0

    @property
    def shown(self) -> int:
        """How many of its coefficients, from the first, are rows of the table."""
        return 2 if self.term.curve else self.design().shape[1]

    def at(self, rows: Flags) -> "Block":
        return replace(self, values=self.values[rows])

    def spline(self) -> Floats:
        assert self.knots is not None
        return curve_terms(self.values[:, 0], self.knots, self.term.log_floor)

    def design(self) -> Floats:
        if self.term.curve:
            return self.spline() @ np.linalg.inv(self._contrasts(self.term.curve))
        return self.values[:, [level != self.term.reference for level in self.levels]] if self._several else self.values

    def one_sided(self, target: Target) -> tuple[str, ...]:
        """Its levels that have only one class, or no event. A number that is 0 or 1 has those for levels."""
        members = {level: self.values[:, at] == 1 for at, level in enumerate(self.levels)}
        if self.levels and not self._several:
            members[self.term.reference or "blank"] = self.values[:, 0] == 0
        elif not self.levels and np.isin(self.values[self.known], (0, 1)).all():
            members = {str(value): self.values[:, 0] == value for value in (0, 1)}
        return tuple(level for level, rows in members.items() if not most_parameters(target[rows]))

    @property
    def _several(self) -> bool:
        return len(self.levels) > 1

    def _contrasts(self, curve: Curve) -> Floats:
        """A low and a high value against the usual one, and whatever of the spline is left."""
        floor = self.term.log_floor
        low, high, usual = curve_terms(logged(np.array(compared_values(self.term)), floor), curve, floor)
        rest = np.cross(low - usual, high - usual)
        return np.array([low - usual, high - usual, rest / np.sqrt(np.linalg.norm(rest))])


def blocks_of(cohort: Cohort, prepared: Prepared, terms: Sequence[Term]) -> list[Block]:
    blocks: dict[str, Block] = {}
    for at, term in enumerate(terms):
        if term.level is None:
            values = dense(prepared.subset(np.array([at])).apply(cohort.X, keep_gaps=True))
            knots = term.curve or unfitted_curve(dense(cohort.X[:, prepared.columns[[at]]])[:, 0], term.log_floor)
            blocks[term.column] = Block(term, values, knots=knots)
        elif term.column not in blocks:
            blocks[term.column] = _category(cohort, term)
    return list(blocks.values())


def _category(cohort: Cohort, term: Term) -> Block:
    places = features_of(cohort, [term.column])
    features, values = cohort.features.iloc[places], dense(cohort.X[:, places])
    if len(places) > 1:
        values = np.where(values.any(axis=1, keepdims=True), values, np.nan)
        order = np.argsort(features["level"].to_numpy(object))
        return Block(term, values[:, order], tuple(features["level"].iloc[order]))
    if term.level == term.reference:
        return Block(term, 1 - values, tuple(features["versus"]))
    return Block(term, values, tuple(features["level"]))


def stacked(parts: Sequence[Floats]) -> tuple[Floats, list[list[int]]]:
    """The matrix, and each part's columns in it."""
    ends = np.cumsum([0, *(part.shape[1] for part in parts)]).tolist()
    return np.hstack(parts), [list(range(ends[at], ends[at + 1])) for at in range(len(parts))]
