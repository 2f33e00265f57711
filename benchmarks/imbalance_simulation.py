"""The paper's whole grid, and how far each method falls short of θ.

python -m benchmarks.imbalance_simulation [--repeats 100] [--seed 0] [--jobs N]
"""

import argparse

from mcf import simulate
from mcf.settings.imbalance import PAPER_METHODS
from mcf.studies.simulation import Simulation
from mcf.views.simulation import grid_table


def describe(simulation: Simulation) -> None:
    shortfalls = simulation.summary.groupby("method")["shortfall"].mean().sort_values()
    print(grid_table(simulation).to_string(index=False), shortfalls.round(4), sep="\n\n")
    share = shortfalls["shrinkage"] / shortfalls[list(PAPER_METHODS)].min()
    print(f"Shrinkage falls short by {share:.3f} of what the best of the five does (target: 2/3, aim: 1/2)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    for name in ("--repeats", "--seed", "--jobs"):
        parser.add_argument(name, type=int)
    describe(simulate(**vars(parser.parse_args())))


if __name__ == "__main__":
    main()
