"""The recordings that several suites measure on."""

import sys
from pathlib import Path

from harness import WORKLOADS, Bench


def recursion(bench: Bench) -> Path:
    flags = ("-O2", "-g", "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer")
    return bench.build("recursion.c", *flags)


def frame_pointers(bench: Bench) -> Path:
    """About 600,000 samples on over 150,000 distinct chains."""
    # Some kernels drop much of what comes faster than 20,000 samples a second.
    return bench.record("recursion.data", [recursion(bench), 31], "-g", "-c", "50000", "-m", "16M")


def cpython(bench: Bench) -> Path:
    """About 30,000 samples with 16 kB of stack each."""
    command = [sys.executable, str(WORKLOADS / "interpreter.py"), "6"]
    return bench.record(
        "cpython.data", command, "--call-graph", "dwarf,16384", "-F", "5000", "-m", "16M"
    )


def rust(bench: Bench) -> Path:
    """About 2,000 samples, so that opening the debug info is most of the work."""
    program = bench.build("words.rs", "-O", "-g", compiler="rustc")
    return bench.record("rust.data", [program, 2], "--call-graph", "dwarf", "-F", "1000")
