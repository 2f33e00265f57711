import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.journeys.visitor import Visitor
from tests.servers import dashboard

PATIENCE_MS = 90_000


def program(*names):
    """A program that journeys need. Only outside CI may it be missing."""
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on the PATH")
    return found


@pytest.fixture(scope="session")
def browser():
    path = program("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with dashboard(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens an address in a new browser profile."""
    contexts = []

    def open_address(url, **options):
        contexts.append(
            browser.new_context(
                viewport={"width": 1440, "height": 1000}, ignore_https_errors=True, reduced_motion="reduce", **options
            )
        )
        contexts[-1].set_default_timeout(PATIENCE_MS)
        return Visitor(contexts[-1].new_page(), url)

    yield open_address
    for context in contexts:
        context.close()


@pytest.fixture
def visitor(visit, server):
    yield visit(server.url)
    assert "its text is withheld" not in server.log.read_text(), server.log.read_text()
