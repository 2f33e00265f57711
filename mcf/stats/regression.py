"""Regression without a ridge: estimates, intervals and tests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, TypeAlias

import numpy as np
from scipy.linalg import eigh
from scipy.special import chdtrc, expit, fdtrc, stdtr, stdtrit

from mcf.arrays import Flags, Floats
from mcf.stats.cox import RiskSets
from mcf.stats.likelihood import Point, maximise, newton_step, profile_bound, ratio_statistic
from mcf.stats.proportional import PartialLikelihood
from mcf.stats.repeats import cluster_covariance, count_patients, has_repeats
from mcf.stats.target import Target, TimeToEvent, as_target

# A column is a combination of others if they leave less than this share of its standard deviation unexplained.
ALIASED = 1e-6
# Log hazards further apart, as from a copy of the time, overflow on the way to an interval's end. They get none.
WIDEST_SCORES = 100


@dataclass(frozen=True)
class Regression:
    """A fitted model. Everything but `intercept` is about the coefficients alone, on the scale of the linear predictor.

    `degrees` are those of the t distribution, for all coefficients or for each. `profile` has a row for each
    coefficient with the low end, the high end and the p-value by profile likelihood, which then replace Wald's.
    """

    intercept: float
    coefficients: Floats
    covariance: Floats
    log_likelihood: float
    firth: bool = False
    degrees: float | Floats = np.inf
    profile: Floats | None = None

    def standard_errors(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))

    def low(self) -> Floats:
        """The lower ends of the 95% intervals."""
        return self.coefficients - self._margins() if self.profile is None else self.profile[:, 0]

    def high(self) -> Floats:
        """The upper ends of the 95% intervals."""
        return self.coefficients + self._margins() if self.profile is None else self.profile[:, 1]

    def p_values(self) -> Floats:
        if self.profile is not None:
            return self.profile[:, 2]
        return 2 * stdtr(self.degrees, -np.abs(self.coefficients) / self.standard_errors())

    def wald(self, columns: Sequence[int]) -> tuple[float, int, float]:
        """The statistic, degrees of freedom and p-value for all these coefficients being 0.

        With finite `degrees` it is Hotelling's test, and NaN where they are too few for so many coefficients.
        """
        columns, count = list(columns), len(columns)
        degrees = np.broadcast_to(self.degrees, self.coefficients.shape)[columns].min()
        spare = degrees - count + 1
        if spare <= 0:
            return np.nan, count, np.nan
        tested = self.coefficients[columns]
        statistic = float(tested @ np.linalg.solve(self.covariance[np.ix_(columns, columns)], tested))
        if np.isinf(degrees):
            return statistic, count, float(chdtrc(count, statistic))
        return statistic, count, float(fdtrc(count, spare, statistic / count * spare / degrees))

    def _margins(self) -> Floats:
        return stdtrit(self.degrees, 0.975) * self.standard_errors()


@dataclass(frozen=True)
class Logistic:
    """The log-likelihood of a logistic model, with Firth's penalty if asked. `design` holds any intercept column."""

    design: Floats
    y: Flags
    firth: bool = False
    offset: Floats | float = 0.0
    weights: Floats | float = 1.0
    # The parameters before the coefficients.
    leading: ClassVar[int] = 1

    def __call__(self, parameters: Floats) -> Point:
        odds = self.design @ parameters + self.offset
        risks = expit(odds)
        variances = self.weights * risks * expit(-odds)
        value = -np.sum(self.weights * np.logaddexp(0, np.where(self.y, -odds, odds)))
        residuals = self.weights * (self.y - risks)
        scaled = self.design * np.sqrt(variances)[:, None]
        curvature = scaled.T @ scaled
        if self.firth:
            sizes, axes = np.linalg.eigh(curvature)
            if sizes[0] <= 0:
                return Point(parameters, -np.inf, np.zeros(len(parameters)), curvature)
            whitened = scaled @ (axes / np.sqrt(sizes))
            leverages = np.einsum("ij,ij->i", whitened, whitened)
            value += np.log(sizes).sum() / 2
            residuals += leverages * (0.5 - risks)
            # The penalty acts as if each row were there 1 + leverage times.
            scaled *= np.sqrt(1 + leverages)[:, None]
            curvature = scaled.T @ scaled
        return Point(parameters, float(value), residuals @ self.design, curvature)

    def fit(self) -> Point:
        return _maximum(self)

    def intercept(self, parameters: Floats) -> float:
        return float(parameters[0])

    def row_gradients(self, parameters: Floats) -> Floats:
        residuals = self.weights * (self.y - expit(self.design @ parameters + self.offset))
        return self.design * residuals[:, None]

    def information(self, parameters: Floats, weights: Floats) -> Floats:
        return replace(self, weights=weights)(parameters).curvature


