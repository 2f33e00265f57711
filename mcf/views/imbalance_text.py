"""The imbalance study in sentences, for the screen and the report alike."""

import numpy as np
import pandas as pd
from scipy.special import logit

from mcf.cohort.cohort import FEW_EVENTS, Cohort
from mcf.models.radial_svm import MOST_PATIENTS
from mcf.models.treatments import TREATMENTS
from mcf.settings.imbalance import METHOD_LABELS, PAPER_REPEATS, ImbalanceSettings, View
from mcf.settings.models import VIP_FDR
from mcf.stats.thresholds import of_thousand
from mcf.studies.comparison import in_words, row_noun
from mcf.studies.imbalance.candidates import FILTER_LABELS, candidate_of
from mcf.studies.imbalance.rounds import TOLERANCE, rounds, useful_halves
from mcf.studies.imbalance.scores import HeldOut
from mcf.studies.imbalance.study import ImbalanceStudy, in_view
from mcf.studies.splits import class_sizes
from mcf.tables.wording import counted
from mcf.views.common import sentences
from mcf.views.methods import folds_text, selection_text, shortcuts_text

# Mean risks count as off when their odds are this many times the outcome's, or as many times less.
OFF_BY = 1.5


def reference_text(study: ImbalanceStudy, view: View) -> str:
    """How the reference models stand against the leader of the paper's methods. Empty unless both kinds ran."""
    rows = in_view(study.standings, view)
    references = rows[rows["reference"] & rows["difference_low"].notna()]
    if references.empty or rows["reference"].all():
        return ""
    words = {"above": "is clearly ahead of", "below": "is clearly behind", "tie": "ties with"}
    parts = [
        f"{METHOD_LABELS[row['method']]} (AUC {row['auc']:.3f}) {words[_side(row)]} {METHOD_LABELS[row['leader']]}"
        for _, row in references.iterrows()
    ]
    return f"For reference: {', and '.join(parts)}."


def change_text(study: ImbalanceStudy, change: str) -> str:
    """What the "screen" or the "treatment" did on its own."""
    settings = study.settings
    view = View(features=str(settings.screen)) if change == "screen" else View(treatment=str(settings.treatment))
    name = "Screening" if change == "screen" else TREATMENTS[view.treatment].label
    rows = in_view(study.changes, view).dropna()
    if rows.empty:
        return f"{name} cannot be judged on one split."
    sides = rows.apply(_side, axis="columns")
    verbs = {"above": "clearly raised the AUC of", "below": "clearly lowered the AUC of"}
    parts = [f"{verb} {_names(rows[sides == side])}" for side, verb in verbs.items() if (sides == side).any()]
    rest = ", with no clear change for the rest" if (sides == "tie").any() else ""
    return f"{name} {', and '.join(parts)}{rest}." if parts else f"{name} made no clear difference to any method's AUC."


def _side(row: pd.Series) -> str:
    """Where a difference's interval lies against zero."""
    return "above" if row["difference_low"] > 0 else "below" if row["difference_high"] < 0 else "tie"


def _names(rows: pd.DataFrame) -> str:
    return in_words(list(rows["method"].map(METHOD_LABELS)))


def kept_text(study: ImbalanceStudy) -> str:
    sizes = np.array([len(kept) for kept in study.kept])
    text = (
        f"The screen was redone on each training part, and kept {study.kept_range} "
        f"of {study.cohort.n_features:,} features."
    )
    if empty := int((sizes == 0).sum()):
        text += (
            f" In {empty} of {len(sizes)} splits it kept nothing. There every patient got the same score, which counts "
            "as an AUC of 0.5. A higher FDR or a lower VIP keeps more."
        )
    return text


def class_text(study: ImbalanceStudy) -> list[str]:
    def sizes(row: pd.Series, when: str) -> str:
        return f"{row[f'positives_{when}']:,.0f} positive and {row[f'negatives_{when}']:,.0f} negative"

    return [
        f"{TREATMENTS[row['treatment']].label}: {sizes(row, 'before')} training {row_noun(study.cohort)}s before, and "
        f"{'the weight of ' if row['treatment'] == 'class-weights' else ''}{sizes(row, 'after')} after."
        for _, row in study.class_counts.iterrows()
    ]


def risk_text(study: ImbalanceStudy, view: View) -> str:
    rows, prevalence = in_view(study.summary, view), study.cohort.y.mean()
    off = rows[np.abs(logit(rows["mean_risk"]) - logit(prevalence)) > np.log(OFF_BY)]
    if rows["mean_risk"].isna().all():
        return "These methods give scores, not risks."
    if off.empty:
        return f"On average, every method's risks are near the {prevalence:.0%} who had the outcome."
    means = [f"{METHOD_LABELS[row['method']]} ({row['mean_risk']:.0%})" for _, row in off.iterrows()]
    return f"{prevalence:.0%} had the outcome, but the average risk is far from that with {in_words(means)}."


def no_risk_text(study: ImbalanceStudy) -> str:
    names = list(
        dict.fromkeys(METHOD_LABELS[arm.method] for arm, held_out in study.arms.items() if not held_out.gives_risks)
    )
    return f"The score of {in_words(names)} is not a risk, so it has no curve and no Brier score." if names else ""


