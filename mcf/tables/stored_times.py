"""Dates and durations that SPSS, Stata and SAS store as numbers, told by their display formats."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa

from mcf.arrays import Floats
from mcf.findings import Finding
from mcf.tables.wording import listed

_SECOND, _DAY = 1000, 86_400_000
_START = np.datetime64("1960-01-01", "ms")
_SPSS_START = np.datetime64("1582-10-14", "ms")
_SPSS_DATE = r"[AEJS]?DATE|QYR|MOYR|WKYR|DATETIME|YMDHMS"
_SPSS_DURATION = r"[DM]?TIME"
_SAS_DATETIME = (
    r"DATETIME|(DATE|MDY)AMPM|DT(DATE|MONYY|WKDATX|WEEKV|YEAR|YYQC)|([BE]|IS)8601(D[NTXZ]|LX)|NLDATM[A-Z]*|...DFDT"
)
_SAS_DATE = (
    r"(H|HEB)?DATE|DAY|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPSZ]?|YYMON|MON(YY|NAME|TH)|DOWNAME|JUL(DAY|IAN)"
    r"|PDJUL[GI]|QTRR?|(WEEK|WORD)DAT[EX]|WEEKDAY|(YY)?WEEK[UVW]|YEAR|NENGO|MINGUO|([BE]|IS)8601DA|NLDATE[A-Z]*"
    r"|...DF(DD|DE|DN|DWN|MN|MY|WDX|WKX)"
)
_SAS_TIME = r"TIME|HHMM|HOUR|MMSS|TOD|TIMEAMPM|([BE]|IS)8601(T[MXZ]|LZ)|NLTIM(E|AP)"
_MONTHS_IN = {"m": 1, "q": 3, "h": 6}
# The months that began after a leap second, which Stata's %tC counts.
_LEAPS = np.array(
    [f"{year}-01" for year in (*range(1973, 1981), 1988, 1990, 1991, 1996, 1999, 2006, 2009, 2017)]
    + [f"{year}-07" for year in (1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012, 2015)],
    "M8[ms]",
)


def as_time(numbers: Floats, display: str, program: str) -> pa.Array | None:
    """The dates or durations that a column's numbers stand for; None if they are just numbers."""
    # Numbers too large to be times have the wrong format, and stay as they are.
    with suppress(OverflowError):
        if program == "Stata":
            return _from_stata(numbers, display)
        name = display.upper().rstrip("0123456789.")
        if re.fullmatch(_SPSS_DURATION if program == "SPSS" else _SAS_TIME, name):
            return _durations(numbers * _SECOND)
        if program == "SPSS":
            return _dates(_SPSS_START, numbers * _SECOND) if re.fullmatch(_SPSS_DATE, name) else None
        if re.fullmatch(_SAS_DATETIME, name):
            return _dates(_START, numbers * _SECOND)
        if re.fullmatch(_SAS_DATE, name):
            return _dates(_START, np.floor(numbers) * _DAY)
    return None


def durations_in_days(columns: list[str]) -> tuple[Finding, ...]:
    message = f"Durations were read as days, so that 6 hours is 0.25: {listed(columns)}."
    return (Finding("durations", None, message),) if columns else ()


def _from_stata(numbers: Floats, display: str) -> pa.Array | None:
    if not (found := re.fullmatch(r"%-?(?:t([cCdwmqh])|d)(.*)", display)):
        return None
    unit, shown = found[1] or "d", found[2]
    if unit in "cC":
        # Stata has no durations: people show them as the clock of a moment early in 1960.
        shows_only_a_clock = shown and not re.search(r"[CcYyJjNnDdqWw]|[Mm]on", shown)
        if shows_only_a_clock and not (np.abs(numbers) > 366 * _DAY).any():
            return _durations(numbers)
        leaps = np.sort(_LEAPS - _START).astype(float) + _SECOND * np.arange(1, len(_LEAPS) + 1)
        return _dates(_START, numbers - _SECOND * np.searchsorted(leaps, numbers, "right") if unit == "C" else numbers)
    periods = np.floor(numbers)
    if unit == "d":
        return _dates(_START, periods * _DAY)
    months, days = (periods // 52 * 12, periods % 52 * 7) if unit == "w" else (periods * _MONTHS_IN[unit], 0)
    first_days = _START.astype("M8[M]") + _spans(months, "M", 96_000)
    return _dates(_START, (first_days - _START) / np.timedelta64(1, "ms") + days * _DAY)


def _spans(counts: Floats, unit: str, most: float) -> np.ndarray:
    if (np.abs(counts) > most).any():
        raise OverflowError
    return np.rint(counts).astype(f"m8[{unit}]")


def _durations(milliseconds: Floats) -> pa.Array:
    return pa.array(_spans(milliseconds * 1000, "us", 2.0**62), from_pandas=True)


def _dates(start: np.datetime64, milliseconds: Floats) -> pa.Array:
    most = (np.datetime64("10000-01-01") - start) / np.timedelta64(1, "ms")
    moments = pa.array(start + _spans(milliseconds, "ms", float(most)), from_pandas=True)
    return moments if (milliseconds % _DAY > 0).any() else moments.cast(pa.date32())
