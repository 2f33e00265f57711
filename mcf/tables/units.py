"""Units: which words are one, which spellings are the same one, and a test that comes in several."""

import re
import unicodedata

import pandas as pd

from mcf.findings import Wording, private
from mcf.tables.wording import listed

_YEARS = r"y|yrs?|years?|yo|y/o|岁"
# A bare age is in years, so one of these among bare numbers is a second unit.
_SHORT_TIMES = (
    r"d|w|wks?|mos?|mths?|days?|weeks?|months?|tagen?|wochen?|monaten?|jours?|semaines?|mois|d[ií]as?|semanas?"
    r"|mes(es|i|e)?|дн\w*|нед\w*|мес\w*|天|周|个?月"
)
_IMPERIAL = r"lbs?|st|stones?|oz|ft|in|inch(es)?|[\"”]|°f"
# What may follow a number in its cell.
UNIT_PATTERN = (
    r"[mµμunpkdc]?(g|l|m|mol|iu|u|eq)(/[\w.²^ ]+)+|[mµμnpkdc]?g|[mµμdf]l|[mck]m[23²³]?|mm ?hg|kpa|bpm|°c|(?-i:m)"
    rf"|{_IMPERIAL}|ms|s|secs?|mins?|minutes?|h|hrs?|hours?|{_YEARS}|{_SHORT_TIMES}"
)
_AMOUNT = r"[kdcmunpf]?(?:g|l|m|mol|eq|u|s|kat)|[кдмн]{0,2}(?:г|л|моль|ед)"
_PER = r"min|hr?|d|day|[cm]?m[23]|[hl]pf|мин|ч|分"
# What a column of units may hold, as `_spelling` gives it.
_IN_A_COLUMN = re.compile(rf"[^/]{{0,12}}/[\d.]*(?:{_AMOUNT}|{_PER})(?:/.*)?|{_AMOUNT}|%|‰|mmhg|kpa|°[cf]|bpm|sec|lbs?")
_SPELLINGS = {r"[\^*×·]": "", "mc(?=[glm])|micro": "u", "lit(re|er)": "l", "iu": "u", r"^x?10e?(?=\d)": "10"}


def is_unit(note: str) -> bool:
    return "/" in note or note == "%" or re.fullmatch(UNIT_PATTERN, note, re.IGNORECASE) is not None


def unit_in(note: str) -> str:
    """The unit in what follows a number, without any remark: % for "% on 2L", and none for "(VBG)"."""
    head = re.split(r"(?<=[^\s/]) ?[(\[]|[,;] ", note)[0]
    if head.startswith("%"):
        return "%"
    if is_unit(bare := head.strip("()[]")):
        return bare
    first, _, rest = head.partition(" ")
    # In "2 h 30 min" the rest is no remark, and "in air" has no inches.
    return "" if not is_unit(first) or first == "in" else head if rest[:1].isdigit() else first


def is_imperial(unit: str) -> bool:
    return re.fullmatch(_IMPERIAL, unit.partition(" ")[0], re.IGNORECASE) is not None


def unit_key(unit: str) -> str:
    """One spelling for µmol/L and umol/l, or for yr and years."""
    plain = re.sub(r"[\s().\[\]]", "", unicodedata.normalize("NFKC", unit).casefold()).replace("μ", "u")
    plain = re.sub(r"^(°|o|deg(rees?)?)?([cf])$", r"°\3", plain)
    return "y" if re.fullmatch(_YEARS, plain) else re.sub(r"(?<=\w\w)s$", "", plain)


def suits_bare_numbers(unit: str, column_name: str) -> bool:
    """Whether numbers with no unit could be in this one. A heading such as "Stay (days)" says which they are in."""
    if stated := re.search(rf"[(\[]({UNIT_PATTERN})[)\]]", column_name, re.IGNORECASE):
        shorter, longer = sorted(map(_spelling, (unit, stated[1])), key=len)
        return longer == shorter or (longer.isalpha() and longer.startswith(shorter))
    return not re.fullmatch(_SHORT_TIMES, unit, re.IGNORECASE) or unit_key(unit)[:3] in column_name.casefold()


def _spelling(unit: str) -> str:
    """A column of units has more ways to write one than a cell has: ×10⁹/L and 10^9/l, or mcg and µg."""
    key = unit_key(unit)
    for pattern, usual in _SPELLINGS.items():
        key = re.sub(pattern, usual, key)
    return key


def share_of_units(column: pd.Series) -> float:
    shares = column.value_counts(normalize=True).head(200)
    # A lone letter is more often a flag (L for low) or a sex.
    units = [text for text in shares.index if not re.fullmatch("[A-Z]", str(text))]
    return sum(shares[text] for text in units if _IN_A_COLUMN.fullmatch(_spelling(str(text))))


def apart_by_unit(events: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, Wording]]:
    """A test in several units gets a `code` for each, and a remark. `test` keeps the code as it was."""
    written = events.unit.where(events.value.notna())
    usual: dict[str, str] = {}
    commonest_first = written.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    unit = written.map({text: usual.setdefault(_spelling(text), text) for text in commonest_first}).astype("str")
    is_mixed = (unit.groupby(events.code).transform("nunique") > 1) & events.value.notna()
    apart = unit[is_mixed].fillna("no unit")
    said = {
        str(code): "is given in "
        + private(listed(sorted(units.unique())), "several units")
        + ". Each has its own feature: convert them to get one."
        for code, units in apart.groupby(events.code[is_mixed])
    }
    code = events.code.mask(is_mixed, events.code[is_mixed] + " (" + apart + ")")
    return events.assign(code=code, unit=unit, test=events.code), said
