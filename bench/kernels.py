"""The drop-in commands on large inputs."""

import random
import struct
import subprocess
from pathlib import Path

from harness import Bench, Command, need, output_of, words

BASE, SYMBOLS, SYMBOL_SIZE = 0xFFFFFFFF80000000, 50_000, 64


def make_kernel(bench: Bench) -> tuple[Path, Path]:
    need("gcc", "nm")
    source, kernel, listing = (bench.work / f"kernel.{suffix}" for suffix in ("s", "elf", "nm"))
    names = (f"kernel_subsystem_{n % 97}_function_{n}" for n in range(SYMBOLS))
    source.write_text(
        "".join(
            f".type {name},@function\n{name}: .fill {SYMBOL_SIZE},1,0x90\n.size"
            f" {name},{SYMBOL_SIZE}\n"
            for name in names
        )
    )
    output_of(["gcc", "-nostdlib", "-static", "-e0", f"-Wl,-Ttext={BASE:#x}", source, "-o", kernel])
    listing.write_text(output_of(["nm", "-CS", kernel]))
    return kernel, listing


def make_traces(bench: Bench, count: int) -> tuple[Path, Path]:
    """Addresses are spread over all symbols, which is harder than any real trace."""
    redox, harvey = bench.work / f"redox-{count}.txt", bench.work / f"harvey-{count}.bin"
    if not harvey.exists():
        rng = random.Random(1)
        with redox.open("w") as text, harvey.open("wb") as binary:
            for number in range(count):
                stack = [BASE + int(rng.random() * SYMBOLS * SYMBOL_SIZE) for _ in range(8)]
                cpu, time = number % 4, number * 10**6
                text.write(f"init {cpu:x} {time:x} {' '.join(f'{pc:x}' for pc in stack)}\n")
                binary.write(struct.pack("<BBHHBBQ8Q", 8, 0, cpu, 0, 1, 0xEE, time, *stack))
    return redox, harvey


def convert(bench: Bench, name: str, small: Command, large: Command) -> None:
    output = bench.work / "converted.txt"
    with output.open("wb") as file:
        subprocess.run(words(large), stdout=file, check=True)
    ours, cat = bench.measure(large), bench.measure(["cat", output])
    speed = output.stat().st_size / 1e6 / ours.seconds
    is_met = speed >= 200 or ours.seconds <= 5 * cat.seconds
    detail = f"{ours.seconds:.3f} s vs cat's {cat.seconds:.3f} s"
    bench.row(
        f"{name}: output a second", detail, f"{speed:.0f} MB", "200 MB, or within 5x of cat", is_met
    )
    bench.at_most(
        f"{name}: memory, against a tenth of the input",
        ours.megabytes,
        bench.measure(small).megabytes,
        "MB",
        1.25,
    )
    output.unlink()


def long_listing(bench: Bench) -> None:
    listing, report = bench.work / "long.dis", bench.work / "long.report"
    starts = range(0x20000, 0x20000 + 18_000 * 400, 400)
    with listing.open("w") as file:
        for start in starts:
            file.write(f"\n{start:016x} <function_{start:x}>:\n")
            file.writelines(
                f"  {at:x}:\t48 8d 14 80          \tlea    (%rax,%rax,4),%rdx\n"
                for at in range(start, start + 400, 4)
            )
    heading = (
        "vma samples % image name symbol name\n0 1 1 anon (tgid:1 range:0x0-0x9000000) (no"
        " symbols)\n"
    )
    report.write_text(heading + "".join(f"  {start + 8:08x} {start % 997} 1\n" for start in starts))
    bench.heading(f"A listing of {listing.stat().st_size / 1e6:.0f} MB, against one pass of grep")
    peer = bench.measure(["sh", "-c", 'grep -n "^ *[0-9a-f]*:" "$0" | cat', listing])
    tool: Command = ["compat", "nacl-oprofile", "-l", report, "-s", "-", "-b", 0]
    own: Command = ["annotate", report, "--listing", listing, "--sandbox-base", 0]
    piped = bench.measure([bench.profmill, *tool], listing)
    bench.at_most("nacl-oprofile, the listing from a pipe", piped.seconds, peer.seconds, "s", 3)
    bench.at_most("annotate", bench.measure([bench.profmill, *own]).seconds, peer.seconds, "s", 3)


def run(bench: Bench) -> None:
    bench.heading("A million samples of eight frames, against 50,000 symbols")
    kernel, listing = make_kernel(bench)
    traces = [make_traces(bench, count) for count in (100_000, 1_000_000)]
    compat: Command = [bench.profmill, "compat"]
    convert(
        bench,
        "Redox",
        *([*compat, "redox-kprofiling", path, listing, "_", 3] for path, _ in traces),
    )
    convert(
        bench,
        "Harvey",
        *([*compat, "harvey-profile", "-kernel", kernel, "-profile", path] for _, path in traces),
    )
    long_listing(bench)
