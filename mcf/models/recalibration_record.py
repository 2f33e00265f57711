"""What a model file says of each time that it was recalibrated."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recalibration:
    """Scores became `intercept` + `slope` × the old ones, as fitted on `source`. `events` counts rows.

    `digests` are hashes of that cohort's panel values, by which it is refused as a test of the new model.
    """

    source: str
    patients: int
    rows: int
    events: int
    intercept: float
    slope: float
    digests: tuple[str, ...]