def thousand_text(sensitivity: float, specificity: float, prevalence: float) -> str:
    counts = of_thousand(sensitivity, specificity, prevalence)
    return (
        f"Of 1,000 patients, {counts.caught + counts.missed:,} have the outcome. {counts.flagged:,} are flagged: "
        f"{counts.caught:,} rightly, and {counts.false_alarms:,} falsely alarmed. {counts.missed:,} with the outcome "
        f"{'is' if counts.missed == 1 else 'are'} missed."
    )


def threshold_label(threshold: float, held: HeldOut) -> str:
    return f"{100 * threshold:g}%" if held.gives_risks else f"{threshold:g}"


def cross_fitted_text(held: HeldOut) -> str:
    caution = "A threshold that is picked from these same patients will do a little worse elsewhere."
    if np.isnan(held.usual_threshold):
        return caution
    return (
        f"{caution} For a fair figure, Youden's threshold (about {threshold_label(held.usual_threshold, held)}) was "
        f"also chosen without the patients whom it judged: sensitivity {held.calls['sensitivity']:.0%}, specificity "
        f"{held.calls['specificity']:.0%}."
    )


def measure_text(study: ImbalanceStudy) -> str:
    prevalence, share = study.prevalence, study.cohort.y.mean()
    return (
        "Sensitivity and specificity are at Youden's threshold, chosen without the patients whom it is applied to. "
        f"The predictive values hold where {prevalence:.1%} have the outcome. Average precision and the Brier score "
        f"hold at this table's {share:.1%}, where guessing gives {share:.2f} and {share * (1 - share):.3f}."
    )


def cautions(study: ImbalanceStudy) -> list[str]:
    cohort, found = study.cohort, []
    if (rare := min(class_sizes(cohort))) < FEW_EVENTS:
        found.append(f"The rarer class has only {rare} patients. Every figure is rough, and so are the intervals.")
    svms = [
        held_out for arm, held_out in study.arms.items() if candidate_of(study.settings, arm).classifier == "rbf-svm"
    ]
    if any((held_out.each("classes").sum(axis=1) > MOST_PATIENTS).any() for held_out in svms):
        found.append(
            f"The SVM learnt from a random {MOST_PATIENTS:,} training {row_noun(cohort)}s, which is its limit."
        )
    return found


def split_text(study: ImbalanceStudy) -> str:
    settings, times = study.settings, rounds(study.cohort, study.settings)
    if settings.folds is None:
        return sentences(
            f"A stratified half of the patients trained and the other half was scored, {counted(times, 'time')}.",
            "The figures describe models trained on half the patients.",
            enough_text(study),
        )
    return f"The figures are from {folds_text(study.cohort, settings.folds, times)}."


def enough_text(study: ImbalanceStudy) -> str:
    """Why there are fewer halves than in the paper. Empty unless the table's size is the reason."""
    if study.settings.folds or study.is_partial or not study.n_splits == useful_halves(study.cohort) < PAPER_REPEATS:
        return ""
    return (
        f"With this many patients, {study.n_splits} halves are enough: the paper's {PAPER_REPEATS} would be expected "
        f"to take under {TOLERANCE:g} off each end of an AUC's interval."
    )


def screen_text(settings: ImbalanceSettings, cohort: Cohort) -> str:
    screen = settings.vip_screen
    if settings.screen == VIP_FDR:
        return (
            f"The screen kept features with a PLS-DA VIP above {screen.vip:g} ({screen.components} components) and an "
            f"FDR-adjusted p of at most {screen.fdr:g} (Mann–Whitney; Pearson or Fisher for yes/no features), "
            "from the recorded values."
        )
    selector = FILTER_LABELS[str(settings.screen)]
    top = f"The screen kept up to {settings.n_features} features: the best that {selector} ranked."
    selection, used, rows = settings.selection, [str(settings.screen)], len(cohort.y)
    trained = rows - rows // (settings.folds or 2)
    return sentences(top, selection_text(selection, used, cohort.n_features), shortcuts_text(selection, used, trained))


def methods_text(settings: ImbalanceSettings) -> str:
    models, published = settings.models, settings.selection.preset == "published"
    details = {
        "xgboost": f"{models.xgboost_trees} trees of depth {models.xgboost_depth} at rate {models.xgboost_rate:g}, "
        f"with {'squared-error' if published else 'logistic'} loss and gaps left unfilled",
        "rf": f"{models.rf_trees} trees, with at least {models.rf_leaf} rows a leaf",
        "svm": f"radial kernel, C = {models.svm_cost:g}, γ = {models.svm_gamma:g} over the total variance",
        "rus": f"to 1:1, then {METHOD_LABELS[settings.rus_classifier]}",
        "sgbt": f"{models.sgbt_trees} trees of depth {models.sgbt_depth} at rate {models.sgbt_rate:g}, "
        "each on half the rows",
        "logistic": f"ridge, with {models.logistic_penalty:g} × the preset's penalty",
        "shrinkage": f"ridge with empirical-Bayes scaling, and {models.shrinkage_penalty:g} × the usual penalty",
    }
    methods = [f"{METHOD_LABELS[key]} ({details[key]})" for key in settings.methods]
    return f"The methods were {in_words(methods)}. All had the same splits, from seed {settings.seed}."
