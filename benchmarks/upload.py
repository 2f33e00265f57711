"""One visitor's pages while another uploads a large table: `python -m benchmarks.upload`."""

import asyncio
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from benchmarks.visitor import Visitor
from mcf.cohort.examples import EXAMPLES
from tests.servers import Running, dashboard


def large_table(rows: int = 4000, columns: int = 300) -> bytes:
    random = np.random.default_rng(0)
    table = {"outcome": random.integers(0, 2, rows)}
    for j in range(columns):
        table[f"lab_{j}"] = random.lognormal(2, 1, rows).round(2)
        table[f"snp_{j}"] = random.choice(["AA", "AG", "GG"], rows)
    return pd.DataFrame(table).to_csv(index=False).encode()


async def browse(visitor: Visitor, name: str, is_over: Callable[[list[float]], bool]) -> None:
    times: list[float] = []
    while not is_over(times):
        times.append(await visitor.redraw())
        await asyncio.sleep(0.1)
    print(f"{name}: {len(times)} pages, median {np.median(times):.3f} s, slowest {max(times):.3f} s")


async def measure(server: Running, content: bytes) -> None:
    url, process = server.url, psutil.Process(server.process.pid)
    bystander, uploader = await Visitor.arrive(url), await Visitor.arrive(url)
    await bystander.press(EXAMPLES["breast-cancer"].label)
    await browse(bystander, "While the workers start", lambda times: len(times) >= 12)
    await browse(bystander, "Alone", lambda times: len(times) >= 12)
    used = sum(process.cpu_times()[:2])
    started, upload = time.perf_counter(), asyncio.create_task(uploader.upload("Your table", "large.csv", content))
    await browse(bystander, "During the upload", lambda times: upload.done())
    await upload
    assert not uploader.errors, uploader.errors
    assert "4,000 rows" in uploader.text()
    print(f"{len(content) / 1e6:.0f} MB were sent, read, checked and shown in {time.perf_counter() - started:.1f} s")
    print(f"The process that serves pages used {sum(process.cpu_times()[:2]) - used:.1f} processor seconds meanwhile")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, dashboard(Path(folder)) as server:
        asyncio.run(measure(server, large_table()))
