"""What the user has seen and tried, which decides whether a panel's AUC is honest. It is all plain lists."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from mcf.cohort.cohort import Cohort
from mcf.cohort.holdout import rule
from mcf.cohort.leaks import QUERIED_CODES
from mcf.project.runs import RunKey

MOST_TRIED = 10_000


def _holdout(cohort: Cohort) -> str:
    return rule(cohort.question) if cohort.question.sets_aside else ""


@dataclass
class OutcomeAudit:
    """`columns` and `lists` are as they stood when a ranking was first seen. `tried` has each study's runs."""

    columns: list[str] | None = None
    lists: dict[str, list[str]] = field(default_factory=dict)
    queried: list[str] = field(default_factory=list)
    tried: dict[str, list[str]] = field(default_factory=dict)
    # Which rows were set aside when each ranking was seen, with "" for none.
    holdouts: list[str] = field(default_factory=list)


@dataclass
class Audit:
    """A ranking for one outcome says nothing of another, so each outcome column has its own record."""

    outcomes: dict[str, OutcomeAudit] = field(default_factory=dict)
    lists: dict[str, list[str]] = field(default_factory=dict)

    def _of(self, outcome: str | None) -> OutcomeAudit:
        return self.outcomes.setdefault(outcome or "", OutcomeAudit())

    def note_checks(self, cohort: Cohort) -> None:
        record = self._of(cohort.question.outcome)
        queried = {found.column for found in cohort.findings if found.column and found.code in QUERIED_CODES}
        record.queried = sorted(queried.union(record.queried))

    def note_lists(self, **lists: Sequence[str]) -> None:
        """The columns that the user names for a panel, such as `force` and `bar`, as they stand."""
        self.lists |= {name: sorted(columns) for name, columns in lists.items()}

    def note_ranking(self, cohort: Cohort) -> None:
        if (record := self._of(cohort.question.outcome)).columns is None:
            record.columns, record.lists = sorted(cohort.columns), dict(self.lists)
        record.holdouts = sorted({*record.holdouts, _holdout(cohort)})

    def saw_other_rows(self, cohort: Cohort) -> bool:
        """Whether a ranking was seen while other rows than this cohort's, or none, were set aside."""
        return bool(set(self._of(cohort.question.outcome).holdouts) - {_holdout(cohort)})

    def saw_ranking(self, cohort: Cohort) -> bool:
        return self._of(cohort.question.outcome).columns is not None

    def columns_in_hindsight(self, cohort: Cohort) -> list[str]:
        """The columns that came or went after a ranking. Leaving out one that the checks queried is no such change."""
        record = self._of(cohort.question.outcome)
        if record.columns is None:
            return []
        before, now = set(record.columns), set(cohort.columns)
        return sorted((now - before) | (before - now - set(record.queried)))

    def lists_in_hindsight(self, cohort: Cohort, **lists: Sequence[str]) -> bool:
        """Whether these lists name other columns than they did before a ranking. A queried column may be barred."""
        record = self._of(cohort.question.outcome)

        def chosen(given: Mapping[str, Sequence[str]]) -> set[tuple[str, str]]:
            queried, present = set(record.queried), set(cohort.columns)
            named = {(name, column) for name, columns in given.items() for column in columns}
            return {
                (name, column)
                for name, column in named
                if column not in queried or (name != "bar" and column in present)
            }

        before = {name: record.lists.get(name, []) for name in lists}
        return record.columns is not None and chosen(lists) not in (set(), chosen(before))

    def note_tried(self, key: RunKey) -> bool:
        """Whether these settings are new."""
        tried = self._of(key.outcome).tried.setdefault(key.study, [])
        if new := key.digest not in tried:
            tried.append(key.digest)
        return new

    def note_passed(self, key: RunKey) -> None:
        """These settings were only passed on the way to others."""
        tried = self._of(key.outcome).tried
        tried[key.study] = [digest for digest in tried.get(key.study, []) if digest != key.digest]

    def note_recorded(self, cohort: Cohort, honest: bool, prespecified: bool | None, settings_tried: int) -> None:
        """What a panel's run record admits stays admitted, whichever controls change afterwards."""
        record = self._of(cohort.question.outcome)
        if not honest:
            self.note_ranking(cohort)
            record.lists = {}
        if prespecified is False:
            record.columns = []
        untold = min(settings_tried, MOST_TRIED) - 1 - len(tried := record.tried.setdefault("fit", []))
        tried += [f"recorded {len(tried) + number}" for number in range(untold)]

    def absorb(self, other: "Audit") -> None:
        """Add what was seen and tried of the same patients elsewhere."""
        for outcome, theirs in other.outcomes.items():
            record = self._of(outcome)
            if record.columns is None:
                record.columns, record.lists = theirs.columns, theirs.lists
            record.queried = sorted({*record.queried, *theirs.queried})
            record.holdouts = sorted({*record.holdouts, *theirs.holdouts})
            for study, tried in theirs.tried.items():
                record.tried[study] = list(dict.fromkeys([*record.tried.get(study, []), *tried]))

    def renamed(self, digests: Mapping[str, str]) -> "Audit":
        """For runs that this version of mcf gives other digests."""

        def rename(record: OutcomeAudit) -> OutcomeAudit:
            tried = {study: [digests.get(old, old) for old in runs] for study, runs in record.tried.items()}
            return replace(record, tried=tried)

        return replace(self, outcomes={outcome: rename(record) for outcome, record in self.outcomes.items()})

    def settings_tried(self, outcome: str | None, *studies: str) -> int:
        """Each study's first run is no choice among settings, so this is 1 until one of them is run another way."""
        return 1 + sum(len(self._of(outcome).tried.get(study, [])[1:]) for study in studies)
