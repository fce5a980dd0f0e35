"""Backtraces from core dumps."""

import re
import resource
import struct

import pytest
from boards import BOARDS
from dumps import EM_ARM, EM_RISCV, EM_XTENSA, elf_core, probe_rs_dump
from frozen import RAM, TOP, Frozen
from support import PROGRAMS, compile_program, fold, need, profmill, profmill_json, run


def stacks_in(core, *options):
    threads = profmill_json("backtrace", core, *options)["threads"]
    return [[frame["name"] for frame in thread["frames"]] for thread in threads], threads


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    return Frozen(tmp_path_factory.mktemp("frozen"))


def test_probe_rs_dump_in_tiny_unsorted_pieces(frozen, tmp_path):
    ids = dict(sp=13, lr=14, pc=15, msp=17, psp=18)
    registers = {ids[name]: value for name, value in frozen.registers.items()}
    memory = {at: frozen.ram[at - RAM :][:3] for at in range(TOP - 3, TOP - 0x1100, -3)}
    core = tmp_path / "crash.coredump"
    core.write_bytes(probe_rs_dump(registers, memory))
    assert stacks_in(core, "--elf", frozen.elf)[0] == [list(frozen.stack[::-1])]
    assert fold(core, "--elf", frozen.elf) == {frozen.stack: 1}
    text = profmill("backtrace", core, "--elf", frozen.elf).stdout
    assert re.search(
        r"on_call at .*\n +<exception or signal>\n.* leaf at .*\n.* inlined \(inlined\)", text
    )

    core.write_bytes(probe_rs_dump(registers, memory)[:-9000])
    result = profmill("backtrace", core, "--elf", frozen.elf)
    assert (
        "on_call" in result.stdout
        and "[truncated]" in result.stdout
        and "from byte" in result.stderr
    )


def test_arm_core_and_the_wrong_program(frozen, tmp_path):
    words = [0] * 13 + [frozen.registers[name] for name in ("sp", "lr", "pc")] + [0, 0]
    core = tmp_path / "core"
    core.write_bytes(elf_core(EM_ARM, {1: words}, frozen.memory()))
    stacks, (thread,) = stacks_in(core, "--elf", frozen.elf)
    assert stacks == [["leaf", "on_call"]] and not thread["complete"]  # such a core has no psp
    other = BOARDS["rv32"].build(tmp_path / "other.elf")
    assert "is for riscv32" in profmill("backtrace", core, "--elf", other, status=1).stderr
    assert "neither" in profmill("backtrace", other, "--elf", other, status=1).stderr


def test_esp_idf_core_has_every_task_and_the_crashed_one_first(tmp_path):
    elf = BOARDS["rv32"].build(tmp_path / "firmware.elf")
    listing = run("riscv64-unknown-elf-objdump", "-d", elf).stdout
    leaf, sixty = (
        int(re.search(rf"(\w+) <{name}>:", listing)[1], 16) for name in ("leaf", "sixty")
    )
    tasks = {
        0x3FC90000: [leaf, 0, 0x80101000] + [0] * 29,
        0x3FC80000: [sixty, 0, 0x80102000] + [0] * 29,
    }
    core = tmp_path / "flash.bin"
    core.write_bytes(bytes(20) + elf_core(EM_RISCV, tasks, {}))
    stacks, threads = stacks_in(core, "--elf", elf)
    assert [stack[-1] for stack in stacks] == ["leaf", "sixty"]
    assert [thread["name"] for thread in threads] == ["task 0x3fc90000", "task 0x3fc80000"]


def test_xtensa_windows_are_followed_in_registers_and_on_the_stack(tmp_path):
    need("xtensa-lx106-elf-as", "xtensa-lx106-elf-ld")
    names = ["leaf", "live", "spilled", "task"]
    lines = (f".type {name},@function\n{name}: .fill 32,1,0\n.size {name},32\n" for name in names)
    (tmp_path / "code.s").write_text("".join(lines))
    run("xtensa-lx106-elf-as", "code.s", "-o", "code.o", cwd=tmp_path)
    run("xtensa-lx106-elf-ld", "code.o", "-Ttext=0x40000000", "-e0", "-o", "app", cwd=tmp_path)
    call8, sp = 0x80000000, 0x3FFB0000
    file = [0] * 64
    file[0:2] = call8 | 40, sp  # window 0, and two windows before it the caller's
    file[56:58] = call8 | 72, sp + 32
    stack = bytearray(128)
    struct.pack_into("<II", stack, 16, call8 | 104, sp + 64)
    struct.pack_into("<II", stack, 48, 0, sp + 96)
    words = [0x40000004, 0, 0, 0, 0, 0, 1 << 14 | 1, 0] + [0] * 56 + file
    (tmp_path / "core").write_bytes(elf_core(EM_XTENSA, {1: words}, {sp: bytes(stack)}))
    stacks, (thread,) = stacks_in(tmp_path / "core", "--elf", tmp_path / "app")
    assert stacks == [names] and thread["complete"]


CRASH = ["store", "fail", "fail", "fail", "main"]


@pytest.mark.parametrize("method", ["dwarf", "fp"])
def test_linux_core(method, tmp_path):
    need("gdb-multiarch")
    app = compile_program(
        tmp_path / "app", "crash.c", "-O1", "-g", "-pthread", "-fno-omit-frame-pointer"
    )
    run("gdb-multiarch", "-nx", "-batch", "-ex=run", "-ex=gcore core", app, cwd=tmp_path)
    moved = app.rename(tmp_path / "moved")
    (crashed, waiting), threads = stacks_in(tmp_path / "core", "--elf", moved, "--unwind", method)
    assert crashed[:5] == CRASH and waiting[:2] == ["wait_for_ever", "start_thread"]
    source = (PROGRAMS / "crash.c").read_text().splitlines()
    assert (
        "the crash" in source[threads[0]["frames"][0]["line"] - 1] and threads[0]["name"] == "app"
    )
    assert method == "fp" or (crashed[-1] == "_start" and threads[1]["complete"])

    rebuilt = compile_program(tmp_path / "rebuilt", "crash.c", "-O2", "-pthread")
    result = profmill("backtrace", tmp_path / "core", "--elf", rebuilt, status=None)
    assert "fail" not in result.stdout and "build id" in result.stderr


@pytest.mark.parametrize(
    "triple, qemu", [("aarch64-linux-gnu", "qemu-aarch64"), ("arm-linux-gnueabihf", "qemu-arm")]
)
def test_linux_core_of_another_cpu(triple, qemu, tmp_path):
    need(qemu)
    flags = ("-O1", "-g", "-pthread", "-static")
    app = compile_program(tmp_path / "app", "crash.c", *flags, compiler=f"{triple}-gcc")
    most = resource.getrlimit(resource.RLIMIT_CORE)[1]
    if not most:
        pytest.skip("core dumps are forbidden here")
    allow = lambda: resource.setrlimit(resource.RLIMIT_CORE, (most, most))  # noqa: E731
    run(qemu, app, cwd=tmp_path, status=None, preexec_fn=allow)
    (core,) = tmp_path.glob("qemu_app_*.core")
    stacks, threads = stacks_in(core, "--elf", app)
    assert stacks[0][:5] == CRASH and threads[0]["complete"]
    for dump in tmp_path.glob("*core*"):
        dump.unlink()
