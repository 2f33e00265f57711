"""Text cells to clean labels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mcf.arrays import Flags, Ints
from mcf.findings import Wording, private
from mcf.tables.cells import Kind, Kinds
from mcf.tables.grid import TEXT, Codes, flags, matches
from mcf.tables.names import names_an_id
from mcf.tables.wording import quoted

# Above this many levels a column holds codes or names, in which letter case may be meant.
MAX_LEVELS_TO_MERGE = 100
_SODIUM, _NO_TEXT = pa.scalar("Na", TEXT), pa.scalar(None, TEXT)
_STR = pd.StringDtype("pyarrow", np.nan)


def label_gaps(text: pa.Array, kinds: Kinds) -> Flags:
    if not (kinds & (Kind.GAP | Kind.DASH)).any():
        return np.zeros(len(kinds), bool)
    has_signs = (kinds & Kind.DASH).any() and matches(text, r"\d?\++").any()
    is_sodium = flags(pc.equal(text, _SODIUM))
    return (kinds & (Kind.GAP if has_signs else Kind.GAP | Kind.DASH) > 0) & ~is_sodium


def merge_spellings(text: pa.Array, counts: Ints, name: object) -> tuple[pa.Array, dict[str, str]]:
    """Write labels that differ only in case, spaces, width or a full stop the commonest way, and list the changes."""
    if len(text) > MAX_LEVELS_TO_MERGE and any(map(_has_many_levels, (text[: 10 * MAX_LEVELS_TO_MERGE], text))):
        return text, {}
    labels = text.to_pylist()
    totals: Counter[str] = Counter()
    for label, count in zip(labels, counts.tolist(), strict=True):
        totals[label] += count
    usual: dict[str, str] = {}
    ranked = sorted(filter(None, totals), key=lambda label: (-totals[label], label))
    changes = {label: best for label in ranked if (best := usual.setdefault(label_key(label), label)) != label}
    if not changes or names_an_id(name):
        return text, {}
    return pa.array([changes.get(label, label) for label in labels], TEXT), changes


def spelling_remark(changes: Mapping[str, str]) -> Wording:
    pairs = ", ".join(f"{quoted(old)} as {quoted(new)}" for old, new in list(changes.items())[:5])
    return "spells a label in several ways" + private(f": read {pairs}.", ", which were read as one.")


def _has_many_levels(text: pa.Array) -> bool:
    return pc.count_distinct(pc.utf8_lower(text)).as_py() > MAX_LEVELS_TO_MERGE


def label_key(label: str) -> str:
    is_genotype = re.fullmatch(r"([a-z])[/|]?\1", label, re.IGNORECASE)
    return label if is_genotype else " ".join(unicodedata.normalize("NFKC", label).casefold().split()).removesuffix(".")


def count_wanted(texts: Iterable[str], wanted: Collection[str]) -> int:
    """How many of the `wanted` keys are among the texts."""
    return len({key for key in map(label_key, texts) if key in wanted})


def blanked(text: pa.Array, is_gap: Flags) -> pa.Array:
    return pc.if_else(is_gap, _NO_TEXT, text) if np.any(is_gap) else text


def text_column(text: pa.Array, positions: Codes) -> pd.api.extensions.ExtensionArray:
    return pd.arrays.ArrowStringArray(text.take(positions), dtype=_STR)