Model: TypeAlias = Logistic | PartialLikelihood


def regress(
    X: Floats,
    outcome: Target | Flags,
    groups: np.ndarray | None = None,
    firth: bool | None = None,
    profile: bool = True,
) -> Regression:
    """Maximum likelihood, or Firth's method where it has no maximum (unless `firth` decides). X has no intercept.

    The model is logistic, or Cox's for a time to an event, whose intercept is the log baseline hazard at the horizon.
    Where `groups` repeat, the covariance is cluster-robust. Otherwise Firth's intervals and p-values come from the
    profile of the penalised likelihood; `profile=False` saves that work where only the estimates are wanted.
    """
    model, best = _fitted(X, outcome, firth)
    scales = X.std(axis=0)
    covariance, degrees = np.linalg.inv(best.curvature), np.inf
    if groups is not None and has_repeats(groups):
        covariance, degrees = _robust_covariance(model, best, groups), count_patients(groups) - 1.0
    coefficients = best.parameters[model.leading :] / scales
    fit = Regression(
        intercept=float(model.intercept(best.parameters) - X.mean(axis=0) @ coefficients),
        coefficients=coefficients,
        covariance=covariance[model.leading :, model.leading :] / np.outer(scales, scales),
        log_likelihood=best.value + model.firth * float(np.log(scales).sum()),
        firth=model.firth,
        degrees=degrees,
    )
    return replace(fit, profile=_profile(model, best, scales)) if profile and fit.firth and np.isinf(degrees) else fit


def likelihood_ratio(
    X: Floats,
    outcome: Target | Flags,
    tested_columns: Sequence[int],
    groups: np.ndarray | None = None,
    firth: bool | None = None,
) -> tuple[float, int, float]:
    """The statistic, degrees of freedom and p-value for what the tested columns add to the others.

    Under Firth's method both models bear the full model's penalty. Where `groups` repeat, the rows' likelihoods do
    not multiply, and this is the robust Wald test.
    """
    if groups is not None and has_repeats(groups):
        return regress(X, outcome, groups, firth).wald(tested_columns)
    model, best = _fitted(X, outcome, firth)
    statistic = ratio_statistic(model, best, [column + model.leading for column in tested_columns])
    return statistic, len(tested_columns), float(chdtrc(len(tested_columns), statistic))


def variance_inflation(X: Floats, members: Sequence[Sequence[int]]) -> Floats:
    """Fox and Monette's generalised factor for each predictor, whose columns `members` lists.

    For one column it is the usual factor. Raised to 1 / columns, it can be held against the usual limits.
    """
    standard = standardised(X)
    correlation = standard.T @ standard / len(X)
    inverse = np.linalg.inv(correlation)
    blocks = [np.ix_(columns, columns) for columns in members]
    return np.array([np.linalg.det(correlation[block] @ inverse[block]) for block in blocks])


