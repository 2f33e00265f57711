"""The ranking from all patients, and what each feature does on its own. These describe; they are never scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcf.arrays import Floats, Ints, dense
from mcf.cohort.cohort import Cohort
from mcf.cohort.preparation import Preparation
from mcf.selectors import SelectorSettings, shown_p_values
from mcf.stats.effects import correlations, standardised_differences
from mcf.stats.multiplicity import fdr_adjusted
from mcf.stats.roc import column_aucs
from mcf.studies.fold import Fold


@dataclass(frozen=True, eq=False)
class FeatureRanking:
    """`effects` is indexed by the cohort's feature positions, which `orders` lists best first."""

    effects: pd.DataFrame
    orders: Mapping[str, Ints]


def whole_cohort(cohort: Cohort, preparation: Preparation, selection: SelectorSettings) -> Fold:
    return Fold(cohort, np.arange(len(cohort.y)), preparation, selection)


def rank_features(
    cohort: Cohort, selectors: Sequence[str], preparation: Preparation, selection: SelectorSettings
) -> FeatureRanking:
    fold = whole_cohort(cohort, preparation, selection)
    return FeatureRanking(_effects(fold), {selector: fold.ranking(selector) for selector in selectors})


def _effects(fold: Fold) -> pd.DataFrame:
    cohort, columns = fold.cohort, fold.prepared.columns
    recorded = fold.rows(fold.train, keep_gaps=True)
    own_auc, p_values = column_aucs(recorded, fold.y), shown_p_values(fold.X, fold.y)
    return cohort.features.iloc[columns][["feature", "label", "column"]].assign(
        direction=np.select([own_auc > 0.5, own_auc < 0.5], ["higher", "lower"], "neither"),
        effect_size=standardised_differences(recorded, fold.y),
        own_auc=own_auc,
        p_value=p_values,
        fdr=fdr_adjusted(p_values),
    )


def feature_values(cohort: Cohort, position: int) -> Floats:
    return dense(cohort.X[:, [position]]).ravel()


def stand_ins(cohort: Cohort, position: int, most: int = 5) -> pd.DataFrame:
    """The features of other columns that correlate most with this one."""
    table = cohort.features[["label"]].assign(correlation=correlations(cohort.X, feature_values(cohort, position)))
    others = table[cohort.sources != cohort.sources[position]].dropna()
    return others.loc[others["correlation"].abs().nlargest(most).index]
