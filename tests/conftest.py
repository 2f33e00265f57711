import os
from pathlib import Path

import pytest

from mcf.settings.commands import Printing

WANTED = Printing.wanted
PUBLIC_DATA = Path(__file__).parents[2] / "shared" / "data"


def pytest_collection_modifyitems(items):
    """Journeys come last: Playwright keeps an event loop running from the first of them on, and no other can start."""
    items.sort(key=lambda item: "journeys" in item.path.parts)


@pytest.fixture(scope="session")
def public_data():
    if not PUBLIC_DATA.is_dir():
        expected = os.environ.get("CI") and PUBLIC_DATA.parent.is_dir()
        (pytest.fail if expected else pytest.skip)("the public data sets are not in ../shared/data")
    return PUBLIC_DATA


@pytest.fixture(scope="session", autouse=True)
def _no_print():
    """The Word document and the figures take seconds, so only tests that ask for `for_print` get them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Printing, "wanted", False)
        yield


@pytest.fixture
def for_print(monkeypatch):
    monkeypatch.setattr(Printing, "wanted", WANTED)
