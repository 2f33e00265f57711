"""The second paper's simulation: patients drawn so that the best possible AUC, θ, is known."""

from dataclasses import asdict, dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtri

from mcf.arrays import Flags, Floats
from mcf.cohort.cohort import Cohort
from mcf.execution.runner import Plan
from mcf.execution.warm_up import LEARNERS
from mcf.models.classifiers import load_libraries
from mcf.settings.imbalance import ImbalanceSettings, SimulationSettings
from mcf.stats.evidence import Evidence
from mcf.studies.comparison import behind_leader, curve_table
from mcf.studies.fitting import fit_split
from mcf.studies.imbalance.candidates import candidate_of
from mcf.studies.splits import Split

SIGNALS = 20
TEST_PATIENTS = 400


@dataclass(frozen=True)
class Condition:
    """`minority` and `majority` are the training classes' sizes. The 400 test patients keep their ratio.

    Features come in blocks of 20 that share `correlation`. The first block carries the signal, and `noise` follow.
    """

    theta: float
    noise: int
    minority: int
    majority: int
    correlation: float

    @property
    def shift(self) -> float:
        """The difference between the classes in each signal, such that the signals' sum has an AUC of θ."""
        return float(ndtri(self.theta) * np.sqrt(2 * (1 + (SIGNALS - 1) * self.correlation) / SIGNALS))

    @property
    def test_events(self) -> int:
        return round(TEST_PATIENTS * self.minority / (self.minority + self.majority))

    def draw(self, positives: int, negatives: int, rng: np.random.Generator) -> tuple[Floats, Flags]:
        y, blocks = np.arange(positives + negatives) < positives, np.arange(SIGNALS + self.noise) // SIGNALS
        shared = rng.normal(size=(len(y), blocks[-1] + 1))[:, blocks]
        X = np.sqrt(self.correlation) * shared + np.sqrt(1 - self.correlation) * rng.normal(size=shared.shape)
        X[y, :SIGNALS] += self.shift
        return X, y

    def sample(self, repeat: int, seed: int) -> tuple[Cohort, Split]:
        """Training patients, then test patients. The draw is the same whichever other conditions are run."""
        rng = np.random.default_rng([seed, repeat, round(1000 * self.theta), self.noise, self.minority, self.majority])
        training, events = self.minority + self.majority, self.test_events
        parts = self.draw(self.minority, self.majority, rng), self.draw(events, TEST_PATIENTS - events, rng)
        X, y = np.vstack([X for X, _ in parts]), np.hstack([y for _, y in parts])
        return Cohort.from_arrays(X, y), Split(repeat, 0, np.arange(len(y)) >= training)


def conditions_of(settings: SimulationSettings) -> list[Condition]:
    """Every θ meets every count of noise features, and every pair of sizes."""
    pairs: list[tuple[int, int]] = np.column_stack(np.broadcast_arrays(settings.minority, settings.majority)).tolist()
    grid = product(settings.noise, settings.theta, pairs)
    return list(dict.fromkeys(Condition(theta, noise, *pair, settings.correlation) for noise, theta, pair in grid))


@dataclass(frozen=True, eq=False)
class Draw:
    """Each method's test AUC. The test patients' scores are kept for the first repeat alone."""

    condition: Condition
    repeat: int
    auc: Floats
    y: Flags | None
    scores: Floats | None


def plan_simulation(_: object, settings: SimulationSettings) -> Plan["Simulation"]:
    """A task for each condition and repeat. All conditions fill up together."""
    grid = product(range(int(settings.repeats)), conditions_of(settings))
    tasks = [partial(simulate_once, condition=condition, repeat=repeat) for repeat, condition in grid]
    return Plan(settings.comparison, tasks, lambda parts: Simulation(settings, tuple(parts.values())), LEARNERS)


def simulate_once(settings: ImbalanceSettings, condition: Condition, repeat: int) -> Draw:
    load_libraries()
    cohort, split = condition.sample(repeat, settings.seed)
    candidates = [candidate_of(settings, arm) for arm in settings.arms]
    fit = fit_split(cohort, split, candidates, settings.preparation, settings.selection, settings.seed)
    return Draw(condition, repeat, fit.auc, *((cohort.y[split.test], fit.scores) if repeat == 0 else (None, None)))


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    """The draws that have ended. In its tables, `ratio` is minority over majority."""

    settings: SimulationSettings
    draws: tuple[Draw, ...]

    @property
    def methods(self) -> list[str]:
        return [arm.method for arm in self.settings.comparison.arms]

    @cached_property
    def by_condition(self) -> dict[Condition, list[Draw]]:
        found: dict[Condition, list[Draw]] = {condition: [] for condition in conditions_of(self.settings)}
        for draw in self.draws:
            found[draw.condition].append(draw)
        return {condition: draws for condition, draws in found.items() if draws}

    @cached_property
    def aucs(self) -> pd.DataFrame:
        tables = [
            curve_table(self._keys(condition), repeat=np.array([draw.repeat + 1 for draw in draws]), auc=_aucs(draws).T)
            for condition, draws in self.by_condition.items()
        ]
        return pd.concat(tables, ignore_index=True)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """The repeats are independent, so the interval of a mean is Student's, with no correction."""
        tables = [
            self._keys(condition).assign(repeats=len(draws), **_evidence(draws).auc(_aucs(draws)).columns("auc"))
            for condition, draws in self.by_condition.items()
        ]
        return pd.concat(tables, ignore_index=True).assign(shortfall=lambda table: table["theta"] - table["auc"])

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The test patients' decision values in each condition's first repeat."""
        tables = [
            curve_table(self._keys(draw.condition), outcome=draw.y.astype(int), score=draw.scores)
            for draw in self.draws
            if draw.y is not None and draw.scores is not None
        ]
        return pd.concat(tables, ignore_index=True)

    def standings(self, methods: list[str] | None = None) -> pd.DataFrame:
        """Over all conditions, best first, from the repeats that every condition has finished."""
        table = pd.DataFrame(_aucs(list(self.draws)), [draw.repeat for draw in self.draws], self.methods)
        repeats = table.groupby(level=0)
        whole = repeats.mean()[repeats.size() == repeats.size().max()]
        return behind_leader(
            whole[methods or self.methods], _evidence([draw for draw in self.draws if draw.repeat in whole.index])
        )

    def _keys(self, condition: Condition) -> pd.DataFrame:
        return pd.DataFrame(
            {"method": self.methods, "ratio": condition.minority / condition.majority, **asdict(condition)}
        )


def _aucs(draws: list[Draw]) -> Floats:
    return np.array([draw.auc for draw in draws])


def _evidence(draws: list[Draw]) -> Evidence:
    events = sum(draw.condition.test_events for draw in draws)
    return Evidence(events, len(draws) * TEST_PATIENTS - events)


def ratio_label(minority: int, majority: int) -> str:
    """As the paper writes it where the fraction is simple, such as 1:19."""
    simple = Fraction(minority, majority)
    return f"{simple.numerator}:{simple.denominator}" if simple.numerator < 4 else f"{minority}:{majority}"
