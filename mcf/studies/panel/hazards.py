"""Whether the final Cox model's hazard ratios hold throughout the follow-up."""

import numpy as np
import pandas as pd

from mcf.arrays import dense
from mcf.cohort.cohort import Cohort
from mcf.stats.proportional import proportional_hazards
from mcf.stats.target import TimeToEvent
from mcf.studies.panel.procedure import FittedPanel

TOGETHER = "All together"


def hazard_tests(cohort: Cohort, fitted: FittedPanel) -> pd.DataFrame | None:
    """A row for each column in the model, and then the global test. None for two classes."""
    if not isinstance(target := cohort.target, TimeToEvent):
        return None
    places, names = pd.factorize(cohort.features["column"].iloc[fitted.prepared.columns])
    members = [np.flatnonzero(places == at).tolist() for at in range(len(names))]
    X = dense(fitted.prepared.apply(cohort.X))
    each, overall = proportional_hazards(X, target, fitted.linear.coefficients, members)
    return pd.DataFrame([*each, overall], index=pd.Index([*names, TOGETHER], name="column")).reset_index()
