"""From perf.data to stacks, against perf script and samply."""

import json
import shutil
from pathlib import Path

import recordings
from harness import Bench, Command, output_of


def introduce(bench: Bench, title: str, path: Path) -> None:
    samples = json.loads(output_of([bench.profmill, "info", "--json", path]))["samples"]
    bench.heading(f"{title}: {samples:,} samples, {path.stat().st_size / 1e6:,.0f} MB")


def perf_script(path: Path, inline: bool = False) -> Command:
    return ["perf", "script", "--inline" if inline else "--no-inline", "-i", path]


def frame_pointers(bench: Bench) -> None:
    path = recordings.frame_pointers(bench)
    introduce(bench, "Recursion with -g", path)
    floor_program = bench.build("floor.c", "-O2")
    bench.note(f"{int(output_of([floor_program, path])):,} distinct chains")
    peer = bench.measure(perf_script(path))
    fold = bench.measure([bench.profmill, "fold", "--no-inline", path])
    bench.speedup("fold, perf script (both --no-inline)", fold, peer, 10)
    for command in (["flame", "-o", "flame.html"], ["script"]):
        ours = bench.measure([bench.profmill, *command, "--no-inline", path])
        bench.speedup(f"{command[0]}, perf script (both --no-inline)", ours, peer, 10)
    floor = bench.measure([floor_program, path])
    detail = f"{fold.seconds:.3f} s vs {floor.seconds:.3f} s"
    distance = f"{fold.seconds / floor.seconds:.1f}x"
    bench.row("fold's time over only hashing each chain", detail, distance, "", True)


def dwarf(bench: Bench) -> None:
    path = recordings.cpython(bench)
    introduce(bench, "CPython with dwarf,16384", path)
    fold = bench.measure([bench.profmill, "fold", "--no-inline", path])
    peer = bench.measure(perf_script(path))
    bench.speedup("fold, perf script (both --no-inline)", fold, peer, 10)
    label = "fold --no-inline, samply import"
    if shutil.which("samply"):
        samply = bench.measure(["samply", "import", "--save-only", "-o", "samply.json", path])
        bench.speedup(label, fold, samply, 2)
    else:
        bench.absent(label, "samply")
    with_inlines(bench, path, 15)
    detail, ours = f"perf script: {peer.megabytes:.0f} MB", f"{fold.megabytes:.0f} MB"
    bench.row("memory of fold --no-inline", detail, ours, "under 64 MB", fold.megabytes < 64)


def with_inlines(bench: Bench, path: Path, at_least: float) -> None:
    ours = bench.measure([bench.profmill, "fold", path])
    peer = bench.measure(perf_script(path, inline=True))
    bench.speedup("fold, perf script --inline", ours, peer, at_least)


def run(bench: Bench) -> None:
    frame_pointers(bench)
    dwarf(bench)
    path = recordings.rust(bench)
    introduce(bench, "Rust with dwarf, a cold start", path)
    with_inlines(bench, path, 5)
