"""Column names: making them unique, what they hint at, and the longer names in a lookup sheet."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from mcf.tables.column import Column

_WORD, _HUMP = re.compile(r"[^\W_]+"), re.compile(r"(?<=[a-z])(?=[A-Z])")
_NUMBERING = "(id|no|nr|nbr|num|number|code|key|name)"
_PERSON = "(patient|subject|subj|participant|person|donor|individual)"
# Alone, these also name a clotting time, a tumour stage and other measurements.
_SHORT = "(pat|pt)"
PATIENT = re.compile(
    f"(unique|study|hospital)?({_PERSON}{_NUMBERING}?|{_SHORT}{_NUMBERING}|pid|mrn|case(id|no|number))"
    f"|usubjid|id({_PERSON}|{_SHORT})"
    "|(患者|病人)(id|编号|号)|(住院|病案|病历)号"
)
_ROW = re.compile(
    f"(sample|record|row|encounter|visit|admission|(icu)?stay|specimen|serial|study|unique|{_PERSON}\\w*){_NUMBERING}"
    r"|(sample|patient|subject|participant)s?|record|idx|rownames|unnamed\d*|\w*(编号|住院号|病历号)|序号"
)
_ID_WORDS = {"id", "uid", "mrn", "barcode", "accession"}
_COUNTING_WORDS = {"n", "no", "nr", "num", "number", "index", "row", "obs", "seq", "order", "case", "x", "column"}
_CODE = re.compile(r"icd|(^|[\W_])(code|diag|dx|zip|postcode|snomed|loinc|cpt)([\W_\d]|$)", re.IGNORECASE)
_DATE = re.compile(r"(^|[\W_])(date|datum|dob)([\W_]|$)|(?-i:[a-z]Date)|日期", re.IGNORECASE)
_TIME_WORDS = {"time", "timepoint", "visit", "hour", "day", "week", "month", "offset"}
# Headings of a name to show, the best first.
_LABELS = (
    r"label|symbol|^(pg\W)?genes?([\W_]?names?)?$",
    r"name|名称|^biochemical$",
    r"descr|meaning|title|compound|metabolite",
)


def words(name: str) -> list[str]:
    return _WORD.findall(_HUMP.sub(" ", name).casefold())


def spoken(name: str) -> str:
    """Its words in lower case, joined by spaces."""
    return " ".join(words(name))


def spoken_without_digits(label: str) -> str:
    return spoken(re.sub(r"\d+", " ", label))


def mentions(pattern: re.Pattern[str], name: str) -> bool:
    """Whether the pattern occurs anywhere in the name's `spoken` words."""
    return pattern.search(spoken(name)) is not None


def sounds_like(pattern: re.Pattern[str], name: str) -> bool:
    """Whether the name matches, however its words are joined."""
    return pattern.fullmatch("".join(words(name))) is not None


def names_an_id(name: object) -> bool:
    """Whether the values under this name would label patients or rows, and be no amounts."""
    parts = words(str(name))
    return not _ID_WORDS.isdisjoint(parts) or any(pattern.fullmatch("".join(parts)) for pattern in (PATIENT, _ROW))


def names_a_record(name: str) -> bool:
    """Whether an ID under this name would be the row's or its patient's, and not a nurse's or a ward's."""
    return _ID_WORDS.issuperset(words(name)) or sounds_like(PATIENT, name) or sounds_like(_ROW, name)


def names_a_row_number(name: str) -> bool:
    """A heading with no word, such as #, is one too."""
    parts = words(name)
    return not parts or names_an_id(name) or not _COUNTING_WORDS.isdisjoint(parts)


def names_a_code(name: str) -> bool:
    return names_an_id(name) or bool(_CODE.search(name))


def names_a_date(name: str) -> bool:
    return bool(_DATE.search(name))


def names_a_label(name: str) -> bool:
    return any(re.search(pattern, name, re.IGNORECASE) for pattern in _LABELS)


def names_a_time(name: str) -> bool:
    return not _TIME_WORDS.isdisjoint(words(name)[:1])


def names_a_unit(name: str) -> bool:
    return words(name) in (["unit"], ["units"], ["单位"])


def best_label(headings: Sequence[str]) -> str | None:
    return next((name for pattern in _LABELS for name in headings if re.search(pattern, name, re.IGNORECASE)), None)


def shapes(names: Iterable[str]) -> set[str]:
    """The patterns that names follow: P7 and P12 have the same one."""
    return {re.sub(r"\d+", "9", name) for name in names}


def is_in_series(name: str, others: Iterable[str]) -> bool:
    return any(map(str.isdigit, name)) and shapes([name]) <= shapes(others)


def unique_names(written: Sequence[str]) -> list[str]:
    """Names on one line. An empty one is named by position, and a repeated one is numbered: a, a (2)."""
    wanted = [" ".join(name.split()) or f"column_{position}" for position, name in enumerate(written, 1)]
    taken, copies, names = set(wanted), dict.fromkeys(wanted, 0), []
    for name in wanted:
        copies[name] += 1
        while copies[name] > 1 and f"{name} ({copies[name]})" in taken:
            copies[name] += 1
        names.append(name if copies[name] == 1 else f"{name} ({copies[name]})")
    return names


def look_up_names(names: Sequence[str], lookup: pd.DataFrame, least: float) -> list[Column]:
    """Display names and units, if a column of `lookup` lists at least the share `least` of `names`."""
    texts = lookup.astype("str")
    key = max(texts, key=lambda column: texts[column].drop_duplicates().isin(names).sum())
    rows = texts[texts[key].isin(names)].drop_duplicates(key)
    labels = [
        column for column in lookup.select_dtypes("str") if column != key and rows[column].nunique() > len(rows) / 2
    ]
    # The same name with other punctuation says nothing new.
    labels = [name for name in labels if (rows[name].fillna("").map(words) != rows[key].map(words)).mean() > 0.5]
    unit = next(filter(names_a_unit, lookup), None)
    if not (labels or unit) or len(rows) < least * len(names):
        return []
    label, blank = best_label(labels) or next(iter(labels), None), [""] * len(rows)
    found = zip(rows[key], *(rows[name].fillna("") if name else blank for name in (label, unit)), strict=True)
    return [Column(name, label=label, unit=unit) for name, label, unit in found]
