"""Each sample's measurements divided by one number, which stands for how dilute the sample was."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mcf.arrays import Floats
from mcf.tables.column import Column
from mcf.tables.names import words
from mcf.tables.wording import counted, listed

BY_COLUMN = "column"
FEWEST_MEASUREMENTS = 5
# A number with one of these words in its name describes the person or the run, and no dilution changes it.
NOT_ASSAYED = re.compile(
    r"age|alter|edad|âge|sex|gender|bmi|weight|height|waist|hip|years?|yrs|months?|weeks?|days?|hours?|time|timepoint"
    r"|visit|duration|score|stage|grade|dose|smoking|packyears|sbp|dbp|bp|pressure|systolic|diastolic|pulse|temperature"
    r"|batch|plate|order|injection|run|site|cent(er|re)|id|年龄|性别|体重|身高"
)


@dataclass(frozen=True)
class Normalisation:
    """`measurements` are divided by their total, by their median quotient to `reference`, or `by` a column.

    All are described as the file has them.
    """

    method: str
    measurements: tuple[Column, ...]
    by: Column | None = None
    reference: tuple[float, ...] = ()

    @property
    def basis(self) -> tuple[Column, ...]:
        """The columns that a sample's divisor comes from."""
        return (self.by,) if self.by else self.measurements

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.measurements]

    def learnt_from(self, X: Floats) -> "Normalisation":
        """From training rows of the `basis`. The reference is their median profile, at their median total."""
        if self.method != "quotient":
            return self
        totals = _totals(X)
        shares = pd.DataFrame(_positive(X) / totals[:, np.newaxis])
        return replace(self, reference=tuple((shares.median() * pd.Series(totals).median()).fillna(0).tolist()))

    def divisors(self, X: Floats) -> Floats:
        """For rows of the `basis`, each from its own values alone. NaN where it has no positive one."""
        if self.method == "quotient":
            return pd.DataFrame(_positive(X) / _positive(np.array(self.reference))).median(axis=1).to_numpy()
        return _positive(X[:, 0]) if self.by else _totals(X) / 100

    @property
    def rule(self) -> str:
        """To follow "was" or "is"."""
        if self.by:
            return f"divided by the sample's '{self.by.shown_with_unit}'"
        among = counted(len(self.measurements), "measurement")
        if self.method == "total":
            return f"taken as a percentage of the sample's total over {among}"
        return f"divided by the sample's median quotient, over {among}, to the training patients' median profile"

    def explained(self, columns: Sequence[Column]) -> str:
        """What a model of these columns takes."""
        used = {column.name for column in columns}
        names = listed([column.shown_with_unit for column in self.measurements if column.name in used], len(used))
        return f"A normalised value is the recorded one {self.rule}. That holds for {names}."

    def recorded(self, columns: Sequence[Column]) -> tuple[Column, ...]:
        """What a table needs, for these columns to be read from it."""
        measured = {column.name: column for column in self.measurements}
        needed = [*(measured.get(column.name, column) for column in columns), *self.basis]
        return tuple({column.name: column for column in needed}.values())

    def described(self) -> Mapping[str, Column]:
        """The measurements once normalised, when their units and codes no longer hold."""
        return {old.name: Column(old.name, label=f"{old.shown} (normalised)") for old in self.measurements}


def may_be_assayed(column: Column) -> bool:
    """Judged by its name. A longer label, such as "insulin-like growth factor, low weight", is not asked."""
    parts = words(column.name)
    return not (column.part_of or column.spellings or any(map(NOT_ASSAYED.fullmatch, parts)))


def _positive(X: Floats) -> Floats:
    return np.where(np.isfinite(X) & (X > 0), X, np.nan)


def _totals(X: Floats) -> Floats:
    # In this layout a row's sum is rounded alike, whichever rows are beside it.
    return _positive(np.nansum(np.ascontiguousarray(_positive(X)), axis=1))
