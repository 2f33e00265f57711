import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from mcf.execution.warm_up import warm_up
from tests.journeys.visitor import PATIENCE_SECONDS, Visitor
from tests.servers import dashboard


def program(*names):
    """A program that journeys need. Only outside CI may it be missing."""
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on the PATH")
    return found


@pytest.fixture(scope="session")
def browser():
    path = program("chromium", "chromium-browser", "google-chrome")
    # Fills Numba's cache, so that no journey spends its patience on a worker that is compiling.
    warm_up()
    expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with dashboard(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def other_server(browser, tmp_path_factory):
    """A second process, under the sub-path /mcf."""
    with dashboard(tmp_path_factory.mktemp("other"), "--base-path", "mcf", "--jobs", "1") as running:
        yield running


def new_profile(browser, **options):
    size = {"width": 1366, "height": 768}
    context = browser.new_context(viewport=size, ignore_https_errors=True, reduced_motion="reduce", **options)
    context.set_default_timeout(1000 * PATIENCE_SECONDS)
    return context


@pytest.fixture
def visit(browser):
    """Opens an address in a new browser profile."""
    with ExitStack() as profiles:
        yield lambda url, **options: Visitor(profiles.enter_context(new_profile(browser, **options)).new_page(), url)


@pytest.fixture(scope="session")
def regular(browser, server):
    with new_profile(browser) as profile:
        yield Visitor(profile.new_page(), server.url)


@pytest.fixture
def visitor(regular, server):
    """On the Data screen, with an empty workspace. Journeys share a tab, since loading one takes seconds."""
    before = server.log.read_text()
    yield regular
    regular.press("Forget my data")
    # Leaving a screen also clears what the browser holds of its controls.
    regular.go("Features")
    regular.go("Data")
    log = server.log.read_text().removeprefix(before)
    assert "its text is withheld" not in log, log
