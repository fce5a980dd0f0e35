"""Naming code: many processes, many JIT functions, and much debug info."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path

from harness import WORKLOADS, Bench, need, output_of, words
from reading import against_perf_script, introduce

COMPILER_RUNS = 200
UNITS = 150


def most_openings(bench: Bench, recording: Path) -> int:
    """How often the ELF file that was opened most often was opened."""
    need("strace")
    log = bench.work / "openings"
    tracer = ["strace", "-f", "--successful-only", "-e", "trace=open,openat", "-o", str(log)]
    output_of([*tracer, bench.profmill, "fold", recording])
    # What is opened before the recording is the libraries of profmill itself.
    paths = re.findall(r'"(.*)"', log.read_text())
    counts = Counter(Path(path).resolve() for path in paths[paths.index(str(recording)) :])
    return max(count for path, count in counts.items() if is_elf(path))


def is_elf(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def compiler_runs(bench: Bench) -> None:
    need("gcc")
    source = bench.work / "short.c"
    source.write_text('#include <stdio.h>\nint main(void) { return puts("hello"); }\n')
    loop = f'for i in $(seq {COMPILER_RUNS}); do gcc -O2 -c "$0" -o "$0.o"; done'
    for name, mode in (("dwarf", "dwarf"), ("-g", "fp")):
        options = ("--call-graph", mode, "-m", "16M")
        path = bench.record(f"compilers-{mode}.data", ["sh", "-c", loop, source], *options)
        introduce(bench, f"{COMPILER_RUNS} compiler runs with {name}", path)
        for inline in (False, True):
            against_perf_script(bench, path, 10, inline)
        most = most_openings(bench, path)
        bench.row("most times that one binary is opened", "", str(most), "once", most == 1)
    floor = bench.measure(["cat", "/proc/kallsyms"])
    bench.note(f"naming kernel frames waits {floor.seconds:.3f} s for /proc/kallsyms")


def jitdumps(bench: Bench) -> None:
    program = bench.build("jit.c", "-O2")
    bench.heading("A jitdump whose addresses are reused, with a sample or so in each function")
    seconds = {}
    for count in (5_000, 50_000):
        command = words(["env", "-C", bench.work, program, count])
        path = bench.record(f"jit-{count}.data", command, "-k", "mono", "-c", "40000")
        named = output_of([bench.profmill, "fold", path]).count(";compiled_")
        bench.note(f"{named:,} of {count:,} functions have samples")
        seconds[count] = bench.measure([bench.profmill, "fold", path]).seconds
    bench.at_most("fold of 50,000 functions, of 5,000", seconds[50_000], seconds[5_000], "s", 10)


def large_program(bench: Bench) -> Path:
    """Compiles one unit, and links copies of it whose symbols are all private."""
    need("g++", "ld", "objcopy", "ld.lld")
    program, unit, copy = (bench.work / name for name in ("large", "unit.o", "copy.o"))
    if not program.exists():
        flags = ["-O2", "-g", "-fno-gnu-unique", "-fno-omit-frame-pointer"]
        output_of(["g++", *flags, "-c", WORKLOADS / "templates.cc", "-o", unit])
        output_of(["ld", "-r", "--force-group-allocation", unit, "-o", copy])
        output_of(["objcopy", "--wildcard", "--localize-symbol=*", copy])
        output_of(["g++", "-fuse-ld=lld", unit, *[copy] * (UNITS - 1), "-o", program])
    return program


def sampled_addresses(bench: Bench, recording: Path, program: Path) -> Path:
    path = bench.work / "large.addresses"
    command = words([bench.profmill, "script", "--json", "--no-inline", recording])
    addresses: set[str] = set()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as script:
        for line in script.stdout or ():
            frames = json.loads(line)["frames"]
            addresses.update(one["elf_address"] for one in frames if one["module"] == str(program))
    path.write_text("\n".join(sorted(addresses)) + "\n")
    bench.note(f"{len(addresses):,} distinct addresses in the program")
    return path


def much_debug_info(bench: Bench) -> None:
    program = large_program(bench)
    path = bench.record("large.data", [program], "-g", "-F", "10000")
    size = f"{program.stat().st_size / 1e6:.0f} MB"
    introduce(bench, f"A C++ program of {size}, with samples in all {UNITS} units", path)
    addresses = sampled_addresses(bench, path, program)
    against_perf_script(bench, path)
    ours = bench.measure([bench.profmill, "fold", path])
    need("llvm-symbolizer")
    peer = bench.measure(["llvm-symbolizer", f"--obj={program}"], piped=addresses)
    bench.speedup("fold, llvm-symbolizer on the addresses alone", ours, peer)
    bench.at_most("memory of the same", ours.megabytes, peer.megabytes, "MB", 1)


def run(bench: Bench) -> None:
    compiler_runs(bench)
    jitdumps(bench)
    much_debug_info(bench)
