"""What the values of an outcome column stand for: which are one class, and which are no class at all."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import count

import pandas as pd

from mcf.errors import InputError
from mcf.tables import as_labels
from mcf.tables.names import words
from mcf.tables.synonyms import abbreviates, answer, usual_spellings
from mcf.tables.vocabulary import says_unknown

MAX_CLASSES = 50
# Values that together have less than this share of the rows are strays beside the two main classes.
STRAY_SHARE = 0.05
NEGATIVE_LABEL = re.compile(
    r"0$|n$|no\b|non|not\b|false|neg|.*(control|ctrl|healthy|normal|benign|alive|surviv|absent)|hc$|否|阴性",
    re.I,
)
UNSETTLED = re.compile(
    r"indeterminate|inconclusive|equivocal|uncertain|unclear|unsure|not sure|withdr[ae]wn?( consent)?|drop(ped)?.?out"
    r"|excluded|unclassified|(not |non.?|un|in)(evaluable|assessable)",
    re.I,
)
TECHNICAL_WORD = re.compile(
    r"([a-z]?qcs?|blanks?|blk|pool(ed|s)?|calibra(tor|nt)s?|leerwert|blanco)\d*|\w*(质控|空白)\w*"
    r"|[qc]u?alit[äéyà]\w*|[cq]u?alidade?|kwaliteit\w*|kontrollproben?"
)
GAP_CODE = re.compile(r"-\d+|9*[789]|7+|8+")
UNKNOWN, TECHNICAL, UNCLEAR = "outcome unknown", "quality-control sample", "outcome unclear"


def class_counts(column: pd.Series) -> pd.Series:
    """Rows of each class, in the order of the labels."""
    counts = as_labels(column).astype("str").value_counts().sort_index()
    if len(counts) < 2:
        held = f"only '{counts.index[0]}'" if len(counts) else "no values"
        raise InputError(f"'{column.name}' holds {held}. Choose an outcome column with two classes.")
    if len(counts) > MAX_CLASSES:
        raise InputError(
            f"'{column.name}' has {len(counts):,} different values, so it is no two-class outcome. "
            "Choose another column, or add one that says who had the outcome."
        )
    return counts


@dataclass(frozen=True)
class Classes:
    """`rows` counts each value, `usual` gives its class's main spelling, and `no_class` says why it has no class."""

    rows: dict[str, int]
    usual: dict[str, str]
    no_class: dict[str, str]

    @classmethod
    def of(cls, column: pd.Series) -> "Classes":
        rows = {str(label): int(size) for label, size in class_counts(column).items()}
        no_class = dict.fromkeys(_gap_codes(rows), UNKNOWN) | {
            label: why for label in rows if (why := _no_class(label))
        }
        usual = _usual_spellings({label: size for label, size in rows.items() if label not in no_class})
        return cls(rows, {label: usual.get(label, label) for label in rows}, no_class)

    @property
    def sizes(self) -> dict[str, int]:
        """Rows of each real class, largest first."""
        real = {self.usual[label] for label in self.rows if label not in self.no_class}
        sizes = {name: sum(self.rows[label] for label in self.spellings([name])) for name in sorted(real)}
        return dict(sorted(sizes.items(), key=lambda item: -item[1]))

    @property
    def pair(self) -> list[str]:
        """The two classes that the column is about, if whatever else it holds is in doubt beside them."""
        sizes = self.sizes
        answers = [name for name in sizes if answer(name) is not None]
        # 0 and 1 may be the start of a scale, and Y and N initials. Yes and no are neither.
        if len(answers) == 2 and any(len(name) > 1 or not name.isascii() for name in answers):
            return answers
        strays = sum(list(sizes.values())[2:])
        is_pair = len(sizes) >= 2 and strays < min(STRAY_SHARE * sum(sizes.values()), list(sizes.values())[1] / 2)
        return list(sizes)[:2] if is_pair else []

    def spellings(self, labels: Collection[str]) -> list[str]:
        """These values, and the others of their classes."""
        names = {self.usual[label] for label in labels}
        return [label for label in self.rows if self.usual[label] in names]

    def find(self, wanted: str) -> str | None:
        """The value that the user means, in any case, and failing that in another way of saying yes or no."""
        forms, said = {wanted.strip().casefold(), wanted.strip().removesuffix(".0")}, answer(wanted.strip())
        matches = [label for label in self.rows if label.casefold() in forms]
        if not matches and {answer(name) for name in self.pair} == {True, False}:
            matches = [name for name in self.pair if answer(name) == said]
        return wanted if wanted in matches else next(iter(matches), None)

    def unmistakable_positive(self) -> str | None:
        answers = {answer(name): name for name in self.pair}
        return answers[True] if set(answers) == {True, False} else None

    def likely_positive(self) -> str | None:
        """The only class that does not sound like a control group, or else the rarer of two."""
        names = self.pair or list(self.sizes)
        cases = [name for name in names if not NEGATIVE_LABEL.match(name)]
        rarer = min(sorted(names), key=self.sizes.__getitem__) if len(names) == 2 else None
        return self.unmistakable_positive() or (cases[0] if len(cases) == 1 else rarer)

    def never_controls(self, positives: Collection[str]) -> dict[str, str]:
        """The values that are negative only if the user says so, each with the reason."""
        cases, pair = {self.usual[label] for label in positives}, self.pair
        if cases.intersection(pair) and not cases.issuperset(pair):
            doubtful = [name for name in self.sizes if name not in pair]
        else:
            doubtful = [name for name in self.sizes if any(abbreviates(name, case) for case in cases)]
        return dict.fromkeys(self.spellings(doubtful), UNCLEAR) | self.no_class


