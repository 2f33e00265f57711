"""Repeated patients: AUC on noise, needless groups and the time of the check. `python -m benchmarks.repeats`."""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import mcf
from mcf.cohort.building import build_cohort
from mcf.cohort.copies import merged, originals, row_digests
from mcf.cohort.encoding import encode
from mcf.cohort.examples import EXAMPLES
from mcf.cohort.groups import find_patients
from mcf.cohort.kinds import sort_columns
from mcf.cohort.question import Question, resolve_outcome
from mcf.tables import read_path
from tests.repeats import FORMS, repeated
from tests.samples import noise

TOLERANCE = 0.03
SHAPES = ((300, 40), (200, 20_000), (10_000, 1_000), (100_000, 50))


def auc(table: pd.DataFrame, group: str | None) -> float:
    setting = {"selectors": ["aw-lr"], "classifiers": ["logistic"], "sizes": [20], "folds": 5, "jobs": 1}
    return float(mcf.compare_selectors(table, "status", "case", group=group, **setting).summary["auc"].mean())


def noise_aucs(draws: int) -> pd.DataFrame:
    """One person's rows correlate at 0.5 to 0.95, in tables of 40 to 100 people and 20 to 60 columns."""
    rng, records = np.random.default_rng(0), []
    for seed in range(draws):
        form = FORMS[seed % len(FORMS)]
        table, _ = repeated(form, seed, rng.uniform(0.5, 0.95), rng.integers(40, 101), rng.integers(20, 61))
        records.append({"form": form, "grouped": auc(table, None), "ungrouped": auc(table, "")})
    return pd.DataFrame(records)


def needless_groups(folder: Path) -> None:
    """Groups beyond those of a `patient` column and of exact copies. With none, the folds and AUCs cannot move."""
    for path in sorted(folder.glob("*.csv.gz")):
        table = read_path(path).table
        cohort = build_cohort(table, Question("outcome"))
        known = table["patient"].iloc[cohort.rows] if "patient" in table else None
        needed = merged(
            originals(cohort.X, row_digests(cohort.X)), *([] if known is None else [pd.factorize(known)[0]])
        )
        print(f"{path.name}: {len(cohort.y)} rows, {cohort.groups.max() + 1} groups, {needed.max() + 1} expected")


def seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(3))


def print_cost(label: str, table: pd.DataFrame, question: Question) -> None:
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder) / "table.csv", index=False)
        whole = seconds(lambda: build_cohort(read_path(path).table, question))
        table = read_path(path).table
    outcome, kinds = resolve_outcome(table, question), sort_columns(table, question)
    encoded = encode(table, outcome.rows, kinds.numbers, kinds.categories)
    check = seconds(lambda: find_patients(table, outcome, encoded, kinds, question))
    print(f"{label}: the check takes {check:.3f} s of {whole:.3f} s, and adds {check / (whole - check):.0%}")


def costs() -> None:
    for rows, columns in SHAPES:
        table = noise(rows, columns, seed=0)
        print_cost(f"{rows:,} × {columns:,} decimals", table.round(3), Question("outcome"))
        counts = (table * 30 + 200).astype(int).assign(outcome=table["outcome"])
        print_cost(f"{rows:,} × {columns:,} whole numbers", counts, Question("outcome"))
    for form in ("text", "suffix", "no key"):
        table, _ = repeated(form, 0, 0.9, people=33_000, columns=50)
        print_cost(f"{len(table):,} × 50 with repeats ({form})", table, Question("status", ("case",)))
    print_cost("records", mcf.example("records"), EXAMPLES["records"].cohort().question)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["noise", "tables", "time"], nargs="?", default="noise")
    parser.add_argument("--draws", type=int, default=200)
    parser.add_argument("--folder", type=Path, default=Path(), help="tables with an `outcome` column, as .csv.gz")
    options = parser.parse_args()
    if options.part == "tables":
        needless_groups(options.folder)
    elif options.part == "time":
        costs()
    else:
        aucs = noise_aucs(options.draws)
        print(aucs.groupby("form", sort=False).mean().round(3))
        print(f"Mean AUC over {options.draws} tables: {aucs['grouped'].mean():.3f}")
        raise SystemExit(bool(abs(aucs["grouped"].mean() - 0.5) > TOLERANCE))


if __name__ == "__main__":
    main()
