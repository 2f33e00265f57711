"""Numbers as laboratories write them: with a flag, a unit or a power of ten, or as a titre."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mcf.tables.cells import Cells, DecimalMark, Kind, classify
from mcf.tables.grid import TEXT, flags, matches, narrowed, text_words
from mcf.tables.units import is_unit

_SIGNS = r"[*!#†‡↑↓⬆⬇▲▼△▽⇑⇓↗↘\x{fe0f}]+"
_FLAG = re.compile(
    r"[\s*!#†‡↑↓⬆⬇▲▼△▽⇑⇓↗↘\ufe0f]*"
    r"([(\[（]? ?((?<![\w/])([HL]{1,2}|(?i:high|low|abnormal|critical))|偏?[高低]|[↑↓*!]+) ?[)\]）]?)?[\s*!]*$"
)
# A range, a fraction or a multiple: 5 to 10, 2¼, 250 k.
_NO_REMARK = re.compile(r" (or|to) \d| ?[¼-¾⅐-⅞]|·\d| ?(k|thousand|lakhs?|million)$")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−", "0123456789-+-")
_POWER = r"10 ?(?:(?:\^|\*\*|[eE]) ?\(?[-+−]?\d\d?\)?|[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,2})"
_ANNOTATED = (
    rf"^(?P<before>{_SIGNS}|[HL] |\([HL]\)|[~≈]|ca\.|(?i:approx\.?|about))?"
    r"\s*(?P<bound>[<>＜＞≤≥]?=?)\s*(?P<titre>1 ?[:：] ?)?"
    rf"(?:(?P<bare_power>{_POWER})|(?P<core>[-+−]?[.,]?\d(?:[\d.,]*\d)?)(?: ?[×xX*·] ?(?P<power>{_POWER}))?)"
    r"(?P<after>\s*(?:[^\d\s.,:：/+\-–~_'’×xX].{0,24}|/ ?\pL.{0,12}|\+|))$"
)
_IN_WORDS = {
    r"(?i)^(less than|below|under|unter|kleiner( als)?|inf(\.|érieure?)? ?à|"
    r"menor( que| de| a)?|小于|低于|менее) ?": "<",
    r"(?i)^((more|greater) than|above|over|über|größer( als)?|sup(\.|érieure?)? ?à|"
    r"mayor( que| de| a)?|大于|高于|более) ?": ">",
    # A titre's denominator doubles from 10 or 16.
    r"^([<>]? ?1)/(10|20|40|80|160|320|640|1280|2560|5120|16|32|64|128|256|512|1024)$": r"\1:\2",
    # With no degree sign, only a body's temperature is told from a bed such as 12C.
    r"(?i)(\d) ?(℃|([°º˚]|deg(rees?)?) ?c(elsius)?\b)|^([<>~]?[34]\d([.,]\d+)?) ?c\b": r"\1\6°C",
    r"(?i)(\d) ?(℉|([°º˚]|deg(rees?)?) ?f(ahrenheit)?\b)|^([<>~]?(9|10)\d([.,]\d+)?) ?f\b": r"\1\6°F",
    r"^([012][.,]\d\d?)m$": r"\1 m",
    r"^([<>]?\d+)·(\d+)($|[ %°])": r"\1.\2\3",
    r"^(\d+) ?½": r"\1.5",
    r"(\d) -$": r"\1 ↓",
}
_CODE_LIKE = r"[a-z]{1,5}[-_ ]?\d[\w.-]*|\d+[a-z]\d?|[a-z]|\d+ ?(\+|[-–_/] ?\d+)"
# The commonest of those, which nothing else here can match: the words for a limit, such as "over", are longer.
_PLAIN_ID = r"[a-z]{1,3}[-_]?\d+"
_PART = r"[1-9]\d?\d?(?:[.,]\d+)?|0(?:[.,]\d+)?"
PAIR = rf"({_PART}) ?(?:[/x×+'’]|ft|w) ?({_PART}) ?(?:mm ?hg|[cm]m|[\"”]|''|in|d)?(?: ?\(\D*\))?"


def with_annotations(cells: Cells, decimal: DecimalMark) -> Cells:
    """The same words, with annotated numbers read. Only their column can say whether they are labels after all."""
    at = np.flatnonzero(cells.kinds == Kind.TEXT)
    text = cells.words.text.take(at)
    notes = np.full(len(cells.kinds), "", object)
    notes[cells.kinds & Kind.PERCENT > 0] = "%"
    read = replace(cells, kinds=cells.kinds.copy(), values=cells.values.copy(), notes=notes)
    is_id = matches(text, _PLAIN_ID)
    read.kinds[at[is_id]] |= Kind.CODE_LIKE
    at, text = narrowed(at, text, ~is_id)
    found = pc.extract_regex(_with_signs(text), _ANNOTATED)
    _read_numbers(read, at[flags(found.is_valid())], found.drop_null(), decimal)
    negative = at[matches(text, r"neg(ativ[eoa]?|\.)?|négatif|non-?reactive|traces?|阴性")]
    read.kinds[negative], read.values[negative] = Kind.LOW | Kind.GRADE, -np.inf
    read.kinds[at[matches(text, _CODE_LIKE)]] |= Kind.CODE_LIKE
    read.kinds[at[matches(text, PAIR)]] |= Kind.PAIR
    return read


def _with_signs(text: pa.Array) -> pa.Array:
    for pattern, sign in _IN_WORDS.items():
        text = pc.replace_substring_regex(text, pattern, sign)
    return text


def _read_numbers(cells: Cells, at: np.ndarray, parts: pa.StructArray, decimal: DecimalMark) -> None:
    if not len(at):
        return
    core = pc.if_else(pc.equal(parts.field("core"), ""), pa.scalar("1", TEXT), parts.field("core"))
    power = pc.binary_join_element_wise(parts.field("power"), parts.field("bare_power"), pa.scalar("", TEXT))
    exponents = pa.array(_each(power, _exponent), TEXT)
    plain = pc.binary_join_element_wise(parts.field("bound"), core, exponents, pa.scalar("", TEXT))
    numbers, notes = classify(text_words(plain), decimal), _each(parts.field("after"), _note)
    is_titre = flags(pc.not_equal(parts.field("titre"), ""))
    kinds = numbers.kinds | Kind.ANNOTATED | Kind.TITRE * is_titre | Kind.GRADE * matches(parts.field("after"), r" ?\+")
    # 1:05 is a time of day.
    fits = (numbers.kinds & Kind.NUMERIC > 0) & pd.notna(notes) & ~(is_titre & (numbers.kinds & Kind.PADDED > 0))
    cells.kinds[at[fits]], cells.values[at[fits]] = kinds[fits], numbers.values[fits]
    cells.notes[at[fits]] = notes[fits]


def _each(text: pa.Array, read: Callable[[str], str | None]) -> np.ndarray:
    encoded = text.dictionary_encode()
    return np.array(list(map(read, encoded.dictionary.to_pylist())), object)[encoded.indices.to_numpy()]


def _exponent(power: str) -> str:
    return power and "e" + re.sub(r"[^-\d]", "", power[2:].translate(_RAISED))


def _note(after: str) -> str | None:
    """What follows a number, less any flag. None where it makes a code or another number of it: 3a, 12B7, 2¼."""
    if _NO_REMARK.match(after):
        return None
    note = _FLAG.sub("", after, count=1).strip().removeprefix("+").replace("％", "%")
    is_attached = not after[:1].isspace() and re.fullmatch(r"[A-Za-z]{1,2}|[A-Za-z]+[-_]?\d+\w*", note)
    return None if is_attached and not (is_unit(note) and not re.fullmatch("(?i:st|m)|.*[DSW]", note)) else note
