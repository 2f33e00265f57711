"""What a worker does while nobody is waiting for it."""

from importlib import import_module

import numpy as np
from loky import cpu_count

from mcf import selectors
from mcf.cohort.preparation import Preparation, fit_preparation
from mcf.execution.compiling import compile_shares, compiling_aside
from mcf.linear.scaling import Scaling
from mcf.models.linear import CoxFits
from mcf.selectors.ranker import VOTERS, warm_up_voter
from mcf.stats.own_hazards import own_hazards
from mcf.stats.target import TimeToEvent

LEARNERS = ("sklearn.svm", "xgboost")


def warm_up() -> None:
    """Import the first comparison, and compile its kernels or load them from the cache."""
    import_module("mcf.studies.selectors")
    _prepare(Preparation())
    for voter in VOTERS:
        warm_up_voter(voter)


def load_learners() -> None:
    """What only imbalance, the panel and times to an event need. It can wait until the worker is idle."""
    load(("mcf.studies.imbalance.study", "mcf.studies.panel.study", *LEARNERS))
    selectors.warm_up()
    _prepare(Preparation(shapes=True))
    import_module("mcf.models.forest").warm_up()
    X = np.arange(8.0)[:, np.newaxis] % 3
    target = TimeToEvent(X[:, 0] < 2, np.arange(8.0), 4.0)
    CoxFits(X, target, Scaling(np.zeros(1), np.ones(1))).one(target.loss, 1, 1.0)
    own_hazards(X, target)


def _prepare(preparation: Preparation) -> None:
    X = np.arange(1.0, 21)[:, np.newaxis] ** 2
    fit_preparation(X, np.arange(1), preparation, X[:, 0] % 2 == 0)


def load(modules: tuple[str, ...]) -> None:
    for module in modules:
        import_module(module)


def compile_ahead() -> None:
    """For an installer to call, so that the first comparison finds its kernels."""
    with compiling_aside(cpu_count() - 1):
        compile_shares()
        warm_up()
