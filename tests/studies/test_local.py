import os
from functools import partial

import psutil
import pytest
from pandas.testing import assert_frame_equal

import mcf
from mcf.studies.executors import local
from mcf.studies.runner import Plan, finish
from tests.samples import patients


@pytest.fixture
def every_run_is_long(monkeypatch):
    monkeypatch.setattr(local, "WORTH_A_PROCESS_SECONDS", 0)


def processes_used():
    # A worker cannot import a test module.
    task = partial(eval, "__import__('time').sleep(0.05) or __import__('os').getpid()", {})
    return finish(Plan({}, [task] * 20, lambda parts: set(parts.values())), local.Local(2))


def test_a_long_run_gains_a_process_which_ends_with_it(every_run_is_long):
    used = processes_used()
    [other] = used - {os.getpid()}
    assert os.getpid() in used
    assert not psutil.pid_exists(other)


def test_a_large_table_is_not_copied(every_run_is_long, monkeypatch):
    monkeypatch.setattr(local, "MOST_COPIED", 0)
    assert processes_used() == {os.getpid()}


def test_processes_change_no_number(every_run_is_long):
    alone, spread = (mcf.compare_selectors(patients(), "status", "case", repeats=3, jobs=jobs) for jobs in (1, 3))
    assert_frame_equal(alone.predictions, spread.predictions, check_exact=True)
