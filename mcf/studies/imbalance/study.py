"""The second paper's experiment: methods for a rare outcome compete on the same splits."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from mcf.cohort.cohort import Cohort, require_features, require_two_classes
from mcf.cohort.variables import require_describable
from mcf.errors import InputError
from mcf.execution.runner import Plan
from mcf.execution.warm_up import LEARNERS
from mcf.models.classifiers import CLASSIFIERS, load_libraries
from mcf.models.treatments import TREATMENTS
from mcf.models.trees import WIDE_FEATURES
from mcf.settings.imbalance import ALL, METHOD_LABELS, METHODS, UNTREATED, Arm, ImbalanceSettings, View
from mcf.settings.models import VIP_FDR
from mcf.stats.precision_recall import average_precision, precision_on_grid
from mcf.stats.roc import RATE_GRID, auc, roc_on_grid
from mcf.stats.thresholds import of_thousand, predictive_values
from mcf.studies.comparison import curve_table, in_words, prediction_table, size_range, verdict
from mcf.studies.fitting import fit_split
from mcf.studies.imbalance.candidates import FILTER_LABELS, candidate_of
from mcf.studies.imbalance.rounds import rounds
from mcf.studies.imbalance.scores import HeldOut, Scored
from mcf.studies.splits import Split, for_sites, halves, k_folds, rarer_count

# Two to learn from, and two to score.
FEWEST_IN_A_CLASS = 4
MANY_PATIENTS = 2_000


def plan_imbalance(cohort: Cohort, settings: ImbalanceSettings) -> Plan["ImbalanceStudy"]:
    """Every curve gets its first split at once. After that the slow methods wait for the quick ones."""
    require_two_classes(cohort, "Comparing imbalance methods")
    require_features(cohort)
    require_describable(cohort, settings.describe)
    settings = for_sites(cohort, settings)
    splits, lanes = _splits(cohort, settings), _lanes(cohort, settings)
    steps = sorted(((at, lane) for lane in lanes for at in range(len(splits))), key=lambda step: step[0] > 0)

    def collect(parts: Mapping[int, list[Scored]]) -> ImbalanceStudy:
        fits: dict[Arm, dict[int, Scored]] = {arm: {} for arm in settings.arms}
        for position, part in parts.items():
            at, lane = steps[position]
            for arm, scored in zip(lane, part, strict=True):
                fits[arm][at] = scored
        risks = {arm: CLASSIFIERS[candidate_of(settings, arm).classifier].gives_risks for arm in fits}
        arms = {arm: HeldOut(cohort, its_fits, risks[arm], settings.seed) for arm, its_fits in fits.items() if its_fits}
        return ImbalanceStudy(cohort, settings, len(splits), arms)

    tasks = [partial(score_arms, split=splits[at], arms=lane, settings=settings) for at, lane in steps]
    return Plan(cohort, tasks, collect, LEARNERS)


def _splits(cohort: Cohort, settings: ImbalanceSettings) -> list[Split]:
    if (fewest := rarer_count(cohort.y, cohort.groups)) < FEWEST_IN_A_CLASS:
        raise InputError(
            f"The rarer class has too few independent patients to compare methods: {fewest}, where at least "
            f"{FEWEST_IN_A_CLASS} are needed. Add patients, or choose another outcome."
        )
    if settings.folds is None:
        return halves(cohort, rounds(cohort, settings), settings.seed)
    return k_folds(cohort, settings.folds, rounds(cohort, settings), settings.seed)


def _lanes(cohort: Cohort, settings: ImbalanceSettings) -> list[list[Arm]]:
    """The arms that share a task. On a long or a wide table, each slow classifier has tasks of its own."""
    lanes: dict[str, list[Arm]] = {}
    is_large = len(cohort.y) > MANY_PATIENTS or cohort.n_features > WIDE_FEATURES
    for arm in settings.arms:
        key = candidate_of(settings, arm).classifier
        slow = is_large and CLASSIFIERS[key].slow_on_large_tables
        lanes.setdefault(key if slow else "", []).append(arm)
    return [lanes[key] for key in ("", *CLASSIFIERS) if key in lanes]


def score_arms(cohort: Cohort, split: Split, arms: list[Arm], settings: ImbalanceSettings) -> list[Scored]:
    load_libraries()
    candidates, y = [candidate_of(settings, arm) for arm in arms], cohort.y[split.test]
    fit = fit_split(cohort, split, candidates, settings.preparation, settings.selection, settings.seed)
    # Every measure is of the scores as they are reported, so that it can be worked out again from them.
    reported = [
        expit(scores) if CLASSIFIERS[candidate.classifier].gives_risks else scores
        for candidate, scores in zip(candidates, fit.scores, strict=True)
    ]
    return [
        Scored(
            split=split,
            scores=scores,
            auc=auc(y, scores),
            roc=roc_on_grid(y, scores),
            average_precision=average_precision(y, scores),
            precision=precision_on_grid(y, scores),
            classes=fit.classes[row],
            seconds=fit.seconds[row],
            kept=fit.rankings.get(arm.view.features),
        )
        for row, (arm, scores) in enumerate(zip(arms, reported, strict=True))
    ]


@dataclass(frozen=True, eq=False, repr=False)
class ImbalanceStudy:
    """The splits that have ended, of `n_splits`. Every table starts with `method`, `features` and `treatment`."""

    cohort: Cohort
    settings: ImbalanceSettings
    n_splits: int
    arms: Mapping[Arm, HeldOut]

    @property
    def is_partial(self) -> bool:
        return sum(len(held.fits) for held in self.arms.values()) < self.n_splits * len(self.settings.arms)

    @property
    def views(self) -> list[View]:
        return list(dict.fromkeys(arm.view for arm in self.arms))

    @cached_property
    def standings(self) -> pd.DataFrame:
        """Each AUC, and its paired difference from the leader among the paper's methods in the same view."""
        leaders = {view: self._leader(view) for view in self.views}
        return self._table(
            lambda arm, held_out: {
                "reference": METHODS[arm.method].reference,
                "splits": len(held_out.fits),
                **held_out.auc.columns("auc"),
                "leader": leaders[arm.view].method,
                **held_out.minus(self.arms[leaders[arm.view]]).columns("difference"),
            }
        )

    @cached_property
    def summary(self) -> pd.DataFrame:
        """The predictive values hold at `prevalence`. A score that is no risk has no Brier score."""
        measures = [
            held_out.average_precision.columns("average_precision")
            | held_out.calls
            | held_out.predictive(self.prevalence)
            | held_out.risk_measures()
            for held_out in self.arms.values()
        ]
        return self.standings.join(pd.DataFrame(measures)).assign(prevalence=self.prevalence)

    @property
    def prevalence(self) -> float:
        return self.settings.prevalence or float(self.cohort.y.mean())

    @property
    def shown_arm(self) -> Arm:
        """The method that the threshold is for: by default, the leader."""
        named = (arm for arm in self.arms if arm.key == self.settings.show_method)
        return next(named, None) or self._leader(self.views[0])

    @property
    def at_threshold(self) -> pd.DataFrame:
        """One method's calls at one threshold, and what they mean for 1,000 patients. Empty with no threshold."""
        arm, given = self.shown_arm, self.settings.threshold
        threshold = self.arms[arm].usual_threshold if given is None else given
        if np.isnan(threshold):
            return pd.DataFrame()
        sensitivity, specificity = rates = self.arms[arm].rates_above(threshold)
        ppv, npv = predictive_values(*rates, self.prevalence)
        row = {"method": arm.method, **arm.view._asdict(), "threshold": threshold, "prevalence": self.prevalence}
        row |= {"sensitivity": sensitivity, "specificity": specificity, "ppv": ppv, "npv": npv}
        return pd.DataFrame([row | vars(of_thousand(*rates, self.prevalence))])

    @property
    def timing(self) -> pd.DataFrame:
        """Processor seconds to fit and score one split. Apart from `summary`, which the seed alone decides."""
        return self._table(lambda _, held_out: {"seconds": held_out.each("seconds").mean()})

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """Every held-out `score`, which is a risk where `is_risk`."""
        keys = self._table(lambda _, held_out: {"is_risk": held_out.gives_risks})
        keys = keys.astype(dict.fromkeys(["method", *View._fields], "category"))
        tables = [
            prediction_table(self.cohort, keys.iloc[[row]], held_out.splits, [held_out.scores[np.newaxis]])
            for row, held_out in enumerate(self.arms.values())
        ]
        return pd.concat(tables, ignore_index=True).astype({"is_risk": bool})

    @cached_property
    def split_aucs(self) -> pd.DataFrame:
        return self._long(lambda held_out: {"split": np.array(list(held_out.fits)) + 1, "auc": held_out.each("auc")})

    @cached_property
    def roc(self) -> pd.DataFrame:
        return curve_table(self._keys, false_positive_rate=RATE_GRID, sensitivity=self._mean_curves("roc"))

    @cached_property
    def precision_recall(self) -> pd.DataFrame:
        return curve_table(self._keys, recall=RATE_GRID, precision=self._mean_curves("precision"))

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """Predicted and observed risk in tenths of the patients, for the methods that give risks."""
        nothing = dict.fromkeys(["predicted", "observed", "patients"], np.empty(0))
        return self._long(lambda held_out: vars(held_out.calibration_curve()) if held_out.gives_risks else nothing)

    @cached_property
    def changes(self) -> pd.DataFrame:
        """What screening and the treatment each did to a method's AUC, against the same method without it."""
        rows = [
            {"method": arm.method, **arm.view._asdict(), "change": change}
            | held_out.minus(self.arms[Arm(arm.method, plain)]).columns("difference")
            for arm, held_out in self.arms.items()
            for change, plain in [("screen", View(ALL, arm.view.treatment)), ("treatment", View(arm.view.features))]
            if plain != arm.view
        ]
        return pd.DataFrame(rows)

    @cached_property
    def class_counts(self) -> pd.DataFrame:
        """Mean training rows in each class, before and after each treatment. Weighted rows count by weight."""
        rows = {}
        for arm, held_out in self.arms.items():
            if arm.view.features == ALL and (treatment := candidate_of(self.settings, arm).treatment):
                y = [self.cohort.y[split.train] for split in held_out.splits]
                before = np.mean([(part.sum(), (~part).sum()) for part in y], axis=0)
                rows[treatment] = (treatment, *before, *held_out.each("classes").mean(axis=0))
        names = ["treatment", "positives_before", "negatives_before", "positives_after", "negatives_after"]
        return pd.DataFrame(rows.values(), columns=names)

    @cached_property
    def kept(self) -> list[np.ndarray]:
        """The features that passed the screen, in each split."""
        screened = [held_out for arm, held_out in self.arms.items() if arm.view.features != ALL]
        fits = {at: fit for held_out in screened for at, fit in held_out.fits.items()}
        return [fit.kept for fit in fits.values() if fit.kept is not None]

    @cached_property
    def features(self) -> pd.DataFrame:
        """The features that the screen ever kept, with the share of splits in which it did. Empty with no screen."""
        times = np.bincount(np.concatenate([np.empty(0, int), *self.kept]), minlength=self.cohort.X.shape[1])
        table = self.cohort.features[["feature", "label", "column"]].assign(chosen=times / max(1, len(self.kept)))
        return table[times > 0].sort_values("chosen", ascending=False, kind="stable", ignore_index=True)

    @property
    def kept_range(self) -> str:
        sizes = list(map(len, self.kept))
        return size_range(min(sizes), max(sizes))

    def view_label(self, view: View) -> str:
        features = {ALL: "All features", VIP_FDR: "VIP and FDR screen"}.get(view.features)
        features = features or f"Top {self.kept_range} of {FILTER_LABELS[view.features]}"
        return features if view.treatment == UNTREATED else f"{features} + {TREATMENTS[view.treatment].label}"

    def verdict(self, view: View | None = None) -> str:
        """One sentence on the paper's methods, or on the reference models if only those ran."""
        rows = in_view(self.standings, view or self.views[0])
        rivals = rows[rows["reference"] == rows["reference"].all()]
        if len(rivals) > 1 and (rivals["splits"] < 2).any() and (rivals["splits"] > 1).any():
            waiting = in_words(list(rivals.loc[rivals["splits"] < 2, "method"].map(METHOD_LABELS)))
            return f"{waiting} must finish a second split before the methods can be compared."
        leads = rivals["method"] == rivals["leader"]
        scope = "Among the paper's methods" if 1 < len(rivals) < len(rows) else ""
        return verdict(pd.concat([rivals[leads], rivals[~leads]]), METHOD_LABELS, scope)

    def _leader(self, view: View) -> Arm:
        arms = [arm for arm in self.arms if arm.view == view]
        leader, *rivals = [arm for arm in arms if not METHODS[arm.method].reference] or arms
        for rival in rivals:
            if self.arms[rival].minus(self.arms[leader]).value > 0:
                leader = rival
        return leader

    @cached_property
    def _keys(self) -> pd.DataFrame:
        return pd.DataFrame([(arm.method, *arm.view) for arm in self.arms], columns=["method", *View._fields])

    def _table(self, row: Callable[[Arm, HeldOut], dict[str, Any]]) -> pd.DataFrame:
        return self._keys.join(pd.DataFrame([row(arm, held_out) for arm, held_out in self.arms.items()]))

    def _long(self, columns: Callable[[HeldOut], Mapping[str, Any]]) -> pd.DataFrame:
        tables = [pd.DataFrame(columns(held_out)) for held_out in self.arms.values()]
        keys = self._keys.loc[self._keys.index.repeat(list(map(len, tables)))].reset_index(drop=True)
        return keys.join(pd.concat(tables, ignore_index=True))

    def _mean_curves(self, name: str) -> np.ndarray:
        return np.array([held_out.each(name).mean(axis=0) for held_out in self.arms.values()])


def in_view(table: pd.DataFrame, view: View) -> pd.DataFrame:
    return table[(table["features"] == view.features) & (table["treatment"] == view.treatment)]
