"""What each word is (a number, a limit, a gap, a date or text), before its column is known."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mcf.arrays import Flags, Floats
from mcf.tables.dates import DATE_PATTERN
from mcf.tables.grid import (
    LARGEST_EXACT_INTEGER,
    SLAB_CELLS,
    TEXT,
    Codes,
    Words,
    bounds_of,
    flags,
    in_threads,
    matches,
    narrowed,
    spread,
    text_words,
)

Kinds: TypeAlias = NDArray[np.uint32]


class Kind:
    """Bit flags, so that one pass over a table gathers all that each column holds."""

    GAP = 1 << 0
    DASH = 1 << 1  # a gap, except beside "+"
    NO_VALUE = 1 << 2  # "None", "unknown": a gap among numbers, a level among labels
    NUMBER = 1 << 3
    LIMIT = 1 << 4  # <0.5, > 89
    LOW = 1 << 5  # <LOD
    HIGH = 1 << 6  # >ULOQ
    DATE = 1 << 7
    TEXT = 1 << 8
    # What else is known of a number:
    FRACTION = 1 << 9
    PERCENT = 1 << 10
    PADDED = 1 << 11  # 007
    LONG = 1 << 12  # more digits than a float holds
    OTHER_MARK = 1 << 13  # 1,5 in a file of decimal points
    AMBIGUOUS = 1 << 14  # 1,234 or 1.234, unless the file shows it to be a decimal
    ANNOTATED = 1 << 15  # 18.1 H, 70 kg, 1.5×10³
    OVER_INT8 = 1 << 16
    OVER_INT16 = 1 << 17
    OVER_INT32 = 1 << 18
    NO_RECENT_DAY = 1 << 19  # not a spreadsheet's number for a day from 2000 to 2039
    TITRE = 1 << 20
    GRADE = 1 << 21  # 3+, "negative": a number only in a measurement
    TWO_WAY = 1 << 22  # 1,234 or 1.234, whatever the file shows
    # What else is known of text:
    CODE_LIKE = 1 << 23  # V57, 3a
    PAIR = 1 << 24  # 120/80

    ABSENT = GAP | DASH | NO_VALUE
    CENSORED = LIMIT | LOW | HIGH
    NUMERIC = NUMBER | CENSORED


_GAP = (
    r"|n/?a|n\.a\.?|nan|nat|<na>|null|\(null\)|\\n|missing|\(missing\)|\(blank\)|not available|\?+|\.+|缺失"
    r"|#(n/a|na|null!|div/0!|value!|ref!|num!|name\?|nv|wert!)"
)
_DASH = r"[-–—−_/]+"
# After a sign, any word names a limit.
_NAMED_LIMIT = r" ?\pL[\pL. ]{0,30}"
_LIMIT_NAME = r"(l?lo[dq]|u?lo[dq]|[lm]?dl|mql|ql|(the )?(detection |quantification )?limit( of \w+)?)"
_SPELLINGS = {
    Kind.NO_VALUE: r"none|nil|unk(nown)?|n[./]?[dkr]\.?|[+-]?inf(inity)?|\*+|filtered|k\.a\.|未查|未测|不详|无"
    r"|not (done|measured|recorded|tested|applicable|known|reported)|no data",
    Kind.LOW: rf"below ?{_LIMIT_NAME}|l?lo[dq]|b[dq]l|bl[oq]?[dq]|"
    r"(no[nt]?|não|nicht|niet|un|in)[ -]?(d[eé]tec|nachw|nachgew|rilev|aanto)\pL+|未检出|не обнаруж\pL+",
    Kind.HIGH: rf"above ?{_LIMIT_NAME}|ulo[dq]|alq",
    Kind.DASH: _DASH,
    Kind.GAP: _GAP,
}
_SIGNED_SPELLINGS = {Kind.LOW: rf"[<＜≤]=?{_NAMED_LIMIT}", Kind.HIGH: rf"[>＞≥]=?{_NAMED_LIMIT}"}
# No spelling above has a digit, save #DIV/0! and "below limit of 5". So IDs and dates need not be tried on each.
_MAY_BE_SPELLED = r"\D*|#.*|.* of .*"
_SPACERS = "'’ \xa0\u2009\u202f"
_DRESSED_NUMBER = (
    r"^(?P<bound>[<>＜＞≤≥]?=?)\s*(?P<sign>[-+−–]?[$€£¥]?|[$€£¥]-)\s*"
    rf"(?P<digits>[.,]?\d(?:[\d.,{_SPACERS}]*[\d.,])?)(?P<exponent>(?:[eE][-+]?\d{{1,3}})?)"
    rf"[{_SPACERS}]*(?P<unit>[%％$€£¥]?)$"
)
_TWO_WAY = r"[1-9]\d?\d?[.,]\d{3}"
_NO_NUMBER = r"|[a-z].*|\d{4}-\d\d-\d.*"
_ANNOTATION = r"(\d) ?[^\d.,\s][^\d.,]{0,10}$"
_VOTERS = 20_000


@dataclass(frozen=True)
class Cells:
    """For each word, its kind and the number that it stands for (NaN if none, and ∓inf beyond an unstated limit).

    `notes` has what follows each number, such as its unit, once annotations have been read.
    """

    words: Words
    kinds: Kinds
    values: Floats
    notes: NDArray[np.object_] = field(default_factory=lambda: np.empty(0, object))

    def take(self, codes: Codes) -> "Cells":
        notes = self.notes[codes] if len(self.notes) else self.notes
        return Cells(self.words.take(codes), self.kinds[codes], self.values[codes], notes)


@dataclass(frozen=True)
class DecimalMark:
    mark: str
    # Whether anything in the file, or the user, rules out the other mark.
    settled: bool
    # Whether a number written with the other mark is refused.
    strict: bool = False


def guess_decimal(text: pa.Array, separator: str | None = None) -> DecimalMark:
    """Let the numbers that make sense with only one of the marks vote."""
    digits = pc.extract_regex(pc.replace_substring_regex(_voters(text), _ANNOTATION, r"\1"), _DRESSED_NUMBER)
    digits = digits.drop_null().field("digits")
    as_point, as_comma = _fits(digits, "."), _fits(digits, ",")
    points, commas = int((as_point & ~as_comma).sum()), int((as_comma & ~as_point).sum())
    has_comma = flags(pc.match_substring(digits, ","))
    undecided_points = int((as_point & as_comma & ~has_comma).sum())
    if commas > points + (undecided_points if points and separator == "," else 0):
        # Between commas, "1,2" may be a list, which says nothing of what 1.234 means.
        return DecimalMark(",", settled=separator != "," or commas > undecided_points)
    if points or (undecided_points and separator == ","):
        return DecimalMark(".", settled=True)
    undecided = as_point & as_comma
    return DecimalMark("," if separator == ";" and (undecided & has_comma).any() else ".", not undecided.any())


def _voters(text: pa.Array) -> pa.Array:
    """A spread of the words that have a point or a comma. All words are searched only if those are scarce."""
    marked = _with_a_mark(spread(text, 4 * _VOTERS))
    if len(marked) < _VOTERS and len(text) > 4 * _VOTERS:
        marked = _with_a_mark(text)
    return spread(marked, _VOTERS)


def _with_a_mark(text: pa.Array) -> pa.Array:
    text = text.filter(pc.binary_length(text).to_numpy(zero_copy_only=False) > 0)
    return text.filter(pc.or_(pc.match_substring(text, ","), pc.match_substring(text, ".")))


def other_mark(mark: str) -> str:
    return "," if mark == "." else "."


def _fits(digits: pa.Array, mark: str) -> Flags:
    group = f"[{other_mark(mark)}{_SPACERS}]"
    return matches(
        digits,
        rf"(\d*|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?([{other_mark(mark)}]\d\d)+[{other_mark(mark)}]\d{{3}})([{mark}]\d*)?",
    )


def classify(words: Words, decimal: DecimalMark, gaps: Sequence[str] = ()) -> Cells:
    cells = Cells(words, np.empty(len(words.stored), np.uint32), np.empty(len(words.stored)))
    worded = slice(len(words.text))
    runs = [*_runs(0, worded.stop), *_runs(worded.stop, len(words.stored))]
    in_threads(partial(_read_run, cells, decimal), runs)
    with_text = Cells(Words(words.text, words.stored[worded]), cells.kinds[worded], cells.values[worded])
    _read_dressed_numbers(with_text, decimal)
    _read_spellings(with_text)
    _apply_gaps(cells, gaps)
    in_threads(lambda run: _describe_numbers(cells.kinds[run], cells.values[run]), runs)
    return cells


def _runs(start: int, stop: int) -> list[slice]:
    return [slice(at, min(at + SLAB_CELLS, stop)) for at in range(start, stop, SLAB_CELLS)]


def _read_run(cells: Cells, decimal: DecimalMark, run: slice) -> None:
    text, kinds, values = cells.words.text[run], cells.kinds[run], cells.values[run]
    values[:] = cells.words.stored[run]
    if len(text) and np.isnan(values).any():
        _read_plain_numbers(text, decimal, kinds, values)
    else:
        kinds[:] = Kind.NUMBER
    if (infinite := np.isinf(values)).any():
        kinds[infinite], values[infinite] = Kind.NO_VALUE, np.nan


def gap_kinds(text: pa.Array) -> Kinds:
    """As much of `classify` as labels need."""
    return np.select([matches(text, _GAP), matches(text, _DASH)], [Kind.GAP, Kind.DASH], Kind.TEXT).astype(np.uint32)


def _unread(cells: Cells) -> tuple[NDArray[np.intp], pa.Array]:
    at = np.flatnonzero(cells.kinds == Kind.TEXT)
    return at, cells.words.text if len(at) == len(cells.kinds) else cells.words.text.take(at)


def _to_floats(text: pa.Array) -> Floats:
    return text.cast(pa.float64()).to_numpy()


def _read_plain_numbers(text: pa.Array, decimal: DecimalMark, kinds: Kinds, values: Floats) -> None:
    """Fills in `kinds` and `values`."""
    is_plain, numbers = _plain_numbers(text, decimal.mark)
    values[is_plain] = numbers
    kinds[:] = Kind.NUMBER
    kinds[np.isnan(values)] = Kind.TEXT
    # Looking at one character is much quicker than matching, and clears most words.
    at = np.flatnonzero(is_plain & (_bytes_at(text, bounds_of(text)[1:] - 4) == ord(decimal.mark)))
    at = at[matches(text.take(at), rf"[-+]?{_TWO_WAY}")]
    kinds[at] |= Kind.TWO_WAY if decimal.settled else Kind.TWO_WAY | Kind.AMBIGUOUS
    is_integer = flags(pc.ascii_is_decimal(text))
    at, text = np.flatnonzero(is_integer), text.filter(is_integer)
    kinds[at[flags(pc.starts_with(text, "0")) & (pc.binary_length(text).to_numpy() > 1)]] |= Kind.PADDED
    kinds[at[values[at] >= LARGEST_EXACT_INTEGER]] |= Kind.LONG


def _plain_numbers(text: pa.Array, mark: str) -> tuple[Flags, Floats]:
    """Which words are numbers as a program writes them, and their values."""
    if mark == ",":
        text = pc.replace_substring(pc.if_else(pc.match_substring(text, "."), pa.scalar("", TEXT), text), ",", ".")
    # Converting is much quicker than matching, so first try every word that starts with a sign, a point or a digit.
    is_plain = _start_within(text, "+", "9")
    with suppress(pa.ArrowInvalid):
        return is_plain, _to_floats(text if is_plain.all() else text.filter(is_plain))
    is_plain = matches(text, r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")
    return is_plain, _to_floats(text.filter(is_plain))


def _start_within(text: pa.Array, low: str, high: str) -> Flags:
    bounds = bounds_of(text)
    first = _bytes_at(text, bounds[:-1])
    return (first >= ord(low)) & (first <= ord(high)) & (bounds[1:] > bounds[:-1])


def _bytes_at(text: pa.Array, offsets: NDArray[np.integer]) -> NDArray[np.uint8]:
    return np.frombuffer(text.buffers()[2] or b"\0", np.uint8).take(offsets, mode="clip")


def _read_dressed_numbers(cells: Cells, decimal: DecimalMark) -> None:
    """Numbers with thousands marks, the other decimal mark, a limit sign, a percent sign or a currency."""
    at, text = _unread(cells)
    at, text = narrowed(at, text, ~matches(text, _NO_NUMBER))
    if not len(at):
        return
    found = pc.extract_regex(_in_usual_form(text), _DRESSED_NUMBER)
    at, found = at[flags(found.is_valid())], found.drop_null()
    for mark in (decimal.mark,) if decimal.strict else (decimal.mark, other_mark(decimal.mark)):
        fits = _fits(found.field("digits"), mark)
        parts, read = found.filter(fits), at[fits]
        cells.values[read], cells.kinds[read] = _undress(parts, mark)
        if mark != decimal.mark:
            cells.kinds[read] |= Kind.OTHER_MARK
        at, found = at[~fits], found.filter(~fits)


def _in_usual_form(text: pa.Array) -> pa.Array:
    """Rewrite full-width digits, and the negatives of accountants: (1.50) and 1.50-."""
    if (is_wide := flags(pc.match_substring_regex(text, "[０-９．]"))).any():
        text = pc.if_else(is_wide, pc.utf8_normalize(text, "NFKC"), text)
    return pc.replace_substring_regex(text, r"^\(([\d.,]+[.,]\d+)\)$|^([\d.,]+[.,]\d+)-$", r"-\1\2")


def _undress(parts: pa.StructArray, mark: str) -> tuple[Floats, Kinds]:
    digits = pc.replace_substring(pc.replace_substring_regex(parts.field("digits"), rf"[^\d{mark}]", ""), mark, ".")
    values = _to_floats(pc.binary_join_element_wise(digits, parts.field("exponent"), pa.scalar("", TEXT)))
    values = np.where(matches(parts.field("sign"), ".?[-−–].?"), -values, values)
    decimals = pc.binary_length(pc.replace_substring_regex(digits, r"^\d*\.?", "")).to_numpy()
    bound = parts.field("bound")
    kinds = np.where(matches(bound, "=?"), Kind.NUMBER, Kind.LIMIT)
    kinds |= Kind.PERCENT * matches(parts.field("unit"), "[%％]")
    kinds |= Kind.AMBIGUOUS * matches(parts.field("digits"), rf"\d+[{other_mark(mark)}]\d{{3}}")
    kinds |= Kind.TWO_WAY * (matches(parts.field("digits"), _TWO_WAY) & matches(parts.field("exponent"), ""))
    return _beyond_limits(values, bound, decimals), kinds.astype(np.uint32)


def _beyond_limits(values: Floats, bound: pa.Array, decimals: NDArray[np.int64]) -> Floats:
    """Half of a lower limit, and one unit of the last digit above an upper one. No other cell is consulted."""
    scale = 10.0 ** np.minimum(decimals, 15)
    with np.errstate(over="ignore"):
        below = np.where(values > 0, values / 2, (np.rint(values * scale) - 1) / scale)
        above = (np.rint(values * scale) + 1) / scale
    return np.select([matches(bound, "[<＜≤]=?"), matches(bound, "[>＞]")], [below, above], values)


def _read_spellings(cells: Cells) -> None:
    at, text = _unread(cells)
    cells.kinds[at[matches(text, DATE_PATTERN)]] = Kind.DATE
    at, text = narrowed(at, text, matches(text, _MAY_BE_SPELLED))
    for spellings, (where, words) in (
        (_SPELLINGS, (at, text)),
        (_SIGNED_SPELLINGS, narrowed(at, text, matches(text, "[<＜≤>＞≥].*"))),
    ):
        for kind, pattern in spellings.items():
            cells.kinds[where[matches(words, pattern)]] = kind
    infinite = np.isinf(cells.values)
    cells.kinds[infinite], cells.values[infinite] = Kind.NO_VALUE, np.nan
    cells.values[at[cells.kinds[at] == Kind.LOW]], cells.values[at[cells.kinds[at] == Kind.HIGH]] = -np.inf, np.inf


def _apply_gaps(cells: Cells, gaps: Sequence[str]) -> None:
    if gaps:
        declared = classify(text_words(pa.array(gaps, TEXT)), DecimalMark(".", settled=True))
        text, is_spelled = cells.words.text, np.zeros(len(cells.kinds), bool)
        is_spelled[: len(text)] = flags(pc.is_in(pc.utf8_lower(text), pc.utf8_lower(declared.words.text)))
        is_equal = np.isin(cells.values, declared.values[declared.kinds & Kind.NUMBER > 0])
        is_gap = (is_spelled & np.isnan(cells.words.stored)) | (is_equal & (cells.kinds & Kind.NUMBER > 0))
        cells.kinds[is_gap], cells.values[is_gap] = Kind.GAP, np.nan


def _describe_numbers(kinds: Kinds, values: Floats) -> None:
    size = np.abs(values)
    for kind, holds in (
        (Kind.FRACTION, (size > np.floor(size)) | (size >= LARGEST_EXACT_INTEGER)),
        (Kind.OVER_INT8, size >= 2**7),
        (Kind.OVER_INT16, size >= 2**15),
        (Kind.OVER_INT32, size >= 2**31),
        (Kind.NO_RECENT_DAY, (values < 36_526) | (values > 51_135)),
    ):
        if holds.any():
            kinds |= holds * np.uint32(kind)
