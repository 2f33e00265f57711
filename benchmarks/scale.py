"""`mcf select` on a CSV of the first paper's size, and on one ten times as long: `python -m benchmarks.scale`."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from mcf.cohort.simulated import medical_records
from mcf.report.files import csv_bytes


def measure(patients: int) -> tuple[float, float]:
    """Seconds, and peak memory in GB with any workers, from the file to the written results."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "table.csv").write_bytes(csv_bytes(medical_records(patients).table))
        command = [sys.executable, "-m", "mcf", "select", "table.csv", "--outcome", "nephritis", "--out", "out"]
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
            time.sleep(0.02)
        assert process.returncode == 0
        return time.perf_counter() - started, peak / 1e9


if __name__ == "__main__":
    for rows in (10_627, 106_270):
        print("{:,} × 2,204: {:.1f} s, {:.2f} GB".format(rows, *measure(rows)), flush=True)
