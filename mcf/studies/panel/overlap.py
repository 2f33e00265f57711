"""Which rows of a second table are patients that a panel was trained on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtrc, ndtri

from mcf.arrays import Flags, Floats, Ints, count_where, dense
from mcf.cohort.cohort import Cohort
from mcf.models.panel.labels import label_columns
from mcf.models.panel.model import PanelModel
from mcf.models.panel.new_patients import cohort_digest, feature_values, read_columns
from mcf.studies.panel.building import described_column
from mcf.tables import as_labels

# Beside the panel's own features, this many tell patients apart as well as thousands do.
MOST_COMPARED = 200
# A match names a patient only where at most this share of strangers would match too.
MOST_BY_CHANCE = 0.05
LUCK, MOST_DECIMALS = 0.001, 7
# Two visits of one patient are nearer to each other than to a stranger at least this often.
SAME_PATIENT = 0.75


@dataclass(frozen=True, eq=False)
class Overlap:
    """The rows that are training patients, and other rows that may be."""

    seen: Flags
    doubtful: Flags


def is_made_from(model: PanelModel, cohort: Cohort) -> bool:
    places = _panel_places(cohort, model)
    return bool((places >= 0).all()) and cohort_digest(panel_values(cohort, model)) == model.training.digest


def panel_values(cohort: Cohort, model: PanelModel) -> Floats:
    """The model's features in the cohort that made it."""
    return dense(cohort.X[:, _panel_places(cohort, model)])


def find_overlap(model: PanelModel, table: pd.DataFrame, cohort: Cohort, source: pd.DataFrame | None) -> Overlap:
    """`source` is the table that the cohort was built from, which has its IDs."""
    old, new = _shared_values(model, table, cohort)
    seen, doubtful = _by_values(old, new, cohort.patients)
    # Some rows may have been saved with fewer decimals than the rest of the file.
    for decimals in reversed(range(1, min(_decimals(old), 5))):
        if (rest := np.flatnonzero(~seen)).size:
            seen[rest] = _by_values(old.round(decimals), new[rest].round(decimals), cohort.patients)[0]
    # A copy with a correction in some other column still repeats the panel's values.
    panel = slice(len(model.terms))
    if (rest := np.flatnonzero(~seen)).size:
        matched, beyond_chance, _ = _matches(old[:, panel], new[rest, panel], cohort.patients)
        doubtful[rest] |= matched & beyond_chance
    for twins in [] if source is None else _id_twins(model, table, source.iloc[cohort.rows]):
        if (rows := np.flatnonzero(twins >= 0)).size:
            # Two hospitals may both number their patients from 1.
            alike, may_be_alike = _likeness(old, new[rows], twins[rows])
            seen[rows] |= alike
            doubtful[rows] |= may_be_alike
    return Overlap(seen, doubtful & ~seen)


def _features(cohort: Cohort) -> list[tuple[str, str | None]]:
    pairs = zip(cohort.features["column"].tolist(), cohort.features["level"].tolist(), strict=True)
    return [(name, level if isinstance(level, str) else None) for name, level in pairs]


def _panel_places(cohort: Cohort, model: PanelModel) -> Ints:
    places = {feature: at for at, feature in enumerate(_features(cohort))}
    return np.array([places.get((term.column, term.level), -1) for term in model.terms])


