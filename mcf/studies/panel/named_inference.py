"""Odds or hazard ratios, intervals and tests for named predictors. These describe all patients, and score none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, isfinite

import numpy as np

from mcf.arrays import Flags, Floats, Ints
from mcf.cohort.cohort import Cohort
from mcf.errors import InputError
from mcf.models.panel.inference import Effect, Inference, JointTest, Predictor
from mcf.settings.panel import PanelSettings
from mcf.stats.imputation import impute, pool
from mcf.stats.regression import Regression, aliased, inestimable, likelihood_ratio, regress, variance_inflation
from mcf.stats.repeats import has_repeats
from mcf.stats.target import Target
from mcf.studies.panel.building import model_terms
from mcf.studies.panel.named import most_parameters
from mcf.studies.panel.named_design import Block, blocks_of, stacked
from mcf.studies.panel.procedure import FittedPanel

# One imputation for each percent of rows that have a gap, within these limits.
FEWEST_IMPUTATIONS, MOST_IMPUTATIONS = 10, 40


@dataclass(frozen=True, eq=False)
class _Patients:
    """`copies` has the predictors once, or once for each imputation."""

    copies: list[list[Block]]
    target: Target
    numbers: Ints

    @property
    def clustered(self) -> bool:
        return has_repeats(self.numbers)

    @property
    def _degrees(self) -> int:
        """Before any coefficient. Cox's model learns from its events."""
        return len(self.target) - 1 if self.target.horizon is None else int(self.target.events.sum()) + 1

    def at(self, rows: Flags) -> "_Patients":
        copies = [[block.at(rows) for block in copy] for copy in self.copies]
        return _Patients(copies, self.target[rows], self.numbers[rows])

    def designs(self) -> list[list[Floats]]:
        return [[block.design() for block in copy] for copy in self.copies]

    def can_fit(self, designs: Sequence[Floats]) -> bool:
        enough = self.target.cases.any() and designs[0].shape[1] <= most_parameters(self.target)
        return bool(enough) and not any(inestimable(X, self.target) for X in designs)

    def fit(self, designs: Sequence[Floats]) -> Regression:
        if len(designs) == 1:
            return regress(designs[0], self.target, self.numbers)
        fits = [regress(X, self.target, self.numbers, profile=False) for X in designs]
        return pool(fits, self._degrees - designs[0].shape[1])

    def test(self, designs: Sequence[Floats], columns: list[int]) -> JointTest | None:
        """Neither imputations nor one patient's rows have a likelihood to compare."""
        if len(designs) > 1 or self.clustered:
            found = JointTest("Wald", *self.fit(designs).wald(columns))
        else:
            found = JointTest("likelihood ratio", *likelihood_ratio(designs[0], self.target, columns))
        return found if isfinite(found.statistic) and isfinite(found.p_value) else None


def infer(cohort: Cohort, fitted: FittedPanel, settings: PanelSettings) -> Inference:
    blocks, withheld = blocks_of(cohort, fitted.prepared, model_terms(cohort, fitted, settings)), not settings.honest
    complete = np.all([block.known for block in blocks], axis=0)
    recorded = _Patients([blocks], cohort.target, cohort.patients)
    patients = recorded if complete.all() else _imputed(recorded, 1 - complete.mean(), settings.seed)
    parts = patients.designs()
    designs, members = [np.hstack(copy) for copy in parts], stacked(parts[0])[1]
    _require_distinct(blocks, designs, members, cohort.target)
    joint, inflation = patients.fit(designs), variance_inflation(designs[0], members)
    whole = None if complete.all() else _complete_cases(recorded.at(complete))
    predictors = [
        Predictor(
            column=block.name,
            adjusted=_effects(joint, places[: block.shown], withheld),
            unadjusted=_effects(patients.fit([copy[at] for copy in parts]), range(block.shown), withheld),
            complete=_effects(whole, places[: block.shown], withheld) if whole else (),
            inflation=float(inflation[at] ** (1 / len(places))),
            one_sided=block.one_sided(cohort.target),
            nonlinearity=_nonlinearity(patients.at(block.known), at) if block.knots and not withheld else None,
        )
        for at, (block, places) in enumerate(zip(blocks, members, strict=True))
    ]
    added = [
        at
        for block, places in zip(blocks, members, strict=True)
        if block.name not in settings.baseline
        for at in places
    ]
    is_tested = not withheld and 0 < len(added) < designs[0].shape[1]
    return Inference(
        predictors=tuple(predictors),
        parameters=designs[0].shape[1],
        withheld=withheld,
        firth=joint.firth,
        clustered=patients.clustered,
        imputations=0 if complete.all() else len(designs),
        complete_rows=int(complete.sum()),
        beyond_baseline=patients.test(designs, added) if is_tested else None,
    )


def _imputed(recorded: _Patients, share: float, seed: int) -> _Patients:
    [blocks], count = recorded.copies, min(max(ceil(100 * share), FEWEST_IMPUTATIONS), MOST_IMPUTATIONS)
    X, members = stacked([block.values for block in blocks])
    # White and Royston (2009): a time informs the draws through its cumulative hazard.
    target = recorded.target
    outcome = target.events if target.horizon is None else np.column_stack([target.events, target.exposure])
    filled = impute(X, members, outcome, count, seed)
    pairs = list(zip(blocks, members, strict=True))
    return replace(
        recorded, copies=[[replace(block, values=copy[:, places]) for block, places in pairs] for copy in filled]
    )


def _require_distinct(blocks: list[Block], designs: list[Floats], members: list[list[int]], target: Target) -> None:
    for redundant in filter(None, (inestimable(X, target) for X in designs)):
        name = next(block.name for block, places in zip(blocks, members, strict=True) if redundant[0] in places)
        if not any(map(aliased, designs)):
            raise InputError(
                f"'{name}', or one of its levels, sets apart only patients whose follow-up ended before the first "
                "event, so it has no hazard ratio. Merge that level, or take it off the predictors."
            )
        raise InputError(
            f"'{name}', or one of its levels, follows exactly from the predictors named before it, so its own effect "
            "cannot be told. Take it or one of those off the predictors."
        )


def _complete_cases(patients: _Patients) -> Regression | None:
    designs = [np.hstack(copy) for copy in patients.designs()]
    return patients.fit(designs) if patients.can_fit(designs) else None


def _nonlinearity(patients: _Patients, at: int) -> JointTest | None:
    """A spline against a line, beside the other predictors. Imputed values of the number itself would favour a line."""
    designs = [
        np.hstack([*(block.design() for block in copy if block is not copy[at]), copy[at].spline()])
        for copy in patients.copies
    ]
    if all(np.array_equal(X, designs[0]) for X in designs[1:]):
        designs = designs[:1]
    width = designs[0].shape[1]
    return patients.test(designs, [width - 2, width - 1]) if patients.can_fit(designs) else None


def _effects(fit: Regression, columns: Sequence[int], withheld: bool) -> tuple[Effect, ...]:
    rows = np.column_stack([fit.coefficients, fit.low(), fit.high(), fit.p_values()])[list(columns)].tolist()
    return tuple(Effect(value, *(x if isfinite(x) and not withheld else None for x in rest)) for value, *rest in rows)
