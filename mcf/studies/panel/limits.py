"""The features, sizes and folds that a cohort allows a panel."""

import numpy as np
import pandas as pd

from mcf.arrays import Ints
from mcf.cohort.cohort import Cohort, require_features
from mcf.errors import InputError
from mcf.settings.panel import PanelSettings
from mcf.studies.splits import rarer_count
from mcf.tables.columns import require_columns

MIN_EVENTS = 5


def not_barred(cohort: Cohort, settings: PanelSettings) -> Ints:
    require_features(cohort)
    try:
        require_columns(pd.DataFrame(columns=cohort.columns), [*settings.force, *settings.bar])
    except InputError as error:
        raise InputError(f"Only columns in use as features can be forced in or barred. {error}") from error
    kept = ~cohort.features["column"].isin([*settings.bar, *settings.against]).to_numpy()
    if not kept.any():
        raise InputError("Every feature is barred, or is a score to compare with. Leave at least one for the panel.")
    return np.flatnonzero(kept)


def possible_sizes(cohort: Cohort, settings: PanelSettings) -> tuple[int, ...]:
    if (forced := len(set(settings.force))) > (largest := max(settings.wanted_sizes)):
        raise InputError(
            f"{forced} columns are forced in, more than a panel of {largest} can hold. "
            "Ask for a larger panel, or force fewer."
        )
    most = min(
        settings.selection.most_kept(cohort.n_features) + forced, len(set(cohort.columns) - set(settings.baseline))
    )
    return tuple(sorted({min(max(int(size), forced), most) for size in settings.wanted_sizes}))


def possible_folds(cohort: Cohort, settings: PanelSettings) -> int:
    if (most := rarer_count(cohort.target, cohort.groups)) < MIN_EVENTS:
        if cohort.time is not None:
            raise InputError(
                f"A panel needs at least {MIN_EVENTS} independent patients with the event by the horizon, and as many "
                f"followed beyond it. One of these has {most}. Move the horizon, or add patients."
            )
        raise InputError(
            f"A panel needs at least {MIN_EVENTS} independent patients in each class, and the rarer class has {most}. "
            "Add patients, or choose another outcome."
        )
    return min(settings.folds, most)
