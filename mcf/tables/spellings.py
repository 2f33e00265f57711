"""Labels that are the same words or grade, written another way: St. Mary's and St Marys, G3 and III."""

import re
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from itertools import combinations

from mcf.tables.labels import label_key

_LETTER = r"[^\W\d_]"
_INITIALS_STOP = re.compile(rf"(?<=\b{_LETTER})\.(?={_LETTER}\b|$)")
_APOSTROPHE = re.compile(rf"(?<={_LETTER})['’`](?={_LETTER})|(?<=s)['’`]")
# Beside a digit a mark is part of the number, and a hyphen that ends a word is a minus.
_BETWEEN_WORDS = re.compile(rf"(?<={_LETTER})(?:[ .,;_()]+|[-–]| [-–] )(?={_LETTER})|(?<={_LETTER})[.,;)]+$")
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi")
_GRADE = re.compile(rf"({_LETTER}*?)[ .]*(\d|{'|'.join(_ROMAN)})")
_SCALE = re.compile("g|gr|grade?|stage|class|type")


def _words(label: str) -> list[str]:
    """Each with its full stop, if it has one."""
    # The key drops one closing stop, so it is given one to drop.
    plain = _APOSTROPHE.sub("", label_key(_INITIALS_STOP.sub("", label) + "."))
    return _BETWEEN_WORDS.sub(lambda mark: ". " if mark[0][0] == "." else " ", plain).split()


def spelling_key(label: str) -> str:
    """The label without its punctuation. One with no word is a code, in which every mark and capital may be meant."""
    if not re.search(rf"{_LETTER}{{3}}", code := _INITIALS_STOP.sub("", label)):
        return code
    words = " ".join(word.removesuffix(".") for word in _words(label))
    # North Gate is Northgate, but I-II is not III.
    return re.sub(rf"(?<={_LETTER}{{3}})(?<![ivx]{{3}}) ", "", words)


def same_words(ranked: Sequence[str]) -> dict[str, str]:
    """For each label, the first with the same words. One that is cut short goes to the only one that it can be."""
    first: dict[str, str] = {}
    usual = {label: first.setdefault(spelling_key(label), label) for label in ranked}
    fuller: dict[str, set[str]] = {}
    for short, full in _cut_labels(ranked) if any("." in label for label in ranked) else ():
        if usual[short] != usual[full]:
            fuller.setdefault(usual[short], set()).add(usual[full])
    fullest = {short: labels.difference(fuller) for short, labels in fuller.items()}
    meant = {short: min(labels) for short, labels in fullest.items() if len(labels) == 1}
    return {label: meant.get(name, name) for label, name in usual.items()}


def _cut_labels(labels: Sequence[str]) -> Iterator[tuple[str, str]]:
    alike: dict[tuple[str, ...], dict[str, list[str]]] = {}
    for label in labels:
        words = _words(label)
        bare = (word.rstrip(".") for word in words)
        alike.setdefault(tuple(word[0] if word.isalpha() else word for word in bare), {})[label] = words
    for group in alike.values():
        for label, words in group.items():
            if any(word.endswith(".") for word in words):
                yield from ((label, full) for full, others in group.items() if _is_cut(words, others))


def _is_cut(words: list[str], others: list[str]) -> bool:
    # The stop of "No." or "Site A." may just end the label.
    if len(words[-1]) < (3 if len(words) > 1 else 4) and words[-1].rstrip(".") != others[-1].rstrip("."):
        return False
    return all(
        word.rstrip(".") == other.rstrip(".") or (word.endswith(".") and _shortens(word[:-1], other, len(words) > 1))
        for word, other in zip(words, others, strict=True)
    )


def _shortens(short: str, word: str, or_contracts: bool = True) -> bool:
    """As inf does infirmary, and st contracts saint."""
    if not (short + word).isalpha() or len(word) < len(short) + 2 or re.fullmatch("[ivx]+[abc]?", word):
        return False
    letters = iter(word)
    is_contraction = (short[0], short[-1]) == (word[0], word[-1]) and all(letter in letters for letter in short)
    return word.startswith(short) or (or_contracts and is_contraction)


def same_grades(labels: Collection[str]) -> dict[str, str]:
    """For each grade of a column of grades, its fullest notation: Grade 3, then G3, 3 and III."""
    found = {label: grade.groups() for label in labels if (grade := _GRADE.fullmatch(label.casefold()))}
    if not any(numeral in _ROMAN[1:3] for _, numeral in found.values()):
        # With no II or III, I and V may be letters, and IV a route.
        found = {label: grade for label, grade in found.items() if grade[1].isdecimal()}
    numbers = {label: _ROMAN.index(n) + 1 if n in _ROMAN else int(n) for label, (_, n) in found.items()}
    if 2 * len(found) <= len(labels) or len(set(numbers.values())) < 2:
        return {}
    notations = {(name, numeral.isdecimal()) for name, numeral in found.values()}
    longest = max((name for name, _ in notations), key=len)
    # Two notations alone may be two series, as are the leads I, II and V1, V2.
    is_evident = len(notations) > 2 or _SCALE.fullmatch(longest)
    is_one_scale = is_evident and all(longest.startswith(name) for name, _ in notations)
    ranked = sorted(found, key=lambda label: (-len(found[label][0]), found[label][1], label))
    first: dict[tuple[str, int], str] = {}
    return {
        label: first.setdefault(("" if is_one_scale else found[label][0], numbers[label]), label) for label in ranked
    }


def look_alikes(labels: Sequence[str]) -> list[tuple[str, str]]:
    """The pairs that may be one name: with a word more, a word shortened, or a typo. Numbers tell names apart."""
    words = {label: re.findall(rf"{_LETTER}+|\d+", " ".join(_words(label)).casefold()) for label in labels}
    numbers = {label: [word.lstrip("0") for word in words[label] if word.isdecimal()] for label in labels}
    named = [label for label in labels if any(map(str.isalpha, words[label]))]
    return [(a, b) for a, b in combinations(named, 2) if numbers[a] == numbers[b] and _are_alike(words[a], words[b])]


def _are_alike(words: list[str], others: list[str]) -> bool:
    unshared = (
        "".join(word for word in these if word.isalpha() and word not in those)
        for these, those in ((words, others), (others, words))
    )
    short, long = sorted(unshared, key=len)
    if len(short) < 2 or re.fullmatch("[ivx]+", short):
        return not short
    return _shortens(short, long) or (len(short) > 3 and bool(get_close_matches(short, [long], cutoff=0.82)))
