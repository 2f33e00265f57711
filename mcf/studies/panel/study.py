"""The final panel, and nested cross-validation of the whole procedure that made it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from mcf.arrays import Ints, compact
from mcf.cohort.cohort import Cohort
from mcf.cohort.leaks import QUERIED_CODES
from mcf.cohort.variables import require_describable
from mcf.errors import InputError
from mcf.execution.runner import Plan, Task
from mcf.models.panel.model import PanelModel, Performance
from mcf.settings.panel import USUAL_SELECTOR, PanelSettings
from mcf.stats.confusion import confusion_counts
from mcf.stats.evidence import Evidence
from mcf.stats.intervals import Estimate
from mcf.stats.roc import RATE_GRID
from mcf.studies.added_value import BASELINE, Comparison, added_value_table, baseline_label
from mcf.studies.baseline import require_baseline, require_filled
from mcf.studies.comparison import MEASURE_LABELS, curve_table, headline_key, prediction_table
from mcf.studies.panel.building import build_model
from mcf.studies.panel.checks import GroupCheck, ShuffleTest
from mcf.studies.panel.hazards import hazard_tests
from mcf.studies.panel.limits import MIN_EVENTS, not_barred, possible_folds, possible_sizes
from mcf.studies.panel.named_checks import require_predictors
from mcf.studies.panel.nested import OuterFit, fit_compared, fit_final, pooled_risks
from mcf.studies.panel.procedure import FittedPanel
from mcf.studies.panel.risks import Risks, mean_calibration, one_row
from mcf.studies.panel.rivals import existing_scores
from mcf.studies.panel.sample_size import SampleSize, sample_size
from mcf.studies.panel.validation import Validation
from mcf.studies.splits import Split, evidence, for_sites, k_folds, pair_evidence
from mcf.tables.wording import counted, listed


def plan_panel(cohort: Cohort, settings: PanelSettings) -> Plan["PanelStudy"]:
    """A task that runs the procedure on all patients, then one that runs it in each outer fold."""
    if cohort.time is not None and settings.prevalence is not None:
        raise InputError("A Cox model's risks cannot be moved to a prevalence. Leave it out, or leave out the time.")
    require_predictors(cohort, settings)
    require_describable(cohort, settings.describe)
    offered = not_barred(cohort, settings)
    scores = list(existing_scores(cohort, settings.against, MIN_EVENTS).values())
    if settings.bar or settings.against:
        features = cohort.features.iloc[offered].reset_index(drop=True)
        cohort = replace(cohort, X=compact(cohort.X[:, offered]), features=features)
    require_baseline(cohort, settings.baseline, settings.preparation)
    require_filled(cohort, settings.force, settings.preparation, "forced in")
    settings = replace(settings, sizes=possible_sizes(cohort, settings), folds=possible_folds(cohort, settings))
    settings = for_sites(cohort, settings)
    splits = k_folds(cohort, settings.folds, settings.repeats, settings.seed)
    tasks: list[Task] = [partial(fit_final, settings=settings)]
    tasks += [partial(fit_compared, split=split, settings=settings, scores=scores) for split in splits]

    def collect(parts: Mapping[int, Any]) -> PanelStudy:
        return PanelStudy(cohort, offered, settings, parts.get(0), tuple(parts[at] for at in sorted(parts) if at))

    return Plan(cohort, tasks, collect)


@dataclass(frozen=True, eq=False, repr=False)
class PanelStudy:
    """`cohort` has the original one's features at `offered`, and `settings` the sizes and folds that it allowed.

    It is shown only once every task has ended: a headline from whichever folds ended first could be stopped at will.
    """

    cohort: Cohort
    offered: Ints
    settings: PanelSettings
    fitted: FittedPanel | None
    fits: tuple[OuterFit, ...]
    subgroup_checks: tuple[GroupCheck, ...] = ()
    sites: GroupCheck | None = None
    shuffle_test: ShuffleTest | None = None
    # In the rows that the question set aside.
    validation: Validation | None = None

    @property
    def final(self) -> FittedPanel:
        assert self.fitted is not None
        return self.fitted

    @property
    def selects(self) -> bool:
        """False if the user named or forced every column that a model could hold."""
        return not self.settings.predictors and max(self.settings.sizes) > len(set(self.settings.force))

    @property
    def subgroups(self) -> pd.DataFrame | None:
        """Every subgroup check, with the `column` that each row is from."""
        tables = {check.column: check.summary for check in self.subgroup_checks}
        return pd.concat(tables, names=["column"]).reset_index("column").reset_index(drop=True) if tables else None

    @cached_property
    def model(self) -> PanelModel:
        c_index = None if self.cohort.time is None else self.c_index
        performance = Performance.of(self.auc, c_index, self.settings.settings_tried, self.verdict(), self.caveats)
        return build_model(self.cohort, self.final, self.settings, performance).at_prevalence(self.settings.prevalence)

    def judged(self, held_out: Estimate) -> Estimate:
        return held_out if self.settings.honest else held_out.optimistic()

    @cached_property
    def comparisons(self) -> list[Comparison]:
        settings, scores = self.settings, [fit.log_odds for fit in self.fits]
        names = [(BASELINE, baseline_label(settings.baseline))] if settings.baseline else []
        names += [(name, f"'{name}'") for name in dict.fromkeys(settings.against)]
        return [
            Comparison(*name, self.cohort, self._splits, scores, [fit.rivals[at] for fit in self.fits], settings.honest)
            for at, name in enumerate(names)
        ]

    @cached_property
    def added_value(self) -> pd.DataFrame:
        """The paired differences from the baseline alone, and from each existing score."""
        return added_value_table(self.comparisons)

    def verdict(self) -> str:
        subject = "The model" if self.settings.predictors else "The panel"
        return " ".join([self._headline_text(), *(found.verdict(subject) for found in self.comparisons)])

    def _headline_text(self) -> str:
        panel = f"panel of {counted(self.final.size, 'measurement')}"
        if self.settings.baseline:
            panel += " plus the baseline"
        if self.settings.predictors:
            panel = f"model of {counted(self.final.size, 'predictor')}"
        found, measure = self.headline, self.measure
        if not found.honest:
            return (
                f"This {panel} has no honest {measure}: {self.settings.hindsight}, so the {found.value:.3f} from "
                "cross-validation is optimistic by an unknown amount, and only a new cohort can test it."
            )
        article = "an" if self.cohort.time is None else "a"
        score = f"{article} {measure} of {found.stated}"
        chance = ", which is not clearly better than chance" if found.low <= 0.5 else ""
        sizes = sorted({fit.panel.size for fit in self.fits})
        if not self.selects or sizes == [self.final.size]:
            return f"In new patients like these, expect this {panel} to reach {score}{chance}."
        tested = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else sizes[0]
        return (
            f"In new patients like these, expect a panel made this way to reach {score}{chance}. "
            f"This is a {panel}; those tested had {tested}."
        )

    @property
    def caveats(self) -> list[str]:
        """What the headline does not allow for."""
        tried, named, said = self.settings.settings_tried, self.settings.predictors, []
        if tried > 1:
            said.append(
                f"{tried} settings were tried by hand on this table. The {self.measure} is not corrected for that, "
                "so the best of them is optimistic."
            )
        elif not named and (len(self.settings.sizes) == 1 or USUAL_SELECTOR not in self.settings.selectors):
            said.append("A size or selector picked from earlier results is not corrected for.")
        lists = self.settings.force, self.settings.bar, self.settings.baseline, self.cohort.question.drop
        if self.settings.honest and named:
            said.append("The figures assume that the predictors were settled before any ranking was seen.")
        elif self.settings.honest and any(lists):
            said.append(
                f"The {self.measure} assumes that the columns to use or leave out were settled before any ranking was "
                "seen."
            )
        suspects = {str(finding.column) for finding in self.cohort.findings if finding.code in QUERIED_CODES}
        if queried := sorted(set(self.cohort.features["column"].iloc[self.final.prepared.columns]) & suspects):
            said.append(f"The model uses {listed(queried)}, which the data checks say may give the outcome away.")
        return said

    @cached_property
    def sample_size(self) -> SampleSize:
        return sample_size(self.cohort, self.final.prepared, self.headline, self.settings.named)

    @cached_property
    def measures(self) -> dict[str, Estimate]:
        """The nested figures. Each fold used a threshold of its own choosing."""
        target = self.cohort.target
        y, weights = target.cases, target.weights
        counts = [confusion_counts(y[fit.split.test], fit.flagged, weights[fit.split.test]) for fit in self.fits]
        calls = self._evidence.calls(np.array(counts))
        found = {self.measure_key: self.headline} | {
            "auc": self.auc,
            "sensitivity": calls["recall"],
            "specificity": calls["specificity"],
        }
        return {name: self.judged(each) for name, each in (found | mean_calibration(self.rounds)).items()}

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row: the final choices, and the `measures`."""
        return one_row(_chosen(self.final), self.measures)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """Each patient's held-out `score` in each repeat, and the `risk` that it stands for."""
        keys = pd.DataFrame({"method": ["panel"]})
        table = prediction_table(self.cohort, keys, self._splits, [fit.log_odds[np.newaxis] for fit in self.fits])
        return table.assign(risk=self.cohort.target.risk_at(table["score"]))

    @cached_property
    def features(self) -> pd.DataFrame:
        """The panel's coefficients, and the share of outer folds whose own panel had each feature.

        A column that no fold was free to leave out has no share.
        """
        if self.settings.predictors:
            return self.model.features
        chosen = np.concatenate([fit.panel.prepared.columns for fit in self.fits])
        times = np.bincount(chosen, minlength=self.cohort.X.shape[1])[self.final.prepared.columns]
        columns = self.cohort.features["column"].iloc[self.final.prepared.columns]
        given = columns.isin([*self.settings.force, *self.settings.baseline])
        return self.model.features.assign(chosen=np.where(given, np.nan, times / len(self.fits)))

    @property
    def coefficients(self) -> pd.DataFrame:
        return self.model.coefficients

    @cached_property
    def proportional_hazards(self) -> pd.DataFrame | None:
        return hazard_tests(self.cohort, self.final)

    @cached_property
    def choices(self) -> pd.DataFrame:
        """What the procedure chose in each outer fold."""
        places = pd.DataFrame([{"repeat": fit.split.repeat + 1, "fold": fit.split.fold + 1} for fit in self.fits])
        chosen = pd.DataFrame([_chosen(fit.panel) for fit in self.fits])
        table = places.join(chosen).assign(
            **self.fold_headlines.columns(self.measure_key) | self.fold_aucs.columns("auc")
        )
        return table if self.settings.repeats > 1 else table.drop(columns="repeat")

    @property
    def fold_aucs(self) -> Estimate:
        return self.judged(Estimate.bare(np.array([fit.auc for fit in self.fits])))

    @property
    def fold_headlines(self) -> Estimate:
        return self.judged(Estimate.bare(np.array([fit.c_index for fit in self.fits])))

    @cached_property
    def candidates(self) -> pd.DataFrame:
        """The inner figures that the final choice was made on. The best of them flatters, so none is a result."""
        keys = pd.DataFrame({"method": () if self.settings.predictors else self.settings.selectors})
        inner = {f"inner_{self.measure_key}": self.final.inner_aucs}
        return curve_table(keys, n_features=np.array(self.final.sizes), **inner)

    @cached_property
    def roc(self) -> pd.DataFrame:
        curves = [self.cohort.target[fit.split.test].roc(fit.log_odds) for fit in self.fits]
        return pd.DataFrame({"false_positive_rate": RATE_GRID, "sensitivity": np.mean(curves, axis=0)})

    @cached_property
    def rounds(self) -> list[Risks]:
        """For each repeat, every patient in the cohort's order, as scored by the fold that held them out."""
        repeats = groupby(self.fits, lambda fit: fit.split.repeat)
        return [pooled_risks(self.cohort.target, list(fits)) for _, fits in repeats]

    @property
    def held_out(self) -> Risks:
        """Each patient once, from the first repeat. A mean of repeats would be an ensemble's risk, and flatter."""
        return self.rounds[0]

    @cached_property
    def auc(self) -> Estimate:
        return self.judged(self._evidence.auc(self.fold_aucs.value))

    @cached_property
    def c_index(self) -> Estimate:
        """Harrell's C over the whole follow-up. For two classes it is the AUC."""
        return self.judged(pair_evidence(self.cohort, self._splits).auc(self.fold_headlines.value))

    @property
    def headline(self) -> Estimate:
        return self.auc if self.cohort.time is None else self.c_index

    @property
    def measure(self) -> str:
        """The headline's name in a sentence."""
        return MEASURE_LABELS[self.measure_key]

    @property
    def measure_key(self) -> str:
        """The headline's name in a table."""
        return headline_key(self.cohort)

    @property
    def _splits(self) -> list[Split]:
        return [fit.split for fit in self.fits]

    @cached_property
    def _evidence(self) -> Evidence:
        return evidence(self.cohort, self._splits)


def _chosen(panel: FittedPanel) -> dict[str, Any]:
    return {"method": panel.selector, "n_features": panel.size} | ({} if panel.C is None else {"C": panel.C})
