"""Runs the benchmarks: profmill and its peers in one run, on recordings made here."""

import argparse
import importlib
import os
import sys
from pathlib import Path

from harness import ROOT, Bench, Unavailable

SUITES = [
    "reading",
    "scaling",
    "exports",
    "kernels",
    "live",
    "names",
    "diffs",
    "large",
]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}")
    parser.add_argument("--profmill", type=Path, default=ROOT / "build-release" / "profmill")
    parser.add_argument(
        "--work", type=Path, default=ROOT / "build-bench", help="where recordings are kept"
    )
    parser.add_argument("--repeats", type=int, default=5, help="runs to take the median of")
    parser.add_argument("--flamegraph", type=Path, help="a checkout of FlameGraph")
    arguments = parser.parse_args()
    for suite in set(arguments.suites) - set(SUITES):
        parser.error(f"there is no suite called {suite}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    os.environ.pop("DEBUGINFOD_URLS", None)
    arguments.work.mkdir(parents=True, exist_ok=True)
    flamegraph = arguments.flamegraph and arguments.flamegraph.resolve()
    bench = Bench(
        arguments.profmill.resolve(), arguments.work.resolve(), arguments.repeats, flamegraph
    )
    for suite in arguments.suites or SUITES:
        try:
            importlib.import_module(suite).run(bench)
        except Unavailable as reason:
            bench.note(f"the rest of {suite} is left out: {reason}")
    print(f"\n{len(bench.missed)} targets missed")
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
