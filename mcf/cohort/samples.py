"""A cohort's measurements as they were recorded, from which each training part normalises them afresh."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from mcf.arrays import Floats, Ints, Matrix, compact, count_where, dense
from mcf.cohort.encoding import Encoded
from mcf.cohort.normalisation import BY_COLUMN, FEWEST_MEASUREMENTS, Normalisation, may_be_assayed
from mcf.cohort.quality import values_of
from mcf.cohort.question import Question
from mcf.errors import InputError
from mcf.findings import Finding
from mcf.tables.column import Column
from mcf.tables.wording import counted, listed

NORMALISED = "normalised"


@dataclass(frozen=True, eq=False)
class Samples:
    """Rows of the normalisation's measurements `X`, and of the column that it divides `by`, if any."""

    normalisation: Normalisation
    X: Floats
    by: Floats | None

    @classmethod
    def read(cls, normalisation: Normalisation, table: pd.DataFrame, rows: Ints) -> "Samples":
        by = values_of(table, rows, [normalisation.by.name]) if normalisation.by else None
        return cls(normalisation, values_of(table, rows, normalisation.names), by)

    def take(self, rows: Ints) -> "Samples":
        return replace(self, X=self.X[rows], by=None if self.by is None else self.by[rows])

    def learnt_from(self, train: Ints) -> "Samples":
        return replace(self, normalisation=self.normalisation.learnt_from(self.X[train]))

    @property
    def divisors(self) -> Floats:
        return self.normalisation.divisors(self.X if self.by is None else self.by)

    def written_into(self, X: Matrix, columns: pd.Series) -> Matrix:
        """A copy of `X`, whose features come from these `columns`, with the measurements normalised."""
        places = pd.Index(self.normalisation.names).get_indexer(columns)
        X = np.array(dense(X))
        X[:, places >= 0] = self.X[:, places[places >= 0]] / self.divisors[:, np.newaxis]
        return compact(X)


def measurements_in(encoded: Encoded, columns: Mapping[str, Column], question: Question) -> list[str]:
    """The numbers in use, other than 0/1 flags, those named for the person or the run, and those `as_recorded`."""
    amounts = count_where(encoded.X, lambda cells: (cells != 0) & (cells != 1) & ~np.isnan(cells)) > 0
    spared = set(question.as_recorded)
    return [
        name for name in encoded.features["column"][amounts] if name not in spared and may_be_assayed(columns[name])
    ]


def samples_of(
    table: pd.DataFrame, rows: Ints, encoded: Encoded, columns: Mapping[str, Column], question: Question
) -> Samples | None:
    """With the normalisation that the question asks for, as learnt from all of these rows."""
    if not (by := question.normalise_by) and not question.normalise:
        return None
    if by and (by == question.outcome or not is_numeric_dtype(table[by])):
        raise InputError(f"Samples cannot be normalised by '{by}'. Choose a measured number, such as creatinine.")
    names, fewest = measurements_in(encoded, columns, question), 1 if by else FEWEST_MEASUREMENTS
    if len(names) < fewest:
        needed = counted(fewest, "measurement")
        raise InputError(f"This normalisation takes at least {needed} in use, not {len(names)}. Use more, or none.")
    measurements = tuple(columns[name] for name in names)
    asked = Normalisation(question.normalise or BY_COLUMN, measurements, columns[by] if by else None)
    samples = Samples.read(asked, table, rows)
    if negative := [names[at] for at in np.flatnonzero((np.isfinite(samples.X) & (samples.X < 0)).any(axis=0))]:
        raise InputError(
            f"Only amounts can be normalised, and there are negative values in {listed(negative, 5)}. "
            "Leave those columns as recorded (as_recorded), or do not normalise a table of logs."
        )
    samples = samples.learnt_from(np.arange(len(rows)))
    if 2 * (lacking := int(np.isnan(samples.divisors).sum())) > len(rows):
        raise InputError(
            f"{lacking:,} of {len(rows):,} rows have no positive value to normalise by. Choose another way."
        )
    return samples


def normalisation_findings(samples: Samples, features: pd.DataFrame) -> Iterator[Finding]:
    done = samples.normalisation
    others = sorted(set(features["column"][features["level"].isna()]) - set(done.names))
    spared = f" Numbers left as recorded: {listed(others, 10)}." if others else ""
    yield Finding(NORMALISED, None, f"Each of {counted(len(done.names), 'measurement')} was {done.rule}.{spared}")
    if done.by:
        yield Finding(
            "normaliser", done.by.name, f"'{done.by.name}' normalises the others, so it is no feature itself."
        )
    if lacking := int(np.isnan(samples.divisors).sum()):
        said = f"In {counted(lacking, 'row')} there is no positive value to normalise by, so the measurements are gaps."
        yield Finding("not-normalised", None, said)
