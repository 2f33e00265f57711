"""A class of 30 on one server, beside one big experiment: `python -m benchmarks.load`.

Each visitor opens an example, compares the selectors and then walks the screens, pausing to read between clicks.
Ten use a seed of their own. Every verdict is checked against the same study run in Python.
"""

import argparse
import asyncio
import random
import tempfile
import time
from contextlib import suppress
from html import escape
from pathlib import Path

import numpy as np
import psutil

import mcf
from benchmarks.visitor import Visitor
from mcf.cohort.examples import EXAMPLES
from tests.servers import Running, dashboard

VISITORS, OWN_SETTINGS = 30, 10
SMALL_EXAMPLES = ("breast-cancer", "metabolomics")
WALK = ("Data", "Selectors", "Features", "Selectors")
FINISHED = "Download the feature list"


def expected_verdict(example: str, seed: int) -> str:
    question = EXAMPLES[example].question
    return escape(mcf.compare_selectors(mcf.example(example), question.outcome, question.positive, seed=seed).verdict())


async def visit(url: str, example: str, seed: int, pause: tuple[float, float], verdict: str) -> list[float]:
    """The response time of each page change. Raises on an error, or on a result that is not this visitor's."""
    visitor, times = await Visitor.arrive(url), []

    async def click(action: str, *arguments: object) -> None:
        await asyncio.sleep(random.uniform(*pause))
        taken = await getattr(visitor, action)(*arguments)
        if action == "go":
            times.append(taken)

    await click("press", EXAMPLES[example].label)
    await click("go", "Selectors")
    if seed:
        await click("enter", "Seed", seed)
    await click("press", "Compare the selectors")
    for screen in WALK:
        await click("go", screen)
    await visitor.wait_for(FINISHED)
    for screen in WALK:
        await click("go", screen)
    assert not visitor.errors, visitor.errors
    assert verdict in visitor.text(), f"{example} with seed {seed} shows another result"
    await visitor.press("Forget my data")
    await visitor.leave()
    return times


async def peak_memory(server: Running, peak: list[int]) -> None:
    while True:
        with suppress(psutil.NoSuchProcess):
            peak[0] = max(peak[0], sum(process.memory_info().rss for process in server.family()))
        await asyncio.sleep(0.5)


async def measure(server: Running, pause: tuple[float, float], verdicts: dict, cast: list[tuple[str, int]]) -> None:
    async def everyone(visits: list[tuple[str, int]]) -> list[float]:
        walks = (visit(server.url, example, seed, pause, verdicts[example, seed]) for example, seed in visits)
        return [seconds for times in await asyncio.gather(*walks) for seconds in times]

    # The first visit pays for imports, so it counts for neither side.
    await visit(server.url, "breast-cancer", 0, (0, 0), verdicts["breast-cancer", 0])
    alone = [seconds for each in cast[:4] for seconds in await visit(server.url, *each, (0.2, 0.5), verdicts[each])]
    peak, started = [0], time.perf_counter()
    watcher = asyncio.create_task(peak_memory(server, peak))
    together = await everyone(cast)
    watcher.cancel()
    print(f"{len(cast)} visitors finished in {time.perf_counter() - started:.0f} s with no error and the right results")
    for name, times in (("alone", alone), ("together", together)):
        print(f"{name:>9}: median {np.median(times):.3f} s, 95th percentile {np.percentile(times, 95):.3f} s")
    print(f"Ratio at the 95th percentile: {np.percentile(together, 95) / np.percentile(alone, 95):.1f} (target: 3)")
    print(f"Peak memory of the server and its workers: {peak[0] / 1e9:.2f} GB (target: 4)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pause", type=float, nargs=2, default=(1, 5), help="least and most seconds between clicks")
    pause = parser.parse_args().pause
    random.seed(0)
    cast = [(SMALL_EXAMPLES[n % 2], n + 1 if n < OWN_SETTINGS else 0) for n in range(VISITORS)] + [("records", 0)]
    verdicts = {each: expected_verdict(*each) for each in set(cast)}
    with tempfile.TemporaryDirectory() as folder, dashboard(Path(folder)) as server:
        asyncio.run(measure(server, pause, verdicts, cast))


if __name__ == "__main__":
    main()
