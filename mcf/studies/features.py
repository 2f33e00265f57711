"""The ranking from all patients, and what each feature does on its own. These describe; they are never scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mcf.arrays import Floats, Ints, count_where, dense
from mcf.cohort.cohort import Cohort
from mcf.cohort.preparation import Preparation
from mcf.selectors import ChiSquareScores, SelectorSettings
from mcf.selectors.path import SelectionPath
from mcf.stats.association import own_p_values
from mcf.stats.effects import correlations, standardised_differences
from mcf.stats.multiplicity import fdr_adjusted
from mcf.stats.roc import RATE_GRID, column_aucs, ratio, roc_on_grid
from mcf.studies.fold import Fold

BANDS, STAND_INS = 20, 5


@dataclass(frozen=True, eq=False)
class FeatureRanking:
    """`effects` is indexed by the cohort's feature positions, which `orders` lists best first.

    The selectors ranked the first `kept`. The rest follow in the order of the filter that cut them.
    """

    effects: pd.DataFrame
    orders: Mapping[str, Ints]
    kept: int
    paths: Mapping[str, SelectionPath] = field(default_factory=dict)


def whole_cohort(
    cohort: Cohort, preparation: Preparation, selection: SelectorSettings, baseline: Sequence[str] = ()
) -> Fold:
    return Fold(cohort, np.arange(len(cohort.y)), preparation, selection, baseline)


def rank_features(
    cohort: Cohort,
    selectors: Sequence[str],
    preparation: Preparation,
    selection: SelectorSettings,
    baseline: Sequence[str] = (),
) -> FeatureRanking:
    fold = whole_cohort(cohort, preparation, selection, baseline)
    orders = {selector: fold.prepared.columns[fold.ranker.order(selector)] for selector in selectors}
    paths = {selector: path for selector in selectors if (path := fold.path(selector))}
    return FeatureRanking(_effects(fold), orders, len(fold.ranker.kept), paths)


def _effects(fold: Fold) -> pd.DataFrame:
    cohort, columns = fold.cohort, fold.prepared.columns
    recorded = fold.recorded
    own_auc = column_aucs(recorded, fold.y)
    p_values = own_p_values(recorded, fold.y, own_auc)
    effect = standardised_differences(recorded, fold.y)
    # An outlier can pull the mean one way while most patients go the other.
    higher, lower = (own_auc > 0.5) & ~(effect < 0), (own_auc < 0.5) & ~(effect > 0)
    return cohort.features.iloc[columns][["feature", "label", "column"]].assign(
        recorded=len(fold.y) - count_where(recorded, np.isnan),
        direction=np.select([higher, lower], ["higher", "lower"], "unclear"),
        effect_size=effect,
        own_auc=own_auc,
        p_value=p_values,
        fdr=fdr_adjusted(p_values),
    )


def feature_values(cohort: Cohort, position: int) -> Floats:
    return dense(cohort.measured[:, [position]]).ravel()


def stand_ins(cohort: Cohort, position: int, most: int = STAND_INS) -> pd.DataFrame:
    """The features of other columns that correlate most with this one."""
    table = cohort.features[["label"]].assign(
        correlation=correlations(cohort.measured, feature_values(cohort, position))
    )
    others = table[cohort.sources != cohort.sources[position]].dropna()
    return others.loc[others["correlation"].abs().nlargest(most).index]


def filter_scores(
    cohort: Cohort, preparation: Preparation, baseline: Sequence[str] = ()
) -> tuple[ChiSquareScores, pd.DataFrame]:
    """The chi-square filter on all patients, to show what a cutoff keeps. Each fold runs its own."""
    fold = whole_cohort(cohort, preparation, SelectorSettings(), baseline)
    scores = fold.ranker.chi_square
    table = cohort.features.iloc[fold.prepared.columns[scores.order]][["label"]]
    return scores, table.assign(
        rank=np.arange(1, len(table) + 1),
        chi_square=scores.statistic[scores.order],
        evidence=-scores.log_p[scores.order] / np.log(10),
    )


def distribution(cohort: Cohort, position: int) -> pd.DataFrame:
    """The share of each class at each of a few values, or in each of 20 bands.

    An end band is `folded` if it also holds the outliers beyond it, as `lowest` and `highest` show.
    """
    values = feature_values(cohort, position)
    known = ~np.isnan(values)
    shown, bands = np.unique(values[known], return_inverse=True)
    limits: dict[str, np.ndarray] = {"folded": np.zeros(len(shown), bool)}
    if len(shown) > BANDS:
        low, high = np.percentile(values[known], [1, 99])
        edges = np.linspace(low, high, BANDS + 1) if low < high else np.linspace(shown[0], shown[-1], BANDS + 1)
        lowest, highest = np.r_[shown[0], edges[1:-1]], np.r_[edges[1:-1], shown[-1]]
        limits = {"lowest": lowest, "highest": highest, "folded": (lowest < edges[:-1]) | (highest > edges[1:])}
        shown, bands = (edges[1:] + edges[:-1]) / 2, edges[1:-1].searchsorted(values[known], "right")
    shares = {
        role: ratio(np.bincount(bands[own], minlength=len(shown)), own.sum())
        for role, own in (("positive", cohort.y[known]), ("negative", ~cohort.y[known]))
    }
    is_level = pd.notna(cohort.features["level"].iat[position])
    return pd.DataFrame({"value": np.where(shown == 1, "yes", "no") if is_level else shown, **shares, **limits})


def own_roc(cohort: Cohort, position: int, sign: int) -> pd.DataFrame:
    """The feature's ROC curve among those who have a value: high values flag, or low ones if `sign` is −1."""
    values = feature_values(cohort, position)
    known = ~np.isnan(values)
    sensitivity = roc_on_grid(cohort.y[known], sign * values[known])
    return pd.DataFrame({"false_positive_rate": RATE_GRID, "sensitivity": sensitivity})
