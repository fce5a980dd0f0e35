"""Writes each fuzz target's first inputs to FOLDER/TARGET. All are generated here.

Usage: seeds.py FOLDER
"""

import gzip
import struct
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

import dumps  # noqa: E402
import test_kernel_traces as traces  # noqa: E402
import test_perf_formats as formats  # noqa: E402
import test_text_inputs as texts  # noqa: E402
from boards import BOARDS  # noqa: E402
from gdb_server import Server  # noqa: E402
from perfdata import DEFERRED, DWARF, FIELD_BITS, IN_KERNEL, KERNEL, USER, Event  # noqa: E402
from support import compile_program, profmill  # noqa: E402

SCRIPT = (
    texts.SCRIPT
    + "a b 1/2 [003] 4.5: 6 e:x: t=1\n\t 1 f (inlined)\n\t 1 g_[r]+0x1 (/a b)\n  f.c:3\n"
)


def perf() -> Iterator[bytes]:
    every_field = Event("all", tuple(FIELD_BITS)[:16], read_format=12, regs_mask=3, stack_size=16)
    dwarf = Event("dwarf", ("identifier", *DWARF), regs_mask=0xFF0FFF, stack_size=64)
    recording = formats.small_recording(every_field, dwarf)
    recording.kernel_mmap(1 << 63, 1 << 30)
    recording.build_id("/nowhere/a", bytes(range(20)))
    recording.mmap(0x9000, 0x1000, "//anon")
    recording.fork(100, pid=200)
    recording.comm("child", is_exec=True, pid=200)
    recording.add(17, "QIHH", 1 << 62, 64, 1, 0, tail=b"bpf_prog\0\0\0\0\0\0\0\0")
    recording.sample(1 << 63, IN_KERNEL, callchain=[KERNEL, 1 << 63, DEFERRED, 7], read=[1, 5, 1])
    recording.add(22, "QQQ", 7, 1, 0x1010)
    recording.sample(0x1010, callchain=[USER, 0x1010], read=[1, 9, 1], branches=[(1, 2)])
    recording.sample(0x1010, event=1, regs=[0x1010] * 20, stack=bytes(range(64)))
    recording.round()
    for form in ({}, dict(killed=True), *formats.FORMS):
        yield recording.encode(**form)


def programs(folder: Path) -> Iterator[bytes]:
    small = (
        "-O2",
        "-nostdlib",
        "-Wl,-emain",
        "-Wl,-z,noseparate-code,--unresolved-symbols=ignore-all",
    )
    for compiler, flags in (
        ("gcc", "-g"),
        ("gcc", "-gdwarf-2 -gz"),
        ("clang", "-gdwarf-5"),
        ("gcc", "-shared"),
    ):
        yield compile_program(
            folder / "a", "signals.c", *small, *flags.split(), compiler=compiler
        ).read_bytes()
    for board in ("m3", "m3-clang", "rv32", "a32", "aarch64"):
        yield BOARDS[board].build(folder / "a", "-Wl,-N").read_bytes()
    stubs = (f"-Wl,--defsym=__aeabi_unwind_cpp_pr{number}=0" for number in (0, 1))
    yield BOARDS["m3"].build(folder / "a", "-Wl,-N", "-g0", "-funwind-tables", *stubs).read_bytes()


def cores() -> Iterator[bytes]:
    memory = {0x2000: bytes(range(64))}
    for core, instructions in (
        ("armv7m", "Thumb2"),
        ("armv8a", "A64"),
        ("riscv", "RV32"),
        ("xtensa", "Xtensa"),
    ):
        registers = {
            1: 0x2010,
            7: 0x2008,
            13: 0x2000,
            14: 0xFFFFFFFD,
            15: 4,
            18: 0x2000,
            32: 4,
            0x7B1: 4,
            0xFF00: 4,
        }
        yield dumps.probe_rs_dump(registers, memory, core, instructions)
    for machine in (dumps.EM_ARM, dumps.EM_RISCV, dumps.EM_XTENSA):
        yield dumps.elf_core(machine, {1: [0x2010] * 128}, memory)
    files = struct.pack("<5I", 1, 4096, 0x2000, 0x3000, 0) + b"/bin/app\0\0\0\0"
    notes = {0x46494C45: files, 6: struct.pack("<4I", 9, 0x2000, 33, 0x2000), 3: bytes(124)}
    yield dumps.elf_core(dumps.EM_ARM, {1: [0x2010] * 18}, memory, notes)


