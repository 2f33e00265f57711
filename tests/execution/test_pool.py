import os
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial
from threading import Event

import numpy as np
import psutil
import pytest

from mcf.errors import InputError
from mcf.execution import worker
from mcf.execution.pool import Pool, Share
from mcf.execution.runner import Plan, finish, run
from tests.servers import wait_until


def plan_of(*tasks, shared=None):
    return Plan(shared, tasks, lambda parts: list(parts.values()))


# Workers cannot import a test module, so tasks are expressions that see `shared`.
def task(source):
    return partial(eval, f"(lambda shared, os, time: {source})(s, __import__('os'), __import__('time'))", {})


def until_gone(flag):
    """A task that marks its process and lasts until the mark is removed."""
    mark = f"{str(flag)!r} + str(os.getpid())"
    return task(
        f"[open({mark}, 'w').close(), *(time.sleep(0.02) for _ in iter(lambda: os.path.exists({mark}), False))]"
    )


def marked(folder):
    return [int(path.name.removeprefix("pid")) for path in folder.glob("pid*")]


@pytest.fixture(scope="module")
def pool():
    own = Pool(2, os.getpid)
    yield own
    own.close()


def test_a_long_run_cannot_shut_out_a_short_one_and_stop_ends_only_its_own(pool, tmp_path):
    stop, long = Event(), plan_of(*[until_gone(tmp_path / "pid")] * 9, shared={"s": 0})
    with ThreadPoolExecutor() as threads:
        running = threads.submit(lambda: list(run(long, Share(pool, "long"), stop)))
        busy = wait_until(lambda: len(marked(tmp_path)) == 2 and marked(tmp_path))
        assert finish(plan_of(task("shared + 1"), task("shared + 2"), shared={"s": 1}), Share(pool, "short")) == [2, 3]
        other = threads.submit(finish, plan_of(until_gone(tmp_path / "pid"), shared={"s": 0}), Share(pool, "other"))
        [spared] = wait_until(lambda: set(marked(tmp_path)) - set(busy))
        queued = threads.submit(finish, plan_of(task("5"), shared={"s": 0}), Share(pool, "queued"))
        wait_until(lambda: pool.waiting("queued"))
        stop.set()
        assert (running.result(), queued.result()) == ([], [5])
        wait_until(lambda: not any(map(psutil.pid_exists, busy)))
        (tmp_path / f"pid{spared}").unlink()
        assert len(other.result()) == 1


def test_a_worker_for_each_core_shares_the_first_chore_and_tasks_wait_for_all(tmp_path):
    own = Pool(2, bool, together=partial(until_gone(tmp_path / "pid"), {"s": 0}))
    with closing(own), own.open({"s": 7}) as submit:
        future = submit(task("shared"))
        first, second = wait_until(lambda: len(marked(tmp_path)) == 2 and marked(tmp_path))
        (tmp_path / f"pid{first}").unlink()
        assert not wait([future], timeout=0.2).done
        (tmp_path / f"pid{second}").unlink()
        assert future.result() == 7


def test_a_killed_worker_fails_one_job_and_the_next_runs(pool):
    with pytest.raises(InputError, match="worker stopped"):
        finish(plan_of(task("os._exit(1)"), shared={"s": 0}), Share(pool, "a"))
    assert finish(plan_of(*[task("shared")] * 8, shared={"s": 4}), Share(pool, "a")) == [4] * 8


def test_a_worker_killed_while_idle_fails_no_job(pool):
    [pid] = finish(plan_of(task("os.getpid()"), shared={"s": 0}), Share(pool, "a"))
    psutil.Process(pid).kill()
    assert finish(plan_of(*[task("time.sleep(0.02)")] * 12, shared={"s": 0}), Share(pool, "a")) == [None] * 12


def test_large_arrays_cross_the_pipe_both_ways_as_they_are(pool):
    table = np.random.default_rng(0).normal(size=(1001, 77))
    arrays = [table, np.asfortranarray(table), table[::2], table[:2], table[:0]]
    [returned] = finish(plan_of(task("shared"), shared={"s": arrays}), Share(pool, "a"))
    for sent, back in zip(arrays, returned, strict=True):
        np.testing.assert_array_equal(back, sent)
        assert back.flags.writeable and np.isfortran(back) == np.isfortran(sent)


def test_workers_let_go_of_a_run_s_data_when_it_ends(pool):
    count = task(f"len(__import__('sys').modules['{worker.__name__}']._held)")
    for _ in range(3):
        assert set(finish(plan_of(*[count] * 6, shared={"s": 0}), Share(pool, "a"))) == {1}
