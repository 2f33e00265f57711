"""A large table is read and checked outside the process that serves pages."""

import os

import numpy as np
import pandas as pd
import pytest

from mcf.cohort.question import Question
from mcf.errors import InputError
from mcf.execution.aside import ASIDE_FROM_BYTES, aside, delegating
from mcf.project.dataset import Dataset
from mcf.project.source import Source
from mcf.settings.server import ServerSettings
from mcf.tables.gap_codes import as_written
from mcf.ui.server import Server
from tests.servers import wait_until


@pytest.fixture
def own_server():
    server = Server(ServerSettings(jobs=1))
    wait_until(lambda: server.pool.has_warmed_up)
    yield server
    server.close()


def test_only_large_work_that_fits_the_budget_goes_to_a_worker(own_server):
    with delegating(own_server.in_worker):
        assert aside(os.getpid, ASIDE_FROM_BYTES) != os.getpid()
        assert aside(os.getpid, ASIDE_FROM_BYTES - 1) == aside(os.getpid, own_server.budget) == os.getpid()


def test_a_worker_gives_the_same_table_cohort_and_refusal(own_server, monkeypatch):
    rows = (f"P{i},{i % 2},{'lost' if i == 5 else i * 7 % 31 / 4},{'abc'[i % 3]}" for i in range(60))
    files = {"t.csv": "\n".join(["id,outcome,lab,site", *rows]).encode()}
    here = Dataset.read(Source("t.csv"), files)
    expected = here.ask(Question("outcome")).cohort
    monkeypatch.setattr("mcf.execution.aside.ASIDE_FROM_BYTES", 0)
    # Only the worker can still read.
    monkeypatch.setattr("mcf.project.dataset.read_bytes", None)
    monkeypatch.setattr("mcf.cohort.building.find_leaks", None)
    with delegating(own_server.in_worker):
        there = Dataset.read(Source("t.csv"), files)
        cohort = there.ask(Question("outcome")).cohort
        with pytest.raises(InputError, match="A quotation mark in row 2 is not closed"):
            Dataset.read(Source("t.csv"), {"t.csv": b'a,b\n1,"2\n3,4\n'})
    pd.testing.assert_frame_equal(there.reading.table, here.reading.table)
    assert as_written(there.reading.table["lab"])[5] == "lost"
    assert (there.reading.findings, cohort.findings) == (here.reading.findings, expected.findings)
    np.testing.assert_array_equal(cohort.X, expected.X)