def _no_class(label: str) -> str | None:
    if says_unknown(label) or UNSETTLED.fullmatch(label):
        return UNKNOWN
    return TECHNICAL if any(map(TECHNICAL_WORD.fullmatch, [*words(label), label.casefold()])) else None


def _gap_codes(labels: Collection[str]) -> list[str]:
    """Numbers such as 9 and -1 that stand apart from the two or more values that code the classes."""
    numbers = {int(label) for label in labels if label.isdecimal()}
    start = min(numbers, default=0)
    run = {str(number) for number in range(start, next(n for n in count(start) if n not in numbers))}
    codes = [label for label in labels if GAP_CODE.fullmatch(label) and (label not in run or len(numbers) == 1)]
    is_scale = len(run) < 2 <= len(numbers) or {"-1", "-2"} <= set(codes)
    return codes if len(labels) - len(codes) >= 2 and not is_scale else []


def _usual_spellings(rows: dict[str, int]) -> dict[str, str]:
    ranked = sorted(rows, key=lambda label: (-rows[label], -len(label), label))
    meant = {label: _meant(label, ranked, rows) for label in ranked}
    usual = usual_spellings([label for label in ranked if meant[label] == label], is_outcome=True)
    return {label: usual[meant[label]] for label in rows} if len(set(usual.values())) > 1 else {}


def _meant(label: str, ranked: list[str], rows: dict[str, int]) -> str:
    """The far commoner value of which this is a typo, or else itself."""
    meant = [other for other in ranked if rows[label] <= rows[other] / 5 and _is_typo(label, other)]
    return _meant(meant[0], ranked, rows) if len(meant) == 1 and answer(label) is None else label


def _shared_start(first: str, second: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))


def _is_typo(label: str, word: str) -> bool:
    """One slip inside a word. First letters, last letters, digits and numerals are how real classes differ."""
    first, second = label.casefold(), word.casefold()
    start = _shared_start(first, second)
    end = _shared_start(first[start:][::-1], second[start:][::-1])
    typed, meant = first[start : len(first) - end], second[start : len(second) - end]
    if len(typed) == len(meant) == 2:
        return typed == meant[::-1] and typed.isalpha() and len(word) > 2 and not word.isupper()
    is_inside = end > 0 or not typed or second.endswith(typed) or (typed, meant) == ("s", "")
    is_slip = max(len(typed), len(meant)) == 1 and (typed + meant).isalpha() and is_inside
    at_fault = re.split(r"[\W_]", second[:start])[-1] + re.split(r"[\W_]", second[start:])[0]
    return is_slip and start > 0 and len(at_fault) > 3 and not re.fullmatch("[ivx]+[a-c]?", at_fault)
