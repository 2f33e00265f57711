"""Which column, if any, says which rows belong together. Values decide, and a name breaks ties."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.special import bdtr

from mcf.arrays import Flags, Ints
from mcf.cohort.key_candidates import MIN_PATIENTS, CodedColumn
from mcf.cohort.likeness import Likeness
from mcf.tables.names import PATIENT, names_a_record, names_an_id, sounds_like

MAX_PAIRS = 200
# The share by which rows with one value are closer than rows with neighbouring values.
ALIKE, VERY_ALIKE = 0.25, 0.5
# Many columns are tried, so chance must be remote.
MIN_Z, CHANCE = 4.0, 1e-5


class KeyStrength(IntEnum):
    NONE = 0
    SLIGHT = 1
    STRONG = 2


@dataclass(frozen=True, eq=False)
class Key:
    """A candidate, with the evidence for it. Only a label is left out of the features."""

    candidate: CodedColumn
    strength: KeyStrength
    likeness: float
    is_label: bool
    is_matched: bool

    @property
    def weight(self) -> tuple[KeyStrength, bool, float, int]:
        """The better key is the one that explains more of the likeness between rows."""
        codes = self.candidate.codes
        repeats = int(np.count_nonzero(codes >= 0) - np.count_nonzero(np.bincount(codes + 1)[1:]))
        return self.strength, self.is_label, repeats * self.likeness**2, repeats


@dataclass(frozen=True, eq=False)
class Judge:
    """Weighs candidates. `sources` names the column behind each of `likeness.columns`; `ids` are no features anyway."""

    table: pd.DataFrame
    y: Flags
    likeness: Likeness
    sources: np.ndarray
    ids: frozenset[str]
    categories: frozenset[str]

    def best(self, candidates: list[CodedColumn], chosen: str | None) -> Key | None:
        """`chosen` is the user's patient column. Like one that is unmistakably named, it needs no evidence."""
        named = [c for c in candidates if c.column == chosen or self._names_patients(c.column)]
        for group, is_named in ((named, True), ([c for c in candidates if c not in named], False)):
            keys = [key for candidate in group if (key := self._weigh(candidate, is_named)).strength]
            if keys:
                # An ID that is a key as it stands is cut down only if that joins rows that are alike too.
                whole = {
                    k.candidate.column for k in keys if k.candidate.form != "stem" and k.strength == KeyStrength.STRONG
                }
                first = [k for k in keys if k.candidate.form != "stem" or k.candidate.column not in whole]
                return self._widest(max(first, key=lambda key: key.weight), keys, is_named)
        return None

    def _names_patients(self, column: str) -> bool:
        return column in self.ids and sounds_like(PATIENT, column)

    def _widest(self, best: Key, keys: list[Key], is_named: bool) -> Key:
        """A patient's ID rather than a stay's: a label that joins the best key's groups, and joins alike ones."""
        for key in keys:
            if key is best or key.strength < KeyStrength.STRONG or not key.is_label:
                continue
            inner, outer, order = best.candidate.codes, key.candidate.codes, self.likeness.order
            firsts = order[np.unique(inner[order], return_index=True)[1]]
            between = np.full(len(outer), -1)
            between[firsts] = outer[firsts]
            nests = pd.Series(outer).groupby(inner).nunique().drop(-1, errors="ignore").max() == 1
            if nests and len(np.unique(outer)) < len(firsts):
                likeness, shares_outcome = self._compare(replace(key.candidate, codes=between))
                if likeness >= ALIKE or shares_outcome or (is_named and key.candidate.form == "as written"):
                    best = key
        return best

    def _weigh(self, candidate: CodedColumn, is_named: bool) -> Key:
        name, codes = candidate.column, candidate.codes
        sizes = np.bincount(codes + 1)[1:]
        sizes = sizes[sizes > 0]
        is_id, is_plain = name in self.ids, candidate.form == "as written"
        is_spread = len(sizes) >= MIN_PATIENTS and sizes.max() <= 0.2 * sizes.sum()
        # A site, a batch or a ward has a few large groups.
        is_many = is_spread and len(sizes) >= 2 * sizes.mean()
        if not (is_named or is_many or (is_spread and len(sizes) >= 2 * MIN_PATIENTS)):
            return Key(candidate, KeyStrength.NONE, 0, False, False)
        likeness, shares_outcome = self._compare(candidate)
        is_matched = is_many and not sounds_like(PATIENT, name) and self._is_matched(codes)
        if is_matched and candidate.form == "stem" and not likeness:
            # Cases and controls are often numbered apart: case_1 need not be matched with control_1.
            return Key(candidate, KeyStrength.NONE, 0, False, False)
        is_even = is_many and np.bincount(sizes)[2:].max() >= 0.9 * len(sizes)
        is_alike = is_many and likeness >= ALIKE
        # Large, uneven groups of unlike rows that share the outcome are a category that gives it away.
        shares_outcome &= bool(is_id or is_even or likeness or sizes.mean() <= 5)
        by_values = (
            likeness >= VERY_ALIKE or shares_outcome or is_matched or (is_alike and (is_even or (is_id and is_plain)))
        )
        is_record = (is_id or name in self.categories) and names_a_record(name)
        by_name = is_plain and (is_named or (is_many and is_record))
        if candidate.form == "filled down" and is_named:
            by_name = likeness > 0 or sizes.mean() >= 1.8
        if by_values or by_name:
            is_label = (
                is_named
                or is_id
                or is_even
                or is_matched
                or candidate.form == "stem"
                or _written_like_ids(self.table[name])
            )
            return Key(candidate, KeyStrength.STRONG, likeness, is_label, is_matched)
        is_slight = is_alike or is_even or (is_id and is_plain and is_many)
        return Key(candidate, KeyStrength.SLIGHT if is_slight else KeyStrength.NONE, likeness, is_id, False)

    def _compare(self, candidate: CodedColumn) -> tuple[float, bool]:
        """How much closer rows are that share a value (0 if chance explains it), and whether they share the outcome.

        The yardstick is rows with neighbouring values. Two patients aged 61 are alike, but no more so than two aged
        61 and 62, whereas patient 61 has nothing in common with patient 62.
        """
        order, codes = self.likeness.order, candidate.codes
        rows = order[codes[order] >= 0]
        rows = rows[np.argsort(codes[rows].astype(np.min_scalar_type(codes.max())), kind="stable")]
        is_same = codes[rows[1:]] == codes[rows[:-1]]
        same, other = (at[:: len(at) // MAX_PAIRS + 1] for at in (np.flatnonzero(is_same), np.flatnonzero(~is_same)))
        if len(same) == 0 or len(other) < 2:
            return 0, False
        differ = self.y[rows[1:]] != self.y[rows[:-1]]
        usual, seen = differ[other].mean(), differ[same].sum()
        shares_outcome = seen <= 0.1 * usual * len(same) and bdtr(seen, len(same), usual) < CHANCE
        used = self.sources != candidate.column
        within, between = (self.likeness.distances(rows[at], rows[at + 1], used) for at in (same, other))
        if len(within) == 0 or len(between) < 2:
            return 0, bool(shares_outcome)
        gain, error = between.mean() - within.mean(), between.std() * np.sqrt(1 / len(within) + 1 / len(between))
        return (gain / between.mean() if gain > MIN_Z * error else 0), bool(shares_outcome)

    def _is_matched(self, codes: Ints) -> bool:
        """Whether nearly every set holds both classes, where chance would leave many with one."""
        sizes, cases = np.bincount(codes + 1)[1:], np.bincount(codes + 1, self.y)[1:]
        sizes, cases, share = sizes[sizes > 0], cases[sizes > 0], self.y.mean()
        unmixed = np.count_nonzero((cases == 0) | (cases == sizes))
        if unmixed > 0.1 * len(sizes):
            return False
        return bool(bdtr(unmixed, len(sizes), np.mean(share**sizes + (1 - share) ** sizes)) < CHANCE)


def _written_like_ids(column: pd.Series) -> bool:
    """Text, serial numbers or long codes. Other numbers may be a measurement that was taken once for each patient."""
    if not is_numeric_dtype(column) or names_an_id(column.name):
        return True
    values = np.unique(column.dropna().to_numpy(float))
    steps = np.diff(values)
    is_long = np.median(values) >= 100_000 and len(np.unique(values % 10)) > 5
    return bool(is_long or np.mean(steps == steps.min()) >= 0.95)