def _shared_values(model: PanelModel, table: pd.DataFrame, cohort: Cohort) -> tuple[Floats, Floats]:
    """The panel's features and then the fullest others, in the cohort and in the table, at the coarser precision."""
    features, panel = _features(cohort), _panel_places(cohort, model)
    recorded = table.columns[table.notna().any().to_numpy()]
    others = np.setdiff1d(np.flatnonzero(cohort.features["column"].isin(recorded)), panel)
    fullness = count_where(cohort.X, lambda cells: np.abs(cells) > 0)[others]
    if cohort.samples and not model.normalisation:
        # The table need not have what it takes to normalise them.
        plain = ~cohort.features["column"].iloc[others].isin(cohort.samples.normalisation.names).to_numpy()
        others, fullness = others[plain], fullness[plain]
    places = [*panel, *others[np.argsort(-fullness, kind="stable")[:MOST_COMPARED]]]
    shared = [features[at] for at in places]
    known = {column.name: column for column in model.columns}
    columns = [known.get(name) or described_column(cohort, name) for name in dict.fromkeys(name for name, _ in shared)]
    cells = read_columns(
        table, columns, cohort.samples.normalisation if cohort.samples and model.normalisation else None
    )[1]
    both = np.vstack([dense(cohort.X[:, places]), feature_values(columns, cells, shared)])
    n = len(cohort.y)
    for values in both.T:
        if (decimals := min(_decimals(values[:n]), _decimals(values[n:]))) < MOST_DECIMALS:
            values[:] = values.round(decimals)
    return both[:n], both[n:]


def _decimals(values: Floats) -> int:
    values = values[np.isfinite(values)]
    fits = (places for places in range(MOST_DECIMALS) if np.allclose(values.round(places), values, 1e-7, 0))
    return next(fits, MOST_DECIMALS)


def _by_values(old: Floats, new: Floats, patients: Ints) -> tuple[Flags, Flags]:
    matched, beyond_chance, chance = _matches(old, new, patients)
    return matched & (beyond_chance and (chance <= MOST_BY_CHANCE or matched.all())), matched


def _matches(old: Floats, new: Floats, patients: Ints) -> tuple[Flags, bool, float]:
    """The new rows that equal an old one, whether luck could not give so many, and a stranger's chance of that."""
    # In single precision, a value that was saved as text with fewer digits still matches.
    both = np.vstack([old, new]).astype(np.float32)
    codes = np.column_stack([pd.factorize(values, use_na_sentinel=False)[0] for values in both.T])
    patterns, n = np.unique(codes, axis=0, return_inverse=True)[1], len(old)
    matched = np.isin(patterns[n:], patterns[:n])
    # Strangers match as often as training patients match each other, or as independent columns would make them.
    among_training = (pd.Series(patients).groupby(patterns[:n]).transform("nunique") > 1).mean()
    log_shares = sum(np.log(np.bincount(column)[column] / n) for column in codes[:n].T)
    chance = max(among_training, np.mean(-np.expm1(-n * np.exp(log_shares))))
    return matched, bool(matched.any() and bdtrc(matched.sum() - 1, len(new), chance) < LUCK), float(chance)


def _id_twins(model: PanelModel, table: pd.DataFrame, source: pd.DataFrame) -> list[Ints]:
    """For each column that names patients in both tables, each new row's training row of that name, or -1."""
    used = [column.name for column in model.columns]
    twins = []
    for name in label_columns(source, model.training, used):
        if name not in table.columns or source[name].dtype.kind == "M":
            continue
        old, new = (
            as_labels(cells[name]).astype("str").str.casefold().reset_index(drop=True) for cells in (source, table)
        )
        if name == model.training.patient_column or old.dropna().is_unique:
            known = old.dropna().drop_duplicates()
            twins.append(np.append(known.index, -1)[pd.Index(known).get_indexer(new)])
    return twins


def _likeness(old: Floats, new: Floats, twins: Ints) -> tuple[bool, bool]:
    """Whether rows are nearer to their namesakes than to other training patients, and whether they still may be."""
    from scipy.stats import mannwhitneyu

    ranks = pd.DataFrame(np.vstack([old, new])).rank(pct=True).fillna(0.5).to_numpy()
    strangers = np.random.default_rng(0).integers(len(old), size=(10, len(new)))
    near, *far = (np.abs(ranks[len(old) :] - ranks[rows]).sum(axis=1) for rows in (twins, *strangers))
    test = mannwhitneyu(np.concatenate(far), near, alternative="greater")
    # A few namesakes can show neither. One patient's visits count once.
    nearer, error = test.statistic / strangers.size / len(near), np.sqrt(1 / (12 * len(np.unique(twins))))
    return bool(test.pvalue < LUCK), bool(nearer - ndtri(LUCK) * error >= SAME_PATIENT)