def aliased(X: Floats) -> list[int]:
    """The columns that are constant, or an exact combination of earlier ones and a constant."""
    standard = standardised(X) / np.sqrt(len(X))
    # The triangular factor has the same angles between its columns, and few rows.
    remainder = np.asarray(np.linalg.qr(standard, mode="r"))
    found = []
    for index in range(X.shape[1]):
        length = np.linalg.norm(remainder[:, index])
        if length < ALIASED:
            found.append(index)
        else:
            direction = remainder[:, index] / length
            remainder -= np.outer(direction, direction @ remainder)
    return found


def inestimable(X: Floats, outcome: Target | Flags) -> list[int]:
    """The aliased columns, among the rows that a fit learns from: none that was censored before the first event."""
    if isinstance(outcome, TimeToEvent):
        X = X[outcome.exposure > 0]
    return aliased(X) if len(X) else list(range(X.shape[1]))


def standardised(X: Floats) -> Floats:
    """Mean 0 and variance 1; a constant column becomes 0."""
    return (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)


def _fitted(X: Floats, outcome: Target | Flags, firth: bool | None) -> tuple[Model, Point]:
    """The model on standardised columns, after any intercept, and its maximum."""
    if not np.isfinite(X).all():
        raise ValueError("A regression needs a finite value in every cell.")
    if redundant := inestimable(X, outcome):
        raise ValueError(f"Column {redundant[0] + 1} is constant, or a combination of earlier columns.")
    model = _model(standardised(X), as_target(outcome))
    if firth is None:
        best = _finite_maximum(model)
        if best is not None:
            return model, best
    model = replace(model, firth=firth is not False and model.design.shape[1] > 0)
    return model, _maximum(model)


def _model(X: Floats, target: Target) -> Model:
    if isinstance(target, TimeToEvent):
        return PartialLikelihood(X, RiskSets(target.time, target.events), target.horizon)
    return Logistic(np.column_stack([np.ones(len(X)), X]), target.events)


def _maximum(model: Model) -> Point:
    best = maximise(model, np.zeros(model.design.shape[1]))
    # The last step gains too little to show in the value, yet doubles the correct digits.
    return model(best.parameters + newton_step(best))


def _finite_maximum(model: Model) -> Point | None:
    """None where the classes separate, wholly or partly, or so nearly that the likelihood is flat.

    A Newton step that moves no row's log-odds by 1 proves that they overlap: the residuals that it predicts keep
    their signs and balance every column, which no separating direction allows (Stiemke's lemma). Under separation
    the steps therefore stay that long, however flat the likelihood has become. So they do where Cox's is monotone.
    """
    try:
        best = _maximum(model)
        if not np.isfinite(best.value) or (isinstance(model, PartialLikelihood) and model.is_flat(best)):
            return None
        return best if np.abs(model.design @ newton_step(best)).max() < 0.5 else None
    except np.linalg.LinAlgError:
        return None


def _robust_covariance(model: Model, best: Point, groups: np.ndarray) -> Floats:
    if count_patients(groups) < 2:
        raise ValueError("All rows are from one patient, so nothing shows how patients differ.")
    plain = np.linalg.inv(best.curvature).astype(float)
    robust = cluster_covariance(plain, model.row_gradients(best.parameters), groups)
    if not model.firth:
        return robust
    # Separated rows have next to no residuals, and the sandwich would claim to know their coefficient best of all.
    # So in no direction may it be narrower than if each patient's rows counted as one.
    _, cluster, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    once = model.information(best.parameters, 1 / sizes[cluster])
    ratios, axes = eigh(once @ robust @ once, once)
    return (axes * np.maximum(ratios, 1)) @ axes.T


def _profile(model: Model, best: Point, scales: Floats) -> Floats:
    if isinstance(model, PartialLikelihood) and np.ptp(model.design @ best.parameters) > WIDEST_SCORES:
        return np.full((len(scales), 3), np.nan)
    rows = [
        [
            *(profile_bound(model, best, index, side) / scale for side in (-1, 1)),
            chdtrc(1, ratio_statistic(model, best, [index])),
        ]
        for index, scale in enumerate(scales, start=model.leading)
    ]
    return np.reshape(rows, (-1, 3))
