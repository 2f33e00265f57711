import subprocess
import sys
from contextlib import ExitStack

import pytest
from distributed import Client
from pandas.testing import assert_frame_equal

from mcf.cli import main
from mcf.cohort.cohort import build_cohort
from mcf.cohort.question import Question
from mcf.execution.cluster import Cluster
from mcf.execution.local import Local
from mcf.execution.runner import finish
from mcf.project.runs import Job, RunKey
from mcf.settings.selection import SelectorStudySettings
from mcf.settings.server import ServerSettings
from mcf.studies.selectors import plan_selectors
from mcf.ui.server import Server
from tests.samples import patients
from tests.servers import free_port, started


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
    return plan_selectors(cohort, SelectorStudySettings(sizes=(2, 5), repeats=4))


def test_the_table_goes_once_to_each_worker_and_the_numbers_are_the_local_ones(cluster, plan):
    address, client, _ = cluster
    held = []

    def note_copies():
        held.extend(key for keys in client.has_what().values() for key in keys if str(key).startswith("Cohort"))

    remote = finish(plan, Cluster(address), lambda: held or note_copies())
    assert len(held) == 2 and len(set(held)) == 1
    assert_frame_equal(remote.predictions, finish(plan, Local()).predictions, check_exact=True)


def test_the_command_takes_a_scheduler(cluster, tmp_path):
    for name, flags in (("local", []), ("remote", ["--scheduler", cluster[0]])):
        assert main(["simulate", "--methods", "logistic", "--repeats", "2", "--out", str(tmp_path / name), *flags]) == 0
    assert (tmp_path / "local/summary.csv").read_bytes() == (tmp_path / "remote/summary.csv").read_bytes()


def test_the_server_takes_a_scheduler(cluster, plan):
    server = Server(ServerSettings(scheduler=cluster[0]))
    computation = server.compute(
        server.workspace("a"), Job(RunKey("simulate", None, None, None), None, plan), public=False
    )
    assert computation.ended.wait(120)
    assert server.pool is None
    assert_frame_equal(computation.job.result.summary, finish(plan, Local()).summary, check_exact=True)


def test_a_worker_killed_midway_changes_nothing(cluster, plan):
    address, _, workers = cluster
    remote = finish(plan, Cluster(address), workers[0].kill)
    assert workers[0].wait() != 0
    assert_frame_equal(remote.predictions, finish(plan, Local()).predictions, check_exact=True)


def test_an_unreachable_scheduler_gets_one_clear_line(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("mcf.execution.cluster.CONNECT_SECONDS", 0.3)
    question = ["example:breast-cancer", "--outcome", "diagnosis", "--positive", "malignant"]
    assert main(["select", *question, "--out", str(tmp_path / "out"), "--scheduler", f"127.0.0.1:{free_port()}"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert "No Dask scheduler answers" in line
    assert not (tmp_path / "out").exists()
