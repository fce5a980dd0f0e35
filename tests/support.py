"""What the end-to-end tests share: running profmill, building programs and recording them."""

import json
import os
import shutil
import subprocess
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
PROGRAMS = ROOT / "tests" / "programs"
BUILD = Path(os.environ.get("PROFMILL_BUILD", ROOT / "build")).resolve()
PROFMILL = BUILD / "profmill"


def run(*command, status=0, text=True, timeout=240, **options):
    """Runs a command and checks its status, unless that is None."""
    if text:
        options.update(encoding="utf-8", errors="surrogateescape")
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, timeout=timeout, **options)
    assert status in (None, result.returncode), f"{result.stderr[-3000:]}\nfrom {words}"
    return result


def profmill(*arguments, **options):
    return run(PROFMILL, *arguments, **options)


def profmill_json(*arguments, **options):
    return json.loads(profmill(*arguments, "--json", **options).stdout)


def fold(*arguments, **options):
    """The folded stacks, as weights by tuples of names."""
    stacks = Counter()
    for line in profmill("fold", *arguments, **options).stdout.split("\n")[:-1]:
        stack, weight = line.rsplit(" ", 1)
        stacks[tuple(stack.split(";"))] += int(weight)
    return stacks


def share(stacks, wanted):
    """The part of the weight, from 0 to 1, whose stack satisfies a predicate."""
    return sum(weight for stack, weight in stacks.items() if wanted(stack)) / sum(stacks.values())


def need(*tools):
    """Skips the test unless these programs are installed."""
    for tool in tools:
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")


def shared(path):
    """A path in the folder of public recordings and cases, which may be absent."""
    if not (SHARED / path).exists():
        pytest.skip(f"../shared/{path} is absent")
    return SHARED / path


def compile_program(output, source, *flags, compiler="gcc"):
    """Builds a file of tests/programs, or any absolute path."""
    need(compiler)
    run(compiler, PROGRAMS / source, "-o", output, *flags)
    return output


@cache
def perf_may_record():
    trial = run("perf", "record", "-N", "-e", "cpu-clock", "-o", "-", "true", status=None)
    return trial.returncode == 0


def need_perf():
    need("perf")
    if not perf_may_record():
        pytest.skip("perf may not record here; see kernel.perf_event_paranoid")


def record(output, command, *options, **run_options):
    """Records a command with perf, leaving perf's build-id cache alone."""
    need_perf()
    event = () if "-e" in options else ("-e", "cpu-clock")
    run("perf", "record", "-N", *event, "-o", output, *options, "--", *command, **run_options)
    return output


def need_node_modules():
    need("node", "npm")
    if not (ROOT / "node_modules").exists():
        pytest.skip("the packages of package.json are not installed; run npm ci")
