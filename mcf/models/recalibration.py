"""A panel's intercept and slope, fitted again for another population."""

from dataclasses import replace

from scipy.special import expit, logit

from mcf.models.panel import PanelModel, Performance
from mcf.models.recalibration_record import Recalibration
from mcf.stats.validation import ENOUGH_EVENTS


def recalibrated(model: PanelModel, done: Recalibration) -> PanelModel:
    """The threshold moves with the risks, so the same patients are flagged. No figure of the old model comes along."""
    return PanelModel(
        columns=model.columns,
        terms=tuple(replace(term, coefficient=done.slope * term.coefficient) for term in model.terms),
        intercept=done.intercept + done.slope * model.intercept,
        threshold=float(expit(done.intercept + done.slope * logit(model.threshold))),
        prevalence=done.events / done.rows,
        training=model.training,
        performance=_untested(done, model.performance.settings_tried),
        recalibrations=(*model.recalibrations, done),
        normalisation=model.normalisation,
    )


def _untested(done: Recalibration, settings_tried: int) -> Performance:
    verdict = (
        f"This model was recalibrated on {done.source} ({done.patients:,} patients, {done.events:,} events), "
        "and has not been tested since."
    )
    caveats = [
        f"Its log-odds are {done.intercept:.3f} + {done.slope:.3f} × the earlier model's, so it ranks patients as that "
        "did. Only other patients can test its calibration."
    ]
    if min(done.events, done.rows - done.events) < ENOUGH_EVENTS:
        caveats.append(f"With under {ENOUGH_EVENTS} in one class, the new intercept and slope are rough.")
    return Performance(None, None, None, None, settings_tried, " ".join([verdict, *caveats]), verdict, tuple(caveats))
