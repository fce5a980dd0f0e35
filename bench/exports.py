"""Exports against samply, and text and the page against FlameGraph."""

import random
import shutil
import statistics
import subprocess
from pathlib import Path

import recordings
from harness import ROOT, Bench, Cost, need, output_of, words
from reading import perf_script


def firefox(bench: Bench) -> None:
    bench.heading("Export to .json.gz with --no-inline, against samply import")
    for name, path, at_least in (
        ("-g", recordings.frame_pointers(bench), 5),
        ("dwarf", recordings.cpython(bench), 2),
    ):
        if not shutil.which("samply"):
            bench.absent(f"time on the {name} recording", "samply")
            continue
        ours, peer = bench.compare(
            [bench.profmill, "export", "--no-inline", path, "-o", "ours.json.gz"],
            ["samply", "import", "--save-only", "-o", "samply.json.gz", path],
        )
        bench.speedup(f"time on the {name} recording", ours, peer, at_least)
        if name == "-g":
            bench.at_most("memory on the same", ours.megabytes, peer.megabytes, "MB", 1 / 3)


def save(path: Path, command: list[str]) -> Path:
    if not path.exists():
        with path.with_suffix(".partial").open("wb") as file:
            subprocess.run(command, stdout=file, check=True)
        path.with_suffix(".partial").rename(path)
    return path


def folding(bench: Bench, flamegraph: Path) -> None:
    text = save(bench.work / "script.txt", words(perf_script(recordings.frame_pointers(bench))))
    bench.heading(f"Folding {text.stat().st_size / 1e6:,.0f} MB of perf script text")
    ours = bench.measure([bench.profmill, "fold", text])
    peer = bench.measure(["perl", flamegraph / "stackcollapse-perf.pl", text])
    bench.speedup("fold, stackcollapse-perf.pl", ours, peer, 30)


def many_stacks(path: Path) -> Path:
    rng, stacks = random.Random(1), [("main",), ("main", *(f"deep_{n % 50}" for n in range(2999)))]
    known = set(stacks)
    while len(stacks) < 200_000:
        stack = (*rng.choice(stacks)[:30], f"function_{rng.randrange(5000)}")
        if stack not in known:
            known.add(stack)
            stacks.append(stack)
    path.write_text("".join(f"{';'.join(stack)} {rng.randrange(1, 20)}\n" for stack in stacks))
    return path


def first_draw(path: Path, repeats: int) -> float:
    script = ROOT / "tests" / "browser" / "first-draw.js"
    return statistics.median(float(output_of(["node", script, path])) for _ in range(repeats)) / 1e3


def page(bench: Bench, flamegraph: Path) -> None:
    need("node", "chromium")
    bench.heading("A page of 200,000 stacks, one 3,000 deep, against flamegraph.pl --minwidth 0")
    folded, ours = many_stacks(bench.work / "many.folded"), bench.work / "many.html"
    output_of([bench.profmill, "flame", folded, "-o", ours])
    peer = save(
        bench.work / "many.svg",
        words(["perl", flamegraph / "flamegraph.pl", "--minwidth", 0, folded]),
    )
    bench.at_most("size", ours.stat().st_size / 1e6, peer.stat().st_size / 1e6, "MB", 1)
    bench.speedup(
        "time to the first draw", Cost(first_draw(ours, 3), 0), Cost(first_draw(peer, 1), 0), 5
    )


def run(bench: Bench) -> None:
    firefox(bench)
    if not bench.flamegraph:
        bench.absent("folding text, and the page", "FlameGraph (see --flamegraph)")
        return
    folding(bench, bench.flamegraph)
    page(bench, bench.flamegraph)
