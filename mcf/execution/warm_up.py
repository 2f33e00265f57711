"""What a worker does while nobody is waiting for it."""

from importlib import import_module

import numpy as np

from mcf import selectors
from mcf.cohort.preparation import Preparation, fit_preparation
from mcf.linear.scaling import Scaling
from mcf.models.linear import CoxFits
from mcf.stats.own_hazards import own_hazards
from mcf.stats.target import TimeToEvent

LEARNERS = ("sklearn.svm", "xgboost")


def warm_up() -> None:
    """Import the studies, and compile the kernels or load them from the cache."""
    import_module("mcf.studies.selectors")
    selectors.warm_up()
    X = np.arange(1.0, 21)[:, np.newaxis] ** 2
    fit_preparation(X, np.arange(1), Preparation(shapes=True), X[:, 0] % 2 == 0)


def load_learners() -> None:
    """What only imbalance, the panel and times to an event need. It can wait until the worker is idle."""
    load(("mcf.studies.imbalance.study", "mcf.studies.panel.study", *LEARNERS))
    import_module("mcf.models.forest").warm_up()
    X = np.arange(8.0)[:, np.newaxis] % 3
    target = TimeToEvent(X[:, 0] < 2, np.arange(8.0), 4.0)
    CoxFits(X, target, Scaling(np.zeros(1), np.ones(1))).one(target.loss, 1, 1.0)
    own_hazards(X, target)


def load(modules: tuple[str, ...]) -> None:
    for module in modules:
        import_module(module)
