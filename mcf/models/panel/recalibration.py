"""A panel's intercept and slope, fitted again for another population."""

from dataclasses import replace

from mcf.models.panel.model import PanelModel, Performance, Recalibration
from mcf.stats.validation import ENOUGH_EVENTS


def recalibrated(model: PanelModel, done: Recalibration, prevalence: float) -> PanelModel:
    """The threshold moves with the risks, so the same patients are flagged. No figure of the old model comes along."""
    return PanelModel(
        columns=model.columns,
        terms=tuple(replace(term, coefficient=done.slope * term.coefficient) for term in model.terms),
        intercept=done.intercept + done.slope * model.intercept,
        threshold=float(model.risk_at(done.intercept + done.slope * model.score_at(model.threshold))),
        prevalence=prevalence,
        training=model.training,
        performance=_untested(done, model),
        recalibrations=(*model.recalibrations, done),
        normalisation=model.normalisation,
        cuts=tuple(done.intercept + done.slope * cut for cut in model.cuts),
    )


def _untested(done: Recalibration, model: PanelModel) -> Performance:
    verdict = (
        f"This model was recalibrated on {done.source} ({done.patients:,} patients, {done.events:,} events), "
        "and has not been tested since."
    )
    caveats = [
        f"Its {model.training.scale} {'is' if model.training.horizon else 'are'} {done.intercept:.3f} + "
        f"{done.slope:.3f} × the earlier model's, so it ranks patients as that did. "
        "Only other patients can test its calibration."
    ]
    fewest, what = min(done.events, done.rows - done.events), "in one class"
    if model.training.horizon:
        fewest, what = done.events, "events"
    if fewest < ENOUGH_EVENTS:
        caveats.append(f"With under {ENOUGH_EVENTS} {what}, the new intercept and slope are rough.")
    return Performance.of(None, None, model.performance.settings_tried, verdict, caveats)
