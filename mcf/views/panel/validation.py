"""A panel in a second cohort: the section, its tables, and a report of its own."""

from dataclasses import replace

import pandas as pd

from mcf.figures.calibration import smooth_calibration_plot
from mcf.models.panel import PanelModel
from mcf.stats.validation import ENOUGH_EVENTS
from mcf.studies.panel.validation import Validation
from mcf.views.panel.model import flagged_text, headline, model_section
from mcf.views.panel.performance import risk_charts
from mcf.views.panel.survival import risk_group_section
from mcf.views.panel.tables import measure_table
from mcf.views.sections import Block, Chart, Report, Section, Table, Text, texts

TABLES = {
    f"external-{name.replace('_', '-')}": name for name in ("summary", "calibration", "decision_curve", "cohorts")
}
FEW_EVENTS_NOTE = f"With under {ENOUGH_EVENTS} patients {{}}, calibration is known only roughly."


def validation_tables(found: Validation) -> dict[str, pd.DataFrame]:
    return {file: getattr(found, name) for file, name in TABLES.items()}


def validation_section(found: Validation, with_doubts: bool = True) -> Section:
    """A screen that shows the doubts about the values beside the risks has no need of them here."""
    caption = f"Performance in {found.source}"
    table = Table("external-summary", caption, measure_table(found.measures), found.summary, _method(found))
    seen, horizon = found.held_out, found.model.training.horizon_text
    roc, bands, *others = risk_charts("external", found.roc, found.auc, seen, seen, found.classes, horizon)
    blocks: tuple[Block, ...] = (
        Text(found.verdict(), "verdict"),
        Text(calibration_text(found)),
        *texts(*(finding.public for finding in found.left_out), tone="info"),
        *texts(*(finding.public for finding in found.findings if with_doubts), tone="caution"),
        table,
        *(roc, _smoothed(bands, found), *others),
        *_risk_groups(found),
        cohorts_table(found.cohorts),
    )
    return Section("External validation", blocks, "12g, 16 (part), 20c, 23a (part)")


def calibration_text(found: Validation) -> str:
    seen, level, slope = found.held_out, found.measures["observed_expected"], found.measures["calibration_slope"]
    judged = "too low" if level.low > 1 else "too high" if level.high < 1 else "not clearly too high or too low"
    said = [f"The risks expected {seen.risks.sum():,.0f} events and there were {seen.y.sum():,}, so they are {judged}."]
    few = "in one class"
    if by := found.model.training.by_horizon:
        few = "who had the event by then, or who were followed for longer"
        said = [
            f"The mean risk{by} is {seen.risks.mean():.1%} and the observed risk {seen.prevalence:.1%} (Kaplan–Meier), "
            f"so the risks are {judged}."
        ]
    if slope.high < 1:
        said.append("They are too extreme: high risks overstate, and low risks understate.")
    elif slope.low > 1:
        said.append("They are too timid: patients differ more than their risks say.")
    return " ".join([*said, FEW_EVENTS_NOTE.format(few)] if found.has_few_events else said)


def _method(found: Validation) -> str:
    repeats = " All allow for a patient's repeated rows." if found.n_patients < len(found.patients) else ""
    if by := found.model.training.by_horizon:
        return (
            f"The model was applied unchanged, at its threshold of {found.model.threshold:.1%}. The C-index and the "
            "calibration slope, which is that of a Cox model of the scores, cover the whole follow-up. The others are "
            f"for the event{by}, weighted for censoring, which is taken to be unrelated to the risk. Shares have "
            f"Wilson's intervals, and the others have Wald's.{repeats}"
        )
    return (
        f"The model was applied unchanged, at its prevalence of {found.model.prevalence:.1%} and its threshold of "
        f"{found.model.threshold:.1%}. Predictive values hold at these patients' prevalence of "
        f"{found.held_out.prevalence:.1%}. The AUC has DeLong's interval, shares have Wilson's, and the others have "
        f"Wald's.{repeats}"
    )


def _risk_groups(found: Validation) -> tuple[Block, ...]:
    if found.held_out.groups is None:
        return ()
    trained = found.model.training
    title = trained.time_unit.capitalize() or "Time"
    curves, *others = risk_group_section("external", found.held_out, title, trained.horizon_text).blocks
    assert isinstance(curves, Chart)
    return replace(curves, note="The groups keep the cuts that parted the training patients into thirds."), *others


def _smoothed(bands: Chart, found: Validation) -> Chart:
    if found.calibration.empty:
        return replace(bands, note=f"{bands.note} These risks allow no smooth curve.")
    weighted = ", weighted for censoring," if found.model.training.horizon else ""
    note = f"{bands.note} The curve is a smooth fit{weighted} with its 95% band, and the dots are groups of patients."
    figure = smooth_calibration_plot(found.calibration, found.held_out.calibration)
    return replace(bands, figure=figure, table=found.calibration, note=note)


def cohorts_table(cohorts: pd.DataFrame, other: str = "Validation") -> Table:
    note = "Median (quartiles) of each number, and count (share) of each level. "
    if "standardised_difference" in cohorts:
        note += "The difference is validation minus development, in standard deviations."
    else:
        note += "The development side is the rounded summary in the model file, where a blank level counts as filled."
    shown = cohorts.rename(columns={"validation": other}).rename(
        columns=lambda name: name.replace("_", " ").capitalize()
    )
    return Table("external-cohorts", "The two cohorts side by side", shown, cohorts, note)


def validation_report(found: Validation) -> Report:
    sections = (validation_section(found), _the_model(found.model))
    return Report(f"External validation in {found.source}", found.verdict(), (), sections)


def scoring_report(model: PanelModel, source: str, risks: pd.DataFrame, cohorts: pd.DataFrame, why: str) -> Report:
    """For patients who got risks, but could not test them, for the reason `why`."""
    verdict = f"{flagged_text(risks)} Not validated. {why}"
    patients = Section("Patients", (cohorts_table(cohorts, "New patients"),), "20c")
    return Report(f"Risks for {source}", verdict, (), (patients, _the_model(model)))


def _the_model(model: PanelModel) -> Section:
    section, stated = model_section(model, model.features), " ".join(text.text for text in headline(model))
    return replace(section, blocks=(Text(f"What the model file says of itself: {stated}".strip()), *section.blocks))
