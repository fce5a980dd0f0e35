"""Real recordings, with perf as the oracle."""

import re
import subprocess
import sys
from collections import Counter

import pytest
from support import (
    PROFMILL,
    ROOT,
    compile_program,
    fold,
    profmill,
    profmill_json,
    record,
    run,
    share,
)

FRAME = re.compile(r"\t +\w+ (.*)\+(0x\w+) \((.*)\)")


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    flags = ("-O1", "-g", "-fno-omit-frame-pointer")
    return compile_program(tmp_path_factory.mktemp("split") / "split", "split.c", *flags)


def assert_split(stacks):
    for function, known in dict(sixty=0.6, thirty=0.3, ten=0.1).items():
        assert share(
            stacks, lambda stack: stack[-4:] == ("main", "work", function, "spin")
        ) == pytest.approx(known, abs=0.04)


@pytest.mark.parametrize("options", ["", "-z", "--threads", "--threads -z", "-e task-clock"])
def test_the_known_split_in_every_mode(options, split, tmp_path):
    path = record(
        tmp_path / "data", [split, 300], "--call-graph", "dwarf,1024", "-F", 9973, *options.split()
    )
    assert_split(fold(path))


def test_a_pipe_from_perf(split, tmp_path):
    record(tmp_path / "data", ["true"])
    command = [
        "perf",
        "record",
        "-N",
        "-e",
        "cpu-clock",
        "--call-graph",
        "dwarf,1024",
        "-F9973",
        "-o",
        "-",
        split,
        "300",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as perf:
        assert_split(fold("-", stdin=perf.stdout))


def perf_is_our_model():
    """Other versions differ in their columns, their addresses and their demangling."""
    return run("perf", "--version").stdout.startswith("perf version 6.1.")


def named_frames(text):
    """By sample: each frame's function, offset and module."""
    blocks = (block.splitlines() for block in text.split("\n\n") if block.strip())
    samples = (
        [match.groups() for match in map(FRAME.match, lines[1:]) if match] for lines in blocks
    )
    # perf stretches _init over the PLT stubs that follow it.
    return [[frame for frame in frames if frame[0] != "_init"] for frames in samples]


def plain(frame):
    name, offset, module = frame
    return re.sub(r"@@?GLIBC.*|\.llvm\.\d+|::h[0-9a-f]{16}", "", name), offset, module


WORKLOADS = ROOT / "bench/workloads"
PROGRAMS = {
    "cpython": lambda folder: [sys.executable, WORKLOADS / "interpreter.py", 0.6],
    "rust": lambda folder: [
        compile_program(folder / "app", WORKLOADS / "words.rs", "-O", "-g", compiler="rustc"),
        1,
    ],
    "c++": lambda folder: [
        compile_program(folder / "app", "names/containers.cc", "-O2", "-g", compiler="g++")
    ],
    "signals": lambda folder: [compile_program(folder / "app", "signals.c", "-O2")],
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_we_have_every_frame_that_perf_names(name, tmp_path):
    path = record(
        tmp_path / "data", PROGRAMS[name](tmp_path), "--call-graph", "dwarf,16384", "-F", 1500
    )
    flags = ["--no-inline"] if perf_is_our_model() else ["--no-inline", "--no-demangle"]
    theirs = named_frames(run("perf", "script", *flags, "-i", path).stdout)
    ours = named_frames(profmill("script", *flags, path).stdout)
    assert len(ours) == len(theirs) > 100
    missing = [Counter(map(plain, a)) - Counter(map(plain, b)) for a, b in zip(theirs, ours)]
    assert sum(map(bool, missing)) <= 0.005 * len(ours) + 2, sum(missing, Counter()).most_common(5)
    if name == "signals":
        stacks = fold(path)
        assert share(stacks, lambda stack: "main" in stack and "handler" in stack) > 0.2
        handled = {stack: weight for stack, weight in stacks.items() if "handler" in stack}
        assert share(handled, lambda stack: "main" in stack) > 0.98


@pytest.mark.parametrize("options", [["-g"], ["-g", "--sample-cpu"], []])
def test_script_is_perf_script(options, split, tmp_path):
    path = record(tmp_path / "data", [split, 30], "-e", "cpu-clock:u", *options)
    theirs = run("perf", "script", "--no-inline", "-i", path).stdout.splitlines()
    ours = profmill("script", "--no-inline", path).stdout.splitlines()
    assert len(ours) == len(theirs) > 50
    if not perf_is_our_model():
        ours, theirs = (
            [" ".join(re.sub(r"^\t +\w+", "", line).split()) for line in lines]
            for lines in (ours, theirs)
        )
    assert [
        (a, b) for a, b in zip(ours, theirs) if a != b and "ld-linux" not in a and "libc" not in a
    ] == []


def test_top_and_any_number_of_threads(split, tmp_path):
    path = record(tmp_path / "data", [split, 50], "--call-graph", "dwarf,1024")
    stacks, top = fold(path), profmill_json("top", path)
    assert top["weight"] == sum(stacks.values()) == sum(row["self"] for row in top["rows"])
    for row in (row for row in top["rows"] if row["module"] == "split" and row["name"] != "_start"):
        assert row["total"] == sum(
            weight for stack, weight in stacks.items() if row["name"] in stack[1:]
        )
    assert [row["name"] for row in profmill_json("top", path, "--callers", "spin")["rows"]] == [
        "sixty",
        "thirty",
        "ten",
    ]
    assert profmill_json("top", path, "--by", "line")["rows"][0]["name"].endswith("split.c:17")
    assert re.search(r"work.*\n.* sixty", profmill("top", path, "--tree").stdout)
    for form in ("html", "pprof", "firefox", "script", "perf"):
        outputs = {
            run(PROFMILL, "export", path, "-o-", "--to", form, "-j", jobs, text=False).stdout
            for jobs in (1, 2, 7)
        }
        assert len(outputs) == 1
