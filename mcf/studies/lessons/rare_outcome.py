"""The rare outcome: accuracy, resampling, and simply moving the threshold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mcf.cohort.cohort import Cohort
from mcf.execution.runner import Plan
from mcf.models.treatments import TREATMENTS
from mcf.settings.imbalance import Arm, ImbalanceSettings, View
from mcf.studies.imbalance.scores import HeldOut
from mcf.studies.imbalance.study import ImbalanceStudy, plan_imbalance
from mcf.studies.simulation import Condition

PATIENTS, FOLDS = 2000, 5
METHOD = "logistic"
USUAL_THRESHOLD = 0.5


@dataclass(frozen=True)
class RareSettings:
    """`prevalence` is the share of the patients who are ill, and `theta` the best AUC that any model could reach."""

    prevalence: float = 0.05
    theta: float = 0.85
    treatment: str = "under-sampling"
    seed: int = 0


@dataclass(frozen=True, eq=False)
class RareOutcome:
    """One model, cross-validated on the same folds as it is and after the treatment."""

    settings: RareSettings
    study: ImbalanceStudy

    @property
    def plain(self) -> HeldOut:
        return self.study.arms[Arm(METHOD, View())]

    @property
    def treated(self) -> HeldOut:
        return self.study.arms[Arm(METHOD, View(treatment=self.settings.treatment))]

    @property
    def prevalence(self) -> float:
        return float(self.study.cohort.y.mean())

    @property
    def treatment_label(self) -> str:
        return TREATMENTS[self.settings.treatment].label

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """Predicted and observed risk in tenths of the patients, by `treatment`."""
        return self.study.calibration.drop(columns=["method", "features"])

    def approaches(self, threshold: float) -> pd.DataFrame:
        """Four ways to call a patient ill. `moved` is the plain model at this threshold."""
        rows = {
            "nobody": {"sensitivity": 0.0, "specificity": 1.0, "auc": 0.5},
            "plain": _measures(self.plain, USUAL_THRESHOLD),
            "treated": _measures(self.treated, USUAL_THRESHOLD),
            "moved": _measures(self.plain, threshold),
        }
        table = pd.DataFrame(rows.values(), list(rows))
        right = self.prevalence * table["sensitivity"] + (1 - self.prevalence) * table["specificity"]
        return table.assign(accuracy=right)

    def point(self, threshold: float) -> str:
        nobody, plain, treated, moved = (row for _, row in self.approaches(threshold).iterrows())
        return (
            f"Calling everyone healthy is {nobody['accuracy']:.0%} accurate and finds none of the "
            f"{self.study.cohort.positives:,} cases, so accuracy alone cannot judge a model. "
            f"{self.treatment_label} found {treated['sensitivity']:.0%} of them (AUC {treated['auc']:.2f}, against "
            f"{plain['auc']:.2f} without) but inflated the mean risk from {plain['mean_risk']:.0%} to "
            f"{treated['mean_risk']:.0%}, while a threshold of {threshold:.0%} found {moved['sensitivity']:.0%} "
            "and changed nobody's risk."
        )


def _measures(model: HeldOut, threshold: float) -> dict[str, float]:
    sensitivity, specificity = model.rates_above(threshold)
    rates = {"threshold": threshold, "sensitivity": sensitivity, "specificity": specificity}
    return rates | {"auc": float(model.auc.value), **model.risk_measures()}


def plan_rare_outcome(_: object, settings: RareSettings) -> Plan[RareOutcome]:
    comparison = ImbalanceSettings((METHOD,), folds=FOLDS, treatment=settings.treatment, seed=settings.seed)
    plan = plan_imbalance(rare_cohort(settings), comparison)
    return Plan(plan.shared, plan.tasks, lambda parts: RareOutcome(settings, plan.collect(parts)), plan.needs)


def rare_cohort(settings: RareSettings) -> Cohort:
    """Patients as the simulation lab draws them, with no noise features."""
    ill = round(settings.prevalence * PATIENTS)
    condition = Condition(settings.theta, 0, ill, PATIENTS - ill, 0.0)
    return Cohort.from_arrays(*condition.draw(ill, PATIENTS - ill, np.random.default_rng(settings.seed)))
