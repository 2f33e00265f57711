import pytest

from mcf.ui import runs
from mcf.ui.server import server
from tests.ui.screen import Gate


@pytest.fixture(autouse=True)
def no_warm_up(monkeypatch):
    """Idle workers would compile and import for studies that these tests never send them."""
    monkeypatch.setattr("mcf.ui.server.compile_shares", bool)
    monkeypatch.setattr("mcf.ui.server.warm_up", bool)
    monkeypatch.setattr("mcf.ui.server.load_learners", bool)


@pytest.fixture
def gate(monkeypatch):
    """In place of the server's processes. Nothing starts unasked, since that depends on the machine's speed."""
    monkeypatch.setattr("mcf.ui.server.Share", lambda pool, owner: gate)
    monkeypatch.setattr(runs, "QUICK_SECONDS", -1)
    yield (gate := Gate())
    for cookie in list(server().workspaces):
        server().forget(cookie)
