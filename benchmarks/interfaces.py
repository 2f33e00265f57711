"""Seconds for each feature through Python, the command and a real browser: `python -m benchmarks.interfaces`.

The tables and logs are random, and nothing was tuned on them. The imbalance study runs two halves, and every other
setting is at its default.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import mcf
from benchmarks import in_browser
from mcf.report.files import csv_bytes

# Rows, columns and share of events.
SHAPES = {
    "small": (300, 40, 0.3),
    "rare": (5_000, 100, 0.004),
    "wide": (200, 20_000, 0.4),
    "tall": (100_000, 50, 0.2),
    "dense": (10_000, 1_000, 0.3),
}
# Patients and events.
LOGS = {"short-log": (300, 6_000), "long-log": (20_000, 1_000_000)}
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


def random_log(patients: int, events: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A log of up to 2,000 codes over three years, and its patients."""
    rng, names = np.random.default_rng(patients), np.array([f"P{number}" for number in range(patients)])
    days = pd.date_range("2020-01-01", periods=1_100)
    log = {
        "patient_id": rng.choice(names, events),
        "date": rng.choice(days, events),
        "code": [f"C{number % 2_000}" for number in rng.zipf(1.2, events)],
    }
    people = {
        "patient_id": names,
        "cutoff": rng.choice(days[700:], patients),
        "outcome": rng.integers(2, size=patients),
    }
    return pd.DataFrame(log), pd.DataFrame(people)


def seconds(action: Callable[..., Any], *arguments: Any, **named: Any) -> float:
    started = time.perf_counter()
    action(*arguments, **named)
    return time.perf_counter() - started


def command(folder: Path, line: str, **options: Any) -> float:
    program = [sys.executable, "-m", "mcf", *line.split()]
    return seconds(subprocess.run, program, cwd=folder, check=True, capture_output=True, **options)


def table_in_python(folder: Path) -> Timings:
    yield "open", seconds(mcf.read_table, folder / "table.csv")
    table = mcf.read_table(folder / "table.csv")
    yield "selectors", seconds(mcf.compare_selectors, table, "outcome")
    yield "imbalance", seconds(mcf.compare_imbalance, table, "outcome", repeats=2)
    started = time.perf_counter()
    model = mcf.fit_panel(table, "outcome").model
    yield "panel", time.perf_counter() - started
    yield "predict", seconds(model.predict, table)


def table_by_command(folder: Path) -> Timings:
    question = "table.csv --outcome outcome"
    for step, line in {
        "open": f"inspect {question}",
        "selectors": f"select {question} --out selectors --no-print",
        "replay": "replay selectors/run.json --out again --no-print",
        "imbalance": f"imbalance {question} --repeats 2 --out imbalance --no-print",
        "panel": f"fit {question} --out model.json",
        "panel with the submission": f"fit {question} --out model.json --report report",
        "predict": "predict model.json table.csv --out risks.csv",
    }.items():
        yield step, command(folder, line)


def log_in_python(folder: Path) -> Timings:
    log, patients = folder / "log.csv", folder / "patients.csv"
    with warnings.catch_warnings(action="ignore"):
        yield "build", seconds(mcf.read_events, log, "outcome", patients=patients, cutoff="cutoff")


def log_by_command(folder: Path) -> Timings:
    line = "events log.csv --patients patients.csv --outcome outcome --cutoff cutoff --out built.parquet"
    yield "build", command(folder, line)


def starting(folder: Path) -> Timings:
    """A first run finds no compiled code, as after an installation."""
    yield "help", command(folder, "--help")
    select = "select example:metabolomics --outcome diagnosis --positive IBD --out out --no-print"
    uncompiled = os.environ | {"NUMBA_CACHE_DIR": str(folder / "for the command")}
    yield "first select", command(folder, select, env=uncompiled)
    yield "next select", command(folder, select, env=uncompiled)
    yield from in_browser.first_visit(folder, os.environ | {"NUMBA_CACHE_DIR": str(folder / "for the server")})


def ways_through(shape: str, folder: Path) -> dict[str, Callable[[Path], Timings]]:
    """Writes the shape's files to the folder."""
    if shape in SHAPES:
        (folder / "table.csv").write_bytes(csv_bytes(random_table(*SHAPES[shape])))
        return {"python": table_in_python, "command": table_by_command, "browser": in_browser.table}
    if shape in LOGS:
        for name, table in zip(("log.csv", "patients.csv"), random_log(*LOGS[shape]), strict=True):
            table.to_csv(folder / name, index=False)
        return {"python": log_in_python, "command": log_by_command, "browser": in_browser.log}
    return {"browser": {"start": starting, "examples": in_browser.examples, "lessons": in_browser.lessons}[shape]}


def main() -> None:
    shapes, interfaces = ["start", "examples", "lessons", *LOGS, *SHAPES], ["python", "command", "browser"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=shapes, default=shapes)
    parser.add_argument("--interfaces", nargs="+", choices=interfaces, default=interfaces)
    options = parser.parse_args()
    # Python's times are those of a process that has its libraries loaded.
    tiny = random_table(60, 12, 0.5)
    mcf.compare_selectors(tiny, "outcome", folds=2)
    mcf.compare_imbalance(tiny, "outcome", repeats=2)
    mcf.fit_panel(tiny, "outcome", folds=2)
    for shape in options.shapes:
        with tempfile.TemporaryDirectory() as folder:
            for name, timings in ways_through(shape, Path(folder)).items():
                if name in options.interfaces:
                    taken = ", ".join(f"{step} {taken:.1f}" for step, taken in timings(Path(folder)))
                    print(f"{shape}, {name}: {taken}", flush=True)


if __name__ == "__main__":
    main()
