"""MCF-RFE, round by round, on a table small enough to read."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcf.cohort.cohort import Cohort
from mcf.cohort.preparation import Preparation
from mcf.execution.runner import Plan
from mcf.selectors import Round, SelectorSettings
from mcf.selectors.ranker import VOTER_LABELS
from mcf.studies.comparison import in_words
from mcf.studies.fold import Fold
from mcf.tables.wording import counted

# Mean, standard deviation, and the share of the full signal that the feature carries.
REAL = {"Creatinine": (85, 15, 1.0), "Urea": (32, 6, 0.8), "Blood pressure": (130, 15, 0.7), "Age": (55, 10, 0.5)}
NOISE = {
    "Shoe size": (41, 2.5, 0.0),
    "Bed number": (40, 9, 0.0),
    "Minutes waited": (60, 14, 0.0),
    "House number": (120, 28, 0.0),
    "Name length": (16, 3, 0.0),
    "Books owned": (90, 20, 0.0),
}
KIDNEY_CORRELATION = 0.7


@dataclass(frozen=True)
class VotingSettings:
    """`signal` is how far the ill differ in the strongest feature, in standard deviations."""

    patients: int = 60
    signal: float = 1.0
    noise: int = 4
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Voting:
    """`table` has the features in the order of their names, which is how `rounds` numbers them."""

    table: pd.DataFrame
    ill: pd.Series
    rounds: tuple[Round, ...]

    @property
    def ranking(self) -> list[str]:
        """Best first."""
        return list(self.ballots(len(self.rounds))["feature"])

    def ballots(self, number: int) -> pd.DataFrame:
        """A round, counted from 1: its survivors by Borda sum, the dropped one last, then those who left before."""
        now, left = self.rounds[number - 1], {past.dropped[0]: at for at, past in enumerate(self.rounds[:number], 1)}
        points = pd.DataFrame(now.points | {"borda": now.borda}, now.survivors)
        staying = points.drop(now.dropped).sort_values("borda", ascending=False, kind="stable")
        table = points.reindex([*staying.index, *reversed(left)])
        names = self.table.columns[table.index]
        table.insert(0, "feature", names)
        return table.assign(real=names.isin(REAL), dropped_in=pd.Series(left, dtype="Int64")).reset_index(drop=True)

    def outvoted(self, number: int) -> list[str]:
        """The voters that gave some other feature fewer points than the one dropped."""
        now = self.rounds[number - 1]
        dropped = now.survivors == now.dropped[0]
        return [VOTER_LABELS[key] for key, points in now.points.items() if points[dropped][0] > points.min()]

    def story(self, number: int) -> str:
        """What happened in one round."""
        table = self.ballots(number).dropna(subset="borda")
        last, above = table.iloc[-1], table.iloc[-2]
        sums = f"{' + '.join(f'{last[key]:g}' for key in VOTER_LABELS)} = {last['borda']:g}"
        text = f"Round {number}: {last['feature']} is dropped, with {sums} points."
        if last["borda"] == above["borda"]:
            text += f" It ties with {above['feature']}, and the chi-square test breaks the tie."
        if outvoted := self.outvoted(number):
            text += f" {in_words(outvoted)} would have dropped another."
        return text

    @property
    def point(self) -> str:
        total, top = len(self.rounds), self.ranking[: len(REAL)]
        disputed = sum(bool(self.outvoted(number)) for number in range(1, total + 1))
        return (
            f"The sum decides, not one model: it overruled a model in {disputed} of {counted(total, 'round')}, "
            f"put {top[0]} first, and kept {len(REAL.keys() & top)} of the {len(REAL)} real features in its top "
            f"{len(top)}. A vote would name a winner even in pure noise, so only patients it has not seen can show "
            "its worth."
        )


def plan_voting(_: object, settings: VotingSettings) -> Plan[Voting]:
    return Plan(settings, [hold_vote], lambda parts: parts[0])


def hold_vote(settings: VotingSettings) -> Voting:
    table, ill = small_table(settings)
    cohort = Cohort.from_arrays(table.to_numpy(float), ill.to_numpy())
    return Voting(table, ill, tuple(Fold(cohort, cohort.rows, Preparation(), SelectorSettings()).ranker.rounds()))


def small_table(settings: VotingSettings) -> tuple[pd.DataFrame, pd.Series]:
    """Every other patient is ill. More patients or more noise add to the table, and leave the rest as it was."""
    features, ill = REAL | NOISE, np.arange(settings.patients) % 2 == 0
    mean, spread, share = np.array(list(features.values())).T
    levels = np.random.default_rng(settings.seed).normal(size=(len(ill), len(features)))
    # Urea follows creatinine, so that dropping one changes the votes for the other.
    levels[:, 1] = KIDNEY_CORRELATION * levels[:, 0] + np.sqrt(1 - KIDNEY_CORRELATION**2) * levels[:, 1]
    values = mean + spread * (levels + np.outer(ill, settings.signal * share))
    table = pd.DataFrame(values.round().astype(int), columns=list(features)).iloc[:, : len(REAL) + settings.noise]
    return table.sort_index(axis="columns"), pd.Series(ill, name="Ill")
