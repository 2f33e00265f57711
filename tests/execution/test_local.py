import os
from functools import partial

import numpy as np
import psutil
import pytest

from mcf.cohort.building import build_cohort
from mcf.cohort.question import Question
from mcf.execution import local
from mcf.execution.runner import Plan, finish
from mcf.settings.selection import SelectorStudySettings
from mcf.studies.selectors import plan_selectors
from tests.samples import patients
from tests.servers import wait_until

COHORT = build_cohort(patients(), Question("status", "case"))
FOLD = plan_selectors(COHORT, SelectorStudySettings(sizes=(2, 5))).tasks[0]
# A worker cannot import a test module, so tasks are expressions.
PID = partial(eval, "__import__('os').getpid()", {})
REPORT = partial(eval, "__import__('os').getpid(), 'wave' in __import__('sys').modules, fold(cohort)", {"fold": FOLD})


def test_a_long_plan_has_a_process_that_loads_its_needs_gives_the_same_numbers_and_ends_with_it():
    plan = Plan({"cohort": COHORT}, [PID] * local.FEWEST_TASKS, dict, needs=("wave",))
    with local.Local(2).open(plan) as submit:
        wait_until(lambda: submit(PID).result() != os.getpid())
        reports = (submit(REPORT).result() for _ in range(100))
        pid, loaded, fit = next(report for report in reports if report[0] != os.getpid())
    assert loaded
    np.testing.assert_array_equal(fit.scores, FOLD(COHORT).scores)
    assert not psutil.pid_exists(pid)


@pytest.mark.parametrize(("tasks", "size"), [(local.FEWEST_TASKS - 1, 0), (local.FEWEST_TASKS, local.MOST_COPIED)])
def test_a_short_plan_or_a_large_table_stays_on_threads(monkeypatch, tasks, size):
    started = []
    monkeypatch.setattr(local, "Worker", lambda: started.append(1))
    parts = finish(Plan({"table": bytes(size)}, [PID] * tasks, dict), local.Local(2))
    assert set(parts.values()) == {os.getpid()} and not started


def test_a_task_s_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        finish(Plan(0, [lambda shared: 1 / shared], dict), local.Local(2))
