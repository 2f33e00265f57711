"""The first paper's experiment: selectors compete on the same folds, at every size, under each classifier."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from mcf.arrays import Floats, Ints
from mcf.cohort.cohort import Cohort, require_features
from mcf.cohort.variables import require_describable
from mcf.execution.runner import Plan, Task
from mcf.selectors import SELECTORS
from mcf.settings.selection import SelectorStudySettings
from mcf.stats.confusion import confusion_counts
from mcf.stats.evidence import Evidence
from mcf.stats.roc import RATE_GRID
from mcf.stats.stability import nogueira_index, shared_counts
from mcf.studies.added_value import BASELINE, Comparison, added_value_table, baseline_label
from mcf.studies.baseline import require_baseline
from mcf.studies.comparison import (
    MEASURE_LABELS,
    behind_leader,
    curve_table,
    headline_key,
    prediction_table,
    size_range,
    verdict,
)
from mcf.studies.features import FeatureRanking, rank_features
from mcf.studies.fitting import Candidate, SplitFit, fit_split
from mcf.studies.splits import Split, evidence, for_sites, k_folds, pair_evidence

ALL_FEATURES = "all-features"
SELECTOR_LABELS = {key: selector.label for key, selector in SELECTORS.items()} | {
    ALL_FEATURES: "All features",
    BASELINE: "Baseline alone",
}
# Fixed in advance: the size with the best AUC would flatter.
HEADLINE_SIZE = 20
PAPER_MEASURES = ("precision", "recall", "f1", "accuracy")


def plan_selectors(cohort: Cohort, settings: SelectorStudySettings) -> Plan["SelectorStudy"]:
    """A task for each fold, and a last one that ranks the features on all patients."""
    require_features(cohort)
    require_describable(cohort, settings.describe)
    require_baseline(cohort, settings.baseline, settings.preparation)
    references = [(BASELINE, None), (None, None)] if settings.baseline else [(None, None)]
    settings = for_sites(cohort, settings)
    splits = k_folds(cohort, settings.folds, settings.repeats, settings.seed)
    sizes = sorted({min(int(size), settings.selection.most_kept(cohort.n_features)) for size in settings.sizes})
    candidates = tuple(
        Candidate(classifier, selector, size)
        for classifier in _classifiers(cohort, settings)
        for selector, size in [*((key, size) for key in settings.selectors for size in sizes), *references]
    )
    learning: dict[str, Any] = {
        "preparation": settings.preparation,
        "selection": settings.selection,
        "baseline": settings.baseline,
    }
    tasks: list[Task] = [
        partial(fit_split, split=split, candidates=candidates, rough=True, **learning) for split in splits
    ]

    def collect(parts: Mapping[int, Any]) -> SelectorStudy:
        fits = tuple(part for position, part in parts.items() if position < len(splits))
        return SelectorStudy(cohort, settings, *_within_cutoff(candidates, fits), parts.get(len(splits)))

    return Plan(cohort, [*tasks, partial(rank_features, selectors=settings.selectors, **learning)], collect)


def _classifiers(cohort: Cohort, settings: SelectorStudySettings) -> tuple[str, ...]:
    return settings.classifiers if cohort.time is None else (cohort.target.loss,)


def _within_cutoff(
    candidates: tuple[Candidate, ...], fits: tuple[SplitFit, ...]
) -> tuple[tuple[Candidate, ...], tuple[SplitFit, ...]]:
    """Sizes stop at the most that a fold's filter kept, which a p-value cutoff does not tell in advance."""
    most = _most_ranked(fits)
    if not fits or all((candidate.size or 0) <= most for candidate in candidates):
        return candidates, fits
    rows = {replace(each, size=each.size and min(each.size, most)): row for row, each in enumerate(candidates)}
    return tuple(rows), tuple(fit.only(list(rows.values())) for fit in fits)


def _most_ranked(fits: tuple[SplitFit, ...]) -> int:
    return max((int(fit.offered[0]) for fit in fits), default=0)


