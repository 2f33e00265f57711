"""A panel's sections in their order, its methods and its files."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from mcf.figures.panel import size_choice
from mcf.studies.comparison import in_words
from mcf.studies.panel.choice import PRICE, STANDARD_ERRORS
from mcf.studies.panel.measurements import NEAR_COPY
from mcf.studies.panel.procedure import ENOUGH_EVENTS, INNER_FOLDS, PENALTIES
from mcf.studies.panel.study import PanelStudy
from mcf.studies.selectors import SELECTOR_LABELS
from mcf.tables.wording import counted, listed
from mcf.views.common import preparation_text, selection_text, shortcuts_text
from mcf.views.panel.added_value import ADDED_VALUE, added_value_methods, added_value_section
from mcf.views.panel.model import model_section
from mcf.views.panel.named import all_ratios, named_methods
from mcf.views.panel.nomogram import NOMOGRAM, nomogram_section, nomogram_tables
from mcf.views.panel.performance import group_section, luck_section, performance_section
from mcf.views.panel.sample_size import sample_size_section
from mcf.views.panel.tables import with_aucs
from mcf.views.panel.validation import validation_section, validation_tables
from mcf.views.panel.why import WHY, cohort_contributions, why_section
from mcf.views.path import path_blocks
from mcf.views.sections import Chart, Report, Section, Table, Text

MOST_LISTED = 40
PATH_NOTE = "The panel follows this ranking, but takes forced columns first and categories whole, and skips near-copies."
CHOICE_NOTE = (
    "These AUCs guided the choice, so the highest of them flatters. The headline comes from outer folds, each of which "
    "made the whole choice again without the patients that it was tested on."
)
NEW_VALUES = (
    "For a new patient, a blank number takes the value in the table of odds ratios. A blank or unknown category takes "
    "the commoner of two levels, or none of several. Unknown categories and values far outside the training range are "
    "reported, and a column that is mostly unreadable is refused."
)


def panel_tables(study: PanelStudy) -> dict[str, pd.DataFrame]:
    tables = {
        "summary": study.summary,
        "predictions": study.predictions,
        "features": study.features,
        "coefficients": study.model.coefficients,
        "odds_ratios": study.final.inference and all_ratios(study.model, study.final.inference),
        "added_value": study.added_value if study.comparisons else None,
        **nomogram_tables(study.model),
        "contributions": cohort_contributions(study),
        "choices": study.choices,
        "subgroups": study.subgroups,
        "sites": study.sites and study.sites.summary,
        "shuffles": study.shuffle_test and study.shuffle_test.summary,
    }
    tables |= validation_tables(study.validation) if study.validation else {}
    return {name: table for name, table in tables.items() if isinstance(table, pd.DataFrame)}


def panel_files(study: PanelStudy) -> dict[str, bytes]:
    files = {"model.json": study.model.to_json()}
    if study.validation and study.validation.can_recalibrate:
        files["recalibrated.json"] = study.validation.recalibrated().to_json()
    return files


def panel_report(study: PanelStudy) -> Report:
    return Report(
        title="A model of named predictors" if study.settings.predictors else "A prediction panel",
        verdict=study.model.performance.statement,
        methods=(*_methods(study), *added_value_methods(study)),
        results=(*(section(study) for section in sections_of(study).values()), *check_sections(study)),
        described=study.offered[study.final.prepared.columns],
    )


def _methods(study: PanelStudy) -> tuple[str, ...]:
    if study.final.inference:
        return *named_methods(study.final.inference, study.settings), _nested_text(study)
    prepared = preparation_text(study.cohort, study.settings.preparation)
    return prepared, _ranking_text(study), _procedure_text(study), _nested_text(study), NEW_VALUES


def _ranking_text(study: PanelStudy) -> str:
    settings = study.settings
    lists = [
        f" {verb}, in every fold: {listed(names, MOST_LISTED)}."
        for verb, names in (("Forced in", settings.force), ("Barred", settings.bar))
        if names
    ]
    return (
        f"{in_words([SELECTOR_LABELS[key] for key in settings.selectors])} ranked the features. "
        f"{selection_text(settings.selection)} A category counted as one measurement, and entered whole at the rank "
        f"of its best level. A measurement was passed over if one before it explained {NEAR_COPY:.0%} of its variance."
        f"{''.join(lists)}{shortcuts_text(settings.selection, study.cohort)}"
    )


def _procedure_text(study: PanelStudy) -> str:
    final, inner = study.final, study.settings.inner_selection
    shorter = f" of the filter's top {inner.chi2_keep:,}" * (inner.chi2_keep < study.settings.selection.chi2_keep)
    return (
        f"The training patients were dealt into {INNER_FOLDS} stratified inner folds, or as many as the rarer class "
        f"could fill. These were held out in turn, with a fresh ranking{shorter}, until about {ENOUGH_EVENTS} patients "
        f"of that class had been or none was left. {_rule_text(study)} "
        "The same patients tuned a ridge logistic regression by "
        f"log loss (C from {PENALTIES[0]:g} to {PENALTIES[-1]:g}), and set its threshold by Youden's index. On all "
        f"patients this took {counted(final.inner_splits, 'inner split')}, and gave {SELECTOR_LABELS[final.selector]}, "
        f"a size of {final.size} and C = {final.C:g}. The classes were neither resampled nor weighted."
    )


def _rule_text(study: PanelStudy) -> str:
    final, settings = study.final, study.settings
    if len(study.candidates) == 1:
        return f"The size was fixed at {final.size}."
    others = [
        *[f"another size (of {in_words(list(map(str, final.sizes)))})"] * (len(final.sizes) > 1),
        *["another selector"] * (len(settings.selectors) > 1),
    ]
    return (
        f"The procedure kept {counted(final.usual, 'measurement')} from {SELECTOR_LABELS[settings.leading_selector]}, "
        f"unless {' or '.join(others)} had an AUC higher by over {counted(STANDARD_ERRORS, 'standard error')} of the "
        f"difference (DeLong), after a charge of {PRICE:g} for each measurement."
    )


def _nested_text(study: PanelStudy) -> str:
    interval = (
        "Its 95% interval allows for overlapping training sets (Nadeau and Bengio), and is widened where needed to "
        "hold the score interval for these numbers of patients."
        if study.settings.honest
        else "The choice of columns was not repeated in the folds, so every figure is optimistic and has no interval."
    )
    settings = study.settings
    repeats = (
        f" The folds were dealt {settings.repeats} times, and the figures cover them all. Charts of risks show the "
        "first, so that each patient counts once."
    )
    return (
        f"The whole procedure was repeated inside each of {settings.folds} stratified outer folds (seed "
        f"{settings.seed}), and all performance figures come from the patients held out."
        f"{repeats * (settings.repeats > 1)} The AUC is the mean over those folds. {interval}"
    )


def check_sections(study: PanelStudy) -> list[Section]:
    sections = [group_section(check, at) for at, check in enumerate((*study.subgroup_checks, study.sites), 1) if check]
    sections += [validation_section(study.validation)] if study.validation else []
    return [*sections, luck_section(study.shuffle_test)] if study.shuffle_test else sections


def choice_text(study: PanelStudy) -> str:
    final = study.final
    chosen = f"{counted(final.size, 'measurement')} from {SELECTOR_LABELS[final.selector]}"
    if len(final.sizes) == 1:
        return f"The panel is {chosen}. The size was fixed, not chosen by the procedure."
    if final.size == final.usual:
        reason = "the usual size for such a table, since no other was clearly better"
    elif final.size < final.usual:
        reason = f"the usual {final.usual} added too little"
    else:
        reason = f"clearly better than the usual {final.usual}"
    return f"The recommended panel is {chosen}: {reason}."


def _choice_section(study: PanelStudy) -> Section:
    final, candidates = study.final, study.candidates
    choices = {"size": final.sizes, "selector": study.settings.selectors}
    caption = f"The choice of {' and '.join(name for name, own in choices.items() if len(own) > 1)}"
    chart = Chart("panel-size", caption, size_choice(candidates, final.selector, final.size), candidates, CHOICE_NOTE)
    folds = Table(
        "panel-choices", "What each outer fold chose", with_aucs(study.choices, study.fold_aucs), study.choices
    )
    blocks = (chart, folds) if len(candidates) > 1 else (folds,)
    path = (*path_blocks(study.cohort, final.selector, final.path), Text(PATH_NOTE, "quiet")) if final.path else ()
    return Section("Choosing the panel", (Text(choice_text(study)), *blocks, *path), "12c", ranks=bool(path))


def _model_section(study: PanelStudy) -> Section:
    """Named predictors are no ranking: the model says nothing of the columns that were left out."""
    return replace(model_section(study.model, study.features), ranks=not study.settings.predictors)


def _nomogram_section(study: PanelStudy) -> Section:
    return replace(nomogram_section(study.model), ranks=not study.settings.predictors)


def sections_of(study: PanelStudy) -> dict[str, Callable[[PanelStudy], Section]]:
    """Those of `SECTIONS` that this study has. Whoever asked for a comparison sees it first."""
    compared = any(len(found.pairs) > 1 for found in study.comparisons)
    sections = {ADDED_VALUE: added_value_section, **SECTIONS} if compared else {**SECTIONS}
    if len(study.model.columns) == 1:
        del sections[WHY]
    return {
        name: make for name, make in sections.items() if not (study.settings.predictors and make is _choice_section)
    }


# Each is a view on the screen, under this name, and a section of the report.
SECTIONS = {
    "The model": _model_section,
    NOMOGRAM: _nomogram_section,
    WHY: why_section,
    "Performance": performance_section,
    "Why this panel": _choice_section,
    "Sample size": sample_size_section,
}
