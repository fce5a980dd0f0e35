"""Exported files, in the programs that read them."""

import gzip
import json
import os
import re
import tempfile

import pytest
from support import (
    ROOT,
    compile_program,
    fold,
    need,
    need_node_modules,
    profmill,
    profmill_json,
    record,
    run,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    program = compile_program(folder / "split", "split.c", "-O2", "-g")
    record(folder / "perf.data", ["sh", "-c", f"{program} 100; true"], "--call-graph", "dwarf")
    names = ("json", "json.gz", "pb.gz", "data", "folded", "txt", "html", "svg")
    profmill("export", *(f"-oout.{name}" for name in names), cwd=folder)
    return folder


def counts(folder, *options):
    """Without names that several files have, since readers merge those."""
    rows = profmill_json("top", "--weight", "samples", *options, cwd=folder)["rows"]
    names = [row["name"] for row in rows]
    return {
        row["name"]: (row["self"], row["total"]) for row in rows if names.count(row["name"]) == 1
    }


def test_outputs_equal_those_of_their_own_commands(folder):
    assert (folder / "out.folded").read_text() == profmill("fold", cwd=folder).stdout
    assert (folder / "out.txt").read_text() == profmill("script", cwd=folder).stdout
    assert (
        gzip.decompress((folder / "out.json.gz").read_bytes()) == (folder / "out.json").read_bytes()
    )


@pytest.mark.parametrize("name", ["pb.gz", "data", "folded", "txt"])
def test_what_we_write_reads_back(name, folder):
    expected = fold(folder / "perf.data")
    if name == "txt":  # its layout has no place for the mark
        expected = sum(
            (
                type(expected)({tuple(f for f in s if f != "[truncated]"): w})
                for s, w in expected.items()
            ),
            type(expected)(),
        )
    assert fold(folder / f"out.{name}") == expected


@pytest.mark.parametrize("options", [[], ["-symbolize=none"]])
def test_pprof_shows_what_top_prints(options, folder):
    need("go")
    command = ("go", "tool", "pprof", *options, "-nodefraction=0", "-sample_index=0")
    table = run(*command, "-top", folder / "out.pb.gz").stdout
    rows = re.findall(
        r"(?m)^ *(\d+) +\S+% +\S+% +(\d+) +\S+% +(.*?)(?: \((?:partial-)?inline\))?$", table
    )
    assert {name: (int(flat), int(total)) for flat, total, name in rows}.items() >= counts(
        folder
    ).items()
    raw = run(*command, "-raw", folder / "out.pb.gz").stdout
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", folder / "split").stdout)[1]
    assert build_id in raw and "split.c:17" in raw and "thread:[split]" in raw


def test_a_profile_of_gos_own_is_read(tmp_path):
    need("go")
    (tmp_path / "main.go").write_text(
        'package main\nimport ("os"; "runtime"; "runtime/pprof")\nvar kept [][]byte\nfunc main() {'
        " runtime.MemProfileRate = 1; for i := 0; i < 100; i++ { kept = append(kept, make([]byte,"
        " 4096)) }\nruntime.GC(); pprof.WriteHeapProfile(os.Stdout) }\n"
    )
    (tmp_path / "heap").write_bytes(run("go", "run", "main.go", cwd=tmp_path, text=False).stdout)
    top = profmill_json("top", tmp_path / "heap")
    assert (top["event"], top["unit"], top["rows"][0]["name"]) == (
        "inuse_space",
        "bytes",
        "main.main",
    )
    assert top["rows"][0]["self"] >= 409600
    assert (
        100
        <= profmill_json("top", tmp_path / "heap", "--event", "alloc_objects")["rows"][0]["self"]
        < 200
    )


def test_firefox_profiler_shows_what_top_prints(folder):
    need_node_modules()
    program = ROOT / "node_modules/.bin/profiler-cli"
    if run(program, "--version", status=None).returncode:
        pytest.skip("profiler-cli does not run on this version of Node")
    profmill("export", "--comm", "split", "-o", "split.json.gz", cwd=folder)
    with tempfile.TemporaryDirectory(dir="/tmp") as session:  # a socket's path must be short
        env = dict(os.environ, PROFILER_CLI_SESSION_DIR=session, PROFILER_CLI_NO_SYMBOLICATE="1")
        run(program, "load", folder / "split.json.gz", env=env)
        try:
            listing = run(
                program,
                *"thread functions --thread t-0 --limit 0 --include-idle --json".split(),
                env=env,
            )
        finally:
            run(program, "stop", env=env)
    functions = json.loads(listing.stdout)["functions"]
    found = {one["name"]: (one["selfSamples"], one["totalSamples"]) for one in functions}
    assert "sixty" in found and found.items() >= counts(folder, "--comm", "split").items()


def test_firefox_file_has_ids_times_and_lines(folder):
    profile = json.loads((folder / "out.json").read_text())
    shared, strings = profile["shared"], profile["shared"]["stringArray"]
    (library,) = (one for one in profile["libs"] if one["name"] == "split")
    identity = bytes.fromhex(library["codeId"])
    guid = identity[3::-1] + identity[5:3:-1] + identity[7:5:-1] + identity[8:16]
    assert library["breakpadId"] == guid.hex().upper() + "0"
    info = profmill_json("info", cwd=folder)
    latest = max(sum(thread["samples"]["timeDeltas"]) for thread in profile["threads"])
    assert latest == pytest.approx((info["end_ns"] - info["start_ns"]) / 1e6, abs=0.01)
    frames = shared["frameTable"]
    inlined = {
        (strings[shared["funcTable"]["name"][f]], line)
        for f, line, depth in zip(frames["func"], frames["line"], frames["inlineDepth"])
        if depth
    }
    assert ("spin", 17) in inlined
    sixty = int(re.search(r"(\w+) T sixty", run("nm", folder / "split").stdout)[1], 16)
    assert (
        shared["nativeSymbols"]["address"][
            shared["nativeSymbols"]["name"].index(strings.index("sixty"))
        ]
        == sixty
    )


def test_perf_reads_our_data_and_it_is_small(folder):
    assert (folder / "out.data").stat().st_size * 24 < (folder / "perf.data").stat().st_size
    piped = profmill("export", "-o-", "--to", "perf", cwd=folder, text=False).stdout
    (folder / "piped.data").write_bytes(piped)
    assert fold(folder / "piped.data") == fold(folder / "perf.data")
    for name in ("out.data", "piped.data"):
        report = run(
            "perf",
            "report",
            "-i",
            name,
            "--stdio",
            "-n",
            "--no-children",
            "--sort=sym",
            "-gnone",
            cwd=folder,
        )
        assert (
            int(re.search(r"(\d+) +\[\.\] sixty", report.stdout)[1])
            == counts(folder, "--no-inline")["sixty"][0]
        )
        assert re.search(
            r" sixty\+.*\n.* work\+.*\n.* main\+",
            run("perf", "script", "--no-inline", "-i", name, cwd=folder).stdout,
        )


def test_what_an_input_lacks_is_named(folder):
    for name in ("x.data", "x.txt"):
        assert (
            "addresses" in profmill("export", "out.folded", "-o", name, cwd=folder, status=1).stderr
        )
        assert not (folder / name).exists()
    assert "mappings" in profmill("export", "out.txt", "-o", "x.data", cwd=folder, status=1).stderr
    assert (
        "different units" in profmill("top", "out.folded", "perf.data", cwd=folder, status=1).stderr
    )
    assert fold("out.pb.gz", "perf.data", cwd=folder) == fold("perf.data", "perf.data", cwd=folder)
