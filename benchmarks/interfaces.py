"""Seconds for each feature through Python, the command and a real browser: `python -m benchmarks.interfaces`.

The tables are random, and nothing was tuned on them. The imbalance study runs two halves, and the panel has ten
features from MCF-RFE with a step of 20%. Everything else is at its default.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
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


def through_browser(file: Path, _: int) -> Timings:
    """At the default cutoff. A redraw is the page drawn again by a click that computes nothing."""
    with dashboard(file.parent) as server, sync_playwright() as playwright:
        expect.set_options(timeout=600_000)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"]).new_page()
        page.set_default_timeout(600_000)
        visitor = Visitor(page, server.url)

        def appears(text: str) -> None:
            page.wait_for_function("text => document.body.textContent.includes(text)", arg=text, polling=50)

        def until(click: Callable[[], Any], text: str) -> float:
            return seconds(lambda: (click(), appears(text)))

        def download(label: str) -> None:
            with page.expect_download():
                page.get_by_role("button", name=label).first.click()

        def redraw() -> float:
            visitor.settle()
            return until(page.locator("summary", has_text="Table and downloads").last.click, "The camera at")

        yield "upload", until(lambda: page.locator("input[type=file]").set_input_files(file), "Predicting")
        yield "redraw Data", redraw()
        first = until(page.get_by_role("button", name="Compare the five").click, "All features")
        yield "first curve", first
        yield "selectors", first + seconds(appears, "Download the feature list")
        yield "redraw Selectors", redraw()
        for label in ("Download the feature list", "Report", "All tables"):
            visitor.settle()
            yield label.lower(), seconds(download, label)
        visitor.go("Features")
        yield "redraw Features", redraw()


def main() -> None:
    interfaces = {"python": through_python, "command": through_command, "browser": through_browser}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--interfaces", nargs="+", choices=interfaces, default=list(interfaces))
    options = parser.parse_args()
    for shape in options.shapes:
        *size, cutoff = SHAPES[shape]
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "table.csv")).write_bytes(csv_bytes(random_table(*size)))
            for name in options.interfaces:
                timings = (f"{step} {taken:.2f}" for step, taken in interfaces[name](file, cutoff))
                print(f"{shape}, {name}: {', '.join(timings)}", flush=True)


if __name__ == "__main__":
    main()
