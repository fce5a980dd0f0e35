"""DWARF recordings from other CPUs, made by stepping a program under QEMU."""

import json
import re
import struct
import subprocess

import pytest
from perfdata import CHAINS, DWARF, USER, Event, Recording
from support import compile_program, fold, need, profmill, run

X = [f"x{number}" for number in range(32)]
# The compiler's triple, QEMU, and gdb's names of the registers in perf's order.
CPUS = {
    "aarch64": ("aarch64-linux-gnu", "qemu-aarch64", [*X[:31], "sp", "pc"]),
    "armv7l": (
        "arm-linux-gnueabihf",
        "qemu-arm",
        [*(f"r{n}" for n in range(13)), "sp", "lr", "pc"],
    ),
    "i686": ("i686-linux-gnu", "qemu-i386", "eax ebx ecx edx esi edi ebp esp eip".split()),
    "riscv64": ("riscv64-linux-gnu", "qemu-riscv64", ["pc", *X[1:]]),
}

CHAIN = r"app;_start;\w*libc_start_main\w*;\w*libc_start_call_main;main;nest( |;nest( |;)|;__x86)"

STEPPER = """
import gdb, json
gdb.execute("break *nest")
gdb.execute("continue")
gdb.execute("delete")
stops, word = [], gdb.lookup_type("unsigned long")
while len(stops) < 400 and gdb.newest_frame().name() != "main":
    frame, target = gdb.newest_frame(), gdb.selected_inferior()
    sp, stack = int(frame.read_register("sp").cast(word)), b""
    try:
        while len(stack) < 4096:
            stack += bytes(target.read_memory(sp + len(stack), 256))
    except gdb.MemoryError:
        pass
    registers = [int(frame.read_register(name).cast(word)) for name in NAMES]
    stops.append([frame.pc(), registers, stack.hex()])
    gdb.execute("stepi", to_string=True)
json.dump(stops, open("stops.json", "w"))
"""


def stops_of(program, qemu, names, folder):
    need(qemu, "gdb-multiarch")
    (folder / "step.py").write_text(f"NAMES = {names!r}\n{STEPPER}")
    with subprocess.Popen([qemu, "-g", folder / "socket", program]) as emulator:
        try:
            run("sh", "-c", "while [ ! -S socket ]; do sleep 0.05; done", cwd=folder, timeout=30)
            run(
                "gdb-multiarch",
                "-nx",
                "-batch",
                program,
                "-ex=target remote socket",
                "-ex=source step.py",
                cwd=folder,
            )
        finally:
            emulator.kill()
    return json.loads((folder / "stops.json").read_text())


@pytest.mark.parametrize(
    "arch, flags",
    [
        *((arch, []) for arch in CPUS),
        ("aarch64", ["-mbranch-protection=pac-ret"]),
        ("armv7l", ["-marm"]),
    ],
    ids=str,
)
def test_every_instruction_unwinds_to_main(arch, flags, tmp_path):
    triple, qemu, names = CPUS[arch]
    (tmp_path / "root/bin").mkdir(parents=True)
    program = compile_program(
        tmp_path / "root/bin/app",
        "stepped.c",
        "-O2",
        "-g",
        "-static",
        *flags,
        compiler=f"{triple}-gcc",
    )
    recording = Recording(Event(fields=DWARF, regs_mask=2 ** len(names) - 1), arch=arch)
    recording.comm("app")
    recording.map_elf(program, recorded_as="/bin/app")
    stops = stops_of(program, qemu, names, tmp_path)
    for pc, registers, stack in stops:
        recording.sample(
            pc, regs=registers, stack=bytes.fromhex(stack), abi=2 if "64" in arch else 1
        )
    text = profmill(
        "fold",
        recording.write(tmp_path / "data"),
        "--symfs",
        tmp_path / "root",
        "--weight",
        "samples",
    ).stdout
    assert len(stops) > 100 and ";compare " in text
    # glibc's memcpy for the 32-bit CPUs is assembly with wrong or no unwind information.
    lines = [line for line in text.splitlines() if "64" in arch or "memcpy" not in line]
    wrong = [line for line in lines if not re.match(CHAIN, line)]
    # ARM's tables do not describe the instruction that takes sp back from the frame pointer.
    assert sum(int(line.split()[-1]) for line in wrong) <= (arch == "armv7l"), text


def walk_frame_pointers(registers, stack):
    """As the kernel does for -g."""
    pointer, sp = registers[29], registers[31]
    while 0 <= pointer - sp <= len(stack) - 16:
        pointer, link = struct.unpack_from("<QQ", stack, pointer - sp)
        yield link


def test_the_link_register_gives_a_leaf_its_caller(tmp_path):
    triple, qemu, names = CPUS["aarch64"]
    flags = ("-O2", "-g", "-static")
    program = compile_program(tmp_path / "app", "stepped.c", *flags, compiler=f"{triple}-gcc")
    whole = Recording(Event(fields=DWARF, regs_mask=2 ** len(names) - 1), arch="aarch64")
    chained = Recording(Event(fields=(*CHAINS, "regs"), regs_mask=1 << 30), arch="aarch64")
    for recording in (whole, chained):
        recording.comm("app")
        recording.map_elf(program)
    for pc, registers, stack in stops_of(program, qemu, names, tmp_path):
        stack = bytes.fromhex(stack)
        whole.sample(pc, regs=registers, stack=stack)
        chained.sample(
            pc, regs=[registers[30]], callchain=[USER, pc, *walk_frame_pointers(registers, stack)]
        )
    expected, found = (
        fold(recording.write(tmp_path / "data"), "--weight", "samples")
        for recording in (whole, chained)
    )
    leaves = [stack for stack in expected if stack[-1] == "compare"]
    assert leaves and all(found[stack] == expected[stack] for stack in leaves)
    # Nothing shows the few instructions between saving the register and linking the record.
    assert sum((expected - found).values()) < 0.08 * sum(expected.values())
