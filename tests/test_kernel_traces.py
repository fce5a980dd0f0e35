"""Redox, Harvey and OProfile as sources for every command."""

import json
import re
import struct

import pytest
from support import PROGRAMS, compile_program, fold, profmill, profmill_json, run

HIGH = 0xFFFFFFFF80000000


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    flags = (
        "-O2",
        "-g",
        "-nostdlib",
        "-static",
        "-mcmodel=kernel",
        "-fno-pie",
        "-emain",
        "-Datol(x)=0",
    )
    source = tmp_path_factory.mktemp("kernel") / "kernel.c"
    source.write_text((PROGRAMS / "split.c").read_text().replace("#include <stdlib.h>", ""))
    elf = compile_program(source.with_suffix(""), source, *flags, f"-Wl,-Ttext={HIGH + 0x1000:#x}")
    listing = run("objdump", "-d", elf).stdout
    hot = int(re.search(r"(\w+):.*imul", listing.split("<sixty>:")[1])[1], 16)
    back = int(re.search(r"(\w+):.*call.*<sixty>", listing)[1], 16) + 5
    source.with_name("symbols").write_text(run("nm", "-S", elf).stdout)
    return elf, hot, back


def every_output(folder, *arguments, names=("json", "pb.gz", "txt", "html", "svg")):
    profmill("export", *arguments, *(f"-o{folder}/out.{name}" for name in names))
    assert fold(folder / "out.pb.gz") == fold(*arguments)


def test_redox(kernel, tmp_path):
    elf, hot, back = kernel
    first, second, user = tmp_path / "first", tmp_path / "second", tmp_path / "user"
    first.write_text(f"1 {hot:x} 77359400 {back:x}\n" * 2 + f"a {back:x} ee6b2800\n")
    second.write_text(f"/bin/sh 1 77359400 {hot:x} {back:x} 1010\n[kmain] 0 77359400\n")
    user.write_text("0000000000001000 T _ZN2sh4main17h0123456789abcdefE\n")
    symbols = ("--symbols", elf.with_name("symbols"))
    assert fold(first, *symbols) == {("work", "sixty"): 2, ("work",): 1}
    assert fold(first, "--elf", elf, "--cpu", 1) == {("work", "sixty", "spin"): 2}
    assert fold(first, *symbols, "--ghz", 2, "--time", "1.5,") == {("work",): 1}
    assert fold(second, *symbols, "--user-symbols", f"/bin/sh={user}", "--marks") == {
        ("/bin/sh", "sh::main", "work_[k]", "sixty_[k]"): 1,
        ("[kmain]",): 1,
    }
    assert "--ghz" in profmill("script", first, *symbols, status=1).stderr
    assert "[010]     2.000000:" in profmill("script", first, *symbols, "--ghz", 2).stdout
    assert profmill_json("info", first, "--ghz", 2)["end_ns"] == 2 * 10**9
    every_output(tmp_path, first, "--elf", elf, "--ghz", 2, names=("json", "pb.gz", "data"))
    assert fold(tmp_path / "out.data", *symbols) == {(":1", "work", "sixty"): 2, (":10", "work"): 1}
    (function,) = profmill_json("annotate", first, "sixty", "--elf", elf)["functions"]
    assert [(row["address"], row["self"]) for row in function["instructions"] if row["self"]] == [
        (hex(hot), 2)
    ]


def harvey_record(core, time, *addresses):
    return struct.pack(
        f"<BBHHBBQ{len(addresses)}Q", len(addresses), 0, core, 0, 1, 0xEE, time, *addresses
    )


def test_harvey(kernel, tmp_path):
    elf, hot, back = kernel
    trace = tmp_path / "trace"
    trace.write_bytes(
        harvey_record(1, 9000, hot, back - 1)
        + harvey_record(0, 5000, 0x2000)
        + harvey_record(0, 1)[:9]
    )
    run("objcopy", "-O", "elf32-i386", elf, tmp_path / "short")
    (tmp_path / "short.txt").write_text(run("nm", tmp_path / "short").stdout)
    for names in (
        ("--elf", elf),
        ("--elf", tmp_path / "short"),
        ("--symbols", tmp_path / "short.txt"),
    ):
        assert fold(trace, *names, "--no-inline") == {("work", "sixty"): 1, ("[unknown]",): 1}
    result = profmill("events", "--json", trace)
    events = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(one["cpu"], one["time_ns"], one["ip"]) for one in events] == [
        (1, 9000, hex(hot)),
        (0, 5000, "0x2000"),
    ]
    assert "byte 56" in result.stderr
    every_output(tmp_path, trace, "--elf", elf)


REPORT = """\
Counted CYCLES events (x) with a unit mask of 0x00 (No unit mask) count 100000
Samples on CPU 0
Samples on CPU 3
vma      samples  %        samples  %        image name   app name   symbol name
00000000 5        50.0     2        50.0     anon (tgid:1 range:0x7000-0x9000) sel_ldr (no symbols)
  00000012 5      100.0    2        100.0
00000100 4        40.0     1        50.0     libc.so.6 sel_ldr f(int, char)
  00000104 3      75.0     1        100.0
"""
LISTING = "00001010 <_Z4stepv>:\n 1010:\t90 90 \tnop\n 1012:\tc3 \tret\n"


def test_oprofile(tmp_path):
    report, listing = tmp_path / "report", tmp_path / "listing"
    report.write_text(REPORT)
    listing.write_text(LISTING)
    sandbox = (report, "--listing", listing, "--sandbox-base", "6000")
    assert fold(report) == {("sel_ldr", "[anon]"): 7, ("sel_ldr", "f"): 5}
    assert fold(*sandbox, "--cpu", 3) == {("sel_ldr", "step"): 2, ("sel_ldr", "f"): 1}
    step = profmill_json("annotate", *sandbox)["functions"][0]
    assert [(row["address"], row["text"], row["self"]) for row in step["instructions"]] == [
        ("0x1010", "nop", 0),
        ("0x1012", "ret", 7),
    ]
    every_output(tmp_path, *sandbox)
    assert fold("-", input="samples  %  symbol name\n7  70.0  main\n3  30.0  a b\n") == {
        ("main",): 7,
        ("a b",): 3,
    }
