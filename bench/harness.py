"""What the benchmarks share: recordings, timing, and rows of ratios.

A suite is a module with `def run(bench: Bench) -> None`; run.py lists them.
"""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORKLOADS = ROOT / "bench" / "workloads"

Command = Sequence[str | Path | int | float]


class Unavailable(Exception):
    """A tool that a suite needs is not installed."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the most that was resident


def need(*tools: str) -> None:
    for tool in tools:
        if not shutil.which(tool):
            raise Unavailable(f"{tool} is not installed")


def words(command: Command) -> list[str]:
    return [str(word) for word in command]


def output_of(command: Command, timeout: float | None = None) -> str:
    return subprocess.run(
        words(command), check=True, capture_output=True, text=True, timeout=timeout
    ).stdout


@dataclass
class Bench:
    profmill: Path
    work: Path  # for workloads and recordings, which are made only if they are missing
    repeats: int
    flamegraph: Path | None  # a checkout of Brendan Gregg's FlameGraph
    missed: list[str] = field(default_factory=list)

    def run_once(self, command: Command, piped: Path | None = None) -> Cost:
        """Output goes to /dev/null. The home is new each time, so no tool keeps a cache."""
        need("time")
        home, usage = self.work / "home", self.work / "usage"
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir()
        feeder = subprocess.Popen(["cat", piped], stdout=subprocess.PIPE) if piped else None
        start = time.perf_counter()
        # A child of ours would start out with our own peak memory; one of `time` does not.
        result = subprocess.run(
            words(["time", "-f", "%M", "-o", usage, *command]),
            stdin=feeder.stdout if feeder else subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env={**os.environ, "HOME": str(home), "XDG_CACHE_HOME": str(home)},
            cwd=self.work,
        )
        seconds = time.perf_counter() - start
        if feeder:
            feeder.communicate()
        if result.returncode:
            raise RuntimeError(f"{words(command)} failed: {result.stderr[-2000:]!r}")
        return Cost(seconds, int(usage.read_text().split()[-1]) / 1024)

    def measure(self, command: Command, piped: Path | None = None) -> Cost:
        return self.compare(command, piped=piped)[0]

    def compare(self, *commands: Command, piped: Path | None = None) -> list[Cost]:
        """The median of several runs of each, in turns, so that a machine's drift hits all alike.

        A command that takes over twenty seconds runs once.
        """
        runs: list[list[Cost]] = [[] for _ in commands]
        for _ in range(self.repeats):
            for command, costs in zip(commands, runs):
                if not costs or costs[0].seconds < 20:
                    costs.append(self.run_once(command, piped))
        return [
            Cost(
                statistics.median(cost.seconds for cost in costs),
                statistics.median(cost.megabytes for cost in costs),
            )
            for costs in runs
        ]

    def build(self, source: str, *flags: str, compiler: str = "gcc") -> Path:
        """Compiles a file of bench/workloads."""
        need(compiler)
        program = self.work / Path(source).stem
        if not program.exists():
            output_of([compiler, WORKLOADS / source, "-o", program, *flags])
        return program

    def record(self, name: str, command: Command, *options: str) -> Path:
        need("perf")
        path = self.work / name
        if not path.exists():
            partial = self.work / f"{name}.partial"
            recorder = ["perf", "record", "-q", "-N", "-e", "cpu-clock", *options]
            output_of([*recorder, "-o", str(partial), "--", *command])
            partial.rename(path)
        return path

    def heading(self, text: str) -> None:
        print(f"\n{text}", flush=True)

    def note(self, text: str) -> None:
        print(f"  {text}", flush=True)

    def row(self, label: str, detail: str, value: str, target: str, met: bool) -> None:
        verdict = f"{target}{'' if met else '  MISSED'}"
        self.note(f"{label:<52} {detail:<28} {value:>8}  {verdict}".rstrip())
        if not met:
            self.missed.append(label)

    def speedup(self, label: str, ours: Cost, peer: Cost, at_least: float = 0) -> None:
        ratio = peer.seconds / ours.seconds
        detail = f"{ours.seconds:.3f} s vs {peer.seconds:.3f} s"
        target = f"at least {at_least:g}x" if at_least else ""
        self.row(label, detail, f"{ratio:.1f}x", target, ratio >= at_least)

    def at_most(self, label: str, ours: float, other: float, unit: str, limit: float) -> None:
        detail = f"{ours:.3g} {unit} vs {other:.3g} {unit}"
        ratio = ours / other
        self.row(label, detail, f"{ratio:.2f}x", f"at most {limit:.3g}x", ratio <= limit)

    def absent(self, label: str, peer: str) -> None:
        self.note(f"{label:<52} {peer} is not installed")
