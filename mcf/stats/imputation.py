"""Multiple imputation by chained equations, and Rubin's rules for pooling the fits."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np

from mcf.arrays import Flags, Floats
from mcf.stats.regression import Regression, standardised

ROUNDS = 5


def impute(
    X: Floats, members: Sequence[Sequence[int]], outcome_columns: Floats | Flags, m: int = 20, seed: int = 0
) -> Iterator[Floats]:
    """`m` copies of X, in which every gap holds a value or level that some other row has.

    Each entry of `members` lists one predictor's columns; several columns are a category's indicators, so build
    curves afterwards. `outcome_columns` are the outcome's values, a row for each row of X. They inform the draws, or
    else associations would fade: the copies are for estimating coefficients, never for measuring performance.
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401
    from sklearn.impute import IterativeImputer

    from mcf.stats.matching import MeanMatching

    gaps = np.isnan(X)
    categories = [list(columns) for columns in members if len(columns) > 1 and gaps[:, list(columns)].any()]
    _check(X, categories)
    table = np.column_stack([X, outcome_columns])
    random = np.random.default_rng(seed)
    chain = IterativeImputer(
        MeanMatching(lambda: random), max_iter=ROUNDS, tol=0, skip_complete=True, imputation_order="roman"
    )
    for _ in range(m):
        with warnings.catch_warnings():
            # Random draws are not meant to settle.
            warnings.simplefilter("ignore", ConvergenceWarning)
            completed = chain.fit_transform(table)
            for columns in categories:
                _draw_levels(completed, columns, np.asarray(gaps[:, columns].any(axis=1)), random)
        yield completed[:, : X.shape[1]]


def _check(X: Floats, categories: list[list[int]]) -> None:
    if empty := np.flatnonzero(np.isnan(X).all(axis=0)).tolist():
        raise ValueError(f"Column {empty[0] + 1} has no values to impute from.")
    for columns in categories:
        if not np.isin(np.nan_to_num(X[:, columns]), (0, 1)).all():
            raise ValueError(f"The category that starts at column {columns[0] + 1} holds values other than 0 and 1.")


def _draw_levels(table: Floats, columns: list[int], missing: Flags, random: np.random.Generator) -> None:
    """The chain fills indicators one by one, and may switch on two. This draws whole levels in their place."""
    from sklearn.linear_model import LogisticRegression

    levels, level = np.unique(table[~missing][:, columns], axis=0, return_inverse=True)
    drawn = np.zeros(missing.sum(), dtype=int)
    if len(levels) > 1:
        others = standardised(np.delete(table, columns, axis=1))
        # A Bayesian bootstrap carries the model's own uncertainty, and never loses a rare level.
        weights = random.exponential(size=len(level))
        model = LogisticRegression(C=10).fit(others[~missing], level.ravel(), sample_weight=weights)
        drawn = random.multinomial(1, model.predict_proba(others[missing])).argmax(axis=1)
    table[np.flatnonzero(missing)[:, None], columns] = levels[drawn]


def pool(fits: Sequence[Regression], complete_degrees: float = np.inf) -> Regression:
    """Rubin's rules, with Barnard and Rubin's degrees of freedom for each coefficient.

    `complete_degrees` are those without gaps: rows less parameters. The fits' own hold where they are fewer.
    The pooled fit has no likelihood; test several coefficients at once with its `wald`.
    """
    m = len(fits)
    if m < 2:
        raise ValueError("Pooling needs at least two imputations.")
    estimates = np.array([fit.coefficients for fit in fits])
    between = (1 + 1 / m) * np.atleast_2d(np.cov(estimates, rowvar=False))
    total = np.mean([fit.covariance for fit in fits], axis=0) + between
    lost = np.diag(between) / np.diag(total)
    complete = min(complete_degrees, *(float(np.min(fit.degrees)) for fit in fits))
    observed = (1 - 2 / (complete + 3)) * complete * (1 - lost)
    with np.errstate(divide="ignore"):
        degrees = 1 / (lost**2 / (m - 1) + 1 / observed)
    return Regression(
        intercept=float(np.mean([fit.intercept for fit in fits])),
        coefficients=estimates.mean(axis=0),
        covariance=total,
        log_likelihood=np.nan,
        firth=any(fit.firth for fit in fits),
        degrees=degrees,
    )
