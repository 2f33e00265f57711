"""Labels of one column that say the same: y and yes, + and positive, M and Male."""

import re
from collections.abc import Collection, Sequence

from mcf.tables.spellings import same_grades, same_words
from mcf.tables.vocabulary import says_not_done, says_unknown

_YES = "1|y|yes|true|ja|oui|s[iíì]|sim|tak|ano|da|evet|igen|kyllä|wahr|vrai|verdadero|да|ναι|是|有|はい|あり|예|نعم"
_NO = (
    "0|n|no|false|nein|nee|nej|nei|non|n[aã]o|nie|ne|hay[ıi]r|nem|ei|falsch|faux|falso"
    "|нет|όχι|否|无|いいえ|なし|아니[오요]|لا"
)
_MEANINGS = {
    "yes": re.compile(_YES, re.I),
    "no": re.compile(_NO, re.I),
    "positive": re.compile(r"\+(ve)?|pos(\.|itiv[eoa]?|itif)?|阳性", re.I),
    "negative": re.compile(r"[-–−](ve)?|n[eé]g(\.|ativ[eoa]?|atif)?|阴性", re.I),
    "male": re.compile("m|male|man", re.I),
    "female": re.compile("f|female|woman", re.I),
}
# NE is more often noradrenaline or "not evaluable" than a no.
_ACRONYM = re.compile("(?!NO|JA|SI)[A-Z]{2}")
# A longer start is often a word of its own, as heparin is beside heparinoid.
MAX_SHORT_FORM = 3
# Among more labels than this, one starts another by chance.
MAX_LABELS = 20


def meaning(label: str) -> str | None:
    """Which of yes, no, positive, negative, male and female the label says, if any."""
    return next((said for said, ways in _MEANINGS.items() if ways.fullmatch(label)), None)


def sure_meaning(cell: str) -> str | None:
    """The same for a cell with no others to go by, where a dash is a gap and NE need be no answer."""
    return None if re.fullmatch(r"\W", cell) or _ACRONYM.fullmatch(cell) else meaning(cell.removesuffix("."))


def answer(label: str) -> bool | None:
    """True for a way of writing yes, False for no, and None for anything else."""
    return {"yes": True, "no": False}.get(meaning(label) or "")


def abbreviates(short: str, word: str) -> bool:
    """D for dead and pos. for positive, but not AD for ADHD."""
    start = short.removesuffix(".")
    is_short_form = len(start) == 1 or not start.isupper() or len(start) > 2
    is_longer = len(word) >= len(start) + 2 or word == f"{start}s" or (len(word) > len(start) and meaning(word))
    fits = is_longer and word.casefold().startswith(start.casefold())
    return is_short_form and bool(fits) and word.isalpha() and not re.fullmatch("[IVX]+[A-Ca-c]?", word)


def usual_spellings(ranked: Sequence[str], is_outcome: bool = False) -> dict[str, str]:
    """For each label, the first of those that say the same. A short form goes to its long one.

    An outcome is known to have two classes, so there any short form is taken that leaves two.
    """
    labels = [label for label in ranked if not (says_unknown(label) or says_not_done(label))]
    usual = _by_meaning(labels)
    names = set(usual.values())
    long_forms = {name: long for name in names if (long := _long_form(name, usual, is_outcome))}
    left = names - set(long_forms)
    # A letter may be a class of its own, as O is beside A, B and Other, and so may a lone short form among several.
    is_evident = all(len(name) > 1 for name in left) and (len(left) == 2 or len(long_forms) > 1)
    if len(left) == 2 if is_outcome else is_evident:
        for label in labels:
            while usual[label] in long_forms:
                usual[label] = long_forms[usual[label]]
    return {label: usual.get(label, label) for label in ranked}


def _by_meaning(labels: Sequence[str]) -> dict[str, str]:
    said = {label: meaning(label) for label in labels}
    others = [label for label in labels if not said[label]]
    meant = {label: (None if _may_be_a_class(label, others) else said[label]) or label for label in labels}
    if others and len(set(meant.values())) > 2 and len(set(said.values()) - {None}) < 2:
        meant = {label: label for label in labels}
    first = {meant[label]: label for label in reversed(labels)}
    return {label: first[meant[label]] for label in labels}


def _may_be_a_class(label: str, others: Collection[str]) -> bool:
    """As 1 is beside 2, + beside ++, and N beside N1 or Normal."""
    if label.isdecimal() or label == "+":
        return any(re.match(r"\W*\d|\+", other) for other in others)
    if len(label) == 1:
        return any(other.casefold().startswith(label.casefold()) and not _opens_with_answer(other) for other in others)
    return _ACRONYM.fullmatch(label) is not None


def _opens_with_answer(label: str) -> bool:
    """Such as "yes (insulin)"."""
    return answer(re.split(r"\W", label)[0]) is not None


def _long_form(short: str, usual: dict[str, str], any_length: bool) -> str | None:
    """The one class that starts so. "No" is a word, and no short form of "Normal"."""
    start = short.removesuffix(".").casefold()
    if not start.isalpha() or (len(start) > 1 and meaning(start)):
        return None
    longer = [label for label in usual if label.casefold().startswith(start) and usual[label] != short]
    words = [word for word in longer if meaning(word) or not any(abbreviates(word, other) for other in longer)]
    is_short = any_length or len(start) <= MAX_SHORT_FORM
    fits = any(abbreviates(short, word) and (is_short or word == f"{short}s") for word in words)
    return usual[words[0]] if fits and len({usual[word] for word in words}) == 1 else None


def pooled_levels(levels: Collection[str]) -> dict[str, str]:
    """The levels that are another spelling, each with the fullest one."""
    usual = same_words(sorted(levels, key=lambda level: (-len(level), level)))
    grades = same_grades(set(usual.values()))
    usual = {level: grades.get(name, name) for level, name in usual.items()}
    ranked = [level for level, name in usual.items() if level == name]
    meant = usual_spellings(ranked) if 1 < len(ranked) <= MAX_LABELS else {}
    return {level: fullest for level, name in usual.items() if (fullest := meant.get(name, name)) != level}
