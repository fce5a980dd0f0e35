"""From perf.data to stacks, against perf script and samply."""

import json
import shutil
from pathlib import Path

import recordings
from harness import Bench, Command, Cost, output_of


def introduce(bench: Bench, title: str, path: Path) -> None:
    samples = json.loads(output_of([bench.profmill, "info", "--json", path]))["samples"]
    bench.heading(f"{title}: {samples:,} samples, {path.stat().st_size / 1e6:,.0f} MB")


def perf_script(path: Path, inline: bool = False) -> Command:
    return ["perf", "script", "--inline" if inline else "--no-inline", "-i", path]


def against_perf_script(
    bench: Bench, path: Path, at_least: float = 0, inline: bool = False
) -> tuple[Cost, Cost]:
    fold: Command = [bench.profmill, "fold", *([] if inline else ["--no-inline"]), path]
    ours, peer = bench.compare(fold, perf_script(path, inline))
    label = "--inline" if inline else "(both --no-inline)"
    bench.speedup(f"fold, perf script {label}", ours, peer, at_least)
    return ours, peer


def frame_pointers(bench: Bench) -> None:
    path = recordings.frame_pointers(bench)
    introduce(bench, "Recursion with -g", path)
    floor_program = bench.build("floor.c", "-O2")
    chains = int(output_of([floor_program, path]))
    bench.row("distinct chains", "", f"{chains:,}", "over 150,000", chains > 150_000)
    names = ("fold", "flame", "script")
    commands: list[Command] = [[bench.profmill, name, "--no-inline", path] for name in names]
    peer, floor, *ours = bench.compare(perf_script(path), [floor_program, path], *commands)
    for name, cost in zip(names, ours):
        bench.speedup(f"{name}, perf script (both --no-inline)", cost, peer, 10)
    fold = ours[0]
    detail = f"{fold.seconds:.3f} s vs {floor.seconds:.3f} s"
    distance = f"{fold.seconds / floor.seconds:.1f}x"
    bench.row("fold's time over only hashing each chain", detail, distance, "", True)


def dwarf(bench: Bench) -> None:
    path = recordings.cpython(bench)
    introduce(bench, "CPython with dwarf,16384", path)
    fold, peer = against_perf_script(bench, path, 10)
    label = "fold --no-inline, samply import"
    if shutil.which("samply"):
        ours, samply = bench.compare(
            [bench.profmill, "fold", "--no-inline", path],
            ["samply", "import", "--save-only", "-o", "samply.json", path],
        )
        bench.speedup(label, ours, samply, 2)
    else:
        bench.absent(label, "samply")
    against_perf_script(bench, path, 15, inline=True)
    detail, memory = f"perf script: {peer.megabytes:.0f} MB", f"{fold.megabytes:.0f} MB"
    bench.row("memory of fold --no-inline", detail, memory, "under 64 MB", fold.megabytes < 64)


def run(bench: Bench) -> None:
    frame_pointers(bench)
    dwarf(bench)
    path = recordings.rust(bench)
    introduce(bench, "Rust with dwarf, a cold start", path)
    against_perf_script(bench, path, 5, inline=True)
