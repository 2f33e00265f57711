"""What a model of named predictors says of each one. Withheld intervals and p-values are None, and stored nowhere."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Effect:
    """A coefficient, with its 95% interval on the same scale."""

    coefficient: float
    low: float | None = None
    high: float | None = None
    p_value: float | None = None


@dataclass(frozen=True)
class JointTest:
    """Of several coefficients being 0. `method` is "likelihood ratio" or "Wald"."""

    method: str
    statistic: float
    degrees: int
    p_value: float


@dataclass(frozen=True)
class Predictor:
    """One column. Its effects follow its rows in `ratio_table`, and `complete` is empty where it has none.

    `inflation` is the variance inflation factor, for each parameter. `one_sided` are its levels with only one class.
    """

    column: str
    adjusted: tuple[Effect, ...]
    unadjusted: tuple[Effect, ...]
    complete: tuple[Effect, ...]
    inflation: float
    one_sided: tuple[str, ...]
    nonlinearity: JointTest | None


@dataclass(frozen=True)
class Inference:
    """`imputations` is 0 without gaps. `beyond_baseline` tests what the other predictors add to the baseline."""

    predictors: tuple[Predictor, ...]
    parameters: int
    withheld: bool
    firth: bool
    clustered: bool
    imputations: int
    complete_rows: int
    beyond_baseline: JointTest | None

    def ratios(self, rows: pd.DataFrame, kind: str = "adjusted") -> pd.DataFrame:
        """The `rows` of `ratio_table`, with the estimates of one kind."""
        by_name = {predictor.column: getattr(predictor, kind) for predictor in self.predictors}
        effects = [effect for name in rows["column"].unique() for effect in by_name[name]]
        value, low, high, p = np.array([(e.coefficient, e.low, e.high, e.p_value) for e in effects], dtype=float).T
        with np.errstate(over="ignore"):
            ratio, ratio_low, ratio_high = np.exp(np.array([value, low, high]) * rows["step"].to_numpy())
        return rows.assign(coefficient=value, ratio=ratio, ratio_low=ratio_low, ratio_high=ratio_high, p_value=p)
