"""Reading a file against pandas.read_csv or Arrow: `python -m benchmarks.reading [--large]`.

Each reader runs in a process of its own, so that the peak of memory is its own. Times are seconds on the clock
and of all processors together.
"""

import argparse
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from mcf.tables import read_path


def read_plainly(path: Path) -> pd.DataFrame:
    return pd.read_csv(path) if path.suffix == ".csv" else pyarrow.parquet.read_table(path).to_pandas()


READERS: dict[str, Callable[[Path], object]] = {"mcf": read_path, "plain": read_plainly}


def write_events(path: Path, rows: int, columns: int = 2204) -> None:
    random = np.random.default_rng(0)
    line = np.frombuffer(b"0," * (columns - 1) + b"0\n", np.uint8)
    with path.open("wb") as file:
        file.write(",".join(f"event_{j}" for j in range(columns)).encode() + b"\n")
        for start in range(0, rows, 1000):
            text = np.tile(line, (min(1000, rows - start), 1))
            text[:, ::2] += random.random((len(text), columns)) < 0.05
            file.write(text.tobytes())


def write_omics(path: Path, rows: int = 200, columns: int = 50_000, decimals: int | None = 4) -> None:
    values = np.random.default_rng(0).normal(10, 3, (columns, rows))
    values = values if decimals is None else values.round(decimals)
    table = {"sample": [f"S{i}" for i in range(rows)], "outcome": np.arange(rows) % 2}
    pyarrow.csv.write_csv(pa.table(table | {f"gene_{j}": column for j, column in enumerate(values)}), path)


def write_registry(path: Path, rows: int = 100_000) -> None:
    random = np.random.default_rng(0)
    table = {"id": [f"P{i}" for i in range(rows)], "seen": np.datetime64("2020-01-01") + random.integers(0, 999, rows)}
    for j in range(16):
        table[f"lab_{j}"] = np.where(random.random(rows) < 0.1, np.nan, random.lognormal(2, 1, rows).round(2))
        table[f"count_{j}"] = random.poisson(20, rows)
        table[f"answer_{j}"] = random.choice(["yes", "no", "unknown"], rows)
    pd.DataFrame(table).to_csv(path, index=False)


def write_mixed(path: Path) -> None:
    from benchmarks.interfaces import random_table

    random_table(100_000, 50, 0.1).to_csv(path, index=False)


def write_genotypes(path: Path, rows: int = 500, columns: int = 5000) -> None:
    calls = np.random.default_rng(0).choice(["AA", "AG", "GG"], (rows, columns))
    pd.DataFrame(calls).add_prefix("snp_").to_csv(path, index=False)


def write_parquet(write: Callable[[Path], None], path: Path) -> None:
    write(text := path.with_suffix(".csv"))
    pyarrow.parquet.write_table(pyarrow.csv.read_csv(text), path)


def peak_bytes(whose: str = "RUSAGE_SELF") -> int:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(getattr(resource, whose)).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def measure(reader: str, path: Path) -> tuple[float, float, int]:
    clock, processor = time.perf_counter(), time.process_time()
    READERS[reader](path)
    return time.perf_counter() - clock, time.process_time() - processor, peak_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="also read the 470 MB table")
    tables: dict[str, Callable[[Path], None]] = {
        "10,627 × 2,204, 0/1": partial(write_events, rows=10_627),
        "200 × 50,000, decimals": write_omics,
        "200 × 20,000, 17 digits": partial(write_omics, columns=20_000, decimals=None),
        "10,000 × 300, 17 digits": partial(write_omics, rows=10_000, columns=300, decimals=None),
        "10,000 × 1,000, 17 digits": partial(write_omics, rows=10_000, columns=1000, decimals=None),
        "100,000 × 50, mixed": write_mixed,
        "100,000 × 50, IDs, dates": write_registry,
        "500 × 5,000, text": write_genotypes,
    }
    for name in ("10,000 × 300, 17 digits", "10,000 × 1,000, 17 digits", "100,000 × 50, IDs, dates"):
        tables[f"{name}, Parquet"] = partial(write_parquet, tables[name])
    if parser.parse_args().large:
        tables["106,270 × 2,204, 0/1"] = partial(write_events, rows=106_270)
    print(f"{'table':36}" + "".join(f"{f'{key} {unit}':>12}" for key in READERS for unit in ("s", "CPU s", "MB")))
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, pool:
        for name, write in tables.items():
            path = Path(folder) / ("table.parquet" if name.endswith("Parquet") else "table.csv")
            pool.submit(write, path).result()
            results = (pool.submit(measure, key, path).result() for key in READERS)
            print(f"{name:36}" + "".join(f"{clock:12.2f}{cpu:12.2f}{peak / 1e6:12.0f}" for clock, cpu, peak in results))


if __name__ == "__main__":
    main()
