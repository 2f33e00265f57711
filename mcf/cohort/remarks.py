"""Text that is no category to predict from: remarks, and two words scattered among blanks."""

import re
from collections.abc import Iterator

import pandas as pd
from pandas.api.types import is_numeric_dtype

from mcf.arrays import Ints
from mcf.cohort.classes import NEGATIVE_LABEL
from mcf.cohort.question import Question
from mcf.findings import Finding
from mcf.tables.names import mentions

REMARKS = re.compile(
    r"\b(comment|note|remark)(s\b|( \d+)?$)|\bfree ?text\b"
    r"|bemerkung|kommentar|commentaire|remarque|coment[aá]rio|observaciones|opmerking|备注"
)
# So many phrases that were each written once come from no list of choices.
ONE_OFFS = 3


def remark_findings(table: pd.DataFrame, rows: Ints, categories: list[str], question: Question) -> Iterator[Finding]:
    """The categories to leave out, judged among `rows`."""
    wanted = {*question.keep, *question.categories}
    names = [name for name, dtype in table.dtypes[categories].items() if not is_numeric_dtype(dtype)]
    for name, blank in zip(names, table[names].isna().to_numpy(bool)[rows].mean(axis=0), strict=True):
        mostly_blank, so_named = blank > 0.5, mentions(REMARKS, name)
        if name in wanted or not (mostly_blank or so_named):
            continue
        counts = table[name].iloc[rows].dropna().astype("str").value_counts()
        spaces = counts.index.str.count(" ").to_numpy()
        one_offs = ((counts == 1) & (spaces >= 2)).sum()
        if one_offs >= max(ONE_OFFS, len(counts) / 2) or (so_named and (mostly_blank or spaces.any())):
            why = "holds remarks, which the next person would word differently or not write at all"
            yield Finding("free-text", name, f"'{name}' {why}, so it is left out.")
        # A blank between two levels counts as the commoner, which is a fair guess only if that is a "no".
        elif mostly_blank and len(counts) == 2 and not NEGATIVE_LABEL.match(counts.idxmax()):
            message = (
                f"'{name}' is blank in {blank:.0%} of the rows, which would all count as the commoner of its two "
                "values. It is left out. If a blank means none, write 'none' in those cells."
            )
            yield Finding("mostly-blank", name, message)
