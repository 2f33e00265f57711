import os
from functools import partial

import numpy as np
import psutil
import pytest

from mcf.cohort.cohort import build_cohort
from mcf.cohort.question import Question
from mcf.execution import local
from mcf.settings.selection import SelectorStudySettings
from mcf.studies.selectors import plan_selectors
from tests.samples import patients

COHORT = build_cohort(patients(), Question("status", "case"))
FOLD = plan_selectors(COHORT, SelectorStudySettings()).tasks[0]
# A worker cannot import a test module, so the task is an expression.
PID_AND_FIT = partial(eval, "__import__('os').getpid(), fold(cohort)", {"fold": FOLD})


@pytest.fixture(autouse=True)
def every_run_is_long(monkeypatch):
    monkeypatch.setattr(local, "WORTH_A_PROCESS_SECONDS", 0)


def test_a_long_run_gains_a_process_that_gives_the_same_numbers_and_ends_with_it():
    with local.Local(2).open({"cohort": COHORT}) as submit:
        futures = [submit(PID_AND_FIT) for _ in range(5_000)]
        pid, fit = next(own for future in futures if (own := future.result())[0] != os.getpid())
    assert futures[0].result()[0] == os.getpid()
    np.testing.assert_array_equal(fit.scores, futures[0].result()[1].scores)
    assert not psutil.pid_exists(pid)


def test_a_large_table_is_not_copied(monkeypatch):
    monkeypatch.setattr(local, "MOST_COPIED", 0)
    before = set(psutil.Process().children())
    with local.Local(2).open({"cohort": COHORT}) as submit:
        for future in [submit(PID_AND_FIT) for _ in range(20)]:
            future.result()
        assert set(psutil.Process().children()) <= before
