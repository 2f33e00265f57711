"""The time that risks are for."""

import numpy as np

from mcf.arrays import Flags, Floats
from mcf.errors import InputError
from mcf.tables.times import time_text

# Fewer events by the horizon, or fewer patients followed beyond it, give no ROC curve.
LEAST = 2
CALENDAR = {
    "days": [1, 2, 3, 7, 14, 30, 60, 90, 180, *(365 * years for years in (1, 2, 3, 5, 10, 15, 20, 30))],
    "months": [1, 2, 3, 6, 12, 18, 24, 36, 60, 120, 180, 240, 360],
}
ROUND = [float(f"{digit}e{power}") for power in range(-6, 12) for digit in (1, 1.5, 2, 3, 4, 5, 6, 8)]


def default_horizon(time: Floats, events: Flags, unit: str) -> float:
    """The round time nearest the median time, with a tenth of the events by it and a tenth of the patients beyond."""
    ordered, ended = np.sort(time), np.sort(time[events])
    for share in (0.1, 0):
        for choices in map(np.asarray, (CALENDAR.get(unit, ROUND), ROUND, ordered[ordered > 0])):
            cases, beyond = ended.searchsorted(choices, "right"), len(time) - ordered.searchsorted(choices, "right")
            fit = choices[(cases >= max(LEAST, share * len(ended))) & (beyond >= max(LEAST, share * len(time)))]
            if len(fit):
                return float(fit[np.abs(np.log(fit / np.median(time[time > 0]))).argmin()])
    raise InputError(
        f"No time has {LEAST} events by it and {LEAST} patients followed beyond it. Check the time and the event."
    )


def settled_horizon(asked: float | None, time: Floats, events: Flags, unit: str) -> float:
    usual = default_horizon(time, events, unit)
    if asked is None:
        return usual
    start, instead = f"The horizon, {time_text(asked, unit)},", f"such as {time_text(usual, unit)}"
    if (time > asked).sum() < LEAST:
        raise InputError(
            f"{start} is past the follow-up: fewer than {LEAST} patients were followed beyond it. "
            f"Choose an earlier one, {instead}."
        )
    if (time[events] <= asked).sum() < LEAST:
        raise InputError(
            f"{start} is before the first events: fewer than {LEAST} had happened by then. "
            f"Choose a later one, {instead}."
        )
    return asked
