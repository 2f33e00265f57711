import logging
import time
import weakref
from dataclasses import replace

import pytest

from mcf.errors import InputError
from mcf.project.dataset import Dataset, example_dataset
from mcf.project.source import Source
from mcf.settings.selection import SelectorStudySettings
from mcf.settings.server import ServerSettings
from mcf.studies.selectors import plan_selectors
from mcf.ui.logs import redact_errors
from mcf.ui.server import Server
from tests.samples import patients
from tests.servers import wait_until

QUICK = SelectorStudySettings(sizes=(2,), folds=3)


@pytest.fixture(scope="module")
def one_server():
    own = Server(ServerSettings(jobs=1, workspace_mb=3, server_mb=5))
    yield own
    own.close()


@pytest.fixture
def server(one_server):
    yield one_server
    for cookie in list(one_server.workspaces):
        one_server.forget(cookie)


def upload(rows=120):
    return Dataset.read(Source("t.csv"), {"t.csv": patients(rows).to_csv(index=False).encode()})


def start(server, cookie, dataset, settings=QUICK):
    server.workspace(cookie).load(dataset)
    return server.workspace(cookie).start("select", plan_selectors, settings)


def test_results_are_shared_on_examples_and_never_on_uploads(server):
    first, second = (start(server, cookie, example_dataset("breast-cancer")) for cookie in "ab")
    assert first is second
    first, second = (start(server, cookie, upload()) for cookie in "ab")
    assert first is not second


def test_stopping_or_forgetting_a_shared_run_leaves_the_other_visitor_s_going(server):
    settings = SelectorStudySettings(sizes=(2,), repeats=3)
    _, _, staying = (start(server, cookie, example_dataset("breast-cancer"), settings) for cookie in "abc")
    server.workspace("a").stop()
    server.forget("b")
    wait_until(lambda: not staying.running)
    assert staying.finished
    # A run stopped before its first step leaves no job behind.
    assert not any(job.finished or job.running for job in server.workspace("a").project.jobs())


def test_past_a_budget_the_refusal_is_polite_and_loses_nothing(server):
    job = start(server, "a", upload())
    wait_until(lambda: job.finished)
    with pytest.raises(InputError, match="3 MB of memory that one visitor"):
        server.workspace("a").load(upload(20_000))
    assert server.workspace("a").project.latest("select") is job
    assert len(server.workspace("a").project.cohort.y) == 120
    for cookie in "bc":
        server.workspace(cookie).load(upload(10_000))
    with pytest.raises(InputError, match="server does not have enough"):
        server.workspace("d").load(upload(10_000))


def test_a_run_whose_results_cannot_fit_is_refused_at_its_first_fold(server):
    job = start(server, "a", upload(), SelectorStudySettings(repeats=20))
    wait_until(lambda: not job.running)
    assert "memory" in job.error
    assert not job.parts


def test_an_idle_workspace_is_erased_but_not_while_its_job_runs(server):
    (idle := server.workspace("idle")).load(upload())
    job = start(server, "busy", upload(), SelectorStudySettings(sizes=(2,), repeats=3))
    idle.last_seen = server.workspace("busy").last_seen = time.monotonic() - 121 * 60
    server.sweep()
    assert list(server.workspaces) == ["busy"]
    assert idle.project.dataset is None
    assert wait_until(lambda: job.finished)


def test_dropping_a_column_after_seeing_a_ranking_is_remembered(server):
    workspace = server.workspace("a")
    workspace.load(upload())
    workspace.project.revise(drop=("age",))
    workspace.project.note_ranking_seen()
    assert not workspace.project.audit.columns_in_hindsight(workspace.project.cohort)
    workspace.project.revise(drop=("age", "noise 1"))
    workspace.load(upload())
    assert workspace.project.audit.columns_in_hindsight(workspace.project.cohort)


def test_an_error_s_text_stays_out_of_the_log(caplog):
    factory, value = logging.getLogRecordFactory(), "a patient's value"
    redact_errors()
    try:
        float(value)
    except ValueError as error:
        wrapped = RuntimeError(error)
        wrapped.__cause__ = error
        logging.getLogger("any").error("Failed on %s", error, exc_info=wrapped)
    finally:
        logging.setLogRecordFactory(factory)
    assert "ValueError" in caplog.text
    assert value not in caplog.text


def test_rankings_come_back_from_the_pool_for_one_project_and_go_with_it(server):
    job, workspace = start(server, "a", upload()), server.workspace("a")
    wait_until(lambda: job.finished)
    rankings = workspace.project.rankings
    orders = {key: order for key, order in rankings.known.items() if not key.is_path}
    assert len(orders) == job.total * len(QUICK.selectors)
    # Marked rankings show whether the workers used them, and for whom.
    rankings.keep({key: order[::-1] for key, order in orders.items()})
    other = replace(QUICK, sizes=(3,))
    own, stranger = workspace.start("select", plan_selectors, other), start(server, "b", upload(), other)
    wait_until(lambda: own.finished and stranger.finished)
    first, again, theirs = (each.result.ranking.orders["mcf-rfe"].tolist() for each in (job, own, stranger))
    assert again == first[::-1] and theirs == first

    size, held = workspace.size, rankings.size
    workspace.reserve(server.allowance - size + 1)
    assert held > 0 and workspace.size == size - held and workspace.dropped == 0

    server.workspace("b").load(upload(100))
    assert not server.workspace("b").project.rankings.known
    job = workspace.start("select", plan_selectors, replace(QUICK, seed=1))
    wait_until(lambda: job.finished)
    gone = weakref.ref(rankings)
    del rankings
    server.forget("a")
    wait_until(lambda: gone() is None)