@dataclass(frozen=True, eq=False, repr=False)
class SelectorStudy:
    """The folds that have ended. `ranking` is None until the last task has."""

    cohort: Cohort
    settings: SelectorStudySettings
    candidates: tuple[Candidate, ...]
    fits: tuple[SplitFit, ...]
    ranking: FeatureRanking | None

    @cached_property
    def sizes(self) -> list[int]:
        return sorted({candidate.size for candidate in self.candidates if candidate.size})

    @property
    def most_ranked(self) -> int:
        return _most_ranked(self.fits)

    def size_text(self, size: int) -> str:
        """How many features the folds had at this size, since a fold's filter may keep fewer."""
        fewest = min(size, *(fit.offered[0] for fit in self.fits))
        return f"{size_range(fewest, size)} {'feature' if size == 1 else 'features'}"

    @property
    def headline_size(self) -> int:
        """Short of all that the filter kept, with which every selector would draw the same curve."""
        most = min(HEADLINE_SIZE, self.most_ranked - 1)
        return max((size for size in self.sizes if size <= most), default=self.sizes[0])

    @property
    def shown_size(self) -> int:
        """The size that was asked for, or the nearest below it that was run."""
        asked = self.settings.show_size or self.headline_size
        return max((size for size in self.sizes if size <= asked), default=self.sizes[0])

    @property
    def shown_classifier(self) -> str:
        return asked if (asked := self.settings.show_classifier) and asked in self.classifiers else self.classifiers[0]

    @property
    def classifiers(self) -> tuple[str, ...]:
        return _classifiers(self.cohort, self.settings)

    @property
    def measure_key(self) -> str:
        return headline_key(self.cohort)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each selector, classifier and size, and one for all features under each classifier."""
        columns = self._evidence.auc(self._aucs).columns("auc")
        if self.cohort.time is None:
            counts = [confusion_counts(self.cohort.y[fit.split.test], fit.scores > 0) for fit in self.fits]
            measures = self._evidence.calls(np.array(counts))
            for name in PAPER_MEASURES:
                columns |= measures[name].columns(name)
        else:
            columns = self._pair_evidence.auc(self._concordances).columns("c_index") | columns
        return self._keys.assign(**columns, fewest_features=self._used.min(axis=0))

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """Held-out decision values: log-odds under logistic regression. Above 0 is a positive call.

        A Cox model's are log cumulative hazards at the horizon.
        """
        return prediction_table(self.cohort, self._keys, self._splits, [fit.scores for fit in self.fits])

    @cached_property
    def features(self) -> pd.DataFrame:
        """Each selector's ranking from all patients, with the share of folds that chose each feature."""
        tables = [self.ranked(selector, self.shown_size) for selector in self.settings.selectors]
        return pd.concat(tables, ignore_index=True)

    def ranked(self, selector: str, size: int) -> pd.DataFrame:
        """One selector's ranking, indexed by the features' positions in the cohort."""
        assert self.ranking is not None
        order = self.ranking.orders[selector]
        table = self.ranking.effects.loc[order]
        table.insert(0, "method", selector)
        table.insert(1, "rank", np.arange(1, len(order) + 1))
        table.insert(5, "chosen", self._times_chosen(selector, size)[order] / len(self.fits))
        table.insert(6, "chosen_in_top", size)
        return table.assign(passed_filter=table["rank"] <= self.ranking.kept)

    def top(self, selector: str, size: int) -> pd.DataFrame:
        """The head of `ranked`, without any feature that the filter cut."""
        return self.ranked(selector, size).head(size).query("passed_filter")

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """Each feature's rank under each selector, indexed as `ranked` is."""
        assert self.ranking is not None
        orders = self.ranking.orders
        return pd.DataFrame({key: pd.Series(np.arange(1, len(order) + 1), order) for key, order in orders.items()})

    def at(self, classifier: str, size: int) -> pd.DataFrame:
        """The paper's table: the summary at one size, then any baseline alone, and last all features."""
        return self.summary.iloc[self._shown(classifier, size)]

    def under(self, classifier: str) -> pd.DataFrame:
        return self.summary[self.summary["classifier"] == classifier]

    def roc(self, classifier: str, size: int) -> pd.DataFrame:
        shown = self._shown(classifier, size)
        mean = np.mean([fit.roc[shown] for fit in self.fits], axis=0)
        return curve_table(self._keys.iloc[shown], false_positive_rate=RATE_GRID, sensitivity=mean)

    def standings(self, classifier: str, size: int) -> pd.DataFrame:
        rivals = pd.DataFrame(
            self._concordances[:, self._shown(classifier, size)[: len(self.settings.selectors)]],
            columns=self.settings.selectors,
        )
        return behind_leader(rivals, self._pair_evidence, self.measure_key)

    def verdict(self, classifier: str | None = None, size: int | None = None) -> str:
        classifier, size = classifier or self.shown_classifier, size or self.shown_size
        comparisons = self.comparisons(classifier, size) if len(self.fits) > 1 else []
        added = [found.verdict(SELECTOR_LABELS[self.settings.selectors[0]]) for found in comparisons[:1]]
        return " ".join([self._leader_text(classifier, size), *added])

    def comparisons(self, classifier: str, size: int) -> list[Comparison]:
        """Each selector against the baseline. The verdict cites the first, since the best of them would flatter."""
        if not self.settings.baseline:
            return []
        *selectors, alone, _ = ([fit.scores[row] for fit in self.fits] for row in self._shown(classifier, size))
        shared = BASELINE, baseline_label(self.settings.baseline), self.cohort, self._splits
        return [Comparison(*shared, scores, alone, log_odds=classifier != "svm") for scores in selectors]

    def added_at(self, classifier: str, size: int) -> pd.DataFrame:
        table = added_value_table(self.comparisons(classifier, size))
        table.insert(0, "method", self.settings.selectors[: len(table)])
        return table.assign(classifier=classifier, n_features=size)

    @property
    def added_value(self) -> pd.DataFrame:
        """What each selector adds to the baseline, at the size and classifier shown."""
        return self.added_at(self.shown_classifier, self.shown_size)

    def _leader_text(self, classifier: str, size: int) -> str:
        measure = self.measure_key
        standings, unselected = self.standings(classifier, size), self.at(classifier, size)[measure].iloc[-1]
        if round(unselected, 3) <= round(standings[measure].iloc[0], 3):
            return verdict(standings, SELECTOR_LABELS, measure=measure)
        sentence = verdict(standings, SELECTOR_LABELS, "Among the selectors", measure=measure)
        return f"{sentence} Using all features scores higher, with {MEASURE_LABELS[measure]} {unselected:.3f}."

    def stability(self, size: int) -> pd.DataFrame:
        selectors, lists = self.settings.selectors, len(self.fits)
        values = [nogueira_index(self._times_chosen(key, size), lists, self.cohort.n_features) for key in selectors]
        return pd.DataFrame({"method": selectors, "n_features": size, "stability": values})

    def overlap(self, size: int) -> pd.DataFrame:
        """How many of their top features each pair of selectors shares."""
        assert self.ranking is not None
        orders, size = self.ranking.orders, min(size, self.ranking.kept)
        return pd.DataFrame(shared_counts([order[:size] for order in orders.values()]), list(orders), list(orders))

    def _times_chosen(self, selector: str, size: int) -> Ints:
        chosen = np.concatenate([fit.rankings[selector][:size] for fit in self.fits])
        return np.bincount(chosen, minlength=self.cohort.X.shape[1])

    def _shown(self, classifier: str, size: int) -> list[int]:
        return [
            position
            for position, candidate in enumerate(self.candidates)
            if candidate.classifier == classifier and candidate.size in (size, None)
        ]

    @cached_property
    def _keys(self) -> pd.DataFrame:
        rows = [(candidate.selector or ALL_FEATURES, candidate.classifier) for candidate in self.candidates]
        return pd.DataFrame(rows, columns=["method", "classifier"]).assign(n_features=self._used.max(axis=0))

    @cached_property
    def _used(self) -> Ints:
        """How many features each fold gave each candidate."""
        sizes = [candidate.size or self.cohort.n_features for candidate in self.candidates]
        return np.minimum([fit.offered for fit in self.fits], sizes)

    @property
    def _splits(self) -> list[Split]:
        return [fit.split for fit in self.fits]

    @cached_property
    def _aucs(self) -> Floats:
        return np.array([fit.auc for fit in self.fits])

    @cached_property
    def _concordances(self) -> Floats:
        return np.array([fit.concordance for fit in self.fits])

    @cached_property
    def _pair_evidence(self) -> Evidence:
        return pair_evidence(self.cohort, self._splits)

    @cached_property
    def _evidence(self) -> Evidence:
        return evidence(self.cohort, self._splits)
