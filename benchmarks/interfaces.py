"""Seconds for each feature through Python, the command and a real browser: `python -m benchmarks.interfaces`.

The tables are random, and nothing was tuned on them. The imbalance study runs two halves, and the panel has ten
features from MCF-RFE, with a step of 20% outside the browser. Everything else is at its default.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from playwright.sync_api import expect, sync_playwright

import mcf
from mcf.report.files import csv_bytes
from tests.journeys.visitor import Visitor
from tests.servers import dashboard

# Rows, columns, share of events and chi-square cutoff.
SHAPES = {
    "small": (300, 40, 0.3, 500),
    "rare": (5_000, 100, 0.004, 500),
    "tall": (100_000, 50, 0.2, 500),
    "wide": (200, 20_000, 0.4, 5_000),
    "dense": (10_000, 1_000, 0.3, 500),
}
Timings = Iterator[tuple[str, float]]


def random_table(rows: int, columns: int, events: float) -> pd.DataFrame:
    """Numbers, of which ten matter. A narrow table also has flags, text categories and gaps."""
    rng = np.random.default_rng(rows)
    table = pd.DataFrame(rng.normal(size=(rows, columns)).round(3)).add_prefix("x")
    risk = table.iloc[:, :10].sum(axis=1) + 3 * rng.normal(size=rows)
    for name in table.columns[10:30] if columns <= 100 else ():
        kinds = [table[name] > 1, rng.choice(["north", "east", "south"], rows), table[name].mask(table[name] > 1.3)]
        table[name] = kinds[int(name[1:]) % 3]
    return pd.concat([table, (risk > risk.quantile(1 - events)).astype(int).rename("outcome")], axis=1)


def seconds(action: Callable[..., Any], *arguments: Any, **named: Any) -> float:
    started = time.perf_counter()
    action(*arguments, **named)
    return time.perf_counter() - started


def through_python(file: Path, cutoff: int) -> Timings:
    yield "read", seconds(mcf.read_table, file)
    table = mcf.read_table(file)
    yield "selectors", seconds(mcf.compare_selectors, table, "outcome", chi2_keep=cutoff)
    yield "imbalance", seconds(mcf.compare_imbalance, table, "outcome", repeats=2)
    yield "panel", seconds(mcf.fit_panel, table, "outcome", n_features=10, selectors=["mcf-rfe"], step=0.2)


def through_command(file: Path, cutoff: int) -> Timings:
    question = f"{file.name} --outcome outcome"
    for line in (
        f"inspect {question}",
        f"select {question} --chi2-keep {cutoff} --out out",
        f"imbalance {question} --repeats 2 --out out",
        f"fit {question} --n-features 10 --selectors mcf-rfe --step 0.2 --out model.json",
        f"predict model.json {file.name} --out risks.csv",
    ):
        command = [sys.executable, "-m", "mcf", *line.split()]
        yield line.split()[0], seconds(subprocess.run, command, cwd=file.parent, check=True, capture_output=True)


@contextmanager
def browsing(folder: Path) -> Iterator[Visitor]:
    with sync_playwright() as playwright, dashboard(folder) as server:
        expect.set_options(timeout=600_000)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"]).new_page()
        page.set_default_timeout(600_000)
        visitor = Visitor(page, server.url)
        # A user takes a moment to find a file, and the workers warm up meanwhile.
        page.wait_for_timeout(8_000)
        yield visitor


def until(visitor: Visitor, action: Callable[[], Any], selector: str, text: str = "") -> float:
    started, shown = time.perf_counter(), "([own, text]) => document.querySelector(own)?.textContent.includes(text)"
    action()
    visitor.page.wait_for_function(shown, arg=[selector, text], polling=50)
    return time.perf_counter() - started


def study(visitor: Visitor, name: str, button: str, chart: str = "") -> Timings:
    """From the press to the first curve, if the study draws any as it goes, and to its end."""
    press = visitor.page.get_by_role("button", name=button).click
    first = until(visitor, press, f".st-key-chart-{chart} .legendtext" if chart else "body")
    if chart:
        yield f"{name}: first curve", first
    yield name, first + until(visitor, bool, "body", "Take it away")
    if chart:
        yield redraw(visitor)
    yield "report", seconds(visitor.download, "Report")
    yield "zip", seconds(visitor.download, "All tables")


def redraw(visitor: Visitor) -> tuple[str, float]:
    """The page drawn again by a click that computes nothing."""
    visitor.settle()
    unfold = visitor.page.locator("summary", has_text="Table and downloads").last
    unfold.scroll_into_view_if_needed()
    return "redraw", until(visitor, lambda: unfold.dispatch_event("click"), "body", "TIFF")


def through_browser(file: Path, _: int) -> Timings:
    """At the default cutoff and step."""
    with browsing(file.parent) as visitor:
        upload = partial(visitor.page.locator("input[type=file]").set_input_files, file)
        yield "upload", until(visitor, upload, "body", "Predicting")
        yield redraw(visitor)
        yield from study(visitor, "selectors", "Compare the five", "selector-roc")
        yield "features", seconds(visitor.go, "Features")
        yield redraw(visitor)
        visitor.go("Imbalance")
        visitor.slide("Repeats", "Home")
        yield from study(visitor, "imbalance", "Compare the methods", "roc")
        visitor.go("Panel")
        visitor.choose("Panel size", "10 measurements")
        yield from study(visitor, "panel", "Make the panel")


def without_a_file(folder: Path) -> Timings:
    """Start-up, the examples and the lessons."""
    run = partial(seconds, subprocess.run, cwd=folder, check=True, capture_output=True)
    select = "-m mcf select example:metabolomics --outcome diagnosis --positive IBD --out out"
    uncompiled = os.environ | {"NUMBA_CACHE_DIR": str(folder / "compiled")}
    yield "import", run([sys.executable, "-c", "import mcf"])
    yield "help", run([sys.executable, "-m", "mcf", "--help"])
    yield "first select", run([sys.executable, *select.split()], env=uncompiled)
    yield "next select", run([sys.executable, *select.split()], env=uncompiled)
    started = time.perf_counter()
    with dashboard(folder):
        yield "server listens", time.perf_counter() - started
    with browsing(folder) as visitor:
        yield "open records", seconds(visitor.press, "Medical records")
        yield from study(visitor, "selectors", "Compare the five", "selector-roc")
        visitor.go("Imbalance")
        yield from study(visitor, "imbalance", "Compare the methods", "roc")
        yield "lesson", until(visitor, partial(visitor.go, "Learn"), ".st-key-chart-ballots .bartext")


def show(title: str, timings: Timings) -> None:
    print(f"{title}: {', '.join(f'{step} {taken:.2f}' for step, taken in timings)}", flush=True)


def main() -> None:
    interfaces = {"python": through_python, "command": through_command, "browser": through_browser}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=["start", *SHAPES], default=["start", *SHAPES])
    parser.add_argument("--interfaces", nargs="+", choices=interfaces, default=list(interfaces))
    options = parser.parse_args()
    for shape in options.shapes:
        with tempfile.TemporaryDirectory() as folder:
            if shape == "start":
                show(shape, without_a_file(Path(folder)))
                continue
            *size, cutoff = SHAPES[shape]
            (file := Path(folder, "table.csv")).write_bytes(csv_bytes(random_table(*size)))
            for name in options.interfaces:
                show(f"{shape}, {name}", interfaces[name](file, cutoff))


if __name__ == "__main__":
    main()
