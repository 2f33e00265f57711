import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

import pytest
from distributed import Client
from pandas.testing import assert_frame_equal

from mcf.cli import main
from mcf.cohort.building import build_cohort
from mcf.cohort.question import Question
from mcf.execution.cluster import Cluster
from mcf.execution.local import Local
from mcf.execution.runner import Plan, finish
from mcf.project.dataset import Dataset
from mcf.project.source import Source
from mcf.selectors import PAPER_SELECTORS
from mcf.settings.selection import SelectorStudySettings
from mcf.settings.server import ServerSettings
from mcf.studies.selectors import plan_selectors
from mcf.ui.server import Server
from tests.samples import patients
from tests.servers import free_port, started, wait_until


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler and two worker processes, on loopback."""
    folder, port = tmp_path_factory.mktemp("dask"), free_port()
    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        stack.enter_context(started([*dask, "scheduler", "--port", port, *local], port, folder / "log", cwd=folder))
        command = [*dask, "worker", address, "--nthreads", "1", "--no-nanny", *local]
        workers = [stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)) for _ in "ab"]
        for worker in workers:
            stack.callback(worker.kill)
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield address, client, workers


@pytest.fixture(scope="module")
def plan():
    cohort = build_cohort(patients(), Question("status", "case"))
    return plan_selectors(cohort, SelectorStudySettings(sizes=(2, 5), folds=3))


@pytest.fixture(scope="module")
def expected(plan):
    return finish(plan, Local(1)).predictions


def test_the_table_is_sent_as_one_piece_and_the_numbers_are_the_local_ones(cluster, plan, expected):
    address, client, _ = cluster
    held = set()
    remote = finish(plan, Cluster(address), lambda: held.update(tables(client)))
    assert len(held) == 1
    assert_frame_equal(remote.predictions, expected, check_exact=True)


def tables(client):
    return {key: holders for key, holders in client.who_has().items() if str(key).startswith("shared")}


def test_the_command_takes_a_scheduler(cluster, tmp_path):
    patients().to_csv(table := tmp_path / "t.csv", index=False)
    study = [str(table), "--outcome", "status", "--positive", "case", "--folds", "2", "--sizes", "2"]
    for name, flags in (("local", []), ("remote", ["--scheduler", cluster[0]])):
        assert main(["select", *study, "--out", str(tmp_path / name), *flags]) == 0
    assert (tmp_path / "local/summary.csv").read_bytes() == (tmp_path / "remote/summary.csv").read_bytes()


def test_the_server_takes_a_scheduler_and_gets_its_rankings_back(cluster, plan, expected):
    server = Server(ServerSettings(scheduler=cluster[0]))
    workspace = server.workspace("a")
    workspace.load(Dataset.read(Source("t.csv"), {"t.csv": patients().to_csv(index=False).encode()}))
    for _ in range(2):
        workspace.project.runs = {}
        job = workspace.start("select", lambda *_: plan, None)
        assert workspace.computations[job.key].ended.wait(120)
        assert_frame_equal(job.result.predictions, expected, check_exact=True)
        assert sum(not key.is_path for key in workspace.project.rankings.known) == job.total * len(PAPER_SELECTORS)
    assert server.pool is None


def test_visitors_are_kept_apart_and_stop_and_forget_take_only_their_own_table_off_the_cluster(cluster, tmp_path):
    address, client, _ = cluster
    wait_until(lambda: not tables(client))
    server, gate = Server(ServerSettings(scheduler=address)), tmp_path / "gate"

    def count_once_open(cohort):
        while not gate.exists():
            time.sleep(0.02)
        return len(cohort.y)

    def planner(cohort, _):
        return Plan(cohort, [count_once_open], dict)

    def known_tables(dask_scheduler):
        return [key for key in dask_scheduler.tasks if str(key).startswith("shared")]

    jobs, ends = {}, {}
    for name, rows in {"stays": 100, "stops": 110, "forgets": 120}.items():
        workspace = server.workspace(name)
        workspace.load(Dataset.read(Source("t.csv"), {"t.csv": patients(rows).to_csv(index=False).encode()}))
        jobs[name] = workspace.start("select", planner, None)
        ends[name] = workspace.computations[jobs[name].key].ended
    try:
        wait_until(lambda: len(client.run_on_scheduler(known_tables)) == 3)
        server.workspace("stops").stop()
        server.forget("forgets")
        assert ends["stops"].wait(120) and ends["forgets"].wait(120)
        wait_until(lambda: len(client.run_on_scheduler(known_tables)) == 1)
        assert jobs["stays"].running
    finally:
        gate.touch()
    assert ends["stays"].wait(120)
    assert {name: job.parts for name, job in jobs.items()} == {"stays": {0: 100}, "stops": {}, "forgets": {}}
    assert server.workspace("stops").project.dataset and not server.workspace("forgets").project.dataset
    wait_until(lambda: not any(client.run(lambda dask_worker: len(dask_worker.data)).values()))


def test_losing_the_only_worker_with_the_table_during_the_last_task_changes_nothing(cluster, plan, expected, tmp_path):
    address, client, workers = cluster
    wait_until(lambda: not tables(client))
    mark = tmp_path / "pid"

    def last(cohort, task=plan.tasks[0]):
        if not mark.exists():
            mark.write_text(str(os.getpid()))
            time.sleep(120)
        return task(cohort)

    with ThreadPoolExecutor() as threads:
        running = threads.submit(finish, replace(plan, tasks=[last]), Cluster(address))
        pid = int(wait_until(lambda: mark.exists() and mark.read_text()))
        assert [len(holders) for holders in tables(client).values()] == [1]
        next(worker for worker in workers if worker.pid == pid).kill()
        first_fold = expected.query("fold == 1").reset_index(drop=True)
        assert_frame_equal(running.result().predictions, first_fold, check_exact=True)


def test_an_unreachable_scheduler_gets_one_clear_line(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("mcf.execution.cluster.CONNECT_SECONDS", 0.3)
    question = ["example:breast-cancer", "--outcome", "diagnosis", "--positive", "malignant"]
    assert main(["select", *question, "--out", str(tmp_path / "out"), "--scheduler", f"127.0.0.1:{free_port()}"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert "No Dask scheduler answers" in line
    assert not (tmp_path / "out").exists()
