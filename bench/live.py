"""Sampling a Cortex-M3 in QEMU, against a Python loop in gdb."""

import json
import socket
import subprocess
import time
from pathlib import Path

from harness import ROOT, WORKLOADS, Bench, Command, Unavailable, need, output_of, words

FIRMWARE = ROOT / "tests" / "programs" / "firmware"
SECONDS = 4
ATTEMPTS = 3


def rate_of_gdb(address: str, elf: Path) -> float:
    steps = [
        "set trust-readonly-sections on",
        f"target remote {address}",
        f"source {WORKLOADS}/sample.gdb",
    ]
    command: Command = ["gdb-multiarch", "-nx", "-batch", elf, *(f"-ex={step}" for step in steps)]
    # Now and then gdb deadlocks under so many interrupts.
    for _ in range(ATTEMPTS):
        try:
            printed = output_of(command, timeout=5 * SECONDS)
        except subprocess.TimeoutExpired:
            continue
        return float(printed.rpartition("rate ")[2].split()[0])
    raise Unavailable(f"gdb hung {ATTEMPTS} times")


def run(bench: Bench) -> None:
    need("arm-none-eabi-gcc", "qemu-system-arm", "gdb-multiarch")
    elf = bench.work / "firmware.elf"
    flags = "-mcpu=cortex-m3 -O2 -g -nostdlib -Wl,--defsym=CODE=0,--defsym=RAM=0x20000000".split()
    output_of(
        [
            "arm-none-eabi-gcc",
            *flags,
            "-T",
            FIRMWARE / "link.ld",
            FIRMWARE / "cortex_m.c",
            FIRMWARE / "work.c",
            "-o",
            elf,
        ]
    )
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    board = "qemu-system-arm -M mps2-an385 -display none -serial none -monitor none".split()
    with subprocess.Popen(words([*board, "-gdb", f"tcp:{address}", "-kernel", elf])) as qemu:
        try:
            time.sleep(1)
            target = words(["--gdb", address, "--elf", elf, "--duration", SECONDS, "--rate", "max"])
            ours = json.loads(
                output_of(
                    [bench.profmill, "sample", *target, "--json", "-o", bench.work / "live.folded"]
                )
            )
            peer = rate_of_gdb(address, elf)
        finally:
            qemu.kill()
    bench.heading("Sampling a Cortex-M3 in QEMU with --rate max")
    ratio, packets = ours["rate_hz"] / peer, ours["packets_per_sample"]
    bench.row(
        "samples a second, against gdb",
        f"{ours['rate_hz']:.0f} vs {peer:.0f}",
        f"{ratio:.1f}x",
        "at least 5x",
        ratio >= 5,
    )
    bench.row(
        "packets a sample",
        f"median halt {ours['halt_us_median']:.0f} us",
        f"{packets:.2f}",
        "at most 5",
        packets <= 5,
    )
