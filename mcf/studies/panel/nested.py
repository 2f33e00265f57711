"""The tasks of a panel: the procedure in one outer fold, and on all patients."""

from dataclasses import dataclass, replace

import numpy as np

from mcf.arrays import Flags, Floats, Ints
from mcf.cohort.cohort import Cohort
from mcf.settings.panel import PanelSettings
from mcf.stats.roc import settled
from mcf.stats.target import Target
from mcf.studies.panel.named_inference import infer
from mcf.studies.panel.procedure import FittedPanel, fit_procedure
from mcf.studies.panel.risks import Risks
from mcf.studies.panel.rivals import as_in_fold, baseline_scores, calibrated_scores
from mcf.studies.splits import Split


@dataclass(frozen=True, eq=False)
class OuterFit:
    """The procedure's choices on one training part, and its scores for the patients held out.

    `auc` is at the horizon if there is one. Without one, `c_index` is the same number.
    `rivals` has theirs from the baseline alone, if there is one, and then from each existing score.
    """

    split: Split
    panel: FittedPanel
    log_odds: Floats
    auc: float
    c_index: float
    rivals: tuple[Floats, ...] = ()

    @property
    def flagged(self) -> Flags:
        return self.log_odds > self.panel.threshold

    @property
    def groups(self) -> Ints:
        return np.searchsorted(self.panel.cuts, self.log_odds)


def fit_outer(cohort: Cohort, split: Split, settings: PanelSettings) -> OuterFit:
    cohort = cohort.learnt_from(split.train)
    panel = fit_procedure(cohort, split.train, settings)
    log_odds = settled(panel.log_odds(cohort.X[split.test]))
    held_out, scores = cohort.target[split.test], log_odds[np.newaxis]
    return OuterFit(split, panel, log_odds, float(held_out.aucs(scores)[0]), float(held_out.concordances(scores)[0]))


def fit_compared(cohort: Cohort, split: Split, settings: PanelSettings, scores: list[Floats]) -> OuterFit:
    fit = fit_outer(cohort, split, settings)
    alone = [_baseline_alone(cohort, fit, settings)] if settings.baseline else []
    scores = [as_in_fold(cohort, *named, split) for named in zip(dict.fromkeys(settings.against), scores, strict=True)]
    return replace(fit, rivals=(*alone, *(calibrated_scores(values, cohort.target, split) for values in scores)))


def _baseline_alone(cohort: Cohort, fit: OuterFit, settings: PanelSettings) -> Floats:
    if settings.predictors:
        # A spline that was fitted beside the other predictors would handicap the baseline.
        return fit_outer(cohort, fit.split, settings.baseline_alone).log_odds
    return baseline_scores(cohort, fit.split, settings.baseline, fit.panel.prepared)


def fit_final(cohort: Cohort, settings: PanelSettings) -> FittedPanel:
    fitted = fit_procedure(cohort, np.arange(len(cohort.y)), settings)
    return replace(fitted, inference=infer(cohort, fitted, settings)) if settings.predictors else fitted


def pooled_risks(target: Target, fits: list[OuterFit]) -> Risks:
    places = np.argsort(np.concatenate([fit.split.test for fit in fits]))
    parts = zip(*((fit.log_odds, fit.flagged, fit.groups) for fit in fits), strict=True)
    log_odds, flagged, groups = (np.concatenate(each)[places] for each in parts)
    return Risks(target, log_odds, flagged, target.observed, None if target.horizon is None else groups)
