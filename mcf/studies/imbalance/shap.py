"""What XGBoost leans on when fitted to all patients. It describes the model, and is never scored."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from mcf.arrays import dense
from mcf.cohort.cohort import Cohort, require_features
from mcf.cohort.preparation import Preparation
from mcf.execution.runner import Plan
from mcf.models.trees import xgboost_contributions
from mcf.selectors import SelectorSettings
from mcf.settings.models import ModelSettings
from mcf.studies.comparison import curve_table
from mcf.studies.features import whole_cohort
from mcf.studies.fitting import Candidate, training_for

MOST_PATIENTS = 1_000
MOST_DRAWN = 15


@dataclass(frozen=True)
class ShapSettings:
    seed: int = 0
    models: ModelSettings = field(default_factory=ModelSettings)
    preparation: Preparation = field(default_factory=Preparation)


@dataclass(frozen=True, eq=False)
class ShapSummary:
    """`importance` has each feature that the trees use, strongest first, by its mean absolute SHAP value.

    `points` has the strongest features' values for each patient. `level` is a value's place among them, from 0 to 1.
    """

    importance: pd.DataFrame
    points: pd.DataFrame


def plan_shap(cohort: Cohort, settings: ShapSettings) -> Plan[ShapSummary]:
    require_features(cohort)
    return Plan(cohort, [partial(explain, settings=settings)], lambda parts: parts[0])


def explain(cohort: Cohort, settings: ShapSettings) -> ShapSummary:
    fold, rng = whole_cohort(cohort, settings.preparation, SelectorSettings()), np.random.default_rng(settings.seed)
    training = training_for(fold, Candidate("xgboost", settings=settings.models), slice(None), rng)
    X = training.X[np.sort(rng.permutation(len(cohort.y))[:MOST_PATIENTS])]
    shap = xgboost_contributions(training, X)[:, :-1]
    strength = np.abs(shap).mean(axis=0, dtype=float)
    order = np.argsort(-strength, kind="stable")[: np.count_nonzero(strength)]
    importance = cohort.features.iloc[fold.prepared.columns[order]][["feature", "label"]].reset_index(drop=True)
    top = order[:MOST_DRAWN]
    ranks = pd.DataFrame(dense(X[:, top])).rank()
    levels = ((ranks - ranks.min()) / (ranks.max() - ranks.min())).to_numpy()
    points = curve_table(importance.head(MOST_DRAWN), shap=shap[:, top].T.astype(float), level=levels.T)
    return ShapSummary(importance.assign(mean_absolute_shap=strength[order]), points)
