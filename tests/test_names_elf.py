"""Exact addresses in ELF files: symbol rules, PLT stubs, code at address 0, and damage."""

import re
from pathlib import Path

import pytest
from names_support import (
    HEAVY,
    SOURCES,
    addresses_in,
    build_chain,
    line_of,
    recording_of,
    symbols,
)
from support import compile_program, need, profmill, run


def test_symbols_end_and_aliases_rank(tmp_path):
    flags = ["--target=x86_64-linux", "-shared", "-nostdlib", "-fuse-ld=lld"]
    need("ld.lld")
    elf = compile_program(tmp_path / "lib", SOURCES / "symbols.s", *flags, compiler="clang")
    start = symbols(elf)["sized"][0]
    recording = recording_of(elf, range(start + 15, start + 7 * 16, 16))
    expected = ["sized", "[lib]", "sizeless", "public", "sized", "last", "[lib]"]
    assert recording.names() == [[name] for name in expected]
    assert " sized.cold+0xf " in profmill("script", recording.path).stdout


@pytest.mark.parametrize(
    "command",
    [
        "gcc",
        "gcc -Wl,-z,now",
        "gcc -fcf-protection -Wl,-z,ibtplt",
        "gcc -fuse-ld=lld",
        "gcc -fuse-ld=lld -fcf-protection -Wl,-z,force-ibt",
        "i686-linux-gnu-gcc",
        "i686-linux-gnu-gcc -fcf-protection -Wl,-z,ibtplt",
        "aarch64-linux-gnu-gcc",
        "aarch64-linux-gnu-gcc -mbranch-protection=standard -Wl,-z,pac-plt",
        "arm-linux-gnueabihf-gcc",
        "riscv64-linux-gnu-gcc",
    ],
)
def test_each_call_lands_on_its_stub(tmp_path, command):
    compiler, *flags = command.split()
    objdump = compiler.replace("gcc", "objdump")
    need(objdump, *(["ld.lld"] if "lld" in command else []))
    flags += ["-O1", "-shared", "-fPIC", "-nostdlib"]
    elf = compile_program(tmp_path / "lib", SOURCES / "imports.c", *flags, compiler=compiler)
    listing = run(objdump, "--disassemble=call_all", elf).stdout
    calls = re.findall(r"\t(?:call|blx?|jalr?)\s+(?:\S+ # )?(\w+) <(?!__x86)", listing)
    names = recording_of(elf, [int(target, 16) + 2 for target in calls]).names()
    assert names == [["imported@plt"], ["also_pointed_to@plt"], ["indirect@plt"]]


@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
@pytest.mark.parametrize(
    "command",
    [
        "arm-none-eabi-gcc -mthumb -mcpu=cortex-m3",
        "arm-none-eabi-gcc -mthumb -mcpu=cortex-m3 -mbig-endian",
        "riscv64-linux-gnu-gcc -fno-pie",
        "clang --target=thumbv7m-none-eabi -fuse-ld=lld",
    ],
)
def test_discarded_code_does_not_shadow_firmware_at_address_zero(tmp_path, command, version):
    compiler, *flags = command.split()
    need(*(["ld.lld"] if "lld" in command else []))
    flags += ["-O2", "-g", version, "-ffunction-sections", "-nostdlib", "-static"]
    flags += ["-Wl,--gc-sections,--build-id=none", "-T", SOURCES / "firmware.ld"]
    elf = compile_program(tmp_path / "app", SOURCES / "firmware.c", *flags, compiler=compiler)
    assert symbols(elf)["start"][0] == 0 and "dead_twin" not in symbols(elf)
    step = line_of("firmware.c", "void live_step")
    for function in ("start", "later"):
        first = line_of("firmware.c", f")) void {function}(")
        samples, _ = recording_of(elf, addresses_in(elf, function)).look_up()
        assert any(len(frames) == 2 for frames in samples)
        for outer, *inlined in samples:
            assert outer["name"] == function and first <= outer["line"] <= first + 4
            assert Path(outer["file"]) == SOURCES / "firmware.c"
            for frame in inlined:
                assert frame["name"] == "live_step" and step <= frame["line"] <= step + 3


@pytest.mark.parametrize("flags", [[], ["-gz"]], ids=["plain", "compressed"])
def test_damaged_dwarf_costs_only_inlined_calls(tmp_path, flags):
    elf = build_chain(tmp_path / "app", *flags)
    recording = recording_of(elf, addresses_in(elf, "heavy"))
    assert HEAVY in recording.names()
    section = re.search(r"\.debug_info +\w+ +\w+ (\w+) (\w+)", run("readelf", "-SW", elf).stdout)
    offset, size = (int(number, 16) for number in section.groups())
    with elf.open("r+b") as file:
        file.seek(offset + 24)
        file.write(b"\xfe" * (size - 24))
    assert all(names == ["heavy"] for names in recording.names())
    assert profmill("fold", recording.path).stderr.count("is damaged") == 1
    assert profmill("fold", "--no-inline", recording.path).stderr == ""


def test_a_stale_dwo_is_refused(tmp_path):
    elf = build_chain(tmp_path / "app", "-gsplit-dwarf")
    recording = recording_of(elf, addresses_in(elf, "heavy"))
    assert HEAVY in recording.names()
    original = elf.read_bytes()
    build_chain(elf, "-gsplit-dwarf", "-Dtriple=renamed")
    elf.write_bytes(original)
    assert all(names == ["heavy"] for names in recording.names())
    assert profmill("fold", recording.path).stderr.count("chain_work.dwo") == 1
