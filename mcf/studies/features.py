"""The ranking from all patients, and what each feature does on its own. These describe; they are never scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mcf.arrays import Floats, Ints, Matrix, count_where, dense
from mcf.cohort.cohort import Cohort
from mcf.cohort.preparation import Preparation
from mcf.selectors import ChiSquareScores, SelectorSettings
from mcf.selectors.path import SelectionPath
from mcf.stats.association import own_p_values
from mcf.stats.design_effect import corrected_p_values, design_effects
from mcf.stats.effects import correlations, standardised_differences
from mcf.stats.multiplicity import fdr_adjusted
from mcf.stats.own_hazards import own_hazards
from mcf.stats.roc import RATE_GRID, column_aucs, ratio
from mcf.stats.survival import LifeTable
from mcf.stats.target import Target, TimeToEvent
from mcf.studies.fold import Fold

BANDS, STAND_INS, MOST_CURVES = 20, 5, 4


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
    alone = _own_effects(recorded, fold.target).set_axis(cohort.features.index[columns])
    alone = _allowing_for_repeats(alone, design_effects(recorded, fold.target, cohort.groups))
    # An outlier can pull the mean one way while most patients go the other.
    own_auc, effect = alone["own_auc"], alone["effect_size"]
    higher, lower = (own_auc > 0.5) & ~(effect < 0), (own_auc < 0.5) & ~(effect > 0)
    table = cohort.features.iloc[columns][["feature", "label", "column"]].assign(
        recorded=len(fold.y) - count_where(recorded, np.isnan),
        direction=np.select([higher, lower], ["higher", "lower"], "unclear"),
    )
    return table.join(alone).assign(fdr=fdr_adjusted(alone["p_value"].to_numpy()))


def _own_effects(recorded: Matrix, target: Target) -> pd.DataFrame:
    if isinstance(target, TimeToEvent):
        return own_hazards(recorded, target)
    y = target.events
    effect, own_auc = standardised_differences(recorded, y), column_aucs(recorded, y)
    return pd.DataFrame({"effect_size": effect, "own_auc": own_auc, "p_value": own_p_values(recorded, y, own_auc)})


def _allowing_for_repeats(alone: pd.DataFrame, effects: Floats) -> pd.DataFrame:
    """Wider intervals and larger p-values. The estimates stay."""
    table = alone.assign(p_value=corrected_p_values(alone["p_value"].to_numpy(), effects))
    for end in alone.columns.intersection(["hazard_ratio_low", "hazard_ratio_high"]):
        table[end] *= (alone[end] / alone["hazard_ratio"]) ** (np.sqrt(effects) - 1)
    return table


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
        role: ratio(np.bincount(bands[in_group], minlength=len(shown)), in_group.sum())
        for role, in_group in (("positive", cohort.y[known]), ("negative", ~cohort.y[known]))
    }
    is_level = pd.notna(cohort.features["level"].iat[position])
    return pd.DataFrame({"value": np.where(shown == 1, "yes", "no") if is_level else shown, **shares, **limits})


def life_tables(cohort: Cohort, position: int) -> dict[tuple[float, float], LifeTable]:
    """For each of a few values, or else each third, by its lowest and highest value. Equal values never part."""
    values, target = feature_values(cohort, position), cohort.target
    assert isinstance(target, TimeToEvent)
    known = ~np.isnan(values)
    values, target, cuts = values[known], target[known], np.unique(values[known])
    if len(cuts) > MOST_CURVES:
        cuts = np.minimum(np.quantile(values, [1 / 3, 2 / 3], method="inverted_cdf"), cuts[-2])
    bands = cuts.searchsorted(values)
    members = [bands == band for band in np.unique(bands)]
    return {(values[in_group].min(), values[in_group].max()): target[in_group].life_table for in_group in members}


def own_roc(cohort: Cohort, position: int, sign: int) -> pd.DataFrame:
    """The feature's ROC curve among those who have a value: high values flag, or low ones if `sign` is −1."""
    values = feature_values(cohort, position)
    known = ~np.isnan(values)
    sensitivity = cohort.target[known].roc(sign * values[known])
    return pd.DataFrame({"false_positive_rate": RATE_GRID, "sensitivity": sensitivity})
