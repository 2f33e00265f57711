"""The dashboard's share of `benchmarks.interfaces`: from a user's action until the page shows its answer."""

import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, expect, sync_playwright

from mcf.ui.lessons import LESSONS
from tests.journeys.visitor import Visitor
from tests.servers import dashboard

PATIENCE_MS = 600_000
Timings = Iterator[tuple[str, float]]


@contextmanager
def blank_page() -> Iterator[Page]:
    with sync_playwright() as playwright:
        expect.set_options(timeout=PATIENCE_MS)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"]).new_page()
        page.set_default_timeout(PATIENCE_MS)
        yield page


@contextmanager
def browsing(folder: Path) -> Iterator[Visitor]:
    with blank_page() as page, dashboard(folder) as server:
        visitor = Visitor(page, server.url)
        # A user takes a moment to find a file, and the workers warm up meanwhile.
        page.wait_for_timeout(8_000)
        yield visitor


def until(visitor: Visitor, action: Callable[[], Any], selector: str = "body", text: str = "") -> float:
    started, shown = time.perf_counter(), "([css, text]) => document.querySelector(css)?.textContent.includes(text)"
    action()
    visitor.page.wait_for_function(shown, arg=[selector, text], polling=50)
    return time.perf_counter() - started


def study(visitor: Visitor, name: str, button: str, chart: str = "") -> Timings:
    """From the press to the first curve, if the study draws any as it goes, and to its end."""
    press = visitor.page.get_by_role("button", name=button).click
    first = until(visitor, press, f".st-key-chart-{chart} .legendtext" if chart else "body")
    if chart:
        yield f"{name}: first curve", first
    yield name, first + until(visitor, bool, text="Take it away")


def selectors(visitor: Visitor) -> Timings:
    return study(visitor, "selectors", "Compare the five", "selector-roc")


def upload(visitor: Visitor, file: Path, shown: str) -> float:
    return until(visitor, partial(visitor.page.locator("input[type=file]").first.set_input_files, file), text=shown)


def table(folder: Path) -> Timings:
    with browsing(folder) as visitor:
        yield "open", upload(visitor, folder / "table.csv", "Predicting")
        yield from selectors(visitor)
        yield "features", until(visitor, partial(visitor.go, "Features"))
        visitor.go("Imbalance")
        visitor.slide("Repeats", "Home")
        yield from study(visitor, "imbalance", "Compare the methods", "roc")
        visitor.go("Panel")
        yield from study(visitor, "panel", "Make the panel")
        yield "report", until(visitor, partial(visitor.download, "Report"))
        yield "submission", until(visitor, lambda: visitor.download("Submission for a journal").path())
        yield "save", until(visitor, partial(_save, visitor, folder / "saved.mcf"))
    with browsing(folder) as visitor:
        yield "reopen", upload(visitor, folder / "saved.mcf", "Opened saved.mcf")


def _save(visitor: Visitor, file: Path) -> None:
    visitor.page.get_by_role("button", name="Save project").click()
    visitor.download("Download the project").save_as(file)


def log(folder: Path) -> Timings:
    """The two uploads and the build, without the choice of the cut-off between them."""
    with browsing(folder) as visitor:
        visitor.unfold("time-stamped records")
        taken = until(visitor, partial(visitor.upload, folder / "log.csv", "Add a log"))
        taken += until(visitor, partial(visitor.upload, folder / "patients.csv", "Patients, with"))
        visitor.choose("Cut-off column", "cutoff")
        yield "build", taken + until(visitor, partial(visitor.press, "Build the patient table"), text="Predicting")


def first_visit(folder: Path, environment: Mapping[str, str]) -> Timings:
    """A user who presses each button as soon as it is there."""
    with blank_page() as page:
        started = time.perf_counter()
        with dashboard(folder, env=environment) as server:
            visitor = Visitor(page, server.url)
            yield "first page", time.perf_counter() - started
            yield "first example", until(visitor, partial(visitor.press, "Metabolomics"))
            yield from selectors(visitor)


def examples(folder: Path) -> Timings:
    for name in ("Metabolomics", "Medical records", "Time to relapse"):
        with browsing(folder) as visitor:
            yield name, until(visitor, partial(visitor.press, name))
            yield from selectors(visitor)


def lessons(folder: Path) -> Timings:
    with browsing(folder) as visitor:
        address = visitor.page.url.rstrip("/")
        for key in LESSONS:
            yield (
                key,
                until(
                    visitor, partial(visitor.page.goto, f"{address}/learn?lesson={key}"), ".st-key-lesson svg .trace"
                ),
            )
