"""Whatever the input, commands and options agree with one another."""

import gzip
import json
import re
from collections import Counter

import pytest
from support import compile_program, fold, profmill, profmill_json, record, shared

# A file of ../shared, and its options. "@" stands for the file's folder.
PUBLIC = {
    "callgraph": "corpus/perf/quipper-callgraph-3.8.data",
    "events": "corpus/perf/quipper-hw-and-sw-3.4.data",
    "group": "corpus/perf/quipper-group-desc-4.14.data",
    "harvey": "cases/harvey/basic/trace.bin --elf @/kernel.elf",
    "redox": "cases/redox/v2-opt-user/kprof.txt --symbols @/syms.txt --ghz 2",
    "oprofile": (
        "cases/oprofile/per-cpu/opreport.txt --listing @/app.dis --sandbox-base 7f3a00000000"
    ),
}
MADE = ["perf.data", "out.data", "out.txt", "out.pb.gz", "out.folded"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agreement")
    app = compile_program(folder / "app", "split.c", "-O2", "-g")
    command = ["sh", "-c", '"$0" 10 & "$0" 20; wait', app]
    data = record(folder / "perf.data", command, "--call-graph", "dwarf,1024", "--sample-cpu")
    profmill("export", data, *(f"-o{folder / name}" for name in MADE[1:]))
    return folder


@pytest.fixture(params=[*MADE, *PUBLIC])
def source(request):
    """The input, and then its options."""
    if request.param in MADE:
        return [request.getfixturevalue("made") / request.param]
    name, *options = PUBLIC[request.param].split()
    path = shared(name)
    return [path, *(option.replace("@", str(path.parent)) for option in options)]


def top(*arguments):
    return profmill_json("top", "-n0", *arguments)


def test_every_view_has_the_same_total(source):
    stacks, table = fold(*source), top(*source)
    assert sum(stacks.values()) == table["weight"]
    assert sum(fold(*source, "--weight", "samples").values()) == table["samples"]
    for view in ([], ["--tree"], *(["--by", key] for key in ("module", "line", "thread"))):
        assert sum(row["self"] for row in top(*source, *view)["rows"]) == table["weight"], view
    assert profmill_json("doctor", *source)["samples"] == table["samples"]
    info = profmill_json("info", *source)
    assert info["samples"] == sum(event["samples"] for event in info["events"])
    assert info["samples"] >= table["samples"]


def test_annotations_add_up(source):
    result = profmill("annotate", *source, "-n3", "--no-inline", "--json", status=None)
    if source[0].suffix == ".folded":
        assert result.returncode == 1 and "addresses" in result.stderr
        return
    selves = {(row["name"], row["self"]) for row in top(*source, "--no-inline")["rows"]}
    for function in json.loads(result.stdout)["functions"]:
        assert (function["name"], sum(row["self"] for row in function["instructions"])) in selves


@pytest.mark.parametrize("option", ["--repair", "--no-inline", "--no-demangle", "-j1"])
def test_options_for_names_move_no_sample(source, option):
    plain, other = top(*source), top(*source, option)
    for key in ("samples", "weight", "event", "unit"):
        assert other[key] == plain[key]


def test_filters_split_the_samples(source):
    table = top(*source)
    source = [*source, "--event", table["event"]]
    whole = fold(*source)
    pattern = re.sub(r"([][\\.*+?(){}|^$])", r"\\\1", table["rows"][0]["name"])
    kept, dropped = (fold(*source, option, f"^{pattern}$") for option in ("--focus", "--ignore"))
    assert kept and kept + dropped == whole
    info = profmill_json("info", *source)
    if info["end_ns"] and info["end_ns"] > info["start_ns"]:
        middle = (info["start_ns"] + info["end_ns"]) // 2000
        seconds = f"{middle // 10**6}.{middle % 10**6:06}"
        early, late = f",{seconds}001", f"{seconds}002,"
        assert fold(*source, "--time", early) + fold(*source, "--time", late) == whole


def test_pipes_compression_and_merging(source, tmp_path):
    path, *options = source
    stacks = fold(*source)
    (tmp_path / "packed").write_bytes(gzip.compress(path.read_bytes(), 1))
    with open(tmp_path / "packed", "rb") as packed:
        assert fold("-", *options, stdin=packed) == stacks
    assert fold(path, path, *options) == stacks + stacks
    assert fold(path, tmp_path / "packed", *options, "--repair") == Counter(
        {stack: 2 * weight for stack, weight in fold(*source, "--repair").items()}
    )


def test_exports_read_back(source, tmp_path):
    outputs = [tmp_path / f"out.{suffix}" for suffix in ("pb.gz", "folded", "json", "html", "svg")]
    profmill("export", *source, *(f"-o{path}" for path in outputs))
    assert fold(outputs[0]) == fold(outputs[1]) == fold(*source)
    tracks = [thread["samples"] for thread in json.loads(outputs[2].read_text())["threads"]]
    count = sum(sum(track["weight"] or [1] * track["length"]) for track in tracks)
    assert count == top(*source)["samples"]


def test_nothing_differs_from_itself(source, tmp_path):
    outputs = [f"-o{tmp_path}/diff.{suffix}" for suffix in ("html", "svg", "folded")]
    profmill("diff", source[0], *source, *outputs, "--fail-above", 0)
    rows = profmill_json("diff", source[0], *source, "-n0")["rows"]
    assert sum(row["base_self"] for row in rows) == top(*source)["weight"]
    for row in rows:
        assert (row["base_self"], row["base_total"]) == (row["new_self"], row["new_total"])
        assert not row["significant"]