def gdb() -> Iterator[bytes]:
    server = Server({}, {}, ram=((0x2000, 0x4000),))
    offers = "PacketSize=400;QStartNoAckMode+;qXfer:features:read+;"
    offers += "qXfer:memory-map:read+;qXfer:threads:read+"
    documents = [
        f"l{server.document(name).replace('#}', '')}"
        for name in ("target.xml", "core.xml", "memory-map")
    ]
    stack = [
        "OK",
        "10200000" * 14 + "fdffffff" + "10200000" * 4,
        '0*"20200000' * 40,
        "10200000",
        "E01",
    ]
    threads = ["m1,2", "l", "4e616d653a2061", "", f"l{server.document('threads')}"]
    for replies in (
        [offers, "OK", "T05thread:p1.1;", *documents, *threads, *stack * 2],
        ["", "!%x#00", "O61", "S05", "01" * 400, "", *stack * 2],
    ):
        for padding in range(4):
            yield ("\n".join(replies) + "\n" * padding).encode()


def jitdump() -> Iterator[bytes]:
    header = struct.pack("<6IQQ", 0x4A695444, 1, 40, 62, 0, 1, 1, 0)
    load = struct.pack("<IIQIIQQQQ", 0, 64, 2, 1, 1, 0x1000, 0x1000, 4, 1) + b"foo\0code"
    yield header + load + struct.pack("<IIQIIQQQQQ", 1, 64, 3, 1, 1, 0x2000, 0x1000, 0x2000, 4, 1)


def in_every_task(seeds: Iterable[bytes], filler: bytes = b"\n") -> list[bytes]:
    """source.c picks an output by the input's size."""
    return [seed + filler * 8 * extra for seed in seeds for extra in range(10)]


def all_seeds(folder: Path) -> dict[str, Iterable[bytes]]:
    elves = list(programs(folder))
    pprof = gzip.decompress(
        profmill("export", "-", "-o-", "--to=pprof", input=SCRIPT.encode(), text=False).stdout
    )
    redox = [
        b"1 ffffffff80001000 77359400 ffffffff80002000\n",
        b"sh 1 77359400 ffffffff80001000 1010\n",
    ]
    return dict(
        perf=in_every_task(perf(), b"\0"),
        script=in_every_task(
            [
                SCRIPT.encode(),
                gzip.compress(SCRIPT.encode()),
                b"  sh 1 1.5: 1 e:     ffffffff81000000 f ([k])\n",
            ]
        ),
        folded=in_every_task(
            [b"[truncated];a_[k];b_[i] 1.5\na;b_[j] 2\n", "a;b 1\r\n".encode("utf-16")]
        ),
        pprof=in_every_task([pprof], b"\x60\1"),
        redox=in_every_task(redox),
        harvey=in_every_task(
            [traces.harvey_record(1, 2, 1 << 63, 5) + traces.harvey_record(0, 1)], b"\0"
        ),
        oprofile=in_every_task(
            [
                traces.REPORT.encode(),
                b"vma samples % linenr info symbol name\n10 1 1 a.c:1 f\n  11 1 1 a.c:2\n",
            ]
        ),
        core=in_every_task(cores(), b"\0"),
        listing=[f"{traces.REPORT}\0{traces.LISTING.replace('101', '701')}".encode()],
        symbols=[
            b"ffffffff81000000 T _text\n1000 10 t _ZN1a1bEv\t[mod]\n2000 W _RNvC1a1b\n3000 t f(int)"
            b" [clone .cold]\n"
        ],
        perf_map=[b"1000 10 a\n0x1008 20 b c\n"],
        jitdump=jitdump(),
        gdb=gdb(),
        elf=elves,
        dwarf=elves,
        unwind=elves,
    )


def write_seeds(root: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for target, seeds in all_seeds(Path(scratch)).items():
            (root / target).mkdir(parents=True, exist_ok=True)
            for number, seed in enumerate(seeds):
                (root / target / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    write_seeds(Path(sys.argv[1]))
