"""A panel's sections in their order, and its files."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from mcf.figures.panel import size_choice
from mcf.studies.panel.study import PanelStudy
from mcf.studies.selectors import SELECTOR_LABELS
from mcf.tables.wording import counted
from mcf.views.panel.added_value import ADDED_VALUE, added_value_section
from mcf.views.panel.methods import PANEL_ITEMS, panel_methods
from mcf.views.panel.model import model_section
from mcf.views.panel.named import all_ratios
from mcf.views.panel.nomogram import NOMOGRAM, nomogram_section, nomogram_tables
from mcf.views.panel.performance import group_section, luck_section, performance_section
from mcf.views.panel.sample_size import sample_size_section
from mcf.views.panel.survival import RISK_GROUPS, hazard_blocks, risk_group_section
from mcf.views.panel.tables import with_aucs
from mcf.views.panel.validation import validation_section, validation_tables
from mcf.views.panel.why import WHY, cohort_contributions, why_section
from mcf.views.path import path_blocks
from mcf.views.sections import Chart, Report, Section, Table, Text, texts

PATH_NOTE = (
    "The panel follows this ranking, but takes forced columns first and categories whole, and skips near-copies."
)
HINDSIGHT_NOTE = "The columns were chosen with hindsight, so the gaps between these groups are optimistic."
CHOICE_NOTE = (
    "These figures guided the choice, so the highest of them flatters. The headline comes from outer folds, each of "
    "which made the whole choice again without the patients that it was tested on."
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
        "proportional_hazards": study.proportional_hazards,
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
        methods=panel_methods(study),
        tripod=PANEL_ITEMS,
        results=(*(section(study) for section in sections_of(study).values()), *check_sections(study)),
        described=study.offered[study.final.prepared.columns],
    )


def check_sections(study: PanelStudy) -> list[Section]:
    sections = [group_section(check, at) for at, check in enumerate((*study.subgroup_checks, study.sites), 1) if check]
    sections += [validation_section(study.validation)] if study.validation else []
    return [*sections, luck_section(study.shuffle_test)] if study.shuffle_test else sections


def choice_text(study: PanelStudy) -> str:
    final = study.final
    if not study.selects:
        return f"The panel is the {counted(final.size, 'measurement')} that you forced in. Nothing was selected."
    chosen = _chosen(final.size, final.selector)
    if len(final.sizes) == 1:
        return f"The panel is {chosen}. The size was fixed, not chosen by the procedure."
    if final.size == final.usual:
        reason = "the usual size for such a table, since no other was clearly better"
    elif final.size < final.usual:
        reason = f"the usual {final.usual} added too little"
    else:
        reason = f"clearly better than the usual {final.usual}"
    return f"The recommended panel is {chosen}: {reason}."


def _chosen(size: int, selector: str) -> str:
    return f"{counted(size, 'measurement')} from {SELECTOR_LABELS[selector]}"


def _choice_section(study: PanelStudy) -> Section:
    final, candidates = study.final, study.candidates
    choices = {"size": final.sizes, "selector": study.settings.selectors}
    caption = f"The choice of {' and '.join(name for name, options in choices.items() if len(options) > 1)}"
    figure = size_choice(candidates, final.selector, final.size, study.measure)
    chart = Chart("panel-size", caption, figure, candidates, CHOICE_NOTE)
    blocks = (chart, _fold_choices(study)) if len(candidates) > 1 else ()
    path = (*path_blocks(study.cohort, final.selector, final.path), Text(PATH_NOTE, "quiet")) if final.path else ()
    return Section("Choosing the panel", (Text(choice_text(study)), *blocks, *path), "12c (part)", ranks=bool(path))


def _fold_choices(study: PanelStudy) -> Table | Text:
    choices = study.choices
    if len(choices[["method", "n_features"]].drop_duplicates()) > 1:
        shown = with_aucs(choices, study.fold_headlines, study.measure_key)
        return Table("panel-choices", "What each outer fold chose", shown, choices, folded=True)
    panel = study.fits[0].panel
    return Text(f"All {len(choices)} outer folds chose {_chosen(panel.size, panel.selector)}.")


def _model_section(study: PanelStudy) -> Section:
    """Named predictors are no ranking: the model says nothing of the columns that were left out."""
    section, tests = model_section(study.model, study.features), study.proportional_hazards
    checked = () if tests is None else hazard_blocks(tests, study.model.columns)
    return replace(section, blocks=(*section.blocks, *checked), ranks=not study.settings.predictors)


def _risk_group_section(study: PanelStudy) -> Section:
    section = risk_group_section("panel", study.held_out, study.cohort.time_title, study.cohort.horizon_text)
    warned = texts("" if study.settings.honest else HINDSIGHT_NOTE, tone="warning")
    return replace(section, blocks=(*warned, *section.blocks))


def _nomogram_section(study: PanelStudy) -> Section:
    return replace(nomogram_section(study.model), ranks=not study.settings.predictors)


def sections_of(study: PanelStudy) -> dict[str, Callable[[PanelStudy], Section]]:
    """Those of `SECTIONS` that this study has. Whoever asked for a comparison sees it first."""
    compared = any(len(found.pairs) > 1 for found in study.comparisons)
    sections = {ADDED_VALUE: added_value_section, **SECTIONS} if compared else {**SECTIONS}
    if len(study.model.columns) == 1:
        del sections[WHY]
    if study.cohort.time is None:
        del sections[RISK_GROUPS]
    return {name: make for name, make in sections.items() if study.selects or make is not _choice_section}


# Each is a view on the screen, under this name, and a section of the report.
SECTIONS = {
    "The model": _model_section,
    NOMOGRAM: _nomogram_section,
    WHY: why_section,
    "Performance": performance_section,
    RISK_GROUPS: _risk_group_section,
    "Why this panel": _choice_section,
    "Sample size": sample_size_section,
}
