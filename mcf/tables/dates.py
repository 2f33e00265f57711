"""Dates as people write them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mcf.arrays import Flags, Floats
from mcf.tables.grid import TEXT, matches, number_text

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_TIME = r"(?:(?:T|,? +|:)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)?)?"
_YEAR_FIRST = r"\d{4}(?:[-/.]\d\d?[-/.]\d\d?|年\d\d?月\d\d?日)"
_YEAR_LAST = r"\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)"
_NAMED = rf"(?:{_DAY}\.?[-/ ]?{_MONTH}|{_MONTH} {_DAY}),?[-/ ]?(?:\d{{4}}|\d\d)"
DATE_PATTERN = f"(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED}){_TIME}"
# The first and last number that is read as a year, a month and a day.
FIRST_COMPACT, LAST_COMPACT = 19_000_101, 21_001_231


def day_comes_first(dates: pa.Array) -> bool | None:
    """What dates such as 25/12/2024 show about the order of day and month; None if they show nothing."""
    over_twelve = r"(1[3-9]|[23]\d)"
    day_first = matches(dates, rf"{over_twelve}[-/.]\d\d?[-/.].*").sum()
    month_first = matches(dates, rf"\d\d?[-/.]{over_twelve}[-/.].*").sum()
    if day_first or month_first:
        return bool(day_first >= month_first)
    return True if matches(dates, r"\d\d?\.\d\d?\..*").any() else None


def order_matters(dates: pa.Array) -> bool:
    return bool(matches(dates, _YEAR_LAST + _TIME).any())


def parse_dates(words: pa.Array, is_date: Flags, day_first: bool) -> pd.DatetimeIndex:
    """NaT for what is no date. Times with a zone become UTC."""
    dates = pc.if_else(is_date, words, pa.scalar("", TEXT))
    if not matches(dates, r"|\d{4}-\d\d-\d\d([T ]\d\d:[\d:.]+)?").all():
        dates = _in_iso_order(pc.utf8_lower(dates), day_first)
    afternoon, morning = matches(dates, r".* (0?\d|1[01]):.*PM.*"), matches(dates, r".* 12:.*AM.*")
    plain = pc.replace_substring_regex(dates, " ?[AP]M", "").to_pandas()
    parsed = pd.DatetimeIndex(pd.to_datetime(plain, format="ISO8601", errors="coerce", utc=True))
    return (parsed.tz_localize(None) + pd.to_timedelta(12 * (afternoon.astype(int) - morning), "h")).as_unit("us")


def from_serials(days: Floats) -> np.ndarray | None:
    """A spreadsheet's day numbers as dates, if all fall between 1927 and 2064."""
    known = days[~np.isnan(days)]
    if not len(known) or known.min() < 10_000 or known.max() > 60_000:
        return None
    return (np.datetime64("1899-12-30") + np.rint(days * 86_400).astype("m8[s]")).astype("M8[us]")


def from_compact(numbers: Floats) -> pd.Series:
    """Numbers such as 20240325 as dates, and NaT for the others."""
    return pd.to_datetime(number_text(numbers).to_pandas(), format="%Y%m%d", errors="coerce")


def _in_iso_order(dates: pa.Array, day_first: bool) -> pa.Array:
    rewrites = [
        (r"^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?", r"\1-\2-\3"),
        (r"^(\d\d?)[-/.](\d\d?)[-/.](\d+)", r"\3-\2-\1" if day_first else r"\3-\1-\2"),
        (rf"^({_MONTH}) ({_DAY})", r"\2 \1"),
        *(
            (rf"^(\d\d?)(?:st|nd|rd|th)?\.?[-/ ]?{month}[a-z]*\.?,?[-/ ]?(\d+)", rf"\2-{number}-\1")
            for number, month in enumerate(_MONTHS, 1)
            if pc.any(pc.match_substring(dates, month)).as_py()
        ),
        (r"^([0-3]\d-)", r"20\1"),
        (r"^(\d\d-)", r"19\1"),
        (r"^([\d-]+)(?:t|,? +|:)", r"\1 "),
        (r"(:\d\d),", r"\1."),
        (" ?utc$", "z"),
    ]
    for pattern, replacement in rewrites:
        dates = pc.replace_substring_regex(dates, pattern, replacement)
    return pc.utf8_upper(dates)
