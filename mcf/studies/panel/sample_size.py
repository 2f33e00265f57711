"""Were there enough patients for all that the panel could have drawn on?"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from mcf.cohort.cohort import Cohort
from mcf.cohort.preparation import MAX_LEVELS, Prepared
from mcf.stats.intervals import Estimate
from mcf.stats.sample_size import (
    DEFAULT_SHARE,
    Minimum,
    r2_from_auc,
    r2_from_c_index,
    survival_max_r2,
    survival_minimum,
    two_class_max_r2,
    two_class_minimum,
)
from mcf.tables.wording import class_name, counted


@dataclass(frozen=True)
class SampleSize:
    """`events` are the patients of the `rarer` class. `r2` comes from `auc`, or is Riley's default if that is None.

    The default is `hopeful` where cross-validation found less than it. For a time to an event, `auc` is the C-index.
    """

    patients: int
    events: int
    rarer: str
    parameters: int
    r2: float
    auc: float | None
    hopeful: bool
    minimum: Minimum
    measure: str = "AUC"
    rarer_is_positive: bool = True

    @property
    def events_per_parameter(self) -> float:
        return self.events / self.parameters

    @property
    def falls_short(self) -> bool:
        return self.patients < self.minimum.patients

    @property
    def summary(self) -> pd.DataFrame:
        names = "patients", "events", "parameters", "events_per_parameter", "r2"
        needs = {f"minimum_for_{name}": patients for name, patients in vars(self.minimum).items()}
        return pd.DataFrame(
            [{name: getattr(self, name) for name in names} | {"minimum": self.minimum.patients} | needs]
        )

    def sentence(self) -> str:
        ratio = self.events_per_parameter
        each = f"{ratio:,.1f}" if ratio >= 1 else np.format_float_positional(ratio, 2, fractional=False, trim="-")
        source = (
            f"{DEFAULT_SHARE:.0%} of its maximum, for want of an honest {self.measure} clearly above chance"
            if self.auc is None
            else f"from the cross-validated {self.measure} of {self.auc:.3f}"
        )
        doubt = " Cross-validation suggests a weaker model than that, which would need more patients."
        which = f"the rarer class, {self.rarer}" if self.measure == "AUC" else self.rarer
        noun = "event" if self.rarer_is_positive else "non-event"
        return (
            f"With {counted(self.events, noun)} ({which}) in {self.patients:,} patients and "
            f"{counted(self.parameters, 'candidate parameter')} ({each} {noun}s per parameter), the sample "
            f"{'falls short of' if self.falls_short else 'meets'} the minimum of {self.minimum.patients:,} patients by "
            f"Riley's criteria, assuming a Cox–Snell R² of {self.r2:.3g} ({source}).{doubt if self.hopeful else ''}"
        )


def sample_size(cohort: Cohort, used: Prepared, auc: Estimate, named: tuple[str, ...] = ()) -> SampleSize:
    """`cohort` has every feature that was offered, `used` those of the model, and `auc` is from held-out patients.

    Where predictors are `named`, no other column is a candidate.
    """
    share, horizon = _per_patient(cohort, cohort.y), cohort.target.horizon
    parameters, is_positive = candidate_parameters(cohort, used, named), horizon is not None or share <= 0.5
    if cohort.time is None or horizon is None:
        measure, seen, most = "AUC", r2_from_auc(float(auc.value), share), two_class_max_r2(share)
        minimum = partial(two_class_minimum, prevalence=share)
    else:
        rate = share / (follow_up := _per_patient(cohort, cohort.time))
        measure, seen, most = "C-index", r2_from_c_index(float(auc.value), share), survival_max_r2(rate, follow_up)
        minimum = partial(survival_minimum, rate=rate, horizon=horizon, follow_up=follow_up)
    events = max(round((share if is_positive else 1 - share) * cohort.n_patients), 1)
    rarer = class_name(cohort.question.outcome, cohort.positive if is_positive else cohort.negative)
    r2, source = (seen, float(auc.value)) if auc.honest and auc.low > 0.5 else (DEFAULT_SHARE * most, None)
    needed = minimum(parameters, r2)
    return SampleSize(cohort.n_patients, events, rarer, parameters, r2, source, seen < r2, needed, measure, is_positive)


def _per_patient(cohort: Cohort, values: np.ndarray) -> float:
    """The mean. A patient counts once, and as part of an event if only some of their rows are positive."""
    return float(np.mean(np.bincount(cohort.patients, values) / np.bincount(cohort.patients)))


def candidate_parameters(cohort: Cohort, used: Prepared, named: tuple[str, ...] = ()) -> int:
    """One for a number, one for each level but the first, and the further terms of the model's curves."""
    each = np.clip(np.bincount(cohort.sources) - 1, 1, MAX_LEVELS)
    straight = (each[np.isin(cohort.columns, named)] if named else each).sum()
    return int(straight) + sum(len(curve.knots) - 2 for _, curve in used.curves)
